//===- PlanLaunches.cpp - Kernels, and a plan that calls them -------------===//

#include "LimbGraph.h"
#include "fhelium/Dialect/RNS/Transforms/Passes.h"
#include "fhelium/Support/Entry.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace fhelium::rns {
#define GEN_PASS_DEF_PLANLAUNCHES
#include "fhelium/Dialect/RNS/Transforms/Passes.h.inc"
} // namespace fhelium::rns

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rns;

static LogicalResult plan(func::FuncOp entry, StringRef isaName) {
  FailureOr<Target> target = Target::parse(isaName, entry.getLoc());
  if (failed(target))
    return failure();
  Block &block = entry.front();
  Operation *terminator = block.getTerminator();
  if (llvm::any_of(block.getArgumentTypes(), llvm::IsaPred<PolyType>) ||
      terminator->getNumOperands() == 0 ||
      !llvm::all_of(terminator->getOperands(),
                    [](Value v) { return v.getDefiningOp<StackOp>(); }))
    return emitError(entry.getLoc())
           << "an rns program reads its arguments with rns.load, and returns "
              "results of rns.stack";

  SmallVector<Value> results;
  for (Type type : terminator->getOperandTypes()) {
    auto rows = cast<ShapedType>(type);
    results.push_back(block.addArgument(
        MemRefType::get(rows.getShape(), rows.getElementType()),
        entry.getLoc()));
  }
  FailureOr<std::unique_ptr<LimbGraph>> graph =
      buildLimbGraph(entry, results, *target);
  if (failed(graph))
    return failure();

  ModuleOp kernels = ModuleOp::create(entry.getLoc(), "kernels");
  SymbolTable(entry->getParentOp()).insert(kernels);
  ImplicitLocOpBuilder builder(entry.getLoc(), terminator);
  emitPlan(schedule(**graph), *target, builder, kernels);

  terminator->setOperands({});
  eraseDeadOps(block);
  entry.removeArgAttrsAttr();
  entry.removeResAttrsAttr();
  updateSignature(entry);
  return success();
}

namespace {
struct PlanLaunches : rns::impl::PlanLaunchesBase<PlanLaunches> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(runAtStage(getOperation(), Stage::RNS, [&](func::FuncOp entry) {
          return plan(entry, isa);
        })))
      signalPassFailure();
  }
};
} // namespace
