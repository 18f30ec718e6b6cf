// RUN: fhelium-opt %s --split-input-file --verify-diagnostics --rotom-approximate

func.func @pole(%x: tensor<4xf64> {secret.secret, material.range = #material.range<-1.0, 1.0>}) -> tensor<4xf64> {
  // expected-error @below {{can lie anywhere in [-1, 1], and the function is undefined or too large on a part of that; build with calibration=}}
  %y = rotom.function %x : tensor<4xf64> {
  ^bb0(%a: f64):
    %one = arith.constant 1.0 : f64
    %r = arith.divf %one, %a : f64
    rotom.yield %r
  }
  return %y : tensor<4xf64>
}

// -----

func.func @negative(%x: tensor<4xf64> {secret.secret, material.range = #material.range<-1.0, 1.0>}) -> tensor<4xf64> {
  // expected-error @below {{undefined or too large}}
  %y = rotom.function %x : tensor<4xf64> {
  ^bb0(%a: f64):
    %r = math.log %a : f64
    rotom.yield %r
  }
  return %y : tensor<4xf64>
}

// -----

func.func @step(%x: tensor<4xf64> {secret.secret, material.range = #material.range<-1.0, 1.0>}) -> tensor<4xf64> {
  // expected-error @below {{this function jumps at 0}}
  %y = rotom.function %x : tensor<4xf64> {
  ^bb0(%a: f64):
    %zero = arith.constant 0.0 : f64
    %is = arith.cmpf ogt, %a, %zero : f64
    %r = arith.uitofp %is : i1 to f64
    rotom.yield %r
  }
  return %y : tensor<4xf64>
}

// -----

func.func @wide(%x: tensor<4xf64> {secret.secret, material.range = #material.range<-1.0e6, 1.0e6>}) -> tensor<4xf64> {
  // expected-error @below {{too wide for a polynomial, while the examples keep it in [-1, 1]}}
  %y = rotom.function %x : tensor<4xf64> attributes {observed = #material.range<-1.0, 1.0>} {
  ^bb0(%a: f64):
    %zero = arith.constant 0.0 : f64
    %r = arith.maximumf %a, %zero : f64
    rotom.yield %r
  }
  return %y : tensor<4xf64>
}

// -----

func.func @fine(%x: tensor<4xf64> {secret.secret, material.range = #material.range<-1.0, 1.0>}) -> tensor<4xf64> {
  // expected-error @below {{no polynomial within 40 levels}}
  %y = rotom.function %x : tensor<4xf64> attributes {sensitivity = 1.0e14} {
  ^bb0(%a: f64):
    %r = math.tanh %a : f64
    rotom.yield %r
  }
  return %y : tensor<4xf64>
}

// -----

func.func @body(%x: tensor<4xf64> {secret.secret, material.range = #material.range<-1.0, 1.0>}) -> tensor<4xf64> {
  // expected-error @below {{cannot have this 'math.atan2' in its body}}
  %y = rotom.function %x : tensor<4xf64> {
  ^bb0(%a: f64):
    %r = math.atan2 %a, %a : f64
    rotom.yield %r
  }
  return %y : tensor<4xf64>
}

// -----

func.func @alone(%x: tensor<4xf64> {secret.secret, material.range = #material.range<-1.0, 1.0>}) -> tensor<4xf64> {
  // expected-error @below {{has a fit and a polynomial together}}
  %y = rotom.function %x : tensor<4xf64> attributes {fit = #rotom.fit<low = -1, high = 1, method = "series", degree = 1, depth = 1, error = 0, share = 0, slack = 1, guarded = false>} {
  ^bb0(%a: f64):
    %r = math.tanh %a : f64
    rotom.yield %r
  }
  return %y : tensor<4xf64>
}
