//===- PlanTables.cpp - A launch plan as flat tables ----------------------===//

#include "fhelium/Runtime/PlanTables.h"
#include "fhelium/Dialect/RNS/IR/RNS.h"
#include "fhelium/Support/Entry.h"

using namespace mlir;
using namespace fhelium;

FailureOr<PlanTables> PlanTables::read(ModuleOp module,
                                       SmallVectorImpl<Operation *> &kernels) {
  FailureOr<func::FuncOp> entry = getEntry(module);
  if (failed(entry))
    return failure();
  if (getStage(*entry) != Stage::Plan)
    return emitError(entry->getLoc())
           << "only the result of --fhelium-to-plan can run";

  PlanTables plan;
  DenseMap<Value, int64_t> buffers;
  DenseMap<SymbolRefAttr, int64_t> numbers;
  int64_t next = kOwnBuffers;
  auto addCall = [&](rns::CallOp call) {
    auto [known, isNew] = numbers.try_emplace(call.getKernel(), kernels.size());
    if (isNew)
      kernels.push_back(SymbolTable::lookupSymbolIn(module, call.getKernel()));
    plan.kernels.push_back(known->second);
    for (Value buffer : call.getBuffers())
      plan.buffers.push_back(buffers.lookup(buffer));
    llvm::append_range(plan.rows, call.getRows());
    llvm::append_range(plan.words, call.getWords());
    plan.operandBounds.push_back(plan.rows.size());
    plan.wordBounds.push_back(plan.words.size());
  };
  for (Value argument : entry->getArguments())
    buffers[argument] = next++;
  for (Operation &op : entry->front()) {
    if (isa<material::MaterialRefOp, rns::StagingOp>(op) || rns::isHostOp(op))
      buffers[op.getResult(0)] = next++;
    if (rns::isHostOp(op) || isa<func::ReturnOp>(op))
      plan.runBounds.push_back(plan.launchBounds.size() - 1);
    if (isa<rns::ArenaOp, rns::ScratchOp>(op)) {
      auto type = cast<MemRefType>(op.getResultTypes()[0]);
      buffers[op.getResult(0)] = isa<rns::ArenaOp>(op) ? kArena : kScratch;
      (isa<rns::ArenaOp>(op) ? plan.arenaRows : plan.scratchRows) =
          type.getDimSize(0);
      plan.rowWords = type.getDimSize(1);
    }
    if (!isa<rns::LaunchOp>(op))
      continue;
    for (Operation &task : op.getRegion(0).front()) {
      task.walk(addCall);
      plan.taskBounds.push_back(plan.kernels.size());
      if (auto batch = dyn_cast<rns::BatchOp>(task))
        plan.blocks.push_back(batch.getBlocks());
    }
    plan.launchBounds.push_back(plan.taskBounds.size() - 1);
  }
  return plan;
}
