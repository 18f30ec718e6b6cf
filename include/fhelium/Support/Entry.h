//===- Entry.h - The function that a module compiles ------------*- C++ -*-===//

#ifndef FHELIUM_SUPPORT_ENTRY_H
#define FHELIUM_SUPPORT_ENTRY_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace fhelium {

/// How far a program has been lowered.
enum class Stage { Tensor, Rotom, FHE, RNS, Plan };

/// The module's only public function or, among several, `@main`. It has one
/// block. Anything else is diagnosed.
mlir::FailureOr<mlir::func::FuncOp> getEntry(mlir::ModuleOp module);

/// Tells the stage from the types and ops that `entry` uses.
Stage getStage(mlir::func::FuncOp entry);

/// Runs a pass's `body` on the entry if that is at `stage`. A program that is
/// further along is left alone, so a pipeline may start from any stage; one
/// that has not got there yet is diagnosed.
mlir::LogicalResult
runAtStage(mlir::ModuleOp module, Stage stage,
           llvm::function_ref<mlir::LogicalResult(mlir::func::FuncOp)> body);

/// Makes the function's type agree with its block and its terminator.
void updateSignature(mlir::func::FuncOp function);

/// Erases the ops of `block` whose results nothing reads.
void eraseDeadOps(mlir::Block &block);

} // namespace fhelium

#endif // FHELIUM_SUPPORT_ENTRY_H
