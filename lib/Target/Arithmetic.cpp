//===- Arithmetic.cpp - Choosing an arithmetic, and its constants ---------===//

#include "Arithmetic.h"

using namespace mlir;
using namespace fhelium;

std::unique_ptr<Arithmetic> Arithmetic::create(KernelBuilder &builder,
                                               bool wide) {
  return builder.target.usesDoubles() ? createDoubleArithmetic(builder, wide)
                                      : createIntegerArithmetic(builder, wide);
}

static int64_t getBits(double value) { return llvm::bit_cast<int64_t>(value); }

int64_t fhelium::getConstantWord(Target target, int64_t residue,
                                 int64_t prime) {
  if (!target.usesDoubles())
    return residue;
  return getBits(residue > prime / 2 ? residue - prime : residue);
}

int64_t fhelium::getMultiplierWord(Target target, int64_t residue,
                                   int64_t prime) {
  if (target.usesDoubles())
    return getConstantWord(target, residue, prime);
  return (static_cast<__int128>(residue) << 52) / prime;
}

SmallVector<int64_t> fhelium::getPrimeWords(Target target, int64_t prime) {
  if (target.usesDoubles())
    return {getBits(prime), getBits(1. / prime), 0, 0};
  int64_t radix = (int64_t(1) << 52) % prime;
  return {prime, getMultiplierWord(target, 1, prime), radix,
          getMultiplierWord(target, radix, prime)};
}
