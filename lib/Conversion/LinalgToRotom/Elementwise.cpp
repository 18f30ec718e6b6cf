//===- Elementwise.cpp - Arithmetic, comparisons and math on tensors ------===//

#include "NormalForm.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace fhelium;
using arith::CmpFPredicate;

LogicalResult fhelium::refuse(Operation *op) {
  return emitError(op->getLoc()) << "'" << op->getName()
                                 << "' is not supported; docs/mlir.md lists "
                                    "the ops that a program may use";
}

bool fhelium::isNeutral(Reduction kind, double value) {
  return (kind == Reduction::Max ? -value : value) >= FLT_MAX;
}

Value NormalFormBuilder::add(Value lhs, Value rhs) {
  if (getSplatValue(lhs) == 0.0)
    return rhs;
  return getSplatValue(rhs) == 0.0 ? lhs : emit<arith::AddFOp>(lhs, rhs);
}

Value NormalFormBuilder::subtract(Value lhs, Value rhs) {
  return isSecret(lhs) == isSecret(rhs) ? emit<arith::SubFOp>(lhs, rhs)
                                        : add(lhs, scale(rhs, -1));
}

Value NormalFormBuilder::multiply(Value lhs, Value rhs) {
  return getSplatValue(lhs) == 1.0 ? rhs : emit<arith::MulFOp>(lhs, rhs);
}

Value NormalFormBuilder::scale(Value tensor, double factor) {
  return multiply(tensor, splat(getShape(tensor), factor));
}

Value NormalFormBuilder::complement(Value mask) {
  return subtract(splat(getShape(mask), 1), mask);
}

Value NormalFormBuilder::combine(Reduction kind, Value lhs, Value rhs) {
  if (kind == Reduction::Sum)
    return add(lhs, rhs);
  if (getSplatValue(lhs))
    std::swap(lhs, rhs);
  std::optional<double> bound = getSplatValue(rhs);
  if (lhs == rhs || (bound && isNeutral(kind, *bound)))
    return lhs;
  if (bound)
    return kind == Reduction::Max ? emit<arith::MaximumFOp>(lhs, rhs)
                                  : emit<arith::MinimumFOp>(lhs, rhs);
  Value middle = scale(add(lhs, rhs), 0.5);
  Value radius = scale(emit<math::AbsFOp>(subtract(lhs, rhs)), 0.5);
  return kind == Reduction::Max ? add(middle, radius)
                                : subtract(middle, radius);
}

static bool holds(CmpFPredicate predicate, double lhs, double rhs) {
  return arith::applyCmpPredicate(predicate, APFloat(lhs), APFloat(rhs));
}

Value NormalFormBuilder::compare(Comparison comparison) {
  auto [predicate, lhs, rhs] = comparison;
  ArrayRef<int64_t> shape = getShape(lhs);
  if (getSplatValue(lhs)) {
    // No value here is NaN, so three cases tell a predicate.
    std::swap(lhs, rhs);
    for (CmpFPredicate mirror : {CmpFPredicate::OLT, CmpFPredicate::OLE,
                                 CmpFPredicate::OGT, CmpFPredicate::OGE})
      if (llvm::all_of(llvm::seq(-1, 2), [&](int x) {
            return holds(mirror, x, 0) == holds(comparison.predicate, 0, x);
          }))
        predicate = mirror;
  }
  std::optional<double> bound = getSplatValue(rhs);
  if (bound && !std::isfinite(*bound))
    return splat(shape, holds(predicate, 0, *bound));
  if (lhs == rhs || (holds(predicate, -1, 0) == holds(predicate, 0, 0) &&
                     holds(predicate, 1, 0) == holds(predicate, 0, 0)))
    return splat(shape, holds(predicate, 0, 0));
  Value tested = bound ? lhs : subtract(lhs, rhs);
  Value bits = arith::CmpFOp::create(*this, predicate, tested,
                                     bound ? rhs : splat(shape, 0));
  Value mask = arith::UIToFPOp::create(*this, lhs.getType(), bits);
  comparisons[mask] = {predicate, lhs, rhs};
  return inherit(mask, tested);
}

/// If `a` and `b` are one value, the form of it that has a domain. Else null.
static Value unify(Value a, Value b) {
  auto strip = [](Value value) {
    while (auto assume = value.getDefiningOp<rotom::AssumeOp>())
      value = assume.getSource();
    return value;
  };
  if (strip(a) == strip(b))
    return a == strip(a) ? b : a;
  return getElements(a) && getElements(a) == getElements(b) ? a : Value();
}

/// The maximum or the minimum that this select is, or null.
Value NormalFormBuilder::selectExtremum(Value mask, Value ifTrue,
                                        Value ifFalse) {
  auto [predicate, lhs, rhs] = comparisons.lookup(mask);
  if (!lhs || holds(predicate, 1, 0) == holds(predicate, 0, 1))
    return {};
  if (holds(predicate, 0, 1))
    std::swap(lhs, rhs);
  for (Reduction kind : {Reduction::Max, Reduction::Min}) {
    if (Value a = unify(ifTrue, lhs), b = unify(ifFalse, rhs); a && b)
      return combine(kind, a, b);
    std::swap(ifTrue, ifFalse);
  }
  return {};
}

Value NormalFormBuilder::select(Value mask, Value ifTrue, Value ifFalse) {
  if (std::optional<double> condition = getSplatValue(mask))
    return *condition ? ifTrue : ifFalse;
  if (Value same = unify(ifTrue, ifFalse))
    return same;
  if (Value extremum = selectExtremum(mask, ifTrue, ifFalse))
    return extremum;
  Value rest = complement(mask);
  auto weigh = [&](Value value, Value here, Value elsewhere) {
    return getSplatValue(value) == 0.0 ||
                   (getElements(elsewhere) &&
                    supports.areDisjoint(value, elsewhere))
               ? value
               : multiply(here, value);
  };
  Value chosen = weigh(ifTrue, mask, rest);
  return add(chosen, weigh(ifFalse, rest, mask));
}

FailureOr<Value> NormalFormBuilder::power(Value base, Value exponent) {
  std::optional<double> value = getSplatValue(exponent);
  if (!value && !getSplatValue(base))
    return emitError() << "the base or the exponent of a power must be one "
                          "constant; write exp(y * log(x)) instead";
  if (!value || *value < 0 || *value != std::floor(*value))
    return emit<math::PowFOp>(base, exponent);
  if (*value > 0x1p30)
    return emitError() << "an integer exponent must be at most 2^30";
  // Splitting off the largest power of two gives the least depth.
  Value result;
  for (int64_t rest = *value; rest; rest >>= 1) {
    if (rest & 1)
      result = result ? multiply(result, base) : base;
    if (rest > 1)
      base = multiply(base, base);
  }
  return result ? result : splat(getShape(base), 1);
}

/// An op on integers that are not all constants. Only conditions may be so.
FailureOr<Value> NormalFormBuilder::applyInteger(Operation *op,
                                                 ValueRange operands) {
  if (isa<arith::ExtUIOp>(op) &&
      getElementTypeOrSelf(op->getOperand(0)).isInteger(1))
    return operands[0];
  if (isa<arith::SelectOp>(op) && getSplatValue(operands[0]))
    return select(operands[0], operands[1], operands[2]);
  if (llvm::all_of(op->getOperands(), [](Value operand) {
        return getElementTypeOrSelf(operand).isInteger(1);
      })) {
    if (isa<arith::SelectOp>(op))
      return select(operands[0], operands[1], operands[2]);
    Value a = operands.front(), b = operands.back();
    if (getSplatValue(b))
      std::swap(a, b);
    if (isa<arith::AndIOp>(op))
      return select(a, b, splat(getShape(a), 0));
    if (isa<arith::OrIOp>(op))
      return select(a, splat(getShape(a), 1), b);
    if (isa<arith::XOrIOp>(op))
      return select(a, complement(b), b);
  }
  if (llvm::all_of(operands, getElements))
    return emitError() << "'" << op->getName()
                       << "' has no defined result for these constants";
  return emitError() << "'" << op->getName()
                     << "' gives an integer that is not known while compiling; "
                        "CKKS computes on real numbers, so integers may only "
                        "be constants and loop indices";
}

FailureOr<Value> NormalFormBuilder::applyElementwise(Operation *op,
                                                     ValueRange operands) {
  if (!isa_and_present<arith::ArithDialect, math::MathDialect>(
          op->getDialect()) ||
      !op->hasTrait<OpTrait::Elementwise>() || op->getNumResults() != 1)
    return refuse(op);
  if (auto constants = llvm::map_to_vector(operands, getElements);
      !llvm::is_contained(constants, DenseElementsAttr()))
    if (DenseElementsAttr folded = foldElementwise(op, constants))
      return constant(folded);

  Value a = operands.front(), b = operands.back();
  ArrayRef<int64_t> shape = getShape(a);
  if (auto comparison = dyn_cast<arith::CmpFOp>(op))
    return compare({comparison.getPredicate(), a, b});
  if (isa<math::IsNaNOp, math::IsInfOp, math::IsFiniteOp>(op))
    return splat(shape, isa<math::IsFiniteOp>(op));
  if (!isa<FloatType>(getElementTypeOrSelf(op->getResult(0))))
    return applyInteger(op, operands);

  if (isa<arith::SIToFPOp>(op) &&
      getElementTypeOrSelf(op->getOperand(0)).isInteger(1))
    return scale(a, -1);
  if (isa<arith::ExtFOp, arith::TruncFOp, arith::SIToFPOp, arith::UIToFPOp>(op))
    return a;
  if (isa<arith::AddFOp>(op))
    return add(a, b);
  if (isa<arith::SubFOp>(op))
    return subtract(a, b);
  if (isa<arith::MulFOp>(op))
    return multiply(a, b);
  if (isa<arith::NegFOp>(op))
    return scale(a, -1);
  if (isa<math::FmaOp>(op))
    return add(multiply(a, operands[1]), b);
  if (isa<arith::DivFOp>(op)) {
    if (DenseElementsAttr divisor = getElements(b);
        divisor && llvm::is_contained(divisor.getValues<double>(), 0.0))
      return emitError() << "division by zero";
    return multiply(a, emit<arith::DivFOp>(splat(shape, 1), b));
  }
  if (isa<math::FPowIOp, math::PowFOp>(op))
    return power(a, b);
  if (isa<arith::MaximumFOp, arith::MaxNumFOp>(op))
    return combine(Reduction::Max, a, b);
  if (isa<arith::MinimumFOp, arith::MinNumFOp>(op))
    return combine(Reduction::Min, a, b);
  if (isa<math::ClampFOp>(op))
    return combine(Reduction::Min, combine(Reduction::Max, a, operands[1]), b);
  if (isa<arith::SelectOp>(op))
    return select(a, operands[1], b);
  if (isa<math::CopySignOp>(op)) {
    Value size = emit<math::AbsFOp>(a);
    Value isNegative = compare({CmpFPredicate::OLT, b, splat(shape, 0)});
    return select(isNegative, scale(size, -1), size);
  }
  if (!isa<math::MathDialect>(op->getDialect()) || operands.size() != 1)
    return refuse(op);
  return inherit(create(getLoc(), op->getName().getIdentifier(), a, a.getType())
                     ->getResult(0),
                 a);
}
