//===- Curves.cpp - Values that are polynomials of one confined value -----===//

#include "Curves.h"

using namespace mlir;
using namespace fhelium;
using namespace fhelium::fhe;

/// A prime, so that no Chebyshev term meets the grid at its extrema alone.
static constexpr int64_t kIntervals = 509;

/// What an operand of a linear op is multiplied by.
static double getFactor(OpOperand &operand) {
  if (auto scale = dyn_cast<MulScalarOp>(operand.getOwner()))
    return scale.getNumber();
  return isa<SubOp>(operand.getOwner()) && operand.getOperandNumber() ? -1 : 1;
}

static auto getInputs(Operation *op) {
  return op->getOpOperands().take_front(isa<AddOp, SubOp, MulOp>(op) ? 2 : 1);
}

std::optional<double> Curves::extend(Operation *op) {
  Value result = op->getResult(0);
  if (auto confine = dyn_cast<ConfineOp>(op)) {
    curves[result] = {result, makeGrid(kIntervals, confine.getCorners()), {}};
    return 1;
  }
  if (!isa<AddOp, SubOp, MulOp, AddScalarOp, MulScalarOp, RelinearizeOp,
           RescaleOp, DropOp, UpscaleOp>(op))
    return std::nullopt;
  auto lhs = curves.find(op->getOperand(0)),
       rhs = curves.find(getInputs(op).back().get());
  if (lhs == curves.end() || rhs == curves.end() ||
      lhs->second.root != rhs->second.root)
    return std::nullopt;

  Curve curve{lhs->second.root, lhs->second.values, {}};
  if (isa<MulOp>(op)) {
    for (auto [value, other] : llvm::zip(curve.values, rhs->second.values))
      value *= other;
  } else {
    auto offset = dyn_cast<AddScalarOp>(op);
    llvm::fill(curve.values, offset ? offset.getNumber() : 0);
    for (OpOperand &input : getInputs(op)) {
      double factor = getFactor(input);
      for (auto [value, term] :
           llvm::zip(curve.values, curves.at(input.get()).values))
        value += factor * term;
    }
  }
  return getLargest((curves[result] = std::move(curve)).values);
}

SmallVector<std::pair<Value, double>> Curves::retrace(Operation *op,
                                                      bool isExit) {
  Value result = op->getResult(0);
  Curve curve = std::move(curves[result]);
  // A polynomial is steepest at the very ends, which are there to hold noise.
  double expected =
      1 - curve.root.getDefiningOp<ConfineOp>().getSlack().convertToDouble();
  const Reals &grid =
      result == curve.root ? curve.values : curves[curve.root].values;
  for (double point : isExit ? ArrayRef(grid) : ArrayRef<double>())
    curve.slopes[result].push_back(std::abs(point) <= std::max(expected, 0.5));
  SmallVector<std::pair<Value, double>> steepest;
  for (auto &[exit, slopes] : curve.slopes) {
    steepest.push_back({exit, getLargest(slopes)});
    for (OpOperand &input :
         getInputs(op).take_front(isa<ConfineOp>(op) ? 0 : 2)) {
      Reals &sums = curves[input.get()].slopes[exit];
      sums.resize(slopes.size());
      double factor = getFactor(input);
      const Reals *other =
          isa<MulOp>(op)
              ? &curves[op->getOperand(1 - input.getOperandNumber())].values
              : nullptr;
      for (size_t i = 0; i < sums.size(); ++i)
        sums[i] += slopes[i] * (other ? (*other)[i] : factor);
    }
  }
  return steepest;
}
