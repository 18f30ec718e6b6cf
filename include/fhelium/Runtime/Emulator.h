//===- Emulator.h - Runs GPU kernels on the CPU -----------------*- C++ -*-===//
//
// The body of a `gpu.func` is compiled as it stands. Each thread of a block
// runs on a stack of its own, alone, from one barrier to the next. So a missing
// barrier gives a wrong result in some order of the threads. Every access is
// checked against the very operand that its address came from.
//
//===----------------------------------------------------------------------===//

#ifndef FHELIUM_RUNTIME_EMULATOR_H
#define FHELIUM_RUNTIME_EMULATOR_H

#include "fhelium-c/Gpu.h"
#include "mlir/IR/Operation.h"

namespace fhelium {

/// What an emulated thread's code knows of it: words and pointers, in this
/// order.
struct ThreadState {
  enum Field { kThread, kBlock, kCall, kShared, kWait, kCheck };
  /// Of an access: to memory that kernels write or never write, or shared.
  enum Space : int64_t { kData, kFixed, kWorkgroup };

  int64_t thread, block, call;
  char *shared;
  void (*wait)(ThreadState *);
  /// Gives the address to use in place of `address`, which came from `base`.
  char *(*check)(ThreadState *, char *base, char *address, int64_t bytes,
                 Space space);
};

struct EmulatedKernel {
  /// Compiles a `gpu.func` for the CPU.
  static mlir::FailureOr<EmulatedKernel> load(mlir::Operation *kernel,
                                              llvm::StringRef cacheFolder);

  /// Runs one grid, and adds to `traffic` if that is given. Returns what went
  /// wrong first, if anything did.
  std::string run(const FheliumGrid &grid, FheliumTraffic *traffic) const;

  void (*function)(const int64_t *limbs, const int64_t *words,
                   int64_t limbStride, int64_t wordStride, ThreadState *);
  int64_t threads, sharedBytes;
  bool hasBarriers;
};

} // namespace fhelium

#endif // FHELIUM_RUNTIME_EMULATOR_H
