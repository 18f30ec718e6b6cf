//===- NormalForm.cpp - Building programs in normal form ------------------===//

#include "NormalForm.h"
#include "fhelium/Dialect/Rotom/IR/Alignment.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace fhelium;

static ArrayRef<int64_t> getShape(Value tensor) {
  return cast<RankedTensorType>(tensor.getType()).getShape();
}

std::optional<double> fhelium::getSplatValue(Value tensor) {
  APFloat value(0.0);
  if (!matchPattern(tensor, m_ConstantFloat(&value)))
    return std::nullopt;
  return value.convertToDouble();
}

Value NormalFormBuilder::splat(ArrayRef<int64_t> shape, double value) {
  return arith::ConstantOp::create(
      *this, DenseElementsAttr::get(getTensorType(shape), value));
}

template <typename Op>
Value NormalFormBuilder::binary(Value lhs, Value rhs) {
  Value result = createOrFold<Op>(lhs, rhs);
  if (isSecret(lhs) || isSecret(rhs))
    markSecret(result);
  return result;
}

Value NormalFormBuilder::add(Value lhs, Value rhs) {
  if (getSplatValue(lhs) == 0.0)
    return rhs;
  return getSplatValue(rhs) == 0.0 ? lhs : binary<arith::AddFOp>(lhs, rhs);
}

Value NormalFormBuilder::multiply(Value lhs, Value rhs) {
  return binary<arith::MulFOp>(lhs, rhs);
}

/// Splits off the largest power of two, which gives the least depth.
Value NormalFormBuilder::power(Value base, int64_t exponent) {
  Value result;
  for (; exponent; exponent >>= 1) {
    if (exponent & 1)
      result = result ? multiply(result, base) : base;
    if (exponent > 1)
      base = multiply(base, base);
  }
  return result ? result : splat(getShape(base), 1);
}

Value NormalFormBuilder::gather(View view, ArrayRef<int64_t> shape) {
  if (view.map.isIdentity() && getShape(view.tensor) == shape)
    return view.tensor;
  if (std::optional<double> value = getSplatValue(view.tensor))
    return splat(shape, *value);
  return contract(view, {}, shape, shape.size());
}

Value NormalFormBuilder::reshape(Value tensor, ArrayRef<int64_t> shape) {
  ArrayRef<int64_t> from = getShape(tensor);
  if (from == shape)
    return tensor;
  // Axes are matched in runs of equal size, which keeps batch axes apart.
  SmallVector<AffineExpr> indices(from.size(), getAffineConstantExpr(0));
  for (size_t i = 0, j = 0; i < from.size() && j < shape.size();) {
    size_t first = i;
    int64_t sourceSize = from[i++], size = shape[j];
    AffineExpr flat = getAffineDimExpr(j++);
    while (sourceSize != size) {
      if (sourceSize < size) {
        sourceSize *= from[i++];
      } else {
        flat = flat * shape[j] + getAffineDimExpr(j);
        size *= shape[j++];
      }
    }
    for (size_t axis = i; --axis > first; flat = flat.floorDiv(from[axis]))
      indices[axis] = flat % from[axis];
    indices[first] = flat;
  }
  return gather(
      {tensor, AffineMap::get(shape.size(), 0, indices, getContext())}, shape);
}

rotom::LinearMap NormalFormBuilder::getMap(View source, View weight,
                                           ArrayRef<int64_t> domain,
                                           size_t rank) {
  return {getTensorType(getShape(source.tensor)),
          getTensorType(domain.take_front(rank)),
          source.map,
          weight.tensor ? getTensorType(getShape(weight.tensor)) : nullptr,
          weight.map,
          llvm::to_vector(domain.drop_front(rank))};
}

bool NormalFormBuilder::isMatmul(View lhs, View rhs, ArrayRef<int64_t> domain,
                                 size_t rank) {
  return rotom::OperatorMap::get(getMap(lhs, rhs, domain, rank)).has_value();
}

Value NormalFormBuilder::contract(View source, View weight,
                                  ArrayRef<int64_t> domain, size_t rank) {
  rotom::LinearMap map = getMap(source, weight, domain, rank);
  Value result =
      isSecret(weight.tensor)
          ? Value(rotom::createMatmul(*this, map, source.tensor, weight.tensor))
          : Value(
                rotom::createLinear(*this, map, source.tensor, weight.tensor));
  if (isSecret(source.tensor))
    markSecret(result);
  return result;
}

Value NormalFormBuilder::embed(Value tensor, ArrayRef<int64_t> offsets,
                               ArrayRef<int64_t> shape, Value background) {
  SmallVector<AffineExpr> indices;
  for (auto [axis, offset] : llvm::enumerate(offsets))
    indices.push_back(getAffineDimExpr(axis) - offset);
  AffineMap map = AffineMap::get(shape.size(), 0, indices, getContext());
  // An index outside the tensor reads zero.
  auto place = [&](Value part) {
    return contract({part, map}, {}, shape, shape.size());
  };
  if (getSplatValue(background) == 0.0)
    return place(tensor);
  Value outside = add(splat(shape, 1), place(splat(getShape(tensor), -1)));
  return add(place(tensor), multiply(background, outside));
}

Value NormalFormBuilder::pin(Value tensor, Attribute layout) {
  Value result = rotom::PinOp::create(*this, tensor.getType(), tensor,
                                      cast<rotom::LayoutAttr>(layout));
  if (isSecret(tensor))
    markSecret(result);
  return result;
}

FailureOr<Value> NormalFormBuilder::applyElementwise(Operation *op,
                                                     ValueRange operands) {
  if (isa<arith::ExtFOp, arith::TruncFOp, arith::SIToFPOp>(op)) {
    if (getElementTypeOrSelf(op->getResult(0)).getIntOrFloatBitWidth() < 32)
      return mlir::emitError(op->getLoc())
             << "rounding to fewer bits than f32 is not supported";
    return operands[0];
  }
  if (isa<arith::AddFOp>(op))
    return add(operands[0], operands[1]);
  if (isa<arith::MulFOp>(op))
    return multiply(operands[0], operands[1]);
  if (isa<math::FmaOp>(op))
    return add(multiply(operands[0], operands[1]), operands[2]);

  auto negate = [&](Value x) { return multiply(x, splat(getShape(x), -1)); };
  if (isa<arith::NegFOp>(op))
    return negate(operands[0]);
  if (isa<arith::SubFOp>(op))
    return isSecret(operands[0]) == isSecret(operands[1])
               ? binary<arith::SubFOp>(operands[0], operands[1])
               : add(operands[0], negate(operands[1]));
  if (isa<arith::DivFOp>(op)) {
    if (isSecret(operands[1]))
      return mlir::emitError(op->getLoc())
             << "division by a secret value is not supported";
    DenseFPElementsAttr divisor;
    if (matchPattern(operands[1], m_Constant(&divisor)) &&
        llvm::any_of(divisor, [](const APFloat &x) { return x.isZero(); }))
      return mlir::emitError(op->getLoc()) << "division by zero";
    return multiply(
        operands[0],
        binary<arith::DivFOp>(splat(getShape(operands[1]), 1), operands[1]));
  }
  if (isa<math::FPowIOp, math::PowFOp>(op)) {
    double exponent = getSplatValue(operands[1]).value_or(-1);
    if (exponent < 0 || exponent > 0x1p30 || exponent != std::floor(exponent))
      return mlir::emitError(op->getLoc())
             << "an exponent must be a constant integer from 0 to 2^30";
    return power(operands[0], exponent);
  }
  return mlir::emitError(op->getLoc())
         << "'" << op->getName()
         << "' is not supported; a program may use contractions, sums, "
            "reshapes, add, subtract, multiply and integer powers";
}
