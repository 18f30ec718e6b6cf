//===- Passes.td - Passes of the rotom dialect -------------*- tablegen -*-===//

#ifndef FHELIUM_DIALECT_ROTOM_TRANSFORMS_PASSES_TD
#define FHELIUM_DIALECT_ROTOM_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

def FoldScalars : Pass<"rotom-fold-scalars", "::mlir::ModuleOp"> {
  let summary = "Move constant factors into neighbouring weights";
  let description = [{
    A fractional factor costs a level of its own. One that is applied just before
    or after a weighted `rotom.linear` multiplies the weight instead, at no cost.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def AssignLayouts : Pass<"rotom-assign-layouts", "::mlir::ModuleOp"> {
  let summary = "Give every secret tensor a layout";
  let description = [{
    Values that meet in elementwise ops share a layout. Each such group has
    candidates: dense layouts in the axis orders that its linear maps favour and,
    for inputs, layouts whose copies are rolled against each other, which divides
    the number of diagonals. The pass keeps improving one group at a time, by the
    estimated time of the slot maps that the lowering will emit. Public operands
    are packed where they are used.
  }];
  let options = [
    Option<"slots", "slots", "int64_t", "4096", "Slots per ciphertext">
  ];
  let dependentDialects = ["::fhelium::rotom::RotomDialect"];
}

#endif // FHELIUM_DIALECT_ROTOM_TRANSFORMS_PASSES_TD
