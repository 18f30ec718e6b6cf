//===- KernelBuilder.h - Loops, addresses and vectors -----------*- C++ -*-===//

#ifndef FHELIUM_LIB_TARGET_KERNELBUILDER_H
#define FHELIUM_LIB_TARGET_KERNELBUILDER_H

#include "fhelium/Target/Kernels.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

namespace fhelium {

/// The threads of a GPU block, and the words of memory that they share.
struct BlockShape {
  int64_t threads = 1, sharedWords = 0;
  /// How many blocks the registers of one multiprocessor must hold.
  int64_t residentBlocks = 1;
};

/// Builds the body of one kernel. Indices are i64, and data travels as vectors
/// of i64 words, whatever kind of number the words hold.
class KernelBuilder : public mlir::ImplicitLocOpBuilder {
public:
  KernelBuilder(mlir::Operation *module, llvm::StringRef name, Target target,
                BlockShape shape);

  mlir::VectorType getWordsType() {
    return mlir::VectorType::get(lanes, getI64Type());
  }
  mlir::Value integer(int64_t value);
  mlir::Value splat(int64_t value);
  mlir::Value broadcast(mlir::Value scalar);
  /// `index * factor + offset`.
  mlir::Value affine(mlir::Value index, int64_t factor, int64_t offset = 0);
  mlir::Value plus(mlir::Value a, mlir::Value b);

  /// Entries of the kernel's two argument arrays.
  mlir::Value getLimb(mlir::Value index);
  mlir::Value getWord(mlir::Value index);

  /// The address of element `index` of an array of `element`, by default words.
  mlir::Value advance(mlir::Value pointer, mlir::Value index,
                      mlir::Type element = {});
  mlir::Value load(mlir::Type type, mlir::Value pointer);
  /// The same, of memory that no kernel writes.
  mlir::Value loadFixed(mlir::Type type, mlir::Value pointer);
  mlir::Value loadWords(mlir::Value pointer, int64_t offset = 0);
  void prefetch(mlir::Value pointer);
  void storeWords(mlir::Value words, mlir::Value pointer, int64_t offset);
  /// The same for the words at a vector of `positions`.
  mlir::Value gather(mlir::Value pointer, mlir::Value positions);
  void scatter(mlir::Value words, mlir::Value pointer, mlir::Value positions);
  /// The constant vector whose lane i is `valueOf(i)`.
  mlir::Value tabulate(llvm::function_ref<int64_t(int64_t)> valueOf);

  /// Lane i of the result is lane `pick(i)` of `a` followed by `b`.
  mlir::Value shuffle(mlir::Value a, mlir::Value b,
                      llvm::function_ref<int64_t(int64_t)> pick);
  /// Prepares a vector of i32 positions for `permute`, which uses each modulo
  /// the number of lanes.
  mlir::Value getLaneOrder(mlir::Value positions);
  mlir::Value permute(mlir::Value words, mlir::Value order);
  mlir::Value callIntrinsic(llvm::StringRef name, mlir::Type type,
                            mlir::ValueRange operands);

  /// Runs `body` for 0, step, 2 * step, ... below `end`.
  void loop(mlir::Value end, int64_t step,
            llvm::function_ref<void(mlir::Value)> body);
  /// The same for 0, 1, ..., with a `state` that `body` updates.
  void loop(mlir::Value end, llvm::SmallVectorImpl<mlir::Value> &state,
            llvm::function_ref<void(mlir::Value)> body);

  /// Runs `body` for the first word of each vector below `end`, in any order. A
  /// GPU block shares them out among its threads, and then waits for them all.
  void spread(int64_t end, llvm::function_ref<void(mlir::Value)> body);

  /// On a GPU: the numbers of this thread and its block, and shared memory.
  mlir::Value getThread();
  mlir::Value getBlock();
  mlir::Value loadShared(mlir::Value position);
  void storeShared(mlir::Value words, mlir::Value position);
  void barrier();

  const BlockShape shape;
  const Target target;
  const int64_t lanes;

private:
  mlir::Block *createGpuFunction(llvm::StringRef name);
  mlir::Value getAddress(mlir::Value pointer, mlir::Value positions,
                         int64_t lane);

  mlir::Value limbs, words, shared;
};

/// A letter for `form`, in kernel names.
inline char getLetter(Form form) { return "cpslrx"[llvm::to_underlying(form)]; }

} // namespace fhelium

#endif // FHELIUM_LIB_TARGET_KERNELBUILDER_H
