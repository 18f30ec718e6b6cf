//===- Structured.cpp - Linalg ops, and reductions over loops -------------===//

#include "Normalizer.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace fhelium;

Meaning Normalizer::getNeutral(Reduction kind, Type type) {
  if (type.isInteger(1))
    return getInteger(kind == Reduction::Min);
  if (kind == Reduction::Sum)
    return getScalar(0);
  return getScalar(kind == Reduction::Max ? -INFINITY : INFINITY);
}

FailureOr<Value> Normalizer::reduce(Reduction kind, Meaning scalar, Exprs axes,
                                    ArrayRef<int64_t> shape) {
  // Renumber the loops: the result's axes first, then the reduction's.
  SmallVector<int64_t> sizes(shape);
  for (auto [axis, size] : llvm::zip_equal(axes, domain)) {
    if (!axis) {
      axis = builder.getAffineDimExpr(sizes.size());
      sizes.push_back(size);
    }
  }
  if (!rotom::multiplyUpTo(sizes, rotom::kMaxTerms))
    return builder.emitError()
           << "this op has more than " << rotom::kMaxTerms << " terms";
  auto renumber = [&](View view) {
    return View{view.tensor,
                widen(view).map.compose(builder.getMap(sizes.size(), axes))};
  };

  bool reduces = sizes.size() > shape.size();
  if (reduces && kind == Reduction::Sum && scalar.factor.tensor) {
    View source = renumber(scalar.view), weight = renumber(scalar.factor);
    if (builder.isSecret(weight.tensor) && !builder.isSecret(source.tensor))
      std::swap(source, weight);
    if (!builder.isSecret(weight.tensor) ||
        builder.isMatmul(source, weight, sizes, shape.size()))
      return builder.contract(source, weight, sizes, shape.size());
  }
  FailureOr<View> terms = getView(scalar);
  if (failed(terms))
    return failure();
  if (!reduces)
    return builder.gather(renumber(*terms), shape);
  if (kind == Reduction::Sum)
    return builder.contract(renumber(*terms), {}, sizes, shape.size());
  if (!rotom::multiplyUpTo(sizes, rotom::kMaxElements))
    return builder.emitError() << "an intermediate tensor has more than "
                               << rotom::kMaxElements << " elements";
  return builder.findExtremum(kind, renumber(*terms), sizes, shape.size());
}

Normalizer::Result Normalizer::convertStructured(linalg::LinalgOp op,
                                                 unsigned number) {
  for (Type type : op->getOperandTypes())
    if (failed(checkType(type, builder.getLoc(), /*allowIntegers=*/true)))
      return failure();
  OpOperand *init = op.getDpsInitOperand(number);
  ArrayRef<int64_t> shape = getShape(init->get());
  SmallVector<int64_t> ranges = op.getStaticLoopRanges();

  // An axis that a reduction keeps has size 1 and the index 0.
  Exprs axes(ranges.size());
  bool isValid = true;
  for (auto [axis, index] :
       llvm::enumerate(op.getMatchingIndexingMap(init).getResults())) {
    auto loop = dyn_cast<AffineDimExpr>(index);
    isValid &= loop ? !std::exchange(axes[loop.getPosition()],
                                     builder.getAffineDimExpr(axis)) &&
                          ranges[loop.getPosition()] == shape[axis]
                    : index == 0 && shape[axis] == 1;
  }
  bool reduces = false;
  for (auto [axis, size, type] :
       llvm::zip_equal(axes, ranges, op.getIteratorTypesArray())) {
    if (axis)
      continue;
    if (type == utils::IteratorType::reduction)
      reduces = true;
    else if (size == 1)
      axis = builder.getAffineConstantExpr(0);
    else
      isValid = false;
  }
  if (!isValid)
    return builder.emitError()
           << "the result's indexing map must list each parallel loop once";

  auto loops = builder.getMultiDimIdentityMap(ranges.size()).getResults();
  for (OpOperand *operand : op.getOpOperandsMatchingBBargs()) {
    BlockArgument argument = op.getMatchingBlockArgument(operand);
    AffineMap map = op.getMatchingIndexingMap(operand);
    if (argument.use_empty())
      continue;
    for (AffineExpr index : map.getResults())
      if (!indices::substitute(index, loops.size(), loops, ranges))
        return builder.emitError()
               << "an indexing map must be short and affine, divide by "
                  "positive constants only, and stay below 2^31";
    Value tensor = lookup(operand->get());
    std::optional<double> value = getSplatValue(tensor);
    bind(argument, value ? getScalar(*value) : Meaning(View{tensor, map}));
  }

  Block &body = *op.getBlock();
  OpOperand &yielded = body.getTerminator()->getOpOperand(number);
  Reduction kind = Reduction::Sum;
  if (reduces) {
    OpSet needed = findNeeded(body, yielded.get());
    auto outputs = body.getArguments().take_back(op.getNumDpsInits());
    auto accumulation = followAccumulation(outputs[number], &needed);
    bool readsOthers = llvm::any_of(outputs, [&](Value other) {
      return other != outputs[number] &&
             llvm::any_of(other.getUsers(), [&](Operation *user) {
               return needed.contains(body.findAncestorOpInBlock(*user));
             });
    });
    if (readsOthers)
      return builder.emitError()
             << "an argmax, or another reduction whose results depend on one "
                "another, is not supported; return the values, and take the "
                "argmax after decrypting";
    if (!accumulation || accumulation->end != &yielded)
      return builder.emitError() << "a reduction must be a sum, a maximum or a "
                                    "minimum onto the output";
    kind = accumulation->kind;
    values[outputs[number]] = getNeutral(kind, outputs[number].getType());
  }

  llvm::SaveAndRestore open(domain, ranges);
  llvm::SaveAndRestore inner(counters, {});
  for (auto [loop, size] : llvm::zip_equal(loops, ranges))
    counters.push_back(size == 1 ? loop * 0 : loop);
  llvm::SaveAndRestore folding(
      builder.foldsMaps, getElementTypeOrSelf(init->get()).isIntOrIndex());
  Results scalar = run(body, yielded.get());
  if (failed(scalar))
    return failure();
  FailureOr<Value> result = reduce(kind, scalar->front(), axes, shape);
  if (failed(result))
    return failure();
  return Meaning(reduces ? builder.combine(kind, *result, lookup(init->get()))
                         : *result);
}

Normalizer::Result Normalizer::convertGenerate(tensor::GenerateOp op) {
  ArrayRef<int64_t> shape = op.getType().getShape();
  llvm::SaveAndRestore open(domain, llvm::to_vector(shape));
  Exprs axes(builder.getMultiDimIdentityMap(shape.size()).getResults());
  Meanings position;
  for (auto [axis, size] : llvm::zip_equal(axes, shape))
    position.push_back(size == 1 ? axis * 0 : axis);
  Results scalar = runBody(op.getBody().front(), position);
  if (failed(scalar))
    return failure();
  FailureOr<Value> result =
      reduce(Reduction::Sum, scalar->front(), axes, shape);
  if (failed(result))
    return failure();
  return Meaning(*result);
}
