//===- Evaluator.h - CKKS as polynomial arithmetic --------------*- C++ -*-===//
//
// A key switch yields polynomials over QP that carry a factor P. Here they keep
// that factor in their special limbs only: keys hold P^-1 in their Q limbs. A
// polynomial over Q is then already a valid one over QP, with special limbs of
// zero. The two kinds mix freely in sums and in products with public data, and
// the division by P waits until a result, a product or a decomposition needs
// it.
//
//===----------------------------------------------------------------------===//

#ifndef FHELIUM_LIB_CONVERSION_FHETORNS_EVALUATOR_H
#define FHELIUM_LIB_CONVERSION_FHETORNS_EVALUATOR_H

#include "fhelium/Dialect/FHE/IR/FHE.h"
#include "fhelium/Dialect/RNS/IR/RNS.h"

namespace fhelium {

/// The parts of one ciphertext, in evaluation form, each over Q or over QP.
using Parts = llvm::SmallVector<mlir::Value, 3>;

/// Emits `rns` ops for operations on single ciphertexts.
class Evaluator {
public:
  Evaluator(mlir::ImplicitLocOpBuilder &builder, const fhe::Chain &chain)
      : builder(builder), chain(chain) {}

  rns::PolyType getType(int64_t level, bool extended) const;
  mlir::Value load(mlir::Value rows, int64_t row, rns::PolyType type);
  Parts getZero(int64_t level);

  mlir::Value add(mlir::Value lhs, mlir::Value rhs);
  Parts add(Parts lhs, const Parts &rhs);
  Parts subtract(Parts lhs, const Parts &rhs);
  /// These two round `number` to an integer.
  Parts scale(Parts input, double number);
  Parts offset(Parts input, double number);
  /// The sum of `ciphertexts[i] * plaintexts[i]`.
  Parts multiplyPlain(llvm::ArrayRef<Parts> ciphertexts,
                      llvm::ArrayRef<mlir::Value> plaintexts);
  /// The sum of `lhs[i] * rhs[i]`.
  Parts multiply(llvm::ArrayRef<Parts> lhs, llvm::ArrayRef<Parts> rhs);

  Parts rotate(const Parts &input, int64_t step);
  Parts relinearize(const Parts &input);
  Parts rescale(Parts input, int64_t level);
  Parts drop(Parts input, int64_t level);
  /// Brings every part down to Q.
  Parts lower(Parts input);

  /// The op whose keys, NTT schedule and tables the next ops take.
  material::MaterialUser source;
  /// A reference of the source program, in the function that is being written.
  mlir::Value import(mlir::Value reference);

private:
  bool isExtended(mlir::Value poly) const;
  int64_t getLevel(mlir::Value poly) const;
  mlir::Value select(mlir::ValueRange polys, llvm::ArrayRef<int64_t> primes);
  mlir::Value extendTo(mlir::Value poly, mlir::Value other);
  template <typename Op>
  mlir::Value withResidues(mlir::Value poly,
                           llvm::function_ref<int64_t(int64_t)> residueOf);
  mlir::Value toCoefficients(mlir::Value poly, llvm::ArrayRef<int64_t> primes);
  mlir::Value convert(mlir::Value coefficients, llvm::ArrayRef<int64_t> primes,
                      llvm::ArrayRef<int64_t> factors = {});
  template <typename Op>
  mlir::Value transform(mlir::Value poly, rns::Domain to,
                        llvm::StringRef direction);
  mlir::Value toEvaluations(mlir::Value coefficients);
  mlir::Value divide(mlir::Value poly, llvm::ArrayRef<int64_t> group);
  llvm::SmallVector<mlir::Value> decompose(mlir::Value poly);
  Parts multiplyByKey(llvm::ArrayRef<mlir::Value> digits, int64_t step);

  mlir::ImplicitLocOpBuilder &builder;
  const fhe::Chain &chain;
  llvm::DenseMap<mlir::Value, mlir::Value> lowered;
  llvm::DenseMap<mlir::Value, llvm::SmallVector<mlir::Value>> decomposed;
  llvm::DenseMap<mlir::Value, mlir::Value> imported;
};

} // namespace fhelium

#endif // FHELIUM_LIB_CONVERSION_FHETORNS_EVALUATOR_H
