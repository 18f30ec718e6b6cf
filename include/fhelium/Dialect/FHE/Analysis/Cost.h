//===- Cost.h - Estimated time of CKKS operations ---------------*- C++ -*-===//

#ifndef FHELIUM_DIALECT_FHE_ANALYSIS_COST_H
#define FHELIUM_DIALECT_FHE_ANALYSIS_COST_H

#include "fhelium/Dialect/FHE/IR/FHE.h"

namespace fhelium::fhe {

/// How often each step of an evaluation runs, at one level.
struct Work {
  Work &operator+=(const Work &other) { return add(other, 1); }
  Work &add(const Work &other, double times);

  double decompositions = 0; ///< Polynomials cut into digits and raised to QP.
  double keyProducts = 0;    ///< Products of such digits with a key.
  double specialDrops = 0;   ///< Polynomials whose special limbs are removed.
  double divisions = 0;      ///< ModDowns and rescales; a merged one is one.
  double products = 0;       ///< Pointwise products over Q.
  double wideProducts = 0;   ///< Pointwise products over QP.
  double plainWords = 0;     ///< Words of plaintext that are read, per limb.
  double keys = 0;           ///< Distinct keys whose highest use is here.
  double transfers = 0;      ///< Ciphertexts that are sent or received.
  /// Decompositions and divisions that wait for one another. It does not grow
  /// with the number of ciphertexts, and is what a GPU's launches follow.
  double stages = 0;
};

ProfileAttr getBuiltInProfile(mlir::MLIRContext *context);
/// The profile on the module around `op`, or the built-in one.
ProfileAttr getProfile(mlir::Operation *op);

/// The sizes that the time of those steps depends on.
struct Shape {
  static Shape get(const Chain &chain, int64_t level, ProfileAttr profile);
  /// A likely chain of that depth, for choices that come before the parameters.
  static Shape getTypical(int64_t slots, ProfileAttr profile,
                          int64_t depth = 2);

  ProfileAttr profile;
  int64_t logDegree, limbs, specialLimbs;
  llvm::SmallVector<int64_t> digits;
  /// Of all limbs together.
  int64_t bits;
  /// The share of limbs whose primes are wide.
  double wideShare;
};

/// Seconds on one thread.
double estimateSeconds(const Work &work, const Shape &shape);
/// What the searches minimise: those seconds, the time to send the
/// ciphertexts, and one request's share of the time to send the keys.
double estimatePrice(const Work &work, const Shape &shape);

/// The giant steps of a transform, as (target, step) in ascending order. In
/// a chain, each is the distance from the one before, as Horner's rule applies
/// them, so evenly spaced ones share a key.
llvm::SmallVector<std::pair<int64_t, int64_t>>
getGiantSteps(llvm::ArrayRef<Diagonal> diagonals, Bsgs schedule, int64_t slots);

/// The distinct steps of the keys that `op` switches with. Step 0 relinearises.
llvm::SmallVector<int64_t> getKeySteps(mlir::Operation *op);

/// These two leave out the final ModDown, which their user may merge.
Work getRotateSumWork(int64_t count);
/// `period` is that of the coefficients, or 0 if there are none.
Work getTransformWork(llvm::ArrayRef<Diagonal> diagonals, Bsgs schedule,
                      int64_t slots, int64_t period);
/// Products of two ciphertexts, summed into `results`, relinearised and
/// rescaled.
Work getProductWork(int64_t products, int64_t results);

/// The work of a program whose levels are placed.
class ProgramCost {
public:
  explicit ProgramCost(mlir::Block &block);

  bool switchesKeys() const { return rotations || relinearizations; }
  double estimateSeconds(const Chain &chain) const;
  double estimatePrice(const Chain &chain) const;
  StatisticsAttr getStatistics(mlir::MLIRContext *context, const Chain &chain,
                               double tolerance) const;

private:
  ProfileAttr profile;
  llvm::SmallVector<Work> levels;
  int64_t depth = 0, rotations = 0, relinearizations = 0;
  int64_t secretProducts = 0, publicProducts = 0;
};

} // namespace fhelium::fhe

#endif // FHELIUM_DIALECT_FHE_ANALYSIS_COST_H
