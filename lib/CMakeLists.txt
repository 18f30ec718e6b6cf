file(GLOB_RECURSE compiler_sources CONFIGURE_DEPENDS
  Support/*.cpp Dialect/*.cpp Conversion/*.cpp Target/*.cpp Runtime/*.cpp)
add_library(FheliumCompiler STATIC ${compiler_sources})
add_dependencies(FheliumCompiler FheliumHeaders)
target_compile_options(FheliumCompiler PRIVATE -Wall -fno-exceptions)
if(NOT LLVM_ENABLE_RTTI)
  target_compile_options(FheliumCompiler PRIVATE -fno-rtti)
endif()
target_precompile_headers(FheliumCompiler PRIVATE
  <mlir/Dialect/Arith/IR/Arith.h>
  <mlir/Dialect/Func/IR/FuncOps.h>
  <mlir/IR/DialectImplementation.h>
  <mlir/IR/Matchers.h>
  <mlir/IR/PatternMatch.h>
  <mlir/Pass/PassManager.h>)
llvm_map_components_to_libnames(jit_components orcjit native NVPTX)
if(LLVM_LINK_LLVM_DYLIB)
  set(jit_components LLVM)
endif()
target_link_libraries(FheliumCompiler PUBLIC
  MLIRAffineDialect
  MLIRArithToLLVM
  MLIRBuiltinToLLVMIRTranslation
  MLIRControlFlowToLLVM
  MLIRFuncToLLVM
  MLIRGPUToNVVMTransforms
  MLIRLinalgDialect
  MLIRLLVMToLLVMIRTranslation
  MLIRMathDialect
  MLIRMemRefToLLVM
  MLIRNVVMToLLVMIRTranslation
  MLIROptLib
  MLIRReconcileUnrealizedCasts
  MLIRSCFToControlFlow
  MLIRTensorInferTypeOpInterfaceImpl
  MLIRTransforms
  MLIRVectorToLLVM
  OpenMP::OpenMP_CXX
  ${jit_components})

add_subdirectory(CAPI)
