//===- Normalizer.cpp - Blocks, calls, and the choice of a rule per op ----===//

#include "Normalizer.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace fhelium;

/// Of calls and regions together. Each takes a few frames of the stack.
static constexpr unsigned kMaxNesting = 100;
/// What unrolled loops and calls may visit and make, in all.
static constexpr int64_t kMaxVisits = 50000, kMaxConstantElements = 1 << 25;

LogicalResult fhelium::checkType(Type type, Location loc, bool allowIntegers) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  Type element = tensor ? tensor.getElementType() : type;
  bool isInteger =
      element.isIndex() ||
      llvm::any_of(ArrayRef<unsigned>{1, 8, 16, 32, 64}, [&](unsigned width) {
        return element.isSignlessInteger(width);
      });
  if (!element.isF32() && !element.isF64() && !(allowIntegers && isInteger))
    return emitError(loc) << type << " is not supported; CKKS computes on real "
                          << "numbers, so use f32 or f64 tensors";
  if (!tensor)
    return success();
  if (tensor.getEncoding())
    return emitError(loc) << type << " is not supported; drop its encoding";
  if (!tensor.hasStaticShape() || llvm::is_contained(tensor.getShape(), 0))
    return emitError(loc) << type << " needs a static, non-empty shape";
  if (!rotom::multiplyUpTo(tensor.getShape(), rotom::kMaxElements))
    return emitError(loc) << type << " has more than " << rotom::kMaxElements
                          << " elements";
  return success();
}

static bool isTensor(Value value) { return isa<ShapedType>(value.getType()); }

void Normalizer::bindArgument(Value argument, Value tensor) {
  values[argument] = isTensor(argument)
                         ? Meaning(tensor)
                         : Meaning(View{tensor, builder.getMap(0)});
}

void Normalizer::bind(ValueRange sources, ArrayRef<Meaning> meanings) {
  for (auto [source, meaning] : llvm::zip_equal(sources, meanings)) {
    // An integer that is one constant is an index, however it was computed.
    std::optional<double> value = source.getType().isIntOrIndex()
                                      ? getSplatValue(meaning.view.tensor)
                                      : std::nullopt;
    values[source] = value ? getInteger(*value) : meaning;
  }
}

Meanings Normalizer::getMeanings(ValueRange sources) {
  return llvm::map_to_vector<2>(
      sources, [&](Value source) { return values.lookup(source); });
}

Value Normalizer::lookup(Value value) {
  Meaning meaning = values.lookup(value);
  llvm::SaveAndRestore folding(builder.foldsMaps,
                               getElementTypeOrSelf(value).isIntOrIndex());
  auto type = dyn_cast<ShapedType>(value.getType());
  if (!type) {
    // Callers know that the scalar is uniform, and so fits in a tensor.
    llvm::SaveAndRestore outside(domain, {});
    return builder.gather(*getView(meaning), {});
  }
  // Reshaping on demand turns a chain of reshapes into at most one.
  Value tensor = getTensor(meaning);
  return type.hasStaticShape() ? builder.reshape(tensor, type.getShape())
                               : tensor;
}

Value Normalizer::lookupResult(Value value) {
  Meaning meaning = values.lookup(value);
  if (isTensor(value))
    return getTensor(meaning);
  Value tensor = meaning.view.tensor;
  return tensor && !meaning.factor.tensor &&
                 cast<ShapedType>(tensor.getType()).getNumElements() == 1
             ? tensor
             : lookup(value);
}

void Normalizer::notifyOperationInserted(Operation *op,
                                         OpBuilder::InsertPoint) {
  if (!expanding || !isa<arith::ConstantOp>(op))
    return;
  if (DenseElementsAttr data = getElements(op->getResult(0));
      data && !data.isSplat())
    elements += data.size();
}

LogicalResult Normalizer::checkVisits(int64_t count) {
  if (elements > kMaxConstantElements)
    return emitError(expanding->getLoc())
           << "unrolling loops and inlining calls makes constants of more than "
           << kMaxConstantElements << " elements; compute them beforehand";
  if (count <= kMaxVisits - visits)
    return success();
  return emitError(expanding->getLoc())
         << "unrolling loops and inlining calls gives more than " << kMaxVisits
         << " ops; write the work with linalg ops, or as loops whose "
            "iterations are independent but for sums";
}

Normalizer::Results Normalizer::run(Block &block, ValueRange roots) {
  llvm::SaveAndRestore deeper(nesting, nesting + 1);
  if (nesting > kMaxNesting)
    return builder.emitError() << "calls and regions nest more than "
                               << kMaxNesting << " deep; flatten them";
  if (expanding) {
    block.walk([&](Operation *) { ++visits; });
    if (failed(checkVisits(0)))
      return failure();
  }
  OpSet needed = findNeeded(block, roots);
  for (Operation &op : block.without_terminator()) {
    // Nothing can test an assertion on a ciphertext.
    bool isIdle =
        !needed.contains(&op) && (op.getNumResults() || isa<cf::AssertOp>(op) ||
                                  isMemoryEffectFree(&op));
    if (!isIdle && failed(visit(&op)))
      return failure();
  }
  return getMeanings(roots);
}

Normalizer::Results Normalizer::runBody(Block &block,
                                        ArrayRef<Meaning> arguments) {
  bind(block.getArguments(), arguments);
  return run(block, block.getTerminator()->getOperands());
}

LogicalResult Normalizer::visit(Operation *op) {
  Location outer = builder.getLoc();
  if (!isa<UnknownLoc>(op->getLoc()))
    builder.setLoc(op->getLoc());
  Block *block = builder.getBlock();
  Operation *last = block->empty() ? nullptr : &block->back();
  Meanings operands = getMeanings(op->getOperands());
  Results results;
  if (succeeded(applyDomain(op)))
    results = convert(op);
  bind(op->getOperands(), operands);
  if (succeeded(results)) {
    bind(op->getResults(), *results);
    if (results->size() == 1 && domain.empty())
      keepAttributes(op, last);
  }
  builder.setLoc(outer);
  return results;
}

/// Gives the secret operands of `op` the domain that its attributes state.
LogicalResult Normalizer::applyDomain(Operation *op) {
  Attribute lower = op->getDiscardableAttr("domain_lower"),
            upper = op->getDiscardableAttr("domain_upper");
  if (!lower && !upper)
    return success();
  auto read = [](Attribute bound) {
    if (auto integer = dyn_cast_or_null<IntegerAttr>(bound))
      return integer.getValue().signedRoundToDouble();
    auto real = dyn_cast_or_null<FloatAttr>(bound);
    return real ? real.getValueAsDouble() : double(NAN);
  };
  double low = read(lower), high = read(upper);
  if (!std::isfinite(low) || !std::isfinite(high) || low >= high)
    return builder.emitError()
           << "a domain needs both domain_lower and domain_upper, as finite "
              "numbers with the lower below the upper";
  auto range = material::RangeAttr::get(builder.getContext(), low, high);

  llvm::SetVector<Value> operands(op->operand_begin(), op->operand_end());
  if (auto structured = dyn_cast<DestinationStyleOpInterface>(op))
    operands = {llvm::from_range, structured.getDpsInputs()};
  else if (isa<arith::DivFOp>(op))
    operands = {llvm::from_range, op->getOperands().take_back()};
  for (Value operand : operands) {
    Meaning meaning = values.lookup(operand);
    if (!isa<FloatType>(getElementTypeOrSelf(operand)) ||
        (!builder.isSecret(getTensor(meaning)) &&
         !builder.isSecret(meaning.factor.tensor)))
      continue;
    Result assumed = isTensor(operand)
                         ? Meaning(builder.assume(lookup(operand), range))
                         : lift(meaning, [&](ValueRange tensors) {
                             return builder.assume(tensors[0], range);
                           });
    if (failed(assumed))
      return failure();
    values[operand] = *assumed;
  }
  return success();
}

/// Hands the facts and the pin of `op` on. `last` was emitted just before it.
void Normalizer::keepAttributes(Operation *op, Operation *last) {
  Value result = op->getResult(0);
  for (StringRef name : {material::kMagnitudeName, material::kRangeName}) {
    Attribute fact = op->getDiscardableAttr(name);
    if (!fact)
      continue;
    // A fact stays with its value, if that is new.
    Value tensor = isTensor(result) ? lookupResult(result) : lookup(result);
    for (Operation &emitted : llvm::reverse(*builder.getBlock())) {
      if (&emitted == last)
        break;
      if (&emitted == tensor.getDefiningOp())
        emitted.setAttr(name, fact);
    }
  }
  if (Attribute layout = op->getDiscardableAttr(rotom::kLayoutName))
    values[result] = builder.pin(lookup(result), layout);
}

Normalizer::Results Normalizer::convertCall(func::CallOp op) {
  auto callee =
      symbols.lookupNearestSymbolFrom<func::FuncOp>(op, op.getCalleeAttr());
  if (!callee || !callee.getBody().hasOneBlock() ||
      !isa<func::ReturnOp>(callee.front().back()))
    return builder.emitError()
           << "@" << op.getCallee()
           << " needs a body: one block that ends in a return";
  if (callee->isAncestor(op) || llvm::is_contained(callStack, callee))
    return builder.emitError() << "@" << op.getCallee()
                               << " calls itself; write the recursion as a "
                                  "loop with constant bounds";
  callees.insert(callee);
  llvm::SaveAndRestore expansion(expanding, expanding ? expanding : op);
  callStack.push_back(op->getParentOfType<func::FuncOp>());
  Results results = runBody(callee.front(), getMeanings(op.getOperands()));
  callStack.pop_back();
  return results;
}

/// An op that is in normal form already.
Normalizer::Result Normalizer::convertNormalOp(Operation *op) {
  if (!getElementTypeOrSelf(op->getResult(0)).isF64())
    return builder.emitError() << "declare a weight as an f64 tensor";
  auto operands = llvm::map_to_vector(
      op->getOperands(), [&](Value operand) { return lookup(operand); });
  if (auto matmul = dyn_cast<rotom::MatmulOp>(op)) {
    View lhs{operands[0], matmul.getLhsMap()},
        rhs{operands[1], matmul.getRhsMap()};
    if (!builder.isSecret(lhs.tensor))
      std::swap(lhs, rhs);
    if (!builder.isSecret(rhs.tensor))
      return Meaning(builder.contract(lhs, rhs,
                                      matmul.getLinearMap().getDomain(),
                                      matmul.getType().getRank()));
  } else if (operands.size() == 2 && builder.isSecret(operands[1])) {
    return builder.emitError() << "a weight must be public";
  }
  Operation *copy = builder.insert(op->clone());
  copy->setOperands(operands);
  copy->removeAttr(rotom::kLayoutName);
  copy->removeAttr("domain_lower");
  copy->removeAttr("domain_upper");
  if (!operands.empty() && builder.isSecret(operands[0]))
    builder.markSecret(copy->getResult(0));
  return Meaning(copy->getResult(0));
}

/// An op that gives one tensor, outside any open loop.
Normalizer::Result Normalizer::convertTensorOp(Operation *op) {
  if (isa<tensor::CollapseShapeOp, tensor::ExpandShapeOp, tensor::ReshapeOp,
          tensor::CastOp>(op))
    return convertReshape(op);
  if (auto concat = dyn_cast<tensor::ConcatOp>(op))
    return convertConcat(concat);
  for (Type type : op->getOperandTypes())
    if (failed(checkType(type, builder.getLoc(), /*allowIntegers=*/true)))
      return failure();
  ArrayRef<int64_t> shape = getShape(op->getResult(0));
  if (isa<tensor::EmptyOp>(op))
    return Meaning(builder.splat(shape, 0));
  if (isa<tensor::SplatOp>(op))
    return Meaning(builder.broadcast(lookup(op->getOperand(0)), shape));
  if (isa<tensor::ExtractSliceOp, tensor::InsertSliceOp>(op))
    return convertSlice(cast<OffsetSizeAndStrideOpInterface>(op));
  if (auto pad = dyn_cast<tensor::PadOp>(op))
    return convertPad(pad);
  if (auto generate = dyn_cast<tensor::GenerateOp>(op))
    return convertGenerate(generate);
  if (auto elements = dyn_cast<tensor::FromElementsOp>(op))
    return convertFromElements(elements);
  if (auto softmax = dyn_cast<linalg::SoftmaxOp>(op)) {
    Value logits = lookup(softmax.getInput());
    Value result = rotom::SoftmaxOp::create(
        builder, logits, softmax.getDimension(), /*logarithm=*/false);
    if (builder.isSecret(logits))
      builder.markSecret(result);
    return Meaning(result);
  }
  if (isa<material::MaterialRefOp, rotom::LinearOp, rotom::MatmulOp,
          rotom::PinOp, rotom::AssumeOp, rotom::SoftmaxOp, rotom::FunctionOp>(
          op))
    return convertNormalOp(op);

  SmallVector<Value> operands;
  for (Value operand : op->getOperands())
    operands.push_back(isTensor(operand)
                           ? lookup(operand)
                           : builder.broadcast(lookup(operand), shape));
  FailureOr<Value> result = builder.applyElementwise(op, operands);
  if (failed(result))
    return failure();
  return Meaning(*result);
}

Normalizer::Results Normalizer::convert(Operation *op) {
  if (auto call = dyn_cast<func::CallOp>(op))
    return convertCall(call);
  for (Type type : op->getResultTypes())
    if (!isa<tensor::CastOp>(op) &&
        failed(checkType(type, builder.getLoc(), /*allowIntegers=*/true)))
      return failure();
  if (LoopLikeOpInterface loop = getCountedLoop(op))
    return convertFor(loop);
  if (auto loop = dyn_cast<scf::WhileOp>(op))
    return convertWhile(loop);
  if (isa<scf::IfOp, affine::AffineIfOp>(op))
    return convertIf(op);

  auto structured = dyn_cast<linalg::LinalgOp>(op);
  if (op->getNumResults() != 1 && !(structured && op->getNumResults()))
    return refuse(op);
  auto wrap = [](Result result) -> Results {
    if (failed(result))
      return failure();
    return Meanings{*result};
  };
  llvm::SaveAndRestore folding(
      builder.foldsMaps, getElementTypeOrSelf(op->getResult(0)).isIntOrIndex());
  if (auto constant = dyn_cast<arith::ConstantOp>(op)) {
    FailureOr<DenseElementsAttr> elements =
        readConstant(constant.getValue(), builder.getLoc());
    if (failed(elements))
      return failure();
    if (isTensor(constant))
      return Meanings{builder.constant(*elements)};
    return Meanings{getScalar(elements->getSplatValue<double>())};
  }
  if (auto insert = dyn_cast<tensor::InsertOp>(op))
    return wrap(convertInsert(insert));
  if (!isTensor(op->getResult(0)))
    return wrap(convertScalarOp(op));

  // A tensor must be the same in every iteration of the open loops.
  WalkResult varies = op->walk([&](Operation *inner) {
    for (Value operand : inner->getOperands())
      if (!isTensor(operand) &&
          !op->isAncestor(operand.getParentBlock()->getParentOp()) &&
          !isUniform(values.lookup(operand)))
        return WalkResult::interrupt();
    return WalkResult::advance();
  });
  if (varies.wasInterrupted())
    return builder.emitError()
           << "'" << op->getName()
           << "' is not supported in a linalg body; compute on scalars there";
  llvm::SaveAndRestore outside(domain, {});
  if (!structured)
    return wrap(convertTensorOp(op));
  Meanings results;
  for (OpResult result : op->getResults()) {
    Result meaning =
        result.use_empty()
            ? Meaning()
            : convertStructured(structured, result.getResultNumber());
    if (failed(meaning))
      return failure();
    results.push_back(*meaning);
  }
  return results;
}
