// RUN: fhelium-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{the degree must be a power of two from 64 to 131072}}
!a = !rns.poly<32, eval, [257]>

// -----

// expected-error @+1 {{the degree must be a power of two from 64 to 131072}}
!a = !rns.poly<96, eval, [257]>

// -----

// expected-error @+1 {{the degree must be a power of two from 64 to 131072}}
!a = !rns.poly<262144, eval, [257]>

// -----

// expected-error @+1 {{a polynomial needs at least one prime}}
!a = !rns.poly<64, eval, []>

// -----

// expected-error @+1 {{257 is repeated, or is not a prime below 2^50 that is 1 modulo 2N = 128}}
!repeated = !rns.poly<64, eval, [257, 641, 257]>

// -----

// expected-error @+1 {{129 is repeated, or is not a prime below 2^50 that is 1 modulo 2N = 128}}
!composite = !rns.poly<64, eval, [129]>

// -----

// expected-error @+1 {{641 is repeated, or is not a prime below 2^50 that is 1 modulo 2N = 256}}
!no_root = !rns.poly<128, eval, [257, 641]>

// -----

// expected-error @+1 {{1125899906843009 is repeated, or is not a prime below 2^50 that is 1 modulo 2N = 128}}
!too_large = !rns.poly<64, eval, [1125899906843009]>

// -----

// expected-error @+1 {{-127 is repeated, or is not a prime below 2^50 that is 1 modulo 2N = 128}}
!negative = !rns.poly<64, eval, [-127]>

// -----

!eval = !rns.poly<64, eval, [257, 641]>
func.func @repeat_too_short(%x: tensor<2x16xi64>) {
  // expected-error @+1 {{needs rows of 64 words, or of a power of two up to 8}}
  %0 = rns.load %x[0] : tensor<2x16xi64> -> !eval
  return
}

// -----

!eval = !rns.poly<64, eval, [257, 641]>
func.func @load_past_the_end(%x: tensor<2x64xi64>) {
  // expected-error @+1 {{reads 2 row(s) from row 1 of 'tensor<2x64xi64>'}}
  %0 = rns.load %x[1] : tensor<2x64xi64> -> !eval
  return
}

// -----

!coeff = !rns.poly<64, coeff, [257, 641]>
func.func @short_integers(%x: tensor<1x8xi64>) {
  // expected-error @+1 {{needs rows of 64 words}}
  %0 = rns.from_integers %x[0] : tensor<1x8xi64> -> !coeff
  return
}

// -----

!coeff = !rns.poly<64, coeff, [257, 641]>
func.func @integers_past_the_end(%x: tensor<1x64xi64>) {
  // expected-error @+1 {{reads 1 row(s) from row 1}}
  %0 = rns.from_integers %x[1] : tensor<1x64xi64> -> !coeff
  return
}

// -----

!eval = !rns.poly<64, eval, [257, 641]>
func.func @stack_rows(%x: !eval) {
  // expected-error @+1 {{gives one row for each of its 4 limbs}}
  %0 = rns.stack %x, %x : (!eval, !eval) -> tensor<2x64xi64>
  return
}

// -----

func.func @empty_stack() {
  // expected-error @+1 {{and needs at least one}}
  %0 = rns.stack : () -> tensor<0x64xi64>
  return
}

// -----

!eval = !rns.poly<64, eval, [257, 641]>
func.func @stack_words(%x: !eval) {
  // expected-error @+1 {{needs rows of 64 words}}
  %0 = rns.stack %x : (!eval) -> tensor<2x128xi64>
  return
}

// -----

!coeff = !rns.poly<64, coeff, [257, 641]>
!eval = !rns.poly<64, eval, [257, 641]>
func.func @select_domain(%x: !eval) {
  // expected-error @+1 {{keeps the degree and the domain}}
  %0 = rns.select %x : (!eval) -> !coeff
  return
}

// -----

!coeff = !rns.poly<64, coeff, [257, 641]>
!long = !rns.poly<128, coeff, [257]>
func.func @select_degree(%x: !long) {
  // expected-error @+1 {{keeps the degree and the domain}}
  %0 = rns.select %x : (!long) -> !coeff
  return
}

// -----

!eval = !rns.poly<64, eval, [257, 641]>
!first = !rns.poly<64, eval, [257]>
func.func @add_primes(%x: !eval, %y: !first) {
  // expected-error @+1 {{requires the same type for all operands and results}}
  %0 = "rns.add"(%x, %y) : (!eval, !first) -> !eval
  return
}

// -----

!eval = !rns.poly<64, eval, [257, 641]>
func.func @uneven_dot(%x: !eval) {
  // expected-error @+1 {{needs two lists of the same, non-zero length}}
  %0 = rns.dot [%x, %x], [%x] : !eval
  return
}

// -----

!coeff = !rns.poly<64, coeff, [257, 641]>
func.func @dot_domain(%x: !coeff) {
  // expected-error @+1 {{works in the eval domain; use rns.ntt first}}
  %0 = rns.dot [%x], [%x] : !coeff
  return
}

// -----

!eval = !rns.poly<64, eval, [257, 641]>
func.func @too_few_residues(%x: !eval) {
  // expected-error @+1 {{needs one residue in [0, p) for each prime p}}
  %0 = rns.scale %x, [2] : !eval
  return
}

// -----

!eval = !rns.poly<64, eval, [257, 641]>
func.func @large_residue(%x: !eval) {
  // expected-error @+1 {{needs one residue in [0, p) for each prime p}}
  %0 = rns.scale %x, [257, 257] : !eval
  return
}

// -----

!eval = !rns.poly<64, eval, [257, 641]>
func.func @negative_residue(%x: !eval) {
  // expected-error @+1 {{needs one residue in [0, p) for each prime p}}
  %0 = rns.offset %x, [1, -1] : !eval
  return
}

// -----

!eval = !rns.poly<64, eval, [257, 641]>
func.func @even_exponent(%x: !eval) {
  // expected-error @+1 {{needs an odd exponent below 128}}
  %0 = rns.permute %x by 2 : !eval
  return
}

// -----

!eval = !rns.poly<64, eval, [257, 641]>
func.func @large_exponent(%x: !eval) {
  // expected-error @+1 {{needs an odd exponent below 128}}
  %0 = rns.permute %x by 129 : !eval
  return
}

// -----

!coeff = !rns.poly<64, coeff, [257, 641]>
func.func @permute_domain(%x: !coeff) {
  // expected-error @+1 {{works in the eval domain; use rns.ntt first}}
  %0 = rns.permute %x by 5 : !coeff
  return
}

// -----

!coeff = !rns.poly<64, coeff, [257, 641]>
!first = !rns.poly<64, eval, [257]>
func.func @ntt_primes(%x: !coeff) {
  // expected-error @+1 {{goes from coeff to eval over the same primes}}
  %0 = rns.ntt %x : !coeff -> !first
  return
}

// -----

!coeff = !rns.poly<64, coeff, [257, 641]>
func.func @intt_domain(%x: !coeff) {
  // expected-error @+1 {{goes from eval to coeff over the same primes}}
  %0 = rns.intt %x : !coeff -> !coeff
  return
}

// -----

!coeff = !rns.poly<64, coeff, [257, 641]>
!long = !rns.poly<128, coeff, [257]>
func.func @convert_degree(%x: !coeff) {
  // expected-error @+1 {{keeps the degree and the domain}}
  %0 = rns.convert %x : !coeff -> !long
  return
}

// -----

!eval = !rns.poly<64, eval, [257, 641]>
!first = !rns.poly<64, eval, [257]>
func.func @convert_domain(%x: !eval) {
  // expected-error @+1 {{works in the coeff domain; use rns.intt first}}
  %0 = rns.convert %x : !eval -> !first
  return
}

// -----

func.func @task_outside_a_launch() {
  // expected-error @+1 {{expects parent op 'rns.launch'}}
  rns.task { ^body: }
  return
}

// -----

func.func private @kernel()
func.func @row_count(%x: tensor<2x64xi64>) {
  rns.launch {
    rns.task {
      // expected-error @+1 {{needs one row for each buffer}}
      rns.call @kernel(%x) rows [0, 1] words [] : tensor<2x64xi64>
    }
  }
  return
}

// -----

func.func private @kernel()
func.func @negative_row(%x: tensor<2x64xi64>) {
  rns.launch {
    rns.task {
      // expected-error @+1 {{reads 1 row(s) from row}}
      rns.call @kernel(%x) rows [-1] words [] : tensor<2x64xi64>
    }
  }
  return
}

// -----

func.func private @kernel()
func.func @unknown_kernel(%x: tensor<2x64xi64>) {
  rns.launch {
    rns.task {
      // expected-error @+1 {{names no kernel: @missing}}
      rns.call @missing(%x) rows [0] words [] : tensor<2x64xi64>
    }
  }
  return
}

// -----

func.func @too_few_factors(%x: !rns.poly<64, coeff, [257]>) {
  // expected-error @+1 {{needs one factor in [1, p) for each prime p of its input, and then of its result}}
  %0 = rns.convert %x {factors = array<i64: 1>} : !rns.poly<64, coeff, [257]> -> !rns.poly<64, coeff, [641]>
  return
}

// -----

func.func @zero_factor(%x: !rns.poly<64, coeff, [257]>) {
  // expected-error @+1 {{needs one factor in [1, p) for each prime p of its input, and then of its result}}
  %0 = rns.convert %x {factors = array<i64: 1, 0>} : !rns.poly<64, coeff, [257]> -> !rns.poly<64, coeff, [641]>
  return
}

// -----

func.func @large_factor(%x: !rns.poly<64, coeff, [257]>) {
  // expected-error @+1 {{needs one factor in [1, p) for each prime p of its input, and then of its result}}
  %0 = rns.convert %x {factors = array<i64: 257, 1>} : !rns.poly<64, coeff, [257]> -> !rns.poly<64, coeff, [641]>
  return
}

// -----

func.func @distribution(%s: !material.handle<"sampler">) {
  // expected-error @+1 {{draws from "uniform", "ternary" or "error"}}
  %0 = rns.sample "normal" from %s : !material.handle<"sampler"> -> tensor<1x64xi64>
  return
}

// -----

func.func @handle_kind(%s: !material.handle<"group">) {
  // expected-error @+1 {{must be a handle of kind "sampler"}}
  %0 = rns.sample "error" from %s : !material.handle<"group"> -> tensor<1x64xi64>
  return
}

// -----

func.func private @one()
func.func private @other()
func.func @batch_of_two_kernels(%x: tensor<2x64xi64>) {
  rns.launch {
    // expected-error @+1 {{holds one or more calls of one kernel}}
    rns.batch blocks 1 {
      rns.call @one(%x) rows [0] words [] : tensor<2x64xi64>
      rns.call @other(%x) rows [1] words [] : tensor<2x64xi64>
    }
  }
  return
}

// -----

func.func @empty_batch() {
  rns.launch {
    // expected-error @+1 {{holds one or more calls of one kernel}}
    rns.batch blocks 1 { ^body: }
  }
  return
}
