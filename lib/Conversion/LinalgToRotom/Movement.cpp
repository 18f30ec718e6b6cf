//===- Movement.cpp - Reshapes, slices, pads and concatenations -----------===//

#include "Normalizer.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace fhelium;

FailureOr<SmallVector<int64_t>>
Normalizer::getConstants(ArrayRef<OpFoldResult> numbers) {
  SmallVector<int64_t> constants;
  for (OpFoldResult number : numbers) {
    std::optional<int64_t> constant =
        isa<Value>(number) ? getConstant(values.lookup(cast<Value>(number)))
                           : getConstantIntValue(number);
    if (!constant || *constant < -indices::kMaxIndex ||
        *constant > indices::kMaxIndex)
      return builder.emitError()
             << "offsets, sizes and strides must be constants below 2^31";
    constants.push_back(*constant);
  }
  return constants;
}

Normalizer::Result Normalizer::convertReshape(Operation *op) {
  auto type = cast<ShapedType>(op->getResult(0).getType());
  // A cast may forget sizes, so its tensor must have the right ones.
  bool isCast = isa<tensor::CastOp>(op);
  Value source = isCast ? lookup(op->getOperand(0))
                        : getTensor(values.lookup(op->getOperand(0)));
  if (isCast ? !type.hasRank() || failed(verifyCompatibleShape(getShape(source),
                                                               type.getShape()))
             : computeProduct(getShape(source)) != type.getNumElements())
    return builder.emitError() << "a tensor of shape [" << getShape(source)
                               << "] cannot become a " << type;
  return Meaning(source);
}

Normalizer::Result Normalizer::convertConcat(tensor::ConcatOp op) {
  ArrayRef<int64_t> shape = op.getType().getShape();
  size_t axis = op.getDim();
  Value zeros = builder.splat(shape, 0), total = zeros;
  SmallVector<int64_t> offsets(shape.size());
  bool fits = true;
  for (Value input : op.getInputs()) {
    Value part = lookup(input);
    SmallVector<int64_t> expected(shape);
    expected[axis] = getShape(part)[axis];
    fits &= getShape(part) == ArrayRef(expected);
    total = builder.add(total, builder.embed(part, offsets, zeros));
    offsets[axis] += expected[axis];
  }
  if (!fits || offsets[axis] != shape[axis])
    return builder.emitError() << "the parts do not make up a " << op.getType();
  return Meaning(total);
}

Normalizer::Result Normalizer::convertPad(tensor::PadOp op) {
  // The least integer marks a dynamic size, and the verifier takes it as a
  // literal.
  if (llvm::count(op.getStaticLow(), ShapedType::kDynamic) !=
      int64_t(op.getLow().size()))
    return builder.emitError() << "padding must be a constant below 2^31";
  FailureOr<SmallVector<int64_t>> low = getConstants(op.getMixedLowPad());
  if (failed(low))
    return failure();
  Value filler = op.getConstantPaddingValue();
  if (!filler)
    return builder.emitError() << "every padded element must get the same "
                                  "value, from outside the body or a constant";
  Block &body = op.getRegion().front();
  if (filler.getParentBlock() == &body && failed(run(body, filler)))
    return failure();
  Value source = lookup(op.getSource());
  return Meaning(builder.embed(
      source, *low,
      builder.broadcast(lookup(filler), op.getType().getShape())));
}

Normalizer::Result Normalizer::convertSlice(OffsetSizeAndStrideOpInterface op) {
  auto offsets = getConstants(op.getMixedOffsets());
  auto sizes = succeeded(offsets) ? getConstants(op.getMixedSizes()) : offsets;
  auto strides = succeeded(sizes) ? getConstants(op.getMixedStrides()) : sizes;
  if (failed(strides))
    return failure();
  auto insert = dyn_cast<tensor::InsertSliceOp>(*op);
  Value whole = lookup(insert ? insert.getDest() : op->getOperand(0));
  Exprs at;
  for (auto [axis, offset, size, stride] :
       llvm::enumerate(*offsets, *sizes, *strides))
    at.push_back(builder.getAffineDimExpr(axis) * (size == 1 ? 1 : stride) +
                 offset);
  AffineMap map = builder.getMap(at.size(), at);
  if (!rotom::staysInside(map, *sizes, getShape(whole)))
    return builder.emitError()
           << "the slice at [" << *offsets << "] leaves its tensor, of shape ["
           << getShape(whole) << "]";
  if (!insert)
    return Meaning(builder.gather({whole, map}, *sizes));

  Value part = builder.reshape(lookup(insert.getSource()), *sizes);
  if (llvm::all_of(*strides, [](int64_t stride) { return stride == 1; }))
    return Meaning(builder.embed(part, *offsets, whole));
  auto inverse =
      indices::invert(at, *sizes, getShape(whole), builder.getContext());
  if (!inverse || inverse->shape != *sizes)
    return builder.emitError() << "an inserted slice needs non-zero strides";
  return Meaning(builder.overlay({part, inverse->map}, whole));
}
