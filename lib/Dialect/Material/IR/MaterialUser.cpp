//===- MaterialUser.cpp - Operands that have names ------------------------===//

#include "fhelium/Dialect/Material/IR/Material.h"
#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace fhelium;
using namespace fhelium::material;

#include "fhelium/Dialect/Material/IR/MaterialInterfaces.cpp.inc"

ParseResult material::parseMaterials(
    OpAsmParser &parser,
    SmallVectorImpl<OpAsmParser::UnresolvedOperand> &operands,
    SmallVectorImpl<Type> &types, ArrayAttr &names) {
  if (parser.parseOptionalKeyword("with"))
    return success();
  SmallVector<Attribute> parsed;
  auto parseOne = [&]() -> ParseResult {
    std::string name;
    if (parser.parseKeywordOrString(&name) || parser.parseEqual() ||
        parser.parseOperand(operands.emplace_back()))
      return failure();
    parsed.push_back(parser.getBuilder().getStringAttr(name));
    return parser.parseColonType(types.emplace_back());
  };
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::Paren, parseOne))
    return failure();
  if (!parsed.empty())
    names = parser.getBuilder().getArrayAttr(parsed);
  return success();
}

void material::printMaterials(OpAsmPrinter &printer, Operation *,
                              OperandRange operands, TypeRange,
                              ArrayAttr names) {
  if (operands.empty())
    return;
  printer << " with(";
  llvm::interleaveComma(llvm::seq(operands.size()), printer, [&](size_t i) {
    printer.printKeywordOrString(cast<StringAttr>(names[i]));
    printer << " = " << operands[i] << " : " << operands[i].getType();
  });
  printer << ')';
}

LogicalResult material::verifyMaterials(Operation *op) {
  auto user = cast<MaterialUser>(op);
  ArrayRef<Attribute> names = user.getMaterialNames();
  if (names.size() != user.getMaterials().size() ||
      llvm::SmallDenseSet<Attribute, 8>(llvm::from_range, names).size() !=
          names.size())
    return op->emitOpError() << "needs one distinct name for each material";
  for (Type type : user.getMaterials().getTypes())
    if (!isa<RankedTensorType, HandleType>(type))
      return op->emitOpError()
             << "takes tensors and handles as materials, not " << type;
  return success();
}

ArrayRef<Attribute> MaterialUser::getMaterialNames() {
  ArrayAttr names = getNamesAttr();
  return names ? names.getValue() : ArrayRef<Attribute>();
}

Value MaterialUser::getMaterial(StringRef name) {
  for (auto [own, value] : llvm::zip_equal(getMaterialNames(), getMaterials()))
    if (cast<StringAttr>(own) == name)
      return value;
  return {};
}

void MaterialUser::addMaterial(StringRef name, Value value) {
  MLIRContext *context = value.getContext();
  SmallVector<Attribute> names(getMaterialNames());
  names.push_back(StringAttr::get(context, name));
  setNamesAttr(ArrayAttr::get(context, names));
  getMaterialsMutable().append(value);
}

bool material::isConfigured(Operation *op) {
  auto user = dyn_cast<MaterialUser>(op);
  return op->getDiscardableAttr(kImplementationName) ||
         op->getDiscardableAttr("rns.schedule") ||
         (user && !user.getMaterials().empty());
}

LogicalResult material::verifyNoneDeferred(Block &block) {
  for (Operation &op : block)
    if (Attribute name = op.getDiscardableAttr(kImplementationName))
      return emitError(op.getLoc())
             << "the implementation " << name << " has not taken over '"
             << op.getName()
             << "': it has deferred, or its operands were never prepared";
  return success();
}
