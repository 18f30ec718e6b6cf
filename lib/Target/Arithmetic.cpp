//===- Arithmetic.cpp - Choosing an arithmetic, and its constants ---------===//

#include "Arithmetic.h"

using namespace mlir;
using namespace fhelium;

std::unique_ptr<Arithmetic>
Arithmetic::create(KernelBuilder &builder, bool wide, ParameterReader read) {
  return builder.target.usesDoubles()
             ? createDoubleArithmetic(builder, wide, read)
             : createIntegerArithmetic(builder, wide, read);
}

static int64_t getBits(double value) { return llvm::bit_cast<int64_t>(value); }

int64_t fhelium::getConstantWord(Target target, int64_t residue,
                                 int64_t prime) {
  if (!target.usesDoubles())
    return residue;
  return getBits(residue > prime / 2 ? residue - prime : residue);
}

SmallVector<int64_t> fhelium::getPrimeWords(int64_t prime) {
  constexpr int64_t kRadix = int64_t(1) << 52;
  int64_t radix = kRadix % prime, inverse = invertMod(radix, prime);
  return {prime, radix, mulMod(radix, radix, prime), inverse,
          int64_t(static_cast<__int128>(inverse) * kRadix / prime)};
}
