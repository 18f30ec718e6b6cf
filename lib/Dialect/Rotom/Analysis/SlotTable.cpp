//===- SlotTable.cpp - What a layout puts in each slot --------------------===//

#include "fhelium/Dialect/Rotom/Analysis/SlotTable.h"
#include <numeric>

using namespace mlir;
using namespace fhelium::rotom;

namespace {
/// The digits of a run of addresses, as one list per piece. Whole lists go
/// through each roll, which keeps interpretation cheap.
class Digits {
public:
  static constexpr int32_t kRun = 256;
  using List = std::array<int32_t, kRun>;

  explicit Digits(ArrayRef<Piece> pieces)
      : pieces(pieces), lists(pieces.size()) {}

  /// Spells the addresses from `first` on, counting only those outside gaps.
  void spell(int32_t first) {
    List rest;
    std::iota(rest.begin(), rest.end(), first);
    for (size_t position = pieces.size(); position--;)
      divide(rest, pieces[position].axis == kGap ? 1 : pieces[position].extent,
             lists[position]);
  }

  /// The sum of the digits of the pieces that `weigh` gives a weight.
  template <typename Weigh>
  List combine(Weigh weigh) const {
    List total{};
    for (size_t position = 0; position < pieces.size(); ++position)
      if (int32_t weight = weigh(pieces[position]))
        for (int32_t i = 0; i < kRun; ++i)
          total[i] += weight * lists[position][i];
    return total;
  }

  List read(RollArgument argument) const {
    if (!argument.isAxis)
      return lists[argument.index];
    return combine([&](Piece piece) {
      return piece.axis == argument.index ? piece.stride : 0;
    });
  }

  void apply(Roll roll) {
    List sum = read(roll.from), shift = read(roll.by);
    for (int32_t i = 0; i < kRun; ++i)
      sum[i] += shift[i];
    for (auto [position, piece] : llvm::enumerate(pieces)) {
      if ((roll.from.isAxis ? piece.axis : int64_t(position)) !=
          roll.from.index)
        continue;
      List rest = sum;
      divide(rest, roll.from.isAxis ? piece.stride : 1, lists[position]);
      divide(rest, piece.extent, lists[position]);
    }
  }

private:
  static void divide(List &__restrict values, int32_t divisor,
                     List &__restrict remainders) {
    if (llvm::isPowerOf2_32(divisor)) {
      for (int32_t i = 0, shift = llvm::Log2_32(divisor); i < kRun; ++i)
        remainders[i] = values[i] & (divisor - 1), values[i] >>= shift;
      return;
    }
    for (int32_t i = 0; i < kRun; ++i)
      remainders[i] = values[i] % divisor, values[i] /= divisor;
  }

  ArrayRef<Piece> pieces;
  std::vector<List> lists;
};
} // namespace

void fhelium::rotom::forEachSite(const Arrangement &arrangement,
                                 ArrayRef<int64_t> shape,
                                 function_ref<void(Site, int32_t)> visit) {
  int32_t count = 1;
  for (const Piece &piece : arrangement.pieces)
    count *= piece.axis == kGap ? 1 : piece.extent;
  Digits digits(arrangement.pieces);
  for (int32_t first = 0; first < count; first += Digits::kRun) {
    digits.spell(first);
    Digits::List ciphertexts = digits.combine(
        [](Piece piece) { return piece.inSlots ? 0 : piece.offset; });
    Digits::List slots = digits.combine(
        [](Piece piece) { return piece.inSlots ? piece.offset : 0; });
    for (Roll roll : llvm::reverse(arrangement.rolls))
      digits.apply(roll);
    Digits::List elements{};
    for (int64_t axis = 0; axis < int64_t(shape.size()); ++axis) {
      Digits::List index = digits.read({/*isAxis=*/true, axis});
      for (int32_t i = 0, size = shape[axis]; i < Digits::kRun; ++i)
        elements[i] = index[i] >= size || elements[i] < 0
                          ? kEmptySlot
                          : elements[i] * size + index[i];
    }
    for (int32_t i = 0; i < std::min(Digits::kRun, count - first); ++i)
      if (elements[i] != kEmptySlot)
        visit({ciphertexts[i], slots[i]}, elements[i]);
  }
}

std::vector<int32_t> fhelium::rotom::getSlotTable(RankedTensorType packed) {
  LayoutAttr layout = getLayout(packed);
  int64_t period = layout.getPeriod();
  Arrangement arrangement(layout);
  arrangement.eraseIf([&](size_t position) {
    return arrangement.pieces[position].getMask() >= period;
  });
  std::vector<int32_t> table(layout.getNumCiphertexts() * period, kEmptySlot);
  forEachSite(arrangement, packed.getShape(), [&](Site site, int32_t element) {
    table[site.ciphertext * period + site.slot] = element;
  });
  return table;
}
