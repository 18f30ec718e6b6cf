//===- Passes.h - Passes of the rotom dialect -------------------*- C++ -*-===//

#ifndef FHELIUM_DIALECT_ROTOM_TRANSFORMS_PASSES_H
#define FHELIUM_DIALECT_ROTOM_TRANSFORMS_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace fhelium::rotom {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "fhelium/Dialect/Rotom/Transforms/Passes.h.inc"

} // namespace fhelium::rotom

#endif // FHELIUM_DIALECT_ROTOM_TRANSFORMS_PASSES_H
