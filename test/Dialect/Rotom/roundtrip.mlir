// RUN: fhelium-opt %s --verify-roundtrip | FileCheck %s

// CHECK-DAG: #[[TILED:layout[0-9]*]] = #rotom.layout<n = 8, dims = {{.}}[R:2:1], [0:4:1]]>
// CHECK-DAG: #[[SPREAD:layout[0-9]*]] = #rotom.layout<n = 8, dims = {{.}}[0:4:1], [G:2:1]]>
// CHECK-DAG: #[[K:map[0-9]*]] = affine_map<(d0, d1) -> (d1)>
// CHECK-DAG: #[[IK:map[0-9]*]] = affine_map<(d0, d1) -> (d0, d1)>
#tiled = #rotom.layout<n = 8, dims = [[R:2], [0:4]]>
#spread = #rotom.layout<n = 8, dims = [[0:4], [G:2]]>
#k = affine_map<(i, k) -> (k)>
#ik = affine_map<(i, k) -> (i, k)>

// CHECK: func.func @ops
func.func @ops(%x: tensor<4xf64>, %w: tensor<3x4xf64>) {
  // CHECK-NEXT: rotom.linear %arg0 at #[[K]] : tensor<4xf64> -> tensor<2x4xf64>
  %broadcast = rotom.linear %x at #k : tensor<4xf64> -> tensor<2x4xf64>
  // CHECK-NEXT: rotom.linear %arg1 at #[[IK]] over [4] : tensor<3x4xf64> -> tensor<3xf64>
  %sum = rotom.linear %w at #ik over [4] : tensor<3x4xf64> -> tensor<3xf64>
  // CHECK-NEXT: %[[X:.*]] = rotom.pack %arg0 : tensor<4xf64> -> tensor<4xf64, #[[TILED]]>
  %packed = rotom.pack %x : tensor<4xf64> -> tensor<4xf64, #tiled>
  // CHECK-NEXT: rotom.linear %[[X]] at #[[K]] times %arg1 at #[[IK]] : tensor<3x4xf64> over [4]
  // CHECK-SAME: {gain = #material.gain<{{.*}}>} : tensor<4xf64, #[[TILED]]> -> tensor<3xf64, #[[SPREAD]]>
  %product = rotom.linear %packed at #k times %w at #ik : tensor<3x4xf64> over [4]
      {gain = #material.gain<rows = 4.0, spectral = 2.0>} : tensor<4xf64, #tiled> -> tensor<3xf64, #spread>
  // CHECK-NEXT: rotom.convert_layout %[[X]] : tensor<4xf64, #[[TILED]]> -> tensor<4xf64, #[[SPREAD]]>
  %moved = rotom.convert_layout %packed : tensor<4xf64, #tiled> -> tensor<4xf64, #spread>
  // CHECK-NEXT: rotom.slots %arg0 : tensor<4xf64> in #[[TILED]] -> tensor<1x4xf64>
  %slots = rotom.slots %x : tensor<4xf64> in #tiled -> tensor<1x4xf64>
  // CHECK-NEXT: rotom.diagonals %arg1 : tensor<3x4xf64> {baby = 2 : i64, {{.*}}} -> tensor<4x4xf64>
  %diagonals = rotom.diagonals %w : tensor<3x4xf64> {
    source_type = tensor<4xf64, #tiled>, target_type = tensor<3xf64, #tiled>,
    source_map = #k, weight_map = #ik, reduction = array<i64: 4>, baby = 2} -> tensor<4x4xf64>
  return
}
