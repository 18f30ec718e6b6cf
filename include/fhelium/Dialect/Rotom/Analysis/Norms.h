//===- Norms.h - Sizes of public data and of linear maps --------*- C++ -*-===//
//
// Each function returns a fact from the IR if there is one, and otherwise a
// sound bound from inline constants and ranges.
//
//===----------------------------------------------------------------------===//

#ifndef FHELIUM_DIALECT_ROTOM_ANALYSIS_NORMS_H
#define FHELIUM_DIALECT_ROTOM_ANALYSIS_NORMS_H

#include "fhelium/Dialect/Rotom/IR/Rotom.h"

namespace fhelium::rotom {

/// Gives the public `op` a magnitude fact, from those of its operands.
mlir::LogicalResult inferMagnitude(mlir::Operation *op);

/// The gain of `map`, unless `fact` has it. A `weight` has a magnitude fact.
material::GainAttr getGain(const LinearMap &map, mlir::Value weight,
                           material::GainAttr fact);

} // namespace fhelium::rotom

#endif // FHELIUM_DIALECT_ROTOM_ANALYSIS_NORMS_H
