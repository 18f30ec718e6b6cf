// RUN: fhelium-opt %s --split-input-file --convert-rotom-to-fhe --canonicalize | FileCheck %s

!gaps = tensor<2xf64, #rotom.layout<n = 16, dims = [[0:2], [G:8]]>>
!copies = tensor<2xf64, #rotom.layout<n = 16, dims = [[0:2], [R:8]]>>
// New replication is a fill. Replication that is there already only widens a step.
// CHECK-LABEL: @fill
// CHECK-NEXT: %[[FILLED:.*]] = fhe.rotate_sum %arg0 count 8 step -1 :
// CHECK-NEXT: fhe.rotate %[[FILLED]] by 8
func.func @fill(%x: !gaps) -> !copies {
  %0 = rotom.convert_layout %x : !gaps -> !copies
  %1 = rotom.linear %0 at affine_map<(i) -> (1 - i)> : !copies -> !copies
  return %1 : !copies
}

// -----

!matrix = tensor<2x8xf64, #rotom.layout<n = 16, dims = [[0:2], [1:8]]>>
!gaps = tensor<2xf64, #rotom.layout<n = 16, dims = [[0:2], [G:8]]>>
// Leftovers go through elementwise ops, and are masked when the value leaves.
// CHECK-LABEL: @leftovers
// CHECK: %[[SUM:.*]] = fhe.rotate_sum {{.*}} count 8 step 1 {leftovers}
// CHECK-NEXT: %[[SQUARE:.*]] = fhe.mul %[[SUM]], %[[SUM]]
// CHECK-NEXT: %[[MASK:.*]] = rotom.slots
// CHECK-NEXT: fhe.mul_plain %[[SQUARE]], %[[MASK]]
func.func @leftovers(%x: !matrix) -> !gaps {
  %0 = rotom.linear %x at affine_map<(i, k) -> (i, k)> over [8] : !matrix -> !gaps
  %1 = arith.mulf %0, %0 : !gaps
  return %1 : !gaps
}

// -----

!matrix = tensor<2x8xf64, #rotom.layout<n = 16, dims = [[0:2], [1:8]]>>
!gaps = tensor<2xf64, #rotom.layout<n = 16, dims = [[0:2], [G:8]]>>
material.declare @w : tensor<2xf64>
// Weights mask for free.
// CHECK-LABEL: @masked_by_weights
// CHECK: {leftovers}
// CHECK: %[[WEIGHTED:.*]] = fhe.linear_transform {{.*}} : (!ct, tensor<1x16xf64>)
// CHECK-NEXT: return %[[WEIGHTED]]
func.func @masked_by_weights(%x: !matrix) -> !gaps {
  %w = material.ref @w : tensor<2xf64>
  %0 = rotom.linear %x at affine_map<(i, k) -> (i, k)> over [8] : !matrix -> !gaps
  %1 = rotom.linear %0 at affine_map<(i) -> (i)> times %w at affine_map<(i) -> (i)> : tensor<2xf64> : !gaps -> !gaps
  return %1 : !gaps
}

// -----

!rows = tensor<32x32xf64, #rotom.layout<n = 1024, dims = [[0:32], [1:32]]>>
!columns = tensor<32x32xf64, #rotom.layout<n = 1024, dims = [[1:32], [0:32]]>>
// The 63 shifts of a transpose are multiples of 31, and so are its baby steps.
// CHECK-LABEL: @transpose
// CHECK-NEXT: rotom.diagonals {{.*}} stride = 31 : i64, {{.*}} -> tensor<63x1024xf64>
func.func @transpose(%x: !rows) -> !columns {
  %0 = rotom.convert_layout %x : !rows -> !columns
  return %0 : !columns
}
