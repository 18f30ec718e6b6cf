// RUN: fhelium-opt %s --split-input-file --fhe-expand-series | FileCheck %s
// RUN: fhelium-opt %s --split-input-file --fhelium-to-fhe | FileCheck %s --check-prefix=DEPTH
// RUN: not fhelium-opt %s --split-input-file --fhe-place-levels 2>&1 | FileCheck %s --check-prefix=EARLY

// EARLY: run --fhe-expand-series first

!ct = !fhe.ciphertext<count = 1, slots = 8>

// Degree 7 takes three levels, and no more.
// DEPTH: #fhe.statistics<depth = 3,
// CHECK-LABEL: @full
// CHECK-NOT: fhe.chebyshev
func.func @full(%x: !ct) -> !ct {
  %u = fhe.confine %x slack 0.01 : !ct
  %y = fhe.chebyshev %u [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8] : !ct
  return %y : !ct
}

// -----

!ct = !fhe.ciphertext<count = 1, slots = 8>

// Both series use the one T_2 = 2 x^2 - 1.
// DEPTH: #fhe.statistics<depth = 2, rotations = 0, relinearizations = 1,
// CHECK-LABEL: @shared
// CHECK-NEXT: %[[SQUARE:.*]] = fhe.mul %arg0, %arg0
// CHECK-NEXT: %[[TWICE:.*]] = fhe.mul_scalar %[[SQUARE]], 2.0
// CHECK-NEXT: %[[T2:.*]] = fhe.add_scalar %[[TWICE]], -1.0
// CHECK-NEXT: %[[A:.*]] = fhe.mul_scalar %[[T2]], 5.0{{0*}}e-01
// CHECK-NEXT: %[[B:.*]] = fhe.mul_scalar %[[T2]], 2.5{{0*}}e-01
// CHECK-NEXT: %[[C:.*]] = fhe.add_scalar %[[B]], 1.0
// CHECK-NEXT: return %[[A]], %[[C]]
func.func @shared(%x: !ct) -> (!ct, !ct) {
  %a = fhe.chebyshev %x [0.0, 0.0, 0.5] : !ct
  %b = fhe.chebyshev %x [1.0, 0.0, 0.25, 0.0] : !ct
  return %a, %b : !ct, !ct
}
