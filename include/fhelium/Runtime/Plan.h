//===- Plan.h - Runs a launch plan on the CPU -------------------*- C++ -*-===//

#ifndef FHELIUM_RUNTIME_PLAN_H
#define FHELIUM_RUNTIME_PLAN_H

#include "fhelium/Runtime/Jit.h"
#include "fhelium/Runtime/PlanTables.h"
#include <mutex>

namespace fhelium {

/// Rows in the caller's memory, `stride` bytes apart.
struct Buffer {
  char *data;
  int64_t stride;
};

class Plan {
public:
  /// Loads the result of `--rns-plan-launches`, and its kernels.
  static std::unique_ptr<Plan> load(mlir::ModuleOp module,
                                    llvm::StringRef cacheFolder);

  /// `buffers` are the entry's arguments, and then the results of its
  /// `material.ref`s, `rns.staging`s and host ops, in order. `runHost` takes
  /// the number of a host op, on the caller's thread. Several threads may call
  /// this at once. It fails if `runHost` does, or for lack of memory.
  mlir::LogicalResult
  run(llvm::ArrayRef<Buffer> buffers, int threads,
      llvm::function_ref<mlir::LogicalResult(size_t)> runHost);

private:
  /// The arena, and the scratch space of each thread. It is kept between runs.
  struct Workspace {
    std::unique_ptr<char, decltype(&std::free)> memory{nullptr, &std::free};
    int threads = 0;
  };

  Workspace acquire(int threads);
  void runLaunches(llvm::ArrayRef<int64_t> bounds, char *memory,
                   llvm::ArrayRef<Buffer> external, int threads) const;
  void runTask(size_t task, llvm::ArrayRef<Buffer> buffers) const;

  PlanTables tables;
  llvm::SmallVector<KernelFunction> functions;
  int64_t rowBytes = 0;

  std::mutex mutex;
  std::vector<Workspace> idle;
};

} // namespace fhelium

#endif // FHELIUM_RUNTIME_PLAN_H
