//===- Passes.td - Passes of the rns dialect ---------------*- tablegen -*-===//

#ifndef FHELIUM_DIALECT_RNS_TRANSFORMS_PASSES_TD
#define FHELIUM_DIALECT_RNS_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

def PlanLaunches : Pass<"rns-plan-launches", "::mlir::ModuleOp"> {
  let summary = "Turn polynomial ops into kernels and a plan that calls them";
  let description = [{
    Splits every op into limbs, drops those that nothing reads, and schedules the
    rest as launches of tasks. A task follows one prime through as many ops as it
    can, so its data stays in cache, and pointwise ops fuse into sums of products.
    Limbs share memory by liveness. Results become trailing arguments, and the
    generated kernels go into the nested module `@kernels`. A `material.invoke` or
    an `rns.sample` stays, between the launches before it and those after.

    For a GPU, every call that can run at one time does, in one `rns.batch` for
    each kernel. A transform is two calls, of which the first computes the sum that
    it reads, such as a base conversion, and the second the sum that reads it, such
    as the end of a ModDown.
  }];
  let options = [
    Option<"isa", "isa", "std::string", [{"host"}],
           "Instruction set: host, avx512-ifma, avx512, avx2, neon, scalar, cuda or cuda-integer">
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::gpu::GPUDialect",
    "::mlir::LLVM::LLVMDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect", "::mlir::vector::VectorDialect"
  ];
}

#endif // FHELIUM_DIALECT_RNS_TRANSFORMS_PASSES_TD
