//===- Arrangement.cpp - A layout that can be edited ----------------------===//

#include "fhelium/Dialect/Rotom/IR/Arrangement.h"

using namespace mlir;
using namespace fhelium::rotom;

static void assignOffsets(MutableArrayRef<Piece> pieces, int64_t n) {
  int64_t address = 1;
  for (Piece &piece : llvm::reverse(pieces)) {
    piece.inSlots = address < n;
    piece.offset = piece.inSlots ? address : address / n;
    address *= piece.extent;
  }
}

Arrangement::Arrangement(LayoutAttr layout)
    : n(layout.getN()), rolls(layout.getRollList()) {
  for (auto [position, dim] : llvm::enumerate(layout.getDims())) {
    bool isSplit = dim.isTensor() &&
                   layout.getAxisExtent(dim.getAxis()) != dim.getExtent();
    pieces.push_back({dim.isGap() && layout.isRolledBy(position)
                          ? kReplication
                          : dim.getAxis(),
                      dim.getExtent(), isSplit ? dim.getStride() : 1});
  }
  assignOffsets(pieces, n);
  eraseIf([&](size_t position) { return pieces[position].extent == 1; });
}

Arrangement::Arrangement(int64_t n, ArrayRef<int64_t> shape,
                         ArrayRef<Piece> runs)
    : n(n) {
  SmallVector<int64_t> covered(shape.size(), 1);
  auto append = [&](int64_t axis, int64_t extent) {
    pieces.push_back({axis, extent, axis < 0 ? 1 : covered[axis]});
    if (axis >= 0)
      covered[axis] *= extent;
  };
  for (Piece run : runs)
    append(run.axis, run.extent);
  for (size_t axis = shape.size(); axis--;)
    if (covered[axis] < shape[axis])
      append(axis, llvm::divideCeil(shape[axis], covered[axis]));
  std::reverse(pieces.begin(), pieces.end());
  assignOffsets(pieces, n);
}

LayoutAttr Arrangement::getLayout(MLIRContext *context) const {
  Arrangement merged = *this;
  SmallVector<Piece> &list = merged.pieces;
  merged.eraseIf([&](size_t i) {
    return list[i].axis == kReplication && !list[i].inSlots &&
           !merged.isInRoll(i);
  });
  merged.eraseIf([&](size_t i) {
    if (!i || list[i - 1].axis != list[i].axis ||
        list[i - 1].inSlots != list[i].inSlots || merged.isInRoll(i - 1) ||
        merged.isInRoll(i) ||
        (list[i].axis >= 0 &&
         list[i - 1].stride != list[i].stride * list[i].extent))
      return false;
    list[i - 1].extent *= list[i].extent;
    list[i - 1].stride = list[i].stride;
    return true;
  });

  SmallVector<int64_t> stored;
  for (Roll roll : merged.rolls) {
    for (RollArgument argument : {roll.from, roll.by}) {
      auto isNamed = [&](Piece piece) { return piece.axis == argument.index; };
      if (argument.isAxis && llvm::count_if(list, isNamed) == 1)
        argument = {false, llvm::find_if(list, isNamed) - list.begin()};
      stored.push_back(argument.encode());
    }
  }
  return LayoutAttr::get(
      context, n, stored, llvm::map_to_vector(list, [&](Piece piece) {
        return DimAttr::get(context, piece.axis, piece.extent,
                            piece.axis < 0 ? 1 : piece.stride);
      }));
}

SmallVector<int64_t> Arrangement::getBits() const {
  SmallVector<int64_t> bits;
  for (const Piece &piece : llvm::reverse(pieces))
    if (piece.inSlots)
      bits.append(llvm::Log2_64(piece.extent), piece.axis);
  return bits;
}

int64_t Arrangement::getPlainMask(int64_t axis) const {
  int64_t mask = 0;
  for (auto [position, piece] : llvm::enumerate(pieces))
    if (piece.axis == axis && !isInRoll(position))
      mask |= piece.getMask();
  return mask;
}

bool Arrangement::isInRoll(size_t position) const {
  RollArgument piece{false, int64_t(position)};
  return llvm::any_of(
      rolls, [&](Roll roll) { return roll.from == piece || roll.by == piece; });
}

/// Moves the pieces that rolls name, from `first` on, by `distance`.
static void renumber(MutableArrayRef<Roll> rolls, int64_t first, int distance) {
  for (Roll &roll : rolls)
    for (RollArgument *argument : {&roll.from, &roll.by})
      if (!argument->isAxis && argument->index >= first)
        argument->index += distance;
}

void Arrangement::insert(size_t position, Piece piece) {
  pieces.insert(pieces.begin() + position, piece);
  renumber(rolls, position, 1);
}

void Arrangement::eraseIf(function_ref<bool(size_t)> predicate) {
  for (size_t position = pieces.size(); position--;) {
    if (!predicate(position))
      continue;
    pieces.erase(pieces.begin() + position);
    auto isGone = [&](RollArgument argument) {
      return argument.isAxis
                 ? llvm::none_of(pieces,
                                 [&](Piece piece) {
                                   return piece.axis == argument.index;
                                 })
                 : size_t(argument.index) == position;
    };
    llvm::erase_if(rolls,
                   [&](Roll r) { return isGone(r.from) || isGone(r.by); });
    renumber(rolls, position, -1);
  }
}

void Arrangement::split(size_t position, int64_t outer) {
  Piece first = pieces[position];
  int64_t inner = pieces[position].extent /= outer;
  insert(position, {first.axis, outer, first.stride * inner,
                    first.offset * inner, first.inSlots});
}

LogicalResult Arrangement::rename(ArrayRef<int64_t> names) {
  auto vanishes = [&](RollArgument argument) {
    return getAxis(argument) >= 0 && names[getAxis(argument)] < 0;
  };
  for (Roll roll : rolls) {
    // Shifting by an R gives its plain digit: not a whole axis, or a rolled
    // one.
    if (!vanishes(roll.from) && vanishes(roll.by) &&
        (roll.by.isAxis || llvm::any_of(rolls, [&](Roll other) {
           return getAxis(other.from) == getAxis(roll.by);
         })))
      return failure();
  }
  llvm::erase_if(rolls, [&](Roll roll) { return vanishes(roll.from); });
  for (Roll &roll : rolls)
    for (RollArgument *argument : {&roll.from, &roll.by})
      if (argument->isAxis)
        argument->index = names[argument->index];
  for (Piece &piece : pieces)
    if (piece.axis >= 0)
      piece.axis = names[piece.axis];
  return success();
}
