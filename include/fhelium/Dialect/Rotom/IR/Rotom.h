//===- Rotom.h - The rotom dialect ------------------------------*- C++ -*-===//

#ifndef FHELIUM_DIALECT_ROTOM_IR_ROTOM_H
#define FHELIUM_DIALECT_ROTOM_IR_ROTOM_H

#include "fhelium/Dialect/Material/IR/Material.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/TensorEncoding.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"

namespace fhelium::rotom {

/// On an argument, a result or an op: pins the layout of that value.
constexpr llvm::StringLiteral kLayoutName = "rotom.layout";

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

  bool operator==(RollArgument other) const {
    return encode() == other.encode();
  }

  bool isAxis;
  int64_t index;
};

struct Roll {
  bool operator==(Roll other) const {
    return from == other.from && by == other.by;
  }

  RollArgument from, by;
};

/// What a `rotom.linear` computes, apart from its operands' values.
struct LinearMap {
  static LinearMap getIdentity(mlir::RankedTensorType source,
                               mlir::RankedTensorType result);

  /// The sizes of the loops: the result's axes, and then the reduction's.
  llvm::SmallVector<int64_t> getDomain() const;
  /// Whether at most the layout changes.
  bool isConversion() const;
  mlir::LogicalResult
  verify(llvm::function_ref<mlir::InFlightDiagnostic()> emitError) const;

  mlir::RankedTensorType source, result;
  mlir::AffineMap sourceMap;
  /// Both are null if every coefficient is 1.
  mlir::RankedTensorType weight;
  mlir::AffineMap weightMap;
  llvm::SmallVector<int64_t> reduction;
};

/// Whether `map` surely sends all indices below `domain` to ones below `shape`.
bool staysInside(mlir::AffineMap map, llvm::ArrayRef<int64_t> domain,
                 llvm::ArrayRef<int64_t> shape);
/// Composing a long chain of reshapes would grow a map exponentially.
bool isCompact(mlir::AffineMap map);

} // namespace fhelium::rotom

#include "fhelium/Dialect/Rotom/IR/RotomDialect.h.inc"
#define GET_ATTRDEF_CLASSES
#include "fhelium/Dialect/Rotom/IR/RotomAttrs.h.inc"

namespace fhelium::rotom {

/// The layout of a packed tensor type, or null.
LayoutAttr getLayout(mlir::Type type);

/// Whether `argument` of a function is marked `secret.secret`.
bool isSecretArgument(mlir::BlockArgument argument);
LayoutAttr getPinnedLayout(mlir::BlockArgument argument);
/// Every pin of a function in normal form.
llvm::SmallVector<std::pair<mlir::Location, LayoutAttr>>
findPins(mlir::Operation *function);

/// Whether the two have the same pieces, in any order, but other rolls.
/// Replication aside, since that of ciphertexts is free.
bool isRollOf(LayoutAttr from, LayoutAttr to);

} // namespace fhelium::rotom

#define GET_OP_CLASSES
#include "fhelium/Dialect/Rotom/IR/RotomOps.h.inc"

namespace fhelium::rotom {

/// The op for `map`. `weight` may be null.
LinearOp createLinear(mlir::ImplicitLocOpBuilder &builder, const LinearMap &map,
                      mlir::Value source, mlir::Value weight);
MatmulOp createMatmul(mlir::ImplicitLocOpBuilder &builder, const LinearMap &map,
                      mlir::Value lhs, mlir::Value rhs);

} // namespace fhelium::rotom

#endif // FHELIUM_DIALECT_ROTOM_IR_ROTOM_H
