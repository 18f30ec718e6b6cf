//===- Recurrence.h - What a loop does with a carried value -----*- C++ -*-===//

#ifndef FHELIUM_LIB_CONVERSION_LINALGTOROTOM_RECURRENCE_H
#define FHELIUM_LIB_CONVERSION_LINALGTOROTOM_RECURRENCE_H

#include "NormalForm.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

namespace fhelium {

using OpSet = llvm::DenseSet<mlir::Operation *>;

/// An `affine.for` or an `scf.for`, or null.
mlir::LoopLikeOpInterface getCountedLoop(mlir::Operation *op);

/// The ops of `block` that `roots` depend on.
OpSet findNeeded(mlir::Block &block, mlir::ValueRange roots);

/// A scalar's way through ops of one kind that each take in one more term.
struct Accumulation {
  Reduction kind;
  /// The only use of the last of these values.
  mlir::OpOperand *end;
};
/// Follows `start`, also through inner loops. If `needed` is given, the other
/// ops of its block do not count.
std::optional<Accumulation> followAccumulation(mlir::Value start,
                                               const OpSet *needed = nullptr);

/// The op that writes `read` plus some terms back to its place, or null.
mlir::tensor::InsertOp findAccumulatingInsert(mlir::tensor::ExtractOp read);

/// Follows a tensor through inserts and inner loops. Gathers those, and the
/// extracts on the way. Fails on any other use, or unless it comes to `end`.
bool followInserts(mlir::Value start, mlir::OpOperand &end, OpSet &accesses);

} // namespace fhelium

#endif // FHELIUM_LIB_CONVERSION_LINALGTOROTOM_RECURRENCE_H
