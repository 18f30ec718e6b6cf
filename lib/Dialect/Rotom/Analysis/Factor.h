//===- Factor.h - The independent parts of a packed linear map --*- C++ -*-===//
//
// An address is a sum over pieces, so a map between packed tensors falls apart
// axis by axis. Axes belong together only if an index expression or a roll ties
// them. A term of the whole map is one term of each factor, with the addresses
// added up. X[128, 768] times W[768, 64] has six million terms; its three
// factors have 960.
//
//===----------------------------------------------------------------------===//

#ifndef FHELIUM_LIB_DIALECT_ROTOM_ANALYSIS_FACTOR_H
#define FHELIUM_LIB_DIALECT_ROTOM_ANALYSIS_FACTOR_H

#include "fhelium/Dialect/Rotom/Analysis/SlotTable.h"

namespace fhelium::rotom {

/// Where the copies of each element lie.
class Copies {
public:
  Copies(const Arrangement &arrangement, llvm::ArrayRef<int64_t> shape);

  llvm::ArrayRef<Site> of(int64_t element) const {
    return {sites.data() + starts[element], sites.data() + starts[element + 1]};
  }
  llvm::ArrayRef<Site> all() const { return sites; }
  size_t countElements() const { return starts.size() - 2; }

private:
  std::vector<int32_t> starts;
  std::vector<Site> sites;
};

/// The map with every other factor's axes cut to size 1, and only this factor's
/// pieces. Plain replication and gaps among the slots are in no factor.
struct Factor {
  bool hasSourceCopies() const {
    return sources.all().size() > sources.countElements();
  }

  LinearMap map;
  Copies sources, targets;
};

/// Factors whose sources have several copies come last.
std::vector<Factor> factorize(const LinearMap &map);

} // namespace fhelium::rotom

#endif // FHELIUM_LIB_DIALECT_ROTOM_ANALYSIS_FACTOR_H
