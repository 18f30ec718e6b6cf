//===- Alignment.cpp - Two layouts on a shared placement ------------------===//

#include "fhelium/Dialect/Rotom/IR/Alignment.h"

using namespace mlir;
using namespace fhelium::rotom;

std::optional<OperatorMap> OperatorMap::get(const LinearMap &linear) {
  if (!linear.weight)
    return std::nullopt;
  OperatorMap map{linear.getDomain(), linear.result.getRank(), {}};
  for (unsigned side : {0, 1}) {
    AffineMap indexing = side ? linear.weightMap : linear.sourceMap;
    ArrayRef<int64_t> shape = (side ? linear.weight : linear.source).getShape();
    if (!staysInside(indexing, map.extents, shape))
      return std::nullopt;
    for (auto [expr, size] : llvm::zip_equal(indexing.getResults(), shape)) {
      auto dim = dyn_cast<AffineDimExpr>(expr);
      if (size > 1 && (!dim || map.extents[dim.getPosition()] != size ||
                       map.has(side, dim.getPosition())))
        return std::nullopt;
      map.loopOf[side].push_back(size > 1 ? dim.getPosition() : kGap);
    }
  }
  for (auto [loop, extent] : llvm::enumerate(map.extents))
    if (extent > 1 && !map.has(0, loop) && !map.has(1, loop))
      return std::nullopt;
  return map;
}

/// Walks both lists, and splits the longer run wherever they differ.
static bool restate(const OperatorMap &map, std::array<Arrangement, 2> &sides) {
  for (size_t i = 0;
       i < std::max(sides[0].pieces.size(), sides[1].pieces.size()); ++i) {
    for (unsigned side : {0, 1}) {
      ArrayRef<Piece> own = sides[side].pieces, other = sides[1 - side].pieces;
      if (i < own.size() && !own[i].inSlots && own[i].axis >= 0 &&
          !map.isShared(own[i].axis) &&
          (i == other.size() || other[i].inSlots || other[i].axis >= 0))
        sides[1 - side].insert(i, {kReplication, own[i].extent});
    }
    if (i >= sides[0].pieces.size() || i >= sides[1].pieces.size())
      return false;
    Piece a = sides[0].pieces[i], b = sides[1].pieces[i];
    auto [shorter, longer] = std::minmax(a.extent, b.extent);
    if (a.inSlots != b.inSlots || longer % shorter)
      return false;
    Arrangement &coarser = sides[a.extent < b.extent];
    if (shorter != longer && coarser.isInRoll(i))
      return false;
    if (shorter != longer)
      coarser.split(i, shorter);
  }
  return true;
}

static bool mergePieces(const OperatorMap &map, Alignment &alignment) {
  auto &[lhs, rhs] = alignment.sides;
  int64_t products = 1;
  for (auto [i, a, b] : llvm::enumerate(lhs.pieces, rhs.pieces)) {
    Piece piece = a.axis == kReplication ? b : a;
    bool facesReplication = a.axis == kReplication || b.axis == kReplication;
    if (piece.axis >= 0 && map.isShared(piece.axis)
            ? a.axis != b.axis || a.stride != b.stride
            : !facesReplication && (a.axis != kGap || b.axis != kGap))
      return false;
    if (piece.axis == kGap && (lhs.isInRoll(i) || rhs.isInRoll(i)))
      return false;
    if (!piece.inSlots &&
        (piece.axis < 0 || (products *= piece.extent) > kMaxProducts))
      return false;
    alignment.compute.pieces.push_back(piece);
  }
  return true;
}

/// Rolls agree by position, except those whose FROM faces replication.
static bool mergeRolls(const OperatorMap &map, Alignment &alignment) {
  Arrangement &compute = alignment.compute;
  auto isOwn = [&](Roll roll) {
    return !map.isShared(compute.getAxis(roll.from));
  };
  ArrayRef<Roll> lhs = alignment.sides[0].rolls, rhs = alignment.sides[1].rolls;
  while (!lhs.empty() || !rhs.empty()) {
    if (!lhs.empty() && isOwn(lhs.front()))
      compute.rolls.push_back(lhs.consume_front());
    else if (!rhs.empty() && isOwn(rhs.front()))
      compute.rolls.push_back(rhs.consume_front());
    else if (!lhs.empty() && !rhs.empty() &&
             compute.rolls.emplace_back(lhs.consume_front()) == rhs.front())
      rhs.consume_front();
    else
      return false;
  }
  // A shift must read the same digit on both sides, and outlive the sum.
  return llvm::none_of(compute.rolls, [&](Roll roll) {
    int64_t by = compute.getAxis(roll.by);
    return map.isSummed(by) || llvm::any_of(compute.rolls, [&](Roll other) {
             return compute.getAxis(other.from) == by && isOwn(other);
           });
  });
}

std::optional<Alignment> fhelium::rotom::align(const OperatorMap &map,
                                               LayoutAttr lhs, LayoutAttr rhs) {
  Alignment alignment{{Arrangement(lhs), Arrangement(rhs)},
                      Arrangement(lhs.getN(), {}, {})};
  for (auto [side, loops] : llvm::zip_equal(alignment.sides, map.loopOf)) {
    Arrangement &own = side;
    for (const Piece &piece : own.pieces)
      if (piece.axis >= 0 && loops[piece.axis] < 0)
        return std::nullopt;
    (void)own.rename(loops);
    own.eraseIf([&](size_t i) {
      return own.pieces[i].axis == kReplication && !own.pieces[i].inSlots &&
             !own.isInRoll(i);
    });
  }
  if (lhs.getN() != rhs.getN() || !restate(map, alignment.sides) ||
      !mergePieces(map, alignment) || !mergeRolls(map, alignment))
    return std::nullopt;
  return alignment;
}

LayoutAttr fhelium::rotom::getPlacement(const OperatorMap &map,
                                        LayoutAttr compute, unsigned side) {
  SmallVector<int64_t> axisOf(map.extents.size(), kReplication);
  for (auto [axis, loop] : llvm::enumerate(map.loopOf[side]))
    if (loop >= 0)
      axisOf[loop] = axis;
  Arrangement placement(compute);
  if (failed(placement.rename(axisOf)))
    return {};
  return placement.getLayout(compute.getContext());
}
