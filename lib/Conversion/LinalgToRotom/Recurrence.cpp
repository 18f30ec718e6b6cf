//===- Recurrence.cpp - What a loop does with a carried value -------------===//

#include "Recurrence.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace fhelium;

LoopLikeOpInterface fhelium::getCountedLoop(Operation *op) {
  return isa<affine::AffineForOp, scf::ForOp>(op)
             ? cast<LoopLikeOpInterface>(op)
             : nullptr;
}

OpSet fhelium::findNeeded(Block &block, ValueRange roots) {
  OpSet needed;
  auto need = [&](ValueRange values) {
    for (Value value : values)
      if (value.getParentBlock() == &block && value.getDefiningOp())
        needed.insert(value.getDefiningOp());
  };
  need(roots);
  for (Operation &op : llvm::reverse(block))
    if (needed.contains(&op))
      op.walk([&](Operation *inner) { need(inner->getOperands()); });
  return needed;
}

/// The carried value of a loop that `use` starts, or null.
static BlockArgument getCarried(OpOperand &use) {
  LoopLikeOpInterface loop = getCountedLoop(use.getOwner());
  return loop ? loop.getTiedLoopRegionIterArg(&use) : nullptr;
}

/// The result of the op of `use` that goes on from that operand. The first
/// argument of a loop's body is its counter.
static Value getSuccessor(OpOperand &use) {
  BlockArgument carried = getCarried(use);
  return use.getOwner()->getResult(carried ? carried.getArgNumber() - 1 : 0);
}

/// How the op of `use` takes a term into that operand.
static std::optional<Reduction> getStep(OpOperand &use) {
  Operation *op = use.getOwner();
  if (isa<arith::AddFOp>(op) ||
      (isa<arith::SubFOp>(op) && use.getOperandNumber() == 0) ||
      (isa<math::FmaOp>(op) && use.getOperandNumber() == 2))
    return Reduction::Sum;
  bool isCondition = use.get().getType().isInteger(1);
  if (isa<arith::MaximumFOp, arith::MaxNumFOp>(op) ||
      (isCondition && isa<arith::OrIOp>(op)))
    return Reduction::Max;
  if (isa<arith::MinimumFOp, arith::MinNumFOp>(op) ||
      (isCondition && isa<arith::AndIOp>(op)))
    return Reduction::Min;
  BlockArgument carried = getCarried(use);
  auto inner = carried ? followAccumulation(carried) : std::nullopt;
  if (inner &&
      inner->end == getCountedLoop(op).getTiedLoopYieldedValue(carried))
    return inner->kind;
  return std::nullopt;
}

/// The same for a select between the two values that `other` compares.
static std::optional<Reduction> getStep(arith::SelectOp select,
                                        Operation *other) {
  auto compare = dyn_cast<arith::CmpFOp>(other);
  if (!compare || select.getCondition() != compare)
    return std::nullopt;
  auto holds = [&](double lhs, double rhs) {
    return arith::applyCmpPredicate(compare.getPredicate(), APFloat(lhs),
                                    APFloat(rhs));
  };
  std::pair chosen(select.getTrueValue(), select.getFalseValue());
  bool isInOrder =
      chosen == std::pair<Value, Value>(compare.getLhs(), compare.getRhs());
  if (holds(1, 0) == holds(0, 1) ||
      (!isInOrder &&
       chosen != std::pair<Value, Value>(compare.getRhs(), compare.getLhs())))
    return std::nullopt;
  return holds(1, 0) == isInOrder ? Reduction::Max : Reduction::Min;
}

std::optional<Accumulation> fhelium::followAccumulation(Value start,
                                                        const OpSet *needed) {
  Block *block = start.getParentBlock();
  auto getUses = [&](Value value) {
    SmallVector<OpOperand *> uses;
    for (OpOperand &use : value.getUses())
      if (Operation *op = use.getOwner(); !needed || op->getBlock() != block ||
                                          needed->contains(op) ||
                                          op == &block->back())
        uses.push_back(&use);
    return uses;
  };
  std::optional<Reduction> kind;
  for (Value value = start;;) {
    SmallVector<OpOperand *> uses = getUses(value);
    if (uses.empty() || uses.size() > 2 ||
        llvm::any_of(uses, [&](OpOperand *use) {
          return use->getOwner()->getBlock() != block;
        }))
      return std::nullopt;
    if (isa<arith::CmpFOp>(uses.front()->getOwner()))
      std::swap(uses.front(), uses.back());
    Operation *op = uses.front()->getOwner(), *other = uses.back()->getOwner();
    std::optional<Reduction> step;
    if (uses.size() == 1)
      step = getStep(*uses[0]);
    else if (auto select = dyn_cast<arith::SelectOp>(op);
             select && getUses(select.getCondition()).size() == 1)
      step = getStep(select, other);
    if (!step && kind && uses.size() == 1)
      return Accumulation{*kind, uses[0]};
    if (!step || (kind && kind != step))
      return std::nullopt;
    kind = step;
    value = getSuccessor(*uses[0]);
  }
}

tensor::InsertOp fhelium::findAccumulatingInsert(tensor::ExtractOp read) {
  std::optional<Accumulation> sum = followAccumulation(read);
  auto write = sum && sum->kind == Reduction::Sum
                   ? dyn_cast<tensor::InsertOp>(sum->end->getOwner())
                   : nullptr;
  return write && write.getDest() == read.getTensor() &&
                 llvm::equal(write.getIndices(), read.getIndices())
             ? write
             : nullptr;
}

/// Whether an op with loops of its own, such as a linalg op, captures `use`.
static bool isInsideTensorOp(OpOperand &use) {
  for (Operation *op = use.getOwner();
       op->getBlock() != use.get().getParentBlock();) {
    op = op->getParentOp();
    if (!getCountedLoop(op) && !isa<scf::IfOp, affine::AffineIfOp>(op))
      return true;
  }
  return false;
}

bool fhelium::followInserts(Value start, OpOperand &end, OpSet &accesses) {
  for (Value value = start;;) {
    OpOperand *next = nullptr;
    for (OpOperand &use : value.getUses()) {
      if (isa<tensor::ExtractOp>(use.getOwner()) && !isInsideTensorOp(use))
        accesses.insert(use.getOwner());
      else if (std::exchange(next, &use))
        return false;
    }
    if (next == &end)
      return true;
    if (!next || next->getOwner()->getBlock() != start.getParentBlock())
      return false;
    Operation *op = next->getOwner();
    if (isa<tensor::InsertOp>(op))
      accesses.insert(op);
    else if (BlockArgument carried = getCarried(*next);
             !carried ||
             !followInserts(
                 carried, *getCountedLoop(op).getTiedLoopYieldedValue(carried),
                 accesses))
      return false;
    value = getSuccessor(*next);
  }
}
