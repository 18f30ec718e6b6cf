// RUN: fhelium-opt %s --split-input-file --verify-diagnostics

!ct = !fhe.ciphertext<count = 1, slots = 8>
!pair = !fhe.ciphertext<count = 2, slots = 8>
func.func @operand_counts(%x: !ct, %y: !pair) {
  // expected-error @+1 {{needs operands of the same count and slots}}
  %0 = fhe.add %x, %y : (!ct, !pair) -> !ct
  return
}

// -----

!ct = !fhe.ciphertext<count = 1, slots = 8>
!wide = !fhe.ciphertext<count = 1, slots = 16>
func.func @operand_slots(%x: !ct, %y: !wide) {
  // expected-error @+1 {{needs operands of the same count and slots}}
  %0 = fhe.mul %x, %y : (!ct, !wide) -> !ct
  return
}

// -----

!low = !fhe.ciphertext<count = 1, slots = 8, level = 0>
!high = !fhe.ciphertext<count = 1, slots = 8, level = 1>
func.func @operand_levels(%x: !low, %y: !high) {
  // expected-error @+1 {{needs operands at one level; fhe.drop the higher one}}
  %0 = fhe.sub %x, %y : (!low, !high) -> !low
  return
}

// -----

!small = !fhe.ciphertext<count = 1, slots = 8, level = 1, scale = 4.0>
!large = !fhe.ciphertext<count = 1, slots = 8, level = 1, scale = 16.0>
func.func @operand_scales(%x: !small, %y: !large) {
  // expected-error @+1 {{needs operands at one scale; fhe.upscale the smaller one}}
  %0 = fhe.add %x, %y : (!small, !large) -> !small
  return
}

// -----

!ct = !fhe.ciphertext<count = 1, slots = 8>
!pair = !fhe.ciphertext<count = 2, slots = 8>
func.func @result_count(%x: !ct) {
  // expected-error @+1 {{must give 1 ciphertext(s) of 8 slots}}
  %0 = fhe.add %x, %x : (!ct, !ct) -> !pair
  return
}

// -----

!low = !fhe.ciphertext<count = 1, slots = 8, level = 0>
!high = !fhe.ciphertext<count = 1, slots = 8, level = 1>
func.func @result_level(%x: !high) {
  // expected-error @+1 {{must give level 1}}
  %0 = fhe.add %x, %x : (!high, !high) -> !low
  return
}

// -----

!ct = !fhe.ciphertext<count = 1, slots = 8>
!low = !fhe.ciphertext<count = 1, slots = 8, level = 0>
func.func @level_on_the_result_only(%x: !ct) {
  // expected-error @+1 {{has a level on its result only}}
  %0 = fhe.add %x, %x : (!ct, !ct) -> !low
  return
}

// -----

!high = !fhe.ciphertext<count = 1, slots = 8, level = 1>
!small = !fhe.ciphertext<count = 1, slots = 8, level = 1, scale = 4.0>
func.func @scale_on_the_result_only(%x: !high) {
  // expected-error @+1 {{needs scales on all its types or on none}}
  %0 = fhe.add %x, %x : (!high, !high) -> !small
  return
}

// -----

!high = !fhe.ciphertext<count = 1, slots = 8, level = 1>
!three = !fhe.ciphertext<count = 1, slots = 8, parts = 3, level = 1>
func.func @sum_parts(%x: !high, %y: !three) {
  // expected-error @+1 {{must give 3 parts}}
  %0 = fhe.add %x, %y : (!high, !three) -> !high
  return
}

// -----

!high = !fhe.ciphertext<count = 1, slots = 8, level = 1>
func.func @product_parts(%x: !high) {
  // expected-error @+1 {{must give 3 parts}}
  %0 = fhe.mul %x, %x : (!high, !high) -> !high
  return
}

// -----

!small = !fhe.ciphertext<count = 1, slots = 8, level = 1, scale = 4.0>
!square = !fhe.ciphertext<count = 1, slots = 8, parts = 3, level = 1, scale = 8.0>
func.func @product_scale(%x: !small) {
  // expected-error @+1 {{must give scale 1.600000e+01}}
  %0 = fhe.mul %x, %x : (!small, !small) -> !square
  return
}

// -----

!high = !fhe.ciphertext<count = 1, slots = 8, level = 1>
!three = !fhe.ciphertext<count = 1, slots = 8, parts = 3, level = 1>
func.func @factor_of_three_parts(%x: !high, %y: !three) {
  // expected-error @+1 {{needs two parts; relinearize first}}
  %0 = fhe.mul %x, %y : (!high, !three) -> !three
  return
}

// -----

!pair = !fhe.ciphertext<count = 2, slots = 8>
func.func @plain_rows(%x: !pair, %p: tensor<1x8xf64>) {
  // expected-error @+1 {{needs 2 public row(s) whose length divides 8}}
  %0 = fhe.add_plain %x, %p : !pair, tensor<1x8xf64>
  return
}

// -----

!ct = !fhe.ciphertext<count = 1, slots = 8>
func.func @plain_period(%x: !ct, %p: tensor<1x3xf64>) {
  // expected-error @+1 {{needs 1 public row(s) whose length divides 8}}
  %0 = fhe.mul_plain %x, %p : (!ct, tensor<1x3xf64>) -> !ct
  return
}

// -----

!ct = !fhe.ciphertext<count = 1, slots = 8>
func.func @empty_plain(%x: !ct, %p: tensor<1x0xf64>) {
  // expected-error @+1 {{needs 1 public row(s) whose length divides 8}}
  %0 = fhe.add_plain %x, %p : !ct, tensor<1x0xf64>
  return
}

// -----

!ct = !fhe.ciphertext<count = 1, slots = 8>
func.func @infinite_addend(%x: !ct) {
  // expected-error @+1 {{needs a finite number}}
  %0 = fhe.add_scalar %x, 0x7FF0000000000000 : !ct
  return
}

// -----

!ct = !fhe.ciphertext<count = 1, slots = 8>
func.func @nan_factor(%x: !ct) {
  // expected-error @+1 {{needs a finite number}}
  %0 = fhe.mul_scalar %x, 0x7FF8000000000000 : (!ct) -> !ct
  return
}

// -----

!small = !fhe.ciphertext<count = 1, slots = 8, level = 1, scale = 4.0>
!large = !fhe.ciphertext<count = 1, slots = 8, level = 1, scale = 16.0>
func.func @integer_factor_keeps_the_scale(%x: !small) {
  // expected-error @+1 {{must give scale 4.000000e+00}}
  %0 = fhe.mul_scalar %x, 3.0 : (!small) -> !large
  return
}

// -----

!three = !fhe.ciphertext<count = 1, slots = 8, parts = 3, level = 1>
func.func @rotation_of_three_parts(%x: !three) {
  // expected-error @+1 {{needs two parts; relinearize first}}
  %0 = fhe.rotate %x by 1 : !three
  return
}

// -----

!three = !fhe.ciphertext<count = 1, slots = 8, parts = 3, level = 1>
func.func @sum_of_three_parts(%x: !three) {
  // expected-error @+1 {{needs two parts; relinearize first}}
  %0 = fhe.rotate_sum %x count 2 step 1 : !three
  return
}

// -----

!ct = !fhe.ciphertext<count = 1, slots = 8>
func.func @odd_count(%x: !ct) {
  // expected-error @+1 {{needs a count that is a power of two}}
  %0 = fhe.rotate_sum %x count 3 step 1 : !ct
  return
}

// -----

!ct = !fhe.ciphertext<count = 1, slots = 8>
func.func @sum_that_wraps(%x: !ct) {
  // expected-error @+1 {{with count * step at most the slots}}
  %0 = fhe.rotate_sum %x count 4 step 4 : !ct
  return
}

// -----

!ct = !fhe.ciphertext<count = 1, slots = 8>
func.func @uneven_terms(%x: !ct) {
  // expected-error @+1 {{needs as many targets and sources as shifts}}
  %0 = fhe.linear_transform %x {
    targets = array<i64: 0>, sources = array<i64: 0>, shifts = array<i64: 0, 1>, baby = 1} : (!ct) -> !ct
  return
}

// -----

!ct = !fhe.ciphertext<count = 1, slots = 8>
!pair = !fhe.ciphertext<count = 2, slots = 8>
func.func @target(%x: !pair) {
  // expected-error @+1 {{has a term out of range: target 1, source 1, shift 0}}
  %0 = fhe.linear_transform %x {
    targets = array<i64: 1>, sources = array<i64: 1>, shifts = array<i64: 0>, baby = 1} : (!pair) -> !ct
  return
}

// -----

!ct = !fhe.ciphertext<count = 1, slots = 8>
!pair = !fhe.ciphertext<count = 2, slots = 8>
func.func @source(%x: !ct) {
  // expected-error @+1 {{has a term out of range: target 1, source 1, shift 0}}
  %0 = fhe.linear_transform %x {
    targets = array<i64: 1>, sources = array<i64: 1>, shifts = array<i64: 0>, baby = 1} : (!ct) -> !pair
  return
}

// -----

!ct = !fhe.ciphertext<count = 1, slots = 8>
func.func @shift(%x: !ct) {
  // expected-error @+1 {{has a term out of range: target 0, source 0, shift -1}}
  %0 = fhe.linear_transform %x {
    targets = array<i64: 0>, sources = array<i64: 0>, shifts = array<i64: -1>, baby = 1} : (!ct) -> !ct
  return
}

// -----

!ct = !fhe.ciphertext<count = 1, slots = 8>
func.func @coefficients(%x: !ct, %p: tensor<2x8xf64>) {
  // expected-error @+1 {{needs 1 public row(s)}}
  %0 = fhe.linear_transform %x, %p {
    targets = array<i64: 0>, sources = array<i64: 0>, shifts = array<i64: 1>, baby = 1} : (!ct, tensor<2x8xf64>) -> !ct
  return
}

// -----

!three = !fhe.ciphertext<count = 1, slots = 8, parts = 3, level = 1>
func.func @transform_of_three_parts(%x: !three) {
  // expected-error @+1 {{needs two parts; relinearize first}}
  %0 = fhe.linear_transform %x {
    targets = array<i64: 0>, sources = array<i64: 0>, shifts = array<i64: 1>, baby = 1} : (!three) -> !three
  return
}

// -----

!high = !fhe.ciphertext<count = 1, slots = 8, level = 1>
func.func @relinearize_two_parts(%x: !high) {
  // expected-error @+1 {{needs three parts}}
  %0 = fhe.relinearize %x : !high -> !high
  return
}

// -----

!three = !fhe.ciphertext<count = 1, slots = 8, parts = 3, level = 1>
func.func @relinearize_result(%x: !three) {
  // expected-error @+1 {{must give 2 parts}}
  %0 = fhe.relinearize %x : !three -> !three
  return
}

// -----

!low = !fhe.ciphertext<count = 1, slots = 8, level = 0>
func.func @rescale_the_base(%x: !low) {
  // expected-error @+1 {{needs a level above 0}}
  %0 = fhe.rescale %x : !low -> !low
  return
}

// -----

!high = !fhe.ciphertext<count = 1, slots = 8, level = 1>
func.func @rescale_level(%x: !high) {
  // expected-error @+1 {{must give level 0}}
  %0 = fhe.rescale %x : !high -> !high
  return
}

// -----

// The level is a group of two primes, and 641 * 769 * 2 = 985858.
!high = !fhe.ciphertext<count = 1, slots = 8, level = 1, scale = 985858.0>
!low = !fhe.ciphertext<count = 1, slots = 8, level = 0, scale = 3.0>
module attributes {fhe.parameters = #fhe.parameters<log_n = 6, q = [257, 641, 769], p = [],
    levels = [1, 2], digits = [], scales = [2.0, 2.0], insecure = true>} {
  func.func @rescale_scale(%x: !high) {
    // expected-error @+1 {{must give scale 2.000000e+00}}
    %0 = fhe.rescale %x : !high -> !low
    return
  }
}

// -----

!low = !fhe.ciphertext<count = 1, slots = 8, level = 0>
!high = !fhe.ciphertext<count = 1, slots = 8, level = 1>
func.func @drop_upwards(%x: !low) {
  // expected-error @+1 {{needs levels, and cannot raise one}}
  %0 = fhe.drop %x : !low -> !high
  return
}

// -----

!ct = !fhe.ciphertext<count = 1, slots = 8>
func.func @drop_without_levels(%x: !ct) {
  // expected-error @+1 {{needs levels, and cannot raise one}}
  %0 = fhe.drop %x : !ct -> !ct
  return
}

// -----

!small = !fhe.ciphertext<count = 1, slots = 8, level = 1, scale = 4.0>
!dropped = !fhe.ciphertext<count = 1, slots = 8, level = 0, scale = 16.0>
func.func @drop_keeps_the_scale(%x: !small) {
  // expected-error @+1 {{must give scale 4.000000e+00}}
  %0 = fhe.drop %x : !small -> !dropped
  return
}

// -----

!ct = !fhe.ciphertext<count = 1, slots = 8>
func.func @upscale_without_a_level(%x: !ct) {
  // expected-error @+1 {{needs a level}}
  %0 = fhe.upscale %x : !ct -> !ct
  return
}

// -----

func.func @encoded_rows(%p: tensor<2x8xf64>) {
  // expected-error @+1 {{gives one row per plain row and prime}}
  %0 = fhe.encode %p {scale = 4.0, primes = array<i64: 257, 641>} : tensor<2x8xf64> -> tensor<2x64xi64>
  return
}

// -----

func.func @encoded_words(%p: tensor<1x64xf64>) {
  // expected-error @+1 {{at least twice the period}}
  %0 = fhe.encode %p {scale = 4.0, primes = array<i64: 257>} : tensor<1x64xf64> -> tensor<1x64xi64>
  return
}

// -----

func.func @encoded_scale(%p: tensor<1x8xf64>) {
  // expected-error @+1 {{needs a finite number}}
  %0 = fhe.encode %p {scale = 0x7FF0000000000000 : f64, primes = array<i64: 257>}
      : tensor<1x8xf64> -> tensor<1x64xi64>
  return
}

// -----

!ct = !fhe.ciphertext<count = 2, slots = 8>
#one = #material.gain<rows = 1, spectral = 1>
func.func @dot_out_of_range(%x: !ct) {
  // expected-error @+1 {{needs, for each term, a ciphertext of the result and one of each operand}}
  %0 = fhe.dot %x, %x {targets = array<i64: 0, 1>, lhs_sources = array<i64: 0, 2>, rhs_sources = array<i64: 0, 1>,
      lhs_gain = #one, rhs_gain = #one} : (!ct, !ct) -> !ct
  return
}

// -----

!ct = !fhe.ciphertext<count = 2, slots = 8>
#one = #material.gain<rows = 1, spectral = 1>
func.func @dot_without_a_term(%x: !ct) {
  // expected-error @+1 {{needs a term for every result ciphertext}}
  %0 = fhe.dot %x, %x {targets = array<i64: 0>, lhs_sources = array<i64: 0>, rhs_sources = array<i64: 0>,
      lhs_gain = #one, rhs_gain = #one} : (!ct, !ct) -> !ct
  return
}

// -----

!ct = !fhe.ciphertext<count = 1, slots = 8>
func.func @even_stride(%x: !ct) {
  // expected-error @+1 {{a power of two of them at an odd stride}}
  %0 = fhe.linear_transform %x {targets = array<i64: 0>, sources = array<i64: 0>, shifts = array<i64: 2>,
      baby = 2, stride = 2} : (!ct) -> !ct
  return
}

// -----

// expected-error @+1 {{"fhe.paramters" is not known}}
module attributes {fhe.paramters = 3} {}

// -----

// expected-error @+1 {{a profile's times must be positive nanoseconds}}
module attributes {fhe.profile = #fhe.profile<ntt = 0, term = 1, sum = 1, stream = 1>} {}

// -----

func.func @encode_period(%p: tensor<1x3xf64>) {
  // expected-error @+1 {{needs a period that is a power of two, and fits a ring}}
  %0 = fhe.encode %p {scale = 8.0, primes = array<i64: 257>} : tensor<1x3xf64> -> tensor<1x8xi64>
  return
}

// -----

func.func @encode_ring(%p: tensor<1x4xf64>) {
  // expected-error @+1 {{needs a period that is a power of two, and fits a ring}}
  %0 = fhe.encode %p {scale = 8.0, primes = array<i64: 257>} : tensor<1x4xf64> -> tensor<1x262144xi64>
  return
}
