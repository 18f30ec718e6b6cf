//===- AssignScales.cpp - Exact scales, and the error budget --------------===//

#include "fhelium/Dialect/FHE/Analysis/Cost.h"
#include "fhelium/Dialect/FHE/Analysis/Noise.h"
#include "fhelium/Dialect/FHE/Transforms/Passes.h"
#include "fhelium/Support/Entry.h"

namespace fhelium::fhe {
#define GEN_PASS_DEF_ASSIGNSCALES
#include "fhelium/Dialect/FHE/Transforms/Passes.h.inc"
} // namespace fhelium::fhe

using namespace mlir;
using namespace fhelium;
using namespace fhelium::fhe;

static LogicalResult assignScales(func::FuncOp entry, double tolerance,
                                  double slack, bool explains) {
  ParametersAttr parameters = getParameters(entry);
  if (!parameters)
    return emitError(entry.getLoc()) << "run --fhe-select-parameters first";
  // Implementations take over only after this pass.
  if (!entry.getOps<material::InvokeOp>().empty() &&
      entry->getParentOp()->hasAttr(kStatisticsName))
    return success();
  FailureOr<NoiseModel> noise = NoiseModel::get(entry, tolerance);
  if (failed(noise))
    return failure();
  Chain chain = parameters.getChain();
  if (noise->getTopLevel() > chain.getTopLevel())
    return emitError(entry.getLoc())
           << "the program uses level " << noise->getTopLevel()
           << ", but the parameters end at level " << chain.getTopLevel();
  if (double share = noise->getNoiseShare(chain); !(share <= slack))
    return emitError(entry.getLoc())
           << "under these parameters the noise is " << formatBriefly(share)
           << " times what the tolerance allows";
  for (auto [index, result] : llvm::enumerate(noise->getResults())) {
    auto precision = noise->getPrecision(entry.getContext(), result, chain);
    if (!precision)
      return emitError(entry.getLoc())
             << "under these parameters result " << index << " could overflow";
    entry.setResultAttr(index, kPrecisionName, precision);
  }

  if (explains)
    for (auto [op, share] : noise->apportion(chain))
      op->setAttr(kNoiseName, Builder(op).getF64FloatAttr(share));

  auto assign = [&](ValueRange values) {
    for (Value value : llvm::make_filter_range(values, isCiphertext))
      value.setType(getCiphertextType(value).withScale(
          noise->getScale(value).getValue(chain)));
  };
  assign(entry.getArguments());
  for (Operation &op : entry.front())
    assign(op.getResults());
  updateSignature(entry);
  entry->getParentOp()->setAttr(
      kStatisticsName,
      ProgramCost(entry.front())
          .getStatistics(entry.getContext(), chain, tolerance));
  return success();
}

namespace {
struct AssignScales : fhe::impl::AssignScalesBase<AssignScales> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(runAtStage(getOperation(), Stage::FHE, [&](func::FuncOp entry) {
          return assignScales(entry, tolerance, slack, explain);
        })))
      signalPassFailure();
  }
};
} // namespace
