//===- Passes.td - Conversions between levels --------------*- tablegen -*-===//

#ifndef FHELIUM_CONVERSION_PASSES_TD
#define FHELIUM_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

def ConvertLinalgToRotom : Pass<"convert-linalg-to-rotom", "::mlir::ModuleOp"> {
  let summary = "Bring a tensor program to its normal form";
  let description = [{
    Calls are inlined, loops become ops on whole tensors or are unrolled, and integers
    are resolved. What remains works on f64 tensors without layouts:

    - `rotom.linear`, `rotom.matmul`, pins, and `arith` addition, subtraction and
      multiplication;
    - the unary ops of `math`, 1 / x, and a power, a maximum or a minimum with one
      constant;
    - a comparison with one constant, cast to 0 and 1;
    - `rotom.softmax`, and `rotom.assume` for `domain_lower` and `domain_upper`.

    The maximum of two tensors is (a + b) / 2 + |a - b| / 2, and that of a window is a
    tournament of those. Public argument i becomes the material `@arg<i>`. A reshape of
    an input or a result is left to the client. Any op that has no encrypted form is
    diagnosed.
  }];
  let dependentDialects = [
    "::fhelium::rotom::RotomDialect", "::mlir::arith::ArithDialect",
    "::mlir::math::MathDialect"
  ];
}

def SelectSlots : Pass<"fhelium-select-slots", "::mlir::ModuleOp"> {
  let summary = "Choose the layouts and the ring together";
  let description = [{
    Runs `--rotom-assign-layouts`. Unless an option or a pin gives the slots, it
    does so for each ring in turn, tries the rest of the way to parameters, and
    keeps the fastest. The other options are those of `--fhe-select-parameters`.
  }];
  let options = [
    Option<"slots", "slots", "int64_t", "0", "Slots per ciphertext; 0 to choose">,
    Option<"remarks", "remarks", "bool", "false",
           "Say what each op costs, and why each layout won">,
    Option<"tolerance", "tolerance", "double", "1e-3", "Largest relative error">,
    Option<"logDegree", "log-n", "int64_t", "0", "log2 of the ring degree">,
    ListOption<"qBits", "q-bits", "int64_t", "Bits of each level of a fixed chain">,
    ListOption<"pBits", "p-bits", "int64_t", "Bits of fixed special primes">,
    Option<"insecure", "insecure", "bool", "false", "Ignore the security table">
  ];
  let dependentDialects = [
    "::fhelium::fhe::FHEDialect", "::fhelium::rotom::RotomDialect",
    "::mlir::arith::ArithDialect"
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
    that division merges with a rescale. An op hands its NTT schedule and tables
    down to the transforms that it contains; a division that waited takes those of
    the op that performs it, if that has any. Public computation moves to the
    private function `@prepare`.
  }];
  let options = [
    Option<"stochasticRounding", "stochastic-rounding", "bool", "false",
           "Encode public data with stochastic rounding, afresh on every call">
  ];
  let dependentDialects = ["::fhelium::rns::RNSDialect"];
}

def PrepareOperationOperands
    : Pass<"prepare-operation-operands", "::mlir::ModuleOp"> {
  let summary = "Give each op the materials and handles that it lacks";
  let description = [{
    Operands that are there stay, as do all symbols and assignments. Equal needs
    share one described material.

    | Op | Operands |
    |---|---|
    | A whole key switch | Each key, at the highest level that uses it, and as for a transform |
    | `fhe.rescale`, `rns.ntt`, `rns.intt` | The RNS parameters, and the tables of its schedule |
    | `rns.convert` | Its ModUp or ModDown table |
    | `rns.permute` | Its permutation |
    | `fhe.encode` | The codec tables and, if it is stochastic, the rounding state |
    | An op with `material.implementation` | Its `material.needs`. It becomes a `material.invoke` |

    An op defers, wholly or in part, while the parameters, its schedule or its
    `material.needs` are unknown. A later run completes it.
  }];
  let options = [
    Option<"remarks", "remarks", "bool", "false", "Say why each op defers">
  ];
  let dependentDialects = ["::fhelium::fhe::FHEDialect", "::fhelium::rns::RNSDialect"];
}

def SelectNttImplementations
    : Pass<"select-ntt-implementations", "::mlir::ModuleOp"> {
  let summary = "Choose each missing NTT schedule, and declare its tables";
  let description = [{
    The choice is the fastest for the ring, by `rns.profile` or the built-in
    profile, among the schedules that meet the op's own `rns.schedule` (or else the
    options) and that read the tables which the op already has. If none does, the
    pass fails: it never replaces a table.
  }];
  let options = [
    Option<"family", "family", "std::string", "",
           "prepared, compact, radix or indexed; by default any">,
    Option<"width", "width", "int64_t", "0", "The group width or radix; 0 for any">
  ];
  let dependentDialects = ["::fhelium::fhe::FHEDialect", "::fhelium::rns::RNSDialect"];
}

def UseGpuProfile : Pass<"fhelium-use-gpu-profile", "::mlir::ModuleOp"> {
  let summary = "Make the cost model and NTT selection aim at a GPU";
  let description = [{
    Writes `fhe.profile` and `rns.profile` for an H100, unless the module has its
    own. The figures are estimates from the chip's published rates.
  }];
  let dependentDialects = ["::fhelium::fhe::FHEDialect", "::fhelium::rns::RNSDialect"];
}

def EmitPtx : Pass<"fhelium-emit-ptx", "::mlir::ModuleOp"> {
  let summary = "Write the PTX of the kernels, once they are in NVVM";
  let description = [{
    It goes into a `gpu.binary` beside them. It is for sm_75, and a driver compiles
    it for any later GPU.
  }];
  let dependentDialects = ["::mlir::gpu::GPUDialect", "::mlir::NVVM::NVVMDialect"];
}

#endif // FHELIUM_CONVERSION_PASSES_TD
