//===- SlotTable.h - What a layout puts in each slot ------------*- C++ -*-===//

#ifndef FHELIUM_DIALECT_ROTOM_ANALYSIS_SLOTTABLE_H
#define FHELIUM_DIALECT_ROTOM_ANALYSIS_SLOTTABLE_H

#include "fhelium/Dialect/Rotom/IR/Arrangement.h"

namespace fhelium::rotom {

struct Site {
  int32_t ciphertext, slot;
};

/// Calls `visit` on every address that the pieces span and that holds an
/// element of a tensor of `shape`, with that element's row-major index.
void forEachSite(const Arrangement &arrangement, llvm::ArrayRef<int64_t> shape,
                 llvm::function_ref<void(Site, int32_t element)> visit);

/// In a slot table, a slot that holds zero.
constexpr int32_t kEmptySlot = -1;

/// The element in each slot, over one period of each ciphertext.
std::vector<int32_t> getSlotTable(mlir::RankedTensorType packed);

} // namespace fhelium::rotom

#endif // FHELIUM_DIALECT_ROTOM_ANALYSIS_SLOTTABLE_H
