// RUN: fhelium-opt %s --split-input-file --verify-diagnostics --canonicalize --mlir-print-local-scope | FileCheck %s

#a = affine_map<(i, j, k) -> (i, k)>
#b = affine_map<(i, j, k) -> (k, j)>
!a = tensor<4x4xf64, #rotom.layout<n = 64, dims = [[1:4] | [0:4], [R:16]]>>
!b = tensor<4x8xf64, #rotom.layout<n = 64, dims = [[0:4] | [R:4], [1:8], [R:2]]>>
!c = tensor<4x8xf64, #rotom.layout<n = 64, dims = [[0:4], [1:8], [R:2]]>>
// One run of replication faces two pieces.
// CHECK-LABEL: @granularity
// CHECK: rotom.matmul
func.func @granularity(%a: !a, %b: !b) -> !c {
  %0 = rotom.matmul %a at #a times %b at #b : !b over [4]
      {compute = #rotom.layout<n = 64, dims = [[2:4] | [0:4], [1:8], [R:2]]>} : !a -> !c
  return %0 : !c
}

// -----

#a = affine_map<(i, j, k) -> (i, k)>
#b = affine_map<(i, j, k) -> (k, j)>
!a = tensor<4x4xf64, #rotom.layout<n = 4, rolls = [(1, 2)], dims = [[0:4], [1:4] | [R:4]]>>
!b = tensor<4x4xf64, #rotom.layout<n = 4, rolls = [(0, 1)], dims = [[0:4] | [1:4]]>>
!c = tensor<4x4xf64, #rotom.layout<n = 4, dims = [[0:4] | [1:4]]>>
// Replication of ciphertexts is implied, and the rolls then agree by position.
func.func @names_the_compute_layout(%a: !a, %b: !b) -> !c {
  // expected-error @+1 {{needs compute = #rotom.layout<n = 4, rolls = [(1, 2)], dims = [[0:4:1], [2:4:1] | [1:4:1]]>}}
  %0 = rotom.matmul %a at #a times %b at #b : !b over [4] : !a -> !c
  return %0 : !c
}

// -----

#a = affine_map<(i, j, k) -> (i, k)>
#b = affine_map<(i, j, k) -> (k, j)>
!a = tensor<2x2xf64, #rotom.layout<n = 8, rolls = [(1, 2)], dims = [[1:2], [0:2], [R:2]]>>
!b = tensor<2x2xf64, #rotom.layout<n = 8, dims = [[0:2], [R:2], [1:2]]>>
!c = tensor<2x2xf64, #rotom.layout<n = 8, dims = [[R:2], [0:2], [1:2]]>>
// A roll whose FROM faces replication needs no partner.
func.func @own_roll(%a: !a, %b: !b) -> !c {
  // expected-error @+1 {{needs compute = #rotom.layout<n = 8, rolls = [(1, 2)], dims = [[2:2:1], [0:2:1], [1:2:1]]>}}
  %0 = rotom.matmul %a at #a times %b at #b : !b over [2] : !a -> !c
  return %0 : !c
}

// -----

#a = affine_map<(i, k) -> (i, k)>
#b = affine_map<(i, k) -> (k)>
!a = tensor<2x2xf64, #rotom.layout<n = 4, rolls = [(0, 1)], dims = [[1:2], [0:2]]>>
!b = tensor<2xf64, #rotom.layout<n = 4, dims = [[0:2], [R:2]]>>
func.func @rolled_on_one_side_only(%a: !a, %b: !b) -> !b {
  // expected-error @+1 {{needs operands whose layouts are aligned}}
  %0 = rotom.matmul %a at #a times %b at #b : !b over [2] : !a -> !b
  return %0 : !b
}

// -----

#a = affine_map<(i, k) -> (i, k)>
#b = affine_map<(i, k) -> (k)>
!a = tensor<2x2xf64, #rotom.layout<n = 4, dims = [[1:2], [0:2]]>>
!b = tensor<2xf64, #rotom.layout<n = 4, dims = [[0:2], [G:2]]>>
func.func @gap_is_no_replication(%a: !a, %b: !b) -> !b {
  // expected-error @+1 {{needs operands whose layouts are aligned}}
  %0 = rotom.matmul %a at #a times %b at #b : !b over [2] : !a -> !b
  return %0 : !b
}

// -----

#k = affine_map<(k) -> (k)>
!x = tensor<4xf64, #rotom.layout<n = 4, dims = [[0:4]]>>
!y = tensor<f64, #rotom.layout<n = 4, dims = [[R:4]]>>
func.func @no_schedule(%x: !x, %w: tensor<4xf64>) -> !y {
  // expected-error @+1 {{has bsgs_baby, and the layout of lhs as bsgs_source, exactly when}}
  %0 = rotom.matmul %x at #k times %w at #k : tensor<4xf64> over [4] : !x -> !y
  return %0 : !y
}

// -----

func.func @window(%x: tensor<5xf64>, %w: tensor<2xf64>) -> tensor<4xf64> {
  // expected-error @+1 {{needs each axis to be a loop of its own}}
  %0 = rotom.matmul %x at affine_map<(i, k) -> (i + k)> times %w at affine_map<(i, k) -> (k)> : tensor<2xf64>
      over [2] : tensor<5xf64> -> tensor<4xf64>
  return %0 : tensor<4xf64>
}

// -----

// CHECK-LABEL: @reads_through_a_transpose
// CHECK-NEXT: times %arg0 at affine_map<(d0, d1, d2) -> (d1, d2)>
func.func @reads_through_a_transpose(%x: tensor<2x3xf64>) -> tensor<2x2xf64> {
  %t = rotom.linear %x at affine_map<(i, j) -> (j, i)> : tensor<2x3xf64> -> tensor<3x2xf64>
  %0 = rotom.matmul %x at affine_map<(i, j, k) -> (i, k)> times %t at affine_map<(i, j, k) -> (k, j)>
      : tensor<3x2xf64> over [3] : tensor<2x3xf64> -> tensor<2x2xf64>
  return %0 : tensor<2x2xf64>
}

// -----

!a = tensor<4xf64, #rotom.layout<n = 8, dims = [[R:2], [0:4]]>>
!b = tensor<4xf64, #rotom.layout<n = 8, rolls = [(0, 1)], dims = [[0:4], [R:2]]>>
!c = tensor<4xf64, #rotom.layout<n = 8, dims = [[G:2], [0:4]]>>
func.func @roll_that_changes_pieces(%x: !a) -> !c {
  %0 = rotom.apply_roll %x : !a -> !b
  // expected-error @+1 {{must add or remove rolls, and keep the pieces and n}}
  %1 = rotom.apply_roll %0 : !b -> !c
  return %1 : !c
}
