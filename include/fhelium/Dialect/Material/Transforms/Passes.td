//===- Passes.td - Passes of the material dialect ----------*- tablegen -*-===//

#ifndef FHELIUM_DIALECT_MATERIAL_TRANSFORMS_PASSES_TD
#define FHELIUM_DIALECT_MATERIAL_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

def ResolveTensorPlaceholders
    : Pass<"resolve-tensor-placeholders", "::mlir::ModuleOp"> {
  let summary = "Put what is known of the bound Tensors into their types";
  let description = [{
    The fact `material.bound` on a declaration gives the shape and the storage of
    its binding; `ResolveTensorPlaceholdersPass` in Python writes it from the
    current bindings. Open sizes are filled in, on references too, and the storage
    becomes what linking holds the Tensor to. A declaration without the fact is
    left without a storage. The pass makes no key and asks no provider.
  }];
}

#endif // FHELIUM_DIALECT_MATERIAL_TRANSFORMS_PASSES_TD
