// RUN: fhelium-opt %s --split-input-file --convert-linalg-to-rotom --mlir-print-local-scope | FileCheck %s

// The secret operand is the source, on whichever side it stands. An output of zeros adds nothing.
// CHECK-LABEL: @matvec
// CHECK-NEXT: %[[W:.*]] = material.ref @arg0
// CHECK-NEXT: %[[Y:.*]] = rotom.linear %arg0 at affine_map<(d0, d1) -> (d1)>
// CHECK-SAME: times %[[W]] at affine_map<(d0, d1) -> (d0, d1)> : tensor<3x4xf64> over [4]
// CHECK-NEXT: return %[[Y]]
func.func @matvec(%w: tensor<3x4xf32>, %x: tensor<4xf32> {secret.secret}) -> tensor<3xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<3xf32>
  %out = linalg.fill ins(%zero : f32) outs(%empty : tensor<3xf32>) -> tensor<3xf32>
  %0 = linalg.matvec ins(%w, %x : tensor<3x4xf32>, tensor<4xf32>) outs(%out : tensor<3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// -----

// CHECK-LABEL: @matmul_with_bias
// CHECK-NEXT: %[[W:.*]] = material.ref @arg1
// CHECK-NEXT: %[[B:.*]] = material.ref @arg2
// CHECK-NEXT: %[[BIAS:.*]] = rotom.linear %[[B]] at affine_map<(d0, d1) -> (d1)> : tensor<3xf64> -> tensor<2x3xf64>
// CHECK-NEXT: %[[Y:.*]] = rotom.linear %arg0 at affine_map<(d0, d1, d2) -> (d0, d2)>
// CHECK-SAME: times %[[W]] at affine_map<(d0, d1, d2) -> (d2, d1)> : tensor<4x3xf64> over [4]
// CHECK-NEXT: arith.addf %[[Y]], %[[BIAS]]
func.func @matmul_with_bias(%x: tensor<2x4xf32> {secret.secret}, %w: tensor<4x3xf32>, %b: tensor<3xf32>)
    -> tensor<2x3xf32> {
  %empty = tensor.empty() : tensor<2x3xf32>
  %out = linalg.broadcast ins(%b : tensor<3xf32>) outs(%empty : tensor<2x3xf32>) dimensions = [0]
  %0 = linalg.matmul ins(%x, %w : tensor<2x4xf32>, tensor<4x3xf32>) outs(%out : tensor<2x3xf32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// -----

// Two secrets make a matmul.
// CHECK-LABEL: @secret_matvec
// CHECK-NEXT: rotom.matmul %arg0 at affine_map<(d0, d1) -> (d0, d1)> times %arg1 at affine_map<(d0, d1) -> (d1)>
// CHECK-SAME: over [4]
func.func @secret_matvec(%a: tensor<3x4xf32> {secret.secret}, %x: tensor<4xf32> {secret.secret}) -> tensor<3xf32> {
  %out = arith.constant dense<0.0> : tensor<3xf32>
  %0 = linalg.matvec ins(%a, %x : tensor<3x4xf32>, tensor<4xf32>) outs(%out : tensor<3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// -----

// CHECK-LABEL: @convolution
// CHECK: rotom.linear %arg0 at affine_map<(d0, d1) -> (d0 + d1)> times {{.*}} at affine_map<(d0, d1) -> (d1)>
// CHECK-SAME: over [3] : tensor<8xf64> -> tensor<6xf64>
func.func @convolution(%x: tensor<8xf32> {secret.secret}, %w: tensor<3xf32>) -> tensor<6xf32> {
  %out = arith.constant dense<0.0> : tensor<6xf32>
  %0 = linalg.conv_1d ins(%x, %w : tensor<8xf32>, tensor<3xf32>) outs(%out : tensor<6xf32>) -> tensor<6xf32>
  return %0 : tensor<6xf32>
}

// -----

// Loops are renumbered: the result's first, then the reduction's.
// CHECK-LABEL: @transpose_and_reduce
// CHECK-NEXT: rotom.linear %arg0 at affine_map<(d0, d1, d2) -> (d2, d0, d1)> : tensor<2x3x4xf64> -> tensor<3x4x2xf64>
// CHECK-NEXT: rotom.linear %0 at affine_map<(d0, d1, d2) -> (d2, d0, d1)> over [3] : tensor<3x4x2xf64> -> tensor<4x2xf64>
func.func @transpose_and_reduce(%x: tensor<2x3x4xf32> {secret.secret}) -> tensor<4x2xf32> {
  %empty = tensor.empty() : tensor<3x4x2xf32>
  %0 = linalg.transpose ins(%x : tensor<2x3x4xf32>) outs(%empty : tensor<3x4x2xf32>) permutation = [1, 2, 0]
  %out = arith.constant dense<0.0> : tensor<4x2xf32>
  %1 = linalg.reduce { arith.addf } ins(%0 : tensor<3x4x2xf32>) outs(%out : tensor<4x2xf32>) dimensions = [0]
  return %1 : tensor<4x2xf32>
}

// -----

#same = affine_map<(i) -> (i)>

// A body may use constants and values from outside.
// CHECK-LABEL: @generic
// CHECK-NEXT: %[[THREE:.*]] = arith.constant dense<3.000000e+00> : tensor<4xf64>
// CHECK-NEXT: %[[TRIPLE:.*]] = arith.mulf %arg0, %[[THREE]]
// CHECK-NEXT: %[[Y:.*]] = rotom.linear %arg1 at affine_map<(d0) -> ()> : tensor<f64> -> tensor<4xf64>
// CHECK-NEXT: arith.subf %[[TRIPLE]], %[[Y]]
func.func @generic(%x: tensor<4xf32> {secret.secret}, %y: f32 {secret.secret}) -> tensor<4xf32> {
  %empty = tensor.empty() : tensor<4xf32>
  %0 = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel"]}
      ins(%x : tensor<4xf32>) outs(%empty : tensor<4xf32>) {
  ^body(%a: f32, %out: f32):
    %three = arith.constant 3.0 : f32
    %triple = arith.mulf %a, %three : f32
    %result = arith.subf %triple, %y : f32
    linalg.yield %result : f32
  } -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
