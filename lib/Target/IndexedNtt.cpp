//===- IndexedNtt.cpp - Butterflies that tables of indices order ----------===//
//
// Butterfly b of stage s joins the words `even[s][b]` and `odd[s][b]`, under
// `twiddles[s][b]`. The kernel knows nothing else of the transform's shape, so
// on a GPU one block does it all.
//
//===----------------------------------------------------------------------===//

#include "NttFrame.h"

using namespace mlir;
using namespace fhelium;

void fhelium::emitIndexedNtt(NttFrame &frame) {
  KernelBuilder &builder = frame.builder;
  int64_t stages = frame.kernel.logDegree, degree = int64_t(1) << stages;
  builder.spread(degree, [&](Value at) {
    builder.storeWords(frame.hold(frame.readInput(at).front(), 1),
                       builder.advance(frame.result, at), 0);
  });
  frame.endPass();
  for (int64_t stage = 0; stage < stages; ++stage) {
    builder.spread(degree / 2, [&](Value first) {
      Type i32 = builder.getI32Type();
      Value places[2];
      Residue pair[2];
      for (int side : {0, 1}) {
        Value indices = builder.loadFixed(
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
          frame.loadTwiddles(frame.tables[0],
                             builder.affine(first, 1, stage * degree / 2),
                             builder.lanes));
      for (int side : {0, 1})
        builder.scatter(frame.hold(pair[side], 1), frame.result, places[side]);
    });
    frame.endPass();
  }
  builder.spread(degree, [&](Value at) {
    auto load = [&](Value limb) {
      return builder.loadWords(builder.advance(limb, at));
    };
    frame.writeResult(frame.read(load, /*isFirst=*/false), at);
  });
}
