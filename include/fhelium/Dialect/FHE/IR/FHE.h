//===- FHE.h - The fhe dialect ----------------------------------*- C++ -*-===//

#ifndef FHELIUM_DIALECT_FHE_IR_FHE_H
#define FHELIUM_DIALECT_FHE_IR_FHE_H

#include "fhelium/Dialect/FHE/IR/Chain.h"
#include "fhelium/Dialect/Material/IR/Material.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"

namespace fhelium::fhe {

constexpr llvm::StringLiteral kParametersName = "fhe.parameters";
constexpr llvm::StringLiteral kStatisticsName = "fhe.statistics";
constexpr llvm::StringLiteral kProfileName = "fhe.profile";
constexpr llvm::StringLiteral kPrecisionName = "fhe.precision";
constexpr llvm::StringLiteral kGuardName = "fhe.guard";
/// On an op: its share of the noise in the results.
constexpr llvm::StringLiteral kNoiseName = "fhe.noise";
/// On an argument or a result: the packed tensor type that it stands for.
constexpr llvm::StringLiteral kTensorName = "fhe.tensor";

/// The share of the tolerance that polynomials may take, where a result has
/// any.
constexpr double kApproximationShare = 0.7;

/// The most ciphertexts in one value.
constexpr int64_t kMaxCount = 1 << 16;

/// One term of a linear transform: ciphertext `source`, rotated left by
/// `shift`, goes to ciphertext `target`.
struct Diagonal {
  int64_t target, source, shift;
};

/// Cuts a shift into a baby step and a giant step. The baby steps are the first
/// `baby` multiples of `stride`, and the giant steps are multiples of `baby`.
class Bsgs {
public:
  static mlir::LogicalResult
  verify(llvm::function_ref<mlir::InFlightDiagnostic()> emitError, int64_t baby,
         int64_t stride);
  explicit Bsgs(int64_t baby, int64_t stride = 1);

  int64_t getBabyStep(int64_t shift, int64_t slots) const {
    return uint32_t(shift * inverse) % uint32_t(baby) * stride & (slots - 1);
  }
  int64_t getGiantStep(int64_t shift, int64_t slots) const {
    return (shift - getBabyStep(shift, slots)) & (slots - 1);
  }

  int64_t baby, stride;
  /// Whether giant steps go side by side, each with its own key, and not in a
  /// chain.
  bool isParallel = false;

private:
  /// Of the stride, modulo 2^32.
  uint32_t inverse = 1;
};

} // namespace fhelium::fhe

#include "fhelium/Dialect/FHE/IR/FHEDialect.h.inc"
#define GET_TYPEDEF_CLASSES
#include "fhelium/Dialect/FHE/IR/FHETypes.h.inc"
#define GET_ATTRDEF_CLASSES
#include "fhelium/Dialect/FHE/IR/FHEAttrs.h.inc"
#define GET_OP_CLASSES
#include "fhelium/Dialect/FHE/IR/FHEOps.h.inc"

namespace fhelium::fhe {

inline bool isCiphertext(mlir::Value value) {
  return llvm::isa<CiphertextType>(value.getType());
}
inline CiphertextType getCiphertextType(mlir::Value value) {
  return llvm::cast<CiphertextType>(value.getType());
}

/// Whether `op` raises the scale, so that its result awaits a rescale.
bool isProduct(mlir::Operation *op);

/// The steps of each round of a `fhe.rotate_sum`. They are hoisted together.
llvm::SmallVector<llvm::SmallVector<int64_t>>
getRotateSumRounds(int64_t count, int64_t step, int64_t slots);

/// The parameters on the module around `op`, or null.
ParametersAttr getParameters(mlir::Operation *op);

/// Checks that `block` returns only ciphertexts, that only `fhe` ops touch
/// them, and that all have the same number of slots. Returns that number.
/// Analyses know nothing of ops that an implementation has taken over.
mlir::FailureOr<int64_t> verifyProgram(mlir::Block &block,
                                       bool allowsInvokes = false);

} // namespace fhelium::fhe

#endif // FHELIUM_DIALECT_FHE_IR_FHE_H
