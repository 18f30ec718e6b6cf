//===- AssignLayouts.cpp - Give every secret tensor a layout --------------===//

#include "fhelium/Dialect/FHE/Analysis/Cost.h"
#include "fhelium/Dialect/Rotom/Analysis/Candidates.h"
#include "fhelium/Dialect/Rotom/Analysis/Secrecy.h"
#include "fhelium/Dialect/Rotom/Analysis/SlotMap.h"
#include "fhelium/Dialect/Rotom/Transforms/Passes.h"
#include "fhelium/Support/Entry.h"
#include "fhelium/Support/Modular.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include <set>

namespace fhelium::rotom {
#define GEN_PASS_DEF_ASSIGNLAYOUTS
#include "fhelium/Dialect/Rotom/Transforms/Passes.h.inc"
} // namespace fhelium::rotom

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rotom;

namespace {
/// Secret values that elementwise ops connect, and that so share a layout.
struct Group {
  RankedTensorType type;
  SmallVector<LinearOp> producers, consumers;
  int64_t size = 0;
  AxisOrder order;
  LayoutAttr layout;
};

class LayoutSearch {
public:
  LayoutSearch(Block &block, int64_t n)
      : block(block), secrets(findSecrets(block)), n(n) {}

  LogicalResult formGroups();
  /// Tries each group's candidates against its neighbours' current layouts.
  /// Returns whether any group changed.
  bool improve();
  void rewrite();

private:
  Group &getGroup(Value value) {
    return groups.find(classes.getLeaderValue(value))->second;
  }
  LayoutAttr getDense(RankedTensorType type, ArrayRef<int64_t> order) const {
    return getDenseLayout(type.getContext(), type.getShape(), order, n);
  }
  RankedTensorType getPackedType(Value value) {
    Group &group = getGroup(value);
    return group.type.cloneWithEncoding(group.layout);
  }
  SetVector<AxisOrder, SmallVector<AxisOrder>, std::set<AxisOrder>>
  getOrders(Group &group);
  double price(LinearOp op);
  double price(Group &group);

  Block &block;
  DenseSet<Value> secrets;
  int64_t n;
  llvm::EquivalenceClasses<Value> classes;
  llvm::MapVector<Value, Group> groups;
  DenseMap<std::tuple<Type, Type, Attribute, Attribute, Attribute>, double>
      prices;
};
} // namespace

/// Padding may leave a tensor with more slots than a layout can have.
static bool fits(RankedTensorType type, LayoutAttr layout) {
  return layout.getNumCiphertexts() <=
         std::min<int64_t>(fhe::kMaxCount, 4 * kMaxElements / layout.getN());
}

static bool isPackable(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor && tensor.hasStaticShape() && tensor.getElementType().isF64() &&
         multiplyUpTo(tensor.getShape(), kMaxElements).value_or(0) > 0;
}

static AxisOrder getRowMajorOrder(RankedTensorType type) {
  return llvm::to_vector(llvm::seq(type.getRank()));
}

LogicalResult LayoutSearch::formGroups() {
  SmallVector<Value> values(block.getArguments());
  for (BlockArgument argument : block.getArguments()) {
    if (!isSecretArgument(argument) || !isPackable(argument.getType()))
      return emitError(argument.getLoc())
             << "an argument is not a secret f64 tensor; run "
                "--convert-linalg-to-rotom first";
  }
  for (Operation &op : block.without_terminator()) {
    if (op.getNumRegions() == 0 &&
        llvm::none_of(op.getOperands(),
                      [&](Value v) { return secrets.contains(v); }))
      continue;
    auto linear = dyn_cast<LinearOp>(op);
    if (linear ? secrets.contains(linear.getWeight())
               : !isa<arith::AddFOp, arith::SubFOp, arith::MulFOp>(op))
      return emitError(op.getLoc())
             << "'" << op.getName()
             << "' is not in normal form; run --convert-linalg-to-rotom first";
    values.push_back(op.getResult(0));
    for (Value operand : op.getOperands())
      if (!linear && secrets.contains(operand))
        classes.unionSets(operand, op.getResult(0));
  }

  for (Value value : values) {
    Group &group = groups[classes.getOrInsertLeaderValue(value)];
    group.type = cast<RankedTensorType>(value.getType());
    ++group.size;
    if (auto linear = value.getDefiningOp<LinearOp>()) {
      group.producers.push_back(linear);
      getGroup(linear.getSource()).consumers.push_back(linear);
    }
  }
  for (auto &[leader, group] : groups) {
    group.order = getOrders(group).front();
    group.layout = getDense(group.type, group.order);
    if (!fits(group.type, group.layout))
      return emitError(leader.getLoc())
             << group.type << " needs too many ciphertexts of " << n
             << " slots";
  }
  return success();
}

/// The orders that the group's neighbours favour, most promising first.
SetVector<AxisOrder, SmallVector<AxisOrder>, std::set<AxisOrder>>
LayoutSearch::getOrders(Group &group) {
  decltype(getOrders(group)) orders;
  for (LinearOp op : group.consumers)
    if (!op.getReduction().empty())
      orders.insert(getFavouredSourceOrder(op));
  for (LinearOp op : group.producers)
    orders.insert(getFavouredResultOrder(op, getGroup(op.getSource()).order));
  orders.insert(getRowMajorOrder(group.type));
  return orders;
}

double LayoutSearch::price(LinearOp op) {
  LinearMap map = op.getLinearMap();
  map.source = getPackedType(op.getSource());
  map.result = getPackedType(op.getResult());
  auto [entry, isNew] =
      prices.try_emplace({map.source, map.result, op.getSourceMapAttr(),
                          op.getWeightMapAttr(), op.getReductionAttr()});
  if (isNew)
    entry->second = SlotMap(map).chooseSchedule().seconds;
  return entry->second;
}

double LayoutSearch::price(Group &group) {
  // Roughly, each value costs a key switch for each of its ciphertexts.
  double seconds =
      group.size * group.layout.getNumCiphertexts() *
      estimatePrice(fhe::getRotateSumWork(2), fhe::Shape::getTypical(n));
  for (LinearOp op : llvm::concat<LinearOp>(group.producers, group.consumers))
    seconds += price(op);
  return seconds;
}

bool LayoutSearch::improve() {
  bool changed = false;
  for (Group &group : llvm::make_second_range(groups)) {
    SetVector<int64_t> targetPeriods;
    if (group.producers.empty())
      for (LinearOp op : group.consumers)
        if (op.getWeight())
          targetPeriods.insert(getGroup(op).layout.getPeriod());

    for (const AxisOrder &order : getOrders(group)) {
      LayoutAttr dense = getDense(group.type, order);
      SmallVector<LayoutAttr> candidates{dense};
      for (int64_t period : targetPeriods)
        candidates.append(getSkewedLayouts(dense, period));
      for (LayoutAttr candidate : candidates) {
        if (candidate == group.layout || !fits(group.type, candidate))
          continue;
        double before = price(group);
        LayoutAttr previous = std::exchange(group.layout, candidate);
        if (price(group) < before) {
          group.order = order;
          changed = true;
        } else {
          group.layout = previous;
        }
      }
    }
  }
  return changed;
}

void LayoutSearch::rewrite() {
  for (BlockArgument argument : block.getArguments())
    argument.setType(getPackedType(argument));
  for (Operation &op : block) {
    bool returns = &op == block.getTerminator();
    if (!returns && (!op.getNumResults() || !secrets.contains(op.getResult(0))))
      continue;
    if (!returns)
      op.getResult(0).setType(getPackedType(op.getResult(0)));
    if (isa<LinearOp>(op))
      continue;
    // Each use of a public value packs a copy of its own.
    ImplicitLocOpBuilder builder(op.getLoc(), &op);
    for (OpOperand &operand : op.getOpOperands()) {
      if (secrets.contains(operand.get()))
        continue;
      auto type = cast<RankedTensorType>(operand.get().getType());
      Type packed =
          returns
              ? type.cloneWithEncoding(getDense(type, getRowMajorOrder(type)))
              : op.getResult(0).getType();
      operand.set(PackOp::create(builder, packed, operand.get()));
    }
  }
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
    for (Type type : entry.getResultTypes())
      if (!isPackable(type))
        return emitError(entry.getLoc())
               << "a result is not an f64 tensor; run "
                  "--convert-linalg-to-rotom first";
    LayoutSearch search(entry.front(), slots);
    if (failed(search.formGroups()))
      return failure();
    for (int sweep = 0; sweep < 4 && search.improve(); ++sweep)
      ;
    search.rewrite();
    updateSignature(entry);
    return success();
  }

  void runOnOperation() override {
    if (failed(runAtStage(getOperation(), Stage::Tensor,
                          [&](func::FuncOp entry) { return assign(entry); })))
      signalPassFailure();
  }
};
} // namespace
