// RUN: fhelium-opt %s --split-input-file --convert-fhe-to-rns --mlir-print-local-scope | FileCheck %s

!ct = !fhe.ciphertext<count = 1, slots = 4, level = 1, scale = 1000.0>
!three = !fhe.ciphertext<count = 1, slots = 4, parts = 3, level = 1, scale = 1.0e6>
module attributes {fhe.parameters = #fhe.parameters<log_n = 6, q = [257, 641], p = [], levels = [1, 1],
    digits = [], scales = [1000.0, 1000.0], insecure = true>} {
  // Rows are [part, limb].
  // CHECK-LABEL: @product(%arg0: tensor<4x64xi64>, %arg1: tensor<4x64xi64>) -> tensor<6x64xi64>
  // CHECK-NEXT: %[[A0:.*]] = rns.load %arg0[0] : tensor<4x64xi64> -> !rns.poly<64, eval, [257, 641]>
  // CHECK-NEXT: %[[A1:.*]] = rns.load %arg0[2]
  // CHECK-NEXT: %[[B0:.*]] = rns.load %arg1[0]
  // CHECK-NEXT: %[[B1:.*]] = rns.load %arg1[2]
  // CHECK-NEXT: %[[C0:.*]] = rns.dot{{ ?}}[%[[A0]]], [%[[B0]]]
  // CHECK-NEXT: %[[C1:.*]] = rns.dot{{ ?}}[%[[A0]], %[[A1]]], [%[[B1]], %[[B0]]]
  // CHECK-NEXT: %[[C2:.*]] = rns.dot{{ ?}}[%[[A1]]], [%[[B1]]]
  // CHECK-NEXT: rns.stack %[[C0]], %[[C1]], %[[C2]]
  func.func @product(%x: !ct, %y: !ct) -> !three {
    %0 = fhe.mul %x, %y : (!ct, !ct) -> !three
    return %0 : !three
  }
}

// -----

!ct = !fhe.ciphertext<count = 1, slots = 4, level = 1, scale = 1000.0>
!product = !fhe.ciphertext<count = 1, slots = 4, level = 1, scale = 1.0e6>
!low = !fhe.ciphertext<count = 1, slots = 4, level = 0, scale = 1000.0>
module attributes {fhe.parameters = #fhe.parameters<log_n = 6, q = [257, 641], p = [], levels = [1, 1],
    digits = [], scales = [1000.0, 1000.0], insecure = true>} {
  // CHECK-LABEL: @scalars
  func.func @scalars(%x: !ct) -> (!ct, !ct, !product, !product, !low, !low) {
    // The residues of 500, which only the first part receives.
    // CHECK: %[[SUM:.*]] = rns.offset %0, [243, 500]
    %0 = fhe.add_scalar %x, 0.5 : !ct
    // CHECK-COUNT-2: rns.scale %{{[01]}}, [254, 638]
    %1 = fhe.mul_scalar %x, -3.0 : (!ct) -> !ct
    // The residues of 300, and then of 1000.
    // CHECK-COUNT-2: rns.scale %{{[01]}}, [43, 300]
    %2 = fhe.mul_scalar %x, 0.3 : (!ct) -> !product
    // CHECK-COUNT-2: rns.scale %{{[01]}}, [229, 359]
    %3 = fhe.upscale %x : !ct -> !product
    // CHECK-COUNT-2: rns.select %{{[01]}} : {{.*}} -> !rns.poly<64, eval, [257]>
    %4 = fhe.drop %x : !ct -> !low
    // CHECK-NEXT: rns.select : () -> !rns.poly<64, eval, [257]>
    %5 = fhe.zero : !low
    // CHECK-NEXT: rns.stack %[[SUM]], %1
    return %0, %1, %2, %3, %4, %5 : !ct, !ct, !product, !product, !low, !low
  }
}

// -----

!high = !fhe.ciphertext<count = 1, slots = 4, level = 1, scale = 985858.0>
!low = !fhe.ciphertext<count = 1, slots = 4, level = 0, scale = 2.0>
module attributes {fhe.parameters = #fhe.parameters<log_n = 6, q = [257, 641, 769], p = [], levels = [1, 2],
    digits = [], scales = [2.0, 2.0], insecure = true>} {
  // The level is a group of two primes, whose product has the inverse 86 modulo 257.
  // CHECK-LABEL: @rescale(%arg0: tensor<6x64xi64>) -> tensor<2x64xi64>
  // CHECK: %[[GROUP:.*]] = rns.intt {{.*}} -> !rns.poly<64, coeff, [641, 769]>
  // CHECK-NEXT: %[[CONVERTED:.*]] = rns.convert %[[GROUP]] {factors = array<i64: 1, 1, 86>}
  // CHECK-SAME: -> !rns.poly<64, coeff, [257]>
  // CHECK-NEXT: %[[REMAINDER:.*]] = rns.ntt %[[CONVERTED]]
  // CHECK: %[[KEPT:.*]] = rns.scale %{{.*}}, [86]
  // CHECK-NEXT: rns.sub %[[KEPT]], %[[REMAINDER]]
  func.func @rescale(%x: !high) -> !low {
    %0 = fhe.rescale %x : !high -> !low
    return %0 : !low
  }
}
