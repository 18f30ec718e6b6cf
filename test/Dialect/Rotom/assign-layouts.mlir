// RUN: fhelium-opt %s --split-input-file --rotom-assign-layouts=slots=16 --mlir-print-local-scope | FileCheck %s

// Values that meet share a layout, and each use of public data packs its own copy.
// CHECK-LABEL: @elementwise
// CHECK-SAME: %arg0: [[T:tensor<2x3xf64, #rotom.layout<n = 16, [^>]*>>]] {secret.secret}
// CHECK-SAME: %arg1: [[T]] {secret.secret}) -> [[T]]
// CHECK-NEXT: %[[W:.*]] = material.ref @w : tensor<2x3xf64>
// CHECK-NEXT: %[[SQUARE:.*]] = arith.mulf %[[W]], %[[W]] : tensor<2x3xf64>
// CHECK-NEXT: %[[A:.*]] = rotom.pack %[[SQUARE]] : tensor<2x3xf64> -> [[T]]
// CHECK-NEXT: arith.mulf %arg0, %[[A]] : [[T]]
// CHECK-NEXT: %[[B:.*]] = rotom.pack %[[SQUARE]] : tensor<2x3xf64> -> [[T]]
// CHECK-NEXT: arith.addf %[[B]], %arg1 : [[T]]
// CHECK-NEXT: arith.subf {{.*}} : [[T]]
!t = tensor<2x3xf64>
material.declare @w : !t
func.func @elementwise(%x: !t {secret.secret}, %y: !t {secret.secret}) -> !t {
  %w = material.ref @w : !t
  %square = arith.mulf %w, %w : !t
  %0 = arith.mulf %x, %square : !t
  %1 = arith.addf %square, %y : !t
  %2 = arith.subf %0, %1 : !t
  return %2 : !t
}

// -----

// A tensor that is larger than n spans ciphertexts. A weight needs no layout.
// CHECK-LABEL: @linear
// CHECK-SAME: %arg0: [[X:tensor<40xf64, #rotom.layout<n = 16, [^>]*\|[^>]*>>]] {secret.secret}
// CHECK-NEXT: %[[W:.*]] = material.ref @w
// CHECK-NEXT: rotom.matmul %arg0 {{.*}} times %[[W]] {{.*}} : tensor<3x40xf64> over [40]
// CHECK-SAME: bsgs_baby = {{[0-9]+}} : i64, bsgs_source = #rotom.layout<n = 16,
// CHECK-SAME: : [[X]] -> tensor<3xf64, #rotom.layout<n = 16,
material.declare @w : tensor<3x40xf64>
func.func @linear(%x: tensor<40xf64> {secret.secret}) -> tensor<3xf64> {
  %w = material.ref @w : tensor<3x40xf64>
  %0 = rotom.linear %x at affine_map<(i, k) -> (k)> times %w at affine_map<(i, k) -> (i, k)> : tensor<3x40xf64>
      over [40] : tensor<40xf64> -> tensor<3xf64>
  return %0 : tensor<3xf64>
}

// -----

// CHECK-LABEL: @scalar_input_and_public_result
// CHECK-SAME{LITERAL}: %arg0: tensor<f64, #rotom.layout<n = 16, dims = [[R:16:1]]>>
// CHECK: %[[PACKED:.*]] = rotom.pack {{.*}} -> tensor<2xf64, #rotom.layout<n = 16,
// CHECK-NEXT: return %[[PACKED]]
func.func @scalar_input_and_public_result(%x: tensor<f64> {secret.secret}) -> tensor<2xf64> {
  %0 = arith.constant dense<[1.0, 2.0]> : tensor<2xf64>
  return %0 : tensor<2xf64>
}
