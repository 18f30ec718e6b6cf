// RUN: fhelium-opt %s --split-input-file --fhelium-normalize | FileCheck %s

// The weights multiply ahead of time, and the bias goes through the second map.
// CHECK-LABEL: @two_layers
// CHECK: %[[W:.*]] = rotom.linear {{.*}} over [8] {{.*}} -> tensor<2x3xf64>
// CHECK: %[[Y:.*]] = rotom.linear %arg0 {{.*}} times %[[W]] {{.*}} over [3]
// CHECK: %[[B:.*]] = rotom.linear {{.*}} over [8] : tensor<8xf64> -> tensor<2xf64>
// CHECK-NEXT: arith.addf %[[Y]], %[[B]]
func.func @two_layers(%x: tensor<3xf32> {secret.secret}, %a: tensor<8x3xf32>, %bias: tensor<8xf32>, %b: tensor<2x8xf32>) -> tensor<2xf32> {
  %0 = linalg.matvec ins(%a, %x : tensor<8x3xf32>, tensor<3xf32>) outs(%bias : tensor<8xf32>) -> tensor<8xf32>
  %out = tensor.empty() : tensor<2xf32>
  %1 = linalg.matvec ins(%b, %0 : tensor<2x8xf32>, tensor<8xf32>) outs(%out : tensor<2xf32>) -> tensor<2xf32>
  return %1 : tensor<2xf32>
}

// -----

// A product of low rank is cheaper as its factors.
// CHECK-LABEL: @bottleneck
// CHECK: %[[NARROW:.*]] = rotom.linear %arg0 {{.*}} -> tensor<2xf64>
// CHECK-NEXT: rotom.linear %[[NARROW]]
func.func @bottleneck(%x: tensor<32xf32> {secret.secret}, %a: tensor<2x32xf32>, %b: tensor<32x2xf32>) -> tensor<32xf32> {
  %narrow = tensor.empty() : tensor<2xf32>
  %0 = linalg.matvec ins(%a, %x : tensor<2x32xf32>, tensor<32xf32>) outs(%narrow : tensor<2xf32>) -> tensor<2xf32>
  %out = tensor.empty() : tensor<32xf32>
  %1 = linalg.matvec ins(%b, %0 : tensor<32x2xf32>, tensor<2xf32>) outs(%out : tensor<32xf32>) -> tensor<32xf32>
  return %1 : tensor<32xf32>
}

// -----

// What a slice cuts off is never computed.
// CHECK-LABEL: @slice_of_a_square
// CHECK: %[[Y:.*]] = rotom.linear %arg0 {{.*}} -> tensor<2xf64>
// CHECK-NEXT: %[[SQUARE:.*]] = arith.mulf %[[Y]], %[[Y]] : tensor<2xf64>
// CHECK-NEXT: return %[[SQUARE]]
func.func @slice_of_a_square(%x: tensor<3xf32> {secret.secret}, %a: tensor<8x3xf32>) -> tensor<2xf32> {
  %out = tensor.empty() : tensor<8xf32>
  %0 = linalg.matvec ins(%a, %x : tensor<8x3xf32>, tensor<3xf32>) outs(%out : tensor<8xf32>) -> tensor<8xf32>
  %1 = arith.mulf %0, %0 : tensor<8xf32>
  %2 = tensor.extract_slice %1[1] [2] [3] : tensor<8xf32> to tensor<2xf32>
  return %2 : tensor<2xf32>
}

// -----

// A value that is used twice is computed once.
// CHECK-LABEL: @shared
// CHECK: %[[Y:.*]] = rotom.linear %arg0
// CHECK-NEXT: %[[PART:.*]] = rotom.linear %[[Y]]
// CHECK-NEXT: return %[[Y]], %[[PART]]
func.func @shared(%x: tensor<3xf32> {secret.secret}, %a: tensor<8x3xf32>) -> (tensor<8xf32>, tensor<2xf32>) {
  %out = tensor.empty() : tensor<8xf32>
  %0 = linalg.matvec ins(%a, %x : tensor<8x3xf32>, tensor<3xf32>) outs(%out : tensor<8xf32>) -> tensor<8xf32>
  %1 = tensor.extract_slice %0[1] [2] [1] : tensor<8xf32> to tensor<2xf32>
  return %0, %1 : tensor<8xf32>, tensor<2xf32>
}
