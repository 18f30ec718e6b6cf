//===- Evaluator.cpp - CKKS as polynomial arithmetic ----------------------===//

#include "Evaluator.h"
#include "../Operands/OperandBuilder.h"
#include "fhelium/Support/Modular.h"

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rns;

static ArrayRef<int64_t> getPrimes(Value poly) {
  return getPolyType(poly).getPrimes();
}

PolyType Evaluator::getType(int64_t level, bool extended) const {
  SmallVector<int64_t> primes(chain.getPrimes(level));
  if (extended)
    primes.append(chain.p);
  return PolyType::get(builder.getContext(), chain.getDegree(),
                       Domain::Evaluations, primes);
}

bool Evaluator::isExtended(Value poly) const {
  return !chain.p.empty() && getPrimes(poly).back() == chain.p.back();
}

int64_t Evaluator::getLevel(Value poly) const {
  int64_t limbs =
      getPrimes(poly).size() - (isExtended(poly) ? chain.p.size() : 0);
  int64_t level = 0;
  while ((limbs -= chain.levels[level]) > 0)
    ++level;
  return level;
}

Value Evaluator::import(Value reference) {
  Value &copy = imported[reference];
  if (!copy)
    copy = builder.clone(*reference.getDefiningOp())->getResult(0);
  return copy;
}

Value Evaluator::load(Value rows, int64_t row, PolyType type) {
  return LoadOp::create(builder, type, rows, row);
}

Value Evaluator::select(ValueRange polys, ArrayRef<int64_t> primes) {
  return builder.createOrFold<SelectOp>(
      getPolyType(polys.front()).withPrimes(primes), polys);
}

Value Evaluator::extendTo(Value poly, Value other) {
  return isExtended(other) ? select(poly, getPrimes(other)) : poly;
}

template <typename Op>
Value Evaluator::withResidues(Value poly,
                              function_ref<int64_t(int64_t)> residueOf) {
  return builder.createOrFold<Op>(
      poly, llvm::map_to_vector(getPrimes(poly), residueOf));
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

Parts Evaluator::getZero(int64_t level) {
  return Parts(2,
               SelectOp::create(builder, getType(level, false), ValueRange()));
}

Value Evaluator::add(Value lhs, Value rhs) {
  lhs = extendTo(lhs, rhs);
  return builder.createOrFold<AddOp>(lhs, extendTo(rhs, lhs));
}

Parts Evaluator::add(Parts lhs, const Parts &rhs) {
  for (auto [index, part] : llvm::enumerate(rhs)) {
    if (index < lhs.size())
      lhs[index] = add(lhs[index], part);
    else
      lhs.push_back(part);
  }
  return lhs;
}

Parts Evaluator::subtract(Parts lhs, const Parts &rhs) {
  return add(std::move(lhs), scale(rhs, -1));
}

Parts Evaluator::scale(Parts input, double number) {
  for (Value &part : input)
    part = withResidues<ScaleOp>(
        part, [&](int64_t prime) { return roundMod(number, prime); });
  return input;
}

Parts Evaluator::offset(Parts input, double number) {
  input[0] = withResidues<OffsetOp>(input[0], [&](int64_t prime) {
    return llvm::is_contained(chain.p, prime) ? 0 : roundMod(number, prime);
  });
  return input;
}

Parts Evaluator::multiplyPlain(ArrayRef<Parts> ciphertexts,
                               ArrayRef<Value> plaintexts) {
  Parts result;
  for (size_t part = 0; part < ciphertexts.front().size(); ++part) {
    ArrayRef<int64_t> primes;
    for (const Parts &ciphertext : ciphertexts)
      if (getPrimes(ciphertext[part]).size() > primes.size())
        primes = getPrimes(ciphertext[part]);
    SmallVector<Value> lhs, rhs;
    for (auto [ciphertext, plaintext] : llvm::zip(ciphertexts, plaintexts)) {
      lhs.push_back(select(plaintext, primes));
      rhs.push_back(select(ciphertext[part], primes));
    }
    result.push_back(DotOp::create(builder, lhs.front().getType(), lhs, rhs));
  }
  return result;
}

Parts Evaluator::multiply(ArrayRef<Parts> lhs, ArrayRef<Parts> rhs) {
  std::array<SmallVector<Value>, 3> left, right;
  for (auto [x, y] : llvm::zip_equal(lhs, rhs)) {
    Parts a = lower(x), b = lower(y);
    for (size_t i : {0, 1}) {
      for (size_t j : {0, 1}) {
        left[i + j].push_back(a[i]);
        right[i + j].push_back(b[j]);
      }
    }
  }
  Parts result;
  for (auto [x, y] : llvm::zip_equal(left, right))
    result.push_back(DotOp::create(builder, x[0].getType(), x, y));
  return result;
}

//===----------------------------------------------------------------------===//
// Changes of modulus
//===----------------------------------------------------------------------===//

template <typename Op>
Value Evaluator::transform(Value poly, Domain to, StringRef direction) {
  SmallVector<Attribute> names;
  SmallVector<Value> tables;
  for (auto [name, value] :
       llvm::zip_equal(source.getMaterialNames(), source.getMaterials())) {
    StringRef spelled = cast<StringAttr>(name);
    if (spelled == "parameters" || spelled.starts_with(direction)) {
      names.push_back(name);
      tables.push_back(import(value));
    }
  }
  auto op = Op::create(builder, getPolyType(poly).withDomain(to), poly, tables,
                       names.empty() ? nullptr : builder.getArrayAttr(names));
  if (Attribute schedule = source->getDiscardableAttr(kScheduleName))
    op->setDiscardableAttr(kScheduleName, schedule);
  return op;
}

Value Evaluator::toCoefficients(Value poly, ArrayRef<int64_t> primes) {
  return transform<InverseNttOp>(select(poly, primes), Domain::Coefficients,
                                 "inverse_");
}

Value Evaluator::convert(Value coefficients, ArrayRef<int64_t> primes,
                         ArrayRef<int64_t> factors) {
  return ConvertOp::create(
      builder, getPolyType(coefficients).withPrimes(primes), coefficients,
      factors.empty() ? nullptr : builder.getDenseI64ArrayAttr(factors),
      ValueRange(), /*names=*/nullptr);
}

Value Evaluator::toEvaluations(Value coefficients) {
  return transform<NttOp>(coefficients, Domain::Evaluations, "forward_");
}

/// Divides by the last primes of Q, `group`, and by P if `poly` is over QP.
/// With X the integer that it stands for and D the divisor, that is (X - [X]_D)
/// / D.
Value Evaluator::divide(Value poly, ArrayRef<int64_t> group) {
  ArrayRef<int64_t> special;
  if (isExtended(poly))
    special = chain.p;
  size_t count = group.size() + special.size();
  ArrayRef<int64_t> kept = getPrimes(poly).drop_back(count);
  ArrayRef<int64_t> dropped = getPrimes(poly).take_back(count);

  SmallVector<int64_t> factors;
  for (int64_t prime : dropped)
    factors.push_back(
        llvm::is_contained(group, prime) ? productMod(special, prime) : 1);
  for (int64_t prime : kept)
    factors.push_back(invertMod(productMod(dropped, prime), prime));
  Value remainder =
      toEvaluations(convert(toCoefficients(poly, dropped), kept, factors));
  Value scaled = withResidues<ScaleOp>(select(poly, kept), [&](int64_t prime) {
    return invertMod(productMod(group, prime), prime);
  });
  return SubOp::create(builder, scaled, remainder);
}

Parts Evaluator::lower(Parts input) {
  for (Value &part : input) {
    if (!isExtended(part))
      continue;
    Value &known = lowered[part];
    part = known = known ? known : divide(part, {});
  }
  return input;
}

Parts Evaluator::rescale(Parts input, int64_t level) {
  for (Value &part : input)
    part = divide(part, chain.getGroup(level));
  return input;
}

Parts Evaluator::drop(Parts input, int64_t level) {
  for (Value &part : input)
    part = select(part, getType(level, isExtended(part)).getPrimes());
  return input;
}

//===----------------------------------------------------------------------===//
// Key switching
//===----------------------------------------------------------------------===//

/// The digits of `poly`, each raised to QP. They are computed once.
SmallVector<Value> Evaluator::decompose(Value poly) {
  poly = lower({poly}).front();
  SmallVector<Value> &digits = decomposed[poly];
  if (!digits.empty())
    return digits;
  int64_t level = getLevel(poly);
  ArrayRef<int64_t> all = getType(level, /*extended=*/true).getPrimes();
  for (ArrayRef<int64_t> own : chain.getDigits(level)) {
    auto others = llvm::filter_to_vector(
        all, [&](int64_t prime) { return !llvm::is_contained(own, prime); });
    Value raised = toEvaluations(convert(toCoefficients(poly, own), others));
    digits.push_back(select({raised, poly}, all));
  }
  return digits;
}

Parts Evaluator::multiplyByKey(ArrayRef<Value> digits, int64_t step) {
  Value key = import(source.getMaterial(getKeyName(step)));
  // The key may serve a higher level, and then has more limbs.
  int64_t level = getLevel(digits.front());
  while (chain.countKeyRows(level) <
         cast<ShapedType>(key.getType()).getDimSize(0))
    ++level;
  PolyType stored = getType(level, /*extended=*/true);
  Parts result;
  for (size_t part = 0; part < 2; ++part) {
    SmallVector<Value> rows;
    for (size_t digit = 0; digit < digits.size(); ++digit)
      rows.push_back(select(
          load(key, (digit * 2 + part) * stored.getPrimes().size(), stored),
          getPrimes(digits.front())));
    result.push_back(
        DotOp::create(builder, digits.front().getType(), digits, rows));
  }
  return result;
}

Parts Evaluator::rotate(const Parts &input, int64_t step) {
  if (step == 0)
    return input;
  uint64_t galois = powMod(5, step, 2 * chain.getDegree());
  auto permute = [&](Value poly) -> Value {
    return PermuteOp::create(builder, poly.getType(), poly, galois,
                             ValueRange(), /*names=*/nullptr);
  };
  Parts result =
      multiplyByKey(llvm::map_to_vector(decompose(input[1]), permute), step);
  result[0] = add(result[0], permute(input[0]));
  return result;
}

Parts Evaluator::relinearize(const Parts &input) {
  return add(multiplyByKey(decompose(input[2]), /*step=*/0),
             {input[0], input[1]});
}
