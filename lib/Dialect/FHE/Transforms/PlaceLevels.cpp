//===- PlaceLevels.cpp - Levels, rescales and relinearisations ------------===//
//
// Each level has one scale for rescaled values and one for products. Two values
// can therefore be added, or multiplied, exactly when both were last rescaled
// into the same level. A value from a higher level gets there by an upscale and
// a rescale; a product with public data needs neither, as its encoding adapts.
//
//===----------------------------------------------------------------------===//

#include "fhelium/Dialect/FHE/IR/FHE.h"
#include "fhelium/Dialect/FHE/Transforms/Passes.h"
#include "fhelium/Support/Entry.h"

namespace fhelium::fhe {
#define GEN_PASS_DEF_PLACELEVELS
#include "fhelium/Dialect/FHE/Transforms/Passes.h.inc"
} // namespace fhelium::fhe

using namespace mlir;
using namespace fhelium;
using namespace fhelium::fhe;

static bool givesCiphertext(Operation &op) {
  return op.getNumResults() == 1 && isCiphertext(op.getResult(0));
}

static int64_t getLevel(Value value) {
  return *getCiphertextType(value).getLevel();
}

namespace {
/// For each value, the level that it has once it is rescaled.
using Targets = DenseMap<Value, int64_t>;

class Placer {
public:
  Placer(MLIRContext *context, const Targets &targets)
      : targets(targets), builder(UnknownLoc::get(context), context) {}

  void placeLeaf(Value value);
  void place(Operation *op);
  void placeResults(Operation *terminator);

private:
  template <typename Op>
  Value insert(Value input, int64_t level, int64_t parts);
  /// Relinearises and rescales `value` if it is a product.
  Value settle(Value value);
  Value drop(Value value, int64_t level);
  /// `value` with the scale of `level`, or as a product that rescales to it.
  Value align(Value value, int64_t level);

  const Targets &targets;
  ImplicitLocOpBuilder builder;
  /// The level whose scale a value has or, for a product, will have.
  DenseMap<Value, int64_t> homes;
  DenseSet<Value> products;
  /// Values with several users. Each is settled once, for all of them.
  DenseSet<Value> shared;
  DenseMap<std::tuple<Value, TypeID, int64_t>, Value> inserted;
};
} // namespace

template <typename Op>
Value Placer::insert(Value input, int64_t level, int64_t parts) {
  Value &result = inserted[{input, TypeID::get<Op>(), level}];
  if (!result) {
    result = Op::create(
        builder, getCiphertextType(input).withLevel(level, parts), input);
    int64_t home = homes.lookup(input);
    homes[result] = home;
  }
  return result;
}

Value Placer::settle(Value value) {
  if (!products.contains(value))
    return value;
  if (getCiphertextType(value).getParts() == 3)
    value = insert<RelinearizeOp>(value, getLevel(value), 2);
  return insert<RescaleOp>(value, getLevel(value) - 1, 2);
}

Value Placer::drop(Value value, int64_t level) {
  value = settle(value);
  return getLevel(value) > level ? insert<DropOp>(value, level, 2) : value;
}

Value Placer::align(Value value, int64_t level) {
  if (homes.lookup(value) == level)
    return shared.contains(value) ? settle(value) : value;
  Value upscaled = insert<UpscaleOp>(drop(value, level + 1), level + 1, 2);
  homes[upscaled] = level;
  products.insert(upscaled);
  return upscaled;
}

void Placer::placeLeaf(Value value) {
  int64_t level = homes[value] = targets.lookup(value);
  value.setType(getCiphertextType(value).withLevel(level, 2));
}

void Placer::place(Operation *op) {
  Value result = op->getResult(0);
  if (isa<ZeroOp>(op))
    return placeLeaf(result);
  if (!result.hasOneUse())
    shared.insert(result);
  builder.setLoc(op->getLoc());
  builder.setInsertionPoint(op);
  int64_t target = targets.lookup(result);

  Value lhs = op->getOperand(0), rhs;
  if (isa<MulOp, DotOp>(op)) {
    lhs = settle(align(lhs, target + 1));
    rhs = settle(align(op->getOperand(1), target + 1));
  } else if (isa<AddOp, SubOp>(op)) {
    lhs = align(lhs, target);
    rhs = align(op->getOperand(1), target);
    if (products.contains(lhs) != products.contains(rhs)) {
      lhs = settle(lhs);
      rhs = settle(rhs);
    }
  } else if (isa<AddPlainOp, AddScalarOp, MulScalarOp>(op) && !isProduct(op) &&
             homes.lookup(lhs) == target) {
    lhs = align(lhs, target);
  } else {
    // A value from further up keeps one spare level, for its later upscale.
    lhs = drop(lhs, target + 1);
  }

  op->setOperand(0, lhs);
  int64_t parts = isa<MulOp, DotOp>(op) ? 3 : getCiphertextType(lhs).getParts();
  if (rhs) {
    op->setOperand(1, rhs);
    parts = std::max(parts, getCiphertextType(rhs).getParts());
  }
  result.setType(getCiphertextType(result).withLevel(getLevel(lhs), parts));
  int64_t home = isProduct(op) ? target : homes.lookup(lhs);
  homes[result] = home;
  if (isProduct(op) || products.contains(lhs))
    products.insert(result);
}

void Placer::placeResults(Operation *terminator) {
  builder.setLoc(terminator->getLoc());
  builder.setInsertionPoint(terminator);
  auto entry = cast<func::FuncOp>(terminator->getParentOp());
  // A guard travels with few limbs, but enough to spare the base its bound.
  for (OpOperand &result : terminator->getOpOperands())
    result.set(entry.getResultAttr(result.getOperandNumber(), kGuardName)
                   ? drop(result.get(), 1)
                   : settle(result.get()));
}

/// Each value's longest run of products up to a result.
static Targets findLowestLevels(Block &block) {
  Targets targets;
  for (Operation &op : llvm::reverse(block)) {
    if (!givesCiphertext(op))
      continue;
    int64_t needed = targets.lookup(op.getResult(0)) + isProduct(&op);
    for (Value operand :
         llvm::make_filter_range(op.getOperands(), isCiphertext))
      targets[operand] = std::max(targets.lookup(operand), needed);
  }
  return targets;
}

static Targets findHighestLevels(Block &block, int64_t top) {
  Targets targets;
  for (Value argument : block.getArguments())
    targets[argument] = top;
  for (Operation &op : block) {
    if (!givesCiphertext(op))
      continue;
    int64_t level = top;
    for (Value operand :
         llvm::make_filter_range(op.getOperands(), isCiphertext))
      level = std::min(level, targets.lookup(operand));
    targets[op.getResult(0)] = level - isProduct(&op);
  }
  return targets;
}

namespace {
struct PlaceLevels : fhe::impl::PlaceLevelsBase<PlaceLevels> {
  using Base::Base;

  LogicalResult place(func::FuncOp entry) {
    Block &block = entry.front();
    if (failed(verifyProgram(block, /*allowsInvokes=*/true)))
      return failure();
    if (cast<CiphertextType>(entry.getResultTypes()[0]).getLevel())
      return success();
    if (failed(verifyProgram(block)))
      return failure();
    eraseDeadOps(block);
    for (ChebyshevOp op : block.getOps<ChebyshevOp>())
      return emitError(op.getLoc()) << "run --fhe-expand-series first";

    Targets targets = findLowestLevels(block);
    int64_t depth = 0;
    for (int64_t level : targets.values())
      depth = std::max(depth, level);
    if (levels < 0 || levels > kMaxPrimes)
      return emitError(entry.getLoc()) << "a chain has 1 to " << kMaxPrimes
                                       << " levels, not " << levels.getValue();
    if (depth >= kMaxPrimes)
      return emitError(entry.getLoc())
             << "the program needs " << depth << " levels, and no chain has "
             << "more than " << kMaxPrimes - 1 << "; make it shallower";
    if (levels && depth >= levels)
      return emitError(entry.getLoc())
             << "the program needs " << depth << " level(s), but the chain has "
             << levels - 1 << " above its base; add " << depth + 1 - levels
             << " to q_bits, or let the compiler choose the chain";
    if (levels)
      targets = findHighestLevels(block, levels - 1);

    Placer placer(&getContext(), targets);
    for (Value argument : block.getArguments())
      placer.placeLeaf(argument);
    for (Operation &op : block)
      if (givesCiphertext(op))
        placer.place(&op);
    placer.placeResults(block.getTerminator());
    updateSignature(entry);
    return success();
  }

  void runOnOperation() override {
    if (failed(runAtStage(getOperation(), Stage::FHE,
                          [&](func::FuncOp entry) { return place(entry); })))
      signalPassFailure();
  }
};
} // namespace
