// RUN: fhelium-opt %s --convert-fhe-to-rns --mlir-print-local-scope | FileCheck %s --check-prefix=BARE
// RUN: fhelium-opt %s --convert-fhe-to-rns=stochastic-rounding | FileCheck %s --check-prefix=STOCHASTIC
// RUN: fhelium-opt %s --select-ntt-implementations --convert-fhe-to-rns --prepare-operation-operands | FileCheck %s

// Without tables, the transforms receive the constraint alone.
// BARE: rns.intt %{{[0-9]+}} {rns.schedule = #rns.schedule<family = compact>} :
// BARE: rns.ntt %{{[0-9]+}} {rns.schedule = #rns.schedule<family = indexed>} :
// BARE: fhe.encode {{.*}} : f64} :
// STOCHASTIC: fhe.encode {{.*}} : f64, stochastic} :

!high = !fhe.ciphertext<count = 1, slots = 8, level = 1, scale = 64100.0>
!low = !fhe.ciphertext<count = 1, slots = 8, level = 0, scale = 100.0>
module attributes {fhe.parameters = #fhe.parameters<log_n = 6, q = [257, 641], p = [769], levels = [1, 1],
    digits = [2], scales = [100.0, 100.0], insecure = true>} {
  material.declare @mine : tensor<7x64xi64> as #fhe.key<step = 1, level = 1>
  // CHECK-NOT: @key.rotate
  // CHECK: func.func @main
  // CHECK-DAG: %[[UP:.*]] = material.ref @table.mod_up
  // CHECK-DAG: %[[DOWN:.*]] = material.ref @table.mod_down

  // The ModUp runs under the rotation's schedule, and each transform receives the tables of its direction.
  // CHECK: %[[INVERSE:.*]] = material.ref @table.compact.inverse_twiddles
  // CHECK-NEXT: rns.intt {{.*}}xi64>, inverse_twiddles = %[[INVERSE]] : tensor<3x64xi64>) {{.*}}<family = compact, width = 16>
  // CHECK-NEXT: rns.convert %{{[0-9]+}} with(conversion = %[[UP]] : tensor<4x2xi64>) :
  // CHECK-NEXT: %[[FORWARD:.*]] = material.ref @table.compact.forward_twiddles
  // CHECK-NEXT: rns.ntt {{.*}} forward_twiddles = %[[FORWARD]] : tensor<3x64xi64>) {{.*}}<family = compact, width = 16>
  // CHECK: %[[KEY:.*]] = material.ref @mine
  // CHECK-NEXT: rns.load %[[KEY]][0]

  // The ModDown has waited, and runs under the schedule of the rescale.
  // CHECK: rns.intt {{.*}} inverse_odd_indices = {{.*}}<family = indexed, width = 2>
  // CHECK-NEXT: rns.convert %{{[0-9]+}} with(conversion = %[[DOWN]] : tensor<4x2xi64>) {factors =
  // CHECK: rns.ntt {{.*}} forward_odd_indices = {{.*}}<family = indexed, width = 2>
  // CHECK-NOT: family = compact
  // CHECK: return
  func.func @main(%x: !high) -> !low {
    %key = material.ref @mine : tensor<7x64xi64>
    %0 = fhe.rotate %x by 1 with(key.rotate.1 = %key : tensor<7x64xi64>)
        {rns.schedule = #rns.schedule<family = compact>} : !high
    %1 = fhe.rescale %0 {rns.schedule = #rns.schedule<family = indexed>} : !high -> !low
    %p = arith.constant dense<0.5> : tensor<1x8xf64>
    %2 = fhe.add_plain %1, %p : !low, tensor<1x8xf64>
    return %2 : !low
  }
}
