//===- MatmulPlan.h - Contractions of two packed tensors --------*- C++ -*-===//
//
// A plan is a compute layout: a layout of the whole iteration space. It fixes
// the placement of each operand. Their ciphertexts are multiplied, those that
// differ only in summed pieces are added up, and a slot map does the rest.
//
// Summed pieces are cheapest among the ciphertexts, but then each ciphertext of
// an operand is one of its columns, copied along the slots. A sum roll avoids
// that. With k rolled by i and by j, in
//
//     rolls = [(0, 1), (0, 2)], dims = [[k:64] | [i:64], [j:64]]
//
// ciphertext t of A holds A[i, t + i + j], which is a mere shift of A's
// pre-roll placement, the one ciphertext that holds A[i, i + j].
//
//===----------------------------------------------------------------------===//

#ifndef FHELIUM_DIALECT_ROTOM_ANALYSIS_MATMULPLAN_H
#define FHELIUM_DIALECT_ROTOM_ANALYSIS_MATMULPLAN_H

#include "fhelium/Dialect/Rotom/Analysis/Candidates.h"
#include "fhelium/Dialect/Rotom/Analysis/SlotMap.h"
#include "fhelium/Dialect/Rotom/IR/Alignment.h"

namespace fhelium::rotom {

struct MatmulPlan {
  /// Null if the operands are not aligned, or the plan is too large.
  static std::optional<MatmulPlan> get(const OperatorMap &map, LayoutAttr lhs,
                                       LayoutAttr rhs);
  static std::optional<MatmulPlan> get(const OperatorMap &map,
                                       LayoutAttr compute);

  /// The products, their relinearisation and their rescale.
  Cost getCost() const;
  /// Sums `partial` over its last axis.
  LinearMap getReduction(LayoutAttr result) const;

  std::array<LayoutAttr, 2> placements;
  LayoutAttr compute;
  /// The summed products: the result's axes, and one for what is still to sum.
  mlir::RankedTensorType partial;
  /// For each product, its ciphertext in `partial` and in each operand.
  llvm::SmallVector<int64_t> targets, lhsSources, rhsSources;
};

/// `placement` before its sum roll: a rolled ciphertext piece goes back to the
/// slots, in place of the R that rolls it. Any other layout stays as it is.
LayoutAttr undoSumRoll(LayoutAttr placement);

/// A rough price of a whole plan, from counts of ciphertexts alone.
double guessRotations(const OperatorMap &map, LayoutAttr compute);
/// The most promising compute layouts: plain, and with a sum roll on either
/// side or on both.
Layouts getComputeSeeds(const OperatorMap &map, mlir::MLIRContext *context,
                        int64_t n);
/// Compute layouts that leave the slots of one side where `layout` has them:
/// plain, and with a sum roll.
Layouts getComputeLayouts(const OperatorMap &map, LayoutAttr layout,
                          unsigned side);

} // namespace fhelium::rotom

#endif // FHELIUM_DIALECT_ROTOM_ANALYSIS_MATMULPLAN_H
