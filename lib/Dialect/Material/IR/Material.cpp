//===- Material.cpp - The material dialect --------------------------------===//

#include "fhelium/Dialect/Material/IR/Material.h"
#include "fhelium/Support/List.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace fhelium;
using namespace fhelium::material;

#include "fhelium/Dialect/Material/IR/MaterialDialect.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "fhelium/Dialect/Material/IR/MaterialTypes.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "fhelium/Dialect/Material/IR/MaterialAttrs.cpp.inc"
#define GET_OP_CLASSES
#include "fhelium/Dialect/Material/IR/MaterialOps.cpp.inc"

void MaterialDialect::initialize() {
  addTypes<HandleType>();
  addAttributes<
#define GET_ATTRDEF_LIST
#include "fhelium/Dialect/Material/IR/MaterialAttrs.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "fhelium/Dialect/Material/IR/MaterialOps.cpp.inc"
      >();
}

//===----------------------------------------------------------------------===//
// Facts
//===----------------------------------------------------------------------===//

LogicalResult RangeAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                Real low, Real high) {
  if (!std::isfinite(low) || !std::isfinite(high) || low > high)
    return emitError() << "a range needs finite ends, the lower one first";
  return success();
}

static LogicalResult verifyNorm(function_ref<InFlightDiagnostic()> emitError,
                                double norm) {
  if (!std::isfinite(norm) || norm < 0)
    return emitError() << "a magnitude or gain must be finite and not negative";
  return success();
}

LogicalResult
MagnitudeAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                      Real value) {
  return verifyNorm(emitError, value);
}

LogicalResult GainAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                               Real rows, Real spectral) {
  return success(succeeded(verifyNorm(emitError, rows)) &&
                 succeeded(verifyNorm(emitError, spectral)));
}

LogicalResult MaterialDialect::verifyOperationAttribute(Operation *op,
                                                        NamedAttribute fact) {
  StringRef name = fact.getName();
  Attribute value = fact.getValue();
  auto expect = [&](bool isRight, StringRef what) -> LogicalResult {
    if (isRight)
      return success();
    return op->emitError() << name << " must be " << what;
  };
  if (name == kImplementationName)
    return expect(isa<StringAttr>(value) && op->getNumResults() == 1 &&
                      !op->getNumRegions(),
                  "a string, on an op with one result");
  if (name == kNeedsName) {
    DenseSet<StringRef> names;
    auto isNewNeed = [&](Attribute need) {
      return isa<NeedAttr>(need) &&
             names.insert(cast<NeedAttr>(need).getName()).second;
    };
    return expect(isa<ArrayAttr>(value) &&
                      llvm::all_of(cast<ArrayAttr>(value), isNewNeed) &&
                      op->hasAttr(kImplementationName),
                  "a list of #material.need, beside material.implementation, "
                  "with distinct names");
  }
  if (auto pair = dyn_cast<DenseI64ArrayAttr>(value); name == kDampingName)
    return expect(pair && pair.size() == 2 && pair[1] >= 1,
                  "array<i64: GROUP, FACTOR>, with a positive factor");
  if (name == kBoundName)
    return expect(isa<TypeAttr>(value) && isa<DeclareOp>(op) &&
                      isa<RankedTensorType>(cast<TypeAttr>(value).getValue()),
                  "a tensor type, on a material.declare");
  if ((name == kRangeName && isa<RangeAttr>(value)) ||
      (name == kMagnitudeName && isa<MagnitudeAttr>(value)))
    return success();
  return op->emitError() << fact.getName()
                         << " is not a fact; write material.range = "
                            "#material.range<LOW, HIGH> or material.magnitude "
                            "= #material.magnitude<VALUE>";
}

LogicalResult MaterialDialect::verifyRegionArgAttribute(Operation *op, unsigned,
                                                        unsigned,
                                                        NamedAttribute fact) {
  return verifyOperationAttribute(op, fact);
}

LogicalResult
MaterialDialect::verifyRegionResultAttribute(Operation *op, unsigned, unsigned,
                                             NamedAttribute fact) {
  return verifyOperationAttribute(op, fact);
}

template <typename Fact>
static Fact getFact(Value value, StringRef name) {
  if (Operation *op = value.getDefiningOp())
    return op->getAttrOfType<Fact>(name);
  auto argument = cast<BlockArgument>(value);
  auto function =
      dyn_cast<FunctionOpInterface>(argument.getOwner()->getParentOp());
  if (!function)
    return {};
  return function.getArgAttrOfType<Fact>(argument.getArgNumber(), name);
}

std::optional<double> material::getMagnitude(Value value) {
  if (auto fact = getFact<MagnitudeAttr>(value, kMagnitudeName))
    return fact.getValue();
  return std::nullopt;
}

void material::setMagnitude(Operation *op, double magnitude) {
  op->setAttr(
      kMagnitudeName,
      MagnitudeAttr::get(op->getContext(), std::fmin(magnitude, DBL_MAX)));
}

std::optional<double> material::getLeafBound(Value value) {
  if (matchPattern(value, m_Constant())) {
    DenseFPElementsAttr constant;
    if (!matchPattern(value, m_Constant(&constant)) ||
        !constant.getElementType().isF64())
      return std::nullopt;
    double bound = 0;
    for (APFloat element : constant) {
      bound = std::max(bound, std::abs(element.convertToDouble()));
      if (constant.isSplat())
        break;
    }
    return bound;
  }
  if (auto range = getFact<RangeAttr>(value, kRangeName))
    return std::max(std::abs(range.getLow()), std::abs(range.getHigh()));
  return 1;
}

//===----------------------------------------------------------------------===//
// Symbols
//===----------------------------------------------------------------------===//

LogicalResult NeedAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                               StringRef name, StringRef symbol, Type type,
                               Attribute, StringAttr) {
  if (name.empty() || symbol.empty() ||
      !isa_and_nonnull<RankedTensorType, HandleType>(type))
    return emitError() << "a need has a name, a symbol, and the type of a "
                          "ranked tensor or a handle";
  return success();
}

RankedTensorType DeclareOp::getValueType() {
  auto type = cast<RankedTensorType>(getType());
  return isa_and_nonnull<StorageAttr>(type.getEncoding()) ? type.dropEncoding()
                                                          : type;
}

static LogicalResult verifyUse(Operation *op, FlatSymbolRefAttr symbol,
                               Type type, SymbolTableCollection &symbols) {
  auto declaration = symbols.lookupNearestSymbolFrom<DeclareOp>(op, symbol);
  if (!declaration)
    return op->emitOpError()
           << "names " << symbol << ", which no material.declare introduces";
  if (declaration.getValueType() != type)
    return op->emitOpError()
           << "uses " << symbol << " as " << type << ", but it is declared as "
           << declaration.getValueType();
  return success();
}

LogicalResult MaterialRefOp::verifySymbolUses(SymbolTableCollection &symbols) {
  return verifyUse(*this, getSymbolAttr(), getType(), symbols);
}

LogicalResult DefineOp::verifySymbolUses(SymbolTableCollection &symbols) {
  return verifyUse(*this, getSymbolAttr(), getValue().getType(), symbols);
}

DeclareOp material::declare(SymbolTable &symbols, Operation *user,
                            const Twine &name, Type type,
                            Attribute description) {
  OpBuilder builder(user->getContext());
  auto declaration =
      DeclareOp::create(builder, user->getLoc(), builder.getStringAttr(name),
                        TypeAttr::get(type), description, /*label=*/nullptr);
  symbols.insert(declaration, Block::iterator(user));
  return declaration;
}

MaterialRefOp material::reference(OpBuilder &builder, Location loc,
                                  DeclareOp declaration) {
  return MaterialRefOp::create(builder, loc, declaration.getValueType(),
                               declaration.getSymName());
}

Attribute material::describe(Value value, SymbolTableCollection &symbols) {
  auto ref = value.getDefiningOp<MaterialRefOp>();
  if (!ref)
    return {};
  return symbols.lookupNearestSymbolFrom<DeclareOp>(ref, ref.getSymbolAttr())
      .getDescriptionAttr();
}
