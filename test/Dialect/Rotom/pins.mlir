// RUN: fhelium-opt %s --split-input-file --verify-diagnostics --fhelium-to-rotom --mlir-print-local-scope | FileCheck %s

#rows = #rotom.layout<n = 16, dims = [[0:4], [1:4]]>
#columns = #rotom.layout<n = 16, dims = [[1:4], [0:4]]>
!t = tensor<4x4xf32>
// The pins give n. Only one of two operands that disagree has to move.
// CHECK-LABEL: @arguments
// CHECK-SAME{LITERAL}: %arg0: tensor<4x4xf64, #rotom.layout<n = 16, dims = [[0:4:1], [1:4:1]]>> {secret.secret}
// CHECK-SAME{LITERAL}: %arg1: tensor<4x4xf64, #rotom.layout<n = 16, dims = [[1:4:1], [0:4:1]]>> {secret.secret}
// CHECK-NEXT: rotom.convert_layout
// CHECK-NEXT: arith.addf
// CHECK-NEXT: return
func.func @arguments(%x: !t {secret.secret, rotom.layout = #rows}, %y: !t {secret.secret, rotom.layout = #columns}) -> !t {
  %0 = arith.addf %x, %y : !t
  return %0 : !t
}

// -----

#plain = #rotom.layout<n = 16, dims = [[0:4], [1:4]]>
#skewed = #rotom.layout<n = 16, rolls = [(1, 0)], dims = [[0:4], [1:4]]>
!t = tensor<4x4xf32>
// The client packs the input as the op wants it.
// CHECK-LABEL: @op_and_result
// CHECK-NEXT: arith.mulf %arg0, %arg0 : {{.*}}<n = 16, rolls =
// CHECK-NEXT: rotom.apply_roll {{.*}} -> tensor<4x4xf64, #rotom.layout<n = 16, dims =
// CHECK-NEXT: return
func.func @op_and_result(%x: !t {secret.secret}) -> (!t {rotom.layout = #plain}) {
  %0 = arith.mulf %x, %x {rotom.layout = #skewed} : !t
  return %0 : !t
}

// -----

#a = #rotom.layout<n = 8, dims = [[1:2], [0:2], [R:2]]>
#b = #rotom.layout<n = 8, dims = [[0:2], [R:2], [1:2]]>
!t = tensor<2x2xf32>
// CHECK-LABEL: @already_aligned
// CHECK-NEXT: rotom.matmul %arg0 {{.*}} times %arg1
func.func @already_aligned(%a: !t {secret.secret, rotom.layout = #a}, %b: !t {secret.secret, rotom.layout = #b}) -> !t {
  %out = tensor.empty() : !t
  %0 = linalg.matmul ins(%a, %b : !t, !t) outs(%out : !t) -> !t
  return %0 : !t
}

// -----

!t = tensor<4xf32>
func.func @two_sizes(%x: !t {secret.secret, rotom.layout = #rotom.layout<n = 4, dims = [[0:4]]>}) -> !t {
  // expected-error @+1 {{this layout is pinned for n = 2, but the program has 4 slots}}
  %0 = arith.mulf %x, %x {rotom.layout = #rotom.layout<n = 2, dims = [[0:2:2] | [0:2]]>} : !t
  return %0 : !t
}

// -----

// expected-error @+1 {{the layout holds 4 of the 5 elements of axis 0}}
func.func private @too_small(tensor<5xf32> {rotom.layout = #rotom.layout<n = 4, dims = [[0:4]]>})

// -----

// expected-error @+1 {{"rotom.seed" is not a pin}}
func.func private @misspelt(tensor<4xf32> {rotom.seed = #rotom.layout<n = 4, dims = [[0:4]]>})
