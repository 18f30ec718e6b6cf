// RUN: fhelium-opt %s --split-input-file --verify-diagnostics --rotom-expand-softmax | FileCheck %s

// CHECK-LABEL: @narrow
// CHECK: math.exp
// CHECK: arith.divf
// CHECK-NOT: rotom.function
func.func @narrow(%x: tensor<2x4xf64> {secret.secret, material.range = #material.range<-1.0, 1.0>}) -> tensor<2x4xf64> {
  %y = rotom.softmax %x axis 1 : tensor<2x4xf64>
  return %y : tensor<2x4xf64>
}

// -----

// A spread of 20 takes two squarings.
// CHECK-LABEL: @wide
// CHECK: arith.constant 2.5{{0*}}e-01 : f64
// CHECK: math.exp
// CHECK-COUNT-3: arith.divf
// CHECK-NOT: rotom.function
func.func @wide(%x: tensor<2x4xf64> {secret.secret, material.range = #material.range<-10.0, 10.0>}) -> tensor<2x4xf64> {
  %y = rotom.softmax %x axis 1 : tensor<2x4xf64>
  return %y : tensor<2x4xf64>
}

// -----

// CHECK-LABEL: @calibrated
// CHECK: arith.divf
// CHECK-NOT: rotom.function
func.func @calibrated(%x: tensor<2x4xf64> {secret.secret, material.range = #material.range<-10.0, 10.0>}) -> tensor<2x4xf64> {
  %y = rotom.softmax %x axis 1 {observed = #material.range<-2.0, 2.0>, samples = 100} : tensor<2x4xf64>
  return %y : tensor<2x4xf64>
}

// -----

// CHECK-LABEL: @logarithm
// CHECK: math.exp
// CHECK-NOT: arith.divf
// CHECK: math.log
// CHECK: arith.subf
func.func @logarithm(%x: tensor<2x4xf64> {secret.secret, material.range = #material.range<-1.0, 1.0>}) -> tensor<2x4xf64> {
  %y = rotom.softmax %x axis 1 {logarithm} : tensor<2x4xf64>
  return %y : tensor<2x4xf64>
}

// -----

func.func @far(%x: tensor<2x4xf64> {secret.secret, material.range = #material.range<-1.0e4, 1.0e4>}) -> tensor<2x4xf64> {
  // expected-error @below {{above their mean, which is too far}}
  %y = rotom.softmax %x axis 1 : tensor<2x4xf64>
  return %y : tensor<2x4xf64>
}

// -----

func.func @axis(%x: tensor<2x4xf64> {secret.secret, material.range = #material.range<-1.0, 1.0>}) -> tensor<2x4xf64> {
  // expected-error @below {{needs an axis of a tensor}}
  %y = rotom.softmax %x axis 2 : tensor<2x4xf64>
  return %y : tensor<2x4xf64>
}
