//===- LayoutSearch.cpp - One layout for every node -----------------------===//
//
// Four sweeps, each linear in the program:
//
//   1. Backwards, consumers tell producers which layouts they would like.
//   2. Forwards, each node prices its candidates: its seeds, those wishes, and
//      what its sources' candidates turn into. A candidate's price includes the
//      cheapest way to produce it, with shared work divided among its users.
//   3. Backwards again, the candidates fold into one assignment. On a tree
//      it is the best that they offer.
//   4. Otherwise each node answers its neighbours' actual layouts, until none
//      changes. That settles shared values and residual connections.
//
//===----------------------------------------------------------------------===//

#include "LayoutGraph.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rotom;

using Kind = LayoutEdge::Kind;

/// Wishes and candidates that a node keeps, and sweeps of the last kind.
static constexpr size_t kWishes = 10, kBeam = 8, kSweeps = 3;

namespace {
using LayoutSet = llvm::SmallSetVector<LayoutAttr, 16>;

struct Candidate {
  double price;
  LayoutAttr layout;
};

class Search {
public:
  explicit Search(LayoutGraph &graph)
      : graph(graph), wishes(graph.nodes.size()),
        candidates(graph.nodes.size()) {
    for (const LayoutNode &node : graph.nodes)
      sent +=
          node.transfers *
          llvm::divideCeil(
              cast<ShapedType>(node.value.getType()).getNumElements(), graph.n);
  }

  void collectWishes(LayoutNode &node);
  void priceCandidates(LayoutNode &node);
  void fold(LayoutNode &node);
  bool improve(LayoutNode &node);

private:
  /// Layouts for one end of `edge` that suit `layout` at the other.
  Layouts proposeTarget(const LayoutEdge &edge, LayoutAttr layout);
  Layouts proposeSource(const LayoutEdge &edge, LayoutAttr layout);
  LayoutAttr findExactFit(const LayoutEdge &edge, LayoutAttr compute);
  void narrow(LayoutNode &node, size_t width);
  bool admits(const LayoutNode &node, LayoutAttr layout) const;

  LayoutGraph &graph;
  /// The fewest ciphertexts that hold all inputs and results.
  int64_t sent = 0;
  /// By node. The wishes begin with its seeds.
  std::vector<LayoutSet> wishes;
  std::vector<SmallVector<Candidate>> candidates;
};
} // namespace

static RankedTensorType getType(const LayoutNode &node) {
  return cast<RankedTensorType>(node.value.getType());
}

static bool isForward(const LayoutEdge *edge) {
  return edge->from->order < edge->to->order;
}

Layouts Search::proposeTarget(const LayoutEdge &edge, LayoutAttr layout) {
  if (edge.kind == Kind::Map) {
    auto linear = dyn_cast<LinearOp>(edge.op);
    return linear ? pushForward(linear.getLinearMap(), layout)
                  : Layouts{layout};
  }
  if (edge.kind == Kind::Product) {
    const std::optional<MatmulPlan> &plan = graph.getPlan(*edge.from, layout);
    return plan ? pushForward(plan->getReduction({}), getLayout(plan->partial))
                : Layouts();
  }
  const OperatorMap &space = *edge.to->space;
  Layouts layouts = getComputeLayouts(space, layout, edge.kind == Kind::Rhs);
  llvm::erase_if(layouts, [&](LayoutAttr compute) {
    return guessRotations(space, compute) > 2 * edge.to->stake;
  });
  // The two operands may be aligned as they are.
  if (edge.kind == Kind::Rhs)
    for (Candidate lhs : candidates[edge.to->producers[0]->from->order])
      if (std::optional<Alignment> both = align(space, lhs.layout, layout))
        layouts.push_back(both->compute.getLayout(layout.getContext()));
  return layouts;
}

Layouts Search::proposeSource(const LayoutEdge &edge, LayoutAttr layout) {
  if (edge.kind == Kind::Product)
    return {};
  if (edge.kind != Kind::Map) {
    const std::optional<MatmulPlan> &plan = graph.getPlan(*edge.to, layout);
    if (!plan)
      return {};
    LayoutAttr compact = undoSumRoll(plan->placements[edge.kind == Kind::Rhs]);
    return edge.from->isInput() ? Layouts{compact}
                                : Layouts{compact, transposeRoll(compact)};
  }
  auto linear = dyn_cast<LinearOp>(edge.op);
  if (!linear)
    return {layout};
  Layouts layouts = pullBack(linear.getLinearMap(), layout);
  if (edge.from->isInput() && linear.getWeight())
    layouts.append(getSkewedLayouts(layouts.front(), layout.getPeriod()));
  return layouts;
}

/// What is sent takes at most twice the ciphertexts that it must. A small input
/// may take more, as long as that is little beside all that is sent.
bool Search::admits(const LayoutNode &node, LayoutAttr layout) const {
  if (node.pin)
    return layout == node.pin;
  int64_t count = layout.getNumCiphertexts();
  return !node.transfers || graph.isInsisting() ||
         (!node.isReturned && count <= sent / 4) ||
         llvm::all_of(wishes[node.order], [&](LayoutAttr other) {
           return count <= 2 * other.getNumCiphertexts();
         });
}

static bool onlyFeedsPlan(const LayoutNode &node) {
  return node.isInput() && node.consumers.size() == 1 &&
         node.consumers[0]->to->space;
}

/// An input that only feeds a product can arrive just as the plan wants it.
/// Then no conversion needs a price, which matters for large operands.
LayoutAttr Search::findExactFit(const LayoutEdge &edge, LayoutAttr compute) {
  if (!onlyFeedsPlan(*edge.from))
    return {};
  Layouts wanted = proposeSource(edge, compute);
  return !wanted.empty() && admits(*edge.from, wanted[0]) ? wanted[0] : nullptr;
}

void Search::collectWishes(LayoutNode &node) {
  LayoutSet &own = wishes[node.order];
  if (node.pin)
    return (void)own.insert(node.pin);
  own.insert_range(
      node.space
          ? getComputeSeeds(*node.space, node.value.getContext(), graph.n)
          : getSeeds(getType(node), graph.n));
  if (node.space)
    node.stake = guessRotations(*node.space, own.front());
  // An input's layout is free, so it hears every wish. Consumers take turns.
  size_t limit = own.size() + (node.isInput() ? 3 * kWishes : kWishes / 2);
  for (size_t turn = 0; turn < kWishes; ++turn)
    for (LayoutEdge *edge : node.consumers)
      if (turn < wishes[edge->to->order].size() && own.size() < limit &&
          isForward(edge))
        own.insert_range(proposeSource(*edge, wishes[edge->to->order][turn]));
}

/// An input's candidates all cost about the same. This keeps those from which
/// its consumers have the cheapest way on.
void Search::narrow(LayoutNode &node, size_t width) {
  SmallVector<Candidate> &own = candidates[node.order];
  DenseMap<LayoutAttr, double> outlook;
  for (auto [price, layout] : own) {
    for (LayoutEdge *edge :
         ArrayRef(node.consumers).take_front(std::isinf(price) ? 0 : kBeam)) {
      double cheapest = INFINITY;
      for (LayoutAttr next :
           edge->to->space ? Layouts(wishes[edge->to->order].getArrayRef())
                           : proposeTarget(*edge, layout))
        cheapest = std::min(cheapest, graph.getPrice(*edge, layout, next));
      price += cheapest;
    }
    outlook[layout] = price;
  }
  llvm::stable_sort(own, [&](Candidate a, Candidate b) {
    return outlook[a.layout] < outlook[b.layout];
  });
  own.truncate(width);
  llvm::stable_sort(own,
                    [](Candidate a, Candidate b) { return a.price < b.price; });
}

void Search::priceCandidates(LayoutNode &node) {
  auto producers = llvm::filter_to_vector(node.producers, isForward);
  LayoutSet layouts = wishes[node.order];
  // A plan takes far longer to price than the layout of a value.
  size_t limit = layouts.size() + (node.space ? kBeam / 2 : 2 * kBeam);
  for (size_t turn = 0; turn < kBeam; ++turn)
    for (LayoutEdge *edge : producers)
      if (turn < candidates[edge->from->order].size() && layouts.size() < limit)
        layouts.insert_range(
            proposeTarget(*edge, candidates[edge->from->order][turn].layout));

  for (LayoutEdge *edge : producers)
    node.upstream += edge->from->upstream / edge->from->consumers.size();
  SmallVector<Candidate> &own = candidates[node.order];
  for (LayoutAttr layout : layouts) {
    double price =
        admits(node, layout) ? graph.getPrice(node, layout) : INFINITY;
    for (LayoutEdge *edge : producers) {
      if (LayoutAttr fit =
              std::isinf(price) ? nullptr : findExactFit(*edge, layout)) {
        price += graph.getPrice(*edge->from, fit) +
                 graph.getPrice(*edge, fit, layout);
        continue;
      }
      double cheapest = INFINITY;
      for (Candidate source : candidates[edge->from->order]) {
        double share = source.price / edge->from->consumers.size();
        if (share >= cheapest || std::isinf(price))
          break;
        cheapest = std::min(
            cheapest, share + graph.getPrice(*edge, source.layout, layout));
      }
      price += cheapest;
    }
    own.push_back({price, layout});
  }
  llvm::stable_sort(own,
                    [](Candidate a, Candidate b) { return a.price < b.price; });
  // Consumers that each counted on another layout would all be let down.
  size_t width = node.consumers.size() > 1 ? 1 : kBeam;
  if (onlyFeedsPlan(node))
    own.truncate(std::min(own.size(), kBeam / 2));
  else if (producers.empty() && own.size() > width)
    narrow(node, width);
  while (own.size() > 1 && (std::isinf(own.back().price) ||
                            (own.size() > kBeam && !producers.empty())))
    own.pop_back();
  node.upstream = std::isinf(own.front().price) ? 0 : own.front().price;
}

/// The price of the edges between `node`, in `layout`, and the nodes that have
/// a layout by now. Summing stops at `limit`.
static double priceEdges(LayoutGraph &graph, LayoutNode &node,
                         LayoutAttr layout, double limit) {
  double price = 0;
  for (LayoutEdge *edge :
       llvm::concat<LayoutEdge *>(node.producers, node.consumers)) {
    LayoutAttr from = edge->from == &node ? layout : edge->from->layout;
    LayoutAttr to = edge->to == &node ? layout : edge->to->layout;
    // A loop is in both lists.
    if (from && to && price < limit)
      price +=
          graph.getPrice(*edge, from, to) / (edge->from == edge->to ? 2 : 1);
  }
  return price;
}

void Search::fold(LayoutNode &node) {
  node.runnerUp = {};
  if (onlyFeedsPlan(node))
    if ((node.layout =
             findExactFit(*node.consumers[0], node.consumers[0]->to->layout)))
      return;
  Candidate best{INFINITY, candidates[node.order].front().layout},
      second{INFINITY, {}};
  for (auto [price, layout] : candidates[node.order]) {
    price += priceEdges(graph, node, layout, second.price - price);
    if (price < best.price)
      second = std::exchange(best, {price, layout});
    else if (price < second.price)
      second = {price, layout};
  }
  node.layout = best.layout;
  node.runnerUp = std::isinf(second.price) ? nullptr : second.layout;
  node.margin = second.price - best.price;
}

bool Search::improve(LayoutNode &node) {
  LayoutSet layouts;
  layouts.insert(node.layout);
  for (Candidate candidate : candidates[node.order])
    layouts.insert(candidate.layout);
  for (LayoutEdge *edge : ArrayRef(node.producers).take_front(kBeam))
    layouts.insert_range(proposeTarget(*edge, edge->from->layout));
  for (LayoutEdge *edge : ArrayRef(node.consumers).take_front(kBeam))
    layouts.insert_range(proposeSource(*edge, edge->to->layout));

  LayoutAttr before = node.layout;
  double best = INFINITY;
  for (LayoutAttr layout : layouts) {
    double price =
        admits(node, layout) ? graph.getPrice(node, layout) : INFINITY;
    price += priceEdges(graph, node, layout, best - price);
    if (price >= best)
      continue;
    if (layout != node.layout && !std::isinf(best))
      node.runnerUp = node.layout, node.margin = best - price;
    node.layout = layout, best = price;
  }
  return node.layout != before;
}

/// Returns an edge that is left unlowerable, if there is one.
static LayoutEdge *sweep(LayoutGraph &graph) {
  Search search(graph);
  for (LayoutNode &node : graph.nodes)
    node.layout = {}, node.upstream = 0;
  for (LayoutNode &node : llvm::reverse(graph.nodes))
    search.collectWishes(node);
  for (LayoutNode &node : graph.nodes)
    search.priceCandidates(node);
  for (LayoutNode &node : llvm::reverse(graph.nodes))
    search.fold(node);
  bool isTree = llvm::all_of(graph.nodes, [](LayoutNode &node) {
    return node.consumers.size() <= 1 &&
           llvm::all_of(node.consumers, isForward);
  });
  for (size_t round = 0, changes = !isTree; changes && round < kSweeps; ++round)
    changes = llvm::count_if(
        graph.nodes, [&](LayoutNode &node) { return search.improve(node); });
  for (LayoutEdge &edge : graph.edges)
    if (!graph.getCost(edge, edge.from->layout, edge.to->layout))
      return &edge;
  return nullptr;
}

LogicalResult rotom::searchLayouts(LayoutGraph &graph) {
  LayoutEdge *unlowerable = sweep(graph);
  if (unlowerable) {
    graph.insist();
    unlowerable = sweep(graph);
  }
  for (LayoutNode &node : graph.nodes)
    if (std::isinf(graph.getPrice(node, node.layout)))
      return emitError(node.value.getLoc())
             << node.value.getType() << " needs too many ciphertexts of "
             << graph.n << " slots";
  if (unlowerable)
    return emitError(unlowerable->op->getLoc())
           << "in every layout that was tried, this needs more than "
           << SlotMap::kMaxSteps << " steps or " << kMaxTerms
           << " coefficients; use a smaller batch or layer";
  return success();
}
