// RUN: fhelium-opt %s --split-input-file --convert-rotom-to-fhe --verify-diagnostics

!t = tensor<4xf64, #rotom.layout<n = 4, dims = [[0:4]]>>
// expected-error @+1 {{at the rotom level, arguments and results are f64 tensors with layouts, unlike 'tensor<4xf64>'}}
func.func @clear_argument(%x: !t, %y: tensor<4xf64>) -> !t {
  return %x : !t
}

// -----

!t = tensor<4xf64, #rotom.layout<n = 4, dims = [[0:4]]>>
func.func @clear_result(%x: !t) -> f64 {
  %0 = arith.constant {material.magnitude = #material.magnitude<1>} 1.0 : f64
  // expected-error @+1 {{f64 tensors with layouts, unlike 'f64'}}
  return %0 : f64
}

// -----

!t = tensor<4xf64, #rotom.layout<n = 131072, dims = [[R:32768], [0:4]]>>
// expected-error @+1 {{slots must be a power of two, at most 65536}}
func.func @too_many_slots(%x: !t) -> !t {
  return %x : !t
}

// -----

!t = tensor<4xf64, #rotom.layout<n = 4, dims = [[0:4]]>>
func.func @division(%x: !t) -> !t {
  // expected-error @+1 {{'arith.divf' cannot work on packed tensors}}
  %0 = arith.divf %x, %x : !t
  return %0 : !t
}

// -----

!t = tensor<4xf64, #rotom.layout<n = 4, dims = [[0:4]]>>
func.func private @log(!t)
func.func @call(%x: !t) -> !t {
  // expected-error @+1 {{'func.call' is not supported}}
  call @log(%x) : (!t) -> ()
  return %x : !t
}

// -----

!t = tensor<4xf64, #rotom.layout<n = 4, dims = [[0:4]]>>
material.declare @w : tensor<4xf64>
func.func @unbounded(%x: !t) -> !t {
  %w = material.ref @w : tensor<4xf64>
  // expected-error @+1 {{cannot bound the result of 'arith.divf'; give it a material.magnitude attribute}}
  %0 = arith.divf %w, %w : tensor<4xf64>
  %1 = rotom.pack %0 : tensor<4xf64> -> !t
  return %1 : !t
}

// -----

!t = tensor<65536xf64, #rotom.layout<n = 65536, dims = [[0:65536]]>>
func.func @too_many_diagonals(%x: !t) -> !t {
  // expected-error @+1 {{needs more than 262144 steps or 268435456 coefficients}}
  %0 = rotom.linear %x at affine_map<(i) -> (65535 - i)> : !t -> !t
  return %0 : !t
}
