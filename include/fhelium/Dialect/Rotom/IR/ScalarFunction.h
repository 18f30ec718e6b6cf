//===- ScalarFunction.h - Runs a region of a rotom.function -----*- C++ -*-===//

#ifndef FHELIUM_DIALECT_ROTOM_IR_SCALARFUNCTION_H
#define FHELIUM_DIALECT_ROTOM_IR_SCALARFUNCTION_H

#include "fhelium/Dialect/Rotom/IR/Rotom.h"
#include "fhelium/Support/Chebyshev.h"

namespace fhelium::rotom {

/// Whole lists go through each op, which keeps interpretation cheap.
class ScalarFunction {
public:
  /// Whether a region may have `op`, or its form on scalars.
  static bool knows(mlir::Operation *op);

  explicit ScalarFunction(mlir::Region &region) : block(&region.front()) {}

  /// Zero times anything is zero, so that a branch that a mask switches off
  /// may overflow.
  Reals operator()(llvm::ArrayRef<double> points) const;
  double operator()(double point) const { return (*this)({&point, 1})[0]; }

  /// The places between the ascending `points` where the function takes
  /// another branch or divides by zero, in ascending order.
  Reals findBreaks(llvm::ArrayRef<double> points) const;

  /// Where a feature may hide between the points: the first few places where
  /// the operand of a non-linear op turns, or crosses zero.
  Reals findLandmarks(llvm::ArrayRef<double> points) const;

private:
  /// A value of an op's operands that is worth watching, or null.
  using Probe = double (*(*)(mlir::Operation *))(double, double);
  /// Where the probed values cross zero and, if asked for, where they turn.
  Reals findPlaces(llvm::ArrayRef<double> points, Probe probe, bool findsTurns,
                   size_t limit) const;
  /// With a `probe`, also gives a list for each op that it watches.
  Reals run(llvm::ArrayRef<double> points, Probe probe = nullptr,
            llvm::SmallVectorImpl<Reals> *probed = nullptr) const;

  mlir::Block *block;
};

} // namespace fhelium::rotom

#endif // FHELIUM_DIALECT_ROTOM_IR_SCALARFUNCTION_H
