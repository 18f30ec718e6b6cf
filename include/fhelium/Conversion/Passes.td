//===- Passes.td - Conversions between levels --------------*- tablegen -*-===//

#ifndef FHELIUM_CONVERSION_PASSES_TD
#define FHELIUM_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

def ConvertLinalgToRotom : Pass<"convert-linalg-to-rotom", "::mlir::ModuleOp"> {
  let summary = "Bring a tensor program to its normal form";
  let description = [{
    What remains is `rotom.linear`, `rotom.matmul`, pins and `arith` addition, subtraction and
    multiplication, on f64 tensors without layouts. Public argument i becomes the
    material `@arg<i>`. A reshape of an input or a result is left to the client.
    Any op that has no encrypted form is diagnosed.
  }];
  let dependentDialects = [
    "::fhelium::rotom::RotomDialect", "::mlir::arith::ArithDialect"
  ];
}

def ConvertRotomToFHE : Pass<"convert-rotom-to-fhe", "::mlir::ModuleOp"> {
  let summary = "Lower packed tensors to ciphertexts";
  let description = [{
    A linear map becomes a baby-step/giant-step transform over its non-zero
    diagonals, and then folds and fills. A fold into a gap leaves partial sums
    there. They are masked only before something reads them, or the value leaves.
  }];
  let dependentDialects = ["::fhelium::fhe::FHEDialect", "::mlir::arith::ArithDialect"];
}

def ConvertFHEToRNS : Pass<"convert-fhe-to-rns", "::mlir::ModuleOp"> {
  let summary = "Lower CKKS operations to polynomial arithmetic";
  let description = [{
    Key switching is hybrid. Rotations of one value share its decomposition,
    results stay over the special primes until something needs them lowered, and
    that division merges with a rescale. Each key is declared at the highest level
    that uses it. Public computation moves to the private function `@prepare`.
  }];
  let dependentDialects = ["::fhelium::rns::RNSDialect"];
}

#endif // FHELIUM_CONVERSION_PASSES_TD
