//===- IndexedNtt.cpp - Butterflies that tables of indices order ----------===//
//
// Butterfly b of stage s joins the words `even[s][b]` and `odd[s][b]`, under
// `twiddles[s][b]`. The kernel knows nothing else of the transform's shape.
//
//===----------------------------------------------------------------------===//

#include "NttFrame.h"

using namespace mlir;
using namespace fhelium;

void fhelium::emitIndexedNtt(NttFrame &frame) {
  KernelBuilder &builder = frame.builder;
  int64_t stages = frame.kernel.logDegree, degree = int64_t(1) << stages;
  auto runInOrder = [&](bool isFirst) {
    builder.loop(builder.integer(degree), builder.lanes, [&](Value at) {
      Residue x = frame.read(
          [&](Value limb) {
            return builder.loadWords(builder.advance(limb, at));
          },
          isFirst);
      builder.storeWords(isFirst ? frame.hold(x) : frame.finish(x),
                         builder.advance(frame.result, at), 0);
    });
    frame.endPass();
  };

  runInOrder(/*isFirst=*/true);
  for (int64_t stage = 0; stage < stages; ++stage) {
    builder.loop(builder.integer(degree / 2), builder.lanes, [&](Value first) {
      Type i32 = builder.getI32Type();
      Value places[2];
      Residue pair[2];
      for (int side : {0, 1}) {
        Value indices = builder.load(
            VectorType::get(builder.lanes, i32),
            builder.advance(frame.tables[1 + side * stages + stage], first,
                            i32));
        // Whatever the table holds, the words lie within the limb.
        places[side] = arith::AndIOp::create(
            builder,
            arith::ExtUIOp::create(builder, builder.getWordsType(), indices),
            builder.splat(degree - 1));
        pair[side] = frame.read(
            [&](Value limb) { return builder.gather(limb, places[side]); },
            /*isFirst=*/false);
      }
      frame.butterfly(
          pair[0], pair[1],
          frame.arithmetic->fromMontgomery(builder.loadWords(
              builder.advance(frame.tables[0], first), stage * degree / 2)));
      for (int side : {0, 1})
        builder.scatter(frame.hold(pair[side]), frame.result, places[side]);
    });
    frame.endPass();
  }
  runInOrder(/*isFirst=*/false);
}
