// Each pipeline's output parses again, and each pipeline starts from any level down to its own.

// RUN: fhelium-opt %s --fhelium-normalize -o %t.tensor
// RUN: fhelium-opt %s --fhelium-to-rotom -o %t.rotom
// RUN: fhelium-opt %s --fhelium-to-fhe -o %t.fhe
// RUN: fhelium-opt %s --fhelium-to-rns -o %t.rns
// RUN: fhelium-opt %s --fhelium-to-plan -o %t.plan
// RUN: fhelium-opt %s --fhelium-to-llvm -o %t.llvm

// RUN: fhelium-opt %t.tensor --verify-roundtrip | FileCheck %s --check-prefix=TENSOR
// RUN: fhelium-opt %t.rotom --verify-roundtrip | FileCheck %s --check-prefix=ROTOM
// RUN: fhelium-opt %t.fhe --verify-roundtrip | FileCheck %s --check-prefix=FHE
// RUN: fhelium-opt %t.rns --verify-roundtrip | FileCheck %s --check-prefix=RNS
// RUN: fhelium-opt %t.plan --verify-roundtrip | FileCheck %s --check-prefix=PLAN
// RUN: fhelium-opt %t.llvm | FileCheck %s --check-prefix=LLVM

// RUN: fhelium-opt %t.tensor --fhelium-to-rotom | FileCheck %s --check-prefix=ROTOM
// RUN: fhelium-opt %t.rotom --fhelium-to-rotom | FileCheck %s --check-prefix=ROTOM

// RUN: fhelium-opt %t.tensor --fhelium-to-fhe | FileCheck %s --check-prefix=FHE
// RUN: fhelium-opt %t.rotom --fhelium-to-fhe | FileCheck %s --check-prefix=FHE
// RUN: fhelium-opt %t.fhe --fhelium-to-fhe | FileCheck %s --check-prefix=FHE

// RUN: fhelium-opt %t.tensor --fhelium-to-rns | FileCheck %s --check-prefix=RNS
// RUN: fhelium-opt %t.rotom --fhelium-to-rns | FileCheck %s --check-prefix=RNS
// RUN: fhelium-opt %t.fhe --fhelium-to-rns | FileCheck %s --check-prefix=RNS
// RUN: fhelium-opt %t.rns --fhelium-to-rns | FileCheck %s --check-prefix=RNS

// RUN: fhelium-opt %t.tensor --fhelium-to-plan | FileCheck %s --check-prefix=PLAN
// RUN: fhelium-opt %t.rotom --fhelium-to-plan | FileCheck %s --check-prefix=PLAN
// RUN: fhelium-opt %t.fhe --fhelium-to-plan | FileCheck %s --check-prefix=PLAN
// RUN: fhelium-opt %t.rns --fhelium-to-plan | FileCheck %s --check-prefix=PLAN
// RUN: fhelium-opt %t.plan --fhelium-to-plan | FileCheck %s --check-prefix=PLAN

// RUN: fhelium-opt %t.tensor --fhelium-to-llvm | FileCheck %s --check-prefix=LLVM
// RUN: fhelium-opt %t.rotom --fhelium-to-llvm | FileCheck %s --check-prefix=LLVM
// RUN: fhelium-opt %t.fhe --fhelium-to-llvm | FileCheck %s --check-prefix=LLVM
// RUN: fhelium-opt %t.rns --fhelium-to-llvm | FileCheck %s --check-prefix=LLVM
// RUN: fhelium-opt %t.plan --fhelium-to-llvm | FileCheck %s --check-prefix=LLVM
// RUN: fhelium-opt %t.llvm --fhelium-to-llvm | FileCheck %s --check-prefix=LLVM

// Lowering is reproducible, and printing loses nothing that it needs.
// RUN: fhelium-opt %s --fhelium-to-llvm | diff %t.llvm -
// DEFINE: %{operands} = --prepare-operation-operands --select-ntt-implementations
// RUN: fhelium-opt %t.fhe %{operands} --convert-fhe-to-rns %{operands} | diff %t.rns -
// RUN: fhelium-opt %t.rns --rns-plan-launches | diff %t.plan -

// TENSOR: func.func @main(%arg0: tensor<6xf64> {secret.secret}) -> tensor<3xf64>
// TENSOR-NOT: linalg.
// TENSOR: rotom.linear %arg0

// ROTOM: func.func @main(%arg0: tensor<6xf64, #layout{{[0-9]*}}> {secret.secret}) -> tensor<3xf64, #layout{{[0-9]*}}>
// ROTOM: rotom.matmul %arg0
// ROTOM: rotom.pack

// The factor has gone into the weight, so it costs no level.
// FHE: !ct = !fhe.ciphertext<{{.*}}, level = 2, scale =
// FHE: fhe.parameters = #fhe.parameters<
// FHE-SAME: #fhe.statistics<depth = 2, {{.*}} relinearizations = 1, ct_ct_multiplies = 1,
// FHE: func.func @main(%arg0: !ct {fhe.tensor = tensor<6xf64,
// FHE-SAME: fhe.precision =
// FHE: fhe.linear_transform %arg0
// FHE: fhe.relinearize

// RNS: material.declare @key.relinearize
// RNS: func.func @main(%arg0: tensor<{{[0-9x]+}}xi64>) -> tensor<{{[0-9x]+}}xi64>
// RNS-NOT: {{[ !](fhe|rotom|arith)\.}}
// RNS: func.func private @prepare()
// RNS: material.ref @arg1
// RNS: rotom.diagonals
// RNS: material.define

// PLAN: material.declare @table.{{.*}} as #rns.ntt_table<
// PLAN: func.func @main(%arg0: tensor<{{[0-9x]+}}xi64>, %arg1: memref<{{[0-9x]+}}xi64>) {
// PLAN-NOT: rns.load
// PLAN: rns.launch
// PLAN: module @kernels
// PLAN-NEXT: func.func

// LLVM: rns.launch
// LLVM: module @kernels
// LLVM-NEXT: llvm.func
// LLVM-NOT: {{ (arith|func|scf|vector)\.}}

func.func @main(%x: tensor<6xf32> {secret.secret}, %w: tensor<3x6xf32>, %b: tensor<3xf32>) -> tensor<3xf32> {
  %tenth = arith.constant dense<0.1> : tensor<6xf32>
  %0 = arith.mulf %x, %tenth : tensor<6xf32>
  %1 = linalg.matvec ins(%w, %0 : tensor<3x6xf32>, tensor<6xf32>) outs(%b : tensor<3xf32>) -> tensor<3xf32>
  %2 = arith.mulf %1, %1 : tensor<3xf32>
  return %2 : tensor<3xf32>
}
