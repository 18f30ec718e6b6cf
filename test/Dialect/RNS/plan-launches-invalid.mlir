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
material.declare @table : tensor<1x64xi32> as #rns.permutation<log_n = 6, galois = 3>
func.func @table_of_another_exponent(%x: tensor<1x64xi64>) -> tensor<1x64xi64> {
  %table = material.ref @table : tensor<1x64xi32>
  %0 = rns.load %x[0] : tensor<1x64xi64> -> !eval
  // expected-error @+1 {{needs its operand permutation to be 'tensor<1x64xi32>' as #rns.permutation<log_n = 6, galois = 5>}}
  %1 = rns.permute %0 by 5 with(permutation = %table : tensor<1x64xi32>) : !eval
  %2 = rns.stack %1 : (!eval) -> tensor<1x64xi64>
  return %2 : tensor<1x64xi64>
}

// -----

!eval = !rns.poly<64, eval, [257]>
material.declare @table : tensor<1x32xi32>
func.func @short_table(%x: tensor<1x64xi64>) -> tensor<1x64xi64> {
  %table = material.ref @table : tensor<1x32xi32>
  %0 = rns.load %x[0] : tensor<1x64xi64> -> !eval
  // expected-error @+1 {{'rns.permute' needs its operand permutation to be 'tensor<1x64xi32>'}}
  %1 = rns.permute %0 by 5 with(permutation = %table : tensor<1x32xi32>) : !eval
  %2 = rns.stack %1 : (!eval) -> tensor<1x64xi64>
  return %2 : tensor<1x64xi64>
}

// -----

!coeff = !rns.poly<64, coeff, [257]>
func.func @no_conversion(%x: tensor<1x64xi64>) -> tensor<1x64xi64> {
  %0 = rns.load %x[0] : tensor<1x64xi64> -> !coeff
  // expected-error @+1 {{'rns.convert' lacks the operand conversion; run --prepare-operation-operands}}
  %1 = rns.convert %0 : !coeff -> !rns.poly<64, coeff, [641]>
  %2 = rns.stack %1 : (!rns.poly<64, coeff, [641]>) -> tensor<1x64xi64>
  return %2 : tensor<1x64xi64>
}

// -----

!coeff = !rns.poly<64, coeff, [257]>
!eval = !rns.poly<64, eval, [257]>
func.func @no_schedule(%x: tensor<1x64xi64>) -> tensor<1x64xi64> {
  %0 = rns.load %x[0] : tensor<1x64xi64> -> !eval
  // expected-error @+1 {{'rns.intt' has no schedule for its ring; run --select-ntt-implementations}}
  %1 = rns.intt %0 : !eval -> !coeff
  %2 = rns.stack %1 : (!coeff) -> tensor<1x64xi64>
  return %2 : tensor<1x64xi64>
}

// -----

!coeff = !rns.poly<64, coeff, [257]>
!eval = !rns.poly<64, eval, [257]>
func.func @no_width(%x: tensor<1x64xi64>) -> tensor<1x64xi64> {
  %0 = rns.load %x[0] : tensor<1x64xi64> -> !coeff
  // expected-error @+1 {{'rns.ntt' has no schedule for its ring}}
  %1 = rns.ntt %0 {rns.schedule = #rns.schedule<family = compact>} : !coeff -> !eval
  %2 = rns.stack %1 : (!eval) -> tensor<1x64xi64>
  return %2 : tensor<1x64xi64>
}

// -----

!coeff = !rns.poly<64, coeff, [257]>
!eval = !rns.poly<64, eval, [257]>
func.func @radix_that_does_not_fit(%x: tensor<1x64xi64>) -> tensor<1x64xi64> {
  %0 = rns.load %x[0] : tensor<1x64xi64> -> !coeff
  // expected-error @+1 {{'rns.ntt' has no schedule for its ring}}
  %1 = rns.ntt %0 {rns.schedule = #rns.schedule<family = radix, width = 16>} : !coeff -> !eval
  %2 = rns.stack %1 : (!eval) -> tensor<1x64xi64>
  return %2 : tensor<1x64xi64>
}

// -----

!coeff = !rns.poly<64, coeff, [257]>
!eval = !rns.poly<64, eval, [257]>
material.declare @p : tensor<5x1xi64> as #rns.parameters<log_n = 6, primes = [641]>
func.func @parameters_of_other_primes(%x: tensor<1x64xi64>) -> tensor<1x64xi64> {
  %p = material.ref @p : tensor<5x1xi64>
  %0 = rns.load %x[0] : tensor<1x64xi64> -> !coeff
  // expected-error @+1 {{'rns.ntt' has no described parameters that cover its ring and its primes}}
  %1 = rns.ntt %0 with(parameters = %p : tensor<5x1xi64>)
      {rns.schedule = #rns.schedule<family = compact, width = 4>} : !coeff -> !eval
  %2 = rns.stack %1 : (!eval) -> tensor<1x64xi64>
  return %2 : tensor<1x64xi64>
}

// -----

!coeff = !rns.poly<64, coeff, [257]>
!eval = !rns.poly<64, eval, [257]>
material.declare @p : tensor<5x1xi64> as #rns.parameters<log_n = 6, primes = [257]>
func.func @no_table(%x: tensor<1x64xi64>) -> tensor<1x64xi64> {
  %p = material.ref @p : tensor<5x1xi64>
  %0 = rns.load %x[0] : tensor<1x64xi64> -> !eval
  // expected-error @+1 {{'rns.intt' lacks the operand inverse_twiddles; run --prepare-operation-operands}}
  %1 = rns.intt %0 with(parameters = %p : tensor<5x1xi64>)
      {rns.schedule = #rns.schedule<family = compact, width = 4>} : !eval -> !coeff
  %2 = rns.stack %1 : (!coeff) -> tensor<1x64xi64>
  return %2 : tensor<1x64xi64>
}

// -----

!coeff = !rns.poly<64, coeff, [257]>
!eval = !rns.poly<64, eval, [257]>
material.declare @p : tensor<5x1xi64> as #rns.parameters<log_n = 6, primes = [257]>
material.declare @table : tensor<1x64xi64>
    as #rns.ntt_table<family = compact, field = "inverse_twiddles", log_n = 6, primes = [257]>
func.func @table_of_another_direction(%x: tensor<1x64xi64>) -> tensor<1x64xi64> {
  %p = material.ref @p : tensor<5x1xi64>
  %table = material.ref @table : tensor<1x64xi64>
  %0 = rns.load %x[0] : tensor<1x64xi64> -> !coeff
  // expected-error @+1 {{needs its operand forward_twiddles to be 'tensor<1x64xi64>' as #rns.ntt_table<family = compact, field = "forward_twiddles"}}
  %1 = rns.ntt %0 with(parameters = %p : tensor<5x1xi64>, forward_twiddles = %table : tensor<1x64xi64>)
      {rns.schedule = #rns.schedule<family = compact, width = 4>} : !coeff -> !eval
  %2 = rns.stack %1 : (!eval) -> tensor<1x64xi64>
  return %2 : tensor<1x64xi64>
}

// -----

!coeff = !rns.poly<64, coeff, [257]>
!eval = !rns.poly<64, eval, [257]>
material.declare @p : tensor<5x1xi64> as #rns.parameters<log_n = 6, primes = [257]>
material.declare @table : tensor<1x32xi64>
func.func @short_twiddles(%x: tensor<1x64xi64>) -> tensor<1x64xi64> {
  %p = material.ref @p : tensor<5x1xi64>
  %table = material.ref @table : tensor<1x32xi64>
  %0 = rns.load %x[0] : tensor<1x64xi64> -> !coeff
  // expected-error @+1 {{'rns.ntt' needs its operand forward_twiddles to be 'tensor<1x64xi64>'}}
  %1 = rns.ntt %0 with(parameters = %p : tensor<5x1xi64>, forward_twiddles = %table : tensor<1x32xi64>)
      {rns.schedule = #rns.schedule<family = compact, width = 4>} : !coeff -> !eval
  %2 = rns.stack %1 : (!eval) -> tensor<1x64xi64>
  return %2 : tensor<1x64xi64>
}

// -----

!eval = !rns.poly<64, eval, [257]>
func.func @deferred(%x: tensor<1x64xi64>) -> tensor<1x64xi64> {
  %0 = rns.load %x[0] : tensor<1x64xi64> -> !eval
  // expected-error @+1 {{the implementation "mine" has not taken over 'rns.add': it has deferred, or its operands were never prepared}}
  %1 = rns.add %0, %0 {material.implementation = "mine"} : !eval
  %2 = rns.stack %1 : (!eval) -> tensor<1x64xi64>
  return %2 : tensor<1x64xi64>
}

// -----

!eval = !rns.poly<64, eval, [257]>
func.func @rows_without_primes() -> tensor<1x64xi64> {
  // expected-error @+1 {{an implementation gives a polynomial, or rows with their primes}}
  %0 = material.invoke "mine" for "op"() {settings = {}, signature = () -> ()} : () -> tensor<1x64xi64>
  %1 = rns.load %0[0] : tensor<1x64xi64> -> !eval
  %2 = rns.stack %1 : (!eval) -> tensor<1x64xi64>
  return %2 : tensor<1x64xi64>
}
