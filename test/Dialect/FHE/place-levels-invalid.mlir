// RUN: fhelium-opt %s --split-input-file --fhe-place-levels --verify-diagnostics

!ct = !fhe.ciphertext<count = 1, slots = 8>
func.func @public_argument(%x: !ct, %p: tensor<1x8xf64>) -> !ct {
  // expected-error @+1 {{an fhe program takes and returns only ciphertexts}}
  return %x : !ct
}

// -----

func.func @no_result(%x: !fhe.ciphertext<count = 1, slots = 8>) {
  // expected-error @+1 {{and returns at least one}}
  return
}

// -----

!ct = !fhe.ciphertext<count = 1, slots = 8>
// expected-error @+1 {{the ciphertexts of a program must agree in their slots}}
func.func @other_slots(%x: !ct, %y: !fhe.ciphertext<count = 1, slots = 16>) -> !ct {
  return %x : !ct
}

// -----

!ct = !fhe.ciphertext<count = 1, slots = 8>
func.func @some_levels(%x: !ct) -> !ct {
  // expected-error @+1 {{and in having levels and scales or not}}
  %0 = fhe.zero : !fhe.ciphertext<count = 1, slots = 8, level = 1>
  return %x : !ct
}

// -----

!ct = !fhe.ciphertext<count = 1, slots = 8>
func.func private @helper(!ct) -> !ct
func.func @call(%x: !ct) -> !ct {
  // expected-error @+1 {{'func.call' cannot be part of an fhe program}}
  %0 = call @helper(%x) : (!ct) -> !ct
  return %0 : !ct
}
