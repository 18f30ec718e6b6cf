//===- DoubleArithmetic.cpp - Residues as doubles -------------------------===//
//
// A residue is a signed integer of at most 2^53, held exactly. A fused
// multiply-add recovers the rounding error of a product, so no bit is lost.
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace fhelium;

/// Half the prime, and the little that an inexact quotient adds.
static constexpr double kReduced = 0.501;
static constexpr double kLoose = 16;
/// An integer below 2^52, added to this, appears in the low bits of the sum.
static constexpr double kMagic = 0x1p52;

namespace {
class DoubleArithmetic final : public Arithmetic {
public:
  DoubleArithmetic(KernelBuilder &builder, bool wide, ParameterReader read)
      : Arithmetic(builder, wide),
        type(VectorType::get(builder.lanes, builder.getF64Type())),
        prime(fromInteger(builder.broadcast(read(rns::Parameter::Prime)))),
        inverse(arith::DivFOp::create(builder, splat(1), prime)),
        step(wide ? 0x1p51 : 0x1p49),
        radixInverse(prepare(
            decode(builder.broadcast(read(rns::Parameter::RadixInverse)),
                   Form::Canonical))) {}

  double getLimit() const override { return 0x1p53 / unit; }

  Value fromWords(Value words) override {
    return arith::BitcastOp::create(builder, type, words);
  }

  Residue decode(Value words, Form form) override {
    switch (form) {
    case Form::Canonical:
    case Form::Periodic:
      return {fromInteger(words), 1, true};
    case Form::Signed:
      return {fromInteger(removeSign(words)), 0x1p50 / unit, false};
    case Form::Lifted:
      return {fromWords(words), 0x1p50 / unit, false};
    case Form::Reduced:
      return {fromWords(words), kReduced, true};
    case Form::Loose:
      return {fromWords(words), kLoose, false};
    }
    llvm_unreachable("unknown form");
  }

  Value encode(Residue x, Form form) override {
    if (form == Form::Reduced || form == Form::Loose) {
      double allowed = form == Form::Loose ? kLoose : kReduced;
      return toWords((x.bound > allowed ? reduce(x) : x).value);
    }
    Value value = (x.clean ? x : reduce(x)).value;
    Value negative = arith::CmpFOp::create(builder, arith::CmpFPredicate::OLT,
                                           value, splat(0));
    value = plus(value,
                 arith::SelectOp::create(builder, negative, prime, splat(0)));
    if (form == Form::Lifted)
      return toWords(value);
    return arith::XOrIOp::create(builder, toWords(plus(value, splat(kMagic))),
                                 toWords(splat(kMagic)));
  }

  Residue getConstant(Value words) override {
    return decode(words, Form::Reduced);
  }
  Multiplier fromPrepared(Value words) override {
    return prepare(getConstant(words));
  }
  Multiplier fromMontgomery(Value words) override {
    return prepare(multiply(decode(words, Form::Canonical), radixInverse));
  }
  Multiplier prepare(Residue x) override {
    Value w = (x.bound > kReduced ? reduce(x) : x).value;
    return {w, times(w, inverse)};
  }

  Residue reduce(Residue x) override {
    return {removeMultiple(x.value), kReduced, true};
  }

  /// Three roundings, of 2^-53 each, stand between x * w / p and its estimate.
  Residue multiply(Residue x, Multiplier w) override {
    Value estimate = times(x.value, w.quotient), high = times(x.value, w.value);
    Value low = fma(x.value, w.value, negate(high));
    double bound = kReduced + x.bound * unit / 2 * 3 * 0x1p-53;
    return {plus(removeMultiple(high, estimate), low), bound, bound < 1};
  }

  /// The high half starts at a number so large that the sum stays a multiple of
  /// `step`. What that rounds away goes to the low half.
  std::array<Value, 2> getEmptySum() override {
    return {splat(3 * 0x1p51 * step), splat(-0.)};
  }

  Residue finish(ArrayRef<Value> sum) override {
    Value high = arith::SubFOp::create(builder, sum[0], getEmptySum()[0]);
    return add({removeMultiple(high), kReduced + step / 2 / unit, false},
               {sum[1], getMaxProducts(wide) * step / 2 / unit, false});
  }

private:
  double getProductLimit() const override {
    return 0x1p51 * step / getMaxProducts(wide) / unit / unit;
  }
  Residue addExactly(Residue x, Residue y) override {
    return {plus(x.value, y.value), x.bound + y.bound, false};
  }
  Residue subtractExactly(Residue x, Residue y) override {
    return {arith::SubFOp::create(builder, x.value, y.value), x.bound + y.bound,
            false};
  }
  void accumulateExactly(MutableArrayRef<Value> sum, Value x,
                         Value y) override {
    Value high = fma(x, y, sum[0]);
    Value lost = fma(x, y, arith::SubFOp::create(builder, sum[0], high));
    sum[0] = high;
    sum[1] = plus(sum[1], lost);
  }

  Value splat(double value) {
    return arith::ConstantOp::create(builder,
                                     DenseElementsAttr::get(type, value));
  }
  Value plus(Value a, Value b) { return arith::AddFOp::create(builder, a, b); }
  Value times(Value a, Value b) { return arith::MulFOp::create(builder, a, b); }
  Value negate(Value a) { return arith::NegFOp::create(builder, a); }
  Value fma(Value a, Value b, Value c) {
    return LLVM::FMAOp::create(builder, a, b, c);
  }
  Value fromInteger(Value words) {
    Value biased = arith::OrIOp::create(builder, words, toWords(splat(kMagic)));
    return arith::SubFOp::create(builder, fromWords(biased), splat(kMagic));
  }
  /// x - round(x / p) * p, which is at most p / 2 + |x| / 2^52.
  Value removeMultiple(Value x) { return removeMultiple(x, times(x, inverse)); }
  Value removeMultiple(Value x, Value quotient) {
    return fma(negate(LLVM::RoundEvenOp::create(builder, quotient)), prime, x);
  }

  VectorType type;
  Value prime, inverse;
  double step;
  Multiplier radixInverse; ///< 2^-52 modulo the prime.
};
} // namespace

std::unique_ptr<Arithmetic>
fhelium::createDoubleArithmetic(KernelBuilder &builder, bool wide,
                                ParameterReader read) {
  return std::make_unique<DoubleArithmetic>(builder, wide, read);
}
