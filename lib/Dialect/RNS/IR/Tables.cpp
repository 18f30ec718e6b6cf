//===- Tables.cpp - The tables that kernels read --------------------------===//

#include "fhelium/Dialect/RNS/IR/Tables.h"

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rns;
using material::NeedAttr;

static NeedAttr need(StringRef name, const Twine &symbol,
                     ArrayRef<int64_t> shape, unsigned bits,
                     Attribute description) {
  MLIRContext *context = description.getContext();
  return NeedAttr::get(
      context, name, ("table." + symbol).str(),
      RankedTensorType::get(shape, IntegerType::get(context, bits)),
      description, /*label=*/nullptr);
}

bool Ring::covers(ArrayRef<int64_t> used) const {
  return llvm::all_of(
             primes,
             [&](int64_t prime) { return prime % (2 * degree) == 1; }) &&
         llvm::all_of(used, [&](int64_t prime) {
           return llvm::is_contained(primes, prime);
         });
}

NeedAttr Ring::getParameters(MLIRContext *context) const {
  return need("parameters", "parameters",
              {kParameterRows, int64_t(primes.size())}, 64,
              ParametersAttr::get(context, llvm::Log2_64(degree), primes));
}

Needs Ring::getTables(ScheduleAttr schedule, bool inverse) const {
  NttFamily family = schedule.getFamily();
  int64_t limbs = primes.size(), stages = llvm::Log2_64(degree);
  auto radix = family == NttFamily::Radix ? schedule.getWidth() : std::nullopt;
  std::string layout =
      stringifyNttFamily(family).str() + (radix ? std::to_string(*radix) : "");
  auto table = [&](StringRef name, ArrayRef<int64_t> shape,
                   unsigned bits = 64) {
    std::string field = ((inverse ? "inverse_" : "forward_") + name).str();
    return need(field, layout + "." + field, shape, bits,
                NttTableAttr::get(schedule.getContext(), family, field, radix,
                                  stages, primes));
  };
  switch (family) {
  case NttFamily::Prepared:
    return {table("twiddles", {limbs, 2, degree})};
  case NttFamily::Compact:
    return {table("twiddles", {limbs, degree})};
  case NttFamily::Radix:
    return {table("outer_twiddles", {limbs, degree - 1}),
            table("radix_root_powers", {limbs, *radix})};
  case NttFamily::Indexed:
    return {table("twiddles", {limbs, stages, degree / 2}),
            table("even_indices", {stages, degree / 2}, 32),
            table("odd_indices", {stages, degree / 2}, 32)};
  }
  llvm_unreachable("unknown family");
}

NeedAttr rns::getTable(ConvertOp op) {
  ArrayRef<int64_t> sources = op.getInput().getType().getPrimes();
  ArrayRef<int64_t> targets = op.getType().getPrimes();
  return need(
      "conversion", op.getFactors().empty() ? "mod_up" : "mod_down",
      {int64_t(sources.size() * (1 + targets.size())), 2}, 64,
      ConversionAttr::get(op.getContext(), sources, targets, op.getFactors()));
}

NeedAttr rns::getTable(PermuteOp op) {
  int64_t degree = op.getType().getDegree();
  return need("permutation", "permute." + Twine(op.getGalois()), {1, degree},
              32,
              PermutationAttr::get(op.getContext(), llvm::Log2_64(degree),
                                   op.getGalois()));
}

ArrayRef<int64_t> rns::getDescribedPrimes(material::MaterialUser op,
                                          SymbolTableCollection &symbols) {
  for (Value operand : op.getMaterials()) {
    Attribute description = material::describe(operand, symbols);
    if (auto parameters = dyn_cast_or_null<ParametersAttr>(description))
      return parameters.getPrimes();
    if (auto table = dyn_cast_or_null<NttTableAttr>(description))
      return table.getPrimes();
  }
  return {};
}

bool rns::satisfies(Value operand, NeedAttr need,
                    SymbolTableCollection &symbols) {
  if (!operand || operand.getType() != need.getOperandType())
    return false;
  Attribute description = material::describe(operand, symbols);
  return !description || description == need.getDescription();
}
