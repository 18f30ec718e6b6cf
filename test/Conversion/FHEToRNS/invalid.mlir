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

// -----

!ct = !fhe.ciphertext<count = 1, slots = 8, level = 1, scale = 100.0>
module attributes {fhe.parameters = #fhe.parameters<log_n = 6, q = [257, 641], p = [769], levels = [1, 1],
    digits = [2], scales = [100.0, 100.0], insecure = true>} {
  material.declare @key : tensor<7x64xi64>
  func.func @undescribed_key(%x: !ct) -> !ct {
    %key = material.ref @key : tensor<7x64xi64>
    // expected-error @+1 {{the operand key.rotate.1 of 'fhe.rotate' must be declared as a #fhe.key of that step}}
    %0 = fhe.rotate %x by 1 with(key.rotate.1 = %key : tensor<7x64xi64>) : !ct
    return %0 : !ct
  }
}

// -----

!ct = !fhe.ciphertext<count = 1, slots = 8, level = 1, scale = 100.0>
module attributes {fhe.parameters = #fhe.parameters<log_n = 6, q = [257, 641], p = [769], levels = [1, 1],
    digits = [2], scales = [100.0, 100.0], insecure = true>} {
  material.declare @key : tensor<7x64xi64> as #fhe.key<step = 2, level = 1>
  func.func @key_of_another_step(%x: !ct) -> !ct {
    %key = material.ref @key : tensor<7x64xi64>
    // expected-error @+1 {{the operand key.rotate.1 of 'fhe.rotate' must be declared as a #fhe.key of that step}}
    %0 = fhe.rotate %x by 1 with(key.rotate.1 = %key : tensor<7x64xi64>) : !ct
    return %0 : !ct
  }
}

// -----

!ct = !fhe.ciphertext<count = 1, slots = 8, level = 1, scale = 100.0>
module attributes {fhe.parameters = #fhe.parameters<log_n = 6, q = [257, 641], p = [769], levels = [1, 1],
    digits = [2], scales = [100.0, 100.0], insecure = true>} {
  material.declare @key : tensor<5x64xi64> as #fhe.key<step = 1, level = 0>
  func.func @key_too_low(%x: !ct) -> !ct {
    %key = material.ref @key : tensor<5x64xi64>
    // expected-error @+1 {{for level 1 or above}}
    %0 = fhe.rotate %x by 1 with(key.rotate.1 = %key : tensor<5x64xi64>) : !ct
    return %0 : !ct
  }
}

// -----

!ct = !fhe.ciphertext<count = 1, slots = 8, level = 1, scale = 100.0>
module attributes {fhe.parameters = #fhe.parameters<log_n = 6, q = [257, 641], p = [769], levels = [1, 1],
    digits = [2], scales = [100.0, 100.0], insecure = true>} {
  material.declare @key : tensor<6x64xi64> as #fhe.key<step = 1, level = 1>
  func.func @key_rows(%x: !ct) -> !ct {
    %key = material.ref @key : tensor<6x64xi64>
    // expected-error @+1 {{with the rows of such a key}}
    %0 = fhe.rotate %x by 1 with(key.rotate.1 = %key : tensor<6x64xi64>) : !ct
    return %0 : !ct
  }
}

// -----

!ct = !fhe.ciphertext<count = 1, slots = 8, level = 1, scale = 100.0>
module attributes {fhe.parameters = #fhe.parameters<log_n = 6, q = [257, 641], p = [769], levels = [1, 1],
    digits = [2], scales = [100.0, 100.0], insecure = true>} {
  func.func @computed_key(%x: !ct) -> !ct {
    %key = arith.constant dense<0> : tensor<7x64xi64>
    // expected-error @+1 {{the materials of 'fhe.rotate' must come from material.ref or material.resource}}
    %0 = fhe.rotate %x by 1 with(key.rotate.1 = %key : tensor<7x64xi64>) : !ct
    return %0 : !ct
  }
}

// -----

!ct = !fhe.ciphertext<count = 1, slots = 8, level = 1, scale = 100.0>
module attributes {fhe.parameters = #fhe.parameters<log_n = 6, q = [257, 641], p = [769], levels = [1, 1],
    digits = [2], scales = [100.0, 100.0], insecure = true>} {
  func.func @deferred(%x: !ct) -> !ct {
    // expected-error @+1 {{the implementation "mine" has not taken over 'fhe.rotate'}}
    %0 = fhe.rotate %x by 1 {material.implementation = "mine"} : !ct
    return %0 : !ct
  }
}

// -----

!ct = !fhe.ciphertext<count = 1, slots = 8, level = 1, scale = 100.0>
module attributes {fhe.parameters = #fhe.parameters<log_n = 6, q = [257, 641], p = [769], levels = [1, 1],
    digits = [2], scales = [100.0, 100.0], insecure = true>} {
  func.func @number_as_input(%x: !ct) -> !ct {
    %n = arith.constant 1.0 : f64
    // expected-error @+1 {{an implementation cannot take 'f64' as an input}}
    %0 = material.invoke "mine" for "op"(%n) {settings = {}, signature = () -> ()} : (f64) -> !ct
    return %0 : !ct
  }
}
