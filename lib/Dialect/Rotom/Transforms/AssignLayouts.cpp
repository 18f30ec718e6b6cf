//===- AssignLayouts.cpp - Give every secret tensor a layout --------------===//

#include "LayoutGraph.h"
#include "fhelium/Dialect/Rotom/Transforms/Passes.h"
#include "fhelium/Support/Entry.h"
#include "fhelium/Support/Modular.h"

namespace fhelium::rotom {
#define GEN_PASS_DEF_ASSIGNLAYOUTS
#include "fhelium/Dialect/Rotom/Transforms/Passes.h.inc"
} // namespace fhelium::rotom

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rotom;

using Kind = LayoutEdge::Kind;

static RankedTensorType withLayout(Value value, LayoutAttr layout) {
  return cast<RankedTensorType>(value.getType()).cloneWithEncoding(layout);
}

/// A change that keeps the pieces is a roll, and any other a conversion.
static Value moveTo(ImplicitLocOpBuilder &builder, Value value,
                    LayoutAttr layout) {
  LayoutAttr from = getLayout(value.getType());
  if (from == layout)
    return value;
  Operation *op =
      isRollOf(from, layout)
          ? ApplyRollOp::create(builder, withLayout(value, layout), value)
                .getOperation()
          : ConvertLayoutOp::create(builder, withLayout(value, layout), value);
  if (auto magnitude = material::getMagnitude(value))
    material::setMagnitude(op, *magnitude);
  return op->getResult(0);
}

/// A plain contraction with weights becomes a matmul that records its schedule.
static Value rewriteLinear(ImplicitLocOpBuilder &builder, LinearOp op,
                           fhe::ProfileAttr profile) {
  LinearMap map = op.getLinearMap();
  if (map.isConversion())
    return moveTo(builder, op.getSource(), getLayout(map.result));
  if (map.reduction.empty() || !OperatorMap::get(map))
    return op;
  fhe::Bsgs schedule =
      SlotMap(map, /*leftovers=*/false).chooseSchedule(profile);
  MatmulOp matmul = createMatmul(builder, map, op.getSource(), op.getWeight());
  matmul.setBsgsBaby(schedule.baby);
  matmul.setBsgsStride(schedule.stride);
  matmul.setBsgsSourceAttr(getLayout(map.source));
  matmul.setGainAttr(op.getGainAttr());
  matmul->setDiscardableAttrs(op->getDiscardableAttrDictionary());
  return matmul;
}

static void rewriteEdge(LayoutGraph &graph, const LayoutEdge &edge) {
  ImplicitLocOpBuilder builder(edge.op->getLoc(), edge.op);
  if (edge.kind == Kind::Map || edge.kind == Kind::Product) {
    std::optional<Route> route =
        graph.getRoute(edge, edge.from->layout, edge.to->layout);
    Value original = edge.op->getResult(0), result = original;
    auto uses = llvm::to_vector(llvm::make_pointer_range(original.getUses()));
    original.setType(withLayout(original, route->result));
    if (auto matmul = dyn_cast<MatmulOp>(edge.op)) {
      matmul.setComputeAttr(
          graph.getPlan(*edge.from, edge.from->layout)->compute);
    } else if (auto linear = dyn_cast<LinearOp>(edge.op)) {
      linear.getSourceMutable().assign(
          moveTo(builder, linear.getSource(), route->source));
      result = rewriteLinear(builder, linear, graph.profile);
    } else {
      result = edge.op->getOperand(0);
    }
    builder.setInsertionPointAfter(edge.op);
    result = moveTo(builder, result, edge.to->layout);
    for (OpOperand *use : uses)
      use->set(result);
    return;
  }
  unsigned side = edge.kind == Kind::Rhs;
  LayoutAttr placement =
      graph.getPlan(*edge.to, edge.to->layout)->placements[side];
  Value operand = edge.op->getOperand(side);
  if (getLayout(operand.getType()) != placement)
    edge.op->setOperand(
        side, moveTo(builder, moveTo(builder, operand, undoSumRoll(placement)),
                     placement));
}

static void rewrite(LayoutGraph &graph, func::FuncOp entry) {
  for (BlockArgument argument : entry.getArguments()) {
    argument.setType(withLayout(argument, graph.lookup(argument)->layout));
    entry.removeArgAttr(argument.getArgNumber(), kLayoutName);
  }
  for (Operation &op : entry.front()) {
    LayoutNode *node =
        op.getNumResults() ? graph.lookup(op.getResult(0)) : nullptr;
    if (node)
      op.getResult(0).setType(withLayout(op.getResult(0), node->layout));
    if (node ? isa<LinearOp>(op) : !isa<func::ReturnOp>(op))
      continue;
    // Each use of a public value packs a copy of its own.
    ImplicitLocOpBuilder builder(op.getLoc(), &op);
    for (OpOperand &operand : op.getOpOperands()) {
      Value value = operand.get();
      if (graph.lookup(value))
        continue;
      auto pin = value.getDefiningOp<PinOp>();
      LayoutAttr layout =
          node  ? node->layout
          : pin ? pin.getLayout()
                : getSeeds(withLayout(value, {}), graph.n).front();
      operand.set(PackOp::create(builder, withLayout(value, layout), value));
    }
  }
  for (const LayoutEdge &edge : graph.edges)
    rewriteEdge(graph, edge);
  for (PinOp pin : entry.getOps<PinOp>())
    if (!getLayout(pin.getType()))
      pin.replaceAllUsesWith(pin.getSource());
  eraseDeadOps(entry.front());
  updateSignature(entry);
}

static std::string inMilliseconds(double seconds) {
  return formatBriefly(seconds * 1e3) + " ms";
}

static void explain(LayoutGraph &graph) {
  for (LayoutNode &node : graph.nodes) {
    for (LayoutEdge *edge : node.producers) {
      Cost cost = *graph.getCost(*edge, edge->from->layout, node.layout);
      const char *subjects[] = {"placing the left operand",
                                "placing the right operand", "this map",
                                "this product"};
      emitRemark(edge->op->getLoc())
          << subjects[llvm::to_underlying(edge->kind)] << " takes "
          << int64_t(cost.work.keyProducts) << " key switch(es), " << cost.masks
          << " plaintext product(s) and " << cost.levels << " level(s), about "
          << inMilliseconds(
                 estimateSeconds(cost.work, graph.getShape(edge->depth)));
    }
    InFlightDiagnostic remark = emitRemark(node.value.getLoc());
    remark << (node.space ? "the products take " : "this value takes ")
           << node.layout;
    if (node.pin)
      remark << ", which is pinned";
    else if (node.runnerUp)
      remark << "; the next best, " << node.runnerUp << ", would add "
             << inMilliseconds(node.margin);
    else
      remark << ", which is what its neighbours call for";
  }
}

static bool isPackable(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor && tensor.hasStaticShape() && tensor.getElementType().isF64() &&
         multiplyUpTo(tensor.getShape(), kMaxElements).value_or(0) > 0;
}

namespace {
struct AssignLayouts : rotom::impl::AssignLayoutsBase<AssignLayouts> {
  using Base::Base;

  LogicalResult assign(func::FuncOp entry) {
    if (slots < 2 || !llvm::isPowerOf2_64(slots) ||
        slots > 1 << (kMaxLogDegree - 1))
      return emitError(entry.getLoc())
             << "slots must be a power of two from 2 to "
             << (1 << (kMaxLogDegree - 1)) << ", not " << slots.getValue();
    for (BlockArgument argument : entry.getArguments())
      if (!isSecretArgument(argument) || !isPackable(argument.getType()))
        return emitError(argument.getLoc())
               << "an argument is not a secret f64 tensor; run "
                  "--convert-linalg-to-rotom first";
    if (!llvm::all_of(entry.getResultTypes(), isPackable))
      return emitError(entry.getLoc()) << "a result is not an f64 tensor; run "
                                          "--convert-linalg-to-rotom first";
    for (auto [location, pin] : findPins(entry))
      if (pin.getN() != slots)
        return emitError(location)
               << "this layout is pinned for n = " << pin.getN()
               << ", but the program has " << slots.getValue() << " slots";

    LayoutGraph graph(slots, fhe::getProfile(entry));
    if (failed(graph.build(entry)) || failed(searchLayouts(graph)))
      return failure();
    if (remarks)
      explain(graph);
    rewrite(graph, entry);
    return success();
  }

  void runOnOperation() override {
    if (failed(runAtStage(getOperation(), Stage::Tensor,
                          [&](func::FuncOp entry) { return assign(entry); })))
      signalPassFailure();
  }
};
} // namespace
