// RUN: fhelium-opt %s --split-input-file --rns-plan-launches=isa=scalar --verify-diagnostics

!eval = !rns.poly<64, eval, [257]>
// expected-error @+1 {{an rns program reads its arguments with rns.load, and returns results of rns.stack}}
func.func @polynomial_argument(%x: !eval) -> tensor<1x64xi64> {
  %0 = rns.stack %x : (!eval) -> tensor<1x64xi64>
  return %0 : tensor<1x64xi64>
}

// -----

!eval = !rns.poly<64, eval, [257]>
// expected-error @+1 {{returns results of rns.stack}}
func.func @polynomial_result(%x: tensor<1x64xi64>) -> !eval {
  %0 = rns.load %x[0] : tensor<1x64xi64> -> !eval
  return %0 : !eval
}

// -----

!eval = !rns.poly<64, eval, [257]>
func.func @other_dialect() -> tensor<1x64xi64> {
  // expected-error @+1 {{'arith.constant' cannot be part of an rns program}}
  %x = arith.constant dense<1> : tensor<1x64xi64>
  %0 = rns.load %x[0] : tensor<1x64xi64> -> !eval
  %1 = rns.stack %0 : (!eval) -> tensor<1x64xi64>
  return %1 : tensor<1x64xi64>
}

// -----

!eval = !rns.poly<64, eval, [257]>
func.func @load_of_a_stack() -> tensor<1x64xi64> {
  %zero = rns.select : () -> !eval
  %0 = rns.stack %zero : (!eval) -> tensor<1x64xi64>
  // expected-error @+1 {{an rns.stack can only be returned}}
  %1 = rns.load %0[0] : tensor<1x64xi64> -> !eval
  return %0 : tensor<1x64xi64>
}

// -----

!eval = !rns.poly<64, eval, [257]>
material.declare @table : tensor<1x64xi32> as #rns.permutation<galois = 3>
func.func @table_of_another_exponent(%x: tensor<1x64xi64>) -> tensor<1x64xi64> {
  %table = material.ref @table : tensor<1x64xi32>
  %0 = rns.load %x[0] : tensor<1x64xi64> -> !eval
  // expected-error @+1 {{'rns.permute' has no table for its exponent; run --rns-declare-tables}}
  %1 = rns.permute %0 by 5 with %table : tensor<1x64xi32> : !eval
  %2 = rns.stack %1 : (!eval) -> tensor<1x64xi64>
  return %2 : tensor<1x64xi64>
}

// -----

!coeff = !rns.poly<64, coeff, [257]>
!eval = !rns.poly<64, eval, [257]>
func.func @no_table(%x: tensor<1x64xi64>) -> tensor<1x64xi64> {
  %0 = rns.load %x[0] : tensor<1x64xi64> -> !eval
  // expected-error @+1 {{'rns.intt' has no table that suits its primes and the instruction set}}
  %1 = rns.intt %0 : !eval -> !coeff
  %2 = rns.stack %1 : (!coeff) -> tensor<1x64xi64>
  return %2 : tensor<1x64xi64>
}

// -----

!coeff = !rns.poly<64, coeff, [257]>
!eval = !rns.poly<64, eval, [257]>
material.declare @table : tensor<1x64xi64> as #rns.twiddles<encoding = centered, inverse = false, primes = [257]>
func.func @table_of_another_encoding(%x: tensor<1x64xi64>) -> tensor<1x64xi64> {
  %table = material.ref @table : tensor<1x64xi64>
  %0 = rns.load %x[0] : tensor<1x64xi64> -> !coeff
  // expected-error @+1 {{'rns.ntt' has no table that suits its primes and the instruction set}}
  %1 = rns.ntt %0 with %table : tensor<1x64xi64> : !coeff -> !eval
  %2 = rns.stack %1 : (!eval) -> tensor<1x64xi64>
  return %2 : tensor<1x64xi64>
}
