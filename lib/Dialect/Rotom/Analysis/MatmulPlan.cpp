//===- MatmulPlan.cpp - Contractions of two packed tensors ----------------===//

#include "fhelium/Dialect/Rotom/Analysis/MatmulPlan.h"

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rotom;

/// What is left of `compute` once ciphertexts are summed, and its last axis.
static std::pair<Arrangement, int64_t> sumCiphertexts(const OperatorMap &map,
                                                      Arrangement compute) {
  llvm::erase_if(compute.rolls, [&](Roll roll) {
    return map.isSummed(compute.getAxis(roll.from));
  });
  compute.eraseIf([&](size_t i) {
    return map.isSummed(compute.pieces[i].axis) && !compute.pieces[i].inSlots;
  });
  int64_t unsummed = 1;
  for (Piece &piece : llvm::reverse(compute.pieces)) {
    if (!map.isSummed(piece.axis))
      continue;
    piece.axis = map.rank;
    piece.stride = std::exchange(unsummed, unsummed * piece.extent);
  }
  return {compute, unsummed};
}

std::optional<MatmulPlan> MatmulPlan::get(const OperatorMap &map,
                                          LayoutAttr lhs, LayoutAttr rhs) {
  std::optional<Alignment> alignment = align(map, lhs, rhs);
  if (!alignment)
    return std::nullopt;
  MLIRContext *context = lhs.getContext();
  auto [partial, unsummed] = sumCiphertexts(map, alignment->compute);
  auto shape = llvm::to_vector(ArrayRef(map.extents).take_front(map.rank));
  shape.push_back(unsummed);
  LayoutAttr layout = partial.getLayout(context);
  if (!isSmallEnough(layout))
    return std::nullopt;
  MatmulPlan plan{
      {lhs, rhs},
      alignment->compute.getLayout(context),
      RankedTensorType::get(shape, Float64Type::get(context), layout),
      {0},
      {0},
      {0}};

  for (auto [i, piece] : llvm::enumerate(alignment->compute.pieces)) {
    if (piece.inSlots)
      break;
    int64_t extent = piece.extent;
    auto extend = [&](SmallVector<int64_t> &list, int64_t radix,
                      int64_t offset) {
      for (int64_t index : std::exchange(list, {}))
        for (int64_t digit = 0; digit < extent; ++digit)
          list.push_back(index * radix + digit * offset);
    };
    bool stays = !map.isSummed(piece.axis);
    extend(plan.targets, stays ? extent : 1, stays);
    extend(plan.lhsSources, 1, alignment->sides[0].pieces[i].offset);
    extend(plan.rhsSources, 1, alignment->sides[1].pieces[i].offset);
  }
  return plan;
}

std::optional<MatmulPlan> MatmulPlan::get(const OperatorMap &map,
                                          LayoutAttr compute) {
  LayoutAttr lhs = getPlacement(map, compute, 0),
             rhs = getPlacement(map, compute, 1);
  if (!lhs || !rhs || !isSmallEnough(lhs) || !isSmallEnough(rhs))
    return std::nullopt;
  return get(map, lhs, rhs);
}

Cost MatmulPlan::getCost() const {
  Cost cost;
  cost.levels = 1;
  cost.work = fhe::getProductWork(targets.size(),
                                  getLayout(partial).getNumCiphertexts());
  return cost;
}

LinearMap MatmulPlan::getReduction(LayoutAttr result) const {
  ArrayRef<int64_t> shape = partial.getShape();
  return {partial,
          RankedTensorType::get(shape.drop_back(), partial.getElementType(),
                                result),
          AffineMap::getMultiDimIdentityMap(shape.size(), partial.getContext()),
          /*weight=*/{},
          /*weightMap=*/{},
          {shape.back()}};
}

LayoutAttr rotom::undoSumRoll(LayoutAttr placement) {
  Arrangement compact(placement);
  for (Roll &roll : compact.rolls) {
    if (roll.from.isAxis || roll.by.isAxis)
      continue;
    auto [from, by] = roll;
    Piece &summed = compact.pieces[from.index],
          &copies = compact.pieces[by.index];
    if (summed.inSlots || !copies.inSlots || copies.axis != kReplication ||
        summed.extent != copies.extent || !llvm::isPowerOf2_64(summed.stride) ||
        llvm::count_if(compact.rolls,
                       [by = by](Roll r) { return r.by == by; }) > 1)
      continue;
    std::swap(summed.axis, copies.axis);
    std::swap(summed.stride, copies.stride);
    compact.rolls.erase(&roll);
    for (Roll &other : compact.rolls)
      for (RollArgument *argument : {&other.from, &other.by})
        if (*argument == from)
          *argument = by;
    return compact.getLayout(placement.getContext());
  }
  return placement;
}
