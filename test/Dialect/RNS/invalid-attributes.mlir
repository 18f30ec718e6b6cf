// RUN: fhelium-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{the width of the compact family is one of 4, 8, 16, not 2}}
#a = #rns.schedule<family = compact, width = 2>

// -----

// expected-error @+1 {{the width of the indexed family is one of 2, not 4}}
#a = #rns.timing<family = indexed, width = 4, log_n = 6, time = 1.0>

// -----

// expected-error @+1 {{a timing needs a log_n from 6 to 17, and positive nanoseconds}}
#a = #rns.timing<family = compact, width = 4, log_n = 18, time = 1.0>

// -----

// expected-error @+1 {{a timing needs a log_n from 6 to 17, and positive nanoseconds}}
#a = #rns.timing<family = compact, width = 4, log_n = 6, time = 0.0>

// -----

// expected-error @+1 {{the degree must be a power of two from 64 to 131072}}
#a = #rns.parameters<log_n = 64, primes = [257]>

// -----

// expected-error @+1 {{641 is repeated, or is not a prime}}
#a = #rns.parameters<log_n = 7, primes = [641]>

// -----

// expected-error @+1 {{the tables of the radix family, and no others, have a radix}}
#a = #rns.ntt_table<family = radix, field = "forward_outer_twiddles", log_n = 6, primes = [257]>

// -----

// expected-error @+1 {{the tables of the radix family, and no others, have a radix}}
#a = #rns.ntt_table<family = compact, field = "forward_twiddles", radix = 4, log_n = 6, primes = [257]>

// -----

// expected-error @+1 {{the width of the radix family is one of 4, 8, 16, not 32}}
#a = #rns.ntt_table<family = radix, field = "forward_outer_twiddles", radix = 32, log_n = 6, primes = [257]>

// -----

// expected-error @+1 {{129 is repeated, or is not a prime}}
#a = #rns.ntt_table<family = compact, field = "forward_twiddles", log_n = 6, primes = [129]>

// -----

// expected-error @+1 {{a ModDown has a factor for each source and each target}}
#a = #rns.conversion<sources = [257], targets = [641], factors = [1]>

// -----

// expected-error @+1 {{a polynomial needs at least one prime}}
#a = #rns.conversion<sources = [257], targets = [], factors = []>

// -----

// expected-error @+1 {{a permutation needs a log_n from 6 to 17, and an odd exponent below 2N}}
#a = #rns.permutation<log_n = 6, galois = 4>

// -----

// expected-error @+1 {{a permutation needs a log_n from 6 to 17, and an odd exponent below 2N}}
#a = #rns.permutation<log_n = 6, galois = 129>

// -----

// expected-error @+1 {{a permutation needs a log_n from 6 to 17, and an odd exponent below 2N}}
#a = #rns.permutation<log_n = 5, galois = 3>

// -----

// expected-error @+1 {{129 is repeated, or is not a prime}}
module attributes {rns.primes = array<i64: 129>} {}

// -----

// expected-error @+1 {{"rns.profile" is not known here}}
module attributes {rns.profile = [1.0]} {}

// -----

// expected-error @+1 {{"rns.schedule" is not known here; write rns.schedule = #rns.schedule<...> on an op that runs transforms}}
module attributes {rns.schedule = #rns.schedule<family = compact>} {}
