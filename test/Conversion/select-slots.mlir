// DEFINE: %{select} = fhelium-opt %s --fhelium-normalize --fhelium-select-slots

// RUN: fhelium-opt %s --fhelium-to-rotom -o %t
// RUN: %{select} | diff %t -

// RUN: %{select}=slots=16 | FileCheck %s -DSLOTS=16
// RUN: %{select}=log-n=14 | FileCheck %s -DSLOTS=8192
// CHECK: #rotom.layout<{{.*}}n = [[SLOTS]]{{[,>]}}

// RUN: not %{select}=log-n=30 2>&1 | FileCheck %s --check-prefix=RING
// RING: error: {{.*}} from 6 to 17, not 30

func.func @main(%x: tensor<4xf32> {secret.secret}) -> tensor<4xf32> {
  %0 = arith.mulf %x, %x : tensor<4xf32>
  return %0 : tensor<4xf32>
}
