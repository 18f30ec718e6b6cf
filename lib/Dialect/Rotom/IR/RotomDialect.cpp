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

static Attribute getArgumentAttribute(BlockArgument argument, StringRef name) {
  auto function = cast<FunctionOpInterface>(argument.getOwner()->getParentOp());
  return function.getArgAttr(argument.getArgNumber(), name);
}

bool rotom::isSecretArgument(BlockArgument argument) {
  return bool(getArgumentAttribute(argument, "secret.secret"));
}

LayoutAttr rotom::getPinnedLayout(BlockArgument argument) {
  return dyn_cast_or_null<LayoutAttr>(
      getArgumentAttribute(argument, kLayoutName));
}

SmallVector<std::pair<Location, LayoutAttr>>
rotom::findPins(Operation *function) {
  SmallVector<std::pair<Location, LayoutAttr>> pins;
  for (BlockArgument argument : function->getRegion(0).getArguments())
    if (LayoutAttr pin = getPinnedLayout(argument))
      pins.push_back({argument.getLoc(), pin});
  for (PinOp pin : function->getRegion(0).getOps<PinOp>())
    pins.push_back({pin.getLoc(), pin.getLayout()});
  return pins;
}

static LogicalResult verifyPin(Operation *op, NamedAttribute pin, Type type) {
  auto layout = dyn_cast<LayoutAttr>(pin.getValue());
  auto tensor = dyn_cast_or_null<RankedTensorType>(type);
  if (pin.getName() != kLayoutName || !layout || !tensor)
    return op->emitError()
           << pin.getName()
           << " is not a pin; write rotom.layout = #rotom.layout<...> on a "
              "tensor "
              "argument or result, or on an op that gives one tensor";
  return layout.verifyEncoding(tensor.getShape(), {},
                               [&] { return op->emitError(); });
}

LogicalResult RotomDialect::verifyOperationAttribute(Operation *op,
                                                     NamedAttribute pin) {
  return verifyPin(
      op, pin, op->getNumResults() == 1 ? op->getResult(0).getType() : Type());
}

LogicalResult RotomDialect::verifyRegionArgAttribute(Operation *op, unsigned,
                                                     unsigned index,
                                                     NamedAttribute pin) {
  auto function = dyn_cast<FunctionOpInterface>(op);
  return verifyPin(op, pin,
                   function ? function.getArgumentTypes()[index] : Type());
}

LogicalResult RotomDialect::verifyRegionResultAttribute(Operation *op, unsigned,
                                                        unsigned index,
                                                        NamedAttribute pin) {
  auto function = dyn_cast<FunctionOpInterface>(op);
  return verifyPin(op, pin,
                   function ? function.getResultTypes()[index] : Type());
}
