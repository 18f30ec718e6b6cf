//===- Chain.cpp - CKKS parameters as a plain value -----------------------===//

#include "fhelium/Dialect/FHE/IR/Chain.h"
#include "fhelium/Support/Modular.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace fhelium;
using namespace fhelium::fhe;

int fhe::getSecureBits(int64_t logDegree) {
  // "Security Guidelines for Implementing Homomorphic Encryption", 2024.
  constexpr int bits[] = {106, 214, 430, 868, 1747, 3523};
  if (logDegree < kMinSecureLogDegree || logDegree > kMaxLogDegree)
    return 0;
  return bits[logDegree - kMinSecureLogDegree];
}

ArrayRef<int64_t> Chain::getPrimes(int64_t level) const {
  return ArrayRef(q).take_front(sum_of(ArrayRef(levels).take_front(level + 1)));
}

ArrayRef<int64_t> Chain::getGroup(int64_t level) const {
  return getPrimes(level).take_back(levels[level]);
}

double Chain::getDivisor(int64_t level) const {
  return product_of(getGroup(level), 1.0);
}

SmallVector<ArrayRef<int64_t>> Chain::getDigits(int64_t level) const {
  SmallVector<ArrayRef<int64_t>> result;
  ArrayRef<int64_t> rest = getPrimes(level);
  for (int64_t size : digits) {
    if (rest.empty())
      break;
    result.push_back(rest.take_front(size));
    rest = rest.drop_front(result.back().size());
  }
  return result;
}
