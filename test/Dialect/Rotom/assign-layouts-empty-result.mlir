// RUN: not fhelium-opt %s --rotom-assign-layouts 2>&1 | FileCheck %s
// CHECK: error: a result is not an f64 tensor
func.func @empty_result(%x: tensor<2xf64> {secret.secret}) -> tensor<0xf64> {
  %0 = tensor.empty() : tensor<0xf64>
  return %0 : tensor<0xf64>
}
