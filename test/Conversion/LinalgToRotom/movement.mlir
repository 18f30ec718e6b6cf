// RUN: fhelium-opt %s --split-input-file --verify-diagnostics --convert-linalg-to-rotom --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @slice
// CHECK-NEXT: rotom.linear %arg0 at affine_map<(d0, d1) -> (d0 + 1, d1 * 2)> : tensor<3x6xf64> -> tensor<1x3xf64>
func.func @slice(%x: tensor<3x6xf32> {secret.secret}) -> tensor<3xf32> {
  %0 = tensor.extract_slice %x[1, 0] [1, 3] [1, 2] : tensor<3x6xf32> to tensor<3xf32>
  return %0 : tensor<3xf32>
}

// -----

// An index outside a tensor reads zero.
// CHECK-LABEL: @concatenate
// CHECK-NEXT: %[[A:.*]] = rotom.linear %arg0 at affine_map<(d0) -> (d0)> : tensor<2xf64> -> tensor<5xf64>
// CHECK-NEXT: %[[B:.*]] = rotom.linear %arg1 at affine_map<(d0) -> (d0 - 2)> : tensor<3xf64> -> tensor<5xf64>
// CHECK-NEXT: arith.addf %[[A]], %[[B]]
func.func @concatenate(%a: tensor<2xf32> {secret.secret}, %b: tensor<3xf32> {secret.secret}) -> tensor<5xf32> {
  %0 = tensor.concat dim(0) %a, %b : (tensor<2xf32>, tensor<3xf32>) -> tensor<5xf32>
  return %0 : tensor<5xf32>
}

// -----

// CHECK-LABEL: @pad
// CHECK-NEXT: rotom.linear %arg0 at affine_map<(d0) -> (d0 - 1)> : tensor<2xf64> -> tensor<6xf64>
// CHECK-NEXT: return
func.func @pad(%x: tensor<2xf32> {secret.secret}) -> tensor<6xf32> {
  %0 = tensor.pad %x low[1] high[3] {
  ^body(%i: index):
    %zero = arith.constant 0.0 : f32
    tensor.yield %zero : f32
  } : tensor<2xf32> to tensor<6xf32>
  return %0 : tensor<6xf32>
}

// -----

// An odd position reads past the end, and so reads zero.
// CHECK-LABEL: @strided_insert
// CHECK-NEXT: rotom.linear %arg0 at affine_map<(d0) -> (d0 floordiv 2 + (d0 mod 2) * 2)> : tensor<2xf64> -> tensor<4xf64>
func.func @strided_insert(%x: tensor<2xf32> {secret.secret}) -> tensor<4xf32> {
  %zeros = tensor.empty() : tensor<4xf32>
  %0 = tensor.insert_slice %x into %zeros[0] [2] [2] : tensor<2xf32> into tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// CHECK-LABEL: @computed_offset
// CHECK-NEXT: rotom.linear %arg0 at affine_map<(d0) -> (d0 + 2)>
func.func @computed_offset(%x: tensor<4xf32> {secret.secret}) -> tensor<2xf32> {
  %one = arith.constant 1 : index
  %two = arith.addi %one, %one : index
  %0 = tensor.extract_slice %x[%two] [2] [1] : tensor<4xf32> to tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

func.func @past_the_end(%x: tensor<4xf32> {secret.secret}) -> tensor<2xf32> {
  %three = arith.constant 3 : index
  // expected-error @+1 {{the slice at [3] leaves its tensor, of shape [4]}}
  %0 = tensor.extract_slice %x[%three] [2] [1] : tensor<4xf32> to tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

// Parts that do not overlap need no mask, and neither do the branches of a concatenation.
// CHECK-LABEL: @disjoint_parts
// CHECK-NOT: arith.mulf
// CHECK: return
func.func @disjoint_parts(%x: tensor<2xf32> {secret.secret}) -> (tensor<4xf32>, tensor<4xf32>) {
  %zeros = tensor.empty() : tensor<4xf32>
  %0 = tensor.insert_slice %x into %zeros[0] [2] [1] : tensor<2xf32> into tensor<4xf32>
  %1 = tensor.insert_slice %x into %0[2] [2] [1] : tensor<2xf32> into tensor<4xf32>
  %two = arith.constant 2 : index
  %2 = tensor.generate {
  ^body(%i: index):
    %first = arith.cmpi ult, %i, %two : index
    %element = scf.if %first -> f32 {
      %a = tensor.extract %x[%i] : tensor<2xf32>
      scf.yield %a : f32
    } else {
      %j = arith.subi %i, %two : index
      %b = tensor.extract %x[%j] : tensor<2xf32>
      scf.yield %b : f32
    }
    tensor.yield %element : f32
  } : tensor<4xf32>
  return %1, %2 : tensor<4xf32>, tensor<4xf32>
}

// -----

// Single writes share one mask, and one that is overwritten costs nothing.
// CHECK-LABEL: @single_writes
// CHECK-NOT: math.exp
// CHECK: %[[MASK:.*]] = arith.constant dense<[0.000000e+00, 0.000000e+00, 1.000000e+00]>
// CHECK-NEXT: arith.mulf %arg0, %[[MASK]]
// CHECK-NOT: arith.mulf
func.func @single_writes(%x: tensor<3xf32> {secret.secret}, %a: f32 {secret.secret}) -> tensor<3xf32> {
  %first = arith.constant 0 : index
  %second = arith.constant 1 : index
  %b = math.exp %a : f32
  %0 = tensor.insert %b into %x[%first] : tensor<3xf32>
  %1 = tensor.insert %a into %0[%second] : tensor<3xf32>
  %2 = tensor.insert %a into %1[%first] : tensor<3xf32>
  return %2 : tensor<3xf32>
}

// -----

func.func @least_integer(%x: tensor<2xf32> {secret.secret}, %a: f32) -> tensor<6xf32> {
  // expected-error @+1 {{padding must be a constant below 2^31}}
  %0 = tensor.pad %x low[-9223372036854775808] high[0] {
  ^body(%i: index):
    tensor.yield %a : f32
  } : tensor<2xf32> to tensor<6xf32>
  return %0 : tensor<6xf32>
}
