//===- Gpu.h - C interface to GPU plans and kernels ---------------*- C -*-===//

#ifndef FHELIUM_C_GPU_H
#define FHELIUM_C_GPU_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Receives one of a plan's flat tables, which lives only during the call.
typedef void (*FheliumTableCallback)(const char *name, const int64_t *entries,
                                     intptr_t count, void *userData);

/// Yields the tables of a planned module, and the kernels that they number.
MLIR_CAPI_EXPORTED MlirLogicalResult fheliumGetPlanTables(
    MlirOperation module, FheliumTableCallback onTable,
    void (*onKernel)(MlirOperation kernel, void *userData), void *userData);

/// Yields the PTX of a `gpu.func`.
MLIR_CAPI_EXPORTED MlirLogicalResult fheliumGetPtx(MlirOperation kernel,
                                                   MlirStringRef cacheFolder,
                                                   MlirStringCallback callback,
                                                   void *userData);

/// One launch of an emulated kernel. `extents` has the bytes behind each
/// pointer of `limbs`. Blocks and threads go in ascending order for `order` 0,
/// in descending order for 1, and otherwise in one that it seeds.
typedef struct {
  int64_t blocks, calls, order, limbStride, wordStride;
  const int64_t *limbs, *words, *extents;
} FheliumGrid;

/// What grids did to memory. `dataBytes` are those that threads asked for, and
/// `sectorBytes` those of the 32-byte sectors that each access of a warp
/// touched. `tableBytes` counts each sector of a table once for each block. A
/// bank conflict is one more turn that a half warp needs in shared memory.
typedef struct {
  int64_t dataBytes, sectorBytes, tableBytes, sharedBytes, bankConflicts;
} FheliumTraffic;

typedef struct FheliumEmulatedKernel FheliumEmulatedKernel;

/// Compiles a `gpu.func` for the CPU. Null after a diagnostic.
MLIR_CAPI_EXPORTED FheliumEmulatedKernel *
fheliumEmulatorLoad(MlirOperation kernel, MlirStringRef cacheFolder);
MLIR_CAPI_EXPORTED void fheliumEmulatorDestroy(FheliumEmulatedKernel *kernel);
/// Yields the first fault, if there is one. `traffic` may be null.
MLIR_CAPI_EXPORTED void fheliumEmulatorRun(FheliumEmulatedKernel *kernel,
                                           const FheliumGrid *grid,
                                           FheliumTraffic *traffic,
                                           MlirStringCallback onFault,
                                           void *userData);

#ifdef __cplusplus
}
#endif

#endif // FHELIUM_C_GPU_H
