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
