//===- Parameters.cpp - The parameters of our attributes and types --------===//

#include "Fields.h"
#include "fhelium-c/Compiler.h"
#include "fhelium/Dialect/FHE/IR/FHE.h"
#include "fhelium/Dialect/RNS/IR/RNS.h"
#include "fhelium/Dialect/Rotom/IR/Rotom.h"
#include "mlir/CAPI/Support.h"

using namespace mlir;
using namespace fhelium;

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
  if (auto magnitude = dyn_cast<material::MagnitudeAttr>(attr))
    return fields.add("value", magnitude.getValue());
  if (auto gain = dyn_cast<material::GainAttr>(attr))
    return fields.add("rows", gain.getRows())
        .add("spectral", gain.getSpectral());
  if (auto storage = dyn_cast<material::StorageAttr>(attr))
    return fields.add("dtype", storage.getDtype())
        .add("strides", storage.getStrides())
        .add("device", storage.getDevice());
  if (auto need = dyn_cast<material::NeedAttr>(attr))
    return fields.add("name", need.getName())
        .add("symbol", need.getSymbol())
        .add("operand_type", need.getOperandType())
        .add("description", need.getDescription())
        .add("label", Attribute(need.getLabel()));
  if (auto piece = dyn_cast<rotom::DimAttr>(attr))
    return fields.add("axis", piece.getAxis())
        .add("extent", piece.getExtent())
        .add("stride", piece.getStride());
  if (auto layout = dyn_cast<rotom::LayoutAttr>(attr))
    return fields.add("n", layout.getN())
        .add("dims", layout.getDims())
        .add("extents", ArrayRef(getExtents(layout)))
        .add("rolls", layout.getRolls())
        .add("ciphertexts", layout.getNumCiphertexts())
        .add("period", layout.getPeriod());
  if (auto fit = dyn_cast<rotom::FitAttr>(attr))
    return fields.add("low", fit.getLow())
        .add("high", fit.getHigh())
        .add("method", fit.getMethod())
        .add("degree", fit.getDegree())
        .add("depth", fit.getDepth())
        .add("error", fit.getError())
        .add("share", fit.getShare())
        .add("slack", fit.getSlack())
        .add("guarded", fit.getGuarded());
  if (auto parameters = dyn_cast<fhe::ParametersAttr>(attr))
    return fields.add("log_n", parameters.getLogN())
        .add("q", parameters.getQ())
        .add("p", parameters.getP())
        .add("levels", parameters.getLevels())
        .add("digits", parameters.getDigits())
        .add("scales", parameters.getScales())
        .add("insecure", parameters.getInsecure());
  if (auto key = dyn_cast<fhe::KeyAttr>(attr))
    return fields.add("step", key.getStep()).add("level", key.getLevel());
  if (auto codec = dyn_cast<fhe::CodecAttr>(attr))
    return fields.add("field", codec.getField()).add("slots", codec.getSlots());
  if (auto precision = dyn_cast<fhe::PrecisionAttr>(attr))
    return fields.add("allowed", precision.getAllowed())
        .add("noise", precision.getNoise())
        .add("bound", precision.getBound())
        .add("limit", precision.getLimit())
        .add("limbs", precision.getLimbs())
        .add("approximation", precision.getApproximation());
  if (auto guard = dyn_cast<fhe::GuardAttr>(attr))
    return fields.add("low", guard.getLow())
        .add("high", guard.getHigh())
        .add("reach", guard.getReach())
        .add("slack", guard.getSlack());
  if (auto counts = dyn_cast<fhe::StatisticsAttr>(attr))
    return fields.add("depth", counts.getDepth())
        .add("rotations", counts.getRotations())
        .add("relinearizations", counts.getRelinearizations())
        .add("ct_ct_multiplies", counts.getCtCtMultiplies())
        .add("ct_pt_multiplies", counts.getCtPtMultiplies())
        .add("estimated_seconds", counts.getEstimatedSeconds())
        .add("tolerance", counts.getTolerance());
  if (auto profile = dyn_cast<fhe::ProfileAttr>(attr))
    return fields.add("ntt", profile.getNtt())
        .add("term", profile.getTerm())
        .add("sum", profile.getSum())
        .add("stream", profile.getStream())
        .add("launch", profile.getLaunch())
        .add("transfer", profile.getTransfer());
  if (auto schedule = dyn_cast<rns::ScheduleAttr>(attr))
    return fields.add("family", stringifyNttFamily(schedule.getFamily()))
        .add("width", schedule.getWidth());
  if (auto timing = dyn_cast<rns::TimingAttr>(attr))
    return fields.add("family", stringifyNttFamily(timing.getFamily()))
        .add("width", timing.getWidth())
        .add("log_n", timing.getLogN())
        .add("time", timing.getTime());
  if (auto parameters = dyn_cast<rns::ParametersAttr>(attr))
    return fields.add("log_n", parameters.getLogN())
        .add("primes", parameters.getPrimes());
  if (auto table = dyn_cast<rns::NttTableAttr>(attr))
    return fields.add("family", stringifyNttFamily(table.getFamily()))
        .add("field", table.getField())
        .add("radix", table.getRadix())
        .add("log_n", table.getLogN())
        .add("primes", table.getPrimes());
  if (auto table = dyn_cast<rns::ConversionAttr>(attr))
    return fields.add("sources", table.getSources())
        .add("targets", table.getTargets())
        .add("factors", table.getFactors());
  if (auto table = dyn_cast<rns::PermutationAttr>(attr))
    return fields.add("log_n", table.getLogN())
        .add("galois", table.getGalois());
  return {nullptr};
}

MlirAttribute fheliumTypeGetFields(MlirType wrapped) {
  Type type = unwrap(wrapped);
  Fields fields(type.getContext());
  if (auto handle = dyn_cast<material::HandleType>(type))
    return fields.add("kind", handle.getKind());
  if (auto ciphertext = dyn_cast<fhe::CiphertextType>(type))
    return fields.add("count", ciphertext.getCount())
        .add("slots", ciphertext.getSlots())
        .add("parts", ciphertext.getParts())
        .add("level", ciphertext.getLevel())
        .add("scale", ciphertext.getScale());
  if (auto poly = dyn_cast<rns::PolyType>(type))
    return fields.add("degree", poly.getDegree())
        .add("domain", stringifyDomain(poly.getDomain()))
        .add("primes", poly.getPrimes());
  return {nullptr};
}

MlirTypeID fheliumLookUpTypeID(MlirContext wrapped, MlirStringRef name) {
  MLIRContext *context = unwrap(wrapped);
  context->getOrLoadDialect(unwrap(name).split('.').first);
  if (auto attribute = AbstractAttribute::lookup(unwrap(name), context))
    return wrap(attribute->get().getTypeID());
  auto type = AbstractType::lookup(unwrap(name), context);
  return type ? wrap(type->get().getTypeID()) : MlirTypeID{nullptr};
}
