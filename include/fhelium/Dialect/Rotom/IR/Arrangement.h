//===- Arrangement.h - A layout that can be edited --------------*- C++ -*-===//

#ifndef FHELIUM_DIALECT_ROTOM_IR_ARRANGEMENT_H
#define FHELIUM_DIALECT_ROTOM_IR_ARRANGEMENT_H

#include "fhelium/Dialect/Rotom/IR/Rotom.h"

namespace fhelium::rotom {

constexpr int64_t kReplication = DimAttr::kReplication, kGap = DimAttr::kGap;

struct Piece {
  /// The slot address bits that the piece occupies.
  int64_t getMask() const { return inSlots ? (extent - 1) * offset : 0; }

  int64_t axis, extent, stride = 1;
  /// Its place value within its region. Edits to other pieces leave it alone.
  int64_t offset = 0;
  bool inSlots = false;
};

/// The pieces and rolls of a layout, in a normal form: no piece has extent 1,
/// an axis's lowest stride is 1, and a gap that a roll shifts by is an R.
class Arrangement {
public:
  explicit Arrangement(LayoutAttr layout);
  /// Lays out `runs`, of which only axes and extents count, from the innermost
  /// slot outwards and on into the ciphertexts. They must fill the slots. What
  /// they leave of `shape` goes into further ciphertext pieces.
  Arrangement(int64_t n, llvm::ArrayRef<int64_t> shape,
              llvm::ArrayRef<Piece> runs);

  /// With neighbours merged, and without plain replication of ciphertexts.
  LayoutAttr getLayout(mlir::MLIRContext *context) const;
  /// The axis of each slot address bit, from the lowest. Rolls are ignored.
  llvm::SmallVector<int64_t> getBits() const;
  /// The slot address bits of the pieces of `axis` that no roll names.
  int64_t getPlainMask(int64_t axis) const;

  int64_t getAxis(RollArgument argument) const {
    return argument.isAxis ? argument.index : pieces[argument.index].axis;
  }
  bool isInRoll(size_t position) const;

  void insert(size_t position, Piece piece);
  /// Also erases the rolls that name those pieces.
  void eraseIf(llvm::function_ref<bool(size_t position)> predicate);
  /// Cuts a piece that no roll names in two. The first has extent `outer`.
  void split(size_t position, int64_t outer);
  /// Renames axis a to `names[a]`. If that is R, the tensor is taken not to
  /// vary along a. Fails if a roll then cannot be expressed.
  mlir::LogicalResult rename(llvm::ArrayRef<int64_t> names);

  int64_t n;
  llvm::SmallVector<Piece> pieces;
  llvm::SmallVector<Roll> rolls;
};

} // namespace fhelium::rotom

#endif // FHELIUM_DIALECT_ROTOM_IR_ARRANGEMENT_H
