// DEFINE: %{opt} = fhelium-opt %s --split-input-file
// RUN: %{opt} --prepare-operation-operands -o %t
// RUN: FileCheck %s < %t
// RUN: %{opt} --prepare-operation-operands --prepare-operation-operands | diff %t -

!high = !fhe.ciphertext<count = 1, slots = 8, level = 1, scale = 100.0>
!low = !fhe.ciphertext<count = 1, slots = 8, level = 0, scale = 100.0>
!three = !fhe.ciphertext<count = 1, slots = 8, parts = 3, level = 0, scale = 100.0>
module attributes {fhe.parameters = #fhe.parameters<log_n = 6, q = [257, 641], p = [769], levels = [1, 1],
    digits = [1, 1], scales = [100.0, 100.0], insecure = true>} {
  // One key serves each step, at the highest level that uses it.
  // CHECK: material.declare @key.rotate.1 : tensor<13x64xi64> as #fhe.key<step = 1, level = 1>
  // CHECK-NEXT: @table.parameters : tensor<5x3xi64> as #rns.parameters<log_n = 6, primes = [257, 641, 769]>
  // CHECK-NEXT: @key.relinearize : tensor<5x64xi64> as #fhe.key<level = 0>
  // CHECK-NEXT: @key.rotate.2 : tensor<5x64xi64> as #fhe.key<step = 2, level = 0>
  // CHECK-NEXT: @key.rotate.6 : tensor<5x64xi64> as #fhe.key<step = 6, level = 0>
  // CHECK-NEXT: func.func @keys
  // CHECK-NEXT: %0 = material.ref @key.rotate.1
  // CHECK-NEXT: %1 = material.ref @table.parameters
  // CHECK-NEXT: %2 = material.ref @key.relinearize
  // CHECK-NEXT: %3 = material.ref @key.rotate.2
  // CHECK-NEXT: %4 = material.ref @key.rotate.6
  func.func @keys(%x: !high, %y: !low, %z: !three) {
    // CHECK-NEXT: by 1 with(key.rotate.1 = %0 : tensor<13x64xi64>, parameters = %1 : tensor<5x3xi64>) :
    %0 = fhe.rotate %y by 1 : !low
    // CHECK-NEXT: by 9 with(key.rotate.1 = %0 : tensor<13x64xi64>, parameters = %1 : tensor<5x3xi64>) :
    %1 = fhe.rotate %x by 9 : !high
    // CHECK-NEXT: fhe.relinearize %arg2 with(key.relinearize = %2 : tensor<5x64xi64>, parameters = %1 :
    %2 = fhe.relinearize %z : !three -> !low
    // CHECK-NEXT: step 2 with(key.rotate.2 = %3 : tensor<5x64xi64>, parameters = %1 :
    %3 = fhe.rotate_sum %y count 2 step 2 : !low
    // CHECK-NEXT: fhe.linear_transform %arg1 with(key.rotate.1 = %0 : tensor<13x64xi64>, key.rotate.6 = %4 :
    %4 = fhe.linear_transform %y {targets = array<i64: 0, 0>, sources = array<i64: 0, 0>, shifts = array<i64: 1, 6>,
        baby = 8} : (!low) -> !low
    // A full turn switches no key.
    // CHECK-NEXT: fhe.rotate %arg0 by 8 :
    %5 = fhe.rotate %x by 8 : !high
    return
  }
}

// -----

!high = !fhe.ciphertext<count = 1, slots = 8, level = 1, scale = 64100.0>
!low = !fhe.ciphertext<count = 1, slots = 8, level = 0, scale = 100.0>
module attributes {fhe.parameters = #fhe.parameters<log_n = 6, q = [257, 641], p = [769], levels = [1, 1],
    digits = [1, 1], scales = [100.0, 100.0], insecure = true>} {
  material.declare @mine : tensor<13x64xi64> as #fhe.key<step = 1, level = 1>
  // A supplied key stays, and a whole op reads the tables of both directions.
  // CHECK: material.declare @mine
  // CHECK-NEXT: material.declare @table.parameters
  // CHECK-NEXT: material.declare @table.compact.forward_twiddles : tensor<3x64xi64>
  // CHECK-NEXT: material.declare @table.compact.inverse_twiddles : tensor<3x64xi64>
  // CHECK-NEXT: func.func @supplied
  // CHECK: %[[MINE:.*]] = material.ref @mine
  // CHECK-NEXT: with(key.rotate.1 = %[[MINE]] : tensor<13x64xi64>, parameters = %{{[0-9]}} : tensor<5x3xi64>) :
  // CHECK-NEXT: fhe.rescale %{{[0-9]}} with(parameters = {{.*}}, forward_twiddles = {{.*}}, inverse_twiddles =
  func.func @supplied(%x: !high) -> !low {
    %key = material.ref @mine : tensor<13x64xi64>
    %0 = fhe.rotate %x by 1 with(key.rotate.1 = %key : tensor<13x64xi64>) : !high
    %1 = fhe.rescale %0 {rns.schedule = #rns.schedule<family = compact, width = 4>} : !high -> !low
    return %1 : !low
  }
}

// -----

// CHECK: material.declare @table.codec.order.4 : tensor<4xi64> as #fhe.codec<field = "order", slots = 4>
// CHECK-NEXT: material.declare @table.codec.twist.4 : tensor<3x2xf64> as #fhe.codec<field = "twist", slots = 4>
// CHECK-NEXT: material.declare @state.rounding : tensor<5xi64> as #fhe.rounding
// CHECK-NEXT: func.func @codec
// CHECK: fhe.encode %arg0 with(order = %0 : tensor<4xi64>, twist = %1 : tensor<3x2xf64>) {
// CHECK-NEXT: with(order = %0 : tensor<4xi64>, twist = %1 : tensor<3x2xf64>, rounding = %2 : tensor<5xi64>) {
func.func @codec(%p: tensor<1x4xf64>) {
  %0 = fhe.encode %p {scale = 8.0, primes = array<i64: 257>} : tensor<1x4xf64> -> tensor<1x8xi64>
  %1 = fhe.encode %p {scale = 8.0, primes = array<i64: 257>, stochastic} : tensor<1x4xf64> -> tensor<1x8xi64>
  return
}
