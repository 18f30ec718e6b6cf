// DEFINE: %{options} =
// DEFINE: %{lower} = fhelium-opt %s --fhelium-to-llvm="%{options}" | FileCheck %s

// REDEFINE: %{options} = isa=avx2 ntt-family=prepared ntt-width=8
// RUN: %{lower} -DTABLE=prepared -DKERNEL=prepared8
// REDEFINE: %{options} = isa=scalar ntt-family=compact ntt-width=4
// RUN: %{lower} -DTABLE=compact -DKERNEL=compact4
// REDEFINE: %{options} = isa=avx512 ntt-family=compact
// RUN: %{lower} -DTABLE=compact -DKERNEL=compact16
// REDEFINE: %{options} = isa=avx512-ifma ntt-family=radix ntt-width=4
// RUN: %{lower} -DTABLE=radix4 -DKERNEL=radix4
// REDEFINE: %{options} = isa=avx2 ntt-family=radix ntt-width=8
// RUN: %{lower} -DTABLE=radix8 -DKERNEL=radix8
// REDEFINE: %{options} = isa=neon ntt-family=indexed
// RUN: %{lower} -DTABLE=indexed -DKERNEL=indexed2

// CHECK: material.declare @table.[[TABLE]].forward_
// CHECK: material.declare @table.[[TABLE]].inverse_
// CHECK: module @kernels
// CHECK-NEXT: llvm.func @ntt6_[[KERNEL]]_
// CHECK-NOT: {{ (arith|builtin|cf|func|scf|vector)\.}}
// CHECK: llvm.func @intt6_[[KERNEL]]_
// CHECK-NOT: {{ (arith|builtin|cf|func|scf|vector)\.}}

// One narrow prime and one wide one.
!coeff = !rns.poly<64, coeff, [257, 562949953423489]>
!eval = !rns.poly<64, eval, [257, 562949953423489]>

func.func @main(%x: tensor<2x64xi64>) -> tensor<2x64xi64> {
  %0 = rns.load %x[0] : tensor<2x64xi64> -> !coeff
  %1 = rns.ntt %0 : !coeff -> !eval
  %2 = rns.dot [%1], [%1] : !eval
  %3 = rns.intt %2 : !eval -> !coeff
  %4 = rns.stack %3 : (!coeff) -> tensor<2x64xi64>
  return %4 : tensor<2x64xi64>
}
