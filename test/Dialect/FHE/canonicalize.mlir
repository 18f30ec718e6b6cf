// RUN: fhelium-opt %s --canonicalize | FileCheck %s

!ct = !fhe.ciphertext<count = 2, slots = 8>
!l0 = !fhe.ciphertext<count = 2, slots = 8, level = 0>
!l1 = !fhe.ciphertext<count = 2, slots = 8, level = 1>
!l2 = !fhe.ciphertext<count = 2, slots = 8, level = 2>
!three = !fhe.ciphertext<count = 2, slots = 8, parts = 3, level = 1>

// CHECK-LABEL: @identities
// CHECK-NEXT: return %arg0
func.func @identities(%x: !ct) -> !ct {
  %zero = fhe.zero : !ct
  %0 = fhe.add %x, %zero : (!ct, !ct) -> !ct
  %1 = fhe.add %zero, %0 : (!ct, !ct) -> !ct
  %2 = fhe.sub %1, %zero : (!ct, !ct) -> !ct
  %3 = fhe.add_scalar %2, 0.0 : !ct
  %4 = fhe.mul_scalar %3, 1.0 : (!ct) -> !ct
  %5 = fhe.rotate %4 by -16 : !ct
  %6 = fhe.rotate_sum %5 count 1 step 4 : !ct
  return %6 : !ct
}

// CHECK-LABEL: @zeros
// CHECK-NEXT: fhe.zero
// CHECK-NEXT: fhe.zero
// CHECK-NEXT: return
func.func @zeros(%x: !ct) -> (!ct, !ct) {
  %0 = fhe.sub %x, %x : (!ct, !ct) -> !ct
  %1 = fhe.mul %x, %0 : (!ct, !ct) -> !ct
  %2 = fhe.mul_scalar %1, 0.5 : (!ct) -> !ct
  %3 = fhe.mul_scalar %x, 0.0 : (!ct) -> !ct
  return %2, %3 : !ct, !ct
}

// CHECK-LABEL: @negation
// CHECK: fhe.sub %{{.*}}, %arg0
func.func @negation(%x: !ct) -> !ct {
  %zero = fhe.zero : !ct
  %0 = fhe.sub %zero, %x : (!ct, !ct) -> !ct
  return %0 : !ct
}

// CHECK-LABEL: @factors_multiply
// CHECK-NEXT: fhe.mul_scalar %arg0, -1.500000e+00
// CHECK-NEXT: return
func.func @factors_multiply(%x: !ct) -> !ct {
  %0 = fhe.mul_scalar %x, 0.5 : (!ct) -> !ct
  %1 = fhe.mul_scalar %0, -3.0 : (!ct) -> !ct
  return %1 : !ct
}

// CHECK-LABEL: @factors_that_would_overflow
// CHECK-COUNT-2: fhe.mul_scalar
func.func @factors_that_would_overflow(%x: !ct) -> !ct {
  %0 = fhe.mul_scalar %x, 1.0e200 : (!ct) -> !ct
  %1 = fhe.mul_scalar %0, 1.0e200 : (!ct) -> !ct
  return %1 : !ct
}

// Once there are levels, rescales and relinearisations rely on these.
// CHECK-LABEL: @placed_products_stay
// CHECK-COUNT-2: fhe.mul_scalar
// CHECK-NEXT: fhe.mul %
func.func @placed_products_stay(%x: !l1) -> !three {
  %zero = fhe.zero : !l1
  %0 = fhe.mul_scalar %x, 0.5 : (!l1) -> !l1
  %1 = fhe.mul_scalar %0, 4.0 : (!l1) -> !l1
  %2 = fhe.mul %1, %zero : (!l1, !l1) -> !three
  return %2 : !three
}

// CHECK-LABEL: @rotations_add
// CHECK-NEXT: %[[ROTATED:.*]] = fhe.rotate %arg0 by 3
// CHECK-NEXT: return %[[ROTATED]], %arg0
func.func @rotations_add(%x: !ct) -> (!ct, !ct) {
  %0 = fhe.rotate %x by -2 : !ct
  %1 = fhe.rotate %0 by 5 : !ct
  %2 = fhe.rotate %0 by 2 : !ct
  return %1, %2 : !ct, !ct
}

// CHECK-LABEL: @drops
// CHECK-NEXT: %[[DROPPED:.*]] = fhe.drop %arg0
// CHECK-NEXT: return %[[DROPPED]], %arg0
func.func @drops(%x: !l2) -> (!l0, !l2) {
  %0 = fhe.drop %x : !l2 -> !l1
  %1 = fhe.drop %0 : !l1 -> !l0
  %2 = fhe.drop %x : !l2 -> !l2
  return %1, %2 : !l0, !l2
}

// Only the first is a rotation.
// CHECK-LABEL: @transforms
// CHECK-NEXT: fhe.rotate %arg0 by 3
// CHECK-COUNT-3: fhe.linear_transform
func.func @transforms(%x: !ct, %p: tensor<2x8xf64>) -> (!ct, !ct, !ct, !ct) {
  %alike = fhe.linear_transform %x {targets = array<i64: 0, 1>, sources = array<i64: 0, 1>,
                                    shifts = array<i64: 3, 3>, baby = 1} : (!ct) -> !ct
  %swapped = fhe.linear_transform %x {targets = array<i64: 0, 1>, sources = array<i64: 1, 0>,
                                      shifts = array<i64: 3, 3>, baby = 1} : (!ct) -> !ct
  %uneven = fhe.linear_transform %x {targets = array<i64: 0, 1>, sources = array<i64: 0, 1>,
                                     shifts = array<i64: 3, 4>, baby = 1} : (!ct) -> !ct
  %weighted = fhe.linear_transform %x, %p {targets = array<i64: 0, 1>, sources = array<i64: 0, 1>,
                                           shifts = array<i64: 3, 3>, baby = 1} : (!ct, tensor<2x8xf64>) -> !ct
  return %alike, %swapped, %uneven, %weighted : !ct, !ct, !ct, !ct
}
