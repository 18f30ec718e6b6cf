// RUN: fhelium-opt %s --canonicalize --mlir-print-local-scope | FileCheck %s

#same = affine_map<(i) -> (i)>
#reverse = affine_map<(i) -> (3 - i)>
#transpose = affine_map<(i, j) -> (j, i)>
!a = tensor<4xf64, #rotom.layout<n = 8, dims = [[R:2], [0:4]]>>
!b = tensor<4xf64, #rotom.layout<n = 8, dims = [[0:4], [R:2]]>>
!c = tensor<4xf64, #rotom.layout<n = 8, dims = [[0:4], [G:2]]>>

// CHECK-LABEL: @two_transposes
// CHECK-NEXT: return %arg0
func.func @two_transposes(%x: tensor<2x3xf64>) -> tensor<2x3xf64> {
  %0 = rotom.linear %x at #transpose : tensor<2x3xf64> -> tensor<3x2xf64>
  %1 = rotom.linear %0 at #transpose : tensor<3x2xf64> -> tensor<2x3xf64>
  return %1 : tensor<2x3xf64>
}

// CHECK-LABEL: @identity_maps_that_do_work
// CHECK-COUNT-3: rotom.linear %arg
func.func @identity_maps_that_do_work(%x: tensor<4xf64>, %y: !a) -> (tensor<3xf64>, tensor<4xf64>, !b) {
  %slice = rotom.linear %x at #same : tensor<4xf64> -> tensor<3xf64>
  %weighted = rotom.linear %x at #same times %x at #same : tensor<4xf64> : tensor<4xf64> -> tensor<4xf64>
  %moved = rotom.linear %y at #same : !a -> !b
  return %slice, %weighted, %moved : tensor<3xf64>, tensor<4xf64>, !b
}

// The gain described the old map, so it goes.
// CHECK-LABEL: @sum_of_a_gather
// CHECK-NEXT: rotom.linear %arg0 at affine_map<(d0, d1) -> (d1, d0)> over [2] : tensor<2x3xf64> -> tensor<3xf64>
// CHECK-NEXT: return
func.func @sum_of_a_gather(%x: tensor<2x3xf64>) -> tensor<3xf64> {
  %0 = rotom.linear %x at #transpose : tensor<2x3xf64> -> tensor<3x2xf64>
  %1 = rotom.linear %0 at affine_map<(i, k) -> (i, k)> over [2]
      {gain = #material.gain<rows = 2.0, spectral = 2.0>} : tensor<3x2xf64> -> tensor<3xf64>
  return %1 : tensor<3xf64>
}

// Composed, these would read elements that the slice has cut off.
// CHECK-LABEL: @padding_of_a_slice
// CHECK-NEXT: %[[SLICE:.*]] = rotom.linear %arg0
// CHECK-NEXT: rotom.linear %[[SLICE]]
// CHECK-NEXT: rotom.linear %[[SLICE]]
func.func @padding_of_a_slice(%x: tensor<4xf64>) -> (tensor<3xf64>, tensor<3xf64>) {
  %slice = rotom.linear %x at affine_map<(i) -> (i + 1)> : tensor<4xf64> -> tensor<2xf64>
  %after = rotom.linear %slice at #same : tensor<2xf64> -> tensor<3xf64>
  %before = rotom.linear %slice at affine_map<(i) -> (i - 1)> : tensor<2xf64> -> tensor<3xf64>
  return %after, %before : tensor<3xf64>, tensor<3xf64>
}

// CHECK-LABEL: @packed_gathers_stay
// CHECK-NEXT: %[[FIRST:.*]] = rotom.linear %arg0
// CHECK-NEXT: rotom.linear %[[FIRST]]
func.func @packed_gathers_stay(%x: !a) -> !c {
  %0 = rotom.linear %x at #reverse : !a -> !b
  %1 = rotom.linear %0 at #reverse : !b -> !c
  return %1 : !c
}

// CHECK-LABEL: @conversions
// CHECK-NEXT: %[[DIRECT:.*]] = rotom.convert_layout %arg0 : {{.*}}[G:2:1]]>>
// CHECK-NEXT: return %arg0, %[[DIRECT]]
func.func @conversions(%x: !a) -> (!a, !c) {
  %there = rotom.convert_layout %x : !a -> !b
  %back = rotom.convert_layout %there : !b -> !a
  %further = rotom.convert_layout %there : !b -> !c
  return %back, %further : !a, !c
}
