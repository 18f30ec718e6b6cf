//===- Candidate.h - Polynomials that may stand in for a function *- C++
//-*-===//

#ifndef FHELIUM_LIB_DIALECT_ROTOM_APPROXIMATION_CANDIDATE_H
#define FHELIUM_LIB_DIALECT_ROTOM_APPROXIMATION_CANDIDATE_H

#include "fhelium/Dialect/FHE/Analysis/Cost.h"
#include "fhelium/Dialect/Rotom/Analysis/Intervals.h"

namespace fhelium::rotom {

/// A function on one domain. Polynomials see it scaled to [-1, 1].
struct Problem {
  Reals operator()(llvm::ArrayRef<double> scaled) const {
    return function(domain.unscale(scaled));
  }

  ScalarFunction function;
  Interval domain;
  /// Those of its survey, scaled.
  Reals corners, landmarks;
  /// The largest error that is allowed.
  double allowed;
  mlir::Location loc;
  fhe::ProfileAttr profile;
};

/// Builds the polynomial region of a `rotom.function`, and keeps its price.
class Candidate {
public:
  Candidate(const Problem &problem, llvm::StringRef method);

  mlir::Value getInput() const { return region->getArgument(0); }
  mlir::Value series(mlir::Value source, llvm::ArrayRef<double> coefficients);
  mlir::Value multiply(mlir::Value lhs, mlir::Value rhs);
  mlir::Value add(mlir::Value lhs, mlir::Value rhs);
  /// Ends the region, and measures its error. Returns whether that is allowed.
  bool finish(mlir::Value result);

  Problem problem;
  llvm::StringRef method;
  std::unique_ptr<mlir::Region> region;
  double degree = 0, error = INFINITY, price = 0;
  int64_t depth = 0;

private:
  struct Size {
    double degree;
    int64_t depth;
  };
  mlir::Value define(mlir::Value value, Size size);

  mlir::ImplicitLocOpBuilder builder;
  llvm::DenseMap<mlir::Value, Size> sizes;
  fhe::Work work;
};

/// The cheapest candidate so far that is right.
struct Best {
  /// Finishes `candidate`. Returns whether it is right.
  bool offer(Candidate &candidate, mlir::Value result);

  std::optional<Candidate> candidate;
};

/// Near the least degree up to `limit` at which a series errs by at most
/// `allowed`, or else empty. It is even or odd, apart from its first two terms,
/// if `function` is.
Reals fitSeries(Sampler function, llvm::ArrayRef<double> landmarks,
                double allowed, int64_t limit);

/// One odd polynomial in a composition that approaches the sign function.
struct SignStage {
  /// For operands of sizes from `least` to 1. Results stay in [-1, 1] unless it
  /// `isLast`, and then they are as near to 1 as can be.
  SignStage(double least, int64_t degree, bool isLast);

  Reals series;
  /// The least size of a result.
  double least;
};

/// The methods. Each offers what it can make of the problem.
void trySeries(const Problem &problem, Best &best);
void trySigns(const Problem &problem, Best &best);
void tryIterations(const Problem &problem, Best &best);

/// The p of -1, -1/2 and 1/2 for which the function is a multiple of |x|^p, or
/// 0.
double findPower(const Problem &problem);

/// The most levels that one function may take.
constexpr int64_t kMaxDepth = 40;

} // namespace fhelium::rotom

#endif // FHELIUM_LIB_DIALECT_ROTOM_APPROXIMATION_CANDIDATE_H
