// RUN: fhelium-opt %s --rns-declare-tables=isa=avx2 | FileCheck %s -DENCODING=centered
// RUN: fhelium-opt %s --rns-declare-tables=isa=avx512 | FileCheck %s -DENCODING=centered
// RUN: fhelium-opt %s --rns-declare-tables=isa=neon | FileCheck %s -DENCODING=centered
// RUN: fhelium-opt %s --rns-declare-tables=isa=avx512-ifma | FileCheck %s -DENCODING=quotient
// Tables that are there stay.
// RUN: fhelium-opt %s --rns-declare-tables=isa=scalar --rns-declare-tables=isa=avx2 | FileCheck %s -DENCODING=quotient

!a = !rns.poly<64, coeff, [257, 641]>
!b = !rns.poly<64, coeff, [641, 769]>
!A = !rns.poly<64, eval, [257, 641]>
!B = !rns.poly<64, eval, [641, 769]>

// CHECK: module
// CHECK-NEXT: @table.ntt : tensor<3x64xi64> as #rns.twiddles<encoding = [[ENCODING]], inverse = false, primes = [257, 641, 769]>
// CHECK-NEXT: @table.intt : tensor<2x64xi64> as #rns.twiddles<encoding = [[ENCODING]], inverse = true, primes = [641, 769]>
// CHECK-NEXT: @table.permute.3 : tensor<1x64xi32> as #rns.permutation<galois = 3>
// CHECK-NEXT: @table.permute.5 : tensor<1x64xi32> as #rns.permutation<galois = 5>
// CHECK-NEXT: func.func @main
func.func @main(%a: !a, %b: !b) -> (!A, !b) {
  // CHECK-NEXT: %[[FORWARD:.*]] = material.ref @table.ntt
  // CHECK-NEXT: rns.ntt %arg0 with %[[FORWARD]]
  // CHECK-NEXT: rns.ntt %arg1 with %[[FORWARD]]
  %0 = rns.ntt %a : !a -> !A
  %1 = rns.ntt %b : !b -> !B
  // CHECK-NEXT: %[[FIVE:.*]] = material.ref @table.permute.5
  // CHECK-NEXT: by 5 with %[[FIVE]]
  // CHECK-NEXT: by 5 with %[[FIVE]]
  // CHECK-NEXT: %[[THREE:.*]] = material.ref @table.permute.3
  // CHECK-NEXT: by 3 with %[[THREE]]
  %2 = rns.permute %0 by 5 : !A
  %3 = rns.permute %1 by 5 : !B
  %4 = rns.permute %3 by 3 : !B
  // CHECK-NEXT: %[[INVERSE:.*]] = material.ref @table.intt
  // CHECK-NEXT: rns.intt {{.*}} with %[[INVERSE]]
  %5 = rns.intt %4 : !B -> !b
  return %2, %5 : !A, !b
}
