// DEFINE: %{prepare} = fhelium-opt %s --prepare-operation-operands
// DEFINE: %{lower} = %{prepare} --convert-fhe-to-rns --prepare-operation-operands
// RUN: %{prepare} -o %t
// RUN: FileCheck %s < %t
// RUN: fhelium-opt %t --prepare-operation-operands --select-ntt-implementations | diff %t -
// RUN: %{lower} | FileCheck %s --check-prefix=RNS
// RUN: %{lower} --rns-plan-launches | FileCheck %s --check-prefix=PLAN

!ct = !fhe.ciphertext<count = 1, slots = 8, level = 0, scale = 100.0>
#existing = #material.need<name = "weight", symbol = "w", operand_type = tensor<2xf64>>
#clash = #material.need<name = "other", symbol = "w", operand_type = tensor<3xf64>>
#described = #material.need<name = "lut", symbol = "lut", operand_type = tensor<4xi64>, description = "sines", label = "L">
#renamed = #material.need<name = "again", symbol = "unused", operand_type = tensor<4xi64>, description = "sines", label = "L">
#handle = #material.need<name = "group", symbol = "world", operand_type = !material.handle<"group">>
#supplied = #material.need<name = "own", symbol = "unused", operand_type = tensor<2xf64>>

module attributes {fhe.parameters = #fhe.parameters<log_n = 6, q = [257], p = [769], levels = [1],
    digits = [1], scales = [100.0], insecure = true>} {
  // CHECK: material.declare @w : tensor<2xf64>
  // CHECK-NEXT: material.declare @w_0 : tensor<3xf64>
  // CHECK-NEXT: material.declare @lut : tensor<4xi64> as "sines" {label = "L"}
  // CHECK-NEXT: func.func @main
  material.declare @w : tensor<2xf64>

  // CHECK-DAG: %[[W:.*]] = material.ref @w :
  // CHECK-DAG: %[[OTHER:.*]] = material.ref @w_0 :
  // CHECK-DAG: %[[LUT:.*]] = material.ref @lut :
  // CHECK-DAG: %[[GROUP:.*]] = material.resource "world" : !material.handle<"group">
  // CHECK: %[[SUM:.*]] = fhe.add
  // CHECK-NEXT: %[[FIRST:.*]] = material.invoke "first" for "fhe.rotate"(%[[SUM]]) with(own = %[[W]] : tensor<2xf64>,
  // CHECK-SAME: weight = %[[W]] : tensor<2xf64>, other = %[[OTHER]] : tensor<3xf64>, lut = %[[LUT]] : tensor<4xi64>)
  // CHECK-SAME: {settings = {step = 3 : i64}, signature = (!ct) -> !ct} : (!ct) -> !ct
  // CHECK: material.invoke "second" for "fhe.add_plain"(%[[FIRST]], %cst)
  // CHECK-SAME: with(again = %[[LUT]] : tensor<4xi64>, group = %[[GROUP]] : !material.handle<"group">)

  // Ciphertexts become rows, and public inputs materials. The signature remembers what they were.
  // RNS: %[[ROWS:.*]] = rns.stack
  // RNS: %[[FIRST:.*]] = material.invoke "first" for "fhe.rotate"(%[[ROWS]]) with(own =
  // RNS-SAME: {primes = array<i64: 257>, settings = {step = 3 : i64}, signature = (!ct) -> !ct}
  // RNS-SAME: : (tensor<2x64xi64>) -> tensor<2x64xi64>
  // RNS-NEXT: rns.load %[[FIRST]][0]
  // RNS-NEXT: rns.load %[[FIRST]][1]
  // RNS: %[[PLAIN:.*]] = material.ref @plaintext.0 : tensor<1x8xf64>
  // RNS: material.invoke "second" for "fhe.add_plain"(%{{[0-9]+}}, %[[PLAIN]])
  // RNS: func.func private @prepare
  // RNS: material.define @plaintext.0 = %cst

  // Each implementation runs after the launch that stages its input, and before the one that reads its result.
  // PLAN: %[[IN:.*]] = rns.staging : memref<2x64xi64>
  // PLAN: %[[BETWEEN:.*]] = rns.staging : memref<2x64xi64>
  // PLAN: rns.launch
  // PLAN-COUNT-2: rns.call @kernels::@{{[a-z0-9_]+}}(%[[IN]], %arg0
  // PLAN-NOT: rns.call
  // PLAN: %[[FIRST:.*]] = material.invoke "first" for "fhe.rotate"(%[[IN]])
  // PLAN-NEXT: rns.launch
  // PLAN-COUNT-2: rns.call @kernels::@{{[a-z0-9_]+}}(%[[BETWEEN]], %[[FIRST]])
  // PLAN-NOT: rns.call
  // PLAN: %[[SECOND:.*]] = material.invoke "second" for "fhe.add_plain"(%[[BETWEEN]],
  // PLAN-NEXT: rns.launch
  // PLAN-COUNT-2: rns.call @kernels::@{{[a-z0-9_]+}}(%arg1, %[[SECOND]])
  func.func @main(%x: !ct) -> !ct {
    %w = material.ref @w : tensor<2xf64>
    %0 = fhe.add %x, %x : (!ct, !ct) -> !ct
    %1 = fhe.rotate %0 by 3 with(own = %w : tensor<2xf64>)
        {material.implementation = "first", material.needs = [#supplied, #existing, #clash, #described]} : !ct
    %p = arith.constant dense<0.5> : tensor<1x8xf64>
    %2 = fhe.add_plain %1, %p {material.implementation = "second", material.needs = [#renamed, #handle]}
        : !ct, tensor<1x8xf64>
    return %2 : !ct
  }
}
