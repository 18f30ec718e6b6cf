//===- Curves.h - Values that are polynomials of one confined value *- C++
//-*-===//
//
// Bounds that go op by op lose a factor of four at each Chebyshev recurrence,
// and miss all that cancels. So such a value is followed as a curve: what it is
// at each point of a grid. Slopes go back along the same grid, by the chain
// rule.
//
//===----------------------------------------------------------------------===//

#ifndef FHELIUM_LIB_DIALECT_FHE_ANALYSIS_CURVES_H
#define FHELIUM_LIB_DIALECT_FHE_ANALYSIS_CURVES_H

#include "fhelium/Dialect/FHE/IR/FHE.h"
#include "fhelium/Support/Chebyshev.h"
#include "llvm/ADT/MapVector.h"

namespace fhelium::fhe {

class Curves {
public:
  /// Call on each op in order. Gives its largest magnitude, if it has a curve.
  std::optional<double> extend(mlir::Operation *op);
  bool contains(mlir::Value value) const { return curves.contains(value); }

  /// Call on each op with a curve, in reverse. An exit is such a value that
  /// some other op reads. Gives the steepest slope of each exit against `op`.
  llvm::SmallVector<std::pair<mlir::Value, double>> retrace(mlir::Operation *op,
                                                            bool isExit);

private:
  struct Curve {
    mlir::Value root;
    Reals values;
    llvm::SmallMapVector<mlir::Value, Reals, 1> slopes;
  };
  llvm::DenseMap<mlir::Value, Curve> curves;
};

} // namespace fhelium::fhe

#endif // FHELIUM_LIB_DIALECT_FHE_ANALYSIS_CURVES_H
