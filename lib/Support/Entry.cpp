//===- Entry.cpp - The function that a module compiles --------------------===//

#include "fhelium/Support/Entry.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;
using namespace fhelium;

FailureOr<func::FuncOp> fhelium::getEntry(ModuleOp module) {
  SmallVector<func::FuncOp> candidates;
  for (auto function : module.getOps<func::FuncOp>())
    if (function.isPublic())
      candidates.push_back(function);
  if (candidates.size() > 1)
    llvm::erase_if(candidates,
                   [](func::FuncOp f) { return f.getName() != "main"; });
  if (candidates.size() != 1)
    return emitError(module.getLoc())
           << "cannot tell which function to compile: keep one public "
              "function, or name it @main";
  func::FuncOp entry = candidates.front();
  if (!entry.getBody().hasOneBlock() ||
      !isa<func::ReturnOp>(entry.front().back()))
    return emitError(entry.getLoc())
           << "branches are not supported: write @" << entry.getName()
           << " as one block that ends in a return";
  return entry;
}

static Stage getStageOfType(Type type) {
  if (type.getDialect().getNamespace() == "fhe")
    return Stage::FHE;
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (tensor && tensor.getEncoding() &&
      tensor.getEncoding().getDialect().getNamespace() == "rotom")
    return Stage::Rotom;
  return Stage::Tensor;
}

Stage fhelium::getStage(func::FuncOp entry) {
  Stage stage = Stage::Tensor;
  for (Type type : entry.getArgumentTypes())
    stage = std::max(stage, getStageOfType(type));
  for (Type type : entry.getResultTypes())
    stage = std::max(stage, getStageOfType(type));
  for (Operation &op : entry.front()) {
    if (op.getName().getStringRef() == "rns.launch")
      return Stage::Plan;
    if (op.getName().getDialectNamespace() == "rns")
      stage = Stage::RNS;
  }
  return stage;
}

LogicalResult
fhelium::runAtStage(ModuleOp module, Stage stage,
                    function_ref<LogicalResult(func::FuncOp)> body) {
  FailureOr<func::FuncOp> entry = getEntry(module);
  if (failed(entry))
    return failure();
  Stage current = getStage(*entry);
  if (current > stage)
    return success();
  if (current == stage)
    return body(*entry);
  const char *names[] = {"tensor", "rotom", "fhe", "rns", "llvm"};
  const char *needed = names[llvm::to_underlying(stage)];
  return emitError(entry->getLoc())
         << "this pass works at the " << needed << " level, but @"
         << entry->getName() << " is at the "
         << names[llvm::to_underlying(current)] << " level; run --fhelium-to-"
         << needed << " first";
}

void fhelium::updateSignature(func::FuncOp function) {
  Block &block = function.front();
  function.setType(FunctionType::get(function.getContext(),
                                     block.getArgumentTypes(),
                                     block.back().getOperandTypes()));
}

void fhelium::eraseDeadOps(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block)))
    if (isOpTriviallyDead(&op))
      op.erase();
}
