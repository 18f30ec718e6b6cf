// RUN: fhelium-opt %s --split-input-file --select-ntt-implementations --verify-diagnostics

func.func @strict_radix(%x: !rns.poly<128, coeff, [257]>) {
  // expected-error @+1 {{needs log N to be a multiple of log2 of the radix, but log N is 7; choose another radix or family}}
  %0 = rns.ntt %x {rns.schedule = #rns.schedule<family = radix>} : !rns.poly<128, coeff, [257]> -> !rns.poly<128, eval, [257]>
  return
}

// -----

material.declare @table : tensor<1x64xi64>
    as #rns.ntt_table<family = compact, field = "forward_twiddles", log_n = 6, primes = [257]>
func.func @another_layout(%x: !rns.poly<64, coeff, [257]>) {
  %table = material.ref @table : tensor<1x64xi64>
  // expected-error @+1 {{no NTT schedule under #rns.schedule<family = prepared> reads the tables that 'rns.ntt' was given}}
  %0 = rns.ntt %x with(forward_twiddles = %table : tensor<1x64xi64>) {rns.schedule = #rns.schedule<family = prepared>}
      : !rns.poly<64, coeff, [257]> -> !rns.poly<64, eval, [257]>
  return
}

// -----

material.declare @table : tensor<1x63xi64>
    as #rns.ntt_table<family = radix, field = "forward_outer_twiddles", radix = 4, log_n = 6, primes = [257]>
func.func @another_radix(%x: !rns.poly<64, coeff, [257]>) {
  %table = material.ref @table : tensor<1x63xi64>
  // expected-error @+1 {{no NTT schedule under #rns.schedule<family = radix, width = 8> reads the tables}}
  %0 = rns.ntt %x with(forward_outer_twiddles = %table : tensor<1x63xi64>)
      {rns.schedule = #rns.schedule<family = radix, width = 8>} : !rns.poly<64, coeff, [257]> -> !rns.poly<64, eval, [257]>
  return
}

// -----

material.declare @table : tensor<1x64xi64>
    as #rns.ntt_table<family = compact, field = "forward_twiddles", log_n = 6, primes = [641]>
func.func @another_prime(%x: !rns.poly<64, coeff, [257]>) {
  %table = material.ref @table : tensor<1x64xi64>
  // expected-error @+1 {{no NTT schedule reads the tables that 'rns.ntt' was given; change the constraint or the tables}}
  %0 = rns.ntt %x with(forward_twiddles = %table : tensor<1x64xi64>) : !rns.poly<64, coeff, [257]> -> !rns.poly<64, eval, [257]>
  return
}
