// RUN: fhelium-opt %s --split-input-file --convert-linalg-to-rotom | FileCheck %s
// RUN: fhelium-opt %s --split-input-file --convert-linalg-to-rotom --convert-linalg-to-rotom | FileCheck %s

!t = tensor<2x3xf32>

// CHECK-LABEL: @named
// CHECK-NEXT: %[[P:.*]] = rotom.softmax %arg0 axis 1 : tensor<2x3xf64>
// CHECK-NEXT: %[[LOG:.*]] = rotom.softmax %arg0 axis 1 {logarithm}
// CHECK-NEXT: return %[[P]], %[[LOG]]
func.func @named(%x: !t {secret.secret}) -> (!t, !t) {
  %0 = linalg.softmax dimension(1) ins(%x : !t) outs(%x : !t) -> !t
  %1 = math.log %0 : !t
  return %0, %1 : !t, !t
}

// -----

!t = tensor<3x2xf32>
!row = tensor<2xf32>

// No tournament remains of the maximum.
// CHECK-LABEL: @spelt_out
// CHECK-NEXT: %[[P:.*]] = rotom.softmax %arg0 axis 0 : tensor<3x2xf64>
// CHECK-NEXT: %[[LOG:.*]] = rotom.softmax %arg0 axis 0 {logarithm}
// CHECK-NEXT: return %[[P]], %[[LOG]]
func.func @spelt_out(%x: !t {secret.secret}) -> (!t, !t) {
  %lowest = arith.constant dense<0xFF800000> : !row
  %zeros = arith.constant dense<0.0> : !row
  %most = linalg.reduce { arith.maximumf } ins(%x : !t) outs(%lowest : !row) dimensions = [0]
  %still = arith.maximumf %lowest, %most : !row
  %shift = linalg.broadcast ins(%still : !row) outs(%x : !t) dimensions = [0]
  %z = arith.subf %x, %shift : !t
  %e = math.exp %z : !t
  %sum = linalg.reduce { arith.addf } ins(%e : !t) outs(%zeros : !row) dimensions = [0]
  %sums = linalg.broadcast ins(%sum : !row) outs(%x : !t) dimensions = [0]
  %p = arith.divf %e, %sums : !t
  %kept = tensor.expand_shape %sum [[0, 1]] output_shape [1, 2] : !row into tensor<1x2xf32>
  %log = math.log %kept : tensor<1x2xf32>
  %flat = tensor.collapse_shape %log [[0, 1]] : tensor<1x2xf32> into !row
  %logs = linalg.broadcast ins(%flat : !row) outs(%x : !t) dimensions = [0]
  %l = arith.subf %z, %logs : !t
  return %p, %l : !t, !t
}

// -----

!t = tensor<2x2xf32>
!row = tensor<2xf32>

// The sums of the rows divide the columns.
// CHECK-LABEL: @crossed
// CHECK-NOT: rotom.softmax
// CHECK: arith.divf
// CHECK-NOT: rotom.softmax
func.func @crossed(%x: !t {secret.secret}) -> !t {
  %zeros = arith.constant dense<0.0> : !row
  %e = math.exp %x : !t
  %sum = linalg.reduce { arith.addf } ins(%e : !t) outs(%zeros : !row) dimensions = [1]
  %sums = linalg.broadcast ins(%sum : !row) outs(%x : !t) dimensions = [0]
  %p = arith.divf %e, %sums : !t
  return %p : !t
}
