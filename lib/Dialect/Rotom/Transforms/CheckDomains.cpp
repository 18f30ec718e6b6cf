//===- CheckDomains.cpp - Bounds must prove what no guard checks ----------===//

#include "fhelium/Dialect/Rotom/Analysis/Intervals.h"
#include "fhelium/Dialect/Rotom/Transforms/Passes.h"
#include "fhelium/Support/Entry.h"

namespace fhelium::rotom {
#define GEN_PASS_DEF_CHECKDOMAINS
#include "fhelium/Dialect/Rotom/Transforms/Passes.h.inc"
} // namespace fhelium::rotom

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rotom;

static LogicalResult checkDomains(func::FuncOp entry) {
  if (entry.getOps<FunctionOp>().empty())
    return success();
  Intervals intervals;
  for (Operation &op : entry.front()) {
    if (failed(intervals.visit(&op)))
      return failure();
    auto function = dyn_cast<FunctionOp>(op);
    FitAttr fit = function ? function.getFitAttr() : nullptr;
    if (!fit || fit.getGuarded() ||
        isProven(fit, intervals.get(function.getSource())))
      continue;
    return emitError(op.getLoc())
           << "the operand of this function can leave "
           << Interval{fit.getLow(), fit.getHigh()}.format()
           << ", where its polynomial is right";
  }
  return success();
}

namespace {
struct CheckDomains : rotom::impl::CheckDomainsBase<CheckDomains> {
  void runOnOperation() override {
    FailureOr<func::FuncOp> entry = getEntry(getOperation());
    if (failed(entry) ||
        (getStage(*entry) <= Stage::Rotom && failed(checkDomains(*entry))))
      signalPassFailure();
  }
};
} // namespace
