//===- Softmax.cpp - Recognise a softmax that is spelt out ----------------===//
//
// Exporters write exp(z) / sum(exp(z)) or z - log(sum(exp(z))), where z is
// x - max(x). Subtracting anything that is constant along the axis changes
// neither, so the maximum, which would be a whole tournament, is dropped.
//
//===----------------------------------------------------------------------===//

#include "NormalForm.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace fhelium;

/// `tensor` over its own shape, as read from ahead of any broadcasts.
static View trace(Value tensor) {
  ArrayRef<int64_t> shape = getShape(tensor);
  return lookThroughGathers({tensor, AffineMap::getMultiDimIdentityMap(
                                         shape.size(), tensor.getContext())},
                            shape);
}

static Value skipAssumptions(Value value) {
  while (auto assume = value.getDefiningOp<rotom::AssumeOp>())
    value = assume.getSource();
  return value;
}

/// The operand of `value`, if an `Op` makes it. Else null.
template <typename Op>
static Value getOperand(Value value) {
  auto op = value.getDefiningOp<Op>();
  return op ? skipAssumptions(op->getOperands().back()) : Value();
}

/// If `total` shows sum(exp(`logits`)) along one axis, that axis.
static std::optional<unsigned> matchTotal(View total, Value logits) {
  if (!total.tensor || !logits)
    return std::nullopt;
  ArrayRef<int64_t> shape = getShape(logits);
  total = lookThroughGathers(total, shape);
  auto sum = total.tensor.getDefiningOp<rotom::LinearOp>();
  if (!sum || sum.getWeight() || sum.getReduction().size() != 1)
    return std::nullopt;

  MLIRContext *context = sum.getContext();
  AffineExpr counter = getAffineDimExpr(shape.size(), context);
  SmallVector<int64_t> domain(shape);
  domain.push_back(sum.getReduction()[0]);
  SmallVector<AffineExpr> point(total.map.getResults());
  point.push_back(counter);
  View terms = lookThroughGathers(
      {sum.getSource(), sum.getSourceMap().compose(
                            AffineMap::get(domain.size(), 0, point, context))},
      domain);
  std::optional<unsigned> axis = terms.map.getResultPosition(counter);
  if (getOperand<math::ExpOp>(terms.tensor) != logits || !axis ||
      shape[*axis] != domain.back())
    return std::nullopt;
  for (auto [other, index] : llvm::enumerate(terms.map.getResults()))
    if (other != *axis && index != getAffineDimExpr(other, context) &&
        (shape[other] != 1 || index != 0))
      return std::nullopt;
  return axis;
}

/// The same for the reciprocal or the logarithm of that sum, as `Op` says.
template <typename Op>
static std::optional<unsigned> matchFunctionOfTotal(Value value, Value logits) {
  View view = trace(value);
  auto op = view.tensor.getDefiningOp<Op>();
  // The dividend of a division in normal form is 1.
  return matchTotal({op ? getOperand<Op>(op) : Value(), view.map}, logits);
}

static Value createSoftmax(Operation *op, Value logits, unsigned axis,
                           bool logarithm) {
  if (auto shifted = logits.getDefiningOp<arith::SubFOp>();
      shifted && !trace(shifted.getRhs()).map.isFunctionOfDim(axis))
    logits = shifted.getLhs();
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  return rotom::SoftmaxOp::create(builder, logits, axis, logarithm);
}

/// The softmax that `op` completes, or null.
static Value recognize(Operation *op) {
  if (isa<arith::MulFOp>(op)) {
    for (unsigned side : {0, 1}) {
      Value logits = getOperand<math::ExpOp>(op->getOperand(side));
      if (auto axis = logits ? matchFunctionOfTotal<arith::DivFOp>(
                                   op->getOperand(1 - side), logits)
                             : std::nullopt)
        return createSoftmax(op, logits, *axis, /*logarithm=*/false);
    }
  } else if (isa<arith::SubFOp>(op)) {
    Value logits = skipAssumptions(op->getOperand(0));
    if (auto axis =
            matchFunctionOfTotal<math::LogOp>(op->getOperand(1), logits))
      return createSoftmax(op, logits, *axis, /*logarithm=*/true);
  } else if (isa<math::LogOp>(op)) {
    auto inner =
        skipAssumptions(op->getOperand(0)).getDefiningOp<rotom::SoftmaxOp>();
    if (inner && !inner.getLogarithm())
      return createSoftmax(op, inner.getSource(), inner.getAxis(),
                           /*logarithm=*/true);
  }
  return {};
}

void fhelium::recognizeSoftmax(Block &block) {
  for (Operation &op : block) {
    if (Value softmax = recognize(&op)) {
      softmax.getDefiningOp()->setDiscardableAttrs(
          op.getDiscardableAttrDictionary());
      op.getResult(0).replaceAllUsesWith(softmax);
    }
  }
}
