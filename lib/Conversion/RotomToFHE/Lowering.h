//===- Lowering.h - From packed tensors to parameters -----------*- C++ -*-===//

#ifndef FHELIUM_LIB_CONVERSION_ROTOMTOFHE_LOWERING_H
#define FHELIUM_LIB_CONVERSION_ROTOMTOFHE_LOWERING_H

#include "fhelium/Dialect/FHE/Transforms/Passes.h"

namespace fhelium {

/// The passes from packed tensors to ciphertexts with parameters.
void addRotomToFHE(mlir::OpPassManager &passes,
                   const fhe::SelectParametersOptions &selection,
                   bool explains = false);

} // namespace fhelium

#endif // FHELIUM_LIB_CONVERSION_ROTOMTOFHE_LOWERING_H
