//===- PlanLaunches.cpp - Kernels, and a plan that calls them -------------===//

#include "PlanWriter.h"
#include "fhelium/Dialect/RNS/Transforms/Passes.h"
#include "fhelium/Support/Entry.h"
#include "fhelium/Support/Modular.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace fhelium::rns {
#define GEN_PASS_DEF_PLANLAUNCHES
#include "fhelium/Dialect/RNS/Transforms/Passes.h.inc"
} // namespace fhelium::rns

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rns;

/// An implementation reads and writes polynomials as rows.
static LogicalResult lowerToRows(material::InvokeOp op) {
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  auto getRows = [&](PolyType type) {
    return RankedTensorType::get(
        {int64_t(type.getPrimes().size()), type.getDegree()},
        builder.getI64Type());
  };
  for (OpOperand &input : op.getInputsMutable())
    if (auto type = dyn_cast<PolyType>(input.get().getType()))
      input.set(StackOp::create(builder, getRows(type), input.get()));
  if (auto type = dyn_cast<PolyType>(op.getType())) {
    builder.setInsertionPointAfter(op);
    op.getResult().setType(getRows(type));
    op.setPrimes(type.getPrimes());
    auto load = LoadOp::create(builder, type, op, uint64_t(0));
    op.getResult().replaceAllUsesExcept(load, load);
  }
  auto rows = dyn_cast<RankedTensorType>(op.getType());
  if (!rows || !rows.hasStaticShape() || rows.getRank() != 2 ||
      !rows.getElementType().isInteger(64) || !op.getPrimes() ||
      op.getPrimes()->empty())
    return emitError(op.getLoc())
           << "an implementation gives a polynomial, or rows with their primes";
  if (rows.getDimSize(0) % op.getPrimes()->size())
    return emitError(op.getLoc())
           << "the rows of a result must cycle through all its primes";
  if (llvm::any_of(op.getMaterials(),
                   [](Value v) { return v.getDefiningOp<StackOp>(); }))
    return emitError(op.getLoc())
           << "an rns.stack can be an input, but not a material";
  return ParametersAttr::verify([&] { return emitError(op.getLoc()); },
                                kMinLogDegree, *op.getPrimes());
}

static LogicalResult plan(func::FuncOp entry, StringRef isaName) {
  FailureOr<Target> target = Target::parse(isaName, entry.getLoc());
  if (failed(target) || failed(material::verifyNoneDeferred(entry.front())) ||
      !llvm::all_of(
          entry.getOps<material::InvokeOp>(),
          [](material::InvokeOp op) { return succeeded(lowerToRows(op)); }))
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
  FailureOr<std::unique_ptr<LimbGraph>> graph = buildLimbGraph(entry, results);
  if (failed(graph))
    return failure();

  ImplicitLocOpBuilder builder(entry.getLoc(), entry.getContext());
  Operation *kernels =
      target->isGpu()
          ? gpu::GPUModuleOp::create(builder, "kernels").getOperation()
          : ModuleOp::create(builder, "kernels").getOperation();
  SymbolTable(entry->getParentOp()).insert(kernels);
  builder.setInsertionPoint(terminator);
  PlanWriter writer(*target, builder, kernels);
  std::vector<Launch> launches = schedule(**graph, *target);
  for (ArrayRef<Launch> rest = launches; !rest.empty();) {
    size_t count =
        rest.take_until([](const Launch &launch) { return launch.host; })
            .size();
    ArrayRef<Launch> run = rest.take_front(count + 1);
    (target->isGpu() ? emitBatches : emitTasks)(writer, run);
    if (run.back().host)
      run.back().host->moveBefore(terminator);
    rest = rest.drop_front(run.size());
  }
  writer.finish();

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
