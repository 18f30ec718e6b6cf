// RUN: fhelium-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{count must be between 1 and 65536}}
!a = !fhe.ciphertext<count = 0, slots = 8>

// -----

// expected-error @+1 {{count must be between 1 and 65536}}
!a = !fhe.ciphertext<count = 65537, slots = 8>

// -----

// expected-error @+1 {{slots must be a power of two, at most 65536}}
!a = !fhe.ciphertext<count = 1, slots = 6>

// -----

// expected-error @+1 {{slots must be a power of two, at most 65536}}
!a = !fhe.ciphertext<count = 1, slots = 131072>

// -----

// expected-error @+1 {{a ciphertext has 2 parts or, with a level, 3}}
!a = !fhe.ciphertext<count = 1, slots = 8, parts = 3>

// -----

// expected-error @+1 {{a ciphertext has 2 parts or, with a level, 3}}
!a = !fhe.ciphertext<count = 1, slots = 8, parts = 4, level = 1>

// -----

// expected-error @+1 {{level must be between 0 and}}
!a = !fhe.ciphertext<count = 1, slots = 8, level = -1>

// -----

// expected-error @+1 {{level must be between 0 and}}
!a = !fhe.ciphertext<count = 1, slots = 8, level = 1000>

// -----

// expected-error @+1 {{a scale must be positive, and needs a level}}
!a = !fhe.ciphertext<count = 1, slots = 8, scale = 4.0>

// -----

// expected-error @+1 {{a scale must be positive, and needs a level}}
!a = !fhe.ciphertext<count = 1, slots = 8, level = 0, scale = -4.0>

// -----

// expected-error @+1 {{log_n must be between 6 and 17}}
#a = #fhe.parameters<log_n = 5, q = [257, 641], p = [769], levels = [1, 1], digits = [2], scales = [4.0, 4.0], insecure = true>

// -----

// expected-error @+1 {{log_n must be between 6 and 17}}
#a = #fhe.parameters<log_n = 18, q = [257, 641], p = [769], levels = [1, 1], digits = [2], scales = [4.0, 4.0], insecure = true>

// -----

// expected-error @+1 {{a chain has 1 to}}
#a = #fhe.parameters<log_n = 6, q = [], p = [769], levels = [], digits = [], scales = [], insecure = true>

// -----

// expected-error @+1 {{641 is repeated, or is not a prime below 2^50 that is 1 modulo 2N = 128}}
#a = #fhe.parameters<log_n = 6, q = [257, 641], p = [641], levels = [1, 1], digits = [2], scales = [4.0, 4.0], insecure = true>

// -----

// expected-error @+1 {{641 is repeated, or is not a prime below 2^50 that is 1 modulo 2N = 256}}
#a = #fhe.parameters<log_n = 7, q = [257, 641], p = [769], levels = [1, 1], digits = [2], scales = [4.0, 4.0], insecure = true>

// -----

// expected-error @+1 {{levels and, with special primes, digits must each cut q into non-empty groups}}
#a = #fhe.parameters<log_n = 6, q = [257, 641], p = [769], levels = [1, 2], digits = [2], scales = [4.0, 4.0], insecure = true>

// -----

// expected-error @+1 {{levels and, with special primes, digits must each cut q into non-empty groups}}
#a = #fhe.parameters<log_n = 6, q = [257, 641], p = [769], levels = [2, 0], digits = [2], scales = [4.0, 4.0], insecure = true>

// -----

// expected-error @+1 {{levels and, with special primes, digits must each cut q into non-empty groups}}
#a = #fhe.parameters<log_n = 6, q = [257, 641], p = [769], levels = [1, 1], digits = [1], scales = [4.0, 4.0], insecure = true>

// -----

// expected-error @+1 {{levels and, with special primes, digits must each cut q into non-empty groups}}
#a = #fhe.parameters<log_n = 6, q = [257, 641], p = [], levels = [1, 1], digits = [2], scales = [4.0, 4.0], insecure = true>

// -----

// expected-error @+1 {{each level needs a positive scale}}
#a = #fhe.parameters<log_n = 6, q = [257, 641], p = [769], levels = [1, 1], digits = [2], scales = [4.0], insecure = true>

// -----

// expected-error @+1 {{each level needs a positive scale}}
#a = #fhe.parameters<log_n = 6, q = [257, 641], p = [769], levels = [1, 1], digits = [2], scales = [4.0, 0.0], insecure = true>

// -----

// expected-error-re @+1 {{a modulus of {{2[0-9]}} bits is insecure at log_n = 6, which allows 0}}
#a = #fhe.parameters<log_n = 6, q = [257, 641], p = [769], levels = [1, 1], digits = [2], scales = [4.0, 4.0]>

// -----

// The special primes count too.
// expected-error-re @+1 {{a modulus of {{12[0-9]}} bits is insecure at log_n = 12, which allows 106}}
#a = #fhe.parameters<log_n = 12, q = [1099511922689, 1099512004609], p = [1099512266753], levels = [1, 1], digits = [2], scales = [4.0, 4.0]>

// -----

// expected-error @+1 {{a codec table is "order" or "twist"}}
#field = #fhe.codec<field = "roots", slots = 4>

// -----

// expected-error @+1 {{power of two}}
#slots = #fhe.codec<field = "order", slots = 3>
