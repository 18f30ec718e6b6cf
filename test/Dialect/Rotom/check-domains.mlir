// RUN: fhelium-opt %s --split-input-file --verify-diagnostics --rotom-check-domains

func.func @inside(%x: tensor<4xf64> {secret.secret, material.range = #material.range<-0.9, 0.9>}) -> tensor<4xf64> {
  %y = rotom.function %x : tensor<4xf64> attributes {fit = #rotom.fit<low = -2, high = 2, method = "series",
      degree = 2, depth = 2, error = 0.1, share = 0.1, slack = 0.05, guarded = false>} {
  ^bb0(%a: f64):
    %r = math.cos %a : f64
    rotom.yield %r
  } as {
  ^bb0(%u: f64):
    %r = rotom.chebyshev %u [0.25, 0.0, -0.75]
    rotom.yield %r
  }
  return %y : tensor<4xf64>
}

// -----

func.func @guarded(%x: tensor<4xf64> {secret.secret, material.range = #material.range<-9.0, 9.0>}) -> tensor<4xf64> {
  %y = rotom.function %x : tensor<4xf64> attributes {fit = #rotom.fit<low = -2, high = 2, method = "series",
      degree = 2, depth = 2, error = 0.1, share = 0.1, slack = 0.05, guarded = true>} {
  ^bb0(%a: f64):
    %r = math.cos %a : f64
    rotom.yield %r
  } as {
  ^bb0(%u: f64):
    %r = rotom.chebyshev %u [0.25, 0.0, -0.75]
    rotom.yield %r
  }
  return %y : tensor<4xf64>
}

// -----

func.func @outside(%x: tensor<4xf64> {secret.secret, material.range = #material.range<-0.9, 1.1>}) -> tensor<4xf64> {
  // expected-error @below {{the operand of this function can leave [-2, 2]}}
  %y = rotom.function %x : tensor<4xf64> attributes {fit = #rotom.fit<low = -2, high = 2, method = "series",
      degree = 2, depth = 2, error = 0.1, share = 0.1, slack = 0.05, guarded = false>} {
  ^bb0(%a: f64):
    %r = math.cos %a : f64
    rotom.yield %r
  } as {
  ^bb0(%u: f64):
    %r = rotom.chebyshev %u [0.25, 0.0, -0.75]
    rotom.yield %r
  }
  return %y : tensor<4xf64>
}
