//===- Passes.td - Passes of the rotom dialect -------------*- tablegen -*-===//

#ifndef FHELIUM_DIALECT_ROTOM_TRANSFORMS_PASSES_TD
#define FHELIUM_DIALECT_ROTOM_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

def FuseFunctions : Pass<"rotom-fuse-functions", "::mlir::ModuleOp"> {
  let summary = "Make one function of each chain of elementwise ops on one value";
  let description = [{
    A chain that is not a polynomial becomes a `rotom.function`, with the sums and
    products that follow it. Those that come before its first such op stay outside,
    where they are exact. A `rotom.assume` becomes the function's domain.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::fhelium::rotom::RotomDialect"];
}

def ExpandSoftmax : Pass<"rotom-expand-softmax", "::mlir::ModuleOp"> {
  let summary = "Write each softmax with exponentials, sums and reciprocals";
  let description = [{
    The mean is subtracted, and not the maximum, which would take dozens of levels.
    Where the values lie far apart they are divided by 2^k first. Squaring and
    normalising k times then undoes that, and every divisor stays in a narrow range.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::math::MathDialect"];
}

def Approximate : Pass<"rotom-approximate", "::mlir::ModuleOp"> {
  let summary = "Give each function of a secret a domain and a polynomial";
  let description = [{
    The domain is what bounds prove, cut down to the op's `domain` or else to its
    calibration with a margin. One that is cut down is guarded. The functions share
    70% of the tolerance, by their `sensitivity` or else by bounds. Each gets the
    polynomial of least estimated time that keeps to its share:

    | Method | For |
    |---|---|
    | One minimax series | Any function |
    | Composed sign polynomials, and a series for what is left | Functions with corners |
    | An iteration | Reciprocals, square roots and their reciprocals |
  }];
  let options = [
    Option<"tolerance", "tolerance", "double", "1e-3", "Largest relative error">
  ];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::fhelium::fhe::FHEDialect"];
}

def CheckDomains : Pass<"rotom-check-domains", "::mlir::ModuleOp"> {
  let summary = "Check that bounds still prove each domain that is not guarded";
  let description = [{
    It changes no value. Run it when the facts change, as they do with a weight.
  }];
}

def FoldScalars : Pass<"rotom-fold-scalars", "::mlir::ModuleOp"> {
  let summary = "Move constant factors into neighbouring weights";
  let description = [{
    A fractional factor costs a level of its own. One that is applied just before
    or after a weighted `rotom.linear` multiplies the weight instead, at no cost. On
    the way there it moves up through biases, sums and other factors.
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
