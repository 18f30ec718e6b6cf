// RUN: not fhelium-opt %s --fhe-assign-scales 2>&1 | FileCheck %s --check-prefix=TIGHT
// TIGHT: error: under these parameters the noise is

// RUN: fhelium-opt %s --fhe-assign-scales=slack=1e6 | FileCheck %s
// CHECK: fhe.statistics

!ct = !fhe.ciphertext<count = 1, slots = 8, level = 0>
module attributes {fhe.parameters = #fhe.parameters<log_n = 6, q = [1099511628161], p = [], levels = [1],
    digits = [], scales = [1.0e5], insecure = true>} {
  func.func @main(%x: !ct) -> !ct {
    return %x : !ct
  }
}
