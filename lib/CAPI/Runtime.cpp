//===- Runtime.cpp - C interface to launch plans --------------------------===//

#include "fhelium-c/Runtime.h"
#include "fhelium/Runtime/Plan.h"
#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"

using namespace fhelium;

FheliumPlan *fheliumPlanLoad(MlirOperation module, MlirStringRef cacheFolder) {
  auto op = llvm::dyn_cast<mlir::ModuleOp>(unwrap(module));
  if (!op)
    return nullptr;
  return reinterpret_cast<FheliumPlan *>(
      Plan::load(op, unwrap(cacheFolder)).release());
}

void fheliumPlanDestroy(FheliumPlan *plan) {
  delete reinterpret_cast<Plan *>(plan);
}

MlirLogicalResult fheliumPlanRun(FheliumPlan *plan,
                                 const FheliumBuffer *buffers, intptr_t count,
                                 int threads, FheliumHostCallback callback,
                                 void *userData) {
  llvm::SmallVector<Buffer, 64> converted;
  for (FheliumBuffer buffer : llvm::ArrayRef(buffers, count))
    converted.push_back({buffer.data, buffer.stride});
  return wrap(reinterpret_cast<Plan *>(plan)->run(
      converted, threads,
      [&](size_t index) { return unwrap(callback(index, userData)); }));
}
