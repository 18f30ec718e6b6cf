//===- Pipelines.cpp - The --fhelium-to-* pipelines -----------------------===//
//
// Every pass leaves a program that is past its level alone, so each pipeline is
// simply the one above it and a few more passes.
//
//===----------------------------------------------------------------------===//

#include "fhelium/Conversion/Pipelines.h"
#include "fhelium/Conversion/Passes.h"
#include "fhelium/Dialect/FHE/IR/FHE.h"
#include "fhelium/Dialect/FHE/Transforms/Passes.h"
#include "fhelium/Dialect/RNS/Transforms/Passes.h"
#include "fhelium/Dialect/Rotom/Transforms/Passes.h"
#include "fhelium/Support/Entry.h"
#include "fhelium/Support/Modular.h"
#include "fhelium/Target/Kernels.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace fhelium;

namespace {
struct Options : PassPipelineOptions<Options> {
  Option<double> tolerance{
      *this, "tolerance", llvm::cl::init(1e-3),
      llvm::cl::desc("Largest error, relative to each result's magnitude")};
  Option<int64_t> slots{*this, "slots", llvm::cl::init(0),
                        llvm::cl::desc("Slots per ciphertext; 0 to choose")};
  Option<int64_t> logDegree{
      *this, "log-n", llvm::cl::init(0),
      llvm::cl::desc("log2 of the ring degree; 0 to choose")};
  ListOption<int64_t> qBits{
      *this, "q-bits", llvm::cl::desc("Bits of each level of a fixed chain")};
  ListOption<int64_t> pBits{*this, "p-bits",
                            llvm::cl::desc("Bits of fixed special primes")};
  Option<bool> insecure{*this, "insecure", llvm::cl::init(false),
                        llvm::cl::desc("Ignore the security table")};
  Option<std::string> isa{*this, "isa", llvm::cl::init("host"),
                          llvm::cl::desc("Instruction set of the kernels")};
};
} // namespace

static fhe::SelectParametersOptions getSelection(const Options &options) {
  return {options.tolerance, options.logDegree, llvm::to_vector(options.qBits),
          llvm::to_vector(options.pBits), options.insecure};
}

static void addRotomToFHE(OpPassManager &passes,
                          const fhe::SelectParametersOptions &selection) {
  passes.addPass(createConvertRotomToFHE());
  passes.addPass(createCanonicalizerPass());
  passes.addPass(createCSEPass());
  passes.addPass(fhe::createPlaceLevels({int64_t(selection.qBits.size())}));
  passes.addPass(fhe::createSelectParameters(selection));
  passes.addPass(fhe::createAssignScales({selection.tolerance}));
}

namespace {
/// Ring, layouts and depth depend on one another. This assigns layouts for each
/// ring in turn, tries the rest of the way to parameters, and keeps the
/// fastest.
struct SelectSlots : PassWrapper<SelectSlots, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(SelectSlots)

  explicit SelectSlots(fhe::SelectParametersOptions selection)
      : selection(std::move(selection)) {}

  StringRef getArgument() const override { return "fhelium-select-slots"; }

  void getDependentDialects(DialectRegistry &registry) const override {
    OpPassManager passes;
    passes.addPass(rotom::createAssignLayouts());
    addRotomToFHE(passes, selection);
    passes.getDependentDialects(registry);
  }

  LogicalResult assignLayouts(ModuleOp module, int64_t logDegree) {
    PassManager passes(&getContext());
    passes.addPass(rotom::createAssignLayouts({int64_t(1) << (logDegree - 1)}));
    return passes.run(module);
  }

  /// Gives `packed` its layouts, and returns its estimated time in that ring.
  FailureOr<double> tryRing(ModuleOp packed, int64_t logDegree) {
    if (failed(assignLayouts(packed, logDegree)))
      return failure();
    PassManager rest(&getContext());
    fhe::SelectParametersOptions inRing = selection;
    inRing.logDegree = logDegree;
    addRotomToFHE(rest, inRing);
    OwningOpRef<ModuleOp> lowered = packed.clone();
    if (failed(rest.run(*lowered)))
      return failure();
    return double((*lowered)
                      ->getAttrOfType<fhe::StatisticsAttr>(fhe::kStatisticsName)
                      .getEstimatedSeconds());
  }

  LogicalResult select() {
    if (int64_t ring = selection.logDegree) {
      if (ring < kMinLogDegree || ring > kMaxLogDegree)
        return emitError(getOperation().getLoc())
               << "log_n must be from " << kMinLogDegree << " to "
               << kMaxLogDegree << ", not " << ring;
      return assignLayouts(getOperation(), ring);
    }
    OwningOpRef<ModuleOp> best;
    double bestSeconds = INFINITY;
    std::optional<Diagnostic> lastError;
    {
      ScopedDiagnosticHandler handler(&getContext(), [&](Diagnostic &error) {
        lastError.emplace(std::move(error));
      });
      for (int64_t ring = fhe::kMinSecureLogDegree; ring <= kMaxLogDegree;
           ++ring) {
        OwningOpRef<ModuleOp> packed = getOperation().clone();
        double seconds = tryRing(*packed, ring).value_or(INFINITY);
        if (seconds < bestSeconds)
          best = std::move(packed), bestSeconds = seconds;
        else if (best)
          break;
      }
    }
    if (!best) {
      getContext().getDiagEngine().emit(std::move(*lastError));
      return failure();
    }
    getOperation().getBodyRegion().takeBody(best->getBodyRegion());
    return success();
  }

  void runOnOperation() override {
    if (failed(runAtStage(getOperation(), Stage::Tensor,
                          [&](func::FuncOp) { return select(); })))
      signalPassFailure();
  }

  fhe::SelectParametersOptions selection;
};
} // namespace

static void buildNormalize(OpPassManager &passes) {
  passes.addPass(createConvertLinalgToRotom());
  passes.addPass(createCanonicalizerPass());
  passes.addPass(createCSEPass());
  passes.addPass(rotom::createFoldScalars());
}

static void buildToRotom(OpPassManager &passes, const Options &options) {
  buildNormalize(passes);
  if (options.slots)
    passes.addPass(rotom::createAssignLayouts({options.slots}));
  else
    passes.addPass(std::make_unique<SelectSlots>(getSelection(options)));
}

static void buildToFHE(OpPassManager &passes, const Options &options) {
  buildToRotom(passes, options);
  addRotomToFHE(passes, getSelection(options));
}

static void buildToRNS(OpPassManager &passes, const Options &options) {
  buildToFHE(passes, options);
  passes.addPass(createConvertFHEToRNS());
}

static void buildToPlan(OpPassManager &passes, const Options &options) {
  buildToRNS(passes, options);
  passes.addPass(rns::createDeclareTables({options.isa}));
  passes.addPass(rns::createPlanLaunches({options.isa}));
}

static void buildToLLVM(OpPassManager &passes, const Options &options) {
  buildToPlan(passes, options);
  buildKernelLowering(passes.nest<ModuleOp>());
}

void fhelium::registerPassesAndPipelines() {
  registerTransformsPasses();
  registerConversionPasses();
  rotom::registerRotomPasses();
  fhe::registerFHEPasses();
  rns::registerRNSPasses();
  PassPipelineRegistration<>("fhelium-normalize",
                             "Simplify a tensor program, without layouts",
                             buildNormalize);
  PassPipelineRegistration<Options>("fhelium-to-rotom",
                                    "Lower to packed tensors", buildToRotom);
  PassPipelineRegistration<Options>(
      "fhelium-to-fhe", "Lower to ciphertexts with parameters", buildToFHE);
  PassPipelineRegistration<Options>("fhelium-to-rns", "Lower to polynomials",
                                    buildToRNS);
  PassPipelineRegistration<Options>("fhelium-to-plan",
                                    "Lower to vector kernels and a launch plan",
                                    buildToPlan);
  PassPipelineRegistration<Options>("fhelium-to-llvm",
                                    "Lower to LLVM kernels and a launch plan",
                                    buildToLLVM);
}
