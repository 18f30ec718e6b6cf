// RUN: fhelium-opt %s --convert-fhe-to-rns | FileCheck %s

!ct = !fhe.ciphertext<count = 1, slots = 256, level = 1, scale = 1000.0>
!product = !fhe.ciphertext<count = 1, slots = 256, level = 1, scale = 5.0e5>

module attributes {fhe.parameters = #fhe.parameters<log_n = 9, q = [12289, 13313], p = [], levels = [1, 1],
    digits = [], scales = [1000.0, 1000.0], insecure = true>} {
  material.declare @w : tensor<1x32xf64>

  // A short period is stored once.
  // CHECK: material.declare @plaintext.0 : tensor<2x64xi64>
  // CHECK-NEXT: material.declare @plaintext.1 : tensor<2x512xi64>
  // CHECK-NEXT: func.func @main
  // CHECK-NOT: f64
  // CHECK: %[[FACTOR:.*]] = material.ref @plaintext.0
  // CHECK-NEXT: rns.load %[[FACTOR]][0]
  // CHECK-COUNT-2: rns.dot
  // CHECK-NEXT: %[[ADDEND:.*]] = material.ref @plaintext.1
  // CHECK-NEXT: rns.load %[[ADDEND]][0]
  // CHECK-NEXT: rns.add
  // CHECK-NEXT: rns.stack
  func.func @main(%x: !ct) -> !product {
    %w = material.ref @w : tensor<1x32xf64>
    %square = arith.mulf %w, %w : tensor<1x32xf64>
    %b = arith.constant dense<0.5> : tensor<1x256xf64>
    %0 = fhe.mul_plain %x, %square : (!ct, tensor<1x32xf64>) -> !product
    %1 = fhe.add_plain %0, %b : !product, tensor<1x256xf64>
    return %1 : !product
  }

  // A factor is encoded at the ratio of the scales, and an addend at the scale.
  // CHECK: func.func private @prepare() {
  // CHECK-NEXT: material.ref @w
  // CHECK-NEXT: %[[SQUARE:.*]] = arith.mulf
  // CHECK-NEXT: %[[B:.*]] = arith.constant
  // CHECK-NEXT: %[[FIRST:.*]] = fhe.encode %[[SQUARE]] {primes = array<i64: 12289, 13313>, scale = 5.000000e+02 : f64}
  // CHECK-NEXT: material.define @plaintext.0 = %[[FIRST]]
  // CHECK-NEXT: %[[SECOND:.*]] = fhe.encode %[[B]] {primes = array<i64: 12289, 13313>, scale = 5.000000e+05 : f64}
  // CHECK-NEXT: material.define @plaintext.1 = %[[SECOND]]
  // CHECK-NEXT: return
}
