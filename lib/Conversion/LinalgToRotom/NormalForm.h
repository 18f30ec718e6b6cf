//===- NormalForm.h - Building programs in normal form ----------*- C++ -*-===//

#ifndef FHELIUM_LIB_CONVERSION_LINALGTOROTOM_NORMALFORM_H
#define FHELIUM_LIB_CONVERSION_LINALGTOROTOM_NORMALFORM_H

#include "fhelium/Dialect/Rotom/IR/Rotom.h"

namespace fhelium {

/// A tensor as an iteration space sees it.
struct View {
  mlir::Value tensor;
  mlir::AffineMap map;
};

/// Emits `rotom.linear` and elementwise `arith` ops on f64 tensors, and tracks
/// which of them are secret. A scalar is a tensor of rank 0.
class NormalFormBuilder : public mlir::ImplicitLocOpBuilder {
public:
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;

  void markSecret(mlir::Value value) { secrets.insert(value); }
  bool isSecret(mlir::Value value) const { return secrets.contains(value); }

  mlir::RankedTensorType getTensorType(llvm::ArrayRef<int64_t> shape) {
    return mlir::RankedTensorType::get(shape, getF64Type());
  }
  mlir::Value splat(llvm::ArrayRef<int64_t> shape, double value);
  mlir::Value add(mlir::Value lhs, mlir::Value rhs);
  mlir::Value multiply(mlir::Value lhs, mlir::Value rhs);

  /// The tensor of `shape` that `view` shows.
  mlir::Value gather(View view, llvm::ArrayRef<int64_t> shape);
  mlir::Value reshape(mlir::Value tensor, llvm::ArrayRef<int64_t> shape);
  /// Sums `source`, times `weight` if it has a tensor, over the last axes of
  /// `domain`, so that `rank` axes remain. If both are secret, the views must
  /// make an operator map.
  mlir::Value contract(View source, View weight, llvm::ArrayRef<int64_t> domain,
                       size_t rank);

  bool isMatmul(View lhs, View rhs, llvm::ArrayRef<int64_t> domain,
                size_t rank);
  /// A tensor of `shape` with `tensor` at `offsets`, and `background` around
  /// it.
  mlir::Value embed(mlir::Value tensor, llvm::ArrayRef<int64_t> offsets,
                    llvm::ArrayRef<int64_t> shape, mlir::Value background);
  mlir::Value pin(mlir::Value tensor, mlir::Attribute layout);

  /// Applies the scalar or elementwise `op` to whole tensors of one shape.
  /// Diagnoses an op that has no encrypted form.
  mlir::FailureOr<mlir::Value> applyElementwise(mlir::Operation *op,
                                                mlir::ValueRange operands);

private:
  template <typename Op>
  mlir::Value binary(mlir::Value lhs, mlir::Value rhs);
  rotom::LinearMap getMap(View source, View weight,
                          llvm::ArrayRef<int64_t> domain, size_t rank);
  mlir::Value power(mlir::Value base, int64_t exponent);

  llvm::DenseSet<mlir::Value> secrets;
};

/// The number in every element of `tensor`, if it is such a constant.
std::optional<double> getSplatValue(mlir::Value tensor);

} // namespace fhelium

#endif // FHELIUM_LIB_CONVERSION_LINALGTOROTOM_NORMALFORM_H
