//===- Plan.cpp - Runs a launch plan on the CPU ---------------------------===//

#include "fhelium/Runtime/Plan.h"
#include <atomic>
#include <omp.h>
#include <pthread.h>
#include <sys/mman.h>
#include <thread>

using namespace mlir;
using namespace fhelium;

/// Rows are a power of two long. Unless they are set apart, all the rows of a
/// sum compete for one cache set.
static constexpr int64_t kRowPadding = 5 * 64;
static constexpr int64_t kHugePage = 2 << 20;

/// OpenMP's threads do not survive a fork, and it would wait for them forever.
static bool wasForked = false;
[[maybe_unused]] static const int forkHandler =
    pthread_atfork(nullptr, nullptr, [] { wasForked = true; });

std::unique_ptr<Plan> Plan::load(ModuleOp module, StringRef cacheFolder) {
  SmallVector<Operation *> kernels;
  FailureOr<PlanTables> tables = PlanTables::read(module, kernels);
  if (failed(tables))
    return nullptr;
  if (!llvm::all_of(kernels, llvm::IsaPred<func::FuncOp>)) {
    emitError(module.getLoc())
        << "only the result of --fhelium-to-plan for a CPU can run";
    return nullptr;
  }
  auto functions = loadKernels(
      llvm::map_to_vector(kernels, llvm::CastTo<func::FuncOp>), cacheFolder);
  if (failed(functions))
    return nullptr;
  auto plan = std::make_unique<Plan>();
  plan->tables = std::move(*tables);
  plan->functions = std::move(*functions);
  plan->rowBytes = plan->tables.rowWords * sizeof(int64_t) + kRowPadding;
  return plan;
}

Plan::Workspace Plan::acquire(int threads) {
  Workspace workspace;
  {
    std::lock_guard<std::mutex> lock(mutex);
    if (!idle.empty()) {
      workspace = std::move(idle.back());
      idle.pop_back();
    }
  }
  if (workspace.threads >= threads)
    return workspace;
  int64_t bytes =
      (tables.arenaRows + threads * tables.scratchRows) * rowBytes + 1;
  int64_t alignment = bytes > kHugePage / 4 ? kHugePage : 4096;
  bytes = llvm::alignTo(bytes, alignment);
  workspace.memory.reset(
      static_cast<char *>(std::aligned_alloc(alignment, bytes)));
  workspace.threads = threads;
#ifdef MADV_HUGEPAGE
  if (workspace.memory && alignment == kHugePage)
    madvise(workspace.memory.get(), bytes, MADV_HUGEPAGE);
#endif
  return workspace;
}

void Plan::runTask(size_t task, ArrayRef<Buffer> buffers) const {
  SmallVector<char *, 128> limbs;
  for (int64_t i = tables.taskBounds[task]; i < tables.taskBounds[task + 1];
       ++i) {
    limbs.clear();
    for (int64_t j = tables.operandBounds[i]; j < tables.operandBounds[i + 1];
         ++j) {
      const Buffer &buffer = buffers[tables.buffers[j]];
      limbs.push_back(buffer.data + tables.rows[j] * buffer.stride);
    }
    functions[tables.kernels[i]](limbs.data(),
                                 &tables.words[tables.wordBounds[i]]);
  }
}

void Plan::runLaunches(ArrayRef<int64_t> bounds, char *memory,
                       ArrayRef<Buffer> external, int threads) const {
  // A launch waits for the tasks before it, and not for the threads. Unlike a
  // barrier, this costs nothing when one of them has lost its core.
  std::atomic<size_t> next = bounds.front(), done = bounds.front();
#pragma omp parallel num_threads(threads) if (threads > 1)
  {
    int64_t firstScratchRow =
        tables.arenaRows + omp_get_thread_num() * tables.scratchRows;
    SmallVector<Buffer, 64> buffers{
        {memory, rowBytes}, {memory + firstScratchRow * rowBytes, rowBytes}};
    buffers.append(external.begin(), external.end());
    for (size_t end : bounds.drop_front()) {
      for (size_t task = next; task < end;) {
        if (!next.compare_exchange_weak(task, task + 1))
          continue;
        runTask(task, buffers);
        ++done;
        task = next;
      }
      while (done < end)
        std::this_thread::yield();
    }
  }
}

LogicalResult Plan::run(ArrayRef<Buffer> buffers, int threads,
                        function_ref<LogicalResult(size_t)> runHost) {
  if (wasForked)
    threads = 1;
  Workspace workspace = acquire(threads);
  if (!workspace.memory)
    return failure();
  for (size_t index = 0; index + 1 < tables.runBounds.size(); ++index) {
    auto bounds = ArrayRef(tables.launchBounds)
                      .take_front(tables.runBounds[index + 1] + 1)
                      .drop_front(tables.runBounds[index]);
    if (index && failed(runHost(index - 1)))
      return failure();
    if (bounds.size() > 1)
      runLaunches(bounds, workspace.memory.get(), buffers, threads);
  }
  std::lock_guard<std::mutex> lock(mutex);
  idle.push_back(std::move(workspace));
  return success();
}
