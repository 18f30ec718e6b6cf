// RUN: fhelium-opt %s --split-input-file --verify-diagnostics --rotom-fuse-functions | FileCheck %s

// The square stays outside, and the scaling after the chain goes in.
// CHECK-LABEL: @chain
// CHECK:      %[[SQUARE:.*]] = arith.mulf %arg0, %arg0
// CHECK-NEXT: %[[Y:.*]] = rotom.function %[[SQUARE]] : tensor<4xf64> {
// CHECK-NEXT: ^bb0(%[[A:.*]]: f64):
// CHECK-NEXT:   %[[E:.*]] = math.exp %[[A]] : f64
// CHECK-NEXT:   %[[T:.*]] = math.tanh %[[E]] : f64
// CHECK-NEXT:   %[[HALF:.*]] = arith.constant 5.0{{0*}}e-01 : f64
// CHECK-NEXT:   %[[R:.*]] = arith.mulf %[[T]], %[[HALF]]
// CHECK-NEXT:   rotom.yield %[[R]]
// CHECK:      return %[[Y]]
func.func @chain(%x: tensor<4xf64> {secret.secret}) -> tensor<4xf64> {
  %half = arith.constant dense<0.5> : tensor<4xf64>
  %0 = arith.mulf %x, %x : tensor<4xf64>
  %1 = math.exp %0 : tensor<4xf64>
  %2 = math.tanh %1 : tensor<4xf64>
  %3 = arith.mulf %2, %half : tensor<4xf64>
  return %3 : tensor<4xf64>
}

// -----

// A branch that joins again is one function, of the value where it forks.
// CHECK-LABEL: @gate
// CHECK-NEXT: rotom.function %arg0 : tensor<4xf64> attributes {domain = #material.range<-3{{.*}}, 5{{.*}}>}
// CHECK:        math.erf
// CHECK-NEXT:   arith.mulf
// CHECK-NOT:  rotom.assume
func.func @gate(%x: tensor<4xf64> {secret.secret}) -> tensor<4xf64> {
  %0 = rotom.assume %x in #material.range<-3.0, 5.0> for tensor<4xf64>
  %1 = math.erf %0 : tensor<4xf64>
  %2 = arith.mulf %x, %1 : tensor<4xf64>
  return %2 : tensor<4xf64>
}

// -----

// Another tensor ends a chain.
// CHECK-LABEL: @two
// CHECK: %[[A:.*]] = rotom.function %arg0
// CHECK: %[[P:.*]] = arith.mulf %[[A]], %arg1
// CHECK: rotom.function %[[P]]
func.func @two(%x: tensor<4xf64> {secret.secret}, %y: tensor<4xf64> {secret.secret}) -> tensor<4xf64> {
  %0 = math.sin %x : tensor<4xf64>
  %1 = arith.mulf %0, %y : tensor<4xf64>
  %2 = math.cos %1 : tensor<4xf64>
  return %2 : tensor<4xf64>
}

// -----

// CHECK-LABEL: @polynomial
// CHECK-NOT: rotom.
func.func @polynomial(%x: tensor<4xf64> {secret.secret}) -> tensor<4xf64> {
  %0 = rotom.assume %x in #material.range<-3.0, 5.0> for tensor<4xf64>
  %1 = arith.mulf %0, %0 : tensor<4xf64>
  return %1 : tensor<4xf64>
}

// -----

func.func @mask(%x: tensor<4xf64> {secret.secret}, %y: tensor<4xf64> {secret.secret}) -> tensor<4xf64> {
  %zero = arith.constant dense<0.0> : tensor<4xf64>
  %0 = arith.cmpf ogt, %x, %zero : tensor<4xf64>
  // expected-error @below {{'arith.select' is not in normal form}}
  %1 = arith.select %0, %x, %y : tensor<4xi1>, tensor<4xf64>
  return %1 : tensor<4xf64>
}
