//===- NttFrame.h - What all NTT families share -----------------*- C++ -*-===//
//
// A family orders butterflies and finds their twiddles. How a transform reads
// its arguments, begins, keeps words between passes and ends is written here.
//
//===----------------------------------------------------------------------===//

#ifndef FHELIUM_LIB_TARGET_NTTFRAME_H
#define FHELIUM_LIB_TARGET_NTTFRAME_H

#include "SumGenerator.h"

namespace fhelium {

class NttFrame {
public:
  /// Loads the words at hand from one limb.
  using Loader = llvm::function_ref<mlir::Value(mlir::Value)>;

  NttFrame(const NttKernel &kernel, KernelBuilder &builder);

  /// The input in the first pass, and later what the pass before has held.
  Residue read(Loader load, bool isFirst);
  /// The words that keep `x` for the next pass, which has `stages` stages.
  mlir::Value hold(Residue x, int64_t stages);
  void endPass() { held = std::exchange(written, {{}, 0, true}); }
  /// The words of the result. An inverse transform applies `factor` here,
  /// unless `x` has it already.
  mlir::Value finish(Residue x, bool hasFactor = false);

  /// Cooley-Tukey forwards, and Gentleman-Sande backwards. No twiddle means 1.
  void butterfly(Residue &x, Residue &y, std::optional<Multiplier> twiddle);
  /// `count` consecutive twiddles, each spread over its share of the lanes.
  Multiplier loadTwiddles(mlir::Value table, mlir::Value index,
                          int64_t count = 1);

  /// `read` in the first pass, and `finish` with its store, for the vectors at
  /// `positions`. These two include the fused sums.
  llvm::SmallVector<Residue> readInput(llvm::ArrayRef<mlir::Value> positions);
  void writeResult(llvm::ArrayRef<Residue> tile,
                   llvm::ArrayRef<mlir::Value> positions);

  const NttKernel &kernel;
  KernelBuilder &builder;
  std::unique_ptr<Arithmetic> arithmetic;
  mlir::Value result;
  llvm::SmallVector<mlir::Value> tables;
  /// What an inverse transform multiplies by.
  Residue factor;

private:
  llvm::SmallVector<mlir::Value> inputs;
  llvm::SmallVector<Multiplier> multipliers;
  Residue constant;
  std::optional<SumGenerator> before, after;
  /// Describe every word that the previous pass and this one have written.
  Residue held, written{{}, 0, true};
};

/// The butterflies of a few consecutive stages under one node of the tree.
///
/// Node m, at stage s = floor(log2 m), owns N / 2^s consecutive words and uses
/// twiddle m. A strict radix R instead sees R runs of a polynomial modulo
/// X^M - t^R. Twisting run k by t^k leaves a plain R-point transform across the
/// runs, whose roots are the same for every node.
class NttGroup {
public:
  /// Loads the twiddles. A strict radix may give each `lanesPerNode` lanes the
  /// next node.
  NttGroup(NttFrame &frame, int64_t firstStage, int64_t stages,
           mlir::Value node, int64_t lanesPerNode = 0);

  /// `tile` samples the node's words evenly, with at least 2^stages vectors.
  void run(llvm::MutableArrayRef<Residue> tile) const;

  /// The subtree's twiddles, numbered from 1 like the whole tree. None means 1.
  llvm::SmallVector<std::optional<Multiplier>> twiddles{std::nullopt};

private:
  NttFrame &frame;
  int64_t stages;
  llvm::SmallVector<Multiplier> twists;
};

/// The prepared and the compact family, the strict radices, and the indexed
/// one.
void emitGroupedNtt(NttFrame &frame);
void emitRadixNtt(NttFrame &frame);
void emitIndexedNtt(NttFrame &frame);
/// The first three on a GPU, and the block that a kernel of any family needs.
void emitBlockNtt(NttFrame &frame);
BlockShape getBlockShape(const NttKernel &kernel);

} // namespace fhelium

#endif // FHELIUM_LIB_TARGET_NTTFRAME_H
