//===- Chain.h - CKKS parameters as a plain value ---------------*- C++ -*-===//

#ifndef FHELIUM_DIALECT_FHE_IR_CHAIN_H
#define FHELIUM_DIALECT_FHE_IR_CHAIN_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

namespace fhelium::fhe {

constexpr int kMinSecureLogDegree = 12;
/// The most primes in a chain. No secure ring holds more.
constexpr int kMaxPrimes = 192;

/// The largest log2(QP) at which a ring gives 128 bits of security, with a
/// uniform ternary secret and an error of standard deviation 3.19. It is zero
/// for rings that are too small.
int getSecureBits(int64_t logDegree);

/// The contents of `#fhe.parameters`, which a search can vary cheaply.
struct Chain {
  int64_t getDegree() const { return int64_t(1) << logDegree; }
  int64_t getTopLevel() const { return levels.size() - 1; }
  /// The primes of a ciphertext at `level`.
  llvm::ArrayRef<int64_t> getPrimes(int64_t level) const;
  /// The primes that a rescale from `level` drops.
  llvm::ArrayRef<int64_t> getGroup(int64_t level) const;
  /// Their product.
  double getDivisor(int64_t level) const;
  /// The digits of a key switch at `level`. The last may be cut short.
  llvm::SmallVector<llvm::ArrayRef<int64_t>> getDigits(int64_t level) const;
  /// The rows of a key at `level`: [digit, part, limb], and its identity.
  int64_t countKeyRows(int64_t level) const {
    return getDigits(level).size() * 2 * (getPrimes(level).size() + p.size()) +
           1;
  }
  /// The scale of a product at `level`, before its rescale.
  double getProductScale(int64_t level) const {
    return scales[level - 1] * getDivisor(level);
  }

  int64_t logDegree;
  llvm::SmallVector<int64_t> q, p, levels, digits;
  llvm::SmallVector<double> scales;
};

} // namespace fhelium::fhe

#endif // FHELIUM_DIALECT_FHE_IR_CHAIN_H
