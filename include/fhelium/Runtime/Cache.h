//===- Cache.h - Compiled kernels on disk -----------------------*- C++ -*-===//

#ifndef FHELIUM_RUNTIME_CACHE_H
#define FHELIUM_RUNTIME_CACHE_H

#include "mlir/IR/Operation.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace fhelium {

using Compiled = llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>;

/// A hash of the kernel's IR, the LLVM version and the `machine`.
std::string getCacheKey(mlir::Operation *kernel, const llvm::Twine &machine);

/// What `compile` gives, or gave before. A folder that cannot be used, or a
/// file that is damaged, only costs time.
Compiled readOrCompile(llvm::StringRef folder, llvm::StringRef key,
                       llvm::function_ref<Compiled()> compile);

/// The PTX of one `gpu.func`.
mlir::FailureOr<std::string> getPtx(mlir::Operation *kernel,
                                    llvm::StringRef cacheFolder);

} // namespace fhelium

#endif // FHELIUM_RUNTIME_CACHE_H
