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
  Value result, table;
  SmallVector<Value> inputs;
  SmallVector<Pass> passes;
  /// Describes every word that the previous pass wrote.
  Residue held;
  SmallVector<Multiplier> factors;
  Residue addend;
};
} // namespace

NttGenerator::NttGenerator(const NttKernel &kernel, KernelBuilder &builder)
    : kernel(kernel), builder(builder),
      arithmetic(Arithmetic::create(builder, kernel.wide)),
      result(builder.getLimb(builder.integer(0))),
      table(builder.getLimb(builder.integer(1))) {
  while (int64_t(inputs.size()) < std::max<int64_t>(kernel.conversionTerms, 1))
    inputs.push_back(builder.getLimb(builder.integer(2 + inputs.size())));
  auto getNextWord = [&] {
    return builder.broadcast(
        builder.getWord(builder.integer(kPrimeWords + factors.size())));
  };
  while (int64_t(factors.size()) <
         (kernel.inverse ? 2 : kernel.conversionTerms))
    factors.push_back(arithmetic->getMultiplier(getNextWord()));
  if (!factors.empty())
    addend = arithmetic->getConstant(getNextWord());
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
      butterfly(
          tile[2 * pair], tile[2 * pair + 1],
          loadTwiddles(builder.affine(firstPair, count, pair * count), count));
    if (kernel.inverse)
      trade(lanes / count);
  }
  if (!kernel.inverse)
    reorder();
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
  for (int64_t i = 0; i < count; ++i) {
    auto load = [&](Value limb) {
      return builder.loadWords(builder.advance(limb, offset), i * stride);
    };
    if (!isFirst) {
      tile.push_back(
          {arithmetic->fromWords(load(result)), held.bound, held.clean});
    } else if (!kernel.conversionTerms) {
      tile.push_back(arithmetic->decode(load(inputs[0]), kernel.input));
    } else {
      Residue &sum = tile.emplace_back(addend);
      for (auto [input, factor] : llvm::zip_equal(inputs, factors))
        sum = arithmetic->add(
            sum, arithmetic->multiply(
                     arithmetic->decode(load(input), kernel.input), factor));
    }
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
                  kernel.inverse && isLast && !stage
                      ? factors[1]
                      : twiddles[(1 << stage) + x / (2 * half)]);
  }
  if (hasLaneStages && !kernel.inverse)
    emitLaneStages(tile, builder.affine(node, count / 2));

  Value target = builder.advance(result, offset);
  for (auto [i, x] : llvm::enumerate(tile)) {
    if (kernel.inverse && isLast)
      x = arithmetic->add(
          2 * int64_t(i) < count ? arithmetic->multiply(x, factors[0]) : x,
          addend);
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
         (wide ? "_wide_" : "_") + getLetter(result) +
         std::string(std::max<int64_t>(conversionTerms, 1), getLetter(input));
}

void NttKernel::generate(ModuleOp module, Target target) const {
  KernelBuilder builder(module, getName(), target);
  NttGenerator(*this, builder).emitSubtree(0, builder.integer(1));
}
