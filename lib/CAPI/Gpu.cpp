//===- Gpu.cpp - C interface to GPU plans and kernels ---------------------===//

#include "fhelium-c/Gpu.h"
#include "fhelium/Runtime/Cache.h"
#include "fhelium/Runtime/Emulator.h"
#include "fhelium/Runtime/PlanTables.h"
#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"

using namespace mlir;
using namespace fhelium;

MlirLogicalResult fheliumGetPlanTables(MlirOperation module,
                                       FheliumTableCallback onTable,
                                       void (*onKernel)(MlirOperation, void *),
                                       void *userData) {
  auto op = dyn_cast<ModuleOp>(unwrap(module));
  SmallVector<Operation *> kernels;
  FailureOr<PlanTables> plan =
      op ? PlanTables::read(op, kernels) : FailureOr<PlanTables>();
  if (failed(plan))
    return wrap(failure());
  int64_t arena[] = {plan->arenaRows, plan->rowWords};
  std::pair<const char *, ArrayRef<int64_t>> tables[] = {
      {"buffers", plan->buffers},
      {"rows", plan->rows},
      {"words", plan->words},
      {"kernels", plan->kernels},
      {"blocks", plan->blocks},
      {"operand_bounds", plan->operandBounds},
      {"word_bounds", plan->wordBounds},
      {"batch_bounds", plan->taskBounds},
      {"launch_bounds", plan->launchBounds},
      {"run_bounds", plan->runBounds},
      {"arena", arena}};
  for (auto [name, entries] : tables)
    onTable(name, entries.data(), entries.size(), userData);
  for (Operation *kernel : kernels)
    onKernel(wrap(kernel), userData);
  return wrap(success());
}

MlirLogicalResult fheliumGetPtx(MlirOperation kernel, MlirStringRef cacheFolder,
                                MlirStringCallback callback, void *userData) {
  FailureOr<std::string> ptx = getPtx(unwrap(kernel), unwrap(cacheFolder));
  if (succeeded(ptx))
    callback(wrap(StringRef(*ptx)), userData);
  return wrap(LogicalResult(ptx));
}

FheliumEmulatedKernel *fheliumEmulatorLoad(MlirOperation kernel,
                                           MlirStringRef cacheFolder) {
  FailureOr<EmulatedKernel> loaded =
      EmulatedKernel::load(unwrap(kernel), unwrap(cacheFolder));
  return failed(loaded) ? nullptr
                        : reinterpret_cast<FheliumEmulatedKernel *>(
                              new EmulatedKernel(*loaded));
}

void fheliumEmulatorDestroy(FheliumEmulatedKernel *kernel) {
  delete reinterpret_cast<EmulatedKernel *>(kernel);
}

void fheliumEmulatorRun(FheliumEmulatedKernel *kernel, const FheliumGrid *grid,
                        FheliumTraffic *traffic, MlirStringCallback onFault,
                        void *userData) {
  std::string fault =
      reinterpret_cast<EmulatedKernel *>(kernel)->run(*grid, traffic);
  if (!fault.empty())
    onFault(wrap(StringRef(fault)), userData);
}
