//===- Terms.h - The products of a linear map -------------------*- C++ -*-===//

#ifndef FHELIUM_DIALECT_ROTOM_ANALYSIS_TERMS_H
#define FHELIUM_DIALECT_ROTOM_ANALYSIS_TERMS_H

#include "fhelium/Dialect/Rotom/IR/Rotom.h"

namespace fhelium::rotom {

/// One product in a linear map, by row-major indices. `weight` is 0 in a map
/// without weights.
struct Term {
  int32_t source, weight;
};

/// Calls `visit` on each result element, with its terms that do not read zero.
void forEachRow(const LinearMap &map,
                llvm::function_ref<void(int64_t, llvm::ArrayRef<Term>)> visit);

} // namespace fhelium::rotom

#endif // FHELIUM_DIALECT_ROTOM_ANALYSIS_TERMS_H
