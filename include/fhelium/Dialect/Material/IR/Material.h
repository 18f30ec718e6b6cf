//===- Material.h - The material dialect ------------------------*- C++ -*-===//

#ifndef FHELIUM_DIALECT_MATERIAL_IR_MATERIAL_H
#define FHELIUM_DIALECT_MATERIAL_IR_MATERIAL_H

#include "fhelium/Support/Real.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include <cfloat>

namespace fhelium::material {

/// The syntax and the invariants of a `MaterialUser`'s named operands.
mlir::ParseResult parseMaterials(
    mlir::OpAsmParser &parser,
    llvm::SmallVectorImpl<mlir::OpAsmParser::UnresolvedOperand> &operands,
    llvm::SmallVectorImpl<mlir::Type> &types, mlir::ArrayAttr &names);
void printMaterials(mlir::OpAsmPrinter &printer, mlir::Operation *op,
                    mlir::OperandRange operands, mlir::TypeRange types,
                    mlir::ArrayAttr names);
mlir::LogicalResult verifyMaterials(mlir::Operation *op);

} // namespace fhelium::material

#include "fhelium/Dialect/Material/IR/MaterialDialect.h.inc"
#include "fhelium/Dialect/Material/IR/MaterialInterfaces.h.inc"
#define GET_TYPEDEF_CLASSES
#include "fhelium/Dialect/Material/IR/MaterialTypes.h.inc"
#define GET_ATTRDEF_CLASSES
#include "fhelium/Dialect/Material/IR/MaterialAttrs.h.inc"
#define GET_OP_CLASSES
#include "fhelium/Dialect/Material/IR/MaterialOps.h.inc"

namespace fhelium::material {

constexpr llvm::StringLiteral kRangeName = "material.range";
constexpr llvm::StringLiteral kMagnitudeName = "material.magnitude";
/// On an op: [group, factor]. Noise in its result reaches the program's results
/// at most `factor` times as strongly as noise at the group's end, which is the
/// op of factor 1. It states what bounds that go op by op cannot see.
constexpr llvm::StringLiteral kDampingName = "material.damping";
/// On an op: the name of the implementation that is assigned to it, and the
/// operands which that asks for.
constexpr llvm::StringLiteral kImplementationName = "material.implementation";
constexpr llvm::StringLiteral kNeedsName = "material.needs";
/// On a declaration: the type, with its storage, of the Tensor that is bound.
constexpr llvm::StringLiteral kBoundName = "material.bound";

/// The magnitude fact on the op or function argument that defines `value`.
std::optional<double> getMagnitude(mlir::Value value);
void setMagnitude(mlir::Operation *op, double magnitude);

/// Bounds a value that no op computes: by the elements of a constant, or else
/// by the range of an argument or a material.
/// A constant that is not dense f64 has none.
std::optional<double> getLeafBound(mlir::Value value);

/// Declares a material, ahead of `user`, under `name` or a fresh variant of it.
DeclareOp declare(mlir::SymbolTable &symbols, mlir::Operation *user,
                  const llvm::Twine &name, mlir::Type type,
                  mlir::Attribute description = {});

/// Reads `declaration` at the builder's insertion point.
MaterialRefOp reference(mlir::OpBuilder &builder, mlir::Location loc,
                        DeclareOp declaration);

/// The description of the material that `value` refers to, or null.
mlir::Attribute describe(mlir::Value value,
                         mlir::SymbolTableCollection &symbols);

/// Whether `op` has an implementation, an NTT schedule or materials. A folder
/// that merged it with another op would lose those.
bool isConfigured(mlir::Operation *op);

/// Diagnoses an op whose assigned implementation has not taken it over.
mlir::LogicalResult verifyNoneDeferred(mlir::Block &block);

} // namespace fhelium::material

#endif // FHELIUM_DIALECT_MATERIAL_IR_MATERIAL_H
