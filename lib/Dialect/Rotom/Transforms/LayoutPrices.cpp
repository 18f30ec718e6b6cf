//===- LayoutPrices.cpp - What a choice of layouts costs ------------------===//

#include "LayoutGraph.h"
#include "fhelium/Dialect/Rotom/Analysis/ConversionPlan.h"

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rotom;

using Kind = LayoutEdge::Kind;

/// The lowering knows exactly; here any gap of a computed value may have some.
static bool mayHaveLeftovers(const LayoutNode &node, LayoutAttr layout) {
  return !node.isInput() && llvm::any_of(layout.getDims(), [](DimAttr piece) {
    return piece.isGap();
  });
}

const std::optional<MatmulPlan> &LayoutGraph::getPlan(const LayoutNode &node,
                                                      LayoutAttr compute) {
  auto &plan = plans[{&node, compute}];
  if (!plan)
    plan = std::make_unique<std::optional<MatmulPlan>>(
        MatmulPlan::get(*node.space, compute));
  return *plan;
}

std::optional<Cost> LayoutGraph::getMapCost(const LinearMap &map,
                                            bool leftovers) {
  auto [known, isNew] = costs.try_emplace(
      {map.source, map.result, map.sourceMap, map.weight, map.weightMap,
       DenseI64ArrayAttr::get(map.source.getContext(), map.reduction),
       leftovers});
  if (!isNew)
    return known->second;
  if (map.isConversion())
    return known->second = estimateConversionCost(map.source, map.result,
                                                  leftovers, profile, insists);
  SlotMap slots(map, leftovers,
                insists ? SlotMap::kMaxSteps : SlotMap::getSensibleSteps(map));
  if (slots.isLowerable())
    known->second = slots.getCost(slots.chooseSchedule(profile));
  return known->second;
}

std::optional<Cost> LayoutGraph::getCost(const LayoutEdge &edge,
                                         LayoutAttr from, LayoutAttr to) {
  bool leftovers = mayHaveLeftovers(*edge.from, from);
  auto getType = [&](LayoutAttr layout) {
    Value operand = edge.op->getOperand(edge.kind == Kind::Rhs);
    return cast<RankedTensorType>(operand.getType()).cloneWithEncoding(layout);
  };
  if (edge.kind == Kind::Map) {
    auto linear = dyn_cast<LinearOp>(edge.op);
    LinearMap map = linear ? linear.getLinearMap()
                           : LinearMap::getIdentity(getType(from), getType(to));
    map.source = getType(from);
    map.result = map.result.cloneWithEncoding(to);
    return getMapCost(map, leftovers);
  }

  bool isProduct = edge.kind == Kind::Product;
  const std::optional<MatmulPlan> &plan =
      isProduct ? getPlan(*edge.from, from) : getPlan(*edge.to, to);
  if (!plan)
    return std::nullopt;
  if (isProduct) {
    std::optional<Cost> sum = getMapCost(plan->getReduction(to), leftovers);
    return sum ? std::optional(plan->getCost() += *sum) : std::nullopt;
  }
  LayoutAttr placement = plan->placements[edge.kind == Kind::Rhs];
  LayoutAttr compact = from == placement ? from : undoSumRoll(placement);
  std::optional<Cost> first = getMapCost(
      LinearMap::getIdentity(getType(from), getType(compact)), leftovers);
  if (!first)
    return std::nullopt;
  std::optional<Cost> second =
      getMapCost(LinearMap::getIdentity(getType(compact), getType(placement)),
                 first->leftovers);
  return second ? std::optional(*first += *second) : std::nullopt;
}

double LayoutGraph::getPrice(const Cost &cost, int64_t depth, double upstream,
                             double stake) const {
  // A level adds a limb to all that comes before. It also lengthens the chain,
  // which takes a larger ring or more digits for the work around it.
  fhe::Shape shape = getShape(depth);
  double rotation = estimatePrice(fhe::getRotateSumWork(2), shape);
  double level = rotation * (1 + stake / 4) + 1.5 * upstream / shape.limbs;
  return estimatePrice(cost.work, shape) + cost.levels * level;
}

double LayoutGraph::getPrice(const LayoutEdge &edge, LayoutAttr from,
                             LayoutAttr to) {
  std::optional<Cost> cost = getCost(edge, from, to);
  return cost ? getPrice(*cost, edge.depth, edge.from->upstream,
                         std::max(edge.from->stake, edge.to->stake))
              : INFINITY;
}

double LayoutGraph::getPrice(const LayoutNode &node, LayoutAttr layout) {
  if (node.space)
    return getPlan(node, layout) ? 0 : INFINITY;
  if (!isSmallEnough(layout))
    return INFINITY;
  int64_t count = layout.getNumCiphertexts();
  Cost cost;
  cost.work.add(node.work, count).keys = 0;
  cost.work.transfers = node.transfers * count;
  if (node.isReturned && mayHaveLeftovers(node, layout)) {
    cost.work.divisions += 2 * count;
    cost.levels = 1;
  }
  return getPrice(cost, node.depth, node.upstream);
}
