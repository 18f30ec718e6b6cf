//===- Kernels.h - The kernels that a launch plan calls ---------*- C++ -*-===//
//
// There are two families: NTTs, and sums of products. Each kernel works on
// limbs of one prime and is `void kernel(int64_t **limbs, int64_t *words)`.
// Primes, constants and term counts arrive in `words`, so a few dozen kernels
// serve a whole program.
//
//===----------------------------------------------------------------------===//

#ifndef FHELIUM_TARGET_KERNELS_H
#define FHELIUM_TARGET_KERNELS_H

#include "fhelium/Target/Target.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"

namespace fhelium {

/// How a limb lies in memory. The first three are the same on every target; the
/// rest never leave a plan, and use the target's own kind of number.
enum class Form {
  Canonical, ///< Integers in [0, p).
  Periodic,  ///< The same, each standing for several positions.
  Signed,    ///< 50-bit two's complement integers, read plus 2^49.
  Lifted,    ///< In [0, q) for some prime q, for use modulo other primes.
  Reduced,   ///< Some small representative.
  Loose      ///< A representative that an NTT has left to grow.
};

/// The most products, and other addends, in one result of a `SumKernel`.
inline size_t getMaxProducts(bool wide) { return wide ? 7 : 16; }
constexpr size_t kMaxAddends = 6;

/// The words that describe `prime`. Every call's words begin with these.
llvm::SmallVector<int64_t> getPrimeWords(Target target, int64_t prime);
constexpr int64_t kPrimeWords = 4;
/// `residue` as a word that a kernel adds, or uses in a sum of products.
int64_t getConstantWord(Target target, int64_t residue, int64_t prime);
/// The non-zero `residue` as a word that a kernel uses like a twiddle.
int64_t getMultiplierWord(Target target, int64_t residue, int64_t prime);

/// A negacyclic NTT, from natural to bit-reversed order, or its inverse.
///
/// Limbs: result, twiddles, input. The result may be the input. After the
/// prime's words, an inverse takes a multiplier, the same times twiddle 1, and
/// a constant to add.
///
/// A forward one may begin with a short base conversion, which so never goes
/// through memory. It then has that many lifted inputs, and after the prime's
/// words a multiplier for each, and a constant.
struct NttKernel {
  std::string getName() const;
  void generate(mlir::ModuleOp module, Target target) const;

  int64_t logDegree;
  bool inverse, wide;
  Form input, result;
  int64_t conversionTerms = 0;
  static constexpr size_t kMaxConversionTerms = 2;
};

/// One or two sums of products, position by position. Two results share the
/// loads of their common factors, as both parts of a key product do.
///
/// Limbs: the results; a permutation table, if any access is permuted; the
/// addends; then for each term of each group, its first factor and its second
/// factor for each of its results. A result may be any unpermuted input.
///
/// Words, after the prime's: the degree; log2 of the repeat of periodic limbs;
/// a constant for each result; the number of terms in each group; and the
/// second factors of the groups that have constants for those.
struct SumKernel {
  struct Access {
    Form form;
    bool permuted;
  };
  struct Addend {
    Access access;
    bool negated;
    unsigned result;
  };
  /// Products that are alike.
  struct Group {
    Access first;
    std::optional<Access> second; ///< A constant if absent.
    llvm::SmallVector<unsigned, 2> results;
  };

  std::string getName() const;
  bool isPermuted() const;
  void generate(mlir::ModuleOp module, Target target) const;

  bool wide, hasConstants;
  llvm::SmallVector<Form, 2> results;
  llvm::SmallVector<Addend> addends;
  llvm::SmallVector<Group> groups;
};

/// Adds the passes that take a module of kernels to the LLVM dialect.
void buildKernelLowering(mlir::OpPassManager &passes);

} // namespace fhelium

#endif // FHELIUM_TARGET_KERNELS_H
