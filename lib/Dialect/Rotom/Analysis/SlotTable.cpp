//===- SlotTable.cpp - What a layout puts in each slot --------------------===//

#include "fhelium/Dialect/Rotom/Analysis/SlotTable.h"

using namespace mlir;
using namespace fhelium::rotom;

namespace {
/// Reads the tensor index off an address, which is one digit per piece.
class Decoder {
public:
  Decoder(const Arrangement &arrangement, ArrayRef<int64_t> shape)
      : pieces(arrangement.pieces), rolls(arrangement.rolls), shape(shape),
        piecesOf(shape.size()), digits(pieces.size()) {
    for (auto [position, piece] : llvm::enumerate(pieces))
      if (piece.axis >= 0)
        piecesOf[piece.axis].push_back(position);
  }

  int32_t getElement(ArrayRef<int64_t> address) {
    llvm::copy(address, digits.begin());
    for (Roll roll : llvm::reverse(rolls))
      add(roll.from, read(roll.by));
    int64_t element = 0;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      int64_t index = readAxis(axis);
      if (index >= shape[axis])
        return kEmptySlot;
      element = element * shape[axis] + index;
    }
    return element;
  }

private:
  int64_t readAxis(size_t axis) const {
    int64_t index = 0;
    for (size_t position : piecesOf[axis])
      index += digits[position] * pieces[position].stride;
    return index;
  }
  int64_t read(RollArgument argument) const {
    return argument.isAxis ? readAxis(argument.index) : digits[argument.index];
  }

  void add(RollArgument argument, int64_t shift) {
    uint32_t sum = read(argument) + shift;
    if (!argument.isAxis) {
      digits[argument.index] = sum % uint32_t(pieces[argument.index].extent);
      return;
    }
    for (size_t position : piecesOf[argument.index])
      digits[position] =
          sum / pieces[position].stride % pieces[position].extent;
  }

  ArrayRef<Piece> pieces;
  ArrayRef<Roll> rolls;
  ArrayRef<int64_t> shape;
  SmallVector<SmallVector<size_t>> piecesOf;
  SmallVector<int64_t> digits;
};
} // namespace

void fhelium::rotom::forEachSite(const Arrangement &arrangement,
                                 ArrayRef<int64_t> shape,
                                 function_ref<void(Site, int32_t)> visit) {
  Decoder decoder(arrangement, shape);
  SmallVector<int64_t> address(arrangement.pieces.size());
  Site site{0, 0};
  auto advance = [&] {
    for (size_t position = address.size(); position--;) {
      const Piece &piece = arrangement.pieces[position];
      int32_t &place = piece.inSlots ? site.slot : site.ciphertext;
      if (piece.axis == kGap)
        continue;
      place += piece.offset;
      if (++address[position] < piece.extent)
        return true;
      place -= std::exchange(address[position], 0) * piece.offset;
    }
    return false;
  };
  do {
    if (int32_t element = decoder.getElement(address); element != kEmptySlot)
      visit(site, element);
  } while (advance());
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
