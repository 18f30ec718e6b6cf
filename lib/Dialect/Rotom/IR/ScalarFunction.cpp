//===- ScalarFunction.cpp - Runs a region of a rotom.function -------------===//

#include "fhelium/Dialect/Rotom/IR/ScalarFunction.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rotom;

static constexpr size_t kMaxBreaks = 64, kMaxLandmarks = 16;

/// A unary op ignores its second argument.
using Rule = double (*)(double, double);

static Rule getComparison(arith::CmpFPredicate predicate) {
  using P = arith::CmpFPredicate;
  switch (predicate) {
#define COMPARE(NAME, OPERATOR)                                                \
  case P::O##NAME:                                                             \
  case P::U##NAME:                                                             \
    return [](double a, double b) -> double { return a OPERATOR b; };
    COMPARE(EQ, ==)
    COMPARE(NE, !=)
    COMPARE(GT, >)
    COMPARE(GE, >=)
    COMPARE(LT, <)
    COMPARE(LE, <=)
#undef COMPARE
  // No operand is NaN.
  case P::AlwaysTrue:
  case P::ORD:
    return [](double, double) { return 1.; };
  default:
    return [](double, double) { return 0.; };
  }
}

static Rule getRule(Operation *op) {
  if (auto compare = dyn_cast<arith::CmpFOp>(op))
    return getComparison(compare.getPredicate());
#define RULE(NAME, VALUE)                                                      \
  {                                                                            \
    NAME, [](double a, double b) { return VALUE; }                             \
  }
#define LIBM(NAME) RULE("math." #NAME, std::NAME(a))
  static const llvm::StringMap<Rule> rules{
      RULE("arith.addf", a + b),
      RULE("arith.subf", a - b),
      RULE("arith.mulf", a && b ? a * b : 0),
      RULE("arith.divf", a / b),
      RULE("arith.negf", -a),
      RULE("arith.uitofp", a),
      RULE("arith.maximumf", a < b ? b : a),
      RULE("arith.minimumf", a > b ? b : a),
      RULE("math.absf", std::abs(a)),
      RULE("math.powf", std::pow(a, b)),
      RULE("math.rsqrt", 1 / std::sqrt(a)),
      RULE("math.roundeven", std::rint(a)),
      LIBM(sqrt),
      LIBM(cbrt),
      LIBM(exp),
      LIBM(exp2),
      LIBM(expm1),
      LIBM(log),
      LIBM(log2),
      LIBM(log10),
      LIBM(log1p),
      LIBM(erf),
      LIBM(erfc),
      LIBM(sin),
      LIBM(cos),
      LIBM(tan),
      LIBM(asin),
      LIBM(acos),
      LIBM(atan),
      LIBM(sinh),
      LIBM(cosh),
      LIBM(tanh),
      LIBM(asinh),
      LIBM(acosh),
      LIBM(atanh),
      LIBM(floor),
      LIBM(ceil),
      LIBM(round),
      LIBM(trunc)};
#undef LIBM
#undef RULE
  return rules.lookup(op->getName().getStringRef());
}

bool ScalarFunction::knows(Operation *op) {
  if (!getRule(op) && !isa<arith::ConstantOp, ChebyshevOp>(op))
    return false;
  return isa<arith::CmpFOp>(op) ||
         getElementTypeOrSelf(op->getResult(0)).isF64();
}

/// What changes its sign where `op` breaks, or null if it never does.
static Rule getSwitch(Operation *op) {
  if (isa<arith::CmpFOp, arith::MaximumFOp, arith::MinimumFOp>(op))
    return [](double a, double b) { return a - b; };
  if (isa<arith::DivFOp>(op))
    return [](double, double b) { return b; };
  StringRef name = op->getName().getStringRef();
  if (name == "math.absf" || name == "math.powf" || name == "math.cbrt")
    return [](double a, double) { return a; };
  if (name == "math.floor" || name == "math.ceil" || name == "math.trunc")
    return [](double a, double) { return std::sin(a * llvm::numbers::pi); };
  if (name == "math.round" || name == "math.roundeven")
    return [](double a, double) { return std::cos(a * llvm::numbers::pi); };
  if (name == "math.tan")
    return [](double a, double) { return std::cos(a); };
  return nullptr;
}

static Rule getNonlinearOperand(Operation *op) {
  if (isa<arith::AddFOp, arith::SubFOp, arith::MulFOp, arith::NegFOp,
          arith::UIToFPOp>(op))
    return nullptr;
  Rule rule = getSwitch(op);
  return rule ? rule : [](double a, double) { return a; };
}

Reals ScalarFunction::run(ArrayRef<double> points, Probe probe,
                          SmallVectorImpl<Reals> *probed) const {
  DenseMap<Value, Reals> lists;
  lists[block->getArgument(0)] = points.vec();
  for (Operation &op : block->without_terminator()) {
    Reals result;
    if (auto constant = dyn_cast<arith::ConstantOp>(op)) {
      result.assign(points.size(),
                    cast<FloatAttr>(constant.getValue()).getValueAsDouble());
    } else if (auto series = dyn_cast<ChebyshevOp>(op)) {
      result =
          evaluateSeries(series.getCoefficients(), lists[series.getSource()]);
    } else {
      auto apply = [&](Rule rule) {
        Reals a = lists.at(op.getOperand(0));
        for (auto [x, y] : llvm::zip(a, lists.at(op.getOperands().back())))
          x = rule(x, y);
        return a;
      };
      result = apply(getRule(&op));
      if (Rule rule = probe ? probe(&op) : nullptr)
        probed->push_back(apply(rule));
    }
    lists[op.getResult(0)] = std::move(result);
  }
  return lists[block->back().getOperand(0)];
}

Reals ScalarFunction::operator()(ArrayRef<double> points) const {
  // A slice of this length stays in cache through all ops.
  constexpr size_t kSlice = 1024;
  Reals values;
  for (size_t first = 0; first < points.size(); first += kSlice)
    llvm::append_range(values,
                       run(points.drop_front(first).take_front(kSlice)));
  return values;
}

Reals ScalarFunction::findPlaces(ArrayRef<double> points, Probe probe,
                                 bool findsTurns, size_t limit) const {
  SmallVector<Reals> lists;
  run(points, probe, &lists);
  Reals places;
  for (size_t which = 0; which < lists.size(); ++which) {
    auto at = [&](double x) {
      SmallVector<Reals> there;
      run(x, probe, &there);
      return there[which][0];
    };
    const Reals &list = lists[which];
    for (size_t i = 1; i < points.size() && places.size() < limit; ++i) {
      if (bool before = list[i - 1] > 0; before != (list[i] > 0))
        places.push_back(bisect(points[i - 1], points[i], [&](double x) {
          return (at(x) > 0) == before;
        }));
      if (!findsTurns || i + 1 == points.size())
        continue;
      // Rounding alone makes a flat list turn.
      double rise = list[i] - list[i - 1], next = list[i + 1] - list[i];
      if (rise && rise * next <= 0 &&
          std::abs(rise - next) > 0x1p-44 * std::abs(list[i])) {
        double step = 0x1p-24 * (points[i + 1] - points[i - 1]);
        places.push_back(bisect(points[i - 1], points[i + 1], [&](double x) {
          return (at(x + step) - at(x)) * rise > 0;
        }));
      }
    }
  }
  llvm::sort(places);
  double resolution = 0x1p-40 * (points.back() - points.front());
  places.erase(
      llvm::unique(places,
                   [&](double a, double b) { return b - a < resolution; }),
      places.end());
  return places;
}

Reals ScalarFunction::findBreaks(ArrayRef<double> points) const {
  return findPlaces(points, getSwitch, /*findsTurns=*/false, kMaxBreaks);
}

Reals ScalarFunction::findLandmarks(ArrayRef<double> points) const {
  return findPlaces(points, getNonlinearOperand, /*findsTurns=*/true,
                    kMaxLandmarks);
}
