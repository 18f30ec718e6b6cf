//===- GroupedNtt.cpp - Radix-2 stages, run in groups ---------------------===//
//
// A pass holds a few stages of one node in registers, and passes go depth first
// until a node fits in L1. The last pass also runs the stages that lie within a
// vector, by exchanging lanes.
//
//===----------------------------------------------------------------------===//

#include "NttFrame.h"

using namespace mlir;
using namespace fhelium;

/// log2 of the words that stay in L1 together with their twiddles.
static constexpr int64_t kLogCachedWords = 11;
/// Vectors that lie a multiple of 4 KiB apart share a set of L1, which holds
/// eight. So only the innermost passes are wider than that.
static constexpr int64_t kLogWays = 3, kLogWordsPerWay = 9;

namespace {
class NttGenerator {
public:
  explicit NttGenerator(NttFrame &frame);

  /// Transforms what lies under `node`, which is one of pass `index`.
  void emitSubtree(size_t index, Value node);

private:
  struct Pass {
    int64_t firstStage, stages;
  };

  void emitPass(size_t index, Value node);
  void emitTile(size_t index, Value node, Value offset, const NttGroup &group);
  void emitLaneStages(MutableArrayRef<Residue> tile, Value firstPair);
  void exchange(Residue &a, Residue &b,
                function_ref<int64_t(int64_t, int64_t)> pick);

  NttFrame &frame;
  const NttKernel &kernel;
  KernelBuilder &builder;
  Arithmetic &arithmetic;
  SmallVector<Pass> passes;
};
} // namespace

NttGenerator::NttGenerator(NttFrame &frame)
    : frame(frame), kernel(frame.kernel), builder(frame.builder),
      arithmetic(*frame.arithmetic) {
  int64_t vectorStages = kernel.logDegree - llvm::Log2_64(builder.lanes);
  int64_t stages = std::min<int64_t>(llvm::Log2_64(kernel.width), vectorStages);
  int64_t outer = vectorStages - stages;
  SmallVector<Pass> inner{{outer, stages}};
  while (stages > kLogWays && outer >= stages &&
         kernel.logDegree - outer < kLogWordsPerWay)
    inner.push_back({outer -= stages, stages});
  stages = std::min(stages, kLogWays);
  for (int64_t stage = 0, left = llvm::divideCeil(outer, stages); left;
       --left) {
    passes.push_back({stage, (outer - stage) / left});
    stage += passes.back().stages;
  }
  llvm::append_range(passes, llvm::reverse(inner));
}

void NttGenerator::emitSubtree(size_t index, Value node) {
  auto forEachNode = [&](size_t below, function_ref<void(Value)> body) {
    int64_t count = 1 << (passes[below].firstStage - passes[index].firstStage);
    builder.loop(builder.integer(count), 1, [&](Value child) {
      body(builder.plus(builder.affine(node, count), child));
    });
  };
  if (kernel.logDegree - passes[index].firstStage > kLogCachedWords) {
    if (!kernel.inverse)
      emitPass(index, node);
    forEachNode(index + 1, [&](Value child) { emitSubtree(index + 1, child); });
    if (kernel.inverse)
      emitPass(index, node);
    return;
  }
  for (size_t i = index; i < passes.size(); ++i) {
    size_t pass = kernel.inverse ? passes.size() - 1 - (i - index) : i;
    forEachNode(pass, [&](Value child) { emitPass(pass, child); });
  }
}

void NttGenerator::emitPass(size_t index, Value node) {
  Pass pass = passes[index];
  int64_t size = int64_t(1) << (kernel.logDegree - pass.firstStage);
  NttGroup group(frame, pass.firstStage, pass.stages, node);
  // The last inverse stage gives half of the words their factor for free.
  if (kernel.inverse && index == 0)
    group.twiddles[1] = arithmetic.prepare(
        arithmetic.multiply(frame.factor, *group.twiddles[1]));

  Value start = builder.affine(node, size, -(size << pass.firstStage));
  if (index + 1 == passes.size())
    emitTile(index, node, start, group);
  else
    builder.loop(
        builder.integer(size >> pass.stages), builder.lanes,
        [&](Value i) { emitTile(index, node, builder.plus(start, i), group); });
  frame.endPass();
}

/// Redistributes two vectors: lane l of vector v takes word `pick(v, l)`.
void NttGenerator::exchange(Residue &a, Residue &b,
                            function_ref<int64_t(int64_t, int64_t)> pick) {
  auto get = [&](int64_t vector) {
    return Residue{builder.shuffle(a.value, b.value,
                                   [&](int64_t l) { return pick(vector, l); }),
                   std::max(a.bound, b.bound), a.clean && b.clean};
  };
  std::tie(a, b) = std::pair(get(0), get(1));
}

/// Each stage trades the bit that tells a pair's two vectors apart for the next
/// bit of the lane number. At the end, one holds the even words.
void NttGenerator::emitLaneStages(MutableArrayRef<Residue> tile,
                                  Value firstPair) {
  int64_t lanes = builder.lanes, stages = llvm::Log2_64(lanes);
  auto exchangeAll = [&](function_ref<int64_t(int64_t, int64_t)> pick) {
    for (size_t i = 0; i < tile.size(); i += 2)
      exchange(tile[i], tile[i + 1], pick);
  };
  auto trade = [&](int64_t bit) {
    exchangeAll([&](int64_t vector, int64_t lane) {
      return (lane & bit ? lanes : 0) + (lane & ~bit) + vector * bit;
    });
  };
  // Between natural order and even and odd words.
  auto reorder = [&] {
    if (builder.target.isa != Target::Isa::Avx2)
      return exchangeAll([&](int64_t vector, int64_t lane) {
        return kernel.inverse ? 2 * lane + vector
                              : lane % 2 * lanes + (vector * lanes + lane) / 2;
      });
    // On AVX2 two trades beat one exchange, and the fence keeps them apart.
    trade(kernel.inverse ? 2 : 1);
    for (Residue &x : tile)
      x.value = builder.callIntrinsic("llvm.arithmetic.fence",
                                      x.value.getType(), x.value);
    trade(kernel.inverse ? 1 : 2);
  };

  if (kernel.inverse)
    reorder();
  for (int64_t i = 0; i < stages; ++i) {
    int64_t count = 2 << (kernel.inverse ? stages - 1 - i : i);
    if (!kernel.inverse)
      trade(lanes / count);
    for (size_t pair = 0; pair < tile.size() / 2; ++pair)
      frame.butterfly(
          tile[2 * pair], tile[2 * pair + 1],
          frame.loadTwiddles(frame.tables[0],
                             builder.affine(firstPair, count, pair * count),
                             count));
    if (kernel.inverse)
      trade(lanes / count);
  }
  if (!kernel.inverse)
    reorder();
}

void NttGenerator::emitTile(size_t index, Value node, Value offset,
                            const NttGroup &group) {
  Pass pass = passes[index];
  int64_t count = 1 << pass.stages;
  int64_t stride = (int64_t(1) << (kernel.logDegree - pass.firstStage)) / count;
  bool isInnermost = index + 1 == passes.size();
  bool isFirst = kernel.inverse ? isInnermost : index == 0;
  bool isLast = kernel.inverse ? index == 0 : isInnermost;

  SmallVector<Residue> tile;
  for (int64_t i = 0; i < count; ++i)
    tile.push_back(frame.read(
        [&](Value limb) {
          return builder.loadWords(builder.advance(limb, offset), i * stride);
        },
        isFirst));

  bool hasLaneStages = isInnermost && builder.lanes > 1;
  if (hasLaneStages && kernel.inverse)
    emitLaneStages(tile, builder.affine(node, count / 2));
  group.run(tile);
  if (hasLaneStages && !kernel.inverse)
    emitLaneStages(tile, builder.affine(node, count / 2));

  Value target = builder.advance(frame.result, offset);
  for (auto [i, x] : llvm::enumerate(tile))
    builder.storeWords(
        isLast ? frame.finish(x, 2 * int64_t(i) >= count)
               : frame.hold(
                     x, passes[kernel.inverse ? index - 1 : index + 1].stages),
        target, i * stride);
}

void fhelium::emitGroupedNtt(NttFrame &frame) {
  NttGenerator(frame).emitSubtree(0, frame.builder.integer(1));
}
