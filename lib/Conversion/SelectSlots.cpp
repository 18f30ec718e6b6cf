//===- SelectSlots.cpp - Layouts and the ring, chosen together ------------===//

#include "SelectSlots.h"
#include "fhelium/Conversion/Passes.h"
#include "fhelium/Dialect/FHE/IR/FHE.h"
#include "fhelium/Dialect/Rotom/IR/Rotom.h"
#include "fhelium/Support/Entry.h"
#include "fhelium/Support/Modular.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace fhelium;

void fhelium::addRotomToFHE(OpPassManager &passes,
                            const fhe::SelectParametersOptions &selection) {
  passes.addPass(createConvertRotomToFHE());
  passes.addPass(createCanonicalizerPass());
  passes.addPass(createCSEPass());
  passes.addPass(fhe::createPlaceLevels({int64_t(selection.qBits.size())}));
  passes.addPass(fhe::createSelectParameters(selection));
  passes.addPass(fhe::createAssignScales({selection.tolerance}));
}

namespace {
struct SelectSlots : PassWrapper<SelectSlots, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(SelectSlots)

  SelectSlots(rotom::AssignLayoutsOptions layouts,
              fhe::SelectParametersOptions selection)
      : layouts(layouts), selection(std::move(selection)) {}

  StringRef getArgument() const override { return "fhelium-select-slots"; }

  void getDependentDialects(DialectRegistry &registry) const override {
    OpPassManager passes;
    passes.addPass(rotom::createAssignLayouts());
    addRotomToFHE(passes, selection);
    passes.getDependentDialects(registry);
  }

  LogicalResult assignLayouts(ModuleOp module, int64_t slots) {
    PassManager passes(&getContext());
    passes.addPass(rotom::createAssignLayouts({slots, layouts.remarks}));
    return passes.run(module);
  }

  /// The outcome for one ring, with what its passes had to say.
  struct Trial {
    OwningOpRef<ModuleOp> packed;
    std::vector<Diagnostic> diagnostics;
    double seconds = INFINITY;
  };

  Trial tryRing(int64_t logDegree) {
    Trial trial{getOperation().clone()};
    ScopedDiagnosticHandler handler(&getContext(), [&](Diagnostic &diagnostic) {
      trial.diagnostics.push_back(std::move(diagnostic));
    });
    if (failed(assignLayouts(*trial.packed, int64_t(1) << (logDegree - 1))))
      return trial;
    PassManager rest(&getContext());
    fhe::SelectParametersOptions inRing = selection;
    inRing.logDegree = logDegree;
    addRotomToFHE(rest, inRing);
    OwningOpRef<ModuleOp> lowered = trial.packed->clone();
    if (succeeded(rest.run(*lowered)))
      trial.seconds =
          (*lowered)
              ->getAttrOfType<fhe::StatisticsAttr>(fhe::kStatisticsName)
              .getEstimatedSeconds();
    return trial;
  }

  LogicalResult select(func::FuncOp entry) {
    int64_t ring = selection.logDegree;
    if (ring && (ring < kMinLogDegree || ring > kMaxLogDegree))
      return emitError(entry.getLoc())
             << "log_n must be from " << kMinLogDegree << " to "
             << kMaxLogDegree << ", not " << ring;
    auto pins = rotom::findPins(entry);
    if (int64_t slots = layouts.slots   ? layouts.slots
                        : !pins.empty() ? pins[0].second.getN()
                                        : (1 << ring) / 2)
      return assignLayouts(getOperation(), slots);

    Trial best;
    for (ring = fhe::kMinSecureLogDegree; ring <= kMaxLogDegree; ++ring) {
      Trial trial = tryRing(ring);
      if (!std::isinf(best.seconds) && trial.seconds >= best.seconds)
        break;
      best = std::move(trial);
    }
    for (Diagnostic &diagnostic : best.diagnostics)
      getContext().getDiagEngine().emit(std::move(diagnostic));
    if (std::isinf(best.seconds))
      return failure();
    getOperation().getBodyRegion().takeBody(best.packed->getBodyRegion());
    return success();
  }

  void runOnOperation() override {
    if (failed(runAtStage(getOperation(), Stage::Tensor,
                          [&](func::FuncOp entry) { return select(entry); })))
      signalPassFailure();
  }

  rotom::AssignLayoutsOptions layouts;
  fhe::SelectParametersOptions selection;
};
} // namespace

std::unique_ptr<Pass>
fhelium::createSelectSlots(rotom::AssignLayoutsOptions layouts,
                           fhe::SelectParametersOptions selection) {
  return std::make_unique<SelectSlots>(layouts, std::move(selection));
}
