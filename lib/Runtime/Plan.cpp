//===- Plan.cpp - Runs a launch plan on the CPU ---------------------------===//

#include "fhelium/Runtime/Plan.h"
#include "fhelium/Dialect/RNS/IR/RNS.h"
#include "fhelium/Support/Entry.h"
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
/// The arena and the scratch space come before the caller's buffers.
enum : int32_t { kArena, kScratch, kOwnBuffers };

/// OpenMP's threads do not survive a fork, and it would wait for them forever.
static bool wasForked = false;
[[maybe_unused]] static const int forkHandler =
    pthread_atfork(nullptr, nullptr, [] { wasForked = true; });

std::unique_ptr<Plan> Plan::load(ModuleOp module, StringRef cacheFolder) {
  FailureOr<func::FuncOp> entry = getEntry(module);
  if (failed(entry))
    return nullptr;
  SmallVector<func::FuncOp> kernels;
  for (auto nested : module.getOps<ModuleOp>())
    llvm::append_range(kernels, nested.getOps<func::FuncOp>());
  if (getStage(*entry) != Stage::Plan || kernels.empty()) {
    emitError(entry->getLoc())
        << "only the result of --fhelium-to-plan can run";
    return nullptr;
  }
  auto functions = loadKernels(kernels, cacheFolder);
  if (failed(functions))
    return nullptr;
  DenseMap<StringAttr, KernelFunction> byName;
  for (auto [kernel, function] : llvm::zip_equal(kernels, *functions))
    byName[kernel.getSymNameAttr()] = function;

  auto plan = std::make_unique<Plan>();
  DenseMap<Value, int32_t> numbers;
  int32_t next = kOwnBuffers;
  for (Value argument : entry->getArguments())
    numbers[argument] = next++;
  for (Operation &op : entry->front()) {
    if (isa<material::MaterialRefOp, rns::StagingOp>(op) || rns::isHostOp(op))
      numbers[op.getResult(0)] = next++;
    if (!isa<rns::ArenaOp, rns::ScratchOp>(op))
      continue;
    auto type = cast<MemRefType>(op.getResultTypes()[0]);
    bool isArena = isa<rns::ArenaOp>(op);
    numbers[op.getResult(0)] = isArena ? kArena : kScratch;
    (isArena ? plan->arenaRows : plan->scratchRows) = type.getDimSize(0);
    plan->rowBytes = type.getDimSize(1) * sizeof(int64_t) + kRowPadding;
  }

  for (Operation &op : entry->front()) {
    if (rns::isHostOp(op))
      plan->launchBounds.push_back({plan->taskBounds.size() - 1});
    auto launch = dyn_cast<rns::LaunchOp>(op);
    if (!launch)
      continue;
    for (auto task : launch.getOps<rns::TaskOp>()) {
      for (auto call : task.getOps<rns::CallOp>()) {
        size_t first = plan->operands.size();
        for (auto [buffer, row] : llvm::zip(call.getBuffers(), call.getRows()))
          plan->operands.push_back({numbers.lookup(buffer), int32_t(row)});
        plan->calls.push_back(
            {byName.lookup(call.getKernel().getLeafReference()), first,
             plan->operands.size(), plan->words.size()});
        llvm::append_range(plan->words, call.getWords());
      }
      plan->taskBounds.push_back(plan->calls.size());
    }
    plan->launchBounds.back().push_back(plan->taskBounds.size() - 1);
  }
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
  int64_t bytes = (arenaRows + threads * scratchRows) * rowBytes + 1;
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
  for (size_t i = taskBounds[task]; i < taskBounds[task + 1]; ++i) {
    const Call &call = calls[i];
    limbs.clear();
    for (size_t j = call.firstOperand; j < call.endOperand; ++j) {
      const Buffer &buffer = buffers[operands[j].buffer];
      limbs.push_back(buffer.data + operands[j].row * buffer.stride);
    }
    call.kernel(limbs.data(), &words[call.firstWord]);
  }
}

void Plan::runLaunches(ArrayRef<size_t> bounds, char *memory,
                       ArrayRef<Buffer> external, int threads) const {
  // A launch waits for the tasks before it, and not for the threads. Unlike a
  // barrier, this costs nothing when one of them has lost its core.
  std::atomic<size_t> next = bounds.front(), done = bounds.front();
#pragma omp parallel num_threads(threads) if (threads > 1)
  {
    int64_t firstScratchRow = arenaRows + omp_get_thread_num() * scratchRows;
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
  for (auto [index, bounds] : llvm::enumerate(launchBounds)) {
    if (index && failed(runHost(index - 1)))
      return failure();
    if (bounds.size() > 1)
      runLaunches(bounds, workspace.memory.get(), buffers, threads);
  }
  std::lock_guard<std::mutex> lock(mutex);
  idle.push_back(std::move(workspace));
  return success();
}
