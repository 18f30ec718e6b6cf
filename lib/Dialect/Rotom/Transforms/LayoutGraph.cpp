//===- LayoutGraph.cpp - Reads the nodes and edges off a program ----------===//

#include "LayoutGraph.h"
#include "fhelium/Dialect/Rotom/Analysis/Secrecy.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/EquivalenceClasses.h"

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rotom;

using Kind = LayoutEdge::Kind;

static bool isElementwise(Operation *op) {
  return isa<arith::AddFOp, arith::SubFOp, arith::MulFOp, FunctionOp>(op);
}

static LayoutAttr getPin(Value value) {
  if (auto pin = value.getDefiningOp<PinOp>())
    return pin.getLayout();
  auto argument = dyn_cast<BlockArgument>(value);
  return argument ? getPinnedLayout(argument) : nullptr;
}

/// A pin binds one value, and not those that it meets in elementwise ops. An
/// identity map in between lets them differ, and vanishes if they do not.
static void detachPin(Value value) {
  ImplicitLocOpBuilder builder(value.getLoc(), value.getContext());
  builder.setInsertionPointAfterValue(value);
  if (!getPin(value) || llvm::none_of(value.getUsers(), isElementwise))
    return;
  auto type = cast<RankedTensorType>(value.getType());
  Value copy =
      createLinear(builder, LinearMap::getIdentity(type, type), value, {});
  if (auto magnitude = material::getMagnitude(value))
    material::setMagnitude(copy.getDefiningOp(), *magnitude);
  value.replaceUsesWithIf(
      copy, [](OpOperand &use) { return isElementwise(use.getOwner()); });
}

static LogicalResult checkNormalForm(Operation *op,
                                     const DenseSet<Value> &secrets) {
  auto isSecret = [&](Value value) { return secrets.contains(value); };
  if ((!op->getNumRegions() || isa<FunctionOp>(op)) &&
      llvm::none_of(op->getOperands(), isSecret))
    return success();
  if (isa<SoftmaxOp>(op) ||
      (isa<FunctionOp>(op) && !cast<FunctionOp>(op).getFit()))
    return emitError(op->getLoc())
           << "'" << op->getName()
           << "' is not a polynomial; run --rotom-expand-softmax and "
              "--rotom-approximate first";
  if (isa<LinearOp>(op)   ? isSecret(cast<LinearOp>(op).getWeight())
      : isa<MatmulOp>(op) ? !llvm::all_of(op->getOperands(), isSecret)
                          : !isElementwise(op) && !isa<PinOp>(op))
    return emitError(op->getLoc())
           << "'" << op->getName()
           << "' is not in normal form; run --convert-linalg-to-rotom first";
  return success();
}

/// Whether a public factor has just removed any leftovers of `value`, a bias
/// aside. An integer has no plaintext, and so masks nothing.
static bool isMasked(Value value, const DenseSet<Value> &secrets) {
  Operation *op = value.getDefiningOp();
  if (!isa_and_nonnull<arith::AddFOp, arith::MulFOp>(op))
    return isa_and_nonnull<FunctionOp>(op);
  unsigned side = secrets.contains(op->getOperand(0));
  Value other = op->getOperand(side), secret = op->getOperand(1 - side);
  if (secrets.contains(other))
    return false;
  if (isa<arith::AddFOp>(op))
    return !secret.getDefiningOp<arith::AddFOp>() && isMasked(secret, secrets);
  APFloat number(0.0);
  return !matchPattern(other, m_ConstantFloat(&number)) || !number.isInteger();
}

/// Roughly the levels that each value must still have.
static DenseMap<Value, int64_t> estimateDepths(Block &block) {
  DenseMap<Value, int64_t> depths;
  for (Operation &op : llvm::reverse(block.without_terminator())) {
    if (op.getNumResults() != 1)
      continue;
    int64_t own = isa<MatmulOp>(op)
                      ? 2
                      : isa<arith::MulFOp>(op) ||
                            (isa<LinearOp>(op) && op.getNumOperands() > 1);
    if (auto function = dyn_cast<FunctionOp>(op); function && function.getFit())
      own = function.getFitAttr().getDepth();
    int64_t needed = depths.lookup(op.getResult(0)) + own;
    for (Value operand : op.getOperands())
      depths[operand] = std::max(depths.lookup(operand), needed);
  }
  return depths;
}

LogicalResult LayoutGraph::build(func::FuncOp entry) {
  Block &block = entry.front();
  DenseSet<Value> secrets = findSecrets(block);
  for (Operation &op : block.without_terminator())
    if (failed(checkNormalForm(&op, secrets)))
      return failure();
  llvm::for_each(block.getArguments(), detachPin);
  for (PinOp pin : llvm::to_vector(block.getOps<PinOp>()))
    if (secrets.contains(pin))
      detachPin(pin);

  secrets = findSecrets(block);
  auto isSecret = [&](Value value) { return secrets.contains(value); };
  SmallVector<Value> values(block.getArguments());
  llvm::EquivalenceClasses<Value> classes;
  for (Operation &op : block.without_terminator()) {
    if (!op.getNumResults() || !isSecret(op.getResult(0)))
      continue;
    values.push_back(op.getResult(0));
    for (Value operand : llvm::make_filter_range(op.getOperands(), isSecret))
      if (isElementwise(&op))
        classes.unionSets(operand, op.getResult(0));
  }

  DenseMap<Value, int64_t> depths = estimateDepths(block);
  auto createNode = [&](Value value) {
    return &nodes.emplace_back(LayoutNode{nodes.size(), value});
  };
  auto getNode = [&](Value value) {
    LayoutNode *&node = nodeOf[classes.getOrInsertLeaderValue(value)];
    return node = node ? node : createNode(value);
  };
  auto connect = [&](Kind kind, Operation *op, LayoutNode *from,
                     LayoutNode *to) {
    int64_t depth = depths.lookup(op->getResult(0)) +
                    (kind < Kind::Map ? 2 : op->getNumOperands() - 1);
    LayoutEdge *edge =
        &edges.emplace_back(LayoutEdge{kind, op, from, to, depth});
    from->consumers.push_back(edge);
    to->producers.push_back(edge);
  };
  for (Value value : values) {
    Operation *op = value.getDefiningOp();
    if (!op || isElementwise(op))
      continue;
    LayoutNode *from = getNode(op->getOperand(0));
    if (auto matmul = dyn_cast<MatmulOp>(op)) {
      LayoutNode *rhs = getNode(matmul.getRhs()), *plan = createNode(value);
      plan->space = OperatorMap::get(matmul.getLinearMap());
      connect(Kind::Lhs, op, std::exchange(from, plan), plan);
      connect(Kind::Rhs, op, rhs, plan);
    }
    connect(from->space ? Kind::Product : Kind::Map, op, from, getNode(value));
  }

  for (Value value : values) {
    LayoutNode *node = getNode(value);
    nodeOf[value] = node;
    node->depth = std::max(node->depth, depths.lookup(value));
    node->transfers += isa<BlockArgument>(value);
    if (LayoutAttr pin = getPin(value))
      node->pin = pin;
    Operation *op = value.getDefiningOp();
    if (!op || !isElementwise(op))
      continue;
    if (auto function = dyn_cast<FunctionOp>(op)) {
      // A polynomial has about two products for each level.
      FitAttr fit = function.getFitAttr();
      node->work.add(fhe::getProductWork(1, 1), 2 * fit.getDepth());
      node->needsZeros |= !isMasked(function.getSource(), secrets);
    } else if (isa<arith::MulFOp>(op) &&
               llvm::all_of(op->getOperands(), isSecret))
      node->work += fhe::getProductWork(1, 1);
    else
      (isa<arith::MulFOp>(op) ? node->work.divisions : node->work.products) +=
          2;
  }
  for (Value result : llvm::make_filter_range(
           block.getTerminator()->getOperands(), isSecret)) {
    lookup(result)->isReturned = true;
    lookup(result)->needsZeros |= !isMasked(result, secrets);
    ++lookup(result)->transfers;
  }
  return success();
}
