//===- Candidates.h - Layouts that are worth trying -------------*- C++ -*-===//

#ifndef FHELIUM_DIALECT_ROTOM_ANALYSIS_CANDIDATES_H
#define FHELIUM_DIALECT_ROTOM_ANALYSIS_CANDIDATES_H

#include "fhelium/Dialect/Rotom/IR/Rotom.h"

namespace fhelium::rotom {

/// Tensor axes, outermost first.
using AxisOrder = llvm::SmallVector<int64_t>;

/// The order of its source that `op` favours: summed axes outermost, where one
/// fold adds them up.
AxisOrder getFavouredSourceOrder(LinearOp op);

/// The order of its result that `op` favours: axes that are carried over from
/// the source innermost, in `sourceOrder`, so that they never move.
AxisOrder getFavouredResultOrder(LinearOp op,
                                 llvm::ArrayRef<int64_t> sourceOrder);

/// Packs the axes in `order`, each padded to a power of two within the slots,
/// and repeats the tensor to fill a ciphertext.
LayoutAttr getDenseLayout(mlir::MLIRContext *context,
                          llvm::ArrayRef<int64_t> shape,
                          llvm::ArrayRef<int64_t> order, int64_t n);

/// Variants of `dense` whose copies are rolled against each other, so that a
/// map to a target of period `targetPeriod` has each copy serve its own share
/// of the diagonals. The client packs them at no cost.
llvm::SmallVector<LayoutAttr> getSkewedLayouts(LayoutAttr dense,
                                               int64_t targetPeriod);

} // namespace fhelium::rotom

#endif // FHELIUM_DIALECT_ROTOM_ANALYSIS_CANDIDATES_H
