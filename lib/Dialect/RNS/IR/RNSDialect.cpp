//===- RNSDialect.cpp - The rns dialect, its type and attributes ----------===//

#include "fhelium/Dialect/RNS/IR/RNS.h"
#include "fhelium/Support/List.h"
#include "fhelium/Support/Modular.h"
#include "mlir/IR/Builders.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rns;

#include "fhelium/Dialect/RNS/IR/RNSDialect.cpp.inc"
#include "fhelium/Dialect/RNS/IR/RNSEnums.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "fhelium/Dialect/RNS/IR/RNSTypes.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "fhelium/Dialect/RNS/IR/RNSAttrs.cpp.inc"

namespace {
struct PolyAliases : OpAsmDialectInterface {
  using OpAsmDialectInterface::OpAsmDialectInterface;

  AliasResult getAlias(Type type, raw_ostream &os) const override {
    auto poly = dyn_cast<PolyType>(type);
    if (!poly)
      return AliasResult::NoAlias;
    os << stringifyDomain(poly.getDomain());
    return AliasResult::FinalAlias;
  }
};
} // namespace

void RNSDialect::initialize() {
  addTypes<PolyType>();
  addAttributes<
#define GET_ATTRDEF_LIST
#include "fhelium/Dialect/RNS/IR/RNSAttrs.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "fhelium/Dialect/RNS/IR/RNSOps.cpp.inc"
      >();
  addInterfaces<PolyAliases>();
}

LogicalResult RNSDialect::verifyOperationAttribute(Operation *op,
                                                   NamedAttribute attr) {
  if (auto primes = dyn_cast<DenseI64ArrayAttr>(attr.getValue());
      primes && attr.getName() == kPrimesName)
    return ParametersAttr::verify([&] { return op->emitError(); },
                                  kMinLogDegree, primes);
  auto list = dyn_cast<ArrayAttr>(attr.getValue());
  if ((attr.getName() == kScheduleName && isa<ScheduleAttr>(attr.getValue()) &&
       isa<material::MaterialUser>(op)) ||
      (attr.getName() == kProfileName && list &&
       llvm::all_of(list, llvm::IsaPred<TimingAttr>)))
    return success();
  return op->emitError() << attr.getName()
                         << " is not known here; write rns.schedule = "
                            "#rns.schedule<...> on an op that runs transforms";
}

static ArrayRef<int64_t> getWidths(NttFamily family) {
  static constexpr int64_t kWidths[] = {2, 4, 8, 16};
  return family == NttFamily::Indexed ? ArrayRef(kWidths).take_front()
                                      : ArrayRef(kWidths).drop_front();
}

LogicalResult ScheduleAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                   NttFamily family,
                                   std::optional<int64_t> width) {
  if (width && !llvm::is_contained(getWidths(family), *width))
    return emitError() << "the width of the " << stringifyNttFamily(family)
                       << " family is one of " << getWidths(family) << ", not "
                       << *width;
  return success();
}

std::vector<ScheduleAttr> ScheduleAttr::getAll(MLIRContext *context) {
  std::vector<ScheduleAttr> all;
  for (unsigned family = 0; family <= getMaxEnumValForNttFamily(); ++family)
    for (int64_t width : getWidths(NttFamily(family)))
      all.push_back(get(context, NttFamily(family), width));
  return all;
}

bool ScheduleAttr::fits(int64_t degree) const {
  return getFamily() != NttFamily::Radix || !getWidth() ||
         llvm::Log2_64(degree) % llvm::Log2_64(*getWidth()) == 0;
}

LogicalResult TimingAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                 NttFamily family, int64_t width, int64_t logN,
                                 Real time) {
  if (logN < kMinLogDegree || logN > kMaxLogDegree || !(time > 0 && time < 1e6))
    return emitError() << "a timing needs a log_n from " << kMinLogDegree
                       << " to " << kMaxLogDegree
                       << ", and positive nanoseconds";
  return ScheduleAttr::verify(emitError, family, width);
}

/// A type is verified each time that it is built, and few primes ever occur.
static bool isKnownNttPrime(int64_t prime, int64_t degree) {
  thread_local DenseSet<std::pair<int64_t, int64_t>> known;
  if (known.contains({prime, degree}))
    return true;
  return isNttPrime(prime, degree) && known.insert({prime, degree}).second;
}

LogicalResult PolyType::verify(function_ref<InFlightDiagnostic()> emitError,
                               int64_t degree, Domain,
                               ArrayRef<int64_t> primes) {
  if (!llvm::isPowerOf2_64(degree) || degree < 1 << kMinLogDegree ||
      degree > 1 << kMaxLogDegree)
    return emitError() << "the degree must be a power of two from "
                       << (1 << kMinLogDegree) << " to "
                       << (1 << kMaxLogDegree);
  if (primes.empty())
    return emitError() << "a polynomial needs at least one prime";
  for (auto [position, prime] : llvm::enumerate(primes))
    if (!isKnownNttPrime(prime, degree) ||
        llvm::is_contained(primes.take_front(position), prime))
      return emitError() << prime << " is repeated, or is not a prime below "
                         << "2^50 that is 1 modulo 2N = " << 2 * degree;
  return success();
}

LogicalResult
ParametersAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                       int64_t logN, ArrayRef<int64_t> primes) {
  return PolyType::verify(emitError,
                          int64_t(1) << std::clamp<int64_t>(logN, 0, 62),
                          Domain::Evaluations, primes);
}

LogicalResult NttTableAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                   NttFamily family, StringRef,
                                   std::optional<int64_t> radix, int64_t logN,
                                   ArrayRef<int64_t> primes) {
  if (radix.has_value() != (family == NttFamily::Radix))
    return emitError()
           << "the tables of the radix family, and no others, have a radix";
  return success(succeeded(ScheduleAttr::verify(emitError, family, radix)) &&
                 succeeded(ParametersAttr::verify(emitError, logN, primes)));
}

LogicalResult
ConversionAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                       ArrayRef<int64_t> sources, ArrayRef<int64_t> targets,
                       ArrayRef<int64_t> factors) {
  if (!factors.empty() && factors.size() != sources.size() + targets.size())
    return emitError()
           << "a ModDown has a factor for each source and each target";
  return success(
      succeeded(ParametersAttr::verify(emitError, kMinLogDegree, sources)) &&
      succeeded(ParametersAttr::verify(emitError, kMinLogDegree, targets)));
}

LogicalResult
PermutationAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                        int64_t logN, int64_t galois) {
  if (logN < kMinLogDegree || logN > kMaxLogDegree || galois % 2 != 1 ||
      galois >> (logN + 1))
    return emitError() << "a permutation needs a log_n from " << kMinLogDegree
                       << " to " << kMaxLogDegree
                       << ", and an odd exponent below 2N";
  return success();
}
