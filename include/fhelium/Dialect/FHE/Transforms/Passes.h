//===- Passes.h - Passes of the fhe dialect ---------------------*- C++ -*-===//

#ifndef FHELIUM_DIALECT_FHE_TRANSFORMS_PASSES_H
#define FHELIUM_DIALECT_FHE_TRANSFORMS_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace fhelium::fhe {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "fhelium/Dialect/FHE/Transforms/Passes.h.inc"

} // namespace fhelium::fhe

#endif // FHELIUM_DIALECT_FHE_TRANSFORMS_PASSES_H
