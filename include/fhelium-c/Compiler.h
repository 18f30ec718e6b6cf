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

/// The parameters of one of our attributes or types, as a dictionary of
/// attributes. Null for any other.
MLIR_CAPI_EXPORTED MlirAttribute fheliumAttributeGetFields(MlirAttribute attr);
MLIR_CAPI_EXPORTED MlirAttribute fheliumTypeGetFields(MlirType type);

/// The type id of the attribute or type with a name such as "fhe.key", or null.
MLIR_CAPI_EXPORTED MlirTypeID fheliumLookUpTypeID(MlirContext context,
                                                  MlirStringRef name);

/// "tensor", "rotom", "fhe", "rns" or "plan": how far a function is lowered.
MLIR_CAPI_EXPORTED MlirStringRef fheliumGetLevel(MlirOperation function);

/// Yields, in order, each op within `root` that has the name `name`, or a
/// discardable attribute of that name.
MLIR_CAPI_EXPORTED void fheliumFindOps(MlirOperation root, MlirStringRef name,
                                       void (*callback)(MlirOperation op,
                                                        void *userData),
                                       void *userData);

/// The primes of a fixed chain with groups of `bits`, as an array attribute. It
/// is empty if the ring has too few.
MLIR_CAPI_EXPORTED MlirAttribute fheliumGetFixedPrimes(int64_t logDegree,
                                                       MlirAttribute bits);

/// The counts of the plan that converts between two packed tensor types, as a
/// dictionary. Null if the conversion is unlowerable.
MLIR_CAPI_EXPORTED MlirAttribute fheliumEstimateConversionCost(MlirType source,
                                                               MlirType target);

/// Replaces `count` operands of a `rotom.function` by its values or, with
/// `approximate`, by those of its polynomial. Fails on any other op.
MLIR_CAPI_EXPORTED MlirLogicalResult fheliumApplyFunction(MlirOperation op,
                                                          double *values,
                                                          intptr_t count,
                                                          bool approximate);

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
