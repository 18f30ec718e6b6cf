// RUN: fhelium-opt %s --canonicalize --cse | FileCheck %s

material.declare @unused : tensor<4xf64>
material.declare @w : tensor<4xf64>
material.declare @sum : tensor<4xf64>

// References are pure. A definition stays, though nothing reads it.
// CHECK-LABEL: func.func @prepare
// CHECK-NEXT: %[[W:.*]] = material.ref @w
// CHECK-NEXT: %[[SUM:.*]] = arith.addf %[[W]], %[[W]]
// CHECK-NEXT: material.define @sum = %[[SUM]]
func.func @prepare() {
  %unused = material.ref @unused : tensor<4xf64>
  %a = material.ref @w : tensor<4xf64>
  %b = material.ref @w : tensor<4xf64>
  %sum = arith.addf %a, %b : tensor<4xf64>
  material.define @sum = %sum : tensor<4xf64>
  return
}
