//===- LayoutPrices.cpp - What a choice of layouts costs ------------------===//

#include "LayoutGraph.h"
#include "fhelium/Dialect/Rotom/Analysis/ConversionPlan.h"

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rotom;

using Kind = LayoutEdge::Kind;

/// Up to this many steps a ciphertext, a map is not worth a conversion beside
/// it.
static constexpr int64_t kFewSteps = 16;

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

static RankedTensorType getOperandType(const LayoutEdge &edge,
                                       LayoutAttr layout) {
  Value operand = edge.op->getOperand(edge.kind == Kind::Rhs);
  return cast<RankedTensorType>(operand.getType()).cloneWithEncoding(layout);
}

std::optional<Route> LayoutGraph::getRoute(const LayoutEdge &edge,
                                           LayoutAttr from, LayoutAttr to) {
  LinearMap map = LinearMap::getIdentity(getOperandType(edge, {}),
                                         getOperandType(edge, {}));
  if (edge.kind == Kind::Product) {
    map = getPlan(*edge.from, from)->getReduction({});
  } else if (auto linear = dyn_cast<LinearOp>(edge.op)) {
    map = linear.getLinearMap();
  }
  if (edge.kind == Kind::Map)
    map.source = getOperandType(edge, from);
  map.result = map.result.cloneWithEncoding(to);

  std::optional<Route> best;
  auto consider = [&](LayoutAttr source, LayoutAttr result) {
    if (!isSmallEnough(source) || !isSmallEnough(result))
      return;
    LinearMap own = map;
    own.source = map.source.cloneWithEncoding(source);
    own.result = map.result.cloneWithEncoding(result);
    Cost total;
    total.leftovers = mayHaveLeftovers(*edge.from, from);
    for (const LinearMap &leg :
         {LinearMap::getIdentity(map.source, own.source), own,
          LinearMap::getIdentity(own.result, map.result)}) {
      std::optional<Cost> cost = getMapCost(leg, total.leftovers);
      if (!cost)
        return;
      total += *cost;
    }
    if (!best ||
        getPrice(total, edge.depth, 0) < getPrice(best->cost, edge.depth, 0))
      best = {source, result, total};
  };
  LayoutAttr source = getLayout(map.source);
  consider(source, to);
  // A sum may fold in place and then compact; a broadcast may spread and fill
  // first.
  int64_t count = std::max(source.getNumCiphertexts(), to.getNumCiphertexts());
  if (map.weight || map.isConversion() ||
      (best && best->cost.steps <= kFewSteps * count))
    return best;
  if (!map.reduction.empty())
    consider(source, sumInPlace(map, source));
  else if (map.result.getNumElements() > map.source.getNumElements())
    consider(pullBack(map, to).back(), to);
  return best;
}

std::optional<Cost> LayoutGraph::getCost(const LayoutEdge &edge,
                                         LayoutAttr from, LayoutAttr to) {
  if (edge.kind == Kind::Map) {
    std::optional<Route> route = getRoute(edge, from, to);
    return route ? std::optional(route->cost) : std::nullopt;
  }
  bool isProduct = edge.kind == Kind::Product;
  const std::optional<MatmulPlan> &plan =
      isProduct ? getPlan(*edge.from, from) : getPlan(*edge.to, to);
  if (!plan)
    return std::nullopt;
  if (isProduct) {
    std::optional<Route> sum = getRoute(edge, from, to);
    return sum ? std::optional(plan->getCost() += sum->cost) : std::nullopt;
  }
  bool leftovers = mayHaveLeftovers(*edge.from, from);
  auto getType = [&](LayoutAttr layout) {
    return getOperandType(edge, layout);
  };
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
  if (node.needsZeros && mayHaveLeftovers(node, layout)) {
    cost.work.divisions += 2 * count;
    cost.levels = 1;
  }
  return getPrice(cost, node.depth, node.upstream);
}
