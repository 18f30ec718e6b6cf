//===- SumGenerator.h - The code of a sum, alone or inside a transform *- C++
//-*-===//

#ifndef FHELIUM_LIB_TARGET_SUMGENERATOR_H
#define FHELIUM_LIB_TARGET_SUMGENERATOR_H

#include "Arithmetic.h"

namespace fhelium {

/// Sums in flight: enough to hide a multiplier's latency, few enough for 16
/// registers.
constexpr int64_t kAccumulators = 4;

class SumGenerator {
public:
  /// A place among a kernel's limbs and words.
  struct Cursor {
    mlir::Value limb, word;
  };

  /// Reads the sum's arguments, which begin at `cursor`, and moves that past
  /// them.
  SumGenerator(const SumKernel &kernel, KernelBuilder &builder,
               Arithmetic &arithmetic, Cursor &cursor);

  /// The vectors that begin at `positions`, of each result in turn.
  llvm::SmallVector<Residue> compute(llvm::ArrayRef<mlir::Value> positions);

  mlir::Value degree;
  llvm::SmallVector<mlir::Value> results;

private:
  /// Where a group's terms are, among the limbs and the words.
  struct Run {
    mlir::Value count, firstLimb, firstWord;
  };
  /// Where one vector is read from.
  struct Place {
    mlir::Value position, permutedBlock, laneOrder;
    /// What to prefetch, for one vector in each cache line.
    mlir::Value next, permutedNext;
  };

  Place locate(mlir::Value position, bool prefetches);
  Residue read(mlir::Value limb, SumKernel::Access access, Place place);
  void emitTerm(const SumKernel::Group &group, Run run, mlir::Value term,
                llvm::ArrayRef<Place> places,
                llvm::MutableArrayRef<mlir::Value> sums);

  const SumKernel &kernel;
  KernelBuilder &builder;
  Arithmetic &arithmetic;
  mlir::Value repeatShift, table;
  llvm::SmallVector<mlir::Value> addends;
  llvm::SmallVector<Residue> constants;
  llvm::SmallVector<Run> runs;
};

} // namespace fhelium

#endif // FHELIUM_LIB_TARGET_SUMGENERATOR_H
