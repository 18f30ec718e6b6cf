//===- Rotom.h - The rotom dialect ------------------------------*- C++ -*-===//

#ifndef FHELIUM_DIALECT_ROTOM_IR_ROTOM_H
#define FHELIUM_DIALECT_ROTOM_IR_ROTOM_H

#include "fhelium/Dialect/Material/IR/Material.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/TensorEncoding.h"

namespace fhelium::rotom {

/// Limits on a program, so that an absurd one is refused at once.
constexpr int64_t kMaxElements = 1 << 26; ///< Of a tensor, or of its slots.
constexpr int64_t kMaxTerms = 1 << 28;    ///< Products in one linear map.

/// The product of the positive `sizes`, or nothing if it exceeds `limit`.
std::optional<int64_t> multiplyUpTo(llvm::ArrayRef<int64_t> sizes,
                                    int64_t limit);

/// One side of a roll: a piece, by its position, or a whole tensor axis.
struct RollArgument {
  static RollArgument decode(int64_t stored) {
    return {stored < 0, stored < 0 ? -(stored + 1) : stored};
  }
  int64_t encode() const { return isAxis ? -index - 1 : index; }

  bool isAxis;
  int64_t index;
};

struct Roll {
  RollArgument from, by;
};

/// What a `rotom.linear` computes, apart from its operands' values.
struct LinearMap {
  mlir::LogicalResult
  verify(llvm::function_ref<mlir::InFlightDiagnostic()> emitError) const;

  mlir::RankedTensorType source, result;
  mlir::AffineMap sourceMap;
  /// Both are null if every coefficient is 1.
  mlir::RankedTensorType weight;
  mlir::AffineMap weightMap;
  llvm::ArrayRef<int64_t> reduction;
};

} // namespace fhelium::rotom

#include "fhelium/Dialect/Rotom/IR/RotomDialect.h.inc"
#define GET_ATTRDEF_CLASSES
#include "fhelium/Dialect/Rotom/IR/RotomAttrs.h.inc"

namespace fhelium::rotom {

/// The layout of a packed tensor type, or null.
LayoutAttr getLayout(mlir::Type type);

/// Whether `argument` of a function is marked `secret.secret`.
bool isSecretArgument(mlir::BlockArgument argument);

} // namespace fhelium::rotom

#define GET_OP_CLASSES
#include "fhelium/Dialect/Rotom/IR/RotomOps.h.inc"

#endif // FHELIUM_DIALECT_ROTOM_IR_ROTOM_H
