//===- Compiler.cpp - Registration and the pass driver --------------------===//

#include "fhelium-c/Compiler.h"
#include "fhelium/Conversion/Pipelines.h"
#include "mlir/CAPI/IR.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

void fheliumRegisterDialects(MlirDialectRegistry registry) {
  fhelium::registerDialects(*unwrap(registry));
}

void fheliumRegisterPasses() { fhelium::registerPassesAndPipelines(); }

int fheliumOptMain(int argc, char **argv) {
  fhelium::registerPassesAndPipelines();
  mlir::DialectRegistry registry;
  fhelium::registerDialects(registry);
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, "Fhelium's pass driver\n", registry));
}
