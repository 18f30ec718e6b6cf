// RUN: fhelium-opt %s --split-input-file --fhe-assign-scales --verify-diagnostics

!ct = !fhe.ciphertext<count = 1, slots = 8, level = 0>
// expected-error @+1 {{run --fhe-select-parameters first}}
func.func @no_parameters(%x: !ct) -> !ct {
  return %x : !ct
}

// -----

!ct = !fhe.ciphertext<count = 1, slots = 8, level = 2>
module attributes {fhe.parameters = #fhe.parameters<log_n = 6, q = [1099511628161], p = [], levels = [1],
    digits = [], scales = [1.0e9], insecure = true>} {
  // expected-error @+1 {{the program uses level 2, but the parameters end at level 0}}
  func.func @short_chain(%x: !ct) -> !ct {
    return %x : !ct
  }
}

// -----

!ct = !fhe.ciphertext<count = 1, slots = 8, level = 0>
module attributes {fhe.parameters = #fhe.parameters<log_n = 6, q = [1099511628161], p = [], levels = [1],
    digits = [], scales = [100.0], insecure = true>} {
  // expected-error-re @+1 {{under these parameters the noise is {{.*}} times what the tolerance allows}}
  func.func @small_scale(%x: !ct) -> !ct {
    return %x : !ct
  }
}

// -----

!ct = !fhe.ciphertext<count = 1, slots = 8, level = 0>
module attributes {fhe.parameters = #fhe.parameters<log_n = 6, q = [1099511628161], p = [], levels = [1],
    digits = [], scales = [1.0e9], insecure = true>} {
  // expected-error @+1 {{under these parameters result 1 could overflow}}
  func.func @large_result(%x: !ct) -> (!ct, !ct) {
    %0 = fhe.mul_scalar %x, 1000.0 : (!ct) -> !ct
    return %x, %0 : !ct, !ct
  }
}
