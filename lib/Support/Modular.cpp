//===- Modular.cpp - Compile-time arithmetic on primes --------------------===//

#include "fhelium/Support/Modular.h"
#include "llvm/ADT/bit.h"
#include <cmath>

using namespace fhelium;

int64_t fhelium::powMod(int64_t base, int64_t exponent, int64_t modulus) {
  int64_t result = 1;
  for (; exponent; exponent >>= 1, base = mulMod(base, base, modulus))
    if (exponent & 1)
      result = mulMod(result, base, modulus);
  return result;
}

int64_t fhelium::productMod(llvm::ArrayRef<int64_t> factors, int64_t modulus) {
  int64_t result = 1;
  for (int64_t factor : factors)
    result = mulMod(result, factor, modulus);
  return result;
}

int64_t fhelium::roundMod(double value, int64_t modulus) {
  // fmod is exact, however large its first argument is.
  int64_t remainder = std::fmod(std::round(value), modulus);
  return remainder < 0 ? remainder + modulus : remainder;
}

bool fhelium::isNttPrime(int64_t value, int64_t degree) {
  if (value <= 2 * degree || value >> kMaxPrimeBits ||
      value % (2 * degree) != 1)
    return false;
  // Miller-Rabin. These bases decide every number below 3.8e18.
  int twos = llvm::countr_zero<uint64_t>(value - 1);
  for (int64_t base : {2, 3, 5, 7, 11, 13, 17, 19, 23}) {
    int64_t power = powMod(base, (value - 1) >> twos, value);
    if (power == 1)
      continue;
    for (int i = 1; i < twos && power != value - 1; ++i)
      power = mulMod(power, power, value);
    if (power != value - 1)
      return false;
  }
  return true;
}

double fhelium::countBits(llvm::ArrayRef<int64_t> primes) {
  double bits = 0;
  for (int64_t prime : primes)
    bits += std::log2(prime);
  return bits;
}

int fhelium::countWholeBits(llvm::ArrayRef<int64_t> primes) {
  int bits = 0;
  for (int64_t prime : primes)
    bits += llvm::bit_width(uint64_t(prime));
  return bits;
}
