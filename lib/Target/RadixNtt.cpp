//===- RadixNtt.cpp - Transforms in digits of one radix -------------------===//
//
// At digit d, each of R^d nodes holds a polynomial modulo X^M - t^R, as R runs
// of M / R words. Twisting run k by t^k leaves a plain R-point transform across
// the runs, whose roots are the same for every node. The table of outer
// twiddles has t, ..., t^(R - 1) for each node in turn, and so N - 1 words in
// all.
//
//===----------------------------------------------------------------------===//

#include "NttFrame.h"

using namespace mlir;
using namespace fhelium;

namespace {
class RadixGenerator {
public:
  explicit RadixGenerator(NttFrame &frame);
  void emitDigit(int64_t digit);

  const int64_t radix, bits, digits;

private:
  /// Each lane works on one word of every run. `load` and `store` take the run.
  void emitTile(int64_t digit, ArrayRef<Multiplier> twists,
                function_ref<Value(Value, int64_t)> load,
                function_ref<void(Value, int64_t)> store);
  Multiplier loadShared(Value table, Value index);

  NttFrame &frame;
  KernelBuilder &builder;
  /// The twiddle of each block of an R-point transform. The first is 1.
  SmallVector<std::optional<Multiplier>> roots;
};
} // namespace

RadixGenerator::RadixGenerator(NttFrame &frame)
    : radix(frame.kernel.width), bits(llvm::Log2_64(radix)),
      digits(frame.kernel.logDegree / bits), frame(frame),
      builder(frame.builder), roots(1) {
  for (uint8_t block = 1; block < radix / 2; ++block)
    roots.push_back(
        loadShared(frame.tables[1],
                   builder.integer(llvm::reverseBits(block) >> (9 - bits))));
}

Multiplier RadixGenerator::loadShared(Value table, Value index) {
  return frame.arithmetic->fromMontgomery(builder.broadcast(
      builder.load(builder.getI64Type(), builder.advance(table, index))));
}

void RadixGenerator::emitTile(int64_t digit, ArrayRef<Multiplier> twists,
                              function_ref<Value(Value, int64_t)> load,
                              function_ref<void(Value, int64_t)> store) {
  bool inverse = frame.kernel.inverse;
  int64_t position = inverse ? digits - 1 - digit : digit;
  SmallVector<Residue> tile;
  for (int64_t run = 0; run < radix; ++run)
    tile.push_back(
        frame.read([&](Value limb) { return load(limb, run); }, position == 0));
  auto twist = [&] {
    for (auto [x, multiplier] : llvm::zip_equal(llvm::drop_begin(tile), twists))
      x = frame.arithmetic->multiply(x, multiplier);
  };
  if (!inverse)
    twist();
  frame.runStages(tile, [&](int64_t, int64_t block) { return roots[block]; });
  if (inverse)
    twist();

  // The first run is never multiplied, and so would grow from digit to digit.
  bool isLast = position == digits - 1;
  if (inverse && !isLast)
    tile[0] = frame.arithmetic->reduce(tile[0]);
  for (auto [run, x] : llvm::enumerate(tile))
    store(isLast ? frame.finish(x) : frame.hold(x), run);
}

void RadixGenerator::emitDigit(int64_t digit) {
  int64_t nodes = int64_t(1) << (bits * digit), lanes = builder.lanes;
  int64_t size = (int64_t(1) << frame.kernel.logDegree) / nodes,
          stride = size / radix;
  // Runs that are shorter than a vector share one with those of other nodes.
  builder.loop(
      builder.integer(nodes), llvm::divideCeil(lanes, stride), [&](Value node) {
        Value start = builder.affine(node, size);
        SmallVector<Multiplier> twists;
        for (int64_t run = 1; run < radix; ++run) {
          Value index = builder.affine(node, radix - 1, nodes - 1 + run - 1);
          twists.push_back(
              stride >= lanes ? loadShared(frame.tables[0], index)
                              : frame.arithmetic->fromMontgomery(builder.gather(
                                    builder.advance(frame.tables[0], index),
                                    builder.tabulate([&](int64_t lane) {
                                      return lane / stride * (radix - 1);
                                    }))));
        }
        if (stride >= lanes)
          return builder.loop(
              builder.integer(stride), lanes, [&](Value offset) {
                Value at = builder.plus(start, offset);
                emitTile(
                    digit, twists,
                    [&](Value limb, int64_t run) {
                      return builder.loadWords(builder.advance(limb, at),
                                               run * stride);
                    },
                    [&](Value words, int64_t run) {
                      builder.storeWords(words,
                                         builder.advance(frame.result, at),
                                         run * stride);
                    });
              });
        auto getPlaces = [&](int64_t run) {
          return builder.tabulate([&](int64_t lane) {
            return lane / stride * size + run * stride + lane % stride;
          });
        };
        emitTile(
            digit, twists,
            [&](Value limb, int64_t run) {
              return builder.gather(builder.advance(limb, start),
                                    getPlaces(run));
            },
            [&](Value words, int64_t run) {
              builder.scatter(words, builder.advance(frame.result, start),
                              getPlaces(run));
            });
      });
  frame.endPass();
}

void fhelium::emitRadixNtt(NttFrame &frame) {
  RadixGenerator generator(frame);
  for (int64_t i = 0; i < generator.digits; ++i)
    generator.emitDigit(frame.kernel.inverse ? generator.digits - 1 - i : i);
}
