// RUN: fhelium-opt %s --split-input-file --fhelium-to-plan | fhelium-opt --split-input-file | FileCheck %s

// Programs that switch no keys get no special primes.
// CHECK: p = [],
// CHECK: func.func @identity
// CHECK: rns.call
func.func @identity(%x: tensor<4xf32> {secret.secret}) -> tensor<4xf32> {
  return %x : tensor<4xf32>
}

// -----

// CHECK: #fhe.statistics<depth = 0, rotations = 0,
// CHECK: func.func @always_zero
// CHECK: rns.call
func.func @always_zero(%x: f32 {secret.secret}) -> f32 {
  %0 = arith.subf %x, %x : f32
  return %0 : f32
}

// -----

// CHECK: func.func @public_result
// CHECK: rns.call
// CHECK: func.func private @prepare
func.func @public_result(%x: f32 {secret.secret}, %w: tensor<3xf32>) -> tensor<3xf32> {
  return %w : tensor<3xf32>
}

// -----

// CHECK: func.func @repeated_result(%arg0: tensor<{{.*}}>, %arg1: tensor<{{.*}}>, %arg2: memref<{{.*}}>, %arg3: memref<
func.func @repeated_result(%x: f32 {secret.secret}, %unused: f32 {secret.secret}) -> (f32, f32) {
  %0 = arith.mulf %x, %x : f32
  return %0, %0 : f32, f32
}

// -----

// CHECK: #fhe.statistics<depth = {{[1-9]}}, {{.*}} ct_ct_multiplies = {{[1-9]}}
// CHECK: func.func @secret_matmul
func.func @secret_matmul(%a: tensor<3x5xf32> {secret.secret}, %b: tensor<5x2xf32> {secret.secret}) -> tensor<3x2xf32> {
  %out = arith.constant dense<0.0> : tensor<3x2xf32>
  %0 = linalg.matmul ins(%a, %b : tensor<3x5xf32>, tensor<5x2xf32>) outs(%out : tensor<3x2xf32>) -> tensor<3x2xf32>
  return %0 : tensor<3x2xf32>
}
