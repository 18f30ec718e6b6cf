// RUN: fhelium-opt %s --split-input-file --fhe-select-parameters='log-n=14 q-bits=30,30' --verify-diagnostics

!high = !fhe.ciphertext<count = 1, slots = 8, level = 1>
!low = !fhe.ciphertext<count = 1, slots = 8, level = 0>
func.func @rescale_without_a_product(%x: !high) -> !low {
  // expected-error @+1 {{'fhe.rescale' does not fit one scale per level; leave the levels out}}
  %0 = fhe.rescale %x : !high -> !low
  return %0 : !low
}

// -----

!high = !fhe.ciphertext<count = 1, slots = 8, level = 1>
func.func @sum_of_two_scales(%x: !high) -> !high {
  %0 = fhe.mul_scalar %x, 0.5 : (!high) -> !high
  // expected-error @+1 {{'fhe.add' does not fit one scale per level}}
  %1 = fhe.add %0, %x : (!high, !high) -> !high
  return %1 : !high
}

// -----

!high = !fhe.ciphertext<count = 1, slots = 8, level = 1>
func.func @huge_result(%x: !high {material.range = #material.range<0.0, 1.0e200>}) -> !high {
  // expected-error @+1 {{result 0 has magnitude 1e+200, outside what can be encrypted}}
  return %x : !high
}

// -----

!high = !fhe.ciphertext<count = 1, slots = 16384, level = 1>
// expected-error @+1 {{log_n must be from 15 to 17 for 16384 slots and 128-bit security, not 14}}
func.func @too_many_slots(%x: !high) -> !high {
  return %x : !high
}

// -----

!high = !fhe.ciphertext<count = 1, slots = 8, level = 1>
!low = !fhe.ciphertext<count = 1, slots = 8, level = 0>
// expected-error @+1 {{a result could overflow the primes that are left for it; widen the base in q_bits}}
func.func @overflow(%x: !high {material.range = #material.range<0.0, 1.0e6>})
    -> (!low {material.magnitude = #material.magnitude<1.0>}) {
  %0 = fhe.mul_scalar %x, 0.5 : (!high) -> !high
  %1 = fhe.rescale %0 : !high -> !low
  return %1 : !low
}
