//===- Real.cpp - A double as an attribute or type parameter --------------===//

#include "fhelium/Support/Real.h"
#include "llvm/Support/Format.h"

using namespace mlir;

AsmPrinter &fhelium::operator<<(AsmPrinter &printer, Real real) {
  printer.printFloat(APFloat(real.value));
  return printer;
}

std::string fhelium::formatBriefly(double value) {
  std::string text;
  llvm::raw_string_ostream(text) << llvm::format("%.3g", value);
  return text;
}
