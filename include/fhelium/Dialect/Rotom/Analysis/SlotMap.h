//===- SlotMap.h - Linear maps between packed tensors -----------*- C++ -*-===//
//
// A product with weights, a sum, a roll and a change of layout are one thing: a
// sparse matrix from source slots to target slots. Rotations can only apply
// such a matrix by its diagonals, the entries that share a source ciphertext, a
// target ciphertext and a shift. A SlotMap finds them, for any two layouts.
//
// Two kinds of freedom keep the diagonals few. A source element may have
// copies, and each term reads the copy that is the least shift away. And if the
// target repeats every M slots, a term may land in any of its copies, which a
// final rotate-and-sum (the fold) adds together. Every shift is then below M.
//
// For y = W x with W of 2 x 4 and n = 4, M is 2, and there are two diagonals:
//
//     slot             0       1       2       3
//     shift 0       W00 x0  W11 x1  W02 x2  W13 x3
//     shift 1       W01 x1  W12 x2  W03 x3  W10 x0
//     after the fold  y0      y1      y0      y1
//
// The same object prices a map and emits it, so the two cannot disagree.
//
//===----------------------------------------------------------------------===//

#ifndef FHELIUM_DIALECT_ROTOM_ANALYSIS_SLOTMAP_H
#define FHELIUM_DIALECT_ROTOM_ANALYSIS_SLOTMAP_H

#include "fhelium/Dialect/FHE/IR/FHE.h"
#include "fhelium/Dialect/Rotom/IR/Rotom.h"

namespace fhelium::rotom {

/// In a slot table, a slot that holds zero.
constexpr int32_t kEmptySlot = -1;

/// The row-major index of the element in each of the first `width` slots of
/// each ciphertext. `layout` must hold a tensor of `shape`.
std::vector<int32_t> getSlotTable(LayoutAttr layout,
                                  llvm::ArrayRef<int64_t> shape, int64_t width);

/// One product in a linear map, by row-major indices. `weight` is 0 in a map
/// without weights.
struct Term {
  int32_t source, weight;
};

/// Calls `visit` on each result element, with its terms that do not read zero.
void forEachRow(const LinearMap &map,
                llvm::function_ref<void(int64_t, llvm::ArrayRef<Term>)> visit);

class SlotMap {
public:
  /// `map` must have layouts.
  explicit SlotMap(const LinearMap &map);

  /// Sorted by target, source and shift.
  llvm::ArrayRef<fhe::Diagonal> getDiagonals() const { return diagonals; }
  /// The slots after which source, target and every diagonal repeat.
  int64_t getPeriod() const { return period; }
  int64_t getFoldStep() const { return targetPeriod; }
  int64_t getFoldCount() const { return period / targetPeriod; }
  /// False if every diagonal takes its whole source ciphertext unchanged, so
  /// that rotations and additions suffice.
  bool needsCoefficients() const { return coefficients; }

  /// The baby-step modulus of least estimated time, and that time.
  struct Schedule {
    int64_t baby;
    double seconds;
  };
  Schedule chooseSchedule() const;

  /// Calls `visit` on each term, with its weight's index and its position in
  /// the [diagonal, period] table of coefficients, giant steps folded in.
  void forEachCoefficient(
      int64_t baby,
      llvm::function_ref<void(int64_t position, int32_t weight)> visit) const;

private:
  template <typename Visitor>
  void forEachPlacement(Visitor visit) const;
  bool takesWholeSources() const;

  LinearMap map;
  int64_t sourcePeriod, targetPeriod, period;
  /// A diagonal's key orders it: see `Placement`.
  llvm::DenseMap<int64_t, int64_t> indexOfKey;
  llvm::SmallVector<fhe::Diagonal> diagonals;
  bool coefficients;
};

} // namespace fhelium::rotom

#endif // FHELIUM_DIALECT_ROTOM_ANALYSIS_SLOTMAP_H
