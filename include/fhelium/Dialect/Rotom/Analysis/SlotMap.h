//===- SlotMap.h - Linear maps between packed tensors -----------*- C++ -*-===//
//
// A product with weights, a sum, a roll and a change of layout are one thing: a
// sparse matrix from source slots to target slots. Rotations apply such a
// matrix in steps, one for each diagonal: the entries that share a source
// ciphertext, a target ciphertext and a shift. A SlotMap finds them, for any
// two layouts. What faces what in the slot address keeps them few:
//
//     source   target
//     R        anything   The term reads the copy that is in line with it.
//     R        R          The step spans all copies.
//     other    leading R  The term lands in any copy, and a fold adds them up.
//     other    inner R    The term lands in the first, and a fill spreads it.
//     summed   gap        A fold again, which leaves leftovers in the gap.
//
// For y = W x with W of 2 x 4 and n = 4, there are two steps and a fold:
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

#include "fhelium/Dialect/FHE/Analysis/Cost.h"
#include "fhelium/Dialect/Rotom/IR/Rotom.h"

namespace fhelium::rotom {

/// What a plan takes.
struct Cost {
  Cost &operator+=(const Cost &other);

  fhe::Work work;
  /// `fills` counts doublings, and `masks` the steps that have coefficients.
  int64_t steps = 0, fills = 0, masks = 0, levels = 0;
  /// Whether the result's gaps hold leftovers.
  bool leftovers = false;
};

class SlotMap {
public:
  /// `map` must have layouts. With `leftovers`, the source's gaps may hold any.
  SlotMap(const LinearMap &map, bool leftovers, int64_t maxSteps = kMaxSteps);
  /// Far more steps than `map` takes between good layouts. A search that stops
  /// here spends no time on the absurd ones.
  static int64_t getSensibleSteps(const LinearMap &map);

  /// False past `kMaxTerms` coefficients or `maxSteps` steps.
  bool isLowerable() const { return lowerable; }
  const LinearMap &getMap() const { return map; }
  size_t countSteps() const { return diagonals.size(); }
  /// The slots after which source, target and every diagonal repeat.
  int64_t getPeriod() const { return std::max(sourcePeriod, targetPeriod); }
  /// False if every step takes its whole source ciphertext unchanged, so that
  /// rotations and additions suffice.
  bool needsCoefficients() const { return coefficients; }
  bool leavesLeftovers() const { return gapFoldMask || passesLeftovers; }

  /// A sum of `count` rotations, `step` apart. A fill's step is negative.
  struct Fold {
    int64_t count, step;
    bool leavesLeftovers;
  };
  llvm::SmallVector<Fold> getFolds() const;

  /// Reads the baby and giant steps of least price off the two layouts.
  fhe::Bsgs chooseSchedule(fhe::ProfileAttr profile) const;
  Cost getCost(fhe::Bsgs schedule) const;

  /// Sorted by target and source.
  llvm::SmallVector<fhe::Diagonal> getDiagonals(fhe::Bsgs schedule) const;
  /// Calls `visit` on each term, with its weight's index and its position in
  /// the [diagonal, period] table of coefficients, giant steps folded in.
  void forEachCoefficient(
      fhe::Bsgs schedule,
      llvm::function_ref<void(int64_t position, int32_t weight)> visit) const;

  static constexpr int64_t kMaxSteps = 1 << 18;

private:
  class StepFinder;
  class TermPlacer;
  /// Keys often differ in their high bits only, which the usual hash ignores.
  struct KeyInfo : llvm::DenseMapInfo<int64_t> {
    static unsigned getHashValue(int64_t key) {
      return key * 0x9e3779b97f4a7c15u >> 32;
    }
  };

  /// A diagonal as one number, which orders it.
  int64_t getKey(int64_t target, int64_t source, int64_t shift) const {
    return (target * sourceCount + source) * modulus + (shift & (modulus - 1));
  }
  int64_t addKeys(int64_t a, int64_t b) const {
    return (a & -modulus) + (b & -modulus) + ((a + b) & (modulus - 1));
  }
  /// Of the keys that the copies of a source offer, terms take the least.
  std::pair<int64_t, int64_t> rankKey(int64_t key) const {
    return {key & (modulus - 1), key};
  }

  LinearMap map;
  int64_t n, sourceCount, sourcePeriod, targetPeriod;
  /// Shifts matter only modulo this, the shorter period.
  int64_t modulus;
  /// Slot address bits, by the table above. `foldMask` includes the gaps'.
  int64_t sourceCopyMask, spanMask, foldMask, gapFoldMask = 0, fillMask;
  llvm::SmallVector<fhe::Diagonal> diagonals;
  bool lowerable, coefficients = true, passesLeftovers = false;
};

} // namespace fhelium::rotom

#endif // FHELIUM_DIALECT_ROTOM_ANALYSIS_SLOTMAP_H
