//===- KernelLowering.cpp - From kernels to the LLVM dialect --------------===//

#include "fhelium/Target/Kernels.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Transforms/DialectConversion.h"

using namespace mlir;

namespace {
struct ConvertKernelsToLLVM
    : PassWrapper<ConvertKernelsToLLVM, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ConvertKernelsToLLVM)

  StringRef getArgument() const override { return "convert-kernels-to-llvm"; }

  void getDependentDialects(DialectRegistry &registry) const override {
    registry
        .insert<cf::ControlFlowDialect, LLVM::LLVMDialect, NVVM::NVVMDialect>();
  }

  void runOnOperation() override {
    LLVMTypeConverter types(&getContext());
    RewritePatternSet patterns(&getContext());
    populateSCFToControlFlowConversionPatterns(patterns);
    arith::populateArithToLLVMConversionPatterns(types, patterns);
    cf::populateControlFlowToLLVMConversionPatterns(types, patterns);
    populateFuncToLLVMConversionPatterns(types, patterns);
    populateVectorToLLVMConversionPatterns(types, patterns);
    LLVMConversionTarget target(getContext());
    target.addLegalOp<ModuleOp>();
    if (isa<gpu::GPUModuleOp>(getOperation())) {
      configureGpuToNVVMTypeConverter(types);
      configureGpuToNVVMConversionLegality(target);
      // PTX has these as instructions, so they need no call of libdevice.
      target.addLegalOp<LLVM::FMAOp, LLVM::RoundEvenOp>();
      populateFinalizeMemRefToLLVMConversionPatterns(types, patterns);
      populateGpuToNVVMConversionPatterns(types, patterns);
    }
    if (failed(
            applyFullConversion(getOperation(), target, std::move(patterns))))
      signalPassFailure();
  }
};
} // namespace

void fhelium::buildKernelLowering(OpPassManager &passes) {
  passes.addPass(std::make_unique<ConvertKernelsToLLVM>());
  passes.addPass(createReconcileUnrealizedCastsPass());
}
