//===- NttKernel.cpp - The number-theoretic transform ---------------------===//
//
// The butterflies form a binary tree. Node m, at stage s = floor(log2 m), owns
// N / 2^s consecutive words and uses twiddle m. A pass holds a few stages of
// one node in registers, and passes go depth first until a node fits in L1. The
// last pass also runs the stages that lie within a vector, by exchanging lanes.
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"

using namespace mlir;
using namespace fhelium;

/// log2 of the words that stay in L1 together with their twiddles.
static constexpr int64_t kLogCachedWords = 11;
/// The stages of a pass: eight vectors and their twiddles fill the registers.
static constexpr int64_t kStages = 3;

namespace {
class NttGenerator {
public:
  NttGenerator(const NttKernel &kernel, KernelBuilder &builder);

  /// Transforms what lies under `node`, which is one of pass `index`.
  void emitSubtree(size_t index, Value node);

private:
  struct Pass {
    int64_t firstStage, stages;
  };

  void emitPass(size_t index, Value node);
  void emitTile(size_t index, Value node, Value offset,
                ArrayRef<Multiplier> twiddles, Residue &written);
  void emitLaneStages(MutableArrayRef<Residue> tile, Value firstPair);
  void exchange(Residue &a, Residue &b,
                function_ref<int64_t(int64_t, int64_t)> pick);
  void butterfly(Residue &x, Residue &y, Multiplier twiddle);
  Multiplier loadTwiddles(Value index, int64_t count);

  const NttKernel &kernel;
  KernelBuilder &builder;
  std::unique_ptr<Arithmetic> arithmetic;
  Value result, input, table;
  SmallVector<Pass> passes;
  /// Describes every word that the previous pass wrote.
  Residue held;
  Multiplier finalFactor;
  Residue finalAddend;
};
} // namespace

NttGenerator::NttGenerator(const NttKernel &kernel, KernelBuilder &builder)
    : kernel(kernel), builder(builder),
      arithmetic(Arithmetic::create(builder, kernel.wide)),
      result(builder.getLimb(builder.integer(0))),
      input(builder.getLimb(builder.integer(1))),
      table(builder.getLimb(builder.integer(2))) {
  if (kernel.inverse) {
    auto getWord = [&](int64_t index) {
      return builder.broadcast(
          builder.getWord(builder.integer(kPrimeWords + index)));
    };
    finalFactor = arithmetic->getMultiplier(getWord(0));
    finalAddend = arithmetic->getConstant(getWord(1));
  }
  int64_t outer = kernel.logDegree - llvm::Log2_64(builder.lanes) - kStages;
  for (int64_t stage = 0, left = llvm::divideCeil(outer, kStages); left;
       --left) {
    passes.push_back({stage, (outer - stage) / left});
    stage += passes.back().stages;
  }
  passes.push_back({outer, kStages});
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

/// `count` consecutive twiddles, each spread over its share of the lanes.
Multiplier NttGenerator::loadTwiddles(Value index, int64_t count) {
  Value words = builder.load(VectorType::get(count, builder.getI64Type()),
                             builder.advance(table, index));
  return arithmetic->getMultiplier(
      builder.shuffle(words, words, [&](int64_t lane) {
        return lane * count / builder.lanes;
      }));
}

void NttGenerator::emitPass(size_t index, Value node) {
  Pass pass = passes[index];
  int64_t size = int64_t(1) << (kernel.logDegree - pass.firstStage);
  // The subtree of twiddles, numbered from 1 like the whole tree.
  SmallVector<Multiplier> twiddles(1);
  for (int64_t stage = 0; stage < pass.stages; ++stage)
    for (int64_t i = 0; i < 1 << stage; ++i)
      twiddles.push_back(loadTwiddles(builder.affine(node, 1 << stage, i), 1));

  Value start = builder.affine(node, size, -(size << pass.firstStage));
  Residue written{{}, 0, true};
  if (index + 1 == passes.size())
    emitTile(index, node, start, twiddles, written);
  else
    builder.loop(
        builder.integer(size >> pass.stages), builder.lanes, [&](Value i) {
          emitTile(index, node, builder.plus(start, i), twiddles, written);
        });
  held = written;
}

void NttGenerator::butterfly(Residue &x, Residue &y, Multiplier twiddle) {
  if (!kernel.inverse)
    y = arithmetic->multiply(y, twiddle);
  arithmetic->makeRoom(x, y);
  std::tie(x, y) = std::pair(arithmetic->add(x, y), arithmetic->subtract(x, y));
  if (kernel.inverse)
    y = arithmetic->multiply(y, twiddle);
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
  if (kernel.inverse)
    exchangeAll([](int64_t vector, int64_t lane) { return 2 * lane + vector; });
  for (int64_t i = 0; i < stages; ++i) {
    int64_t count = 2 << (kernel.inverse ? stages - 1 - i : i);
    int64_t bit = lanes / count;
    auto trade = [&](int64_t vector, int64_t lane) {
      return (lane & bit ? lanes : 0) + (lane & ~bit) + vector * bit;
    };
    if (!kernel.inverse)
      exchangeAll(trade);
    for (size_t pair = 0; pair < tile.size() / 2; ++pair)
      butterfly(
          tile[2 * pair], tile[2 * pair + 1],
          loadTwiddles(builder.affine(firstPair, count, pair * count), count));
    if (kernel.inverse)
      exchangeAll(trade);
  }
  if (!kernel.inverse)
    exchangeAll([&](int64_t vector, int64_t lane) {
      return (lane % 2) * lanes + (vector * lanes + lane) / 2;
    });
}

void NttGenerator::emitTile(size_t index, Value node, Value offset,
                            ArrayRef<Multiplier> twiddles, Residue &written) {
  Pass pass = passes[index];
  int64_t count = 1 << pass.stages;
  int64_t stride = (int64_t(1) << (kernel.logDegree - pass.firstStage)) / count;
  bool isInnermost = index + 1 == passes.size();
  bool isFirst = kernel.inverse ? isInnermost : index == 0;
  bool isLast = kernel.inverse ? index == 0 : isInnermost;

  SmallVector<Residue> tile;
  Value source = builder.advance(isFirst ? input : result, offset);
  for (int64_t i = 0; i < count; ++i) {
    Value words = builder.loadWords(source, i * stride);
    tile.push_back(isFirst ? arithmetic->decode(words, kernel.input)
                           : Residue{arithmetic->fromWords(words), held.bound,
                                     held.clean});
  }

  bool hasLaneStages = isInnermost && builder.lanes > 1;
  if (hasLaneStages && kernel.inverse)
    emitLaneStages(tile, builder.affine(node, count / 2));
  for (int64_t i = 0; i < pass.stages; ++i) {
    int64_t stage = kernel.inverse ? pass.stages - 1 - i : i;
    int64_t half = count >> (stage + 1);
    for (int64_t x = 0; x < count; ++x)
      if (!(x & half))
        butterfly(tile[x], tile[x + half],
                  twiddles[(1 << stage) + x / (2 * half)]);
  }
  if (hasLaneStages && !kernel.inverse)
    emitLaneStages(tile, builder.affine(node, count / 2));

  Value target = builder.advance(result, offset);
  for (auto [i, x] : llvm::enumerate(tile)) {
    if (kernel.inverse && isLast)
      x = arithmetic->add(arithmetic->multiply(x, finalFactor), finalAddend);
    // Sums double at each inverse stage. Reducing the few large ones here keeps
    // the next pass from having to assume that all are large.
    if (kernel.inverse && !isLast &&
        x.bound > std::max(2., arithmetic->getLimit() /
                                   (1 << passes[index - 1].stages)))
      x = arithmetic->reduce(x);
    written.bound = std::max(written.bound, x.bound);
    written.clean &= x.clean;
    builder.storeWords(isLast ? arithmetic->encode(x, kernel.result)
                              : arithmetic->toWords(x.value),
                       target, i * stride);
  }
}

std::string NttKernel::getName() const {
  return (inverse ? "intt" : "ntt") + std::to_string(logDegree) +
         (wide ? "_wide_" : "_") + getLetter(result) + getLetter(input);
}

void NttKernel::generate(ModuleOp module, Target target) const {
  KernelBuilder builder(module, getName(), target);
  NttGenerator(*this, builder).emitSubtree(0, builder.integer(1));
}
