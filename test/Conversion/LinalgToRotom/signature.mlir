// RUN: fhelium-opt %s --split-input-file --convert-linalg-to-rotom --mlir-print-local-scope | FileCheck %s

// A public argument becomes a material that keeps its number and its range.
// CHECK: material.declare @arg1 : tensor<4xf64>
// CHECK-NEXT: func.func @arguments(%arg0: tensor<4xf64> {secret.secret},
// CHECK-SAME: %arg1: tensor<4xf64> {material.range = #material.range<0.000000e+00, 9.000000e+00>, secret.secret})
// CHECK-NEXT: %[[W:.*]] = material.ref @arg1 {material.range = #material.range<-2.000000e+00, 2.000000e+00>}
// CHECK-NEXT: arith.mulf %arg1, %[[W]] {material.magnitude = #material.magnitude<7.000000e+00>} : tensor<4xf64>
func.func @arguments(%x: tensor<4xf32> {secret.secret},
                     %w: tensor<4xf32> {material.range = #material.range<-2.0, 2.0>},
                     %y: tensor<4xf32> {secret.secret, material.range = #material.range<0.0, 9.0>}) -> tensor<4xf32> {
  %0 = arith.mulf %y, %w {material.magnitude = #material.magnitude<7.0>} : tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// CHECK-LABEL: @scalars(%arg0: tensor<f64> {secret.secret}) -> tensor<f64>
// CHECK-NEXT: arith.addf %arg0, %arg0 : tensor<f64>
func.func @scalars(%x: f32 {secret.secret}) -> f32 {
  %0 = arith.addf %x, %x : f32
  return %0 : f32
}

// -----

// CHECK-LABEL: @client_reshapes(%arg0: tensor<6xf64> {secret.secret}) -> tensor<6xf64>
// CHECK-NEXT: arith.mulf %arg0, %arg0
// CHECK-NEXT: return
func.func @client_reshapes(%x: tensor<2x3xf32> {secret.secret}) -> tensor<3x2xf32> {
  %0 = tensor.collapse_shape %x [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  %1 = arith.mulf %0, %0 : tensor<6xf32>
  %2 = tensor.expand_shape %1 [[0, 1]] output_shape [3, 2] : tensor<6xf32> into tensor<3x2xf32>
  return %2 : tensor<3x2xf32>
}

// -----

// Two reshapes in the middle become one gather, which leaves the batch axis alone.
// CHECK-LABEL: @server_reshapes
// CHECK-NEXT: %[[SQUARE:.*]] = arith.mulf
// CHECK-NEXT: %[[MOVED:.*]] = rotom.linear %[[SQUARE]]
// CHECK-SAME: (d0, d1, d2) -> (d0, (d1 * 2 + d2) floordiv 3, (d1 * 2 + d2) mod 3)
// CHECK-NEXT: arith.addf %[[MOVED]], %arg1 : tensor<5x3x2xf64>
func.func @server_reshapes(%x: tensor<5x2x3xf64> {secret.secret}, %y: tensor<5x3x2xf64> {secret.secret})
    -> tensor<5x3x2xf64> {
  %0 = arith.mulf %x, %x : tensor<5x2x3xf64>
  %1 = tensor.collapse_shape %0 [[0], [1, 2]] : tensor<5x2x3xf64> into tensor<5x6xf64>
  %2 = tensor.expand_shape %1 [[0], [1, 2]] output_shape [5, 3, 2] : tensor<5x6xf64> into tensor<5x3x2xf64>
  %3 = arith.addf %2, %y : tensor<5x3x2xf64>
  return %3 : tensor<5x3x2xf64>
}

// -----

// Among several public functions, @main is the one that is compiled.
// CHECK-LABEL: @other(%arg0: f32
// CHECK: @main(%arg0: tensor<f64>
func.func @other(%x: f32 {secret.secret}) -> f32 {
  return %x : f32
}
func.func @main(%x: f32 {secret.secret}) -> f32 {
  return %x : f32
}
