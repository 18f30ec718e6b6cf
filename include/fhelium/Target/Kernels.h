//===- Kernels.h - The kernels that a launch plan calls ---------*- C++ -*-===//
//
// There are two kinds: NTTs, and sums of products. Each kernel works on
// limbs of one prime and is `void kernel(int64_t **limbs, int64_t *words)`.
// Primes, constants and term counts arrive as data, so a few dozen kernels
// serve a whole program.
//
// On a GPU a kernel also takes the strides of both arrays. The blocks with one
// y make one call, on entry y of each array.
//
//===----------------------------------------------------------------------===//

#ifndef FHELIUM_TARGET_KERNELS_H
#define FHELIUM_TARGET_KERNELS_H

#include "fhelium/Dialect/RNS/IR/Tables.h"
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

/// The column of `#rns.parameters` for `prime`.
llvm::SmallVector<int64_t> getPrimeWords(int64_t prime);
/// `residue` as a word that a kernel adds or multiplies by.
int64_t getConstantWord(Target target, int64_t residue, int64_t prime);

/// One or two sums of products, position by position. Two results share the
/// loads of their common factors, as both parts of a key product do.
///
/// Limbs: the results; a permutation table, if any access is permuted; the
/// addends; then for each term of each group, its first factor and its second
/// factor for each of its results, or its entry of a conversion table. A result
/// may be any unpermuted input.
///
/// Words: those of `getPrimeWords`; the degree; log2 of the repeat of periodic
/// limbs; a constant for each result; the number of terms in each group; and
/// the second factors of the groups that have constants for those.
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
    bool tabled = false; ///< The constant is a table's entry.
  };

  std::string getName() const;
  bool isPermuted() const;
  void generate(mlir::Operation *module, Target target) const;
  /// The threads of a GPU block, and the blocks of one call.
  int64_t countThreads() const;
  int64_t countBlocks() const;

  bool wide, hasConstants;
  llvm::SmallVector<Form, 2> results;
  llvm::SmallVector<Addend> addends;
  llvm::SmallVector<Group> groups;
  /// On a GPU: the degree, which decides the size of the grid.
  int64_t gridDegree = 0;
};

/// A negacyclic NTT, from natural to bit-reversed order, or its inverse.
///
/// Limbs: the result; each row of the parameters; the family's tables, with one
/// row of indices for each stage; then each input, followed by its entry of a
/// conversion table if `tabled`. The result may be the input.
///
/// Words: the prime's column of the parameters, a factor and a constant. An
/// inverse transform ends by multiplying by the factor and the entry, and
/// adding the constant. A tabled forward one begins with a short base
/// conversion, which so never goes through memory: the constant plus each input
/// times its entry.
///
/// On a GPU, the limbs and the words of `before` and then of `after` follow.
struct NttKernel {
  /// A GPU runs a large transform as two kernels, with reduced words between.
  enum class Part { Whole, First, Second };

  std::string getName() const;
  void generate(mlir::Operation *module, Target target) const;
  /// On a GPU: whether it comes in two parts, and the blocks of one call.
  bool isSplit() const;
  int64_t countBlocks() const;

  rns::NttFamily family;
  int64_t width, logDegree;
  bool inverse, wide;
  Form input, result;
  bool tabled;
  int64_t inputs;
  Part part = Part::Whole;
  /// A sum that is the input, and one that the result is added to or, if it is
  /// `negated`, subtracted from. Neither goes through memory.
  std::optional<SumKernel> before, after;
  bool negated = false;
  static constexpr size_t kMaxConversionTerms = 2;
};

/// Adds the passes that take a module of kernels to the LLVM dialect, or a
/// `gpu.module` of them to NVVM.
void buildKernelLowering(mlir::OpPassManager &passes);

/// The oldest GPU that our PTX is for. A driver compiles it for any later one.
constexpr llvm::StringLiteral kOldestChip = "sm_75";
/// The PTX of a `gpu.module` that `buildKernelLowering` has lowered.
mlir::FailureOr<std::string> translateToPtx(mlir::Operation *kernels);

} // namespace fhelium

#endif // FHELIUM_TARGET_KERNELS_H
