//===- Norms.cpp - Sizes of public data and of linear maps ----------------===//

#include "fhelium/Dialect/Rotom/Analysis/Norms.h"
#include "fhelium/Dialect/Rotom/Analysis/Intervals.h"
#include "fhelium/Dialect/Rotom/Analysis/Terms.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rotom;

/// The absolute values of the elements of `tensor`, if it is a constant.
static SmallVector<double> getConstantSizes(Value tensor) {
  DenseFPElementsAttr constant;
  if (!matchPattern(tensor, m_Constant(&constant)) ||
      !constant.getElementType().isF64())
    return {};
  return llvm::map_to_vector(
      constant, [](APFloat x) { return std::abs(x.convertToDouble()); });
}

/// A lower bound on the absolute values in `tensor`.
static double getLeastSize(Value tensor) {
  if (SmallVector<double> sizes = getConstantSizes(tensor); !sizes.empty())
    return *llvm::min_element(sizes);
  Operation *op = tensor.getDefiningOp();
  auto range = op ? op->getAttrOfType<material::RangeAttr>(material::kRangeName)
                  : nullptr;
  return range ? std::max({0., range.getLow().value, -range.getHigh()}) : 0;
}

LogicalResult rotom::inferMagnitude(Operation *op) {
  if (op->getNumResults() != 1 || material::getMagnitude(op->getResult(0)))
    return success();
  auto operand = [&](unsigned i) {
    return *material::getMagnitude(op->getOperand(i));
  };
  double magnitude = INFINITY;
  bool isBounded = true;
  std::optional<double> leaf = material::getLeafBound(op->getResult(0));
  if (leaf && isa<arith::ConstantOp, material::MaterialRefOp>(op)) {
    magnitude = *leaf;
  } else if (isa<arith::AddFOp, arith::SubFOp>(op)) {
    magnitude = operand(0) + operand(1);
  } else if (isa<arith::MulFOp>(op)) {
    magnitude = operand(0) * operand(1);
  } else if (auto linear = dyn_cast<LinearOp>(op)) {
    magnitude = operand(0) * getGain(linear.getLinearMap(), linear.getWeight(),
                                     linear.getGainAttr())
                                 .getRows();
  } else if (isa<arith::DivFOp>(op) && getLeastSize(op->getOperand(1)) > 0) {
    magnitude = operand(0) / getLeastSize(op->getOperand(1));
  } else if (auto softmax = dyn_cast<SoftmaxOp>(op)) {
    magnitude =
        softmax.getLogarithm()
            ? 2 * operand(0) + std::log(softmax.getType().getNumElements())
            : 1;
  } else if (auto function = dyn_cast<FunctionOp>(op)) {
    Interval source{-operand(0), operand(0)};
    if (auto range =
            function.getSource()
                .getDefiningOp()
                ->getAttrOfType<material::RangeAttr>(material::kRangeName))
      source = Interval::get(range);
    magnitude =
        Survey(ScalarFunction(function.getBody()), source).image.getMagnitude();
    isBounded = std::isfinite(magnitude);
  } else {
    isBounded = false;
  }
  if (!isBounded)
    return emitError(op->getLoc())
           << "cannot bound the result of '" << op->getName()
           << "'; give it a material.magnitude attribute";
  material::setMagnitude(op, magnitude);
  return success();
}

material::GainAttr rotom::getGain(const LinearMap &map, Value weight,
                                  material::GainAttr fact) {
  if (fact)
    return fact;
  double largest = weight ? *material::getMagnitude(weight) : 1;
  SmallVector<double> sizes;
  if (weight)
    sizes = getConstantSizes(weight);

  double rows = 0;
  std::vector<double> columns(map.source.getNumElements());
  forEachRow(map, [&](int64_t, ArrayRef<Term> terms) {
    double row = 0;
    for (Term term : terms) {
      double size = sizes.empty() ? largest : sizes[term.weight];
      row += size;
      columns[term.source] += size;
    }
    rows = std::max(rows, row);
  });
  // Schur's test: the spectral norm is at most the geometric mean of the
  // largest row sum and the largest column sum.
  double spectral = std::sqrt(rows) * std::sqrt(*llvm::max_element(columns));
  return material::GainAttr::get(map.source.getContext(),
                                 std::fmin(rows, DBL_MAX),
                                 std::fmin(spectral, DBL_MAX));
}
