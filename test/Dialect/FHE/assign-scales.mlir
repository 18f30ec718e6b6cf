// RUN: fhelium-opt %s --fhe-place-levels --fhe-assign-scales=tolerance=0.25 --mlir-print-local-scope | FileCheck %s

!ct = !fhe.ciphertext<count = 2, slots = 8>

// Both scales are the top prime, 0x10000000181, so a square rescales to exactly that.
// Each count is doubled by the two ciphertexts.
// CHECK: #fhe.statistics<depth = 1, rotations = 4, relinearizations = 2, ct_ct_multiplies = 2, ct_pt_multiplies = 2,
module attributes {fhe.parameters = #fhe.parameters<log_n = 6, q = [562949953423489, 1099511628161],
    p = [562949953425281], levels = [1, 1], digits = [1, 1], scales = [1099511628161.0, 1099511628161.0],
    insecure = true>} {
  // The bound is 3 * 3 + 3 * 2 = 15, and the tolerance is relative to the observed magnitude, 8.
  // CHECK: func.func @main(%arg0: [[FRESH:!fhe.ciphertext<count = 2, slots = 8, level = 1, scale = 0x4270000000181000>]]
  // CHECK-SAME: -> (!fhe.ciphertext<count = 2, slots = 8, level = 0, scale = 0x4270000000181000>
  // CHECK-SAME: #fhe.precision<allowed = 2.000000e+00, noise = {{[^,]+}}, bound = 1.500000e+01, limit = {{[^,]+}}, limbs = 1>
  func.func @main(%x: !ct {material.range = #material.range<-3.0, 1.0>})
      -> (!ct {material.magnitude = #material.magnitude<8.0>}) {
    %p = arith.constant dense<[[1.0], [-2.0]]> : tensor<2x1xf64>
    // CHECK-COUNT-2: fhe.rotate %arg0 by {{[12]}} : [[FRESH]]
    %a = fhe.rotate %x by 1 : !ct
    %b = fhe.rotate %x by 2 : !ct
    // CHECK-NEXT: fhe.mul {{.*}} -> !fhe.ciphertext<{{.*}}, level = 1, scale = [[PRODUCT:1.208925820[0-9]*E\+24]]>
    %0 = fhe.mul %a, %b : (!ct, !ct) -> !ct
    // CHECK-NEXT: fhe.mul_plain {{.*}} -> !fhe.ciphertext<{{.*}}, level = 1, scale = [[PRODUCT]]>
    %1 = fhe.mul_plain %x, %p : (!ct, tensor<2x1xf64>) -> !ct
    %2 = fhe.add %0, %1 : (!ct, !ct) -> !ct
    return %2 : !ct
  }
}
