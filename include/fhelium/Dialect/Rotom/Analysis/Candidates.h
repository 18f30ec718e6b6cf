//===- Candidates.h - Layouts that are worth trying -------------*- C++ -*-===//

#ifndef FHELIUM_DIALECT_ROTOM_ANALYSIS_CANDIDATES_H
#define FHELIUM_DIALECT_ROTOM_ANALYSIS_CANDIDATES_H

#include "fhelium/Dialect/Rotom/IR/Arrangement.h"

namespace fhelium::rotom {

using Layouts = llvm::SmallVector<LayoutAttr>;
/// The axis, R or gap of each slot address bit, from the lowest.
using Bits = llvm::SmallVector<int64_t>;

/// Whether a value may have `layout`. Padding can take one past the limits.
bool isSmallEnough(LayoutAttr layout);

/// Dense layouts, repeated to fill a ciphertext: row-major first, then with
/// other axes innermost, then the one of fewest ciphertexts.
Layouts getSeeds(mlir::RankedTensorType type, int64_t n);

/// Layouts for the result of `map` that move little of a source in `layout`.
Layouts pushForward(const LinearMap &map, LayoutAttr layout);
/// The layout for the result of a sum in which nothing moves.
LayoutAttr sumInPlace(const LinearMap &map, LayoutAttr layout);
/// Layouts for the source of `map` that are near a result in `layout`.
Layouts pullBack(const LinearMap &map, LayoutAttr layout);

/// `layout` with the two pieces of its one roll in each other's places, if they
/// are alike. A transpose leads back from there, which takes few steps.
LayoutAttr transposeRoll(LayoutAttr layout);

/// Variants of `plain` whose copies are rolled against each other, so that a
/// map to a target of period `targetPeriod` has each copy serve its own share
/// of the diagonals. The client packs them at no cost.
Layouts getSkewedLayouts(LayoutAttr plain, int64_t targetPeriod);

} // namespace fhelium::rotom

#endif // FHELIUM_DIALECT_ROTOM_ANALYSIS_CANDIDATES_H
