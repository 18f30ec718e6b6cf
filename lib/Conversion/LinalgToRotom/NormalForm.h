//===- NormalForm.h - Building programs in normal form ----------*- C++ -*-===//

#ifndef FHELIUM_LIB_CONVERSION_LINALGTOROTOM_NORMALFORM_H
#define FHELIUM_LIB_CONVERSION_LINALGTOROTOM_NORMALFORM_H

#include "Constants.h"
#include "Supports.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

namespace fhelium {

/// A tensor as an iteration space sees it.
struct View {
  mlir::Value tensor;
  mlir::AffineMap map;
};

enum class Reduction { Sum, Max, Min };

/// Empty for a scalar.
llvm::ArrayRef<int64_t> getShape(mlir::Value value);

/// The same elements as `view` shows over `domain`, read from ahead of the
/// gathers that make its tensor. A loop of size 1 becomes the constant 0.
View lookThroughGathers(View view, llvm::ArrayRef<int64_t> domain);

/// Emits `rotom.linear` and elementwise ops on f64 tensors, and tracks which of
/// them are secret. A scalar is a tensor of rank 0, and a condition is a tensor
/// of 0 and 1.
class NormalFormBuilder : public mlir::ImplicitLocOpBuilder {
public:
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;

  void markSecret(mlir::Value value) { secrets.insert(value); }
  bool isSecret(mlir::Value value) const { return secrets.contains(value); }

  mlir::RankedTensorType getTensorType(llvm::ArrayRef<int64_t> shape) {
    return mlir::RankedTensorType::get(shape, getF64Type());
  }
  mlir::AffineMap getMap(size_t loops,
                         llvm::ArrayRef<mlir::AffineExpr> indices = {}) {
    return mlir::AffineMap::get(loops, 0, indices, getContext());
  }
  mlir::Value constant(mlir::DenseElementsAttr elements);
  mlir::Value splat(llvm::ArrayRef<int64_t> shape, double value);

  // Linear maps, in NormalForm.cpp.

  /// The tensor of `shape` that `view` shows. Equal gathers are one value.
  mlir::Value gather(View view, llvm::ArrayRef<int64_t> shape);
  mlir::Value broadcast(mlir::Value scalar, llvm::ArrayRef<int64_t> shape) {
    return gather({scalar, getMap(shape.size())}, shape);
  }
  mlir::Value reshape(mlir::Value tensor, llvm::ArrayRef<int64_t> shape);
  /// Sums `source`, times `weight` if it has a tensor, over the last axes of
  /// `domain`, so that `rank` axes remain. If both are secret, the views must
  /// make an operator map.
  mlir::Value contract(View source, View weight, llvm::ArrayRef<int64_t> domain,
                       size_t rank);
  bool isMatmul(View lhs, View rhs, llvm::ArrayRef<int64_t> domain,
                size_t rank);
  /// What `view` shows, and `background` where it points outside its tensor.
  mlir::Value overlay(View view, mlir::Value background);
  /// `tensor` at `offsets` in `background`.
  mlir::Value embed(mlir::Value tensor, llvm::ArrayRef<int64_t> offsets,
                    mlir::Value background);
  mlir::Value pin(mlir::Value tensor, mlir::Attribute layout);
  mlir::Value assume(mlir::Value tensor, material::RangeAttr domain);

  // Tensors of one shape, in Elementwise.cpp.

  mlir::Value add(mlir::Value lhs, mlir::Value rhs);
  mlir::Value subtract(mlir::Value lhs, mlir::Value rhs);
  mlir::Value multiply(mlir::Value lhs, mlir::Value rhs);
  mlir::Value combine(Reduction kind, mlir::Value lhs, mlir::Value rhs);
  mlir::Value select(mlir::Value mask, mlir::Value ifTrue, mlir::Value ifFalse);
  /// Applies the scalar or elementwise `op`. Diagnoses one that has no
  /// encrypted form.
  mlir::FailureOr<mlir::Value> applyElementwise(mlir::Operation *op,
                                                mlir::ValueRange operands);

  /// As `contract`, for a maximum or a minimum. In Tournament.cpp.
  mlir::FailureOr<mlir::Value> findExtremum(Reduction kind, View source,
                                            llvm::ArrayRef<int64_t> domain,
                                            size_t rank);

  /// While set, a linear map of constants gives a constant. Indices need that;
  /// weights are better left small.
  bool foldsMaps = false;

private:
  /// A value that is `lhs <predicate> rhs`.
  struct Comparison {
    mlir::arith::CmpFPredicate predicate;
    mlir::Value lhs, rhs;
  };
  /// A value that is `tensor` at `offsets`, with `filler` around it.
  struct Padding {
    mlir::Value tensor;
    llvm::SmallVector<int64_t> offsets;
    double filler;
  };

  /// Marks `result` secret if one of `operands` is.
  mlir::Value inherit(mlir::Value result, mlir::ValueRange operands);
  template <typename Op, typename... Values>
  mlir::Value emit(Values... operands) {
    return inherit(createOrFold<Op>(operands...), {operands...});
  }
  rotom::LinearMap describe(View source, View weight,
                            llvm::ArrayRef<int64_t> domain, size_t rank);

  mlir::Value scale(mlir::Value tensor, double factor);
  mlir::Value complement(mlir::Value mask);
  mlir::Value compare(Comparison comparison);
  mlir::Value selectExtremum(mlir::Value mask, mlir::Value ifTrue,
                             mlir::Value ifFalse);
  mlir::FailureOr<mlir::Value> power(mlir::Value base, mlir::Value exponent);
  mlir::FailureOr<mlir::Value> applyInteger(mlir::Operation *op,
                                            mlir::ValueRange operands);
  mlir::FailureOr<View> replicateEdges(View padded, const Padding &padding,
                                       llvm::ArrayRef<int64_t> domain,
                                       size_t rank);

  llvm::DenseSet<mlir::Value> secrets;
  llvm::DenseMap<std::tuple<mlir::Value, mlir::AffineMap, mlir::Type>,
                 mlir::Value>
      gathers;
  llvm::DenseMap<mlir::Value, Comparison> comparisons;
  llvm::DenseMap<mlir::Value, Padding> paddings;
  Supports supports;
};

/// Says that `op` has no encrypted form.
mlir::LogicalResult refuse(mlir::Operation *op);

/// Whether `value` loses every maximum or minimum, as `kind` says: it is
/// infinite, or at the end of f32's range.
bool isNeutral(Reduction kind, double value);

/// Replaces each softmax that `block` spells out with a `rotom.softmax`. In
/// Softmax.cpp.
void recognizeSoftmax(mlir::Block &block);

} // namespace fhelium

#endif // FHELIUM_LIB_CONVERSION_LINALGTOROTOM_NORMALFORM_H
