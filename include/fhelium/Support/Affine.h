//===- Affine.h - The operators of affine expressions, on numbers *- C++
//-*-===//

#ifndef FHELIUM_SUPPORT_AFFINE_H
#define FHELIUM_SUPPORT_AFFINE_H

#include "mlir/IR/AffineExpr.h"
#include "llvm/Support/MathExtras.h"

namespace fhelium {

/// Sums and products wrap around. A divisor must be positive.
inline int64_t applyAffine(mlir::AffineExprKind kind, int64_t a, int64_t b) {
  switch (kind) {
  case mlir::AffineExprKind::Add:
    return uint64_t(a) + b;
  case mlir::AffineExprKind::Mul:
    return uint64_t(a) * b;
  case mlir::AffineExprKind::Mod:
    return llvm::mod(a, b);
  case mlir::AffineExprKind::FloorDiv:
    return llvm::divideFloorSigned(a, b);
  default:
    return llvm::divideCeilSigned(a, b);
  }
}

} // namespace fhelium

#endif // FHELIUM_SUPPORT_AFFINE_H
