// RUN: fhelium-opt %s --split-input-file --convert-rotom-to-fhe --verify-diagnostics

!t = tensor<4xf64, #rotom.layout<n = 4, dims = [[0:4]]>>
func.func @sparse(%x: !t) -> !t {
  // expected-error @+1 {{cannot bound the result of 'arith.constant'}}
  %0 = arith.constant sparse<[[1]], [1000.0]> : tensor<4xf64>
  %1 = rotom.pack %0 : tensor<4xf64> -> !t
  return %1 : !t
}

// -----

!t = tensor<4xf64, #rotom.layout<n = 4, dims = [[0:4]]>>
func.func @quadruple_precision(%x: !t) -> !t {
  // expected-error @+1 {{cannot bound the result of 'arith.constant'}}
  %0 = arith.constant dense<0.1> : tensor<4xf128>
  return %x : !t
}
