//===- Modular.h - Compile-time arithmetic on primes ------------*- C++ -*-===//
//
// What the passes need to choose primes and fold constants. Data never goes
// through these functions: generated kernels handle it.
//
//===----------------------------------------------------------------------===//

#ifndef FHELIUM_SUPPORT_MODULAR_H
#define FHELIUM_SUPPORT_MODULAR_H

#include "llvm/ADT/ArrayRef.h"
#include <cstdint>

namespace fhelium {

/// Every prime is below 2^50, so that one chain serves 52-bit integer
/// multipliers, doubles and 64-bit integers.
constexpr int kMaxPrimeBits = 50;
/// Primes below 2^46 go through a whole forward NTT without a reduction.
constexpr int kNarrowPrimeBits = 46;
/// The ring degrees that kernels handle.
constexpr int kMinLogDegree = 6, kMaxLogDegree = 17;

inline bool isWide(int64_t prime) { return prime >> kNarrowPrimeBits; }

inline int64_t addMod(int64_t a, int64_t b, int64_t modulus) {
  return (a + b) % modulus;
}
inline int64_t negateMod(int64_t a, int64_t modulus) {
  return a ? modulus - a : 0;
}
inline int64_t mulMod(int64_t a, int64_t b, int64_t modulus) {
  return static_cast<unsigned __int128>(a) * b % modulus;
}
int64_t powMod(int64_t base, int64_t exponent, int64_t modulus);
inline int64_t invertMod(int64_t a, int64_t prime) {
  return powMod(a, prime - 2, prime);
}
int64_t productMod(llvm::ArrayRef<int64_t> factors, int64_t modulus);

/// The integer nearest to the finite `value`, modulo `modulus`.
int64_t roundMod(double value, int64_t modulus);

/// Whether `value` is a prime below 2^50 that is 1 modulo twice `degree`.
bool isNttPrime(int64_t value, int64_t degree);

/// log2 of the product of `primes`.
double countBits(llvm::ArrayRef<int64_t> primes);
/// The sum of their bit lengths, which is what must fit the security table.
int countWholeBits(llvm::ArrayRef<int64_t> primes);

} // namespace fhelium

#endif // FHELIUM_SUPPORT_MODULAR_H
