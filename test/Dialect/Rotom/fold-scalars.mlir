// RUN: fhelium-opt %s --split-input-file --rotom-fold-scalars | FileCheck %s

#k = affine_map<(i, k) -> (k)>
#ik = affine_map<(i, k) -> (i, k)>
material.declare @w : tensor<3x4xf64>

// Facts about the old weight go.
// CHECK-LABEL: @before_and_after
// CHECK-NEXT: %[[W:.*]] = material.ref @w
// CHECK-NEXT: %[[HALF:.*]] = arith.constant dense<5.000000e-01> : tensor<3x4xf64>
// CHECK-NEXT: %[[W1:.*]] = arith.mulf %[[W]], %[[HALF]]
// CHECK-NEXT: %[[TENTH:.*]] = arith.constant dense<1.000000e-01> : tensor<3x4xf64>
// CHECK-NEXT: %[[W2:.*]] = arith.mulf %[[W1]], %[[TENTH]]
// CHECK-NEXT: %[[Y:.*]] = rotom.linear %arg0 at {{.*}} times %[[W2]] at {{.*}} over [4] : tensor<4xf64>
// CHECK-NEXT: return %[[Y]]
func.func @before_and_after(%x: tensor<4xf64> {secret.secret}) -> tensor<3xf64> {
  %w = material.ref @w : tensor<3x4xf64>
  %half = arith.constant dense<0.5> : tensor<4xf64>
  %tenth = arith.constant dense<0.1> : tensor<3xf64>
  %0 = arith.mulf %half, %x : tensor<4xf64>
  %1 = rotom.linear %0 at #k times %w at #ik : tensor<3x4xf64> over [4]
      {gain = #material.gain<rows = 4.0, spectral = 2.0>, material.magnitude = #material.magnitude<2.0>}
      : tensor<4xf64> -> tensor<3xf64>
  %2 = arith.mulf %1, %tenth : tensor<3xf64>
  return %2 : tensor<3xf64>
}

// -----

#same = affine_map<(i) -> (i)>
!t = tensor<2xf64>

// CHECK-LABEL: @factors_that_stay
func.func @factors_that_stay(%x: !t {secret.secret}) -> (!t, !t, !t, !t) {
  %half = arith.constant dense<0.5> : !t
  %w = arith.constant dense<[0.5, 0.25]> : !t

  // The unscaled value is needed too.
  // CHECK: %[[SHARED:.*]] = rotom.linear %arg0
  // CHECK-NEXT: arith.mulf %[[SHARED]],
  %shared = rotom.linear %x at #same times %w at #same : !t : !t -> !t
  %0 = arith.mulf %shared, %half : !t

  // There is no weight.
  // CHECK-NEXT: %[[GATHER:.*]] = rotom.linear %arg0
  // CHECK-NEXT: arith.mulf %[[GATHER]],
  %gather = rotom.linear %x at affine_map<(i) -> (1 - i)> : !t -> !t
  %1 = arith.mulf %gather, %half : !t

  // The factor is not one number.
  // CHECK-NEXT: %[[WEIGHTED:.*]] = rotom.linear %arg0
  // CHECK-NEXT: arith.mulf %[[WEIGHTED]],
  %weighted = rotom.linear %x at #same times %w at #same : !t : !t -> !t
  %2 = arith.mulf %weighted, %w : !t
  return %shared, %0, %1, %2 : !t, !t, !t, !t
}

// -----

#k = affine_map<(i, k) -> (k)>
#ik = affine_map<(i, k) -> (i, k)>
!t = tensor<4xf64>
material.declare @w : tensor<4x4xf64>
material.declare @b : !t

// The weight, the bias and the shallower branch take the factor, and so does the range.
// CHECK-LABEL: @through_a_residual
// CHECK: %[[W:.*]] = arith.mulf %{{.*}} : tensor<4x4xf64>
// CHECK: %[[Y:.*]] = rotom.linear %arg0 at {{.*}} times %[[W]]
// CHECK: %[[B:.*]] = arith.mulf
// CHECK: %[[BIASED:.*]] = arith.addf %[[Y]], %[[B]]
// CHECK: %[[X:.*]] = arith.mulf %arg0
// CHECK: %[[SUM:.*]] = arith.addf %[[BIASED]], %[[X]] {material.range = #material.range<-4.{{0*}}e+00, 1.{{0*}}e+00>}
// CHECK-NEXT: return %[[SUM]]
func.func @through_a_residual(%x: !t {secret.secret}) -> !t {
  %w = material.ref @w : tensor<4x4xf64>
  %b = material.ref @b : !t
  %factor = arith.constant dense<-0.5> : !t
  %0 = rotom.linear %x at #k times %w at #ik : tensor<4x4xf64> over [4] : !t -> !t
  %1 = arith.addf %0, %b : !t
  %2 = arith.addf %1, %x {material.range = #material.range<-2.0, 8.0>} : !t
  %3 = arith.mulf %2, %factor : !t
  return %3 : !t
}
