// DEFINE: %{lower} = fhelium-opt %s --fhelium-to-llvm
// DEFINE: %{check} = fhelium-opt | FileCheck %s

// RUN: %{lower}=isa=avx512-ifma | %{check} --check-prefixes=CHECK,INTEGER -DWORDS=8xi64
// RUN: %{lower}=isa=avx512 | %{check} --check-prefixes=CHECK,DOUBLE -DWORDS=8xf64
// RUN: %{lower}=isa=avx2 | %{check} --check-prefixes=CHECK,DOUBLE -DWORDS=4xf64
// RUN: %{lower}=isa=neon | %{check} --check-prefixes=CHECK,DOUBLE -DWORDS=2xf64
// RUN: %{lower}=isa=scalar | %{check} --check-prefixes=CHECK,INTEGER -DWORDS=1xi64
// RUN: %{lower}=isa=host | %{check}

// CHECK: rns.call @kernels::
// CHECK: module @kernels
// CHECK-NEXT: llvm.func @{{[a-zA-Z0-9_]+}}(%arg0: !llvm.ptr{{.*}}, %arg1: !llvm.ptr
// INTEGER: llvm.add {{.*}} : vector<[[WORDS]]>
// DOUBLE: llvm.intr.fma({{.*}}) -> vector<[[WORDS]]>

// RUN: %{lower}=isa=scalar | FileCheck %s --check-prefix=LOWERED
// RUN: %{lower}=isa=avx2 | FileCheck %s --check-prefix=LOWERED
// LOWERED: module @kernels
// LOWERED-NOT: {{ (arith|builtin|cf|func|scf|vector)\.}}

// With "-native", a kernel uses the set's own instructions, whatever the host has.
// RUN: %{lower}=isa=avx512-ifma-native | %{check} --check-prefix=IFMA
// IFMA-DAG: llvm.x86.avx512.vpmadd52l.uq.512
// IFMA-DAG: llvm.x86.avx512.vpmadd52h.uq.512
// RUN: %{lower}=isa=avx512-native | %{check}
// RUN: %{lower}=isa=avx2-native | %{check}
// RUN: %{lower}=isa=neon-native | %{check}

// RUN: not %{lower}=isa=mmx 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// RUN: not fhelium-opt %s --rns-plan-launches=isa=mmx 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: error: unknown instruction set 'mmx'; choose host, avx512-ifma, avx512, avx2, neon, scalar, cuda or cuda-integer

// One narrow prime and one wide one.
!coeff = !rns.poly<64, coeff, [257, 562949953423489]>
!eval = !rns.poly<64, eval, [257, 562949953423489]>
!other = !rns.poly<64, coeff, [641]>

func.func @main(%x: tensor<1x64xi64>, %short: tensor<2x8xi64>) -> tensor<1x64xi64> {
  %0 = rns.from_integers %x[0] : tensor<1x64xi64> -> !coeff
  %1 = rns.ntt %0 : !coeff -> !eval
  %2 = rns.permute %1 by 5 : !eval
  %3 = rns.load %short[0] : tensor<2x8xi64> -> !eval
  %4 = rns.dot [%2], [%3] : !eval
  %5 = rns.intt %4 : !eval -> !coeff
  %6 = rns.convert %5 : !coeff -> !other
  %7 = rns.stack %6 : (!other) -> tensor<1x64xi64>
  return %7 : tensor<1x64xi64>
}
