// RUN: fhelium-opt %s --split-input-file --rotom-approximate=tolerance=1e-5 --rotom-check-domains | FileCheck %s

// Bounds prove the domain. The operand is scaled, and the series is odd.
// CHECK-LABEL: @smooth
// CHECK: %[[U:.*]] = arith.mulf %arg0
// CHECK: rotom.function %[[U]] {{.*}} #rotom.fit<low = -2.25{{.*}}, high = 2.25{{.*}}, method = "series", {{.*}} depth = 5, {{.*}} guarded = false>
// CHECK: } as {
// CHECK: rotom.chebyshev %{{.*}} [0.000000e+00, {{[^,]*}}, 0.000000e+00,
func.func @smooth(%x: tensor<4xf64> {secret.secret, material.range = #material.range<-2.0, 2.0>}) -> tensor<4xf64> {
  %y = rotom.function %x : tensor<4xf64> {
  ^bb0(%a: f64):
    %r = math.tanh %a : f64
    rotom.yield %r
  }
  return %y : tensor<4xf64>
}

// -----

// CHECK-LABEL: @corner
// CHECK: corners = array<f64: {{[-0.e+]*}}>, {{.*}} method = "sign"
func.func @corner(%x: tensor<4xf64> {secret.secret, material.range = #material.range<-1.0, 2.0>}) -> tensor<4xf64> {
  %y = rotom.function %x : tensor<4xf64> {
  ^bb0(%a: f64):
    %zero = arith.constant 0.0 : f64
    %r = arith.maximumf %a, %zero : f64
    rotom.yield %r
  }
  return %y : tensor<4xf64>
}

// -----

// CHECK-LABEL: @reciprocal
// CHECK: #rotom.fit<low = 9.37{{[0-9]*[eE]-0?4}}, {{.*}} method = "iteration"
func.func @reciprocal(%x: tensor<4xf64> {secret.secret, material.range = #material.range<0.001, 100.0>}) -> tensor<4xf64> {
  %y = rotom.function %x : tensor<4xf64> {
  ^bb0(%a: f64):
    %one = arith.constant 1.0 : f64
    %r = arith.divf %one, %a : f64
    rotom.yield %r
  }
  return %y : tensor<4xf64>
}

// -----

// A function that matters little gets a short series.
// CHECK-LABEL: @slight
// CHECK: method = "series", {{.*}} depth = 3,
func.func @slight(%x: tensor<4xf64> {secret.secret, material.range = #material.range<-2.0, 2.0>}) -> tensor<4xf64> {
  %y = rotom.function %x : tensor<4xf64> attributes {sensitivity = 1.0e-3} {
  ^bb0(%a: f64):
    %r = math.tanh %a : f64
    rotom.yield %r
  }
  return %y : tensor<4xf64>
}

// -----

// CHECK-LABEL: @claimed
// CHECK: #rotom.fit<low = -1.125{{.*}}, high = 1.125{{.*}} guarded = true>
func.func @claimed(%x: tensor<4xf64> {secret.secret, material.range = #material.range<-50.0, 50.0>}) -> tensor<4xf64> {
  %y = rotom.function %x : tensor<4xf64> attributes {domain = #material.range<-1.0, 1.0>} {
  ^bb0(%a: f64):
    %r = math.tanh %a : f64
    rotom.yield %r
  }
  return %y : tensor<4xf64>
}

// -----

// The margin is 0.1 + 0.9 / sqrt(samples) of the width.
// CHECK-LABEL: @calibrated
// CHECK: #rotom.fit<low = -1.{{4|39}}{{.*}}, high = 1.{{4|39}}{{.*}} guarded = true>
func.func @calibrated(%x: tensor<4xf64> {secret.secret, material.range = #material.range<-50.0, 50.0>}) -> tensor<4xf64> {
  %y = rotom.function %x : tensor<4xf64> attributes {observed = #material.range<-1.0, 1.0>, samples = 81} {
  ^bb0(%a: f64):
    %r = math.tanh %a : f64
    rotom.yield %r
  }
  return %y : tensor<4xf64>
}

// -----

// A calibration that fills the bounds needs no guard.
// CHECK-LABEL: @filled
// CHECK: guarded = false
func.func @filled(%x: tensor<4xf64> {secret.secret, material.range = #material.range<-1.2, 1.2>}) -> tensor<4xf64> {
  %y = rotom.function %x : tensor<4xf64> attributes {observed = #material.range<-1.0, 1.0>, samples = 81} {
  ^bb0(%a: f64):
    %r = math.tanh %a : f64
    rotom.yield %r
  }
  return %y : tensor<4xf64>
}
