//===- Inspect.cpp - What the bindings ask of analyses --------------------===//

#include "Fields.h"
#include "fhelium-c/Compiler.h"
#include "fhelium/Dialect/FHE/Analysis/ParameterSearch.h"
#include "fhelium/Dialect/Rotom/Analysis/ConversionPlan.h"
#include "fhelium/Dialect/Rotom/Analysis/Intervals.h"
#include "fhelium/Dialect/Rotom/Analysis/SlotTable.h"
#include "fhelium/Support/Entry.h"
#include "mlir/CAPI/Support.h"

using namespace mlir;
using namespace fhelium;

MlirStringRef fheliumGetLevel(MlirOperation wrapped) {
  static constexpr StringLiteral kNames[] = {"tensor", "rotom", "fhe", "rns",
                                             "plan"};
  auto function = dyn_cast<func::FuncOp>(unwrap(wrapped));
  bool hasBody = function && !function.isExternal();
  return wrap(kNames[hasBody ? llvm::to_underlying(getStage(function)) : 0]);
}

void fheliumFindOps(MlirOperation root, MlirStringRef name,
                    void (*callback)(MlirOperation, void *), void *userData) {
  auto wanted = StringAttr::get(unwrap(root)->getContext(), unwrap(name));
  unwrap(root)->walk([&](Operation *op) {
    if (op->getName().getIdentifier() == wanted ||
        op->getDiscardableAttr(wanted))
      callback(wrap(op), userData);
  });
}

MlirAttribute fheliumGetFixedPrimes(int64_t logDegree, MlirAttribute bits) {
  auto sizes = cast<DenseI64ArrayAttr>(unwrap(bits));
  return wrap(DenseI64ArrayAttr::get(sizes.getContext(),
                                     fhe::getFixedPrimes(logDegree, sizes)));
}

MlirAttribute fheliumEstimateConversionCost(MlirType source, MlirType target) {
  auto from = dyn_cast<RankedTensorType>(unwrap(source)),
       to = dyn_cast<RankedTensorType>(unwrap(target));
  std::optional<rotom::Cost> cost;
  unwrap(source).getContext()->loadDialect<fhe::FHEDialect>();
  if (from && to)
    cost = rotom::estimateConversionCost(
        from, to, /*leftovers=*/false,
        fhe::getBuiltInProfile(from.getContext()));
  if (!cost)
    return {nullptr};
  return Fields(from.getContext())
      .add("steps", cost->steps)
      .add("fills", cost->fills)
      .add("masks", cost->masks)
      .add("rotations", int64_t(cost->work.keyProducts))
      .add("levels", cost->levels);
}

MlirLogicalResult fheliumApplyFunction(MlirOperation wrapped, double *values,
                                       intptr_t count, bool approximate) {
  auto op = dyn_cast<rotom::FunctionOp>(unwrap(wrapped));
  if (!op)
    return wrap(failure());
  rotom::FitAttr fit = op.getFitAttr();
  Reals points(values, values + count);
  if (fit && !approximate)
    points = rotom::Interval{fit.getLow(), fit.getHigh()}.unscale(points);
  llvm::copy(rotom::ScalarFunction(fit && approximate ? op.getPolynomial()
                                                      : op.getBody())(points),
             values);
  return wrap(success());
}

MlirLogicalResult fheliumGetSlotTable(MlirType packed,
                                      FheliumIndicesCallback callback,
                                      void *userData) {
  rotom::LayoutAttr layout = rotom::getLayout(unwrap(packed));
  if (!layout)
    return wrap(failure());
  std::vector<int32_t> table =
      rotom::getSlotTable(cast<RankedTensorType>(unwrap(packed)));
  callback(table.data(), table.size(), userData);
  return wrap(success());
}

MlirLogicalResult fheliumGetDiagonalTerms(MlirOperation wrapped,
                                          FheliumIndicesCallback callback,
                                          void *userData) {
  auto op = dyn_cast<rotom::DiagonalsOp>(unwrap(wrapped));
  if (!op)
    return wrap(failure());
  rotom::SlotMap map(op.getLinearMap(), /*leftovers=*/false);
  int64_t shape[] = {int64_t(map.countSteps()), map.getPeriod()};
  if (!map.isLowerable() || op.getType().getShape() != ArrayRef(shape) ||
      !rotom::multiplyUpTo(shape, rotom::kMaxTerms))
    return wrap(failure());
  std::vector<int32_t> terms;
  map.forEachCoefficient(fhe::Bsgs(op.getBaby(), op.getStride()),
                         [&](int64_t position, int32_t weight) {
                           terms.push_back(position);
                           terms.push_back(weight);
                         });
  callback(terms.data(), terms.size(), userData);
  return wrap(success());
}
