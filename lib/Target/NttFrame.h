//===- NttFrame.h - What all NTT families share -----------------*- C++ -*-===//
//
// A family orders butterflies and finds their twiddles. How a transform reads
// its arguments, begins, keeps words between passes and ends is written here.
//
//===----------------------------------------------------------------------===//

#ifndef FHELIUM_LIB_TARGET_NTTFRAME_H
#define FHELIUM_LIB_TARGET_NTTFRAME_H

#include "Arithmetic.h"

namespace fhelium {

class NttFrame {
public:
  /// Loads the words at hand from one limb.
  using Loader = llvm::function_ref<mlir::Value(mlir::Value)>;

  NttFrame(const NttKernel &kernel, KernelBuilder &builder);

  /// The input in the first pass, and later what the pass before has held.
  Residue read(Loader load, bool isFirst);
  /// The words that keep `x` for the next pass.
  mlir::Value hold(Residue x);
  void endPass() { held = std::exchange(written, {{}, 0, true}); }
  /// The words of the result. An inverse transform applies `factor` here,
  /// unless `x` has it already.
  mlir::Value finish(Residue x, bool hasFactor = false);

  /// Cooley-Tukey forwards, and Gentleman-Sande backwards. No twiddle means 1.
  void butterfly(Residue &x, Residue &y, std::optional<Multiplier> twiddle);
  /// Runs the stages of a tile of 2^k vectors, in the order of the direction.
  /// `getTwiddle` takes a stage and the number of a block within that.
  void runStages(llvm::MutableArrayRef<Residue> tile,
                 llvm::function_ref<std::optional<Multiplier>(int64_t, int64_t)>
                     getTwiddle);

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
  /// Describe every word that the previous pass and this one have written.
  Residue held, written{{}, 0, true};
};

/// The prepared and the compact family, the strict radices, and the indexed
/// one.
void emitGroupedNtt(NttFrame &frame);
void emitRadixNtt(NttFrame &frame);
void emitIndexedNtt(NttFrame &frame);

} // namespace fhelium

#endif // FHELIUM_LIB_TARGET_NTTFRAME_H
