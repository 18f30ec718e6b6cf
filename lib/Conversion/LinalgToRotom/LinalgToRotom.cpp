//===- LinalgToRotom.cpp - Bring a tensor program to its normal form ------===//

#include "NormalForm.h"
#include "fhelium/Conversion/Passes.h"
#include "fhelium/Dialect/Rotom/IR/Rotom.h"
#include "fhelium/Support/Entry.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"

namespace fhelium {
#define GEN_PASS_DEF_CONVERTLINALGTOROTOM
#include "fhelium/Conversion/Passes.h.inc"
} // namespace fhelium

using namespace mlir;
using namespace fhelium;

static ArrayRef<int64_t> getShape(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return type ? type.getShape() : ArrayRef<int64_t>();
}

static bool isReshape(Operation *op) {
  return isa_and_nonnull<tensor::CollapseShapeOp, tensor::ExpandShapeOp>(op);
}

static LogicalResult checkType(Type type, Location loc) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  Type element = tensor ? tensor.getElementType() : type;
  if (!element.isF32() && !element.isF64())
    return emitError(loc) << type << " is not supported; CKKS computes on real "
                          << "numbers, so use f32 or f64 tensors";
  if (!tensor)
    return success();
  if (!tensor.hasStaticShape() || llvm::is_contained(tensor.getShape(), 0))
    return emitError(loc) << type << " needs a static, non-empty shape";
  if (!rotom::multiplyUpTo(tensor.getShape(), rotom::kMaxElements))
    return emitError(loc) << type << " has more than " << rotom::kMaxElements
                          << " elements";
  return success();
}

namespace {
/// Rebuilds the entry's block, op by op, in a new block.
class Normalizer {
public:
  Normalizer(func::FuncOp entry, Block &block)
      : entry(entry), block(block),
        builder(entry.getLoc(), entry.getContext()) {
    builder.setInsertionPointToEnd(&block);
  }

  LogicalResult convertArguments();
  LogicalResult convertBody();

private:
  FailureOr<Value> convert(Operation *op);
  FailureOr<Value> convertConstant(arith::ConstantOp op);
  FailureOr<Value> convertMovement(Operation *op);
  FailureOr<Value> convertStructured(linalg::LinalgOp op);
  FailureOr<Value> evaluate(Value scalar, ArrayRef<View> views,
                            linalg::LinalgOp op, ArrayRef<int64_t> domain);
  Value lookup(Value value);

  func::FuncOp entry;
  Block &block;
  NormalFormBuilder builder;
  IRMapping mapping;
};
} // namespace

/// The client may have reshaped an input already; this undoes it where needed.
Value Normalizer::lookup(Value value) {
  return builder.reshape(mapping.lookup(value), getShape(value));
}

LogicalResult Normalizer::convertArguments() {
  SymbolTable symbols(entry->getParentOp());
  SmallVector<DictionaryAttr> attributes;
  for (BlockArgument argument : entry.getArguments()) {
    unsigned index = argument.getArgNumber();
    if (failed(checkType(argument.getType(), argument.getLoc())))
      return failure();
    if (rotom::isSecretArgument(argument)) {
      Value reshaped = argument;
      while (!rotom::getPinnedLayout(argument) && reshaped.hasOneUse() &&
             isReshape(*reshaped.user_begin()) &&
             cast<ShapedType>(reshaped.user_begin()->getResultTypes()[0])
                 .hasStaticShape())
        reshaped = reshaped.user_begin()->getResult(0);
      Value input = block.addArgument(builder.getTensorType(getShape(reshaped)),
                                      argument.getLoc());
      builder.markSecret(input);
      mapping.map(argument, input);
      attributes.push_back(entry.getArgAttrDict(index));
      continue;
    }
    std::string name = "arg" + std::to_string(index);
    if (symbols.lookup(name))
      return emitError(argument.getLoc())
             << "the symbol @" << name
             << " is needed for a public argument; rename it";
    auto reference = material::reference(
        builder, argument.getLoc(),
        material::declare(symbols, entry, name,
                          builder.getTensorType(getShape(argument))));
    if (Attribute range = entry.getArgAttr(index, material::kRangeName))
      reference->setAttr(material::kRangeName, range);
    mapping.map(argument, reference.getResult());
  }
  if (attributes.empty())
    return emitError(entry.getLoc())
           << "no argument is secret; mark the inputs to encrypt with "
              "{secret.secret}";
  entry.setArgAttrsAttr(builder.getArrayAttr(
      SmallVector<Attribute>(attributes.begin(), attributes.end())));
  return success();
}

FailureOr<Value> Normalizer::convertConstant(arith::ConstantOp op) {
  SmallVector<double> values;
  Attribute attr = op.getValue();
  if (auto dense = dyn_cast<SplatElementsAttr>(attr))
    attr = dense.getSplatValue<Attribute>();
  if (auto integer = dyn_cast<IntegerAttr>(attr);
      integer && integer.getValue().getBitWidth() <= 64) {
    // An exponent. `checkType` refuses other uses of integers.
    values.push_back(integer.getValue().sextOrTrunc(64).signedRoundToDouble());
  } else if (failed(checkType(op.getType(), op.getLoc()))) {
    return failure();
  } else if (auto real = dyn_cast<FloatAttr>(attr)) {
    values.push_back(real.getValueAsDouble());
  } else if (auto dense = dyn_cast<DenseFPElementsAttr>(attr)) {
    for (APFloat element : dense)
      values.push_back(element.convertToDouble());
  } else {
    return emitError(op.getLoc())
           << "this kind of constant is not supported; write it as dense<...>";
  }
  if (!llvm::all_of(values, [](double x) { return std::isfinite(x); }))
    return emitError(op.getLoc()) << "a constant holds NaN or infinity";
  return arith::ConstantOp::create(
             builder,
             DenseElementsAttr::get(builder.getTensorType(getShape(op)),
                                    ArrayRef(values)))
      .getResult();
}

/// The tensor of the values that `scalar` takes, in the body of `op`, over the
/// whole `domain`.
FailureOr<Value> Normalizer::evaluate(Value scalar, ArrayRef<View> views,
                                      linalg::LinalgOp op,
                                      ArrayRef<int64_t> domain) {
  if (!rotom::multiplyUpTo(domain, rotom::kMaxElements))
    return emitError(op.getLoc()) << "an intermediate tensor has more than "
                                  << rotom::kMaxElements << " elements";
  IRMapping tensors;
  auto broadcast = [&](Value tensor) {
    return builder.gather(
        {tensor, AffineMap::get(domain.size(), 0, op.getContext())}, domain);
  };
  auto get = [&](Value value) {
    if (Value known = tensors.lookupOrNull(value))
      return known;
    auto argument = dyn_cast<BlockArgument>(value);
    Value tensor = argument && argument.getOwner() == op.getBlock()
                       ? builder.gather(views[argument.getArgNumber()], domain)
                       : broadcast(lookup(value));
    tensors.map(value, tensor);
    return tensor;
  };
  for (Operation &inner : op.getBlock()->without_terminator()) {
    if (tensors.contains(scalar) || !scalar.getDefiningOp() ||
        scalar.getParentBlock() != op.getBlock())
      break;
    FailureOr<Value> result;
    if (auto constant = dyn_cast<arith::ConstantOp>(inner)) {
      if (succeeded(result = convertConstant(constant)))
        result = broadcast(*result);
    } else if (llvm::any_of(inner.getOperandTypes(),
                            llvm::IsaPred<ShapedType>)) {
      return emitError(inner.getLoc())
             << "'" << inner.getName() << "' is not supported in a linalg body";
    } else {
      result = builder.applyElementwise(
          &inner, llvm::map_to_vector(inner.getOperands(), get));
    }
    if (failed(result))
      return failure();
    tensors.map(inner.getResult(0), *result);
  }
  return get(scalar);
}

FailureOr<Value> Normalizer::convertStructured(linalg::LinalgOp op) {
  OpOperand *init = op.getDpsInitOperand(0);
  AffineMap resultMap = op.getMatchingIndexingMap(init);
  if (!resultMap.isProjectedPermutation() ||
      resultMap.getNumResults() != op.getNumParallelLoops())
    return emitError(op.getLoc())
           << "the result's indexing map must list each parallel loop once";

  // Renumber the loops: the result's axes first, then the reduction's.
  SmallVector<unsigned> loops;
  for (unsigned axis = 0; axis < resultMap.getNumResults(); ++axis)
    loops.push_back(resultMap.getDimPosition(axis));
  size_t rank = loops.size();
  for (unsigned loop = 0; loop < op.getNumLoops(); ++loop)
    if (!resultMap.isFunctionOfDim(loop))
      loops.push_back(loop);
  SmallVector<int64_t> ranges = op.getStaticLoopRanges(), domain;
  SmallVector<AffineExpr> renumbered(loops.size());
  for (auto [position, loop] : llvm::enumerate(loops)) {
    domain.push_back(ranges[loop]);
    renumbered[loop] = builder.getAffineDimExpr(position);
  }
  SmallVector<View> views;
  for (OpOperand *operand : op.getOpOperandsMatchingBBargs())
    views.push_back({lookup(operand->get()),
                     op.getMatchingIndexingMap(operand).replaceDimsAndSymbols(
                         renumbered, {}, loops.size(), 0)});

  Value yielded = op.getBlock()->getTerminator()->getOperand(0);
  if (rank == loops.size())
    return evaluate(yielded, views, op, domain);

  Value accumulator = op.getBlock()->getArguments().back();
  auto sum = yielded.getDefiningOp<arith::AddFOp>();
  if (!sum || !accumulator.hasOneUse() || *accumulator.user_begin() != sum)
    return emitError(op.getLoc())
           << "the only supported reduction is a sum onto the output";
  Value summand = sum.getLhs() == accumulator ? sum.getRhs() : sum.getLhs();

  auto getView = [&](Value scalar) {
    auto argument = dyn_cast<BlockArgument>(scalar);
    return argument && argument.getOwner() == op.getBlock()
               ? views[argument.getArgNumber()]
               : View();
  };
  View source = getView(summand), weight;
  if (auto product = summand.getDefiningOp<arith::MulFOp>()) {
    source = getView(product.getLhs());
    weight = getView(product.getRhs());
    if (builder.isSecret(weight.tensor) && !builder.isSecret(source.tensor))
      std::swap(source, weight);
    if (!source.tensor || !weight.tensor ||
        (builder.isSecret(weight.tensor) &&
         !builder.isMatmul(source, weight, domain, rank)))
      source = {};
  }
  if (!source.tensor) {
    // Compute the summand at every point, and then add the points up.
    FailureOr<Value> terms = evaluate(summand, views, op, domain);
    if (failed(terms))
      return failure();
    source = {*terms, builder.getMultiDimIdentityMap(domain.size())};
    weight = {};
  }
  return builder.add(builder.contract(source, weight, domain, rank),
                     lookup(init->get()));
}

/// Slices, pads and concatenations.
FailureOr<Value> Normalizer::convertMovement(Operation *op) {
  ArrayRef<int64_t> shape = getShape(op->getResult(0));
  if (auto concat = dyn_cast<tensor::ConcatOp>(op)) {
    Value zeros = builder.splat(shape, 0), total = zeros;
    SmallVector<int64_t> offsets(shape.size());
    for (Value part : concat.getInputs()) {
      total = builder.add(total,
                          builder.embed(lookup(part), offsets, shape, zeros));
      offsets[concat.getDim()] += getShape(part)[concat.getDim()];
    }
    return total;
  }
  if (llvm::any_of(op->getOperandTypes(), llvm::IsaPred<IndexType>))
    return emitError(op->getLoc())
           << "offsets, sizes and strides must be static";
  Value source = lookup(op->getOperand(0));
  if (auto pad = dyn_cast<tensor::PadOp>(op)) {
    Value filler = pad.getConstantPaddingValue();
    if (!filler)
      return emitError(op->getLoc())
             << "every padded element must get the same value";
    FailureOr<Value> value = mapping.contains(filler)
                                 ? lookup(filler)
                                 : convert(filler.getDefiningOp());
    if (failed(value))
      return failure();
    return builder.embed(
        source, pad.getStaticLow(), shape,
        builder.gather(
            {*value, AffineMap::get(shape.size(), 0, op->getContext())},
            shape));
  }
  auto slice = cast<OffsetSizeAndStrideOpInterface>(op);
  if (auto insert = dyn_cast<tensor::InsertSliceOp>(op)) {
    if (!llvm::all_of(slice.getStaticStrides(),
                      [](int64_t stride) { return stride == 1; }))
      return emitError(op->getLoc())
             << "an inserted slice must have strides of 1";
    return builder.embed(builder.reshape(source, slice.getStaticSizes()),
                         slice.getStaticOffsets(), shape,
                         lookup(insert.getDest()));
  }
  SmallVector<AffineExpr> indices;
  for (auto [axis, offset, stride] :
       llvm::enumerate(slice.getStaticOffsets(), slice.getStaticStrides()))
    indices.push_back(builder.getAffineDimExpr(axis) * stride + offset);
  return builder.gather(
      {source, AffineMap::get(indices.size(), 0, indices, op->getContext())},
      slice.getStaticSizes());
}

FailureOr<Value> Normalizer::convert(Operation *op) {
  if (auto constant = dyn_cast<arith::ConstantOp>(op))
    return convertConstant(constant);
  if (op->getNumResults() != 1)
    return emitError(op->getLoc())
           << "'" << op->getName()
           << "' is not supported: an op must have exactly one result";
  Value result = op->getResult(0);
  if (failed(checkType(result.getType(), op->getLoc())))
    return failure();

  if (auto structured = dyn_cast<linalg::LinalgOp>(op))
    return convertStructured(structured);
  if (isa<tensor::EmptyOp>(op))
    return builder.splat(getShape(result), 0);
  // `lookup` reshapes on demand, so a chain of reshapes becomes at most one.
  if (isReshape(op))
    return mapping.lookup(op->getOperand(0));
  if (auto extract = dyn_cast<tensor::ExtractOp>(op);
      extract && extract.getTensor().getType().getNumElements() == 1)
    return mapping.lookup(extract.getTensor());

  if (isa<tensor::ExtractSliceOp, tensor::InsertSliceOp, tensor::PadOp,
          tensor::ConcatOp>(op))
    return convertMovement(op);

  auto operands = llvm::map_to_vector(
      op->getOperands(), [&](Value operand) { return lookup(operand); });
  if (isa<tensor::SplatOp>(op))
    return builder.gather({operands[0], AffineMap::get(getShape(result).size(),
                                                       0, op->getContext())},
                          getShape(result));
  if (isa<material::MaterialRefOp, rotom::LinearOp, rotom::MatmulOp,
          rotom::PinOp>(op)) {
    if (!getElementTypeOrSelf(result).isF64())
      return emitError(op->getLoc()) << "declare a weight as an f64 tensor";
    if (auto matmul = dyn_cast<rotom::MatmulOp>(op)) {
      View lhs{operands[0], matmul.getLhsMap()},
          rhs{operands[1], matmul.getRhsMap()};
      if (!builder.isSecret(lhs.tensor))
        std::swap(lhs, rhs);
      if (!builder.isSecret(rhs.tensor))
        return builder.contract(lhs, rhs, matmul.getLinearMap().getDomain(),
                                getShape(result).size());
    } else if (operands.size() == 2 && builder.isSecret(operands[1])) {
      return emitError(op->getLoc()) << "a weight must be public";
    }
    Operation *copy = builder.insert(op->clone());
    copy->setOperands(operands);
    copy->removeAttr(rotom::kLayoutName);
    if (!operands.empty() && builder.isSecret(operands[0]))
      builder.markSecret(copy->getResult(0));
    return copy->getResult(0);
  }
  return builder.applyElementwise(op, operands);
}

LogicalResult Normalizer::convertBody() {
  for (Operation &op : entry.front().without_terminator()) {
    builder.setLoc(op.getLoc());
    Operation *last = block.empty() ? nullptr : &block.back();
    FailureOr<Value> result = convert(&op);
    if (failed(result))
      return failure();
    mapping.map(op.getResult(0), *result);
    // A fact stays with its value, if that is new.
    Operation *definition = result->getDefiningOp();
    if (definition && definition != last && definition == &block.back())
      for (StringRef name : {material::kMagnitudeName, material::kRangeName})
        if (Attribute fact = op.getAttr(name))
          definition->setAttr(name, fact);
    if (Attribute layout = op.getAttr(rotom::kLayoutName))
      mapping.map(op.getResult(0),
                  builder.pin(lookup(op.getResult(0)), layout));
  }
  Operation *terminator = entry.front().getTerminator();
  builder.setLoc(terminator->getLoc());
  if (terminator->getNumOperands() == 0)
    return builder.emitError() << "the function returns nothing";
  SmallVector<Value> results;
  for (Value operand : terminator->getOperands()) {
    if (failed(checkType(operand.getType(), terminator->getLoc())))
      return failure();
    Attribute layout = entry.removeResultAttr(
        results.size(), builder.getStringAttr(rotom::kLayoutName));
    results.push_back(layout ? builder.pin(lookup(operand), layout)
                             : mapping.lookup(operand));
  }
  func::ReturnOp::create(builder, results);
  return success();
}

static LogicalResult normalize(func::FuncOp entry) {
  auto block = std::make_unique<Block>();
  Normalizer normalizer(entry, *block);
  eraseDeadOps(entry.front());
  if (failed(material::verifyNoneDeferred(entry.front())) ||
      failed(normalizer.convertArguments()) || failed(normalizer.convertBody()))
    return failure();
  eraseDeadOps(*block);
  entry.front().erase();
  entry.getBody().push_back(block.release());
  updateSignature(entry);
  return success();
}

namespace {
struct ConvertLinalgToRotom
    : fhelium::impl::ConvertLinalgToRotomBase<ConvertLinalgToRotom> {
  void runOnOperation() override {
    if (failed(runAtStage(getOperation(), Stage::Tensor, normalize)))
      signalPassFailure();
  }
};
} // namespace
