// DEFINE: %{select} = fhelium-opt %s --split-input-file --select-ntt-implementations
// RUN: %{select} -o %t
// RUN: FileCheck %s < %t
// Schedules that are there stay, whatever a later run asks for.
// RUN: %{select} --select-ntt-implementations=family=indexed | diff %t -

!coeff = !rns.poly<64, coeff, [257]>
!eval = !rns.poly<64, eval, [257]>

// The built-in profile chooses within each op's constraint. Radix 16 does not fit log N = 6.
// CHECK: module {
// CHECK-NEXT: @table.parameters : tensor<5x1xi64>
// CHECK-NEXT: @table.prepared.forward_twiddles : tensor<1x2x64xi64>
// CHECK-NEXT: @table.compact.forward_twiddles : tensor<1x64xi64>
// CHECK-NEXT: @table.radix8.forward_outer_twiddles : tensor<1x63xi64> {{.*}} radix = 8,
// CHECK-NEXT: @table.radix8.forward_radix_root_powers : tensor<1x8xi64> {{.*}} radix = 8,
// CHECK-NEXT: @table.indexed.inverse_twiddles : tensor<1x6x32xi64>
// CHECK-NEXT: @table.indexed.inverse_even_indices : tensor<6x32xi32>
// CHECK-NEXT: @table.indexed.inverse_odd_indices : tensor<6x32xi32>
// CHECK-NEXT: func.func @constraints
func.func @constraints(%x: !coeff) {
  // CHECK: forward_twiddles = %1 : {{.*}}<family = prepared, width = 16>
  %0 = rns.ntt %x : !coeff -> !eval
  // CHECK-NEXT: forward_twiddles = %2 : {{.*}}<family = compact, width = 16>
  %1 = rns.ntt %x {rns.schedule = #rns.schedule<family = compact>} : !coeff -> !eval
  // CHECK-NEXT: forward_twiddles = %2 : {{.*}}<family = compact, width = 4>
  %2 = rns.ntt %x {rns.schedule = #rns.schedule<family = compact, width = 4>} : !coeff -> !eval
  // CHECK-NEXT: forward_outer_twiddles = %3 : {{.*}} forward_radix_root_powers = %4 : {{.*}}<family = radix, width = 8>
  %3 = rns.ntt %x {rns.schedule = #rns.schedule<family = radix>} : !coeff -> !eval
  // CHECK-NEXT: inverse_even_indices = %6 : {{.*}} inverse_odd_indices = %7 : {{.*}}<family = indexed, width = 2>
  %4 = rns.intt %0 {rns.schedule = #rns.schedule<family = indexed>} : !eval -> !coeff
  // CHECK-NEXT: rns.ntt %arg0 {material.implementation = "mine"} :
  %5 = rns.ntt %x {material.implementation = "mine"} : !coeff -> !eval
  return
}

// -----

// The module's profile replaces the built-in one, and each ring goes by the nearest that was timed.
// CHECK-LABEL: func.func @profile
// CHECK: rns.ntt %arg0 {{.*}}<family = indexed, width = 2>
// CHECK-NEXT: rns.ntt %arg1 {{.*}}<family = compact, width = 4>
module attributes {rns.profile = [
    #rns.timing<family = indexed, width = 2, log_n = 7, time = 5.0>,
    #rns.timing<family = indexed, width = 2, log_n = 12, time = 9.0>,
    #rns.timing<family = compact, width = 4, log_n = 6, time = 7.0>,
    #rns.timing<family = radix, width = 16, log_n = 8, time = 1.0>]} {
  func.func @profile(%x: !rns.poly<64, coeff, [257]>, %y: !rns.poly<2048, coeff, [12289]>) {
    %0 = rns.ntt %x : !rns.poly<64, coeff, [257]> -> !rns.poly<64, eval, [257]>
    %1 = rns.ntt %y : !rns.poly<2048, coeff, [12289]> -> !rns.poly<2048, eval, [12289]>
    return
  }
}

// -----

!coeff = !rns.poly<64, coeff, [257]>
!eval = !rns.poly<64, eval, [257]>

// A supplied table decides the family and the order of the primes. It serves every group width.
// CHECK: material.declare @mine
// CHECK-NEXT: material.declare @table.parameters : {{.*}} primes = [641, 257]>
// CHECK-NEXT: func.func @supplied
// CHECK: %[[MINE:.*]] = material.ref @mine
// CHECK-NEXT: with(forward_twiddles = %[[MINE]] : {{.*}}<family = compact, width = 16>
// CHECK-NEXT: with(forward_twiddles = %[[MINE]] : {{.*}}<family = compact, width = 4>
material.declare @mine : tensor<2x64xi64>
    as #rns.ntt_table<family = compact, field = "forward_twiddles", log_n = 6, primes = [641, 257]>
func.func @supplied(%x: !coeff) {
  %mine = material.ref @mine : tensor<2x64xi64>
  %0 = rns.ntt %x with(forward_twiddles = %mine : tensor<2x64xi64>) : !coeff -> !eval
  %1 = rns.ntt %x with(forward_twiddles = %mine : tensor<2x64xi64>)
      {rns.schedule = #rns.schedule<family = compact, width = 4>} : !coeff -> !eval
  return
}
