// RUN: fhelium-opt %s --fhe-place-levels=levels=5 --mlir-print-local-scope | FileCheck %s
// RUN: not fhelium-opt %s --fhe-place-levels=levels=2 2>&1 | FileCheck %s --check-prefix=SHORT

// SHORT: error: the program needs 2 level(s), but the chain has 1 above its base; add 1 to q_bits

!ct = !fhe.ciphertext<count = 1, slots = 8>

// Inputs arrive at the top, and each result keeps what is left.
// CHECK: func.func @main(%arg0: {{[^>]*}} level = 4>, %arg1: {{[^>]*}} level = 4>)
// CHECK-SAME: -> ({{[^>]*}} level = 2>, {{[^>]*}} level = 4>)
func.func @main(%x: !ct, %y: !ct) -> (!ct, !ct) {
  %0 = fhe.mul %x, %x : (!ct, !ct) -> !ct
  %1 = fhe.mul %0, %y : (!ct, !ct) -> !ct
  %2 = fhe.rotate %y by 1 : !ct
  return %1, %2 : !ct, !ct
}
