//===- ExpandSeries.cpp - Chebyshev series as products and sums -----------===//

#include "fhelium/Dialect/FHE/Analysis/SeriesPlan.h"
#include "fhelium/Dialect/FHE/Transforms/Passes.h"
#include "fhelium/Support/Entry.h"

namespace fhelium::fhe {
#define GEN_PASS_DEF_EXPANDSERIES
#include "fhelium/Dialect/FHE/Transforms/Passes.h.inc"
} // namespace fhelium::fhe

using namespace mlir;
using namespace fhelium;
using namespace fhelium::fhe;

using Step = SeriesPlan::Step;

static Value emit(ImplicitLocOpBuilder &builder, Step step, Value lhs,
                  Value rhs) {
  Type type = lhs.getType();
  switch (step.kind) {
  case Step::Multiply:
    return MulOp::create(builder, type, lhs, rhs);
  case Step::Add:
    return AddOp::create(builder, type, lhs, rhs);
  case Step::Subtract:
    return SubOp::create(builder, type, lhs, rhs);
  case Step::Scale:
    return MulScalarOp::create(builder, type, lhs, APFloat(step.number));
  case Step::Offset:
    return AddScalarOp::create(builder, type, lhs, APFloat(step.number));
  }
  llvm_unreachable("every kind of step is handled");
}

static LogicalResult expand(func::FuncOp entry) {
  DenseMap<std::tuple<int, Value, Value, uint64_t>, Value> known;
  for (ChebyshevOp op :
       llvm::make_early_inc_range(entry.getOps<ChebyshevOp>())) {
    ImplicitLocOpBuilder builder(op.getLoc(), op);
    SmallVector<Value> values{op.getInput()};
    for (Step step :
         SeriesPlan::get(op.getCoefficients(), getProfile(op)).steps) {
      Value lhs = values[step.lhs], rhs = values[step.rhs];
      Value &result =
          known[{step.kind, lhs, rhs, llvm::bit_cast<uint64_t>(step.number)}];
      result = result ? result : emit(builder, step, lhs, rhs);
      values.push_back(result);
    }
    op.replaceAllUsesWith(values.back());
    op.erase();
  }
  return success();
}

namespace {
struct ExpandSeries : fhe::impl::ExpandSeriesBase<ExpandSeries> {
  void runOnOperation() override {
    if (failed(runAtStage(getOperation(), Stage::FHE, expand)))
      signalPassFailure();
  }
};
} // namespace
