// RUN: fhelium-opt %s --verify-roundtrip | FileCheck %s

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
