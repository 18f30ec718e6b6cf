//===- Intervals.cpp - Sound bounds on the elements of each tensor --------===//

#include "fhelium/Dialect/Rotom/Analysis/Intervals.h"
#include "fhelium/Dialect/Rotom/Analysis/Norms.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rotom;

static constexpr Interval kUnbounded{-INFINITY, INFINITY};

Interval Interval::around(ArrayRef<double> values) {
  if (llvm::any_of(values, [](double x) { return std::isnan(x); }))
    return kUnbounded;
  auto [least, greatest] = std::minmax_element(values.begin(), values.end());
  return {*least, *greatest};
}

Reals Interval::unscale(ArrayRef<double> scaled) const {
  Reals points;
  for (double u : scaled) {
    double x = (1 - u) / 2 * low + (1 + u) / 2 * high;
    // Rounding must not take a point past an end, where the function may stop.
    points.push_back(std::abs(u) < 1 + 0x1p-36 ? std::clamp(x, low, high) : x);
  }
  return points;
}

Reals Interval::scale(ArrayRef<double> points) const {
  Reals scaled;
  for (double x : points)
    scaled.push_back(std::clamp((2 * x - low - high) / getWidth(), -1., 1.));
  return scaled;
}

std::string Interval::format() const {
  return "[" + formatBriefly(low) + ", " + formatBriefly(high) + "]";
}

static Interval multiply(Interval a, Interval b) {
  auto times = [](double x, double y) { return x && y ? x * y : 0; };
  return Interval::around({times(a.low, b.low), times(a.low, b.high),
                           times(a.high, b.low), times(a.high, b.high)});
}

static Interval square(Interval a) {
  double nearest = std::clamp(0., a.low, a.high);
  return {nearest * nearest, a.getMagnitude() * a.getMagnitude()};
}

static LinearMap getMap(Operation *op) {
  auto matmul = dyn_cast<MatmulOp>(op);
  return matmul ? matmul.getLinearMap() : cast<LinearOp>(op).getLinearMap();
}

/// The public factor of a linear map, or null.
static Value getWeight(Operation *op) {
  auto matmul = dyn_cast<MatmulOp>(op);
  if (!matmul)
    return cast<LinearOp>(op).getWeight();
  return matmul.getBsgsBaby() ? matmul.getRhs() : Value();
}

double Intervals::getRowSum(Operation *op) {
  Value weight = getWeight(op);
  if (!weight)
    return computeProduct(getMap(op).reduction);
  return getGain(getMap(op), weight,
                 op->getAttrOfType<material::GainAttr>("gain"))
      .getRows();
}

Interval Intervals::get(Value value) const {
  auto argument = dyn_cast<BlockArgument>(value);
  if (!argument)
    return known.lookup_or(value, kUnbounded);
  auto range = cast<FunctionOpInterface>(argument.getOwner()->getParentOp())
                   .getArgAttrOfType<material::RangeAttr>(
                       argument.getArgNumber(), material::kRangeName);
  return range ? Interval::get(range) : Interval{-1, 1};
}

Interval Intervals::compute(Operation *op) const {
  if (DenseFPElementsAttr constant; matchPattern(op, m_Constant(&constant))) {
    Reals values;
    for (APFloat element : constant) {
      values.push_back(element.convertToDouble());
      if (constant.isSplat())
        break;
    }
    return values.empty() ? kUnbounded : Interval::around(values);
  }
  if (op->getNumOperands() == 0)
    return kUnbounded;
  Interval a = get(op->getOperand(0)), b = get(op->getOperands().back());
  bool isSame = op->getOperand(0) == op->getOperands().back();
  if (isa<arith::AddFOp>(op))
    return Interval::around({a.low + b.low, a.high + b.high});
  if (isa<arith::SubFOp>(op))
    return Interval::around({a.low - b.high, a.high - b.low});
  if (isa<arith::MulFOp>(op))
    return isSame ? square(a) : multiply(a, b);
  if (isa<PinOp, PackOp, ConvertLayoutOp, ApplyRollOp, AssumeOp>(op))
    return a;
  if (auto softmax = dyn_cast<SoftmaxOp>(op))
    return softmax.getLogarithm()
               ? Interval{-a.getWidth() -
                              std::log(softmax.getType().getNumElements()),
                          0}
               : Interval{0, 1};
  if (auto function = dyn_cast<FunctionOp>(op)) {
    ScalarFunction body(function.getBody());
    FitAttr fit = function.getFitAttr();
    if (!fit)
      return Survey(body,
                    function.getDomain()
                        ? a.intersect(Interval::get(function.getDomainAttr()))
                        : a)
          .image;
    a = a.intersect({-1, 1});
    Reals ends = Interval{fit.getLow(), fit.getHigh()}.unscale({a.low, a.high});
    return Survey(body, Interval::around(ends)).image.widen(fit.getError());
  }
  if (!isa<LinearOp, MatmulOp>(op))
    return kUnbounded;

  LinearMap map = getMap(op);
  double rows = getRowSum(op);
  if (getWeight(op))
    return multiply(a, {b.low < 0 ? -rows : 0, b.high > 0 ? rows : 0});
  if (map.weight)
    a = isSame && map.sourceMap == map.weightMap ? square(a) : multiply(a, b);
  bool readsZeros =
      !staysInside(map.sourceMap, map.getDomain(), map.source.getShape());
  return multiply(a, {readsZeros ? 0 : rows, rows});
}

LogicalResult Intervals::visit(Operation *op) {
  if (op->getNumResults() != 1)
    return success();
  Value result = op->getResult(0);
  Interval interval = compute(op);
  if (!isa<PackOp>(op) && llvm::all_of(op->getOperands(), [&](Value v) {
        return publics.contains(v);
      })) {
    if (failed(inferMagnitude(op)))
      return failure();
    publics.insert(result);
    double size = *material::getMagnitude(result);
    interval = interval.intersect({-size, size});
  }
  if (auto range = op->getAttrOfType<material::RangeAttr>(material::kRangeName))
    interval = interval.intersect(Interval::get(range));
  known[result] = interval;
  return success();
}
