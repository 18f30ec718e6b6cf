// RUN: fhelium-opt %s --fhelium-to-rotom=slots=256 --mlir-print-local-scope | FileCheck %s
// RUN: fhelium-opt %s --fhelium-to-rotom="slots=256 remarks" -o %t 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: fhelium-opt %t --fhelium-to-fhe | FileCheck %s --check-prefix=FHE

// The client skews both operands, the server rolls them, and one relinearisation serves all products.
// CHECK-LABEL: @product
// CHECK-SAME: %arg0: tensor<16x16xf64, #rotom.layout<n = 256, rolls =
// CHECK-SAME: %arg1: tensor<16x16xf64, #rotom.layout<n = 256, rolls =
// CHECK-NEXT: %[[A:.*]] = rotom.apply_roll %arg0
// CHECK-NEXT: %[[B:.*]] = rotom.apply_roll %arg1
// CHECK-NEXT: rotom.matmul %[[A]] {{.*}} times %[[B]] {{.*}} {compute = #rotom.layout<n = 256, rolls =
// FHE: relinearizations = 1, ct_ct_multiplies = 16
// REMARK: remark: placing the left operand takes {{15|30}} key switch(es)
// REMARK: remark: the products take #rotom.layout<n = 256, {{.*}}; the next best, #rotom.layout<{{.*}}>, would add {{.*}} ms
// REMARK: remark: this product takes 1 key switch(es), 0 plaintext product(s) and 1 level(s), about {{.*}} ms
!t = tensor<16x16xf32>
func.func @product(%a: !t {secret.secret}, %b: !t {secret.secret}) -> !t {
  %out = tensor.empty() : !t
  %0 = linalg.matmul ins(%a, %b : !t, !t) outs(%out : !t) -> !t
  return %0 : !t
}
