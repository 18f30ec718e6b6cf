//===- SelectSlots.h - Layouts and the ring, chosen together ----*- C++ -*-===//

#ifndef FHELIUM_LIB_CONVERSION_SELECTSLOTS_H
#define FHELIUM_LIB_CONVERSION_SELECTSLOTS_H

#include "fhelium/Dialect/FHE/Transforms/Passes.h"
#include "fhelium/Dialect/Rotom/Transforms/Passes.h"

namespace fhelium {

/// The passes from packed tensors to ciphertexts with parameters.
void addRotomToFHE(mlir::OpPassManager &passes,
                   const fhe::SelectParametersOptions &selection);

/// Assigns layouts. Unless `layouts`, a pin or a fixed ring gives the slots, it
/// does so for each ring in turn, tries the rest of the way to parameters, and
/// keeps the fastest.
std::unique_ptr<mlir::Pass>
createSelectSlots(rotom::AssignLayoutsOptions layouts,
                  fhe::SelectParametersOptions selection);

} // namespace fhelium

#endif // FHELIUM_LIB_CONVERSION_SELECTSLOTS_H
