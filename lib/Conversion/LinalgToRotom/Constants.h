//===- Constants.h - Data that is known while compiling ---------*- C++ -*-===//
//
// Every constant is held as a tensor of f64, also one of integers or of i1.
//
//===----------------------------------------------------------------------===//

#ifndef FHELIUM_LIB_CONVERSION_LINALGTOROTOM_CONSTANTS_H
#define FHELIUM_LIB_CONVERSION_LINALGTOROTOM_CONSTANTS_H

#include "fhelium/Dialect/Rotom/IR/Rotom.h"

namespace fhelium {

/// The elements of `tensor` if it is a constant, or null.
mlir::DenseElementsAttr getElements(mlir::Value tensor);
/// The number in every element of `tensor`, if it is such a constant.
std::optional<double> getSplatValue(mlir::Value tensor);

/// Reads the value of an `arith.constant` whose type is supported.
mlir::FailureOr<mlir::DenseElementsAttr> readConstant(mlir::TypedAttr value,
                                                      mlir::Location loc);

/// What the elementwise `op` gives for `operands`, computed in its own types.
/// Null if it does not fold.
mlir::DenseElementsAttr
foldElementwise(mlir::Operation *op,
                llvm::ArrayRef<mlir::DenseElementsAttr> operands);
/// The same for a linear map. `weight` may be null.
mlir::DenseElementsAttr foldLinear(const rotom::LinearMap &map,
                                   mlir::DenseElementsAttr source,
                                   mlir::DenseElementsAttr weight);

} // namespace fhelium

#endif // FHELIUM_LIB_CONVERSION_LINALGTOROTOM_CONSTANTS_H
