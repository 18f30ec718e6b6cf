//===- Pipelines.cpp - The --fhelium-to-* pipelines -----------------------===//
//
// Every pass leaves a program that is past its level alone, so each pipeline is
// simply the one above it and a few more passes.
//
//===----------------------------------------------------------------------===//

#include "fhelium/Conversion/Pipelines.h"
#include "RotomToFHE/Lowering.h"
#include "fhelium/Conversion/Passes.h"
#include "fhelium/Dialect/Material/Transforms/Passes.h"
#include "fhelium/Dialect/RNS/Transforms/Passes.h"
#include "fhelium/Dialect/Rotom/Transforms/Passes.h"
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
  Option<bool> remarks{
      *this, "remarks", llvm::cl::init(false),
      llvm::cl::desc("Say what each op costs, and why each layout won")};
  Option<std::string> nttFamily{
      *this, "ntt-family",
      llvm::cl::desc("The NTT family; by default the fastest")};
  Option<int64_t> nttWidth{
      *this, "ntt-width", llvm::cl::init(0),
      llvm::cl::desc("Its group width or radix; 0 for the fastest")};
  Option<std::string> isa{*this, "isa", llvm::cl::init("host"),
                          llvm::cl::desc("Instruction set of the kernels")};
};
} // namespace

void fhelium::addRotomToFHE(OpPassManager &passes,
                            const fhe::SelectParametersOptions &selection,
                            bool explains) {
  passes.addPass(createConvertRotomToFHE());
  passes.addPass(createCanonicalizerPass());
  passes.addPass(createCSEPass());
  passes.addPass(fhe::createExpandSeries());
  passes.addPass(fhe::createPlaceLevels({int64_t(selection.qBits.size())}));
  passes.addPass(fhe::createSelectParameters(selection));
  passes.addPass(
      fhe::createAssignScales({selection.tolerance, /*slack=*/1, explains}));
}

static void buildNormalize(OpPassManager &passes) {
  // Equal reshapes of an input become one, which the client can then do.
  passes.addPass(createCSEPass());
  passes.addPass(createConvertLinalgToRotom());
  passes.addPass(createCanonicalizerPass());
  passes.addPass(createCSEPass());
  passes.addPass(rotom::createFuseFunctions());
  passes.addPass(rotom::createFoldScalars());
  passes.addPass(rotom::createComposeMaps());
  passes.addPass(createCanonicalizerPass());
  passes.addPass(rotom::createFoldScalars());
}

static void buildToRotom(OpPassManager &passes, const Options &options) {
  buildNormalize(passes);
  passes.addPass(rotom::createExpandSoftmax());
  passes.addPass(rotom::createApproximate({options.tolerance}));
  passes.addPass(rotom::createFoldScalars());
  passes.addPass(
      createSelectSlots({options.slots, options.remarks, options.tolerance,
                         options.logDegree, llvm::to_vector(options.qBits),
                         llvm::to_vector(options.pBits), options.insecure}));
}

static void buildToFHE(OpPassManager &passes, const Options &options) {
  buildToRotom(passes, options);
  addRotomToFHE(passes,
                {options.tolerance, options.logDegree,
                 llvm::to_vector(options.qBits), llvm::to_vector(options.pBits),
                 options.insecure},
                options.remarks);
}

static void buildToRNS(OpPassManager &passes, const Options &options) {
  buildToFHE(passes, options);
  passes.addPass(createPrepareOperationOperands());
  passes.addPass(
      createSelectNttImplementations({options.nttFamily, options.nttWidth}));
  passes.addPass(createConvertFHEToRNS());
  // The lowering exposes ops with tables of their own.
  passes.addPass(createPrepareOperationOperands());
  passes.addPass(
      createSelectNttImplementations({options.nttFamily, options.nttWidth}));
}

static void buildToPlan(OpPassManager &passes, const Options &options) {
  buildToRNS(passes, options);
  passes.addPass(rns::createPlanLaunches({options.isa}));
}

static void buildToLLVM(OpPassManager &passes, const Options &options) {
  buildToPlan(passes, options);
  buildKernelLowering(passes.nest<ModuleOp>());
}

static void buildToNVVM(OpPassManager &passes, const Options &options) {
  passes.addPass(createUseGpuProfile());
  buildToRNS(passes, options);
  passes.addPass(rns::createPlanLaunches(
      {options.isa == "host" ? "cuda" : options.isa.getValue()}));
  buildKernelLowering(passes.nest("gpu.module"));
  passes.addPass(createEmitPtx());
}

void fhelium::registerPassesAndPipelines() {
  registerTransformsPasses();
  registerConversionPasses();
  material::registerMaterialPasses();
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
  PassPipelineRegistration<Options>(
      "fhelium-to-nvvm", "Lower to NVVM kernels, their PTX and a launch plan",
      buildToNVVM);
}
