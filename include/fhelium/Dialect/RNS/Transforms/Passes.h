//===- Passes.h - Passes of the rns dialect ---------------------*- C++ -*-===//

#ifndef FHELIUM_DIALECT_RNS_TRANSFORMS_PASSES_H
#define FHELIUM_DIALECT_RNS_TRANSFORMS_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace fhelium::rns {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "fhelium/Dialect/RNS/Transforms/Passes.h.inc"

} // namespace fhelium::rns

#endif // FHELIUM_DIALECT_RNS_TRANSFORMS_PASSES_H
