// RUN: fhelium-opt %s --split-input-file --convert-rotom-to-fhe --canonicalize | FileCheck %s

!t = tensor<4xf64, #rotom.layout<n = 4, dims = [[0:4]]>>

// A square matrix has one diagonal per shift. Its largest row sums to 9, and its largest column to 4.
// CHECK-LABEL: @matvec
// CHECK: %[[DIAGONALS:.*]] = rotom.diagonals {{.*}} {baby = [[BABY:[0-9]+]] : i64, {{.*}} -> tensor<4x4xf64>
// CHECK-NEXT: fhe.linear_transform %arg0, %[[DIAGONALS]] {baby = [[BABY]] : i64,
// CHECK-SAME: gain = #material.gain<rows = 9.000000e+00, spectral = 6.000000e+00>, shifts = array<i64: 0, 1, 2, 3>
// CHECK-NEXT: return
func.func @matvec(%x: !t) -> !t {
  %w = arith.constant dense<[[3.0, -3.0, 2.0, 1.0], [1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 1.0]]>
      : tensor<4x4xf64>
  %0 = rotom.linear %x at affine_map<(i, k) -> (k)> times %w at affine_map<(i, k) -> (i, k)> : tensor<4x4xf64>
      over [4] : !t -> !t
  return %0 : !t
}

// -----

!long = tensor<8xf64, #rotom.layout<n = 8, dims = [[0:8]]>>
!short = tensor<2xf64, #rotom.layout<n = 8, dims = [[R:4], [0:2]]>>
material.declare @w : tensor<2x8xf64>

// A wide matrix has a diagonal per row, and then a sum over the copies, which takes its share of the gain.
// CHECK-LABEL: @wide_matvec
// CHECK: rotom.diagonals {{.*}} -> tensor<2x8xf64>
// CHECK-NEXT: %[[PARTIAL:.*]] = fhe.linear_transform
// CHECK-SAME: gain = #material.gain<rows = 2.000000e+00, spectral = 1.500000e+00>, shifts = array<i64: 0, 1>
// CHECK-NEXT: fhe.rotate_sum %[[PARTIAL]] count 4 step 2
func.func @wide_matvec(%x: !long) -> !short {
  %w = material.ref @w : tensor<2x8xf64>
  %0 = rotom.linear %x at affine_map<(i, k) -> (k)> times %w at affine_map<(i, k) -> (i, k)> : tensor<2x8xf64>
      over [8] {gain = #material.gain<rows = 8.0, spectral = 3.0>} : !long -> !short
  return %0 : !short
}

// -----

!t = tensor<8xf64, #rotom.layout<n = 8, dims = [[0:8]]>>
!total = tensor<f64, #rotom.layout<n = 8, dims = [[R:8]]>>

// A roll and a whole sum need no mask, and so no level. A shift that brings in zeros needs one.
// CHECK-LABEL: @masks
// CHECK-NEXT: fhe.rotate %arg0 by 3
// CHECK-NEXT: fhe.rotate_sum %arg0 count 8 step 1
// CHECK-NEXT: %[[MASK:.*]] = rotom.diagonals {
// CHECK-NEXT: fhe.linear_transform %arg0, %[[MASK]] {{.*}} shifts = array<i64: 7>
func.func @masks(%x: !t) -> (!t, !total, !t) {
  %0 = rotom.linear %x at affine_map<(i) -> ((i + 3) mod 8)> : !t -> !t
  %1 = rotom.linear %x at affine_map<(k) -> (k)> over [8] : !t -> !total
  %2 = rotom.linear %x at affine_map<(i) -> (i - 1)> : !t -> !t
  return %0, %1, %2 : !t, !total, !t
}

// -----

!rows = tensor<3x4xf64, #rotom.layout<n = 4, dims = [[0:3] | [1:4]]>>
!skewed = tensor<3x4xf64, #rotom.layout<n = 4, rolls = [(1, 0)], dims = [[0:3] | [1:4]]>>
!row = tensor<4xf64, #rotom.layout<n = 4, dims = [[0:4]]>>

// CHECK-LABEL: @ciphertext_pieces
// CHECK-NEXT: fhe.linear_transform %arg0 {
// CHECK-SAME: shifts = array<i64: 0, 1, 2>, sources = array<i64: 0, 1, 2>, targets = array<i64: 0, 1, 2>
// CHECK-NEXT: fhe.linear_transform %arg0 {
// CHECK-SAME: shifts = array<i64: 0, 0, 0>, sources = array<i64: 0, 1, 2>, targets = array<i64: 0, 0, 0>
func.func @ciphertext_pieces(%x: !rows) -> (!skewed, !row) {
  %0 = rotom.convert_layout %x : !rows -> !skewed
  %1 = rotom.linear %x at affine_map<(j, k) -> (k, j)> over [3] : !rows -> !row
  return %0, %1 : !skewed, !row
}
