//===- Emulator.cpp - Runs GPU kernels on the CPU -------------------------===//

#include "fhelium/Runtime/Emulator.h"
#include "llvm/Support/FormatVariadic.h"
#include <numeric>
#include <random>
#include <ucontext.h>

using namespace mlir;
using namespace fhelium;

static constexpr size_t kStackBytes = 64 << 10;
static constexpr int64_t kWarp = 32, kSectorBytes = 32;
/// A half warp reads words from shared memory at once, from 16 pairs of banks.
static constexpr int64_t kHalfWarp = 16, kBankPairs = 16;

namespace {
class GridRunner;

struct Access {
  intptr_t address;
  int64_t bytes;
  ThreadState::Space space;
};

struct Thread : ThreadState {
  GridRunner *runner;
  ucontext_t context;
  bool isDone;
  std::vector<Access> trace;
};

class GridRunner {
public:
  GridRunner(const EmulatedKernel &kernel, const FheliumGrid &grid);

  /// A block that is given `traffic` stands for all of its call.
  void runBlock(int64_t call, int64_t block, FheliumTraffic *traffic);
  SmallVector<int64_t> arrange(int64_t count) const;

  std::string fault;

private:
  static void start();
  static void wait(ThreadState *state);
  static char *check(ThreadState *state, char *base, char *address,
                     int64_t bytes, ThreadState::Space space);
  void runThread(Thread &thread);
  void runToBarriers();
  void measure(FheliumTraffic &traffic);

  /// The thread that `start` runs.
  static thread_local Thread *starting;

  const EmulatedKernel &kernel;
  const FheliumGrid &grid;
  std::vector<Thread> threads;
  SmallVector<int64_t> order;
  std::vector<char> shared;
  std::unique_ptr<char[]> stacks;
  ucontext_t scheduler;
  /// The bytes that may be reached from each pointer of this call.
  llvm::SmallDenseMap<intptr_t, std::pair<int64_t, int64_t>, 64> reach;
  bool isTracing = false;
  /// Stands in for memory after a fault.
  int64_t nowhere = 0;
};
} // namespace

thread_local Thread *GridRunner::starting;

GridRunner::GridRunner(const EmulatedKernel &kernel, const FheliumGrid &grid)
    : kernel(kernel), grid(grid), threads(kernel.threads),
      order(arrange(kernel.threads)), shared(kernel.sharedBytes),
      stacks(new char[kernel.hasBarriers * kernel.threads * kStackBytes]) {
  for (auto [number, thread] : llvm::enumerate(threads)) {
    static_cast<ThreadState &>(thread) = {int64_t(number), 0,    0,
                                          shared.data(),   wait, check};
    thread.runner = this;
    if (kernel.hasBarriers)
      getcontext(&thread.context);
  }
}

SmallVector<int64_t> GridRunner::arrange(int64_t count) const {
  SmallVector<int64_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  if (grid.order == 1)
    std::reverse(numbers.begin(), numbers.end());
  else if (grid.order)
    llvm::shuffle(numbers.begin(), numbers.end(), std::mt19937(grid.order));
  return numbers;
}

char *GridRunner::check(ThreadState *state, char *base, char *address,
                        int64_t bytes, ThreadState::Space space) {
  Thread &thread = static_cast<Thread &>(*state);
  GridRunner &runner = *thread.runner;
  auto [begin, end] = runner.reach.lookup(reinterpret_cast<intptr_t>(base));
  int64_t offset = address - base;
  if (offset >= begin && offset + bytes <= end &&
      reinterpret_cast<intptr_t>(address) % bytes == 0) {
    if (runner.isTracing)
      thread.trace.push_back(
          {reinterpret_cast<intptr_t>(address), bytes, space});
    return address;
  }
  if (runner.fault.empty())
    runner.fault = llvm::formatv(
        "thread {0} of block {1} of call {2} is out of bounds or misaligned: "
        "it "
        "accesses {3} bytes at offset {4} of [{5}, {6})",
        thread.thread, thread.block, thread.call, bytes, offset, begin, end);
  runner.nowhere = 0;
  return reinterpret_cast<char *>(&runner.nowhere);
}

void GridRunner::runThread(Thread &thread) {
  kernel.function(grid.limbs, grid.words, grid.limbStride, grid.wordStride,
                  &thread);
  thread.isDone = true;
}

void GridRunner::start() { starting->runner->runThread(*starting); }

void GridRunner::wait(ThreadState *state) {
  Thread &thread = static_cast<Thread &>(*state);
  swapcontext(&thread.context, &thread.runner->scheduler);
}

void GridRunner::runToBarriers() {
  for (Thread &thread : threads) {
    thread.isDone = false;
    thread.context.uc_stack = {&stacks[thread.thread * kStackBytes], 0,
                               kStackBytes};
    thread.context.uc_link = &scheduler;
    makecontext(&thread.context, start, 0);
  }
  for (int64_t done = 0; !done;) {
    for (int64_t number : order) {
      starting = &threads[number];
      swapcontext(&scheduler, &threads[number].context);
      done += threads[number].isDone;
    }
    if (done && done < kernel.threads && fault.empty())
      fault = "some threads of a block end while others wait at a barrier";
  }
}

void GridRunner::runBlock(int64_t call, int64_t block,
                          FheliumTraffic *traffic) {
  reach.clear();
  for (int64_t i = call * grid.limbStride; i < (call + 1) * grid.limbStride;
       ++i)
    if (grid.extents[i])
      reach[grid.limbs[i]] = {
          0, std::max(reach.lookup(grid.limbs[i]).second, grid.extents[i])};
  for (auto [array, stride] :
       {std::pair(grid.limbs, grid.limbStride), {grid.words, grid.wordStride}})
    reach[reinterpret_cast<intptr_t>(array)] = {8 * call * stride,
                                                8 * (call + 1) * stride};
  reach[reinterpret_cast<intptr_t>(shared.data())] = {0, shared.size()};
  // Shared memory starts with words that no residue has.
  llvm::fill(shared, 0x7f);
  isTracing = traffic;
  for (Thread &thread : threads) {
    thread.call = call;
    thread.block = block;
    thread.trace.clear();
  }
  if (kernel.hasBarriers)
    runToBarriers();
  else
    for (int64_t number : order)
      runThread(threads[number]);
  if (traffic && fault.empty())
    measure(*traffic);
}

/// No branch depends on the thread, so the i-th accesses of a warp are one
/// instruction.
void GridRunner::measure(FheliumTraffic &traffic) {
  DenseSet<intptr_t> tableSectors;
  for (int64_t first = 0; first < kernel.threads; first += kWarp) {
    ArrayRef<Thread> warp =
        ArrayRef(threads).drop_front(first).take_front(kWarp);
    for (auto [i, model] : llvm::enumerate(warp.front().trace)) {
      llvm::SmallDenseSet<intptr_t, 64> sectors, addresses;
      int64_t turns[kWarp / kHalfWarp][kBankPairs] = {};
      for (auto [lane, thread] : llvm::enumerate(warp)) {
        intptr_t address = thread.trace[i].address;
        sectors.insert(address / kSectorBytes);
        addresses.insert(address);
        ++turns[lane / kHalfWarp][address / sizeof(int64_t) % kBankPairs];
      }
      int64_t bytes = grid.blocks * addresses.size() * model.bytes;
      if (model.space == ThreadState::kFixed) {
        tableSectors.insert_range(sectors);
      } else if (model.space == ThreadState::kData) {
        traffic.dataBytes += bytes;
        traffic.sectorBytes += grid.blocks * sectors.size() * kSectorBytes;
      } else {
        traffic.sharedBytes += bytes;
        for (auto &half : turns)
          traffic.bankConflicts +=
              grid.blocks * std::max<int64_t>(*llvm::max_element(half) - 1, 0);
      }
    }
  }
  traffic.tableBytes += grid.blocks * tableSectors.size() * kSectorBytes;
}

std::string EmulatedKernel::run(const FheliumGrid &grid,
                                FheliumTraffic *traffic) const {
  GridRunner runner(*this, grid);
  for (int64_t number : runner.arrange(grid.calls * grid.blocks))
    if (runner.fault.empty())
      runner.runBlock(number / grid.blocks, number % grid.blocks,
                      number % grid.blocks ? nullptr : traffic);
  return runner.fault;
}
