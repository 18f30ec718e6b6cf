//===- IntegerArithmetic.cpp - Residues as 52-bit integers ----------------===//
//
// A residue is an unsigned integer below 2^52. Products come from two
// primitives, which add the low or the high 52 bits of a 52 x 52-bit product to
// a word. AVX-512 IFMA has them as instructions; elsewhere they are 128-bit
// multiplications. Fixed factors use Shoup's precomputed quotient.
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"

using namespace mlir;
using namespace fhelium;

static constexpr double kReduced = 2;
static constexpr int64_t kMask = (int64_t(1) << 52) - 1;

namespace {
class IntegerArithmetic final : public Arithmetic {
public:
  IntegerArithmetic(KernelBuilder &builder, bool wide, ParameterReader read)
      : Arithmetic(builder, wide), isScalar(builder.lanes == 1) {
    auto get = [&](rns::Parameter row) { return builder.broadcast(read(row)); };
    prime = get(rns::Parameter::Prime);
    minusPrime = minus(builder.splat(0), prime);
    minusInverse = get(rns::Parameter::MinusInverse);
    radix = {get(rns::Parameter::Radix),
             getQuotient(get(rns::Parameter::RadixSquared))};
    oneQuotient = getQuotient(radix.value);
  }

  double getLimit() const override { return 0x1p52 / unit; }
  Value fromWords(Value words) override { return words; }

  Residue decode(Value words, Form form) override {
    switch (form) {
    case Form::Canonical:
    case Form::Periodic:
      return {words, 1, true};
    // These two are only ever factors, for which no multiple of p matters.
    case Form::Signed:
      return {removeSign(words), 0x1p50 / unit, true};
    case Form::Lifted:
      return {words, 0x1p50 / unit, true};
    case Form::Reduced:
      return {words, kReduced, true};
    case Form::Loose:
      return {words, getLimit(), isScalar};
    }
    llvm_unreachable("unknown form");
  }

  Value encode(Residue x, Form form) override {
    if (form == Form::Loose)
      return x.value;
    if (x.bound > kReduced)
      x = reduce(x);
    return form == Form::Reduced || x.bound <= 1 ? clean(x)
                                                 : subtractIfAbove(clean(x), 1);
  }

  Residue getConstant(Value words) override { return {words, 1, true}; }

  /// Only the quotient is stored. It fixes w = floor(quotient * p / 2^52) + 1.
  Multiplier fromPrepared(Value words) override {
    return {addHigh(builder.splat(1), words, prime), words};
  }
  Multiplier fromMontgomery(Value words) override {
    return fromPrepared(getQuotient(words));
  }
  Multiplier prepare(Residue x) override {
    return fromMontgomery(encode(multiply(x, radix), Form::Canonical));
  }

  Residue reduce(Residue x) override {
    if (x.bound <= kReduced)
      return {subtractIfAbove(clean(x), 1), 1, true};
    if (x.bound <= 2 * kReduced)
      return {subtractIfAbove(clean(x), kReduced), kReduced, true};
    Value quotient = addHigh(builder.splat(0), x.value, oneQuotient);
    return {addWrapped(x.value, quotient, minusPrime), kReduced, isScalar};
  }

  Residue multiply(Residue x, Multiplier w) override {
    Value quotient = addHigh(builder.splat(0), x.value, w.quotient);
    Value product = addWrapped(builder.splat(0), x.value, w.value);
    return {addWrapped(product, quotient, minusPrime), kReduced, isScalar};
  }

  std::array<Value, 2> getEmptySum() override {
    return {builder.splat(0), builder.splat(0)};
  }

  Residue finish(ArrayRef<Value> sum) override {
    Value carry = arith::ShRUIOp::create(builder, sum[1], builder.splat(52));
    Residue high{builder.plus(sum[0], carry), getLimit(), true};
    // The low half is any 52-bit number, however small p is.
    Residue low{isScalar ? mask(sum[1]) : sum[1], INFINITY, isScalar};
    return add(multiply(high, radix), reduce(low));
  }

private:
  double getProductLimit() const override {
    return 0x1p104 / getMaxProducts(wide) / unit / unit;
  }
  Residue addExactly(Residue x, Residue y) override {
    return {builder.plus(x.value, y.value), x.bound + y.bound,
            x.clean && y.clean};
  }
  Residue subtractExactly(Residue x, Residue y) override {
    return {minus(builder.plus(x.value, getMultiple(y.bound)), y.value),
            x.bound + y.bound, x.clean && y.clean};
  }
  void accumulateExactly(MutableArrayRef<Value> sum, Value x,
                         Value y) override {
    sum[0] = addHigh(sum[0], x, y);
    sum[1] = addLow(sum[1], x, y);
  }

  Value minus(Value a, Value b) { return arith::SubIOp::create(builder, a, b); }
  Value times(Value a, Value b) { return arith::MulIOp::create(builder, a, b); }
  Value mask(Value x) {
    return arith::AndIOp::create(builder, x, builder.splat(kMask));
  }
  Value clean(Residue x) { return x.clean ? x.value : mask(x.value); }
  /// From w * 2^52 = quotient * p + montgomery, read modulo 2^52.
  Value getQuotient(Value montgomery) {
    return addLow(builder.splat(0), montgomery, minusInverse);
  }
  Value getMultiple(int64_t factor) {
    return times(prime, builder.splat(factor));
  }
  Value subtractIfAbove(Value x, int64_t factor) {
    return arith::MinUIOp::create(builder, x, minus(x, getMultiple(factor)));
  }

  Value addLow(Value sum, Value x, Value y) {
    if (builder.target.native && !isScalar)
      return builder.callIntrinsic("llvm.x86.avx512.vpmadd52l.uq.512",
                                   sum.getType(), {sum, x, y});
    return builder.plus(sum, mask(times(x, y)));
  }
  Value addHigh(Value sum, Value x, Value y) {
    if (builder.target.native && !isScalar)
      return builder.callIntrinsic("llvm.x86.avx512.vpmadd52h.uq.512",
                                   sum.getType(), {sum, x, y});
    auto doubled = VectorType::get(builder.lanes, builder.getIntegerType(128));
    auto widen = [&](Value word) -> Value {
      return arith::ExtUIOp::create(builder, doubled, word);
    };
    Value product = isScalar ? times(widen(x), widen(y))
                             : times(widen(mask(x)), widen(mask(y)));
    Value high =
        arith::ShRUIOp::create(builder, product, widen(builder.splat(52)));
    return builder.plus(sum,
                        arith::TruncIOp::create(builder, sum.getType(), high));
  }
  /// sum + x * y, right in its low 52 bits or, for a scalar, in all.
  Value addWrapped(Value sum, Value x, Value y) {
    return isScalar ? builder.plus(sum, times(x, y)) : addLow(sum, x, y);
  }

  bool isScalar;
  Value prime, minusPrime, minusInverse, oneQuotient;
  Multiplier radix; ///< 2^52 modulo the prime.
};
} // namespace

std::unique_ptr<Arithmetic>
fhelium::createIntegerArithmetic(KernelBuilder &builder, bool wide,
                                 ParameterReader read) {
  return std::make_unique<IntegerArithmetic>(builder, wide, read);
}
