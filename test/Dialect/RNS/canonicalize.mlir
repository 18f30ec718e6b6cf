// RUN: fhelium-opt %s --canonicalize | FileCheck %s

!coeff = !rns.poly<64, coeff, [257, 641]>
!eval = !rns.poly<64, eval, [257, 641]>
!first = !rns.poly<64, eval, [257]>

// CHECK-LABEL: @identities
// CHECK-NEXT: return %arg0
func.func @identities(%x: !eval, %y: !eval) -> !eval {
  %zero = rns.select : () -> !eval
  %0 = rns.add %x, %zero : !eval
  %1 = rns.add %zero, %0 : !eval
  %2 = rns.sub %1, %zero : !eval
  %3 = rns.scale %2, [1, 1] : !eval
  %4 = rns.offset %3, [0, 0] : !eval
  %5 = rns.permute %4 by 1 : !eval
  %6 = rns.select %5, %y : (!eval, !eval) -> !eval
  return %6 : !eval
}

// CHECK-LABEL: @near_identities
// CHECK: rns.sub
// CHECK-NEXT: rns.scale
// CHECK-NEXT: rns.offset
// CHECK-NEXT: rns.permute
// CHECK-NEXT: rns.select %arg1,
func.func @near_identities(%x: !eval, %y: !first) -> !eval {
  %zero = rns.select : () -> !eval
  %0 = rns.sub %zero, %x : !eval
  %1 = rns.scale %0, [1, 2] : !eval
  %2 = rns.offset %1, [0, 1] : !eval
  %3 = rns.permute %2 by 3 : !eval
  %4 = rns.select %y, %3 : (!first, !eval) -> !eval
  return %4 : !eval
}

// 100 * 3 = 43 modulo 257, and 640 * 2 = 639 modulo 641.
// CHECK-LABEL: @scales_multiply
// CHECK-NEXT: %[[SCALED:.*]] = rns.scale %arg0, [43, 639]
// CHECK-NEXT: return %[[SCALED]], %arg0
func.func @scales_multiply(%x: !eval) -> (!eval, !eval) {
  %0 = rns.scale %x, [100, 640] : !eval
  %1 = rns.scale %0, [3, 2] : !eval
  %undone = rns.scale %0, [18, 640] : !eval
  return %1, %undone : !eval, !eval
}

// CHECK-LABEL: @transforms_cancel
// CHECK-NEXT: return %arg0, %arg1
func.func @transforms_cancel(%x: !eval, %y: !coeff) -> (!eval, !coeff) {
  %0 = rns.intt %x : !eval -> !coeff
  %1 = rns.ntt %0 : !coeff -> !eval
  %2 = rns.ntt %y : !coeff -> !eval
  %3 = rns.intt %2 : !eval -> !coeff
  return %1, %3 : !eval, !coeff
}
