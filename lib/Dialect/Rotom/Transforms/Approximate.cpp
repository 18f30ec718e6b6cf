//===- Approximate.cpp - Polynomials in place of other functions ----------===//

#include "../Approximation/Candidate.h"
#include "../Approximation/Domain.h"
#include "fhelium/Dialect/Rotom/Analysis/Secrecy.h"
#include "fhelium/Dialect/Rotom/Transforms/Passes.h"
#include "fhelium/Support/Entry.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

namespace fhelium::rotom {
#define GEN_PASS_DEF_APPROXIMATE
#include "fhelium/Dialect/Rotom/Transforms/Passes.h.inc"
} // namespace fhelium::rotom

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rotom;

/// However little a function matters, it keeps to this share of its range and,
/// if it is a reciprocal, of each of its values.
static constexpr double kCoarsest = 1. / 64;

/// For want of facts: how far a unit of error in each value can move the
/// results, relative to their bounds.
static FailureOr<DenseMap<Value, double>> boundSensitivities(Block &block) {
  Intervals intervals;
  for (Operation &op : block)
    if (failed(intervals.visit(&op)))
      return failure();
  DenseMap<Value, double> sensitivities;
  for (Value result : block.getTerminator()->getOperands()) {
    double size = intervals.get(result).getMagnitude();
    sensitivities[result] = size ? 1 / size : 1;
  }
  for (Operation &op : llvm::reverse(block.without_terminator())) {
    double own = op.getNumResults() ? sensitivities.lookup(op.getResult(0)) : 0;
    for (auto [side, operand] : llvm::enumerate(op.getOperands())) {
      double gain = isa<LinearOp, MatmulOp>(op) ? Intervals::getRowSum(&op) : 1;
      if (isa<arith::MulFOp, MatmulOp>(op))
        gain *= intervals.get(op.getOperand(1 - side)).getMagnitude();
      if (auto function = dyn_cast<FunctionOp>(op))
        gain = Survey(ScalarFunction(function.getBody()),
                      function.getDomain()
                          ? Interval::get(function.getDomainAttr())
                                .intersect(intervals.get(operand))
                          : intervals.get(operand))
                   .slope;
      sensitivities[operand] += own && gain ? own * gain : 0;
    }
  }
  return sensitivities;
}

/// Tries the domain as it is, and widened about a corner or zero, since a
/// function that is symmetric there needs half the terms.
static FailureOr<Candidate> findCheapest(FunctionOp op, const Domain &domain,
                                         double allowed) {
  ScalarFunction function(op.getBody());
  Interval tight = domain.interval;
  Survey survey(function, tight);
  if (op.getAccuracy())
    allowed = std::min(allowed, op.getAccuracy()->convertToDouble());
  allowed = std::min(
      allowed, kCoarsest * std::max(survey.image.getWidth(),
                                    0x1p-20 * survey.image.getMagnitude()));

  SmallVector<Interval> intervals{tight};
  double center = survey.corners.size() == 1 ? survey.corners[0] : 0;
  if (tight.low < center && center < tight.high &&
      tight.low + tight.high != 2 * center)
    intervals.insert(intervals.begin(),
                     Interval{center, center}.widen(
                         std::max(center - tight.low, tight.high - center)));
  Best best;
  for (Interval interval : intervals) {
    Survey own(function, interval);
    if (!own.jumps.empty() || !(0x1p-44 * own.image.getMagnitude() <= allowed))
      continue;
    Problem problem{function,
                    interval,
                    interval.scale(own.corners),
                    interval.scale(own.landmarks),
                    allowed,
                    op.getLoc(),
                    fhe::getProfile(op)};
    if (findPower(problem) < 0)
      problem.allowed =
          std::min(allowed, kCoarsest * std::min(std::abs(own.image.low),
                                                 std::abs(own.image.high)));
    trySigns(problem, best);
    tryIterations(problem, best);
    trySeries(problem, best);
  }
  if (!best.candidate)
    return emitError(op.getLoc())
           << "the tolerance needs this function to within "
           << formatBriefly(allowed) << " on " << tight.format()
           << ", which no polynomial within " << kMaxDepth
           << " levels achieves; raise the tolerance, or " << domain.remedy;
  return std::move(*best.candidate);
}

/// Gives `op` its polynomial and its scaled operand. Returns its share of the
/// tolerance, where a unit of its error takes `weight`.
static FailureOr<double> approximate(FunctionOp op, Intervals &intervals,
                                     double weight, double share) {
  FailureOr<Domain> domain = chooseDomain(op, intervals.get(op.getSource()));
  if (failed(domain))
    return failure();
  FailureOr<Candidate> best = findCheapest(op, *domain, share / weight);
  if (failed(best))
    return failure();

  Interval interval = best->problem.domain;
  double radius = interval.getWidth() / 2;
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  auto splat = [&](double number) {
    return arith::ConstantOp::create(
        builder, DenseElementsAttr::get(op.getType(), number));
  };
  Operation *before = op->getPrevNode();
  Value scaled =
      arith::MulFOp::create(builder, op.getSource(), splat(1 / radius));
  if (double center = interval.low / 2 + interval.high / 2)
    scaled = arith::AddFOp::create(builder, scaled, splat(-center / radius));
  for (Operation *added = before ? before->getNextNode()
                                 : &op->getBlock()->front();
       added != op; added = added->getNextNode())
    (void)intervals.visit(added);

  auto getFit = [&](double slack, bool isGuarded) {
    return FitAttr::get(
        op.getContext(), interval.low, interval.high, best->method,
        std::min(best->degree, 0x1p60), best->depth, best->error,
        best->error ? weight * best->error : 0, slack, isGuarded);
  };
  // Half of the margin is for noise, and half for weights that change.
  double slack = std::min(domain->margin / radius / 2, 1. / 16) +
                 (getFit(1, false).getReach() - 1);
  slack = std::max(slack, 0x1p-40);
  op.setFitAttr(
      getFit(slack, !isProven(getFit(slack, false), intervals.get(scaled))));
  op.getSourceMutable().assign(scaled);
  op.getPolynomial().takeBody(*best->region);
  op.setCorners(best->problem.corners);
  op.removeDomainAttr(), op.removeAccuracyAttr(), op.removeObservedAttr();
  op.removeSamplesAttr(), op.removeSensitivityAttr();
  return op.getFitAttr().getShare().value;
}

namespace {
struct Approximate : rotom::impl::ApproximateBase<Approximate> {
  using Base::Base;

  LogicalResult run(func::FuncOp entry) {
    Block &block = entry.front();
    DenseSet<Value> secrets = findSecrets(block);
    auto isPending = [&](FunctionOp op) {
      return op && secrets.contains(op) && !op.getFit();
    };
    int64_t pending = llvm::count_if(block.getOps<FunctionOp>(), isPending);
    if (!pending)
      return success();
    if (!(tolerance > 0 && tolerance < 1))
      return emitError(entry.getLoc())
             << "the tolerance must lie between 0 and 1";
    FailureOr<DenseMap<Value, double>> bounds = boundSensitivities(block);
    if (failed(bounds))
      return failure();

    // Each takes an equal part of what is left, and passes on what it spares.
    Intervals intervals;
    double left = fhe::kApproximationShare;
    for (Operation &op : block) {
      if (auto function = dyn_cast<FunctionOp>(op); isPending(function)) {
        double sensitivity = function.getSensitivity()
                                 ? function.getSensitivity()->convertToDouble()
                                 : bounds->lookup(function);
        FailureOr<double> share = approximate(
            function, intervals, sensitivity / tolerance, left / pending--);
        if (failed(share))
          return failure();
        left -= *share;
      }
      (void)intervals.visit(&op);
    }
    return success();
  }

  void runOnOperation() override {
    if (failed(runAtStage(getOperation(), Stage::Tensor,
                          [&](func::FuncOp entry) { return run(entry); })))
      signalPassFailure();
  }
};
} // namespace
