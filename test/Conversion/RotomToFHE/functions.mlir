// RUN: fhelium-opt %s --split-input-file --rotom-assign-layouts=slots=8 --convert-rotom-to-fhe | FileCheck %s

// CHECK-LABEL: @proven
// CHECK-NOT:  fhe.guard
// CHECK:      %[[U:.*]] = fhe.confine %arg0 slack 5.0{{0*}}e-02
// CHECK-NEXT: %[[P:.*]] = fhe.chebyshev %[[U]] [2.5{{.*}}, -7.5{{.*}}]
// CHECK-NEXT: return %[[P]] :
func.func @proven(%x: tensor<4xf64> {secret.secret, material.range = #material.range<-0.9, 0.9>}) -> tensor<4xf64> {
  %y = rotom.function %x : tensor<4xf64> attributes {fit = #rotom.fit<low = -2, high = 2, method = "series",
      degree = 2, depth = 2, error = 0.1, share = 0.1, slack = 0.05, guarded = false>} {
  ^bb0(%a: f64):
    %r = math.cos %a : f64
    rotom.yield %r
  } as {
  ^bb0(%u: f64):
    %r = rotom.chebyshev %u [0.25, 0.0, -0.75]
    rotom.yield %r
  }
  return %y : tensor<4xf64>
}

// -----

// The operand is returned too, and the empty slot gets back its zero.
// CHECK-LABEL: @guarded
// CHECK-SAME: fhe.guard = #fhe.guard<low = -2{{.*}}, high = 2{{.*}}, reach = 1.00000095
// CHECK: %[[P:.*]] = fhe.chebyshev
// CHECK: %[[LESS:.*]] = fhe.add_scalar %[[P]], -1.0
// CHECK: %[[Y:.*]] = fhe.add_plain %[[LESS]]
// CHECK: return %[[Y]], %arg0
func.func @guarded(%x: tensor<3xf64> {secret.secret, material.range = #material.range<-9.0, 9.0>}) -> tensor<3xf64> {
  %y = rotom.function %x : tensor<3xf64> attributes {fit = #rotom.fit<low = -2, high = 2, method = "series",
      degree = 2, depth = 2, error = 0.1, share = 0.1, slack = 0.05, guarded = true>} {
  ^bb0(%a: f64):
    %r = math.cos %a : f64
    rotom.yield %r
  } as {
  ^bb0(%u: f64):
    %r = rotom.chebyshev %u [0.25, 0.0, -0.75]
    rotom.yield %r
  }
  return %y : tensor<3xf64>
}
