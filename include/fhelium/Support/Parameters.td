//===- Parameters.td - Shared parameter kinds --------------*- tablegen -*-===//

#ifndef FHELIUM_SUPPORT_PARAMETERS_TD
#define FHELIUM_SUPPORT_PARAMETERS_TD

include "mlir/IR/AttrTypeBase.td"

def RealParameter : AttrOrTypeParameter<"::fhelium::Real", "a real number">;

// A list in square brackets, which may be empty.
class ListParameter<string element> : ArrayRefParameter<element> {
  let parser = "::fhelium::parseList<" # element # ">($_parser)";
  let printer = "::fhelium::printList($_printer, $_self)";
}

#endif // FHELIUM_SUPPORT_PARAMETERS_TD
