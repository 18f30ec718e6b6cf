//===- NttFrame.cpp - What all NTT families share -------------------------===//

#include "NttFrame.h"

using namespace mlir;
using namespace fhelium;
using rns::NttFamily;

NttFrame::NttFrame(const NttKernel &kernel, KernelBuilder &builder)
    : kernel(kernel), builder(builder) {
  auto getWord = [&](int64_t i) { return builder.getWord(builder.integer(i)); };
  arithmetic =
      Arithmetic::create(builder, kernel.wide, [&](rns::Parameter row) {
        Value start =
            builder.getLimb(builder.integer(1 + llvm::to_underlying(row)));
        return builder.loadFixed(builder.getI64Type(),
                                 builder.advance(start, getWord(0)));
      });
  factor = arithmetic->getConstant(builder.broadcast(getWord(1)));
  constant = arithmetic->getConstant(builder.broadcast(getWord(2)));
  result = builder.getLimb(builder.integer(0));

  int64_t limb = 1 + rns::kParameterRows;
  auto nextLimb = [&] { return builder.getLimb(builder.integer(limb++)); };
  tables.resize(kernel.family == NttFamily::Indexed ? 1 + 2 * kernel.logDegree
                : kernel.family == NttFamily::Radix ? 2
                                                    : 1);
  for (Value &table : tables)
    table = nextLimb();
  if (kernel.family == NttFamily::Prepared)
    tables[0] = builder.advance(
        tables[0], builder.integer(arithmetic->getPlane() << kernel.logDegree));
  while (int64_t(inputs.size()) < kernel.inputs) {
    inputs.push_back(nextLimb());
    if (kernel.tabled)
      multipliers.push_back(
          arithmetic->prepare(arithmetic->loadEntry(nextLimb())));
  }
  if (kernel.before && kernel.tabled)
    multipliers.push_back(
        arithmetic->prepare(arithmetic->loadEntry(nextLimb())));
  SumGenerator::Cursor cursor{builder.integer(limb), builder.integer(3)};
  if (kernel.before)
    before.emplace(*kernel.before, builder, *arithmetic, cursor);
  if (kernel.after)
    after.emplace(*kernel.after, builder, *arithmetic, cursor);
  if (!kernel.inverse)
    return;
  if (kernel.tabled)
    factor = arithmetic->multiply(factor, multipliers[0]);
  multipliers = {arithmetic->prepare(factor)};
}

Residue NttFrame::read(Loader load, bool isFirst) {
  if (!isFirst)
    return {arithmetic->fromWords(load(result)), held.bound, held.clean};
  if (kernel.inverse || !kernel.tabled)
    return arithmetic->decode(load(inputs[0]), kernel.input);
  Residue sum = constant;
  for (auto [input, multiplier] : llvm::zip_equal(inputs, multipliers))
    sum = arithmetic->add(
        sum, arithmetic->multiply(arithmetic->decode(load(input), kernel.input),
                                  multiplier));
  return sum;
}

Value NttFrame::hold(Residue x, int64_t stages) {
  // Sums double at each inverse stage. Reducing the few large ones here keeps
  // the next pass from having to assume that all are large.
  if (kernel.inverse &&
      x.bound > std::max(2., arithmetic->getLimit() / (1 << stages)))
    x = arithmetic->reduce(x);
  written.bound = std::max(written.bound, x.bound);
  written.clean &= x.clean;
  return arithmetic->toWords(x.value);
}

Value NttFrame::finish(Residue x, bool hasFactor) {
  if (kernel.inverse && kernel.part != NttKernel::Part::First)
    x = arithmetic->add(hasFactor ? x : arithmetic->multiply(x, multipliers[0]),
                        constant);
  return arithmetic->encode(x, kernel.result);
}

void NttFrame::butterfly(Residue &x, Residue &y,
                         std::optional<Multiplier> twiddle) {
  if (twiddle && !kernel.inverse)
    y = arithmetic->multiply(y, *twiddle);
  arithmetic->makeRoom(x, y);
  std::tie(x, y) = std::pair(arithmetic->add(x, y), arithmetic->subtract(x, y));
  if (twiddle && kernel.inverse)
    y = arithmetic->multiply(y, *twiddle);
}

Multiplier NttFrame::loadTwiddles(Value table, Value index, int64_t count) {
  Value words = builder.loadFixed(VectorType::get(count, builder.getI64Type()),
                                  builder.advance(table, index));
  words = builder.shuffle(
      words, words, [&](int64_t lane) { return lane * count / builder.lanes; });
  return kernel.family == NttFamily::Prepared
             ? arithmetic->fromPrepared(words)
             : arithmetic->fromMontgomery(words);
}

/// A fused sum at all of `positions`, a few at a time to spare the registers.
static SmallVector<Residue> computeAll(SumGenerator &sum,
                                       ArrayRef<Value> positions) {
  SmallVector<Residue> totals;
  for (size_t i = 0; i < positions.size(); i += 2 * kAccumulators)
    totals.append(
        sum.compute(positions.drop_front(i).take_front(2 * kAccumulators)));
  return totals;
}

SmallVector<Residue> NttFrame::readInput(ArrayRef<Value> positions) {
  if (before)
    return computeAll(*before, positions);
  SmallVector<Residue> tile;
  for (Value at : positions)
    tile.push_back(read(
        [&](Value limb) {
          return builder.loadWords(builder.advance(limb, at));
        },
        /*isFirst=*/true));
  return tile;
}

void NttFrame::writeResult(ArrayRef<Residue> tile, ArrayRef<Value> positions) {
  SmallVector<Residue> totals =
      after ? computeAll(*after, positions) : SmallVector<Residue>();
  for (size_t i = 0; i < tile.size(); ++i) {
    Residue x = !after           ? tile[i]
                : kernel.negated ? arithmetic->subtract(totals[i], tile[i])
                                 : arithmetic->add(totals[i], tile[i]);
    builder.storeWords(finish(x), builder.advance(result, positions[i]), 0);
  }
}

NttGroup::NttGroup(NttFrame &frame, int64_t firstStage, int64_t stages,
                   Value node, int64_t lanesPerNode)
    : frame(frame), stages(stages) {
  KernelBuilder &builder = frame.builder;
  bool isRadix = frame.kernel.family == NttFamily::Radix;
  for (int64_t stage = 0; stage < stages; ++stage) {
    for (uint8_t block = 0; block < 1 << stage; ++block) {
      if (!isRadix)
        twiddles.push_back(frame.loadTwiddles(
            frame.tables[0], builder.affine(node, 1 << stage, block)));
      else if (block)
        twiddles.push_back(frame.loadTwiddles(
            frame.tables[1],
            builder.integer(llvm::reverseBits(block) >> (9 - stages))));
      else
        twiddles.emplace_back();
    }
  }
  // The outer table has t, ..., t^(R - 1) for each node of each digit in turn.
  int64_t powers = isRadix ? (1 << stages) - 1 : 0, nodes = int64_t(1)
                                                            << firstStage;
  for (int64_t power = 0; power < powers; ++power) {
    Value index =
        builder.affine(node, powers, nodes - 1 - nodes * powers + power);
    twists.push_back(!lanesPerNode
                         ? frame.loadTwiddles(frame.tables[0], index)
                         : frame.arithmetic->fromMontgomery(builder.gather(
                               builder.advance(frame.tables[0], index),
                               builder.tabulate([&](int64_t lane) {
                                 return lane / lanesPerNode * powers;
                               }))));
  }
}

void NttGroup::run(MutableArrayRef<Residue> tile) const {
  bool inverse = frame.kernel.inverse;
  auto twist = [&] {
    for (auto [x, multiplier] : llvm::zip(llvm::drop_begin(tile), twists))
      x = frame.arithmetic->multiply(x, multiplier);
  };
  if (!inverse)
    twist();
  for (int64_t i = 0, count = tile.size(); i < stages; ++i) {
    int64_t stage = inverse ? stages - 1 - i : i, half = count >> (stage + 1);
    for (int64_t x = 0; x < count; ++x)
      if (!(x & half))
        frame.butterfly(tile[x], tile[x + half],
                        twiddles[(1 << stage) + x / (2 * half)]);
  }
  if (inverse)
    twist();
}

std::string NttKernel::getName() const {
  const char *parts[] = {"", "_first", "_second"};
  return (Twine(inverse ? "intt" : "ntt") + Twine(logDegree) + "_" +
          stringifyNttFamily(family) + Twine(width) +
          parts[llvm::to_underlying(part)] + (wide ? "_wide_" : "_") +
          Twine(getLetter(result)) + std::string(inputs, getLetter(input)) +
          (tabled ? "_tab" : "") + (before ? "_of_" + before->getName() : "") +
          (after ? (negated ? "_from_" : "_plus_") + after->getName() : ""))
      .str();
}

void NttKernel::generate(Operation *module, Target target) const {
  BlockShape shape = getBlockShape(*this);
  // These do most of a key switch, and fit in 128 registers a thread.
  if (part == Part::First && target.usesDoubles())
    shape.residentBlocks = 512 / shape.threads;
  KernelBuilder builder(module, getName(), target, shape);
  NttFrame frame(*this, builder);
  if (family == NttFamily::Indexed)
    emitIndexedNtt(frame);
  else if (target.isGpu())
    emitBlockNtt(frame);
  else if (family == NttFamily::Radix)
    emitRadixNtt(frame);
  else
    emitGroupedNtt(frame);
}
