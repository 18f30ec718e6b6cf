//===- Constants.cpp - Data that is known while compiling -----------------===//

#include "Constants.h"
#include "fhelium/Dialect/Rotom/Analysis/Terms.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace fhelium;

DenseElementsAttr fhelium::getElements(Value tensor) {
  DenseElementsAttr elements;
  return tensor && matchPattern(tensor, m_Constant(&elements)) ? elements
                                                               : nullptr;
}

std::optional<double> fhelium::getSplatValue(Value tensor) {
  DenseElementsAttr elements = getElements(tensor);
  if (!elements || !elements.isSplat())
    return std::nullopt;
  return elements.getSplatValue<double>();
}

/// `elements` as f64, or null if that would round an integer.
static DenseElementsAttr widen(DenseElementsAttr elements) {
  Type type = elements.getElementType();
  if (type.isF64())
    return elements;
  std::vector<double> values(elements.isSplat() ? 1 : elements.size());
  if (type.isF32()) {
    std::copy_n(elements.value_begin<float>(), values.size(), values.begin());
  } else {
    for (auto [value, integer] :
         llvm::zip(values, elements.getValues<APInt>())) {
      if (integer.getSignificantBits() > 54)
        return {};
      value = integer.roundToDouble(/*isSigned=*/!type.isInteger(1));
    }
  }
  return DenseElementsAttr::get(
      elements.getType().clone(Float64Type::get(type.getContext())),
      ArrayRef(values));
}

/// Undoes `widen`.
static DenseElementsAttr narrow(DenseElementsAttr elements, Type type) {
  if (type.isF64())
    return elements;
  return cast<DenseFPElementsAttr>(elements).mapValues(
      type, [&](const APFloat &element) {
        double value = element.convertToDouble();
        if (type.isF32())
          return APInt::floatToBits(value);
        return llvm::APIntOps::RoundDoubleToAPInt(value, 64).trunc(
            type.isIndex() ? 64 : type.getIntOrFloatBitWidth());
      });
}

static FailureOr<DenseElementsAttr> readResource(DenseResourceElementsAttr attr,
                                                 Location loc) {
  ShapedType type = attr.getType();
  const AsmResourceBlob *blob = attr.getRawHandle().getBlob();
  if (!blob)
    return emitError(loc) << "the file has no data for the resource '"
                          << attr.getRawHandle().getKey()
                          << "'; export it without eliding the weights";
  ArrayRef<char> data = blob->getData();
  Type element = type.getElementType();
  size_t width = element.isIndex() ? 64 : element.getIntOrFloatBitWidth();
  size_t bytes = type.getNumElements() * llvm::divideCeil(width, 8);
  if (data.size() != bytes)
    return emitError(loc) << "the resource '" << attr.getRawHandle().getKey()
                          << "' has " << data.size() << " bytes, but " << type
                          << " needs " << bytes;
  if (width > 1)
    return DenseElementsAttr::getFromRawBuffer(type, data);
  return DenseElementsAttr::get(type, ArrayRef(SmallVector<bool>(data)));
}

FailureOr<DenseElementsAttr> fhelium::readConstant(TypedAttr value,
                                                   Location loc) {
  FailureOr<DenseElementsAttr> elements;
  if (isa<IntegerAttr, FloatAttr>(value))
    elements = DenseElementsAttr::get(
        RankedTensorType::get({}, value.getType()), Attribute(value));
  else if (auto dense = dyn_cast<DenseIntOrFPElementsAttr>(value))
    elements = DenseElementsAttr(dense);
  else if (auto resource = dyn_cast<DenseResourceElementsAttr>(value))
    elements = readResource(resource, loc);
  else
    emitError(loc) << "this kind of constant is not supported; write it as "
                      "dense<...> or dense_resource<...>";
  if (failed(elements))
    return failure();
  if (DenseElementsAttr wide = widen(*elements))
    return wide;
  return emitError(loc) << "an integer beyond 2^53 is not supported";
}

DenseElementsAttr
fhelium::foldElementwise(Operation *op, ArrayRef<DenseElementsAttr> operands) {
  ShapedType type = operands.front().getType();
  // MLIR folds a comparison of scalars only.
  if (auto compare = dyn_cast<arith::CmpFOp>(op)) {
    std::vector<double> holds(operands[0].isSplat() && operands[1].isSplat()
                                  ? 1
                                  : type.getNumElements());
    for (auto [result, a, b] : llvm::zip(holds, operands[0].getValues<double>(),
                                         operands[1].getValues<double>()))
      result = arith::applyCmpPredicate(compare.getPredicate(), APFloat(a),
                                        APFloat(b));
    return DenseElementsAttr::get(type, ArrayRef(holds));
  }

  Block scratch;
  OpBuilder builder(op->getContext());
  builder.setInsertionPointToEnd(&scratch);
  SmallVector<Value> constants, results;
  for (auto [elements, operand] : llvm::zip_equal(operands, op->getOperands()))
    constants.push_back(arith::ConstantOp::create(
        builder, op->getLoc(),
        narrow(elements, getElementTypeOrSelf(operand))));
  Operation *copy = builder.clone(*op);
  copy->setOperands(constants);
  copy->getResult(0).setType(
      type.clone(getElementTypeOrSelf(op->getResult(0))));
  if (failed(builder.tryFold(copy, results)) || results.empty())
    return {};
  DenseElementsAttr folded = getElements(results[0]);
  return folded ? widen(folded) : folded;
}

DenseElementsAttr fhelium::foldLinear(const rotom::LinearMap &map,
                                      DenseElementsAttr source,
                                      DenseElementsAttr weight) {
  std::vector<double> values(map.result.getNumElements());
  auto sources = source.getValues<double>();
  rotom::forEachRow(map, [&](int64_t row, ArrayRef<rotom::Term> terms) {
    for (rotom::Term term : terms)
      values[row] += sources[term.source] *
                     (weight ? weight.getValues<double>()[term.weight] : 1);
  });
  return DenseElementsAttr::get(map.result, ArrayRef(values));
}
