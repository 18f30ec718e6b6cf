// RUN: fhelium-opt %s --split-input-file --convert-linalg-to-rotom | FileCheck %s

// CHECK-LABEL: @subtract
// CHECK-NEXT: %[[DIFFERENCE:.*]] = arith.subf %arg0, %arg1
// CHECK-NEXT: %[[PUBLIC:.*]] = arith.constant dense<[-1.000000e+00, 2.000000e+00]>
// CHECK-NEXT: %[[SUM:.*]] = arith.addf %[[DIFFERENCE]], %[[PUBLIC]]
// CHECK-NEXT: %[[MINUS:.*]] = arith.constant dense<-1.000000e+00>
// CHECK-NEXT: arith.mulf %[[SUM]], %[[MINUS]]
func.func @subtract(%x: tensor<2xf32> {secret.secret}, %y: tensor<2xf32> {secret.secret}) -> tensor<2xf32> {
  %c = arith.constant dense<[1.0, -2.0]> : tensor<2xf32>
  %0 = arith.subf %x, %y : tensor<2xf32>
  %1 = arith.subf %0, %c : tensor<2xf32>
  %2 = arith.negf %1 : tensor<2xf32>
  return %2 : tensor<2xf32>
}

// -----

// CHECK-LABEL: @divide
// CHECK-NEXT: %[[INVERSE:.*]] = arith.constant dense<[2.500000e-01, -2.000000e+00]>
// CHECK-NEXT: arith.mulf %arg0, %[[INVERSE]]
func.func @divide(%x: tensor<2xf32> {secret.secret}) -> tensor<2xf32> {
  %c = arith.constant dense<[4.0, -0.5]> : tensor<2xf32>
  %0 = arith.divf %x, %c : tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

// CHECK-LABEL: @fma_and_casts
// CHECK-NEXT: %0 = arith.mulf %arg0, %arg1
// CHECK-NEXT: %1 = arith.addf %0, %arg0
// CHECK-NEXT: return %1
func.func @fma_and_casts(%x: f32 {secret.secret}, %y: f64 {secret.secret}) -> f32 {
  %0 = arith.extf %x : f32 to f64
  %1 = math.fma %0, %y, %0 : f64
  %2 = arith.truncf %1 : f64 to f32
  return %2 : f32
}

// -----

// x^7 has depth 3, x^1 is x and x^0 is 1.
// CHECK-LABEL: @powers
// CHECK-NEXT: %[[X2:.*]] = arith.mulf %arg0, %arg0
// CHECK-NEXT: %[[X3:.*]] = arith.mulf %arg0, %[[X2]]
// CHECK-NEXT: %[[X4:.*]] = arith.mulf %[[X2]], %[[X2]]
// CHECK-NEXT: %[[X7:.*]] = arith.mulf %[[X3]], %[[X4]]
// CHECK-NEXT: %[[ONE:.*]] = arith.constant dense<1.000000e+00>
// CHECK-NEXT: return %[[X7]], %arg0, %[[ONE]]
func.func @powers(%x: f32 {secret.secret}) -> (f32, f32, f32) {
  %seven = arith.constant 7 : i32
  %one = arith.constant 1.0 : f32
  %zero = arith.constant 0 : i64
  %0 = math.fpowi %x, %seven : f32, i32
  %1 = math.powf %x, %one : f32
  %2 = math.fpowi %x, %zero : f32, i64
  return %0, %1, %2 : f32, f32, f32
}

// -----

// CHECK-LABEL: @extract_and_splat
// CHECK-NEXT: %[[SCALAR:.*]] = rotom.linear %arg0 {{.*}} : tensor<1xf64> -> tensor<f64>
// CHECK-NEXT: rotom.linear %[[SCALAR]] {{.*}} : tensor<f64> -> tensor<3xf64>
func.func @extract_and_splat(%x: tensor<1xf32> {secret.secret}) -> tensor<3xf32> {
  %first = arith.constant 0 : index
  %0 = tensor.extract %x[%first] : tensor<1xf32>
  %1 = tensor.splat %0 : tensor<3xf32>
  return %1 : tensor<3xf32>
}
