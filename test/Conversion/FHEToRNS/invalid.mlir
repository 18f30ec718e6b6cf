// RUN: fhelium-opt %s --split-input-file --convert-fhe-to-rns --verify-diagnostics

!ct = !fhe.ciphertext<count = 1, slots = 8, level = 0, scale = 4.0>
// expected-error @+1 {{parameters or scales are missing; run --fhelium-to-fhe first}}
func.func @no_parameters(%x: !ct) -> !ct {
  return %x : !ct
}

// -----

!ct = !fhe.ciphertext<count = 1, slots = 8, level = 0>
module attributes {fhe.parameters = #fhe.parameters<log_n = 6, q = [257], p = [], levels = [1], digits = [],
    scales = [4.0], insecure = true>} {
  // expected-error @+1 {{parameters or scales are missing}}
  func.func @no_scales(%x: !ct) -> !ct {
    return %x : !ct
  }
}

// -----

!ct = !fhe.ciphertext<count = 1, slots = 64, level = 0, scale = 4.0>
module attributes {fhe.parameters = #fhe.parameters<log_n = 6, q = [257], p = [], levels = [1], digits = [],
    scales = [4.0], insecure = true>} {
  // expected-error @+1 {{64 slots do not fit a ring of degree 64}}
  func.func @small_ring(%x: !ct) -> !ct {
    return %x : !ct
  }
}

// -----

!ct = !fhe.ciphertext<count = 1, slots = 8, level = 1, scale = 4.0>
module attributes {fhe.parameters = #fhe.parameters<log_n = 6, q = [257], p = [], levels = [1], digits = [],
    scales = [4.0], insecure = true>} {
  // expected-error @+1 {{a level lies above the chain's top}}
  func.func @short_chain(%x: !ct) -> !ct {
    return %x : !ct
  }
}

// -----

!ct = !fhe.ciphertext<count = 1, slots = 8, level = 0, scale = 4.0>
module attributes {fhe.parameters = #fhe.parameters<log_n = 6, q = [257], p = [], levels = [1], digits = [],
    scales = [4.0], insecure = true>} {
  // expected-error @+1 {{rotations and relinearisations need special primes}}
  func.func @no_special_primes(%x: !ct) -> !ct {
    %0 = fhe.rotate %x by 1 : !ct
    return %0 : !ct
  }
}
