//===- SlotTable.cpp - What a layout puts in each slot --------------------===//

#include "fhelium/Dialect/Rotom/Analysis/SlotMap.h"

using namespace mlir;
using namespace fhelium::rotom;

namespace {
/// An address, as one digit per piece.
class Address {
public:
  explicit Address(LayoutAttr layout) : rolls(layout.getRollList()) {
    for (auto [position, dim] : llvm::enumerate(layout.getDims())) {
      int64_t axisExtent = layout.getAxisExtent(dim.getAxis());
      // A stride means nothing on the only piece of an axis.
      int64_t stride = axisExtent == dim.getExtent() ? 1 : dim.getStride();
      pieces.push_back({dim.getAxis(), dim.getExtent(), stride, axisExtent,
                        dim.isGap() && !layout.isRolledBy(position), 0});
    }
  }

  /// The row-major index of the element at `address`.
  int32_t getElement(int64_t address, ArrayRef<int64_t> shape) {
    for (Piece &piece : llvm::reverse(pieces)) {
      piece.digit = address % piece.extent;
      address /= piece.extent;
      if (piece.isPlainGap && piece.digit)
        return kEmptySlot;
    }
    for (Roll roll : llvm::reverse(rolls))
      add(roll.from, read(roll.by));
    int64_t element = 0;
    for (auto [axis, size] : llvm::enumerate(shape)) {
      int64_t index = read({/*isAxis=*/true, int64_t(axis)});
      if (index >= size)
        return kEmptySlot;
      element = element * size + index;
    }
    return element;
  }

private:
  struct Piece {
    int64_t axis, extent, stride, axisExtent;
    bool isPlainGap;
    int64_t digit;
  };

  int64_t read(RollArgument argument) const {
    if (!argument.isAxis)
      return pieces[argument.index].digit;
    int64_t index = 0;
    for (const Piece &piece : pieces)
      if (piece.axis == argument.index)
        index += piece.digit * piece.stride;
    return index;
  }

  void add(RollArgument argument, int64_t shift) {
    int64_t sum = read(argument) + shift;
    if (!argument.isAxis) {
      Piece &piece = pieces[argument.index];
      piece.digit = sum % piece.extent;
      return;
    }
    for (Piece &piece : pieces)
      if (piece.axis == argument.index)
        piece.digit = sum % piece.axisExtent / piece.stride % piece.extent;
  }

  SmallVector<Piece> pieces;
  SmallVector<Roll> rolls;
};
} // namespace

std::vector<int32_t> fhelium::rotom::getSlotTable(LayoutAttr layout,
                                                  ArrayRef<int64_t> shape,
                                                  int64_t width) {
  Address address(layout);
  int64_t count = layout.getNumCiphertexts(), n = layout.getN();
  std::vector<int32_t> table;
  table.reserve(count * width);
  for (int64_t ciphertext = 0; ciphertext < count; ++ciphertext)
    for (int64_t slot = 0; slot < width; ++slot)
      table.push_back(address.getElement(ciphertext * n + slot, shape));
  return table;
}
