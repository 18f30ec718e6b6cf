//===- LinalgToRotom.cpp - Bring a tensor program to its normal form ------===//

#include "Normalizer.h"
#include "fhelium/Conversion/Passes.h"
#include "fhelium/Support/Entry.h"
#include "mlir/Dialect/Math/IR/Math.h"

namespace fhelium {
#define GEN_PASS_DEF_CONVERTLINALGTOROTOM
#include "fhelium/Conversion/Passes.h.inc"
} // namespace fhelium

using namespace mlir;
using namespace fhelium;

static bool isReshape(Operation *op) {
  return isa<tensor::CollapseShapeOp, tensor::ExpandShapeOp>(op);
}

static LogicalResult convertArguments(func::FuncOp entry,
                                      NormalFormBuilder &builder,
                                      Normalizer &normalizer) {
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
      Value input = builder.getBlock()->addArgument(
          builder.getTensorType(getShape(reshaped)), argument.getLoc());
      builder.markSecret(input);
      normalizer.bindArgument(argument, input);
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
    normalizer.bindArgument(argument, reference.getResult());
  }
  if (attributes.empty())
    return emitError(entry.getLoc())
           << "no argument is secret; mark the inputs to encrypt with "
              "{secret.secret}";
  entry.setArgAttrsAttr(builder.getArrayAttr(
      SmallVector<Attribute>(attributes.begin(), attributes.end())));
  return success();
}

static LogicalResult convertBody(func::FuncOp entry, NormalFormBuilder &builder,
                                 Normalizer &normalizer) {
  Operation *terminator = entry.front().getTerminator();
  builder.setLoc(terminator->getLoc());
  if (terminator->getNumOperands() == 0)
    return builder.emitError() << "the function returns nothing";
  if (failed(normalizer.run(entry.front(), terminator->getOperands())))
    return failure();
  SmallVector<Value> results;
  for (Value operand : terminator->getOperands()) {
    if (failed(checkType(operand.getType(), terminator->getLoc())))
      return failure();
    Attribute layout = entry.removeResultAttr(
        results.size(), builder.getStringAttr(rotom::kLayoutName));
    results.push_back(layout ? builder.pin(normalizer.lookup(operand), layout)
                             : normalizer.lookupResult(operand));
  }
  func::ReturnOp::create(builder, results);
  return success();
}

/// An infinity may pass through the conversion, but not remain after it.
static LogicalResult checkFinite(Block &block) {
  for (auto constant : block.getOps<arith::ConstantOp>()) {
    DenseElementsAttr elements = getElements(constant);
    if (!std::all_of(elements.value_begin<double>(),
                     elements.isSplat()
                         ? std::next(elements.value_begin<double>())
                         : elements.value_end<double>(),
                     [](double value) { return std::isfinite(value); }))
      return emitError(constant.getLoc())
             << "a constant holds NaN or infinity; only a maximum or a minimum "
                "may start from an infinity, so use a finite number";
  }
  return success();
}

/// Erases the private functions among `callees` that nothing calls any more.
static void eraseCallees(ModuleOp module, ArrayRef<Operation *> callees) {
  llvm::SetVector<Operation *> unused(callees.begin(), callees.end());
  unused.remove_if([](Operation *callee) {
    return !cast<func::FuncOp>(callee).isPrivate();
  });
  // Another function that stays may need any of them.
  for (Operation &op : *module.getBody())
    if (!unused.contains(&op) && op.walk([](CallOpInterface) {
                                     return WalkResult::interrupt();
                                   }).wasInterrupted())
      return;
  for (Operation *callee : unused)
    callee->erase();
}

/// StableHLO's lowering passes each scalar of a reduction's body through a
/// tensor of one element.
static void unwrapScalars(ModuleOp module) {
  module.walk([](tensor::FromElementsOp wrapper) {
    if (wrapper.getElements().size() != 1)
      return;
    for (Operation *user : wrapper->getUsers())
      if (isa<tensor::ExtractOp>(user) && user->getDiscardableAttrs().empty())
        user->replaceAllUsesWith(wrapper.getElements());
  });
}

static LogicalResult normalize(func::FuncOp entry) {
  auto block = std::make_unique<Block>();
  NormalFormBuilder builder(entry.getLoc(), entry.getContext());
  builder.setInsertionPointToEnd(block.get());
  Normalizer normalizer(builder);
  unwrapScalars(entry->getParentOfType<ModuleOp>());
  eraseDeadOps(entry.front());
  if (failed(material::verifyNoneDeferred(entry.front())) ||
      failed(convertArguments(entry, builder, normalizer)) ||
      failed(convertBody(entry, builder, normalizer)))
    return failure();
  recognizeSoftmax(*block);
  eraseDeadOps(*block);
  if (failed(checkFinite(*block)))
    return failure();
  entry.front().erase();
  entry.getBody().push_back(block.release());
  updateSignature(entry);
  eraseCallees(entry->getParentOfType<ModuleOp>(), normalizer.getCallees());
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
