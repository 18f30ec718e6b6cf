//===- Indices.h - Affine indices over a box of loops -----------*- C++ -*-===//
//
// A `domain` lists the sizes of some loops. Loop k is the dimension d<k> of an
// expression, and counts from 0.
//
//===----------------------------------------------------------------------===//

#ifndef FHELIUM_LIB_CONVERSION_LINALGTOROTOM_INDICES_H
#define FHELIUM_LIB_CONVERSION_LINALGTOROTOM_INDICES_H

#include "mlir/IR/AffineMap.h"

namespace fhelium::indices {

using Domain = llvm::ArrayRef<int64_t>;

/// Indices stay below this in magnitude, so that no product of two overflows.
constexpr int64_t kMaxIndex = (int64_t(1) << 31) - 1;
/// The most elements of a table that is computed while compiling.
constexpr int64_t kMaxTable = 1 << 22;

/// Whether `expr` surely lies in [low, high].
bool isWithin(mlir::AffineExpr expr, Domain domain, int64_t low, int64_t high);

/// `lhs <kind> rhs`, without a division or a remainder that changes nothing.
/// Null if an operand is, or if the result is not affine or is too large.
mlir::AffineExpr combine(mlir::AffineExprKind kind, mlir::AffineExpr lhs,
                         mlir::AffineExpr rhs, Domain domain);
/// `expr` with `operands` for its dimensions and then its symbols, or null.
mlir::AffineExpr substitute(mlir::AffineExpr expr, unsigned numDims,
                            llvm::ArrayRef<mlir::AffineExpr> operands,
                            Domain domain);
/// `expr` held to [low, high], or null if that takes too many terms.
mlir::AffineExpr clamp(mlir::AffineExpr expr, Domain domain, int64_t low,
                       int64_t high);

/// `domain`, with size 1 for each loop that none of `exprs` uses.
llvm::SmallVector<int64_t> narrow(Domain domain,
                                  llvm::ArrayRef<mlir::AffineExpr> exprs);
/// The values of `expr` in row-major order, unless there are too many.
std::optional<std::vector<int64_t>> tabulate(mlir::AffineExpr expr,
                                             Domain domain);
/// A short expression that gives each entry of `table` modulo `size`, or null.
mlir::AffineExpr fit(llvm::ArrayRef<int64_t> table, Domain domain, int64_t size,
                     mlir::MLIRContext *context);

/// Undoes an indexing that reaches no element twice.
struct Inverse {
  /// The loops that the indexing uses, as the axes of a tensor.
  llvm::SmallVector<int64_t> shape;
  /// The axis of each loop there, or null if the indexing does not use it.
  llvm::SmallVector<mlir::AffineExpr> axes;
  /// From an element to the iteration that reaches it, or else out of `shape`.
  mlir::AffineMap map;
};
/// `exprs` must stay inside `target`. Fails unless each loop serves one axis,
/// and each axis counts in mixed radix or has a single loop.
std::optional<Inverse> invert(llvm::ArrayRef<mlir::AffineExpr> exprs,
                              Domain domain, llvm::ArrayRef<int64_t> target,
                              mlir::MLIRContext *context);

} // namespace fhelium::indices

#endif // FHELIUM_LIB_CONVERSION_LINALGTOROTOM_INDICES_H
