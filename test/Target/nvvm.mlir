// DEFINE: %{options} =
// DEFINE: %{lower} = fhelium-opt %s --fhelium-to-nvvm="%{options}" | fhelium-opt | FileCheck %s

// RUN: %{lower} -DKERNEL=prepared8 --check-prefixes=CHECK,SPLIT,DOUBLE
// REDEFINE: %{options} = isa=cuda-integer ntt-family=prepared ntt-width=16
// RUN: %{lower} -DKERNEL=prepared16 --check-prefixes=CHECK,SPLIT,INTEGER
// REDEFINE: %{options} = ntt-family=compact ntt-width=4
// RUN: %{lower} -DKERNEL=compact4 --check-prefixes=CHECK,SPLIT,DOUBLE
// REDEFINE: %{options} = isa=cuda-integer ntt-family=radix ntt-width=8
// RUN: %{lower} -DKERNEL=radix8 --check-prefixes=CHECK,SPLIT,INTEGER
// REDEFINE: %{options} = ntt-family=indexed
// RUN: %{lower} -DKERNEL=indexed2 --check-prefixes=CHECK,DOUBLE

// Both limbs share a grid.
// CHECK: rns.launch
// CHECK-NEXT: rns.batch blocks
// CHECK-NEXT: rns.call @kernels::@[[FIRST:intt12_[a-zA-Z0-9_]+]](
// CHECK-NEXT: rns.call @kernels::@[[FIRST]](
// CHECK-NEXT: }

// The base conversion is part of the transform after it.
// SPLIT: rns.call @kernels::@ntt12_[[KERNEL]]_first_rll_tab(
// SPLIT: rns.call @kernels::@ntt12_[[KERNEL]]_second_

// CHECK: gpu.module @kernels
// CHECK: llvm.func @intt12_[[KERNEL]]_{{.*}} nvvm.kernel, nvvm.maxntid = {{.*}}, nvvm.minctasm
// CHECK: nvvm.barrier
// CHECK-NOT: {{ (arith|builtin|cf|func|memref|scf|vector)\.}}
// CHECK: gpu.binary @ptx {{.*}} .entry [[FIRST]](
// DOUBLE-SAME: fma.rn.f64
// INTEGER-SAME: mul.hi.{{[su]}}64

// A second run changes nothing.
// RUN: fhelium-opt %s --fhelium-to-nvvm -o %t
// RUN: fhelium-opt %t --fhelium-emit-ptx | FileCheck %s --check-prefix=ONCE
// ONCE: gpu.binary
// ONCE-NOT: gpu.binary

// RUN: not fhelium-opt %s --fhelium-emit-ptx 2>&1 | FileCheck %s --check-prefix=NONE
// RUN: not fhelium-opt %s --fhelium-to-plan=isa=cuda --fhelium-emit-ptx 2>&1 | FileCheck %s --check-prefix=NONE
// RUN: not fhelium-opt %s --fhelium-to-nvvm=isa=avx2 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: error: there are no kernels in NVVM; run --fhelium-to-nvvm

!coeff = !rns.poly<4096, coeff, [40961, 65537]>
!eval = !rns.poly<4096, eval, [40961, 65537]>
!new = !rns.poly<4096, coeff, [114689]>
!raised = !rns.poly<4096, eval, [114689]>

func.func @main(%x: tensor<2x4096xi64>) -> tensor<1x4096xi64> {
  %0 = rns.load %x[0] : tensor<2x4096xi64> -> !eval
  %1 = rns.intt %0 : !eval -> !coeff
  %2 = rns.convert %1 : !coeff -> !new
  %3 = rns.ntt %2 : !new -> !raised
  %4 = rns.permute %3 by 5 : !raised
  %5 = rns.stack %4 : (!raised) -> tensor<1x4096xi64>
  return %5 : tensor<1x4096xi64>
}
