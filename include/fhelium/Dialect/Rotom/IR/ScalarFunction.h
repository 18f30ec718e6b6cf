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

private:
  /// With `switches`, also gives the lists whose signs decide the branches.
  Reals run(llvm::ArrayRef<double> points,
            llvm::SmallVectorImpl<Reals> *switches) const;

  mlir::Block *block;
};

} // namespace fhelium::rotom

#endif // FHELIUM_DIALECT_ROTOM_IR_SCALARFUNCTION_H
