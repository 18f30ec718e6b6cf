//===- ParameterSearch.h - The fastest parameters that suffice --*- C++ -*-===//

#ifndef FHELIUM_DIALECT_FHE_ANALYSIS_PARAMETERSEARCH_H
#define FHELIUM_DIALECT_FHE_ANALYSIS_PARAMETERSEARCH_H

#include "fhelium/Dialect/FHE/Analysis/Cost.h"
#include "fhelium/Dialect/FHE/Analysis/Noise.h"

namespace fhelium::fhe {

/// What the user has fixed. Empty lists are for the search to fill.
struct Constraints {
  llvm::ArrayRef<int64_t> qBits, pBits;
  bool insecure;
};

/// The primes of a fixed chain, and then its fixed special primes, whatever the
/// program. Empty if the ring has too few of those sizes.
llvm::SmallVector<int64_t> getFixedPrimes(int64_t logDegree,
                                          llvm::ArrayRef<int64_t> bits);

/// The fastest chain in the ring of degree 2^`logDegree` that meets the noise
/// budget and holds the results. Without one, `reason` says what stood in the
/// way.
std::optional<Chain>
searchParameters(mlir::MLIRContext *context, const NoiseModel &noise,
                 const ProgramCost &cost, int64_t logDegree,
                 const Constraints &constraints, std::string &reason);

} // namespace fhelium::fhe

#endif // FHELIUM_DIALECT_FHE_ANALYSIS_PARAMETERSEARCH_H
