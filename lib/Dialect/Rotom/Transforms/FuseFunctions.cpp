//===- FuseFunctions.cpp - One function for each chain of elementwise ops -===//
//
// A link is an elementwise op whose operands are numbers, or all follow from
// one value by other links. A link's parent is the latest value through which
// all of them follow, so the links of one value form a tree. A function starts
// at the latest value that comes before every non-linear op in it.
//
//===----------------------------------------------------------------------===//

#include "fhelium/Dialect/Rotom/Analysis/Secrecy.h"
#include "fhelium/Dialect/Rotom/IR/ScalarFunction.h"
#include "fhelium/Dialect/Rotom/Transforms/Passes.h"
#include "fhelium/Support/Entry.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

namespace fhelium::rotom {
#define GEN_PASS_DEF_FUSEFUNCTIONS
#include "fhelium/Dialect/Rotom/Transforms/Passes.h.inc"
} // namespace fhelium::rotom

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rotom;

/// A longer chain is cut, which keeps the pass linear.
static constexpr int kMaxLinks = 64;

static SplatElementsAttr getSplat(Value value) {
  SplatElementsAttr splat;
  matchPattern(value, m_Constant(&splat));
  return splat;
}

namespace {
class Chains {
public:
  explicit Chains(Block &block) : secrets(findSecrets(block)) {}

  LogicalResult visit(Operation *op);

private:
  struct Link {
    Value parent;
    /// Where its function starts, or null for a polynomial.
    Value start;
    /// The links on the longest way here.
    int length = 0;
  };

  /// The latest value through which both follow, or null.
  Value meet(Value a, Value b) const;
  std::optional<Link> getLink(Operation *op) const;
  /// The function that gives `value`, which has a start.
  Value fuse(Value value);

  DenseSet<Value> secrets;
  DenseMap<Value, Link> links;
  DenseMap<Value, Value> fused;
};
} // namespace

Value Chains::meet(Value a, Value b) const {
  while (a && b && a != b) {
    Value &later = links.lookup(a).length > links.lookup(b).length ? a : b;
    later = links.lookup(later).parent;
  }
  return a == b ? a : Value();
}

std::optional<Chains::Link> Chains::getLink(Operation *op) const {
  if (!op->getNumOperands() ||
      !(isa<AssumeOp>(op) || ScalarFunction::knows(op)) ||
      !isa<RankedTensorType>(op->getResultTypes()[0]))
    return std::nullopt;
  Value lhs = op->getOperand(0), rhs = op->getOperands().back();
  if (getSplat(lhs))
    lhs = rhs;
  else if (getSplat(rhs))
    rhs = lhs;
  Link a = links.lookup(lhs), b = links.lookup(rhs);
  Link link{meet(lhs, rhs), {}, std::max(a.length, b.length) + 1};
  if (!link.parent)
    return std::nullopt;
  bool isExact =
      isa<arith::AddFOp, arith::SubFOp, arith::MulFOp, AssumeOp>(op) ||
      (isa<arith::DivFOp>(op) && !secrets.contains(op->getResult(0)));
  if (a.start || b.start)
    link.start = meet(a.start ? a.start : lhs, b.start ? b.start : rhs);
  else if (!isExact)
    link.start = link.parent;
  return link;
}

/// Writes what gives `value` into the body of `function`, as scalar ops.
static Value copyScalar(OpBuilder &builder, Value value, FunctionOp function,
                        IRMapping &scalars) {
  if (Value known = scalars.lookupOrNull(value))
    return known;
  Operation *op = value.getDefiningOp();
  if (SplatElementsAttr splat = getSplat(value))
    return arith::ConstantOp::create(builder, op->getLoc(),
                                     splat.getSplatValue<TypedAttr>());
  auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    return copyScalar(builder, operand, function, scalars);
  });
  if (auto assume = dyn_cast<AssumeOp>(op)) {
    if (assume.getSource() == function.getSource())
      function.setDomainAttr(assume.getDomain());
    return operands[0];
  }
  Operation *copy = builder.clone(*op, scalars);
  copy->setOperands(operands);
  copy->getResult(0).setType(getElementTypeOrSelf(value));
  copy->setDiscardableAttrs(builder.getDictionaryAttr({}));
  return copy->getResult(0);
}

Value Chains::fuse(Value value) {
  Value &result = fused[value];
  if (result)
    return result;
  Value start = links[value].start, claimed = start;
  while (claimed && !claimed.getDefiningOp<AssumeOp>())
    claimed = links.lookup(claimed).parent;
  Operation *last = value.getDefiningOp();
  OpBuilder builder(last);
  auto function =
      FunctionOp::create(builder, last->getLoc(), claimed ? claimed : start);
  if (claimed)
    function.setDomainAttr(claimed.getDefiningOp<AssumeOp>().getDomain());
  if (Attribute range = last->getAttr(material::kRangeName))
    function->setAttr(material::kRangeName, range);
  if (secrets.contains(value))
    secrets.insert(function);

  Block *body = builder.createBlock(&function.getBody(), {},
                                    builder.getF64Type(), last->getLoc());
  IRMapping scalars;
  scalars.map(function.getSource(), body->getArgument(0));
  YieldOp::create(builder, last->getLoc(),
                  copyScalar(builder, value, function, scalars));
  // Messages name the op that made it a function, and not a sum after it.
  for (Operation &op : llvm::reverse(body->without_terminator()))
    if (!isa<arith::ConstantOp, arith::AddFOp, arith::SubFOp, arith::MulFOp>(
            op))
      function->setLoc(op.getLoc());
  return result = function;
}

LogicalResult Chains::visit(Operation *op) {
  std::optional<Link> link = getLink(op);
  if (!link || (link->length > kMaxLinks && !isa<arith::UIToFPOp>(op))) {
    for (OpOperand &operand : op->getOpOperands()) {
      if (!links.lookup(operand.get()).start)
        continue;
      if (!getElementTypeOrSelf(operand.get()).isF64())
        return emitError(op->getLoc()) << "'" << op->getName()
                                       << "' is not in normal form; run "
                                          "--convert-linalg-to-rotom first";
      operand.set(fuse(operand.get()));
    }
    for (Value operand : link ? ValueRange(op->getOperands()) : ValueRange())
      links.erase(operand);
    link = getLink(op);
  }
  if (link)
    links[op->getResult(0)] = *link;
  return success();
}

static LogicalResult fuseFunctions(func::FuncOp entry) {
  Chains chains(entry.front());
  for (Operation &op : entry.front())
    if (failed(chains.visit(&op)))
      return failure();
  for (AssumeOp assume : entry.getOps<AssumeOp>())
    assume.replaceAllUsesWith(assume.getSource());
  eraseDeadOps(entry.front());
  return success();
}

namespace {
struct FuseFunctions : rotom::impl::FuseFunctionsBase<FuseFunctions> {
  void runOnOperation() override {
    if (failed(runAtStage(getOperation(), Stage::Tensor, fuseFunctions)))
      signalPassFailure();
  }
};
} // namespace
