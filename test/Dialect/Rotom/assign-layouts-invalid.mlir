// RUN: fhelium-opt %s --split-input-file --rotom-assign-layouts=slots=16 --verify-diagnostics

// expected-error @+1 {{an argument is not a secret f64 tensor; run --convert-linalg-to-rotom first}}
func.func @public_argument(%x: tensor<4xf64>) -> tensor<4xf64> {
  return %x : tensor<4xf64>
}

// -----

// expected-error @+1 {{a result is not an f64 tensor; run --convert-linalg-to-rotom first}}
func.func @single_precision(%x: tensor<4xf64> {secret.secret}) -> tensor<4xf32> {
  %0 = arith.truncf %x : tensor<4xf64> to tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

func.func @other_op(%x: tensor<4xf64> {secret.secret}) -> tensor<4xf64> {
  // expected-error @+1 {{'arith.negf' is not in normal form; run --convert-linalg-to-rotom first}}
  %0 = arith.negf %x : tensor<4xf64>
  return %0 : tensor<4xf64>
}

// -----

#same = affine_map<(i) -> (i)>
func.func @secret_weight(%x: tensor<4xf64> {secret.secret}) -> tensor<4xf64> {
  // expected-error @+1 {{'rotom.linear' is not in normal form}}
  %0 = rotom.linear %x at #same times %x at #same : tensor<4xf64> : tensor<4xf64> -> tensor<4xf64>
  return %0 : tensor<4xf64>
}

// -----

// expected-error @+1 {{'tensor<2000000xf64>' needs too many ciphertexts of 16 slots}}
func.func @too_large(%x: tensor<2000000xf64> {secret.secret}) -> tensor<2000000xf64> {
  return %x : tensor<2000000xf64>
}
