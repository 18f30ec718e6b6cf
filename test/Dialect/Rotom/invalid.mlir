// RUN: fhelium-opt %s --split-input-file --verify-diagnostics

func.func @weight_without_map(%x: tensor<4xf64>) {
  // expected-error @+1 {{needs a weight and its map together}}
  %0 = "rotom.linear"(%x, %x) {source_map = affine_map<(i) -> (i)>} : (tensor<4xf64>, tensor<4xf64>) -> tensor<4xf64>
  return
}

// -----

func.func @empty_reduction(%x: tensor<4xf64>) {
  // expected-error @+1 {{ranges over an empty axis}}
  %0 = rotom.linear %x at affine_map<(k) -> (k)> over [0] : tensor<4xf64> -> tensor<f64>
  return
}

// -----

func.func @huge(%x: tensor<4xf64>) {
  // expected-error @+1 {{has more than 268435456 terms}}
  %0 = rotom.linear %x at affine_map<(k, l) -> (k)> over [4294967296, 4294967296] : tensor<4xf64> -> tensor<f64>
  return
}

// -----

func.func @too_few_indices(%x: tensor<4xf64>) {
  // expected-error @+1 {{needs a map from 2 indices (the result's, then the reduction's) to 1 for 'tensor<4xf64>'}}
  %0 = rotom.linear %x at affine_map<(k) -> (k)> over [4] : tensor<4xf64> -> tensor<3xf64>
  return
}

// -----

func.func @weight_rank(%x: tensor<4xf64>, %w: tensor<4x4xf64>) {
  // expected-error @+1 {{to 2 for 'tensor<4x4xf64>'}}
  %0 = rotom.linear %x at affine_map<(i) -> (i)> times %w at affine_map<(i) -> (i)> : tensor<4x4xf64>
      : tensor<4xf64> -> tensor<4xf64>
  return
}

// -----

func.func @symbol(%x: tensor<4xf64>) {
  // expected-error @+1 {{needs a map from 1 indices}}
  %0 = rotom.linear %x at affine_map<(i)[s] -> (i + s)> : tensor<4xf64> -> tensor<4xf64>
  return
}

// -----

func.func @zero_divisor(%x: tensor<4xf64>) {
  // expected-error @+1 {{may divide indices by positive constants only}}
  %0 = rotom.linear %x at affine_map<(i) -> (i mod 0)> : tensor<4xf64> -> tensor<4xf64>
  return
}

// -----

func.func @one_layout(%x: tensor<4xf64>) {
  // expected-error @+1 {{needs a layout on both source and result, or none}}
  %0 = rotom.linear %x at affine_map<(i) -> (i)>
      : tensor<4xf64> -> tensor<4xf64, #rotom.layout<n = 4, dims = [[0:4]]>>
  return
}

// -----

!four = tensor<4xf64, #rotom.layout<n = 4, dims = [[0:4]]>>
func.func @packed_weight(%x: !four) {
  // expected-error @+1 {{f64 tensor without a layout}}
  %0 = rotom.linear %x at affine_map<(i) -> (i)> times %x at affine_map<(i) -> (i)> : !four : !four -> !four
  return
}

// -----

!four = tensor<4xf64, #rotom.layout<n = 4, dims = [[0:4]]>>
func.func @other_n(%x: !four) {
  // expected-error @+1 {{cannot go from n = 4 to n = 8}}
  %0 = rotom.convert_layout %x : !four -> tensor<4xf64, #rotom.layout<n = 8, dims = [[0:8]]>>
  return
}

// -----

#layout = #rotom.layout<n = 4, dims = [[0:4]]>
func.func @other_shape(%x: tensor<4xf64, #layout>) {
  // expected-error @+1 {{all of {source, result} have same shape}}
  %0 = rotom.convert_layout %x : tensor<4xf64, #layout> -> tensor<3xf64, #layout>
  return
}

// -----

func.func @pack_without_layout(%x: tensor<4xf64>) {
  // expected-error @+1 {{must be f64 tensor with a #rotom.layout}}
  %0 = rotom.pack %x : tensor<4xf64> -> tensor<4xf64>
  return
}

// -----

func.func @slots_that_do_not_fit(%x: tensor<5xf64>) {
  // expected-error @+1 {{the layout holds 4 of the 5 elements of axis 0}}
  %0 = rotom.slots %x : tensor<5xf64> in #rotom.layout<n = 4, dims = [[0:4]]> -> tensor<1x4xf64>
  return
}

// -----

func.func @slots_beyond_the_period(%x: tensor<3x2xf64>) {
  // expected-error @+1 {{gives 3 row(s) of 2 slots}}
  %0 = rotom.slots %x : tensor<3x2xf64> in #rotom.layout<n = 8, dims = [[0:3] | [R:4], [1:2]]> -> tensor<3x8xf64>
  return
}

// -----

!four = tensor<4xf64, #rotom.layout<n = 4, dims = [[0:4]]>>
// expected-error @+1 {{gives one row per diagonal}}
%0 = rotom.diagonals {source_type = !four, target_type = !four, source_map = affine_map<(i) -> (i + 1)>,
                      reduction = array<i64>, baby = 1} -> tensor<4xf64>

// -----

!four = tensor<4xf64, #rotom.layout<n = 4, dims = [[0:4]]>>
// expected-error @+1 {{needs a map from 2 indices}}
%0 = rotom.diagonals {source_type = !four, target_type = !four, source_map = affine_map<(i) -> (i + 1)>,
                      reduction = array<i64: 2>, baby = 1} -> tensor<1x4xf64>
