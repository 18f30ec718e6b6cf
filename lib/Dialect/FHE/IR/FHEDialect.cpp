//===- FHEDialect.cpp - The fhe dialect, its type and attributes ----------===//

#include "fhelium/Dialect/FHE/IR/FHE.h"
#include "fhelium/Support/List.h"
#include "fhelium/Support/Modular.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace fhelium;
using namespace fhelium::fhe;

#include "fhelium/Dialect/FHE/IR/FHEDialect.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "fhelium/Dialect/FHE/IR/FHETypes.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "fhelium/Dialect/FHE/IR/FHEAttrs.cpp.inc"

namespace {
struct CiphertextAliases : OpAsmDialectInterface {
  using OpAsmDialectInterface::OpAsmDialectInterface;

  AliasResult getAlias(Type type, raw_ostream &os) const override {
    if (!isa<CiphertextType>(type))
      return AliasResult::NoAlias;
    os << "ct";
    return AliasResult::FinalAlias;
  }
};
} // namespace

void FHEDialect::initialize() {
  addTypes<CiphertextType>();
  addAttributes<
#define GET_ATTRDEF_LIST
#include "fhelium/Dialect/FHE/IR/FHEAttrs.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "fhelium/Dialect/FHE/IR/FHEOps.cpp.inc"
      >();
  addInterfaces<CiphertextAliases>();
}

LogicalResult FHEDialect::verifyOperationAttribute(Operation *op,
                                                   NamedAttribute attr) {
  if ((attr.getName() == kParametersName &&
       isa<ParametersAttr>(attr.getValue())) ||
      (attr.getName() == kProfileName && isa<ProfileAttr>(attr.getValue())) ||
      (attr.getName() == kNoiseName && isa<FloatAttr>(attr.getValue())) ||
      (attr.getName() == kStatisticsName &&
       isa<StatisticsAttr>(attr.getValue())))
    return success();
  return op->emitError()
         << attr.getName()
         << " is not known; write fhe.parameters = #fhe.parameters<...>";
}

LogicalResult
CiphertextType::verify(function_ref<InFlightDiagnostic()> emitError,
                       int64_t count, int64_t slots, int64_t parts,
                       std::optional<int64_t> level, Real scale) {
  if (count <= 0 || count > kMaxCount)
    return emitError() << "count must be between 1 and " << kMaxCount;
  if (!llvm::isPowerOf2_64(slots) || slots < 0 ||
      slots > 1 << (kMaxLogDegree - 1))
    return emitError() << "slots must be a power of two, at most "
                       << (1 << (kMaxLogDegree - 1));
  if (parts != 2 && !(parts == 3 && level))
    return emitError() << "a ciphertext has 2 parts or, with a level, 3";
  if (level && (*level < 0 || *level >= kMaxPrimes))
    return emitError() << "level must be between 0 and " << kMaxPrimes - 1;
  if (!std::isfinite(scale) || scale < 0 || (scale > 0 && !level))
    return emitError() << "a scale must be positive, and needs a level";
  return success();
}

CiphertextType CiphertextType::withLevel(int64_t level, int64_t parts) const {
  return get(getContext(), getCount(), getSlots(), parts, level, getScale());
}

CiphertextType CiphertextType::withScale(double scale) const {
  return get(getContext(), getCount(), getSlots(), getParts(), getLevel(),
             scale);
}

static bool partitions(ArrayRef<int64_t> sizes, int64_t total) {
  return llvm::all_of(sizes, [&](int64_t s) { return s > 0 && s <= total; }) &&
         llvm::sum_of(sizes) == total;
}

LogicalResult
ParametersAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                       int64_t logN, ArrayRef<int64_t> q, ArrayRef<int64_t> p,
                       ArrayRef<int64_t> levels, ArrayRef<int64_t> digits,
                       ArrayRef<Real> scales, bool insecure) {
  if (logN < kMinLogDegree || logN > kMaxLogDegree)
    return emitError() << "log_n must be between " << kMinLogDegree << " and "
                       << kMaxLogDegree;
  if (q.empty() || q.size() + p.size() > kMaxPrimes)
    return emitError() << "a chain has 1 to " << kMaxPrimes << " primes";
  DenseSet<int64_t> seen;
  for (int64_t prime : llvm::concat<const int64_t>(q, p))
    if (!isNttPrime(prime, 1 << logN) || !seen.insert(prime).second)
      return emitError() << prime << " is repeated, or is not a prime below "
                         << "2^50 that is 1 modulo 2N = " << (2 << logN);
  if (!partitions(levels, q.size()) ||
      !(p.empty() ? digits.empty() : partitions(digits, q.size())))
    return emitError() << "levels and, with special primes, digits must each "
                          "cut q into non-empty groups";
  if (scales.size() != levels.size() || llvm::any_of(scales, [](Real scale) {
        return !std::isfinite(scale) || scale <= 0;
      }))
    return emitError() << "each level needs a positive scale";
  int bits = countWholeBits(q) + countWholeBits(p);
  if (!insecure && bits > getSecureBits(logN))
    return emitError() << "a modulus of " << bits
                       << " bits is insecure at log_n = " << logN
                       << ", which allows " << getSecureBits(logN);
  return success();
}

LogicalResult CodecAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                StringRef field, int64_t slots) {
  if (field != "order" && field != "twist")
    return emitError() << "a codec table is \"order\" or \"twist\"";
  return CiphertextType::verify(emitError, 1, slots, 2, std::nullopt, 0);
}

LogicalResult GuardAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                Real low, Real high, Real reach, Real slack) {
  if (!std::isfinite(low + high + reach + slack) || low >= high || reach < 1 ||
      slack <= 0)
    return emitError() << "a guard needs low below high, a reach of 1 or more "
                          "and some slack";
  return success();
}

LogicalResult ProfileAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                  Real ntt, Real term, Real sum, Real stream,
                                  Real launch, Real transfer) {
  for (double time : {ntt, term, sum, stream, transfer})
    if (!(time > 0 && time < 1e6 && launch >= 0 && launch < 1e9))
      return emitError() << "a profile's times must be positive nanoseconds";
  return success();
}

Chain ParametersAttr::getChain() const {
  return {getLogN(),
          SmallVector<int64_t>(getQ()),
          SmallVector<int64_t>(getP()),
          SmallVector<int64_t>(getLevels()),
          SmallVector<int64_t>(getDigits()),
          SmallVector<double>(getScales())};
}

ParametersAttr fhe::getParameters(Operation *op) {
  auto module = op->getParentOfType<ModuleOp>();
  return module ? module->getAttrOfType<ParametersAttr>(kParametersName)
                : nullptr;
}

bool fhe::isProduct(Operation *op) {
  if (auto scalar = dyn_cast<MulScalarOp>(op))
    return !scalar.isInteger();
  if (auto transform = dyn_cast<LinearTransformOp>(op))
    return bool(transform.getCoefficients());
  return isa<MulOp, DotOp, MulPlainOp, UpscaleOp>(op);
}

FailureOr<int64_t> fhe::verifyProgram(Block &block, bool allowsInvokes) {
  Operation *terminator = block.getTerminator();
  if (!terminator->getNumOperands() ||
      !llvm::all_of(terminator->getOperands(), isCiphertext) ||
      !llvm::all_of(block.getArguments(), isCiphertext))
    return emitError(terminator->getLoc())
           << "an fhe program takes and returns only ciphertexts, and returns "
              "at least one; public data comes from material.ref";
  CiphertextType first = getCiphertextType(terminator->getOperand(0));
  auto isAlike = [&](Value value) {
    auto type = dyn_cast<CiphertextType>(value.getType());
    return !type || (type.getSlots() == first.getSlots() &&
                     bool(type.getLevel()) == bool(first.getLevel()) &&
                     type.hasScale() == first.hasScale());
  };
  auto diagnose = [](Location loc) {
    return emitError(loc) << "the ciphertexts of a program must agree in their "
                             "slots, and in having levels and scales or not";
  };
  if (!llvm::all_of(block.getArguments(), isAlike))
    return diagnose(block.getParentOp()->getLoc());
  for (Operation &op : block.without_terminator()) {
    bool isKnown = isa_and_nonnull<FHEDialect>(op.getDialect()) ||
                   (allowsInvokes && isa<material::InvokeOp>(op) &&
                    isCiphertext(op.getResult(0)));
    if ((op.getNumRegions() && !op.hasTrait<OpTrait::IsIsolatedFromAbove>()) ||
        (!isKnown && (llvm::any_of(op.getOperands(), isCiphertext) ||
                      llvm::any_of(op.getResults(), isCiphertext))))
      return emitError(op.getLoc())
             << "'" << op.getName() << "' cannot be part of an fhe program";
    if (!llvm::all_of(op.getResults(), isAlike))
      return diagnose(op.getLoc());
  }
  return first.getSlots();
}
