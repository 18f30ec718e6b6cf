//===- Layout.cpp - The rules and structure of layouts --------------------===//

#include "fhelium/Dialect/Rotom/IR/Rotom.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace fhelium::rotom;

using ErrorEmitter = function_ref<InFlightDiagnostic()>;
using PiecesByAxis = llvm::MapVector<int64_t, SmallVector<DimAttr>>;

/// Keeps an index of any axis, and twice that, far from overflow.
static constexpr int64_t kMaxAddresses = int64_t(1) << 48;

/// Takes pieces from the right while they divide what remains of `n`. Returns
/// the position of the first one taken, and what remains.
static std::pair<size_t, int64_t> findBoundary(int64_t n,
                                               ArrayRef<DimAttr> pieces) {
  size_t boundary = pieces.size();
  while (boundary && n % pieces[boundary - 1].getExtent() == 0)
    n /= pieces[--boundary].getExtent();
  return {boundary, n};
}

static SmallVector<Roll> decodeRolls(ArrayRef<int64_t> stored) {
  SmallVector<Roll> rolls;
  for (size_t i = 0; i + 1 < stored.size(); i += 2)
    rolls.push_back(
        {RollArgument::decode(stored[i]), RollArgument::decode(stored[i + 1])});
  return rolls;
}

static bool isRolledBy(ArrayRef<int64_t> stored, size_t position) {
  return llvm::any_of(decodeRolls(stored), [&](Roll roll) {
    return !roll.by.isAxis && size_t(roll.by.index) == position;
  });
}

static int64_t multiplyExtents(ArrayRef<DimAttr> pieces) {
  int64_t product = 1;
  for (DimAttr piece : pieces)
    product *= piece.getExtent();
  return product;
}

LogicalResult DimAttr::verify(ErrorEmitter emitError, int64_t axis,
                              int64_t extent, int64_t stride) {
  if (axis < kGap || axis > INT32_MAX)
    return emitError() << "a piece's axis is a tensor axis, R or G, not "
                       << axis;
  if (extent <= 0 || stride <= 0)
    return emitError() << "a piece's extent and stride must be positive";
  return success();
}

static LogicalResult verifyStrides(ErrorEmitter emitError, int64_t axis,
                                   SmallVector<DimAttr> pieces) {
  if (pieces.size() == 1)
    return success();
  llvm::sort(pieces, [](DimAttr a, DimAttr b) {
    return std::pair(a.getStride(), a.getExtent()) <
           std::pair(b.getStride(), b.getExtent());
  });
  int64_t expected = 1;
  for (DimAttr piece : pieces) {
    if (piece.getStride() != expected)
      return emitError() << "the pieces of axis " << axis
                         << " must tile it: expected stride " << expected
                         << ", found " << piece.getStride();
    expected *= piece.getExtent();
  }
  return success();
}

static LogicalResult verifyRoll(ErrorEmitter emitError, Roll roll,
                                ArrayRef<DimAttr> pieces,
                                const PiecesByAxis &axes) {
  for (RollArgument argument : {roll.from, roll.by}) {
    if (!argument.isAxis && size_t(argument.index) >= pieces.size())
      return emitError() << "a roll names piece " << argument.index
                         << ", but there are only " << pieces.size();
    if (argument.isAxis &&
        (argument.index > INT32_MAX || axes.lookup(argument.index).size() < 2))
      return emitError() << "'axis " << argument.index
                         << "' needs an axis of two or more pieces; name a "
                            "single piece by its position";
  }
  auto getAxis = [&](RollArgument argument) {
    return argument.isAxis ? argument.index : pieces[argument.index].getAxis();
  };
  auto getExtent = [&](RollArgument argument) {
    return argument.isAxis ? multiplyExtents(axes.lookup(argument.index))
                           : pieces[argument.index].getExtent();
  };
  if (getAxis(roll.from) < 0)
    return emitError() << "only a tensor piece or axis can be rolled, "
                          "not R or G";
  if (getAxis(roll.from) == getAxis(roll.by))
    return emitError() << "axis " << getAxis(roll.from)
                       << " cannot be rolled by itself";
  if (getAxis(roll.by) == DimAttr::kGap &&
      getExtent(roll.by) > getExtent(roll.from))
    return emitError() << "a gap of extent " << getExtent(roll.by)
                       << " cannot roll an extent of " << getExtent(roll.from)
                       << "; use R for repeated shifts";
  return success();
}

LogicalResult LayoutAttr::verify(ErrorEmitter emitError, int64_t n,
                                 ArrayRef<int64_t> rolls,
                                 ArrayRef<DimAttr> pieces) {
  if (n <= 0)
    return emitError() << "n must be positive";
  if (rolls.size() % 2)
    return emitError() << "rolls come in (from, by) pairs";
  if (pieces.size() > 256 || rolls.size() > 512 ||
      !multiplyUpTo(
          llvm::map_to_vector(pieces, [](DimAttr p) { return p.getExtent(); }),
          kMaxAddresses))
    return emitError()
           << "a layout has at most 256 pieces, 256 rolls and 2^48 slots";

  auto [boundary, unfilled] = findBoundary(n, pieces);
  if (unfilled != 1)
    return emitError() << "the slot pieces fill " << n / unfilled << " of " << n
                       << " slots; put [G:" << unfilled
                       << ":1] or [R:" << unfilled << ":1] in front of them";
  PiecesByAxis axes;
  for (auto [position, piece] : llvm::enumerate(pieces)) {
    if (position >= boundary && (!llvm::isPowerOf2_64(piece.getExtent()) ||
                                 !llvm::isPowerOf2_64(piece.getStride())))
      return emitError() << "slot piece " << position
                         << " needs an extent and a stride that are powers "
                            "of two";
    if (position < boundary && piece.isGap() && !::isRolledBy(rolls, position))
      return emitError() << "piece " << position
                         << " is a gap among the ciphertext pieces, which "
                            "only adds empty ciphertexts; remove it";
    if (piece.isTensor())
      axes[piece.getAxis()].push_back(piece);
  }
  for (auto &[axis, axisPieces] : axes)
    if (failed(verifyStrides(emitError, axis, axisPieces)))
      return failure();
  for (Roll roll : decodeRolls(rolls))
    if (failed(verifyRoll(emitError, roll, pieces, axes)))
      return failure();
  return success();
}

LogicalResult LayoutAttr::verifyEncoding(ArrayRef<int64_t> shape, Type,
                                         ErrorEmitter emitError) const {
  if (multiplyExtents(getDims()) > 4 * kMaxElements)
    return emitError() << "the layout has more than " << 4 * kMaxElements
                       << " slots in all";
  for (DimAttr piece : getDims())
    if (piece.getAxis() >= int64_t(shape.size()))
      return emitError() << "the layout packs axis " << piece.getAxis()
                         << " of a tensor of rank " << shape.size();
  for (auto [axis, size] : llvm::enumerate(shape)) {
    if (size <= 0)
      return emitError() << "a packed tensor needs a static, non-empty shape";
    if (getAxisExtent(axis) < size)
      return emitError() << "the layout holds " << getAxisExtent(axis)
                         << " of the " << size << " elements of axis " << axis;
  }
  return success();
}

size_t LayoutAttr::getBoundary() const {
  return findBoundary(getN(), getDims()).first;
}

int64_t LayoutAttr::getNumCiphertexts() const {
  return multiplyExtents(getDims().take_front(getBoundary()));
}

int64_t LayoutAttr::getAxisExtent(int64_t axis) const {
  int64_t extent = 1;
  for (DimAttr piece : getDims())
    if (piece.getAxis() == axis)
      extent *= piece.getExtent();
  return extent;
}

int64_t LayoutAttr::getPeriod() const {
  int64_t period = getN();
  for (size_t position = getBoundary(); position < getDims().size();
       ++position) {
    DimAttr piece = getDims()[position];
    if (piece.getExtent() > 1 &&
        (!piece.isReplication() || isRolledBy(position)))
      break;
    period /= piece.getExtent();
  }
  return period;
}

bool LayoutAttr::isRolledBy(size_t position) const {
  return ::isRolledBy(getRolls(), position);
}

SmallVector<Roll> LayoutAttr::getRollList() const {
  return decodeRolls(getRolls());
}
