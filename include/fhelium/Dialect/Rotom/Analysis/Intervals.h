//===- Intervals.h - Sound bounds on the elements of each tensor *- C++ -*-===//

#ifndef FHELIUM_DIALECT_ROTOM_ANALYSIS_INTERVALS_H
#define FHELIUM_DIALECT_ROTOM_ANALYSIS_INTERVALS_H

#include "fhelium/Dialect/Rotom/IR/ScalarFunction.h"

namespace fhelium::rotom {

/// Its ends may be infinite.
struct Interval {
  static Interval get(material::RangeAttr range) {
    return {range.getLow(), range.getHigh()};
  }
  /// The least that holds `values`. It is unbounded if one is NaN.
  static Interval around(llvm::ArrayRef<double> values);

  double getWidth() const { return high - low; }
  double getMagnitude() const { return std::max(-low, high); }
  Interval widen(double by) const { return {low - by, high + by}; }
  /// If the two do not meet, the nearest point of `other`.
  Interval intersect(Interval other) const {
    return {std::clamp(low, other.low, other.high),
            std::clamp(high, other.low, other.high)};
  }
  /// The points for which `scaled` stands: -1 for the low end, 1 for the high.
  Reals unscale(llvm::ArrayRef<double> scaled) const;
  Reals scale(llvm::ArrayRef<double> points) const;
  /// "[low, high]", for a diagnostic.
  std::string format() const;

  double low, high;
};

/// What `function` does on an interval, as far as a grid shows.
struct Survey {
  Survey(ScalarFunction function, Interval interval);

  Interval image;
  /// The steepest slope.
  double slope = 0;
  /// Where it divides by zero, or stops being finite.
  Reals singularities;
  /// Where its slope jumps, and where its value does.
  Reals corners, jumps;
  /// Where a grid must be fine, corners included.
  Reals landmarks;
};

/// Reads the ranges of arguments and facts. A `material.range` on an op is
/// believed. A function with a fit is taken to get operands in its domain.
class Intervals {
public:
  /// Call on the ops of a block in order, with or without layouts.
  mlir::LogicalResult visit(mlir::Operation *op);
  Interval get(mlir::Value value) const;
  /// The largest sum of absolute coefficients in a row of `op`, or for a
  /// product of secrets its terms.
  static double getRowSum(mlir::Operation *op);

private:
  Interval compute(mlir::Operation *op) const;

  llvm::DenseMap<mlir::Value, Interval> known;
  llvm::DenseSet<mlir::Value> publics;
};

/// Whether a scaled operand in `interval` stays in reach of `fit`, noise and
/// all.
inline bool isProven(FitAttr fit, Interval interval) {
  return interval.getMagnitude() + fit.getSlack() <= fit.getReach() + 0x1p-40;
}

} // namespace fhelium::rotom

#endif // FHELIUM_DIALECT_ROTOM_ANALYSIS_INTERVALS_H
