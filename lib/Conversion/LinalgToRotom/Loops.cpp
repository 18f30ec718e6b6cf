//===- Loops.cpp - Loops and branches -------------------------------------===//

#include "Normalizer.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/IR/IntegerSet.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/ScopeExit.h"

using namespace mlir;
using namespace fhelium;

/// The most loops that run as the axes of one tensor.
static constexpr size_t kMaxOpenLoops = 12;

FailureOr<Normalizer::Iterations>
Normalizer::getIterations(LoopLikeOpInterface loop) {
  std::optional<int64_t> first, end, step;
  bool isUnsigned = false;
  if (auto op = dyn_cast<affine::AffineForOp>(*loop)) {
    first = getConstant(
        getExtremeIndex(Reduction::Max, applyMap(op.getLowerBoundMap(),
                                                 op.getLowerBoundOperands())));
    end = getConstant(
        getExtremeIndex(Reduction::Min, applyMap(op.getUpperBoundMap(),
                                                 op.getUpperBoundOperands())));
    step = op.getStepAsInt();
  } else {
    auto counted = cast<scf::ForOp>(*loop);
    first = getConstant(values.lookup(counted.getLowerBound()));
    end = getConstant(values.lookup(counted.getUpperBound()));
    step = getConstant(values.lookup(counted.getStep()));
    isUnsigned = counted.getUnsignedCmp();
  }
  if (!first || !end || !step || *step <= 0 || *step > indices::kMaxIndex ||
      (isUnsigned && std::min(*first, *end) < 0))
    return builder.emitError() << "a loop needs bounds and a positive step "
                                  "that are constants below 2^31";
  return Iterations{
      *first, *step,
      std::max<int64_t>(llvm::divideCeilSigned(*end - *first, *step), 0)};
}

/// Visits the body once, for all iterations. Each carried value must be a
/// scalar that accumulates, or a tensor that is written element by element.
Normalizer::Results Normalizer::vectorize(LoopLikeOpInterface loop,
                                          Iterations iterations) {
  Block &body = loop->getRegion(0).front();
  unsigned position = domain.size();
  Meanings inits = getMeanings(loop.getInits());
  Meanings arguments{builder.getAffineDimExpr(position) * iterations.step +
                     iterations.first};
  SmallVector<std::optional<Reduction>> kinds(inits.size());
  SmallVector<OpSet> carried(inits.size());
  for (auto [i, argument] : llvm::enumerate(loop.getRegionIterArgs())) {
    OpOperand &yielded = *loop.getTiedLoopYieldedValue(argument);
    if (isa<ShapedType>(argument.getType())) {
      if (!followInserts(argument, yielded, carried[i]))
        return failure();
      arguments.push_back(inits[i]);
      continue;
    }
    std::optional<Accumulation> accumulation = followAccumulation(argument);
    if (!accumulation || accumulation->end != &yielded)
      return failure();
    kinds[i] = accumulation->kind;
    arguments.push_back(getNeutral(*kinds[i], argument.getType()));
  }

  size_t firstAccess = accesses.size();
  domain.push_back(iterations.count);
  for (const OpSet &ops : carried)
    for (Operation *op : ops)
      ++carriers[op];
  llvm::scope_exit close([&] {
    domain.truncate(position);
    for (const OpSet &ops : carried)
      for (Operation *op : ops)
        --carriers[op];
  });
  if (domain.size() > kMaxOpenLoops ||
      !rotom::multiplyUpTo(domain, rotom::kMaxTerms))
    return failure();
  Results results = runBody(body, arguments);
  if (failed(results))
    return failure();

  for (auto [result, kind, ops] : llvm::zip_equal(*results, kinds, carried)) {
    if (!kind) {
      if (!areIndependent(
              llvm::filter_to_vector<0>(
                  ArrayRef(accesses).drop_front(firstAccess),
                  [&ops = ops](auto &each) { return ops.contains(each.op); }),
              position))
        return failure();
      continue;
    }
    // The outer loops that the terms use are the axes of the total.
    SmallVector<int64_t> sizes = indices::narrow(domain, getIndices(result));
    SmallVector<int64_t> shape;
    Exprs axes(domain.size()), outer;
    for (unsigned k = 0; k < position; ++k) {
      axes[k] = builder.getAffineConstantExpr(0);
      if (sizes[k] != domain[k])
        continue;
      axes[k] = builder.getAffineDimExpr(shape.size());
      outer.push_back(builder.getAffineDimExpr(k));
      shape.push_back(domain[k]);
    }
    if (!rotom::multiplyUpTo(shape, rotom::kMaxElements))
      return failure();
    FailureOr<Value> total = reduce(*kind, result, axes, shape);
    if (failed(total))
      return failure();
    result = View{*total, builder.getMap(position, outer)};
  }
  domain.pop_back();
  for (auto [result, kind, init] : llvm::zip_equal(*results, kinds, inits)) {
    if (!kind)
      continue;
    Result whole = lift({result, init}, [&, kind = *kind](ValueRange parts) {
      return builder.combine(kind, parts[0], parts[1]);
    });
    if (failed(whole))
      return failure();
    result = *whole;
  }
  return results;
}

Normalizer::Results Normalizer::convertFor(LoopLikeOpInterface loop) {
  FailureOr<Iterations> iterations = getIterations(loop);
  if (failed(iterations))
    return failure();
  if (iterations->count > 1) {
    // If the body has a real fault, unrolling meets and reports it.
    ScopedDiagnosticHandler silence(builder.getContext(),
                                    [](Diagnostic &) { return success(); });
    size_t known = accesses.size();
    Results results = vectorize(loop, *iterations);
    if (failed(results) || domain.empty())
      accesses.truncate(known);
    if (succeeded(results))
      return results;
  }

  Block &body = loop->getRegion(0).front();
  llvm::SaveAndRestore expansion(expanding, expanding ? expanding : loop);
  if (failed(checkVisits(iterations->count * body.getOperations().size())))
    return failure();
  Results carried = getMeanings(loop.getInits());
  for (int64_t i = 0; i < iterations->count && succeeded(carried); ++i) {
    carried->insert(carried->begin(),
                    getInteger(iterations->first + i * iterations->step));
    carried = runBody(body, *carried);
  }
  return carried;
}

Normalizer::Results Normalizer::convertWhile(scf::WhileOp op) {
  llvm::SaveAndRestore expansion(expanding, expanding ? expanding : op);
  Results carried = getMeanings(op.getInits());
  while (succeeded(carried) &&
         succeeded(carried = runBody(*op.getBeforeBody(), *carried))) {
    std::optional<int64_t> proceeds = getConstant(carried->front());
    if (!proceeds)
      return builder.emitError()
             << "the condition of a while loop must be "
                "known while compiling; count to a constant";
    carried->erase(carried->begin());
    if (!*proceeds)
      break;
    carried = runBody(*op.getAfterBody(), *carried);
  }
  return carried;
}

Normalizer::Result Normalizer::getCondition(Operation *op) {
  auto branch = dyn_cast<affine::AffineIfOp>(op);
  if (!branch)
    return values.lookup(op->getOperand(0));
  IntegerSet set = branch.getIntegerSet();
  Exprs constraints =
      applyMap(AffineMap::get(set.getNumDims(), set.getNumSymbols(),
                              set.getConstraints(), op->getContext()),
               op->getOperands());
  if (llvm::is_contained(constraints, AffineExpr()))
    return builder.emitError() << "this condition must be affine in the loops";
  Meanings operands(constraints.begin(), constraints.end());
  return lift(operands, [&](ValueRange tensors) -> FailureOr<Value> {
    auto type = builder.getTensorType(tensors.empty() ? ArrayRef<int64_t>()
                                                      : getShape(tensors[0]));
    std::vector<double> holds(type.getNumElements(), 1);
    for (auto [tensor, isEquality] : llvm::zip(tensors, set.getEqFlags())) {
      if (!getElements(tensor))
        return builder.emitError() << "this condition takes more than "
                                   << indices::kMaxTable << " values";
      for (auto [result, value] :
           llvm::zip_equal(holds, getElements(tensor).getValues<double>()))
        result *= isEquality ? value == 0 : value >= 0;
    }
    return builder.constant(DenseElementsAttr::get(type, ArrayRef(holds)));
  });
}

/// Takes the one branch that a constant condition picks. Otherwise computes
/// both, and selects.
Normalizer::Results Normalizer::convertIf(Operation *op) {
  if (op->getNumResults() == 0)
    return builder.emitError() << "a branch must yield values, and have no "
                                  "side effects";
  Result condition = getCondition(op);
  if (failed(condition))
    return failure();
  auto take = [&](bool holds) {
    return runBody(op->getRegion(!holds).front(), {});
  };
  if (std::optional<int64_t> holds = getConstant(*condition))
    return take(*holds);
  if (std::optional<double> holds = getSplatValue(condition->view.tensor))
    return take(*holds);

  llvm::SaveAndRestore conditional(isConditional, true);
  Results ifTrue = take(true);
  Results ifFalse = succeeded(ifTrue) ? take(false) : ifTrue;
  if (failed(ifFalse))
    return failure();
  Meanings results;
  for (auto [result, a, b] :
       llvm::zip_equal(op->getResults(), *ifTrue, *ifFalse)) {
    Result chosen;
    Type element = getElementTypeOrSelf(result);
    if (element.isIntOrIndex() && !element.isInteger(1) &&
        !getElements(condition->view.tensor))
      return builder.emitError()
             << "this branch gives an integer that is not known while "
                "compiling; yield floats";
    if (!isa<ShapedType>(result.getType())) {
      chosen = lift({*condition, a, b}, [&](ValueRange tensors) {
        return builder.select(tensors[0], tensors[1], tensors[2]);
      });
    } else if (isUniform(*condition)) {
      ArrayRef<int64_t> shape = getShape(result);
      View mask{condition->view.tensor,
                builder.getMap(shape.size(), getIndices(*condition))};
      Value whole = builder.gather(mask, shape);
      Value first = builder.reshape(getTensor(a), shape);
      chosen = Meaning(
          builder.select(whole, first, builder.reshape(getTensor(b), shape)));
    } else {
      builder.emitError() << "a branch in a linalg body must yield scalars";
    }
    if (failed(chosen))
      return failure();
    results.push_back(*chosen);
  }
  return results;
}
