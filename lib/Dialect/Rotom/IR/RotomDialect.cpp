//===- RotomDialect.cpp - The rotom dialect -------------------------------===//

#include "fhelium/Dialect/Rotom/IR/Rotom.h"
#include "mlir/IR/Builders.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rotom;

#include "fhelium/Dialect/Rotom/IR/RotomDialect.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "fhelium/Dialect/Rotom/IR/RotomAttrs.cpp.inc"

namespace {
struct LayoutAliases : OpAsmDialectInterface {
  using OpAsmDialectInterface::OpAsmDialectInterface;

  AliasResult getAlias(Attribute attr, raw_ostream &os) const override {
    if (!isa<LayoutAttr>(attr))
      return AliasResult::NoAlias;
    os << "layout";
    return AliasResult::FinalAlias;
  }
};
} // namespace

void RotomDialect::initialize() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "fhelium/Dialect/Rotom/IR/RotomAttrs.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "fhelium/Dialect/Rotom/IR/RotomOps.cpp.inc"
      >();
  addInterfaces<LayoutAliases>();
}

std::optional<int64_t> rotom::multiplyUpTo(ArrayRef<int64_t> sizes,
                                           int64_t limit) {
  int64_t product = 1;
  for (int64_t size : sizes)
    if (llvm::MulOverflow(product, size, product) || product > limit)
      return std::nullopt;
  return product;
}

LayoutAttr rotom::getLayout(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor ? dyn_cast_or_null<LayoutAttr>(tensor.getEncoding()) : nullptr;
}

bool rotom::isSecretArgument(BlockArgument argument) {
  auto function = cast<FunctionOpInterface>(argument.getOwner()->getParentOp());
  return bool(function.getArgAttr(argument.getArgNumber(), "secret.secret"));
}
