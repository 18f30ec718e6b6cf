// RUN: fhelium-opt %s --prepare-operation-operands --rns-plan-launches | FileCheck %s

!eval = !rns.poly<64, eval, [257]>
!rows = tensor<1x64xi64>
!sampler = !material.handle<"sampler">

// Draws and implementations keep their order, even those that nothing reads. Polynomials reach them as rows.
// CHECK-LABEL: func.func @main
// CHECK: %[[STAGED:.*]] = rns.staging : memref<1x64xi64>
// CHECK-NOT: rns.launch
// CHECK: rns.sample "error"
// CHECK-NEXT: rns.launch {
// CHECK: rns.call @kernels::@{{[a-z0-9_]+}}(%[[STAGED]],
// CHECK-NOT: rns.call
// CHECK: %[[RESULT:.*]] = material.invoke "mine" for "rns.scale"(%[[STAGED]]) {primes = array<i64: 257>,
// CHECK-SAME: signature = (!eval) -> !eval} : (memref<1x64xi64>) -> tensor<1x64xi64>
// CHECK-NEXT: rns.sample "uniform"
// CHECK-NEXT: rns.launch {
// CHECK-NEXT: rns.task {
// CHECK-NEXT: rns.call @kernels::@{{[a-z0-9_]+}}(%arg1, %[[RESULT]], %arg0)
func.func @main(%x: !rows) -> !rows {
  %sampler = material.resource "sampler" : !sampler
  %noise = rns.sample "error" from %sampler : !sampler -> !rows
  %a = rns.load %x[0] : !rows -> !eval
  %b = rns.from_integers %noise[0] : !rows -> !eval
  %0 = rns.add %a, %b : !eval
  %1 = rns.scale %0, [3] {material.implementation = "mine", material.needs = []} : !eval
  %unused = rns.sample "uniform" from %sampler : !sampler -> !rows
  %2 = rns.add %1, %a : !eval
  %3 = rns.stack %2 : (!eval) -> !rows
  return %3 : !rows
}
