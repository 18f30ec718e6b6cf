//===- NormalForm.cpp - Building the linear maps of the normal form -------===//

#include "NormalForm.h"
#include "Indices.h"
#include "fhelium/Dialect/Rotom/IR/Alignment.h"

using namespace mlir;
using namespace fhelium;

ArrayRef<int64_t> fhelium::getShape(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return type ? type.getShape() : ArrayRef<int64_t>();
}

View fhelium::lookThroughGathers(View view, ArrayRef<int64_t> domain) {
  MLIRContext *context = view.map.getContext();
  SmallVector<AffineExpr> point;
  for (auto [loop, size] : llvm::enumerate(domain))
    point.push_back(size == 1 ? getAffineConstantExpr(0, context)
                              : getAffineDimExpr(loop, context));
  for (View next = view;;) {
    point = llvm::map_to_vector(next.map.getResults(), [&](AffineExpr index) {
      return indices::substitute(index, point.size(), point, domain);
    });
    if (llvm::is_contained(point, AffineExpr()))
      return view;
    view = {next.tensor, AffineMap::get(domain.size(), 0, point, context)};
    auto gather = view.tensor.getDefiningOp<rotom::LinearOp>();
    if (!gather || !gather.isGather() ||
        !rotom::staysInside(view.map, domain, getShape(view.tensor)))
      return view;
    next = {gather.getSource(), gather.getSourceMap()};
  }
}

Value NormalFormBuilder::inherit(Value result, ValueRange operands) {
  if (llvm::any_of(operands, [&](Value value) { return isSecret(value); }))
    markSecret(result);
  return result;
}

Value NormalFormBuilder::constant(DenseElementsAttr elements) {
  return arith::ConstantOp::create(*this, elements);
}

Value NormalFormBuilder::splat(ArrayRef<int64_t> shape, double value) {
  return constant(DenseElementsAttr::get(getTensorType(shape), value));
}

Value NormalFormBuilder::gather(View view, ArrayRef<int64_t> shape) {
  if (view.map.isIdentity() && getShape(view.tensor) == shape)
    return view.tensor;
  if (std::optional<double> value = getSplatValue(view.tensor))
    return splat(shape, *value);
  Value &known = gathers[{view.tensor, view.map, getTensorType(shape)}];
  if (!known || (foldsMaps && getElements(view.tensor) && !getElements(known)))
    known = contract(view, {}, shape, shape.size());
  return known;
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
  return gather({tensor, getMap(shape.size(), indices)}, shape);
}

rotom::LinearMap NormalFormBuilder::describe(View source, View weight,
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
  return rotom::OperatorMap::get(describe(lhs, rhs, domain, rank)).has_value();
}

Value NormalFormBuilder::contract(View source, View weight,
                                  ArrayRef<int64_t> domain, size_t rank) {
  rotom::LinearMap map = describe(source, weight, domain, rank);
  if (foldsMaps && getElements(source.tensor) &&
      (!weight.tensor || getElements(weight.tensor)) &&
      rotom::multiplyUpTo(domain, indices::kMaxTable))
    return constant(foldLinear(map, getElements(source.tensor),
                               getElements(weight.tensor)));
  Value result =
      isSecret(weight.tensor)
          ? Value(rotom::createMatmul(*this, map, source.tensor, weight.tensor))
          : Value(
                rotom::createLinear(*this, map, source.tensor, weight.tensor));
  return inherit(result, source.tensor);
}

Value NormalFormBuilder::overlay(View view, Value background) {
  ArrayRef<int64_t> shape = getShape(background);
  if (rotom::staysInside(view.map, shape, getShape(view.tensor)))
    return gather(view, shape);
  // An index outside the tensor reads zero.
  auto place = [&](Value part) {
    return getSplatValue(part) == 0.0
               ? splat(shape, 0)
               : contract({part, view.map}, {}, shape, shape.size());
  };
  Value placed = place(view.tensor);
  if (getSplatValue(background) == 0.0)
    return placed;
  Value hole = place(splat(getShape(view.tensor), -1));
  return add(placed, supports.areDisjoint(background, hole)
                         ? background
                         : multiply(background, add(splat(shape, 1), hole)));
}

Value NormalFormBuilder::embed(Value tensor, ArrayRef<int64_t> offsets,
                               Value background) {
  SmallVector<AffineExpr> indices;
  for (auto [axis, offset] : llvm::enumerate(offsets))
    indices.push_back(getAffineDimExpr(axis) - offset);
  View view{tensor, getMap(indices.size(), indices)};
  Value result = overlay(view, background);
  std::optional<double> filler = getSplatValue(background);
  if (filler &&
      (isNeutral(Reduction::Max, *filler) ||
       isNeutral(Reduction::Min, *filler)) &&
      !rotom::staysInside(view.map, getShape(result), getShape(tensor)))
    paddings[result] = {tensor, llvm::to_vector(offsets), *filler};
  return result;
}

Value NormalFormBuilder::pin(Value tensor, Attribute layout) {
  return inherit(rotom::PinOp::create(*this, tensor.getType(), tensor,
                                      cast<rotom::LayoutAttr>(layout)),
                 tensor);
}

Value NormalFormBuilder::assume(Value tensor, material::RangeAttr domain) {
  // The domain of a pooling does not speak of its infinite padding.
  if (Padding padding = paddings.lookup(tensor); padding.tensor)
    return embed(assume(padding.tensor, domain), padding.offsets,
                 splat(getShape(tensor), padding.filler));
  return inherit(
      rotom::AssumeOp::create(*this, tensor.getType(), tensor, domain), tensor);
}
