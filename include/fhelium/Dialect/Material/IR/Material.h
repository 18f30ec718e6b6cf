//===- Material.h - The material dialect ------------------------*- C++ -*-===//

#ifndef FHELIUM_DIALECT_MATERIAL_IR_MATERIAL_H
#define FHELIUM_DIALECT_MATERIAL_IR_MATERIAL_H

#include "fhelium/Support/Real.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include <cfloat>

#include "fhelium/Dialect/Material/IR/MaterialDialect.h.inc"
#define GET_ATTRDEF_CLASSES
#include "fhelium/Dialect/Material/IR/MaterialAttrs.h.inc"
#define GET_OP_CLASSES
#include "fhelium/Dialect/Material/IR/MaterialOps.h.inc"

namespace fhelium::material {

constexpr llvm::StringLiteral kRangeName = "material.range";
constexpr llvm::StringLiteral kMagnitudeName = "material.magnitude";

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

} // namespace fhelium::material

#endif // FHELIUM_DIALECT_MATERIAL_IR_MATERIAL_H
