//===- BlockNtt.cpp - A transform on the blocks of a GPU ------------------===//
//
// The outer part runs the first stages on a few columns of a limb, and the
// inner part the rest on consecutive words. Either way a block owns 2^B words,
// and a thread holds 2^k of them: those whose local numbers differ in k
// adjacent bits. A round runs the stages of those bits in registers. Between
// rounds the words change hands through shared memory.
//
//   local number = thread's high bits | k bits of the register | its low bits
//
// A thread writes shared memory where it last read it, so an exchange needs one
// barrier. Word i lies at i ^ (i >> k & 15), which gives the 16 threads of a
// half warp 16 different pairs of banks, wherever the register's bits are.
//
//===----------------------------------------------------------------------===//

#include "NttFrame.h"

using namespace mlir;
using namespace fhelium;
using Part = NttKernel::Part;

/// log2 of the fewest and the most threads of a block that splits a transform.
static constexpr int64_t kFewestThreads = 7, kMostThreads = 9;
/// log2 of the words in 128 bytes, which is what a warp should read in a row.
static constexpr int64_t kLineWords = 4;

namespace {
/// All sizes are log2.
struct Tiling {
  explicit Tiling(const NttKernel &kernel)
      : registers(llvm::Log2_64(kernel.width)), block(kernel.logDegree) {
    if (kernel.logDegree <= registers + kFewestThreads ||
        kernel.family == rns::NttFamily::Indexed)
      return;
    outerStages = kernel.logDegree / 2 / registers * registers;
    block = std::max(
        {kernel.logDegree - outerStages, registers + kFewestThreads,
         std::min(outerStages + kLineWords, registers + kMostThreads)});
  }

  int64_t registers, block, outerStages = 0;
};

/// Threads hold the local bits below `top`, and run the stages of the highest.
struct Round {
  int64_t top, stages;
};

class BlockGenerator {
public:
  explicit BlockGenerator(NttFrame &frame);
  void emit();

private:
  SmallVector<Round> getRounds() const;
  /// The local number of the thread's first word, and the limb's position of
  /// it.
  Value getLocal(Round round);
  Value toPosition(Value local);
  SmallVector<Value> getPositions(Round round);
  SmallVector<Value> getSharedPlaces(Round round);
  /// Moves the bits of `value` from bit `low` on up by `distance`.
  Value openGap(Value value, int64_t low, int64_t distance);

  NttFrame &frame;
  KernelBuilder &builder;
  Tiling tiling;
  /// The local bits that no stage of this part works on, and how far the others
  /// lie below their bits of a position.
  int64_t columns = 0, shift = 0;
  int64_t top;
};
} // namespace

BlockGenerator::BlockGenerator(NttFrame &frame)
    : frame(frame), builder(frame.builder), tiling(frame.kernel),
      top(frame.kernel.logDegree - tiling.outerStages) {
  if (frame.kernel.part != (frame.kernel.inverse ? Part::Second : Part::First))
    return;
  top = tiling.block;
  columns = tiling.block - tiling.outerStages;
  shift = frame.kernel.logDegree - tiling.block;
}

SmallVector<Round> BlockGenerator::getRounds() const {
  SmallVector<Round> rounds;
  for (int64_t bit = top; bit > columns; bit -= rounds.back().stages)
    rounds.push_back({bit, (bit - columns - 1) % tiling.registers + 1});
  // Consecutive words in one thread would not coalesce, so they change hands.
  if (!columns)
    rounds.push_back({tiling.block, 0});
  if (frame.kernel.inverse)
    std::reverse(rounds.begin(), rounds.end());
  return rounds;
}

Value BlockGenerator::openGap(Value value, int64_t low, int64_t distance) {
  Value high = arith::AndIOp::create(builder, value,
                                     builder.integer(-(int64_t(1) << low)));
  return arith::OrIOp::create(
      builder, arith::XOrIOp::create(builder, value, high),
      arith::ShLIOp::create(builder, high, builder.integer(distance)));
}

Value BlockGenerator::getLocal(Round round) {
  return openGap(builder.getThread(), round.top - tiling.registers,
                 tiling.registers);
}

Value BlockGenerator::toPosition(Value local) {
  return builder.plus(openGap(local, columns, shift),
                      builder.affine(builder.getBlock(),
                                     1 << (columns ? columns : tiling.block)));
}

SmallVector<Value> BlockGenerator::getPositions(Round round) {
  Value first = toPosition(getLocal(round));
  return llvm::map_to_vector(llvm::seq(1 << tiling.registers), [&](int64_t i) {
    return builder.affine(first, 1,
                          i << (round.top - tiling.registers + shift));
  });
}

SmallVector<Value> BlockGenerator::getSharedPlaces(Round round) {
  Value local = getLocal(round);
  Value first = arith::XOrIOp::create(
      builder, local,
      arith::AndIOp::create(
          builder,
          arith::ShRUIOp::create(builder, local,
                                 builder.integer(tiling.registers)),
          builder.integer(15)));
  return llvm::map_to_vector(
      llvm::seq(1 << tiling.registers), [&](int64_t i) -> Value {
        int64_t own = i << (round.top - tiling.registers);
        return arith::XOrIOp::create(
            builder, first,
            builder.integer(own ^ (own >> tiling.registers & 15)));
      });
}

void BlockGenerator::emit() {
  int64_t logDegree = frame.kernel.logDegree;
  SmallVector<Round> rounds = getRounds();
  SmallVector<Residue> tile = frame.readInput(getPositions(rounds.front()));
  for (auto [index, round] : llvm::enumerate(rounds)) {
    if (index) {
      for (auto [x, place] :
           llvm::zip_equal(tile, getSharedPlaces(rounds[index - 1])))
        builder.storeShared(frame.hold(x, round.stages), place);
      frame.endPass();
      builder.barrier();
      tile.clear();
      for (Value place : getSharedPlaces(round))
        tile.push_back(
            frame.read([&](Value) { return builder.loadShared(place); },
                       /*isFirst=*/false));
    }
    Value node = arith::ShRUIOp::create(
        builder,
        builder.affine(toPosition(getLocal(round)), 1, int64_t(1) << logDegree),
        builder.integer(round.top + shift));
    NttGroup(frame, logDegree - round.top - shift, round.stages, node)
        .run(tile);
  }
  frame.writeResult(tile, getPositions(rounds.back()));
}

void fhelium::emitBlockNtt(NttFrame &frame) { BlockGenerator(frame).emit(); }

BlockShape fhelium::getBlockShape(const NttKernel &kernel) {
  Tiling tiling(kernel);
  int64_t threads = int64_t(1)
                    << std::min(tiling.block - tiling.registers, kMostThreads);
  return {threads, kernel.family == rns::NttFamily::Indexed
                       ? 0
                       : int64_t(1) << tiling.block};
}

bool NttKernel::isSplit() const { return Tiling(*this).outerStages; }

int64_t NttKernel::countBlocks() const {
  return int64_t(1) << (logDegree - Tiling(*this).block);
}
