// RUN: fhelium-opt %s --split-input-file --convert-rotom-to-fhe | FileCheck %s

!t = tensor<3x2xf64, #rotom.layout<n = 8, dims = [[0:3] | [R:4], [1:2]]>>

// CHECK: !ct = !fhe.ciphertext<count = 3, slots = 8>
// CHECK: func.func @secrets(%arg0: !ct {fhe.tensor = tensor<3x2xf64, #layout>, material.range =
// CHECK-SAME: -> (!ct {fhe.tensor = tensor<3x2xf64, #layout>})
// CHECK-NEXT: %0 = fhe.mul %arg0, %arg1 {material.magnitude = #material.magnitude<5.000000e-01>}
// CHECK-NEXT: %1 = fhe.add %0, %arg0
// CHECK-NEXT: %2 = fhe.sub %arg1, %1
// CHECK-NEXT: return %2
func.func @secrets(%x: !t {material.range = #material.range<0.0, 2.0>}, %y: !t) -> !t {
  %0 = arith.mulf %x, %y {material.magnitude = #material.magnitude<0.5>} : !t
  %1 = arith.addf %0, %x : !t
  %2 = arith.subf %y, %1 : !t
  return %2 : !t
}

// -----

!t = tensor<2xf64, #rotom.layout<n = 8, dims = [[R:4], [0:2]]>>
material.declare @w : tensor<2xf64>

// Public slots are cut to their period, and carry a bound: (3 + 3) * 3 = 18.
// CHECK-LABEL: @public_operands
// CHECK: %[[P:.*]] = rotom.slots {{.*}} {material.magnitude = #material.magnitude<1.800000e+01>} -> tensor<1x2xf64>
// CHECK-NEXT: %[[PRODUCT:.*]] = fhe.mul_plain %arg0, %[[P]]
// CHECK-NEXT: %[[Q:.*]] = rotom.slots
// CHECK-NEXT: fhe.add_plain %[[PRODUCT]], %[[Q]]
// CHECK-NEXT: %[[ZERO:.*]] = fhe.zero
// CHECK-NEXT: %[[R:.*]] = rotom.slots
// CHECK-NEXT: fhe.add_plain %[[ZERO]], %[[R]]
func.func @public_operands(%x: !t) -> (!t, !t) {
  %w = material.ref @w {material.range = #material.range<-3.0, 1.0>} : tensor<2xf64>
  %sum = arith.addf %w, %w : tensor<2xf64>
  %product = arith.mulf %sum, %w : tensor<2xf64>
  %p = rotom.pack %product : tensor<2xf64> -> !t
  %0 = arith.mulf %p, %x : !t
  %1 = arith.addf %0, %p : !t
  return %1, %p : !t, !t
}

// -----

!full = tensor<3xf64, #rotom.layout<n = 4, dims = [[0:3] | [R:4]]>>
!padded = tensor<3xf64, #rotom.layout<n = 4, dims = [[0:4]]>>

// One number needs no plaintext, unless adding it would spoil the padding.
// CHECK-LABEL: @numbers
// CHECK: fhe.add_scalar %arg0, 5.000000e-01
// CHECK-NEXT: fhe.mul_scalar %arg1, 5.000000e-01
// CHECK-NEXT: rotom.slots
// CHECK-NEXT: fhe.add_plain %arg1
func.func @numbers(%x: !full, %y: !padded) -> (!full, !padded, !padded) {
  %half = arith.constant dense<0.5> : tensor<3xf64>
  %a = rotom.pack %half : tensor<3xf64> -> !full
  %b = rotom.pack %half : tensor<3xf64> -> !padded
  %0 = arith.addf %x, %a : !full
  %1 = arith.mulf %y, %b : !padded
  %2 = arith.addf %y, %b : !padded
  return %0, %1, %2 : !full, !padded, !padded
}
