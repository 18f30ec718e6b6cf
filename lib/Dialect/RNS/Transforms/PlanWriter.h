//===- PlanWriter.h - What the plans of all targets share -------*- C++ -*-===//

#ifndef FHELIUM_LIB_DIALECT_RNS_TRANSFORMS_PLANWRITER_H
#define FHELIUM_LIB_DIALECT_RNS_TRANSFORMS_PLANWRITER_H

#include "LimbGraph.h"
#include "llvm/ADT/StringSet.h"

namespace fhelium::rns {

/// Hands out the rows of one buffer, the most recently freed first.
struct Pool {
  Row take(int64_t words) {
    longest = std::max(longest, words);
    return {buffer, free.empty() ? size++ : free.pop_back_val()};
  }

  mlir::Value buffer;
  int64_t size = 0, longest = 0;
  llvm::SmallVector<int64_t> free;
};

/// The operands of one `rns.call`.
struct Arguments {
  void add(Row row) {
    buffers.push_back(row.buffer);
    rows.push_back(row.index);
  }

  llvm::SmallVector<mlir::Value> buffers;
  llvm::SmallVector<int64_t> rows, words;
};

/// Turns nodes into kernels and calls, and keeps the memory between them.
class PlanWriter {
public:
  PlanWriter(Target target, mlir::ImplicitLocOpBuilder &builder,
             mlir::Operation *kernels);

  /// These two append a call's operands, after those of its results.
  NttKernel describeTransform(const Node &node, Arguments &arguments) const;
  SumKernel describeSums(const Call &call, Arguments &arguments) const;

  template <typename Kernel>
  mlir::SymbolRefAttr generate(const Kernel &kernel) {
    std::string name = kernel.getName();
    if (generated.insert(name).second)
      kernel.generate(kernels, target);
    return mlir::SymbolRefAttr::get(
        mlir::SymbolTable::getSymbolName(kernels),
        mlir::FlatSymbolRefAttr::get(builder.getContext(), name));
  }
  void emitCall(mlir::SymbolRefAttr kernel, const Arguments &arguments) {
    CallOp::create(builder, kernel, arguments.buffers, arguments.rows,
                   arguments.words);
  }
  /// An `rns.launch` around what `body` emits.
  void emitLaunch(llvm::function_ref<void()> body);

  /// Counts one use of `node` as done, and frees its row after the last.
  void release(Node &node);
  /// Gives the arena and the scratch space their sizes.
  void finish();

  const Target target;
  mlir::ImplicitLocOpBuilder &builder;
  Pool arena, scratch;

private:
  mlir::Operation *kernels;
  llvm::StringSet<> generated;
  /// Arena rows that other calls of the current launch may still be reading.
  llvm::SmallVector<int64_t> retired;
};

/// Emit launches that no host op separates: as tasks for the threads of a CPU,
/// or as batches for a GPU.
void emitTasks(PlanWriter &writer, llvm::ArrayRef<Launch> launches);
void emitBatches(PlanWriter &writer, llvm::ArrayRef<Launch> launches);

} // namespace fhelium::rns

#endif // FHELIUM_LIB_DIALECT_RNS_TRANSFORMS_PLANWRITER_H
