//===- Passes.td - Passes of the fhe dialect ---------------*- tablegen -*-===//

#ifndef FHELIUM_DIALECT_FHE_TRANSFORMS_PASSES_TD
#define FHELIUM_DIALECT_FHE_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

def ExpandSeries : Pass<"fhe-expand-series", "::mlir::ModuleOp"> {
  let summary = "Turn each Chebyshev series into products and sums";
  let description = [{
    A series of degree below 2^d takes d levels, which is the least possible, and
    about twice the root of its degree in products. Zero coefficients cost nothing,
    and series of one value share its Chebyshev terms.
  }];
}

def PlaceLevels : Pass<"fhe-place-levels", "::mlir::ModuleOp"> {
  let summary = "Assign levels, and insert rescales and relinearisations";
  let description = [{
    Every op runs at the lowest level that its users allow. Products are summed
    before they are relinearised and rescaled. With `levels`, inputs instead
    arrive at the top of a chain of that length and results keep what is left.
  }];
  let options = [
    Option<"levels", "levels", "int64_t", "0",
           "Length of a fixed chain, base included; 0 for the shortest">
  ];
}

defvar ToleranceOption = Option<"tolerance", "tolerance", "double", "1e-3",
    "Largest error, relative to each result's largest magnitude">;

def SelectParameters : Pass<"fhe-select-parameters", "::mlir::ModuleOp"> {
  let summary = "Choose the ring, the primes, the scales and the digits";
  let description = [{
    Finds the parameters of least estimated time that meet the tolerance, leave
    room for the results and are secure. Among equally fast ones it takes the
    most precise. A module that has `fhe.parameters` keeps them.
  }];
  let options = [
    ToleranceOption,
    Option<"logDegree", "log-n", "int64_t", "0",
           "log2 of the ring degree; 0 to choose">,
    ListOption<"qBits", "q-bits", "int64_t",
               "Bits of each level of a fixed chain, base first">,
    ListOption<"pBits", "p-bits", "int64_t", "Bits of fixed special primes">,
    Option<"insecure", "insecure", "bool", "false",
           "Ignore the security table, for tests on small rings">
  ];
}

def AssignScales : Pass<"fhe-assign-scales", "::mlir::ModuleOp"> {
  let summary = "Put exact scales into the types, and check the error budget";
  let description = [{
    Also records `fhe.precision` on each result and `fhe.statistics` on the
    module. It fails if the module's parameters cannot meet the tolerance or hold
    a result.
  }];
  let options = [
    ToleranceOption,
    Option<"slack", "slack", "double", "1",
           "How many times its share of the tolerance the noise may take">,
    Option<"explain", "explain", "bool", "false",
           "Give each op its share of the results' noise, as fhe.noise">
  ];
}

#endif // FHELIUM_DIALECT_FHE_TRANSFORMS_PASSES_TD
