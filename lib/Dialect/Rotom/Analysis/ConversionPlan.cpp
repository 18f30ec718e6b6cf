//===- ConversionPlan.cpp - From one layout of a tensor to another --------===//

#include "fhelium/Dialect/Rotom/Analysis/ConversionPlan.h"
#include "fhelium/Dialect/Rotom/Analysis/Candidates.h"

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rotom;

/// Up to this many steps a ciphertext, no stop is worth its level.
static constexpr int64_t kFewSteps = 128;
/// The rotations that a level is taken to be worth, for each ciphertext.
static constexpr double kRotationsPerLevel = 8;

/// Layouts between the two: each without its rolls, and one in which half of
/// the misplaced address bits have reached their places.
static SmallVector<LayoutAttr> getStops(RankedTensorType source,
                                        RankedTensorType target) {
  Arrangement from(getLayout(source)), to(getLayout(target));
  SmallVector<LayoutAttr> stops;
  for (Arrangement plain : {from, to})
    if (!std::exchange(plain.rolls, {}).empty())
      stops.push_back(plain.getLayout(source.getContext()));
  if (!stops.empty())
    return stops;

  for (Arrangement *each : {&from, &to})
    for (size_t i = 0; i < each->pieces.size(); ++i)
      if (each->pieces[i].extent > 2 && each->pieces[i].extent % 2 == 0)
        each->split(i, 2);
  size_t width = llvm::Log2_64(from.n);
  MutableArrayRef<Piece> slots = MutableArrayRef(from.pieces).take_back(width);
  ArrayRef<Piece> goal = ArrayRef(to.pieces).take_back(width);
  auto isSame = [](const Piece &a, const Piece &b) {
    return a.axis == b.axis && a.extent == b.extent &&
           (a.axis < 0 || a.stride == b.stride);
  };
  auto countMisplaced = [&] {
    return llvm::count_if(llvm::seq(width),
                          [&](size_t i) { return !isSame(slots[i], goal[i]); });
  };
  for (size_t i = 0, half = countMisplaced() / 2;
       i < width && size_t(countMisplaced()) > half; ++i) {
    for (Piece &piece : from.pieces) {
      // Ciphertexts take neither gaps nor copies, and what is in place stays.
      bool mayTrade = piece.inSlots
                          ? !isSame(piece, goal[&piece - slots.begin()])
                          : slots[i].axis >= 0;
      if (mayTrade && isSame(piece, goal[i]) && !isSame(slots[i], goal[i])) {
        std::swap(piece.axis, slots[i].axis);
        std::swap(piece.stride, slots[i].stride);
      }
    }
  }
  return {from.getLayout(source.getContext())};
}

static std::optional<ConversionPlan> planDirectly(const LinearMap &map,
                                                  bool leftovers,
                                                  fhe::ProfileAttr profile,
                                                  int64_t maxSteps) {
  SlotMap slots(map, leftovers, maxSteps);
  if (!slots.isLowerable())
    return std::nullopt;
  fhe::Bsgs schedule = slots.chooseSchedule(profile);
  return ConversionPlan{{{slots, schedule}}, slots.getCost(schedule)};
}

static std::optional<ConversionPlan> planSensibly(RankedTensorType source,
                                                  RankedTensorType target,
                                                  bool leftovers,
                                                  fhe::ProfileAttr profile) {
  auto planStage = [&](RankedTensorType from, RankedTensorType to,
                       bool unclean) {
    LinearMap map = LinearMap::getIdentity(from, to);
    return planDirectly(map, unclean, profile, SlotMap::getSensibleSteps(map));
  };
  std::optional<ConversionPlan> best = planStage(source, target, leftovers);
  int64_t count = std::max(getLayout(source).getNumCiphertexts(),
                           getLayout(target).getNumCiphertexts());
  if (best && best->cost.steps <= kFewSteps * count)
    return best;

  auto shape = fhe::Shape::getTypical(getLayout(source).getN(), profile);
  auto getPrice = [&](Cost cost) {
    cost.work.add(fhe::getRotateSumWork(2),
                  kRotationsPerLevel * count * cost.levels);
    return estimatePrice(cost.work, shape);
  };
  for (LayoutAttr stop : getStops(source, target)) {
    if (stop == getLayout(source) || stop == getLayout(target) ||
        !isSmallEnough(stop))
      continue;
    RankedTensorType middle = source.cloneWithEncoding(stop);
    auto first = planStage(source, middle, leftovers);
    auto second =
        first ? planStage(middle, target, first->cost.leftovers) : std::nullopt;
    if (!second)
      continue;
    first->stages.append(second->stages);
    first->cost += second->cost;
    if (!best || getPrice(first->cost) < getPrice(best->cost))
      best = std::move(first);
  }
  return best;
}

std::optional<ConversionPlan>
ConversionPlan::get(RankedTensorType source, RankedTensorType target,
                    bool leftovers, fhe::ProfileAttr profile, bool insists) {
  if (source.getShape() != target.getShape() || !getLayout(source) ||
      !getLayout(target) ||
      getLayout(source).getN() != getLayout(target).getN())
    return std::nullopt;
  if (source == target) {
    ConversionPlan nothing;
    nothing.cost.leftovers = leftovers;
    return nothing;
  }
  if (auto sensible = planSensibly(source, target, leftovers, profile);
      sensible || !insists)
    return sensible;
  return planDirectly(LinearMap::getIdentity(source, target), leftovers,
                      profile, SlotMap::kMaxSteps);
}
