//===- Arithmetic.h - Modular arithmetic on vectors -------------*- C++ -*-===//
//
// Kernels are written once, against this interface. Every residue carries a
// bound that is known while the kernel is generated, and an operation reduces
// its operands only if its result would otherwise leave the exact range. So the
// reductions are as lazy as the prime's width allows, and no kernel places any.
//
//===----------------------------------------------------------------------===//

#ifndef FHELIUM_LIB_TARGET_ARITHMETIC_H
#define FHELIUM_LIB_TARGET_ARITHMETIC_H

#include "KernelBuilder.h"
#include "fhelium/Support/Modular.h"

namespace fhelium {

struct Residue {
  mlir::Value value;
  /// On the magnitude, in units of the largest prime that the kernel serves.
  double bound;
  /// For doubles: the magnitude is below p. For integers: the top 12 bits,
  /// which a 52-bit multiplier ignores, are zero.
  bool clean;
};

/// A fixed factor, such as a twiddle, prepared for repeated use.
struct Multiplier {
  mlir::Value value, quotient;
};

/// Loads one of the prime's parameters, as a scalar.
using ParameterReader = llvm::function_ref<mlir::Value(rns::Parameter)>;

class Arithmetic {
public:
  /// Reads the prime's parameters at the builder's insertion point.
  static std::unique_ptr<Arithmetic> create(KernelBuilder &builder, bool wide,
                                            ParameterReader read);
  virtual ~Arithmetic() = default;

  /// The largest bound that is exact.
  virtual double getLimit() const = 0;

  virtual Residue decode(mlir::Value words, Form form) = 0;
  virtual mlir::Value encode(Residue x, Form form) = 0;
  /// Tables that suit every target hold each number twice, first for doubles
  /// and then for integers. This says which to read.
  int64_t getPlane() const { return !builder.target.usesDoubles(); }
  /// From broadcast results of `getConstantWord`.
  virtual Residue getConstant(mlir::Value words) = 0;
  /// From an entry of a conversion table.
  Residue loadEntry(mlir::Value entry) {
    return getConstant(builder.broadcast(builder.loadFixed(
        builder.getI64Type(),
        builder.advance(entry, builder.integer(getPlane())))));
  }
  /// From this target's plane of a prepared table, from residues in Montgomery
  /// form, and from any non-zero residue.
  virtual Multiplier fromPrepared(mlir::Value words) = 0;
  virtual Multiplier fromMontgomery(mlir::Value words) = 0;
  virtual Multiplier prepare(Residue x) = 0;

  virtual Residue reduce(Residue x) = 0;
  virtual Residue multiply(Residue x, Multiplier w) = 0;
  Residue add(Residue x, Residue y) {
    makeRoom(x, y);
    return addExactly(x, y);
  }
  Residue subtract(Residue x, Residue y) {
    makeRoom(x, y);
    return subtractExactly(x, y);
  }
  /// Reduces what is needed for x + y and x - y to be exact.
  void makeRoom(Residue &x, Residue &y) {
    while (x.bound + y.bound > getLimit()) {
      Residue &larger = x.bound >= y.bound ? x : y;
      larger = reduce(larger);
    }
  }

  /// An unreduced sum of up to `getMaxProducts` products: a high and a low
  /// half.
  virtual std::array<mlir::Value, 2> getEmptySum() = 0;
  void accumulate(llvm::MutableArrayRef<mlir::Value> sum, Residue x,
                  Residue y) {
    while (x.bound * y.bound > getProductLimit()) {
      Residue &larger = x.bound >= y.bound ? x : y;
      larger = reduce(larger);
    }
    accumulateExactly(sum, x.value, y.value);
  }
  virtual Residue finish(llvm::ArrayRef<mlir::Value> sum) = 0;

  /// A residue as words that keep their number kind, to hold between passes.
  mlir::Value toWords(mlir::Value value) {
    return builder.createOrFold<mlir::arith::BitcastOp>(builder.getWordsType(),
                                                        value);
  }
  virtual mlir::Value fromWords(mlir::Value words) = 0;

protected:
  Arithmetic(KernelBuilder &builder, bool wide)
      : builder(builder), wide(wide),
        unit(std::exp2(wide ? kMaxPrimeBits : kNarrowPrimeBits)) {}

  virtual double getProductLimit() const = 0;
  virtual Residue addExactly(Residue x, Residue y) = 0;
  virtual Residue subtractExactly(Residue x, Residue y) = 0;
  virtual void accumulateExactly(llvm::MutableArrayRef<mlir::Value> sum,
                                 mlir::Value x, mlir::Value y) = 0;

  /// Words of the form `Signed`, as integers in [0, 2^50).
  mlir::Value removeSign(mlir::Value words) {
    return mlir::arith::AndIOp::create(
        builder, builder.plus(words, builder.splat(int64_t(1) << 49)),
        builder.splat((int64_t(1) << 50) - 1));
  }

  KernelBuilder &builder;
  const bool wide;
  const double unit;
};

std::unique_ptr<Arithmetic> createDoubleArithmetic(KernelBuilder &, bool wide,
                                                   ParameterReader);
std::unique_ptr<Arithmetic> createIntegerArithmetic(KernelBuilder &, bool wide,
                                                    ParameterReader);

} // namespace fhelium

#endif // FHELIUM_LIB_TARGET_ARITHMETIC_H
