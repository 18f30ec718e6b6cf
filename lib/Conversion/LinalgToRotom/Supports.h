//===- Supports.h - Where a tensor may be other than zero -------*- C++ -*-===//

#ifndef FHELIUM_LIB_CONVERSION_LINALGTOROTOM_SUPPORTS_H
#define FHELIUM_LIB_CONVERSION_LINALGTOROTOM_SUPPORTS_H

#include "mlir/IR/Value.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/DenseMap.h"

namespace fhelium {

/// A tensor that is put together from parts needs no mask, and so no further
/// level, if the parts do not overlap. This tells so for sums of constants and
/// of gathers in normal form.
class Supports {
public:
  /// Whether each element is zero in one of two tensors, whatever the data.
  bool areDisjoint(mlir::Value lhs, mlir::Value rhs);

private:
  llvm::BitVector find(mlir::Value tensor, unsigned depth);

  llvm::DenseMap<mlir::Value, llvm::BitVector> known;
};

} // namespace fhelium

#endif // FHELIUM_LIB_CONVERSION_LINALGTOROTOM_SUPPORTS_H
