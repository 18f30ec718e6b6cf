//===- Passes.h - Conversions between levels --------------------*- C++ -*-===//

#ifndef FHELIUM_CONVERSION_PASSES_H
#define FHELIUM_CONVERSION_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace fhelium {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "fhelium/Conversion/Passes.h.inc"

} // namespace fhelium

#endif // FHELIUM_CONVERSION_PASSES_H
