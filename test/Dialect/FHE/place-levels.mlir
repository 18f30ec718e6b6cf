// RUN: fhelium-opt %s --split-input-file --fhe-place-levels --mlir-print-local-scope | FileCheck %s
// Placing twice changes nothing.
// RUN: fhelium-opt %s --split-input-file --fhe-place-levels --fhe-place-levels --mlir-print-local-scope | FileCheck %s

!ct = !fhe.ciphertext<count = 1, slots = 8>

// CHECK-LABEL: @no_products(%arg0: !fhe.ciphertext<count = 1, slots = 8, level = 0>)
// CHECK-NEXT: fhe.rotate
// CHECK-NEXT: fhe.mul_scalar
// CHECK-NEXT: fhe.add_scalar
// CHECK-NEXT: return {{.*}} level = 0>
func.func @no_products(%x: !ct) -> !ct {
  %dead = fhe.mul %x, %x : (!ct, !ct) -> !ct
  %0 = fhe.rotate %x by 1 : !ct
  %1 = fhe.mul_scalar %0, -3.0 : (!ct) -> !ct
  %2 = fhe.add_scalar %1, 0.5 : !ct
  return %2 : !ct
}

// -----

!ct = !fhe.ciphertext<count = 1, slots = 8>

// CHECK-LABEL: @sum_of_products
// CHECK-NEXT: %0 = fhe.mul %arg0, %arg0 {{.*}} parts = 3, level = 1>
// CHECK-NEXT: %1 = fhe.mul_scalar %arg1
// CHECK-NEXT: %2 = fhe.mul %arg0, %arg1
// CHECK-NEXT: %3 = fhe.add %0, %1
// CHECK-NEXT: %4 = fhe.sub %3, %2
// CHECK-NEXT: %5 = fhe.relinearize %4
// CHECK-NEXT: %6 = fhe.rescale %5
// CHECK-NEXT: return %6 : !fhe.ciphertext<count = 1, slots = 8, level = 0>
func.func @sum_of_products(%x: !ct, %y: !ct) -> !ct {
  %0 = fhe.mul %x, %x : (!ct, !ct) -> !ct
  %1 = fhe.mul_scalar %y, 0.5 : (!ct) -> !ct
  %2 = fhe.mul %x, %y : (!ct, !ct) -> !ct
  %3 = fhe.add %0, %1 : (!ct, !ct) -> !ct
  %4 = fhe.sub %3, %2 : (!ct, !ct) -> !ct
  return %4 : !ct
}

// -----

!ct = !fhe.ciphertext<count = 1, slots = 8>

// x^4 + x + y. x comes down to the sum's scale, and y simply arrives there.
// CHECK-LABEL: @skip_connection
// CHECK-SAME: %arg0: !fhe.ciphertext<count = 1, slots = 8, level = 2>
// CHECK-SAME: %arg1: !fhe.ciphertext<count = 1, slots = 8, level = 0>
// CHECK: %[[SQUARE:.*]] = fhe.rescale
// CHECK-NEXT: %[[FOURTH:.*]] = fhe.mul %[[SQUARE]], %[[SQUARE]]
// CHECK-NEXT: %[[DROPPED:.*]] = fhe.drop %arg0 {{.*}} level = 1>
// CHECK-NEXT: %[[RAISED:.*]] = fhe.upscale %[[DROPPED]]
// CHECK-NEXT: fhe.add %[[FOURTH]], %[[RAISED]]
// CHECK-NEXT: fhe.relinearize
// CHECK-NEXT: %[[SUM:.*]] = fhe.rescale
// CHECK-NEXT: fhe.add %[[SUM]], %arg1
func.func @skip_connection(%x: !ct, %y: !ct) -> !ct {
  %0 = fhe.mul %x, %x : (!ct, !ct) -> !ct
  %1 = fhe.mul %0, %0 : (!ct, !ct) -> !ct
  %2 = fhe.add %1, %x : (!ct, !ct) -> !ct
  %3 = fhe.add %2, %y : (!ct, !ct) -> !ct
  return %3 : !ct
}

// -----

!ct = !fhe.ciphertext<count = 1, slots = 8>

// CHECK-LABEL: @shared_product
// CHECK-NEXT: fhe.mul
// CHECK-NEXT: fhe.relinearize
// CHECK-NEXT: %[[SETTLED:.*]] = fhe.rescale
// CHECK-NEXT: fhe.rotate %[[SETTLED]] by 1
// CHECK-NEXT: fhe.add_scalar %[[SETTLED]]
// CHECK-NEXT: return %[[SETTLED]],
func.func @shared_product(%x: !ct) -> (!ct, !ct, !ct) {
  %0 = fhe.mul %x, %x : (!ct, !ct) -> !ct
  %1 = fhe.rotate %0 by 1 : !ct
  %2 = fhe.add_scalar %0, 1.0 : !ct
  return %0, %1, %2 : !ct, !ct, !ct
}
