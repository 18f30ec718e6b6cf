//===- Passes.h - Passes of the material dialect ----------------*- C++ -*-===//

#ifndef FHELIUM_DIALECT_MATERIAL_TRANSFORMS_PASSES_H
#define FHELIUM_DIALECT_MATERIAL_TRANSFORMS_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace fhelium::material {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "fhelium/Dialect/Material/Transforms/Passes.h.inc"

} // namespace fhelium::material

#endif // FHELIUM_DIALECT_MATERIAL_TRANSFORMS_PASSES_H
