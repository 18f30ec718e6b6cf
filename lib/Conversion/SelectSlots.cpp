//===- SelectSlots.cpp - Layouts and the ring, chosen together ------------===//

#include "RotomToFHE/Lowering.h"
#include "fhelium/Conversion/Passes.h"
#include "fhelium/Dialect/FHE/IR/FHE.h"
#include "fhelium/Dialect/Rotom/IR/Rotom.h"
#include "fhelium/Dialect/Rotom/Transforms/Passes.h"
#include "fhelium/Support/Entry.h"
#include "fhelium/Support/Modular.h"

namespace fhelium {
#define GEN_PASS_DEF_SELECTSLOTS
#include "fhelium/Conversion/Passes.h.inc"
} // namespace fhelium

using namespace mlir;
using namespace fhelium;

namespace {
struct SelectSlots : fhelium::impl::SelectSlotsBase<SelectSlots> {
  using Base::Base;

  LogicalResult assignLayouts(ModuleOp module, int64_t count) {
    PassManager passes(&getContext());
    passes.addPass(rotom::createAssignLayouts({count, remarks}));
    return passes.run(module);
  }

  /// The outcome for one ring, with what its passes had to say.
  struct Trial {
    OwningOpRef<ModuleOp> packed;
    std::vector<Diagnostic> diagnostics;
    double seconds = INFINITY;
  };

  Trial tryRing(int64_t ring) {
    Trial trial{getOperation().clone()};
    ScopedDiagnosticHandler handler(&getContext(), [&](Diagnostic &diagnostic) {
      trial.diagnostics.push_back(std::move(diagnostic));
    });
    if (failed(assignLayouts(*trial.packed, int64_t(1) << (ring - 1))))
      return trial;
    PassManager rest(&getContext());
    addRotomToFHE(rest, {tolerance, ring, llvm::to_vector(qBits),
                         llvm::to_vector(pBits), insecure});
    OwningOpRef<ModuleOp> lowered = trial.packed->clone();
    if (succeeded(rest.run(*lowered)))
      trial.seconds =
          (*lowered)
              ->getAttrOfType<fhe::StatisticsAttr>(fhe::kStatisticsName)
              .getEstimatedSeconds();
    return trial;
  }

  LogicalResult select(func::FuncOp entry) {
    int64_t ring = logDegree;
    if (ring && (ring < kMinLogDegree || ring > kMaxLogDegree))
      return emitError(entry.getLoc())
             << "log_n must be from " << kMinLogDegree << " to "
             << kMaxLogDegree << ", not " << ring;
    auto pins = rotom::findPins(entry);
    if (int64_t fixed = slots           ? slots.getValue()
                        : !pins.empty() ? pins[0].second.getN()
                                        : (1 << ring) / 2)
      return assignLayouts(getOperation(), fixed);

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
};
} // namespace
