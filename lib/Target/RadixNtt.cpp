//===- RadixNtt.cpp - Transforms in digits of one radix -------------------===//

#include "NttFrame.h"

using namespace mlir;
using namespace fhelium;

/// Transforms the nodes of one digit. Each lane works on one word of every run.
static void emitDigit(NttFrame &frame, int64_t firstStage, bool isFirst,
                      bool isLast) {
  KernelBuilder &builder = frame.builder;
  int64_t radix = frame.kernel.width, stages = llvm::Log2_64(radix),
          lanes = builder.lanes;
  int64_t nodes = int64_t(1) << firstStage;
  int64_t size = (int64_t(1) << frame.kernel.logDegree) / nodes,
          stride = size / radix;
  // Runs that are shorter than a vector share one with those of other nodes.
  bool isShort = stride < lanes;
  auto getPlaces = [&](int64_t run) {
    return builder.tabulate([&](int64_t lane) {
      return lane / stride * size + run * stride + lane % stride;
    });
  };

  builder.loop(
      builder.integer(nodes), llvm::divideCeil(lanes, stride),
      [&](Value number) {
        NttGroup group(frame, firstStage, stages,
                       builder.affine(number, 1, nodes), isShort ? stride : 0);
        builder.loop(builder.integer(stride), lanes, [&](Value offset) {
          Value at = builder.plus(builder.affine(number, size), offset);
          SmallVector<Residue> tile;
          for (int64_t run = 0; run < radix; ++run)
            tile.push_back(frame.read(
                [&](Value limb) {
                  limb = builder.advance(limb, at);
                  return isShort ? builder.gather(limb, getPlaces(run))
                                 : builder.loadWords(limb, run * stride);
                },
                isFirst));
          group.run(tile);
          for (auto [run, x] : llvm::enumerate(tile)) {
            Value words = isLast ? frame.finish(x) : frame.hold(x, stages);
            Value limb = builder.advance(frame.result, at);
            isShort ? builder.scatter(words, limb, getPlaces(run))
                    : builder.storeWords(words, limb, run * stride);
          }
        });
      });
  frame.endPass();
}

void fhelium::emitRadixNtt(NttFrame &frame) {
  int64_t stages = llvm::Log2_64(frame.kernel.width),
          digits = frame.kernel.logDegree / stages;
  for (int64_t i = 0; i < digits; ++i)
    emitDigit(frame, stages * (frame.kernel.inverse ? digits - 1 - i : i),
              i == 0, i == digits - 1);
}
