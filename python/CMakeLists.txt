# Builds fhelium.mlir: upstream's bindings under our own name, our dialects, and
# the one shared library that holds the compiler and the runtime.

execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind 2.9 REQUIRED CONFIG)
include(AddMLIRPython)

set(MLIR_BINDINGS_PYTHON_NB_DOMAIN fhelium)
add_compile_definitions(MLIR_PYTHON_PACKAGE_PREFIX=fhelium.mlir.)
set(package ${PROJECT_BINARY_DIR}/python/fhelium/mlir)

declare_mlir_python_sources(FheliumPython)
foreach(dialect material rotom fhe rns)
  declare_mlir_dialect_python_bindings(
    ADD_TO_PARENT FheliumPython
    ROOT_DIR "${CMAKE_CURRENT_SOURCE_DIR}/fhelium/mlir"
    TD_FILE dialects/${dialect}.td
    DIALECT_NAME ${dialect})
endforeach()
declare_mlir_python_extension(FheliumPython.Native
  MODULE_NAME _site_initialize_0
  ADD_TO_PARENT FheliumPython
  ROOT_DIR "${PROJECT_SOURCE_DIR}/lib/Bindings"
  SOURCES GpuBindings.cpp GpuBindings.h NativeModule.cpp
  EMBED_CAPI_LINK_LIBS FheliumCAPI MLIRCAPITransforms)

set(declared
  FheliumPython
  MLIRPythonSources.Core
  MLIRPythonSources.Dialects.arith
  MLIRPythonSources.Dialects.builtin
  MLIRPythonSources.Dialects.func
  MLIRPythonSources.Dialects.math
  MLIRPythonSources.Dialects.tensor)

add_mlir_python_common_capi_library(Fhelium
  INSTALL_COMPONENT FheliumModules
  INSTALL_DESTINATION fhelium/mlir/_mlir_libs
  OUTPUT_DIRECTORY ${package}/_mlir_libs
  DECLARED_SOURCES ${declared})
set_property(TARGET Fhelium PROPERTY VERSION)
set_property(TARGET Fhelium PROPERTY SOVERSION)
# Hidden symbols keep this LLVM apart from any other in the process.
target_link_options(Fhelium PRIVATE LINKER:--gc-sections LINKER:--exclude-libs,ALL)

add_mlir_python_modules(FheliumModules
  ROOT_PREFIX ${package}
  INSTALL_PREFIX fhelium/mlir
  DECLARED_SOURCES ${declared}
  COMMON_CAPI_LINK_LIBS Fhelium)
