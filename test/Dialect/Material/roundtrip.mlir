// RUN: fhelium-opt %s --verify-roundtrip | FileCheck %s
// RUN: fhelium-opt %s --emit-bytecode | fhelium-opt | FileCheck %s

// CHECK: material.declare @fc.weight : tensor<2x4xf64>
material.declare @fc.weight : tensor<2x4xf64>
// CHECK-NEXT: material.declare @key : tensor<4x64xi64> as #fhe.key<step = 3, level = 0>
material.declare @key : tensor<4x64xi64> as #fhe.key<step = 3, level = 0>
material.declare @derived : tensor<2x4xf64>

// CHECK-LABEL: func.func @symbols
// CHECK-NEXT: %[[W:.*]] = material.ref @fc.weight : tensor<2x4xf64>
// CHECK-NEXT: material.define @derived = %[[W]] : tensor<2x4xf64>
func.func @symbols() {
  %w = material.ref @fc.weight : tensor<2x4xf64>
  material.define @derived = %w : tensor<2x4xf64>
  return
}

// CHECK-LABEL: func.func @facts
// CHECK-SAME: {material.range = #material.range<-2.000000e+00, 5.000000e-01>}
// CHECK-SAME: {material.magnitude = #material.magnitude<0.000000e+00>}
// CHECK-SAME: gain = #material.gain<rows = 3.000000e+00, spectral = 1.500000e+00>
func.func @facts(%x: f64 {material.range = #material.range<-2.0, 0.5>})
    -> (f64 {material.magnitude = #material.magnitude<0.0>})
    attributes {gain = #material.gain<spectral = 1.5, rows = 3.0>} {
  // A real number keeps all its bits.
  // CHECK-NEXT: #material.magnitude<1.0000000000000002>
  %0 = arith.negf %x {material.magnitude = #material.magnitude<1.0000000000000002>} : f64
  // CHECK-NEXT: #material.magnitude<0x4270000000181000>
  %1 = arith.negf %0 {material.magnitude = #material.magnitude<1099511628161.0>} : f64
  return %1 : f64
}

// CHECK: @open : tensor<?xf64> {label = "bias", material.bound = tensor<4xf32>}
material.declare @open : tensor<?xf64> {label = "bias", material.bound = tensor<4xf32>}
// CHECK-NEXT: @stored : tensor<f64, #material.storage<dtype = "float32", strides = [], device = "cpu">>
material.declare @stored : tensor<f64, #material.storage<dtype = "float32", strides = [], device = "cpu">>

// CHECK-LABEL: func.func @implementations
func.func @implementations(%x: f64, %w: tensor<4xf64>) {
  // CHECK-NEXT: %0 = material.resource "world" : !material.handle<"group">
  %0 = material.resource "world" : !material.handle<"group">
  // CHECK-NEXT: material.invoke "mine" for "op"(%arg0) with(fc.weight = %arg1 : tensor<4xf64>,
  // CHECK-SAME: "a group" = %0 : !material.handle<"group">) {settings = {n = 1 : i64}, signature = (f64) -> f64} : (f64) -> f64
  %1 = material.invoke "mine" for "op"(%x) with(fc.weight = %w : tensor<4xf64>, "a group" = %0 : !material.handle<"group">)
      {settings = {n = 1}, signature = (f64) -> f64} : (f64) -> f64
  // CHECK-NEXT: #material.need<name = "a", symbol = "b", operand_type = !material.handle<"group">>,
  // CHECK-SAME: #material.need<name = "c", symbol = "d", operand_type = tensor<4xf64>, description = #fhe.rounding, label = "e">
  %2 = arith.negf %x {material.implementation = "mine", material.needs = [
      #material.need<name = "a", symbol = "b", operand_type = !material.handle<"group">>,
      #material.need<name = "c", symbol = "d", operand_type = tensor<4xf64>, description = #fhe.rounding, label = "e">]} : f64
  return
}
