//===- SelectSlots.cpp - Layouts and the ring, chosen together ------------===//

#include "RotomToFHE/Lowering.h"
#include "fhelium/Conversion/Passes.h"
#include "fhelium/Dialect/FHE/IR/FHE.h"
#include "fhelium/Dialect/Rotom/Analysis/Secrecy.h"
#include "fhelium/Dialect/Rotom/Transforms/Passes.h"
#include "fhelium/Support/Entry.h"
#include "fhelium/Support/Modular.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

namespace fhelium {
#define GEN_PASS_DEF_SELECTSLOTS
#include "fhelium/Conversion/Passes.h.inc"
} // namespace fhelium

using namespace mlir;
using namespace fhelium;

/// The levels that the program takes in any layouts.
static int64_t countLeastLevels(Block &block) {
  DenseSet<Value> secrets = rotom::findSecrets(block);
  auto isSecret = [&](Value value) { return secrets.contains(value); };
  DenseMap<Value, int64_t> levels;
  int64_t reached = 0;
  for (Operation &op : block) {
    reached = 0;
    for (Value operand : op.getOperands())
      reached = std::max(reached, levels.lookup(operand));
    if (op.getNumResults() != 1 || !isSecret(op.getResult(0)))
      continue;
    auto function = dyn_cast<rotom::FunctionOp>(op);
    if (function && function.getFit())
      reached += function.getFitAttr().getDepth();
    reached += isa<arith::MulFOp>(op)
                   ? llvm::all_of(op.getOperands(), isSecret)
                   : isa<rotom::LinearOp, rotom::MatmulOp>(op) &&
                         op.getNumOperands() > 1;
    levels[op.getResult(0)] = reached;
  }
  return reached;
}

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
    // No chain has primes under log N + 7 bits, so a deep one rules out small
    // rings.
    int64_t primes =
        insecure || !qBits.empty() ? 0 : countLeastLevels(entry.front()) + 1;
    ring = fhe::kMinSecureLogDegree;
    while (ring < kMaxLogDegree &&
           primes * (ring + 7) > fhe::getSecureBits(ring))
      ++ring;
    for (; ring <= kMaxLogDegree; ++ring) {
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
