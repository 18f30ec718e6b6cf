//===- Inspect.cpp - Attributes, types and slot tables for bindings -------===//

#include "fhelium-c/Compiler.h"
#include "fhelium/Dialect/FHE/IR/FHE.h"
#include "fhelium/Dialect/RNS/IR/RNS.h"
#include "fhelium/Dialect/Rotom/Analysis/ConversionPlan.h"
#include "fhelium/Dialect/Rotom/Analysis/SlotTable.h"
#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace fhelium;

namespace {
/// Collects named values as builtin attributes.
class Fields {
public:
  explicit Fields(MLIRContext *context) : builder(context) {}

  template <typename T>
  Fields &add(StringRef name, T value) {
    if (Attribute attr = convert(value))
      fields.append(name, attr);
    return *this;
  }
  operator MlirAttribute() {
    return wrap(fields.getDictionary(builder.getContext()));
  }

private:
  Attribute convert(bool value) { return builder.getBoolAttr(value); }
  Attribute convert(int64_t value) { return builder.getI64IntegerAttr(value); }
  Attribute convert(Real value) { return builder.getF64FloatAttr(value); }
  Attribute convert(StringRef value) { return builder.getStringAttr(value); }
  Attribute convert(std::optional<int64_t> value) {
    return value ? convert(*value) : nullptr;
  }
  Attribute convert(ArrayRef<int64_t> values) {
    return builder.getDenseI64ArrayAttr(values);
  }

  Builder builder;
  NamedAttrList fields;
};
} // namespace

/// The size of each tensor axis, padding included.
static SmallVector<int64_t> getExtents(rotom::LayoutAttr layout) {
  int64_t rank = 0;
  for (rotom::DimAttr piece : layout.getDims())
    rank = std::clamp<int64_t>(piece.getAxis() + 1, rank, 256);
  return llvm::map_to_vector(llvm::seq(rank), [&](int64_t axis) {
    return layout.getAxisExtent(axis);
  });
}

MlirAttribute fheliumAttributeGetFields(MlirAttribute wrapped) {
  Attribute attr = unwrap(wrapped);
  Fields fields(attr.getContext());
  if (auto range = dyn_cast<material::RangeAttr>(attr))
    return fields.add("low", range.getLow()).add("high", range.getHigh());
  if (auto layout = dyn_cast<rotom::LayoutAttr>(attr))
    return fields.add("n", layout.getN())
        .add("extents", ArrayRef(getExtents(layout)))
        .add("rolls", layout.getRolls())
        .add("ciphertexts", layout.getNumCiphertexts())
        .add("period", layout.getPeriod());
  if (auto parameters = dyn_cast<fhe::ParametersAttr>(attr))
    return fields.add("log_n", parameters.getLogN())
        .add("q", parameters.getQ())
        .add("p", parameters.getP())
        .add("levels", parameters.getLevels())
        .add("digits", parameters.getDigits())
        .add("insecure", parameters.getInsecure());
  if (auto key = dyn_cast<fhe::KeyAttr>(attr))
    return fields.add("step", key.getStep()).add("level", key.getLevel());
  if (auto precision = dyn_cast<fhe::PrecisionAttr>(attr))
    return fields.add("allowed", precision.getAllowed())
        .add("noise", precision.getNoise())
        .add("bound", precision.getBound())
        .add("limit", precision.getLimit())
        .add("limbs", precision.getLimbs());
  if (auto counts = dyn_cast<fhe::StatisticsAttr>(attr))
    return fields.add("depth", counts.getDepth())
        .add("rotations", counts.getRotations())
        .add("relinearizations", counts.getRelinearizations())
        .add("ct_ct_multiplies", counts.getCtCtMultiplies())
        .add("ct_pt_multiplies", counts.getCtPtMultiplies())
        .add("estimated_seconds", counts.getEstimatedSeconds());
  if (auto profile = dyn_cast<fhe::ProfileAttr>(attr))
    return fields.add("ntt", profile.getNtt())
        .add("term", profile.getTerm())
        .add("sum", profile.getSum())
        .add("stream", profile.getStream());
  if (auto twiddles = dyn_cast<rns::TwiddlesAttr>(attr))
    return fields
        .add("encoding", stringifyTwiddleEncoding(twiddles.getEncoding()))
        .add("inverse", twiddles.getInverse())
        .add("primes", twiddles.getPrimes());
  if (auto permutation = dyn_cast<rns::PermutationAttr>(attr))
    return fields.add("galois", permutation.getGalois());
  return {nullptr};
}

MlirAttribute fheliumTypeGetFields(MlirType wrapped) {
  auto type = dyn_cast<fhe::CiphertextType>(unwrap(wrapped));
  if (!type)
    return {nullptr};
  return Fields(type.getContext())
      .add("count", type.getCount())
      .add("slots", type.getSlots())
      .add("level", type.getLevel())
      .add("scale", type.getScale());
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
