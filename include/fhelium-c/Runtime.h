//===- Runtime.h - C interface to launch plans --------------------*- C -*-===//

#ifndef FHELIUM_C_RUNTIME_H
#define FHELIUM_C_RUNTIME_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct FheliumPlan FheliumPlan;

/// Rows in the caller's memory, `stride` bytes apart.
typedef struct {
  char *data;
  int64_t stride;
} FheliumBuffer;

/// Loads a planned module and compiles its kernels. Null after a diagnostic.
MLIR_CAPI_EXPORTED FheliumPlan *fheliumPlanLoad(MlirOperation module,
                                                MlirStringRef cacheFolder);
MLIR_CAPI_EXPORTED void fheliumPlanDestroy(FheliumPlan *plan);

/// Runs the host op of that number.
typedef MlirLogicalResult (*FheliumHostCallback)(intptr_t index,
                                                 void *userData);

/// `buffers` are the entry's arguments, and then the results of its
/// `material.ref`s, `rns.staging`s and host ops, in order. The caller answers
/// for their shapes. Fails if the callback does, or for lack of memory.
MLIR_CAPI_EXPORTED MlirLogicalResult
fheliumPlanRun(FheliumPlan *plan, const FheliumBuffer *buffers, intptr_t count,
               int threads, FheliumHostCallback callback, void *userData);

#ifdef __cplusplus
}
#endif

#endif // FHELIUM_C_RUNTIME_H
