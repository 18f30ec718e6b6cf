//===- Jit.h - Machine code for kernels -------------------------*- C++ -*-===//

#ifndef FHELIUM_RUNTIME_JIT_H
#define FHELIUM_RUNTIME_JIT_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace fhelium {

using KernelFunction = void (*)(char *const *limbs, const int64_t *words);

/// Machine code for `kernels`, which stays loaded for the life of the process.
/// Object files are kept in `cacheFolder`, under a hash of the kernel's IR, the
/// LLVM version and the processor. A folder that cannot be used only costs
/// time.
mlir::FailureOr<llvm::SmallVector<KernelFunction>>
loadKernels(llvm::ArrayRef<mlir::func::FuncOp> kernels,
            llvm::StringRef cacheFolder);

} // namespace fhelium

#endif // FHELIUM_RUNTIME_JIT_H
