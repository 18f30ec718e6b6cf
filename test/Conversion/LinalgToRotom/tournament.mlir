// RUN: fhelium-opt %s --split-input-file --verify-diagnostics --convert-linalg-to-rotom --mlir-print-local-scope | FileCheck %s

// The halves of an odd count overlap, and an output of -inf is skipped.
// CHECK-LABEL: @five
// CHECK-NEXT: rotom.linear %arg0 at affine_map<(d0) -> (d0)> : tensor<5xf64> -> tensor<3xf64>
// CHECK-NEXT: rotom.linear %arg0 at affine_map<(d0) -> (d0 + 2)> : tensor<5xf64> -> tensor<3xf64>
// CHECK: math.absf {{.*}} : tensor<3xf64>
// CHECK: math.absf {{.*}} : tensor<2xf64>
// CHECK: math.absf {{.*}} : tensor<f64>
// CHECK-NOT: arith.maximumf
func.func @five(%x: tensor<5xf32> {secret.secret}) -> tensor<f32> {
  %out = arith.constant dense<0xFF800000> : tensor<f32>
  %0 = linalg.reduce { arith.maximumf } ins(%x : tensor<5xf32>) outs(%out : tensor<f32>) dimensions = [0]
  return %0 : tensor<f32>
}

// -----

// 5 x 5 takes five rounds as one axis, and would take six as two. A finite output counts.
// CHECK-LABEL: @square
// CHECK: math.absf {{.*}} : tensor<13xf64>
// CHECK-COUNT-4: math.absf
// CHECK-NOT: math.absf
// CHECK: arith.minimumf
func.func @square(%x: tensor<5x5xf32> {secret.secret}) -> tensor<f32> {
  %out = arith.constant dense<0.5> : tensor<f32>
  %0 = linalg.reduce { arith.minnumf } ins(%x : tensor<5x5xf32>) outs(%out : tensor<f32>) dimensions = [0, 1]
  return %0 : tensor<f32>
}

// -----

#all = affine_map<(i) -> (i)>
#one = affine_map<(i) -> ()>

// CHECK-LABEL: @unused_index
// CHECK-COUNT-1: math.absf
// CHECK-NOT: arith.cmpf
func.func @unused_index(%x: tensor<2xf32> {secret.secret}) -> tensor<f32> {
  %lowest = arith.constant dense<-3.40282347E+38> : tensor<f32>
  %first = arith.constant dense<0> : tensor<i64>
  %0:2 = linalg.generic {indexing_maps = [#all, #one, #one], iterator_types = ["reduction"]}
      ins(%x : tensor<2xf32>) outs(%lowest, %first : tensor<f32>, tensor<i64>) {
  ^body(%a: f32, %best: f32, %place: i64):
    %i = linalg.index 0 : index
    %here = arith.index_cast %i : index to i64
    %wins = arith.cmpf ogt, %a, %best : f32
    %value = arith.maximumf %a, %best : f32
    %where = arith.select %wins, %here, %place : i64
    linalg.yield %value, %where : f32, i64
  } -> (tensor<f32>, tensor<i64>)
  return %0#0 : tensor<f32>
}

// -----

// CHECK-LABEL: @padded
// CHECK-NEXT: %[[X:.*]] = rotom.assume %arg0
// CHECK: rotom.linear %[[X]] at {{.*}} : tensor<1x1x4xf64> -> tensor<1x1x4x2xf64>
// CHECK-NOT: 0xFFF
func.func @padded(%x: tensor<1x1x4xf32> {secret.secret}) -> tensor<1x1x4xf32> {
  %lowest = arith.constant 0xFF800000 : f32
  %padded = tensor.pad %x low[0, 0, 1] high[0, 0, 1] {
  ^body(%n: index, %c: index, %w: index):
    tensor.yield %lowest : f32
  } : tensor<1x1x4xf32> to tensor<1x1x6xf32>
  %window = tensor.empty() : tensor<3xf32>
  %out = tensor.splat %lowest : tensor<1x1x4xf32>
  %0 = linalg.pooling_ncw_max {domain_lower = -2.0, domain_upper = 2.0}
      ins(%padded, %window : tensor<1x1x6xf32>, tensor<3xf32>) outs(%out : tensor<1x1x4xf32>) -> tensor<1x1x4xf32>
  return %0 : tensor<1x1x4xf32>
}

// -----

// With a dilation, the first window holds the padding but not the edge.
func.func @dilated(%x: tensor<1x1x4xf32> {secret.secret}) -> tensor<1x1x4xf32> {
  %lowest = arith.constant 0xFF800000 : f32
  %padded = tensor.pad %x low[0, 0, 1] high[0, 0, 1] {
  ^body(%n: index, %c: index, %w: index):
    tensor.yield %lowest : f32
  } : tensor<1x1x4xf32> to tensor<1x1x6xf32>
  %window = tensor.empty() : tensor<2xf32>
  %out = tensor.splat %lowest : tensor<1x1x4xf32>
  // expected-error @+1 {{the infinite padding of this pooling cannot be replaced by copies of the edge}}
  %0 = linalg.pooling_ncw_max {dilations = dense<2> : tensor<1xi64>}
      ins(%padded, %window : tensor<1x1x6xf32>, tensor<2xf32>) outs(%out : tensor<1x1x4xf32>) -> tensor<1x1x4xf32>
  return %0 : tensor<1x1x4xf32>
}
