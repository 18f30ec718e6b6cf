//===- EmitPtx.cpp - Put the PTX of the kernels into the module -----------===//

#include "fhelium/Conversion/Passes.h"
#include "fhelium/Target/Kernels.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

namespace fhelium {
#define GEN_PASS_DEF_EMITPTX
#include "fhelium/Conversion/Passes.h.inc"
} // namespace fhelium

using namespace mlir;
using namespace fhelium;

static LogicalResult emitPtx(ModuleOp module) {
  auto candidates = module.getOps<gpu::GPUModuleOp>();
  if (!llvm::hasSingleElement(candidates) ||
      !(*candidates.begin()).getOps<gpu::GPUFuncOp>().empty())
    return emitError(module.getLoc())
           << "there are no kernels in NVVM; run --fhelium-to-nvvm on a "
              "program that is not yet planned for a CPU";
  if (!module.getOps<gpu::BinaryOp>().empty())
    return success();
  FailureOr<std::string> ptx = translateToPtx(*candidates.begin());
  if (failed(ptx))
    return failure();
  ImplicitLocOpBuilder builder(module.getLoc(), module.getContext());
  Attribute object = gpu::ObjectAttr::get(
      NVVM::NVVMTargetAttr::get(module.getContext(), 2, "nvptx64-nvidia-cuda",
                                kOldestChip),
      gpu::CompilationTarget::Assembly, builder.getStringAttr(*ptx));
  SymbolTable(module).insert(gpu::BinaryOp::create(
      builder, "ptx", /*offloadingHandler=*/nullptr, ArrayRef(object)));
  return success();
}

namespace {
struct EmitPtx : fhelium::impl::EmitPtxBase<EmitPtx> {
  void runOnOperation() override {
    if (failed(emitPtx(getOperation())))
      signalPassFailure();
  }
};
} // namespace
