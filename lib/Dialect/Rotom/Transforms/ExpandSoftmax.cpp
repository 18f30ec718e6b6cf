//===- ExpandSoftmax.cpp - Softmax as exponentials, sums and reciprocals --===//
//
// With z the distance from the mean, exp(z) averages at least 1, so its sum is
// never near zero. And softmax(2z) is softmax(z) squared and normalised, where
// the squares of n shares sum to between 1 / n and 1. The ranges below state
// these bounds, with room for the errors of the polynomials.
//
//===----------------------------------------------------------------------===//

#include "../Approximation/Domain.h"
#include "fhelium/Dialect/Rotom/Transforms/Passes.h"
#include "fhelium/Support/Entry.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

namespace fhelium::rotom {
#define GEN_PASS_DEF_EXPANDSOFTMAX
#include "fhelium/Dialect/Rotom/Transforms/Passes.h.inc"
} // namespace fhelium::rotom

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rotom;

/// The largest exponent. Each unit more costs three bits of precision.
static constexpr double kLargestExponent = 7;
static constexpr int64_t kMaxSquarings = 8;

namespace {
class Expander : public ImplicitLocOpBuilder {
public:
  Expander(SoftmaxOp op, int64_t group)
      : ImplicitLocOpBuilder(op.getLoc(), op), op(op), group(group) {
    SmallVector<AffineExpr> kept;
    SmallVector<int64_t> shape;
    for (auto [axis, size] : llvm::enumerate(op.getType().getShape()))
      if (axis != op.getAxis())
        kept.push_back(getAffineDimExpr(axis)), shape.push_back(size);
    rows = op.getType().clone(shape);
    toRow = AffineMap::get(op.getType().getRank(), 0, kept, getContext());
  }

  Value expand(int64_t squarings);

private:
  Value sum(Value tensor) {
    // The loops are the rows, and then the axis.
    AffineMap loops =
        toRow.insertResult(getAffineDimExpr(op.getAxis()), rows.getRank());
    return createLinear(
        *this,
        {op.getType(), rows, inversePermutation(loops), {}, {}, {getCount()}},
        tensor, {});
  }
  Value spread(Value row) {
    return createLinear(*this, {rows, op.getType(), toRow, {}, {}, {}}, row,
                        {});
  }
  Value scale(Value value, double factor) {
    auto shaped = dyn_cast<ShapedType>(value.getType());
    TypedAttr number = getF64FloatAttr(factor);
    if (shaped)
      number = DenseElementsAttr::get(shaped, factor);
    return arith::MulFOp::create(*this, value,
                                 arith::ConstantOp::create(*this, number));
  }
  Value bound(Value value, double low, double high) {
    value.getDefiningOp()->setAttr(
        material::kRangeName,
        material::RangeAttr::get(getContext(), low, high));
    return value;
  }
  Value damp(Value value, int64_t factor) {
    value.getDefiningOp()->setAttr(material::kDampingName,
                                   getDenseI64ArrayAttr({group, factor}));
    return value;
  }
  /// With r squarings to go, no row or column of the Jacobian sums to more than
  /// 2^(r + 1) n. A logarithm spreads its error over the row, and the
  /// polynomials may be twice as steep.
  int64_t boundGain(int64_t squarings) {
    return std::ceil(std::pow(getCount(), 1.5) * std::exp2(squarings + 2));
  }
  FunctionOp apply(Value tensor, function_ref<Value(Value)> body) {
    auto function = FunctionOp::create(*this, tensor);
    InsertionGuard guard(*this);
    Block *block = createBlock(&function.getBody(), {}, getF64Type(), getLoc());
    YieldOp::create(*this, body(block->getArgument(0)));
    return function;
  }
  /// A sum has a long tail, so its bounds decide the domain and no calibration.
  Value applyToSum(Value total, function_ref<Value(Value)> body) {
    FunctionOp function = apply(total, body);
    function.setDomainAttr(material::RangeAttr::get(getContext(), 0, DBL_MAX));
    return function;
  }
  int64_t getCount() { return op.getType().getDimSize(op.getAxis()); }

  SoftmaxOp op;
  int64_t group;
  RankedTensorType rows;
  AffineMap toRow;
};
} // namespace

Value Expander::expand(int64_t squarings) {
  double count = getCount();
  // An integer factor costs no level, and each fraction merges with the next.
  Value centered = arith::SubFOp::create(*this, scale(op.getSource(), count),
                                         spread(sum(op.getSource())));
  FunctionOp exponential = apply(scale(centered, 1 / count), [&](Value x) {
    return math::ExpOp::create(*this, scale(x, std::exp2(-squarings)));
  });
  exponential.setAccuracy(APFloat(1. / 32));

  Value terms = damp(exponential, 3 * boundGain(squarings));
  Value total = bound(sum(terms), 0.9 * count, DBL_MAX), logarithms;
  for (;; --squarings) {
    if (op.getLogarithm()) {
      Value own = applyToSum(total, [&](Value x) {
        return scale(math::LogOp::create(*this, x), std::exp2(squarings));
      });
      logarithms =
          logarithms ? arith::AddFOp::create(*this, logarithms, own) : own;
      if (!squarings)
        return damp(arith::SubFOp::create(*this, scale(centered, 1 / count),
                                          spread(logarithms)),
                    1);
    }
    Value inverse = applyToSum(total, [&](Value x) {
      return arith::DivFOp::create(
          *this, arith::ConstantOp::create(*this, getF64FloatAttr(1)), x);
    });
    Value shares =
        bound(arith::MulFOp::create(*this, terms, spread(inverse)), -0.1, 1.1);
    if (!squarings)
      return damp(shares, 1);
    damp(shares, boundGain(squarings));
    terms = arith::MulFOp::create(*this, shares, shares);
    total = bound(sum(terms), 0.9 / count, 1.25);
  }
}

static LogicalResult expandAll(func::FuncOp entry) {
  if (entry.getOps<SoftmaxOp>().empty())
    return success();
  Intervals intervals;
  SmallVector<std::pair<SoftmaxOp, int64_t>> found;
  for (Operation &each : entry.front()) {
    auto op = dyn_cast<SoftmaxOp>(each);
    if (failed(intervals.visit(&each)))
      return failure();
    if (!op)
      continue;
    double largest = intervals.get(op.getSource()).getWidth();
    if (op.getObserved() && op.getSamples()) {
      Interval seen = Interval::get(op.getObservedAttr());
      largest =
          std::min(largest, seen.high + getCalibrationMargin(*op.getSamples()) *
                                            seen.getWidth());
    }
    double squarings =
        std::ceil(std::log2(std::max(1., largest / kLargestExponent)));
    if (!(squarings <= kMaxSquarings))
      return emitError(op.getLoc())
             << "the operands of this softmax can lie "
             << formatBriefly(largest)
             << " above their mean, which is too far; build with calibration=, "
                "a few "
                "hundred typical inputs, or scale them down";
    found.push_back({op, squarings});
  }
  int64_t group = 0;
  for (Operation &op : entry.front())
    if (auto damping =
            op.getAttrOfType<DenseI64ArrayAttr>(material::kDampingName))
      group = std::max(group, damping[0] % (1 << 30) + 1);
  for (auto [op, squarings] : found) {
    op.replaceAllUsesWith(Expander(op, group++).expand(squarings));
    op.erase();
  }
  return success();
}

namespace {
struct ExpandSoftmax : rotom::impl::ExpandSoftmaxBase<ExpandSoftmax> {
  void runOnOperation() override {
    if (failed(runAtStage(getOperation(), Stage::Tensor, expandAll)))
      signalPassFailure();
  }
};
} // namespace
