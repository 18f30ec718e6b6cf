// DEFINE: %{opt} = fhelium-opt %s --split-input-file
// RUN: %{opt} --prepare-operation-operands -o %t
// RUN: FileCheck %s < %t
// RUN: %{opt} --prepare-operation-operands --prepare-operation-operands | diff %t -

!q = !rns.poly<64, coeff, [257, 641]>
!p = !rns.poly<64, coeff, [769]>

// Conversions have tables of their own, and need no schedule.
// CHECK: module {
// CHECK-NEXT: @table.mod_up : tensor<4x2xi64> as #rns.conversion<sources = [257, 641], targets = [769], factors = []>
// CHECK-NEXT: @table.mod_down : tensor<3x2xi64>
// CHECK-SAME: as #rns.conversion<sources = [769], targets = [257, 641], factors = [1, 2, 3]>
// CHECK-NEXT: @table.mod_down_0 : {{.*}} factors = [1, 2, 4]>
// CHECK-NEXT: func.func @conversions
// CHECK: rns.convert %arg0 with(conversion = %0 : tensor<4x2xi64>) :
// CHECK-NEXT: rns.convert %arg0 with(conversion = %0 : tensor<4x2xi64>) :
// CHECK-NEXT: rns.convert %arg1 with(conversion = %1 : tensor<3x2xi64>) {
// CHECK-NEXT: rns.convert %arg1 with(conversion = %2 : tensor<3x2xi64>) {
func.func @conversions(%x: !q, %y: !p) {
  %0 = rns.convert %x : !q -> !p
  %1 = rns.convert %x : !q -> !p
  %2 = rns.convert %y {factors = array<i64: 1, 2, 3>} : !p -> !q
  %3 = rns.convert %y {factors = array<i64: 1, 2, 4>} : !p -> !q
  return
}

// -----

!a = !rns.poly<64, coeff, [257, 641]>
!b = !rns.poly<64, coeff, [641, 769]>
!A = !rns.poly<64, eval, [257, 641]>
!B = !rns.poly<64, eval, [641, 769]>
#compact = #rns.schedule<family = compact, width = 8>

// Transforms share tables over all the primes that they use, and permutations one for each exponent.
// CHECK: module {
// CHECK-NEXT: @table.parameters : tensor<5x3xi64> as #rns.parameters<log_n = 6, primes = [257, 641, 769]>
// CHECK-NEXT: @table.compact.forward_twiddles : tensor<3x64xi64>
// CHECK-SAME: as #rns.ntt_table<family = compact, field = "forward_twiddles", log_n = 6, primes = [257, 641, 769]>
// CHECK-NEXT: @table.permute.5 : tensor<1x64xi32> as #rns.permutation<log_n = 6, galois = 5>
// CHECK-NEXT: @table.permute.3 : tensor<1x64xi32> as #rns.permutation<log_n = 6, galois = 3>
// CHECK-NEXT: @table.compact.inverse_twiddles : tensor<3x64xi64>
// CHECK-NEXT: func.func @transforms
func.func @transforms(%a: !a, %b: !b) {
  // CHECK: rns.ntt %arg0 with(parameters = %0 : tensor<5x3xi64>, forward_twiddles = %1 : tensor<3x64xi64>)
  // CHECK-NEXT: rns.ntt %arg1 with(parameters = %0 : tensor<5x3xi64>, forward_twiddles = %1 : tensor<3x64xi64>)
  %0 = rns.ntt %a {rns.schedule = #compact} : !a -> !A
  %1 = rns.ntt %b {rns.schedule = #compact} : !b -> !B
  // CHECK-NEXT: by 5 with(permutation = %2 :
  // CHECK-NEXT: by 5 with(permutation = %2 :
  // CHECK-NEXT: by 3 with(permutation = %3 :
  %2 = rns.permute %0 by 5 : !A
  %3 = rns.permute %1 by 5 : !B
  %4 = rns.permute %3 by 3 : !B
  // CHECK-NEXT: rns.intt %{{[0-9]+}} with(parameters = %0 : tensor<5x3xi64>, inverse_twiddles = %4 : tensor<3x64xi64>)
  %5 = rns.intt %4 {rns.schedule = #compact} : !B -> !b
  return
}

// -----

// The module's primes order the tables, unless they leave out one that the op uses.
// CHECK: material.declare @table.parameters : {{.*}} primes = [769, 257]>
// CHECK-NEXT: material.declare @table.parameters_0 : {{.*}} primes = [257, 641]>
module attributes {rns.primes = array<i64: 769, 257>} {
  func.func @ordered(%x: !rns.poly<64, coeff, [257]>, %y: !rns.poly<64, coeff, [641]>) {
    %0 = rns.ntt %x : !rns.poly<64, coeff, [257]> -> !rns.poly<64, eval, [257]>
    %1 = rns.ntt %y : !rns.poly<64, coeff, [641]> -> !rns.poly<64, eval, [641]>
    return
  }
}

// -----

!eval = !rns.poly<64, eval, [257]>

// A name that is taken stays with its owner. A description that fits is shared, whatever its name.
// CHECK: module {
// CHECK-NEXT: material.declare @table.permute.3 : tensor<1x64xi32>{{$}}
// CHECK-NEXT: func.func private @table.permute.5()
// CHECK-NEXT: material.declare @seven
// CHECK-NEXT: material.declare @[[THREE:table.permute.3_[0-9]]] : {{.*}} galois = 3>
// CHECK-NEXT: material.declare @[[FIVE:table.permute.5_[0-9]]] : {{.*}} galois = 5>
// CHECK-NEXT: func.func @symbols
// CHECK-DAG: %[[T3:.*]] = material.ref @[[THREE]] :
// CHECK-DAG: %[[T5:.*]] = material.ref @[[FIVE]] :
// CHECK-DAG: %[[T7:.*]] = material.ref @seven :
// CHECK: by 3 with(permutation = %[[T3]] :
// CHECK-NEXT: by 5 with(permutation = %[[T5]] :
// CHECK-NEXT: by 7 with(permutation = %[[T7]] :
// CHECK-NEXT: by 9 with(permutation = %arg1 : tensor<1x64xi32>) :
// CHECK-NEXT: return
material.declare @table.permute.3 : tensor<1x64xi32>
func.func private @table.permute.5()
material.declare @seven : tensor<1x64xi32> as #rns.permutation<log_n = 6, galois = 7>
func.func @symbols(%x: !eval, %own: tensor<1x64xi32>) {
  %0 = rns.permute %x by 3 : !eval
  %1 = rns.permute %x by 5 : !eval
  %2 = rns.permute %x by 7 : !eval
  %3 = rns.permute %x by 9 with(permutation = %own : tensor<1x64xi32>) : !eval
  %late = material.ref @seven : tensor<1x64xi32>
  return
}
