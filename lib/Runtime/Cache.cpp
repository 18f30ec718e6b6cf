//===- Cache.cpp - Compiled kernels on disk -------------------------------===//

#include "fhelium/Runtime/Cache.h"
#include "fhelium/Target/Kernels.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/FileSystem.h"

using namespace mlir;
using namespace fhelium;
using llvm::MemoryBuffer;

/// Bump this when the same IR would compile to other code.
static constexpr StringLiteral kCacheVersion = "1";
static constexpr size_t kDigestBytes = 16;

static std::string digest(StringRef bytes) {
  return llvm::toHex(
      llvm::BLAKE3::hash<kDigestBytes>(llvm::arrayRefFromStringRef(bytes)),
      true);
}

/// A cache file is the digest of an object file, and then that file.
static std::unique_ptr<MemoryBuffer> readCached(const Twine &path) {
  auto file = MemoryBuffer::getFile(path, /*IsText=*/false,
                                    /*RequiresNullTerminator=*/false,
                                    /*IsVolatile=*/true);
  if (!file)
    return nullptr;
  StringRef object = (*file)->getBuffer().substr(2 * kDigestBytes);
  if (!(*file)->getBuffer().starts_with(digest(object)))
    return nullptr;
  return MemoryBuffer::getMemBufferCopy(object);
}

static void writeCached(StringRef folder, StringRef path, StringRef object) {
  if (llvm::sys::fs::create_directories(folder, true, llvm::sys::fs::owner_all))
    return;
  // This writes a temporary file and renames it.
  llvm::consumeError(llvm::writeToOutput(path, [&](raw_ostream &os) {
    os << digest(object) << object;
    return llvm::Error::success();
  }));
}

std::string fhelium::getCacheKey(Operation *kernel, const Twine &machine) {
  std::string identity;
  llvm::raw_string_ostream os(identity);
  os << kCacheVersion << LLVM_VERSION_STRING << machine;
  kernel->print(os, OpPrintingFlags().useLocalScope().assumeVerified());
  return digest(identity);
}

Compiled fhelium::readOrCompile(StringRef folder, StringRef key,
                                function_ref<Compiled()> compile) {
  std::string path = (folder + "/" + key + ".kernel").str();
  if (std::unique_ptr<MemoryBuffer> known = readCached(path))
    return known;
  Compiled compiled = compile();
  if (compiled)
    writeCached(folder, path, (*compiled)->getBuffer());
  return compiled;
}

FailureOr<std::string> fhelium::getPtx(Operation *kernel,
                                       StringRef cacheFolder) {
  Compiled ptx = readOrCompile(
      cacheFolder, getCacheKey(kernel, kOldestChip), [&]() -> Compiled {
        ImplicitLocOpBuilder builder(kernel->getLoc(), kernel->getContext());
        OwningOpRef<gpu::GPUModuleOp> module =
            gpu::GPUModuleOp::create(builder, "kernels");
        module->getBody()->push_back(kernel->clone());
        auto passes = PassManager::on<gpu::GPUModuleOp>(kernel->getContext());
        buildKernelLowering(passes);
        FailureOr<std::string> text = succeeded(passes.run(*module))
                                          ? translateToPtx(*module)
                                          : FailureOr<std::string>();
        if (failed(text))
          return llvm::createStringError("the kernel does not lower to PTX");
        return MemoryBuffer::getMemBufferCopy(*text);
      });
  if (!ptx)
    return emitError(kernel->getLoc()) << llvm::toString(ptx.takeError());
  return (*ptx)->getBuffer().str();
}
