//===- Alignment.h - Two layouts on a shared placement ----------*- C++ -*-===//
//
// Slot-wise arithmetic needs both operands to hold, at each address, the two
// elements of one point of the iteration space. An operator's map says which
// axes must face each other, and which face replication. For C[i, j] = sum over
// k of A[i, k] * B[k, j]:
//
//     A        [k:4] | [i:4]  [R:16]
//     B        [k:4] | [R:4]  [j:8] [R:2]
//     compute  [k:4] | [i:4]  [j:8] [R:2]
//
// Replication among ciphertexts is free, so an operand may leave it out.
//
//===----------------------------------------------------------------------===//

#ifndef FHELIUM_DIALECT_ROTOM_IR_ALIGNMENT_H
#define FHELIUM_DIALECT_ROTOM_IR_ALIGNMENT_H

#include "fhelium/Dialect/Rotom/IR/Arrangement.h"

namespace fhelium::rotom {

/// The most ciphertext products in one contraction.
constexpr int64_t kMaxProducts = 1 << 18;

/// The iteration space of a binary op: the result's axes, and then the summed
/// ones. Sides are numbered 0 and 1.
struct OperatorMap {
  /// Null unless each axis of each operand is a loop of its own, or has size 1,
  /// and each loop is in an operand.
  static std::optional<OperatorMap> get(const LinearMap &map);

  bool has(unsigned side, int64_t loop) const {
    return llvm::is_contained(loopOf[side], loop);
  }
  bool isShared(int64_t loop) const { return has(0, loop) && has(1, loop); }
  bool isSummed(int64_t loop) const { return loop >= rank; }

  llvm::SmallVector<int64_t> extents;
  int64_t rank;
  /// For each axis of each side; a gap for an axis of size 1.
  std::array<llvm::SmallVector<int64_t>, 2> loopOf;
};

/// Three lists of pieces that correspond one to one. Their axes are loops.
struct Alignment {
  std::array<Arrangement, 2> sides;
  Arrangement compute;
};

/// Restates two layouts at one granularity, if they are aligned.
std::optional<Alignment> align(const OperatorMap &map, LayoutAttr lhs,
                               LayoutAttr rhs);

/// The layout in which `side` is aligned with `compute`, a layout of the
/// iteration space; null if there is none.
LayoutAttr getPlacement(const OperatorMap &map, LayoutAttr compute,
                        unsigned side);

} // namespace fhelium::rotom

#endif // FHELIUM_DIALECT_ROTOM_IR_ALIGNMENT_H
