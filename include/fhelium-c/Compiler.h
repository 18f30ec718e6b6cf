//===- Compiler.h - C interface to the compiler -------------------*- C -*-===//

#ifndef FHELIUM_C_COMPILER_H
#define FHELIUM_C_COMPILER_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

MLIR_CAPI_EXPORTED void fheliumRegisterDialects(MlirDialectRegistry registry);
MLIR_CAPI_EXPORTED void fheliumRegisterPasses(void);
MLIR_CAPI_EXPORTED int fheliumOptMain(int argc, char **argv);

/// The parameters of one of our attributes or types, as a dictionary of builtin
/// attributes. Null for any other.
MLIR_CAPI_EXPORTED MlirAttribute fheliumAttributeGetFields(MlirAttribute attr);
MLIR_CAPI_EXPORTED MlirAttribute fheliumTypeGetFields(MlirType type);

/// The counts of the plan that converts between two packed tensor types, as a
/// dictionary. Null if the conversion is unlowerable.
MLIR_CAPI_EXPORTED MlirAttribute fheliumEstimateConversionCost(MlirType source,
                                                               MlirType target);

/// Receives an array that lives only during the call.
typedef void (*FheliumIndicesCallback)(const int32_t *indices, intptr_t count,
                                       void *userData);

/// Yields the row-major index of the element in each slot, over one period of
/// each ciphertext, of a tensor of type
/// `packed`, or -1 for zero. Fails if the type has no layout.
MLIR_CAPI_EXPORTED MlirLogicalResult fheliumGetSlotTable(
    MlirType packed, FheliumIndicesCallback callback, void *userData);

/// Yields, for each term of a `rotom.diagonals`, its row-major position in the
/// result and then its index in the weight. Fails if the op's result does not
/// match its map.
MLIR_CAPI_EXPORTED MlirLogicalResult fheliumGetDiagonalTerms(
    MlirOperation op, FheliumIndicesCallback callback, void *userData);

#ifdef __cplusplus
}
#endif

#endif // FHELIUM_C_COMPILER_H
