//===- Passes.td - Passes of the rns dialect ---------------*- tablegen -*-===//

#ifndef FHELIUM_DIALECT_RNS_TRANSFORMS_PASSES_TD
#define FHELIUM_DIALECT_RNS_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

defvar IsaOption = Option<"isa", "isa", "std::string", [{"host"}],
    "Instruction set: host, avx512-ifma, avx512, avx2, neon or scalar">;

def DeclareTables : Pass<"rns-declare-tables", "::mlir::ModuleOp"> {
  let summary = "Give transforms and automorphisms the tables that they read";
  let description = [{
    Declares each table as a described material, in the encoding that the
    instruction set's kernels want. Tables that are already there stay.
  }];
  let options = [IsaOption];
  let dependentDialects = ["::fhelium::material::MaterialDialect"];
}

def PlanLaunches : Pass<"rns-plan-launches", "::mlir::ModuleOp"> {
  let summary = "Turn polynomial ops into kernels and a plan that calls them";
  let description = [{
    Splits every op into limbs, drops those that nothing reads, and schedules the
    rest as launches of tasks. A task follows one prime through as many ops as it
    can, so its data stays in cache, and pointwise ops fuse into sums of products.
    Limbs share memory by liveness. Results become trailing arguments, and the
    generated kernels go into the nested module `@kernels`.
  }];
  let options = [IsaOption];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::scf::SCFDialect", "::mlir::vector::VectorDialect"
  ];
}

#endif // FHELIUM_DIALECT_RNS_TRANSFORMS_PASSES_TD
