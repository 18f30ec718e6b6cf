//===- Candidates.cpp - Layouts that are worth trying ---------------------===//

#include "fhelium/Dialect/Rotom/Analysis/Candidates.h"

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rotom;

AxisOrder rotom::getFavouredSourceOrder(LinearOp op) {
  AffineMap map = op.getSourceMap();
  auto order = llvm::to_vector(llvm::seq<int64_t>(map.getNumResults()));
  std::stable_partition(order.begin(), order.end(), [&](int64_t axis) {
    return llvm::any_of(
        llvm::seq<unsigned>(op.getType().getRank(), map.getNumDims()),
        [&](unsigned k) { return map.getResult(axis).isFunctionOfDim(k); });
  });
  return order;
}

AxisOrder rotom::getFavouredResultOrder(LinearOp op,
                                        ArrayRef<int64_t> sourceOrder) {
  auto getDepth = [&](int64_t axis) {
    int64_t depth = 0;
    for (auto [position, sourceAxis] : llvm::enumerate(sourceOrder))
      if (op.getSourceMap().getResult(sourceAxis).isFunctionOfDim(axis))
        depth = position + 1;
    return depth;
  };
  auto order = llvm::to_vector(llvm::seq(op.getType().getRank()));
  llvm::stable_sort(
      order, [&](int64_t a, int64_t b) { return getDepth(a) < getDepth(b); });
  return order;
}

LayoutAttr rotom::getDenseLayout(MLIRContext *context, ArrayRef<int64_t> shape,
                                 ArrayRef<int64_t> order, int64_t n) {
  SmallVector<DimAttr> pieces; // Innermost first.
  int64_t free = n;
  for (int64_t axis : llvm::reverse(order)) {
    int64_t inSlots = std::min<int64_t>(llvm::PowerOf2Ceil(shape[axis]), free);
    free /= inSlots;
    if (inSlots > 1)
      pieces.push_back(DimAttr::get(context, axis, inSlots, 1));
    if (inSlots < shape[axis])
      pieces.push_back(DimAttr::get(
          context, axis, llvm::divideCeil(shape[axis], inSlots), inSlots));
  }
  if (free > 1)
    pieces.push_back(DimAttr::get(context, DimAttr::kReplication, free, 1));
  std::reverse(pieces.begin(), pieces.end());
  return LayoutAttr::get(context, n, {}, pieces);
}

/// Rolls the `copies` addresses of `dense` just below offset `shifts` by as
/// many copies above offset `period`. Null if those addresses span two pieces.
static LayoutAttr skew(LayoutAttr dense, int64_t shifts, int64_t period,
                       int64_t copies) {
  SmallVector<DimAttr> pieces;
  auto append = [&](int64_t axis, int64_t extent, int64_t stride) -> int64_t {
    if (extent > 1)
      pieces.push_back(DimAttr::get(dense.getContext(), axis, extent, stride));
    return pieces.size() - 1;
  };
  append(DimAttr::kReplication, dense.getN() / period / copies, 1);
  int64_t by = append(DimAttr::kReplication, copies, 1);
  append(DimAttr::kReplication, period / dense.getPeriod(), 1);

  std::optional<int64_t> from;
  int64_t offset = dense.getPeriod();
  for (DimAttr piece : dense.getDims().drop_front()) {
    int64_t end = offset;
    offset /= piece.getExtent();
    if (offset * copies > shifts || shifts > end) {
      pieces.push_back(piece);
      continue;
    }
    int64_t below = shifts / copies / offset, stride = piece.getStride();
    append(piece.getAxis(), end / shifts, stride * below * copies);
    from = append(piece.getAxis(), copies, stride * below);
    append(piece.getAxis(), below, stride);
  }
  if (!from)
    return {};
  return LayoutAttr::get(dense.getContext(), dense.getN(), {*from, by}, pieces);
}

SmallVector<LayoutAttr> rotom::getSkewedLayouts(LayoutAttr dense,
                                                int64_t targetPeriod) {
  int64_t shifts = std::min(dense.getPeriod(), targetPeriod);
  int64_t period = std::max(dense.getPeriod(), targetPeriod);
  SmallVector<LayoutAttr> layouts;
  // More copies trade diagonals for steps of the fold; the best is near the
  // most.
  for (int64_t copies = std::min(shifts, dense.getN() / period);
       copies > 1 && layouts.size() < 3; copies /= 2)
    if (LayoutAttr layout = skew(dense, shifts, period, copies))
      layouts.push_back(layout);
  return layouts;
}
