//===- SeriesPlan.h - How a Chebyshev series is evaluated -------*- C++ -*-===//
//
// Paterson and Stockmeyer's method. The baby terms T_1 to T_b are computed
// once, and a short series is their weighted sum. A longer one is divided by
// the largest T_n whose n is a power of two, p = q T_n + r, and q and r follow
// in the same way. A weighted sum takes a level of its own, so where that would
// make the whole deeper than it must be, a short series is divided further.
//
// The same object prices a series and emits it, so the two cannot disagree.
//
//===----------------------------------------------------------------------===//

#ifndef FHELIUM_DIALECT_FHE_ANALYSIS_SERIESPLAN_H
#define FHELIUM_DIALECT_FHE_ANALYSIS_SERIESPLAN_H

#include "fhelium/Dialect/FHE/Analysis/Cost.h"

namespace fhelium::fhe {

struct SeriesPlan {
  /// With the number of baby terms that takes the least time.
  static SeriesPlan get(llvm::ArrayRef<double> series, ProfileAttr profile);
  /// Seconds for `work` on one ciphertext of a ring that suits polynomials.
  static double estimateSeconds(const Work &work, ProfileAttr profile);

  /// Value 0 is the input, and value i + 1 the result of step i.
  struct Step {
    enum Kind { Multiply, Add, Subtract, Scale, Offset } kind;
    size_t lhs, rhs;
    double number;
  };
  /// The last gives the result.
  llvm::SmallVector<Step> steps;
  Work work;
  int64_t depth = 0;
};

} // namespace fhelium::fhe

#endif // FHELIUM_DIALECT_FHE_ANALYSIS_SERIESPLAN_H
