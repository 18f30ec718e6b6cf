//===- Noise.h - Magnitudes and errors of a program -------------*- C++ -*-===//
//
// To first order, the error of a result is a sum over the places where noise
// enters, each times the result's sensitivity to that place. A backward pass
// bounds the 1-norm and the 2-norm of every row of each Jacobian, in units of
// the results' noise budgets. The variance is then a short sum of terms, each a
// weight over a squared scale, so parameters can be tried without the IR.
//
//===----------------------------------------------------------------------===//

#ifndef FHELIUM_DIALECT_FHE_ANALYSIS_NOISE_H
#define FHELIUM_DIALECT_FHE_ANALYSIS_NOISE_H

#include "fhelium/Dialect/FHE/IR/FHE.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/MapVector.h"
#include <map>

namespace fhelium::fhe {

/// The share that noise may take of what approximations leave of the tolerance.
/// The rest goes to rounding the result, which hides the noise, and to its
/// floating-point type.
constexpr double kNoiseShare = 0.25;

/// Names the scale of a value: that of `level`, or of a product at `level`.
struct ScaleId {
  double getValue(const Chain &chain) const {
    return isProduct ? chain.getProductScale(level) : chain.scales[level];
  }
  friend bool operator<(ScaleId a, ScaleId b) {
    return std::pair(a.level, a.isProduct) < std::pair(b.level, b.isProduct);
  }

  int64_t level = 0;
  bool isProduct = false;
};

class NoiseModel {
public:
  /// What one result needs of the parameters.
  struct Result {
    double getNoiseBudget() const {
      return (allowed - approximation) * kNoiseShare;
    }

    int64_t level;
    ScaleId scale;
    double allowed;       ///< The tolerance, as an absolute error.
    double observed;      ///< Its magnitude on inputs like the examples.
    double bound;         ///< Its largest magnitude on any input in range.
    double headroom;      ///< The same, if every weight doubles.
    double approximation; ///< The part of `allowed` that polynomials may take.
  };

  /// log2 of scales that would meet the tolerance, sharing it out evenly.
  struct Demands {
    /// For values that are rescaled into each level.
    llvm::SmallVector<double> scales;
    /// For public factors, by the product's level and the input's scale.
    std::map<std::pair<int64_t, int64_t>, double> encodings;
  };

  /// The levels of `entry` must be placed.
  static mlir::FailureOr<NoiseModel> get(mlir::func::FuncOp entry,
                                         double tolerance);

  int64_t getTopLevel() const { return squares.size() - 1; }
  /// Whether two secrets are multiplied at `level`. That ties its scale to the
  /// next: scale(level)^2 = scale(level - 1) * divisor(level).
  bool multipliesSecrets(int64_t level) const { return squares[level]; }
  ScaleId getScale(mlir::Value value) const { return scales.lookup(value); }
  llvm::ArrayRef<Result> getResults() const { return results; }

  Demands getDemands(int64_t logDegree) const;
  /// The 6-sigma error as a share of the noise budget. At most 1 is good.
  double getNoiseShare(const Chain &chain) const;
  /// The part of that error which each op adds. The inputs bring the rest.
  llvm::MapVector<mlir::Operation *, double>
  apportion(const Chain &chain) const;
  /// What the client may expect of `result`; null if `chain` cannot hold it.
  PrecisionAttr getPrecision(mlir::MLIRContext *context, const Result &result,
                             const Chain &chain) const;

  /// The bits that a modulus needs beyond a result's scale: to hold twice its
  /// bound (if `generous`, its headroom), or else only to catch an overflow.
  static double getCoveringBits(const Result &result, bool generous);
  static double getGuardingBits(const Result &result);

private:
  friend class NoiseModelBuilder;

  enum class Source {
    Fresh,     ///< The error of an encryption.
    Rounding,  ///< A ModDown or a rescale.
    KeySwitch, ///< Digits times a key's error.
    Addend,    ///< Rounding the encoding of a public addend.
    Factor,    ///< Rounding the encoding of a public factor.
    Scalar     ///< Rounding a scalar factor: the same in every slot.
  };
  /// A source at the level where it acts, and the scale that it is set against.
  using Place = std::tuple<Source, int64_t, ScaleId>;

  /// The 6-sigma error is 6 * sqrt(variance) + bias.
  struct Error {
    double variance = 0, bias = 0;
  };
  static Error getError(const Chain &chain, Place place, double weight);
  Error getError(const Chain &chain) const;

  /// Squared sensitivities or, for `Scalar`, a sum of plain ones.
  std::map<Place, double> weights;
  /// The same, before they are summed.
  llvm::SmallVector<std::tuple<mlir::Operation *, Place, double>> origins;
  llvm::DenseMap<mlir::Value, ScaleId> scales;
  llvm::SmallVector<bool> squares;
  llvm::SmallVector<Result> results;
};

} // namespace fhelium::fhe

#endif // FHELIUM_DIALECT_FHE_ANALYSIS_NOISE_H
