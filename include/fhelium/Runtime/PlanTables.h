//===- PlanTables.h - A launch plan as flat tables --------------*- C++ -*-===//

#ifndef FHELIUM_RUNTIME_PLANTABLES_H
#define FHELIUM_RUNTIME_PLANTABLES_H

#include "mlir/IR/BuiltinOps.h"

namespace fhelium {

/// A plan of any target, independent of the IR that it came from. Entry i of a
/// list of bounds is where item i begins, and a last entry ends the last item.
struct PlanTables {
  /// The arena and the scratch space come first. Then come the entry's
  /// arguments, and the results of its `material.ref`s, `rns.staging`s and host
  /// ops.
  enum : int64_t { kArena, kScratch, kOwnBuffers };

  /// Reads the result of `--rns-plan-launches`, and lists its kernels.
  static mlir::FailureOr<PlanTables>
  read(mlir::ModuleOp module,
       llvm::SmallVectorImpl<mlir::Operation *> &kernels);

  /// The buffer and the row of each operand, and every call's words.
  std::vector<int64_t> buffers, rows, words;
  /// The kernel of each call, and the blocks of each batch.
  std::vector<int64_t> kernels, blocks;
  /// The operands and the words of each call, the calls of each task or batch,
  /// those of each launch, and the launches of each run between host ops.
  std::vector<int64_t> operandBounds{0}, wordBounds{0}, taskBounds{0},
      launchBounds{0}, runBounds{0};
  int64_t arenaRows = 0, scratchRows = 0, rowWords = 0;
};

} // namespace fhelium

#endif // FHELIUM_RUNTIME_PLANTABLES_H
