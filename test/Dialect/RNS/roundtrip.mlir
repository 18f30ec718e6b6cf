// RUN: fhelium-opt %s --verify-roundtrip | FileCheck %s
// RUN: fhelium-opt %s --emit-bytecode | fhelium-opt | FileCheck %s

// CHECK-DAG: !coeff = !rns.poly<64, coeff, [257, 641]>
// CHECK-DAG: !coeff1 = !rns.poly<64, coeff, [769]>
// CHECK-DAG: !eval = !rns.poly<64, eval, [257, 641]>
!coeff = !rns.poly<64, coeff, [257, 641]>
!other = !rns.poly<64, coeff, [769]>
!eval = !rns.poly<64, eval, [257, 641]>

// CHECK: as #rns.parameters<log_n = 6, primes = [257, 641]>
material.declare @parameters : tensor<5x2xi64> as #rns.parameters<log_n = 6, primes = [257, 641]>
// CHECK-NEXT: as #rns.ntt_table<family = compact, field = "forward_twiddles", log_n = 6, primes = [257, 641]>
material.declare @forward : tensor<2x64xi64>
    as #rns.ntt_table<family = compact, field = "forward_twiddles", log_n = 6, primes = [257, 641]>
// CHECK-NEXT: as #rns.ntt_table<family = radix, field = "inverse_outer_twiddles", radix = 8, log_n = 6, primes = [257]>
material.declare @inverse : tensor<1x63xi64>
    as #rns.ntt_table<family = radix, field = "inverse_outer_twiddles", radix = 8, log_n = 6, primes = [257]>
// CHECK-NEXT: as #rns.conversion<sources = [257], targets = [641], factors = []>
material.declare @up : tensor<2x2xi64> as #rns.conversion<sources = [257], targets = [641], factors = []>
// CHECK-NEXT: as #rns.conversion<sources = [641], targets = [257], factors = [1, 85]>
material.declare @down : tensor<2x2xi64> as #rns.conversion<sources = [641], targets = [257], factors = [1, 85]>
// CHECK-NEXT: as #rns.permutation<log_n = 6, galois = 5>
material.declare @order : tensor<1x64xi32> as #rns.permutation<log_n = 6, galois = 5>

// CHECK-LABEL: func.func @polynomials
func.func @polynomials(%rows: tensor<3x64xi64>, %short: tensor<2x8xi64>, %order: tensor<1x64xi32>) {
  // CHECK-NEXT: %0 = rns.from_integers %arg0[2] : tensor<3x64xi64> -> !coeff
  %0 = rns.from_integers %rows[2] : tensor<3x64xi64> -> !coeff
  // CHECK-NEXT: %1 = rns.load %arg0[1] : tensor<3x64xi64> -> !eval
  %1 = rns.load %rows[1] : tensor<3x64xi64> -> !eval
  // CHECK-NEXT: %2 = rns.load %arg1[0] : tensor<2x8xi64> -> !eval
  %2 = rns.load %short[0] : tensor<2x8xi64> -> !eval
  // CHECK-NEXT: %3 = rns.ntt %0 : !coeff -> !eval
  %3 = rns.ntt %0 : !coeff -> !eval
  // CHECK-NEXT: %4 = rns.add %1, %2 : !eval
  %4 = rns.add %1, %2 : !eval
  // CHECK-NEXT: %5 = rns.sub %3, %4 : !eval
  %5 = rns.sub %3, %4 : !eval
  // CHECK-NEXT: %6 = rns.dot{{ ?}}[%1, %2], [%3, %4] : !eval
  %6 = rns.dot [%1, %2], [%3, %4] : !eval
  // CHECK-NEXT: %7 = rns.scale %6, [256, 0] : !eval
  %7 = rns.scale %6, [256, 0] : !eval
  // CHECK-NEXT: %8 = rns.offset %7, [1, 640] : !eval
  %8 = rns.offset %7, [1, 640] : !eval
  // CHECK-NEXT: %9 = rns.permute %8 by 127 : !eval
  %9 = rns.permute %8 by 127 : !eval
  // CHECK-NEXT: %10 = rns.permute %9 by 5 with(permutation = %arg2 : tensor<1x64xi32>) : !eval
  %10 = rns.permute %9 by 5 with(permutation = %order : tensor<1x64xi32>) : !eval
  // CHECK-NEXT: %11 = rns.intt %10 with(inverse_twiddles = %arg0 : tensor<3x64xi64>) : !eval -> !coeff
  %11 = rns.intt %10 with(inverse_twiddles = %rows : tensor<3x64xi64>) : !eval -> !coeff
  // CHECK-NEXT: %12 = rns.convert %11 : !coeff -> !coeff1
  %12 = rns.convert %11 : !coeff -> !other
  // CHECK-NEXT: %13 = rns.select %12, %11 : (!coeff1, !coeff) -> !coeff
  %13 = rns.select %12, %11 : (!other, !coeff) -> !coeff
  // CHECK-NEXT: %14 = rns.select : () -> !eval
  %14 = rns.select : () -> !eval
  // CHECK-NEXT: rns.stack %12, %14 : (!coeff1, !eval) -> tensor<3x64xi64>
  %15 = rns.stack %12, %14 : (!other, !eval) -> tensor<3x64xi64>
  return
}

module @kernels {
  func.func private @copy(!llvm.ptr, !llvm.ptr)
}

// CHECK-LABEL: func.func @plan
// CHECK-NEXT: %0 = rns.arena : memref<2x64xi64>
// CHECK-NEXT: %1 = rns.scratch : memref<0x64xi64>
// CHECK-NEXT: rns.launch {
// CHECK-NEXT: rns.task {
// CHECK-NEXT: rns.call @kernels::@copy(%0, %arg0) rows [1, 0] words [257, -1] : memref<2x64xi64>, tensor<1x64xi64>
func.func @plan(%x: tensor<1x64xi64>) {
  %arena = rns.arena : memref<2x64xi64>
  %scratch = rns.scratch : memref<0x64xi64>
  rns.launch {
    rns.task {
      rns.call @kernels::@copy(%arena, %x) rows [1, 0] words [257, -1] : memref<2x64xi64>, tensor<1x64xi64>
    }
  }
  return
}

// CHECK: rns.primes = array<i64: 641, 257>
// CHECK-SAME: rns.profile = [#rns.timing<family = radix, width = 8, log_n = 12, time = 2.500000e-01>]
module attributes {rns.primes = array<i64: 641, 257>,
                   rns.profile = [#rns.timing<family = radix, width = 8, log_n = 12, time = 0.25>]} {
  func.func @materials(%x: !coeff, %sampler: !material.handle<"sampler">) {
    // CHECK: rns.ntt %arg0 {rns.schedule = #rns.schedule<family = indexed>} :
    %0 = rns.ntt %x {rns.schedule = #rns.schedule<family = indexed>} : !coeff -> !eval
    // CHECK-NEXT: rns.intt %0 {rns.schedule = #rns.schedule<family = prepared, width = 8>} :
    %1 = rns.intt %0 {rns.schedule = #rns.schedule<family = prepared, width = 8>} : !eval -> !coeff
    // CHECK-NEXT: rns.convert %1 {factors = array<i64: 1, 2, 3>} :
    %2 = rns.convert %1 {factors = array<i64: 1, 2, 3>} : !coeff -> !other
    // CHECK-NEXT: rns.sample "ternary" from %arg1 : !material.handle<"sampler"> -> tensor<1x64xi64>
    %3 = rns.sample "ternary" from %sampler : !material.handle<"sampler"> -> tensor<1x64xi64>
    // CHECK-NEXT: rns.staging : memref<2x64xi64>
    %4 = rns.staging : memref<2x64xi64>
    return
  }
}
