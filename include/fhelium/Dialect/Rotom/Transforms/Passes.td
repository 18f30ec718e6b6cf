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

def ComposeMaps : Pass<"rotom-compose-maps", "::mlir::ModuleOp"> {
  let summary = "Merge adjacent linear maps";
  let description = [{
    Two maps become one where that adds no terms, and their weights are
    multiplied ahead of time. A product with public data counts as a map. A map
    moves up through a bias to meet another, and a slice through any elementwise
    op with one secret operand, so that what it cuts off is never computed. A sum
    of products of two secrets becomes a `rotom.matmul`.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::fhelium::rotom::RotomDialect"];
}

def AssignLayouts : Pass<"rotom-assign-layouts", "::mlir::ModuleOp"> {
  let summary = "Give every secret tensor a layout";
  let description = [{
    Values that meet in elementwise ops share a layout, and each product of two
    secrets has a compute layout. The pass prices candidates for each, by the very
    plans that the lowering will emit, and folds them into one assignment. It then
    makes conversions and rolls explicit, and packs each use of public data.
  }];
  let options = [
    Option<"slots", "slots", "int64_t", "4096", "Slots per ciphertext">,
    Option<"remarks", "remarks", "bool", "false",
           "Say what each op costs, and why each layout won">
  ];
  let dependentDialects = ["::fhelium::fhe::FHEDialect", "::fhelium::rotom::RotomDialect"];
}

#endif // FHELIUM_DIALECT_ROTOM_TRANSFORMS_PASSES_TD
