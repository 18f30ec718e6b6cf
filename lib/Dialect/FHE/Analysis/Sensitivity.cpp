//===- Sensitivity.cpp - Reads a noise model off a program ----------------===//

#include "Curves.h"
#include "fhelium/Dialect/FHE/Analysis/Cost.h"
#include "fhelium/Dialect/FHE/Analysis/Noise.h"

using namespace mlir;
using namespace fhelium;
using namespace fhelium::fhe;

/// A term of a polynomial keeps its noise this far below 1, however little it
/// matters to first order.
static constexpr double kLeastTermSensitivity = 256;

namespace {
struct Magnitude {
  double observed = 0, bound = 0, headroom = 0;
  /// Like `observed`, for the slots that hold leftovers.
  double leftover = 0;

  /// Of public data that may later double.
  static Magnitude live(double size) { return {size, size, 2 * size}; }
  static Magnitude fixed(double size) { return {size, size, size}; }
  /// Of a factor that every slot gets.
  static Magnitude uniform(double size) { return {size, size, size, size}; }

  Magnitude operator+(Magnitude other) const {
    return {observed + other.observed, bound + other.bound,
            headroom + other.headroom, leftover + other.leftover};
  }
  Magnitude operator*(Magnitude other) const {
    auto times = [](double a, double b) { return a && b ? a * b : 0; };
    return {times(observed, other.observed), times(bound, other.bound),
            times(headroom, other.headroom), times(leftover, other.leftover)};
  }
};

/// Bounds on the 1-norm and the 2-norm of any row of a Jacobian.
struct Sensitivity {
  double sum = 0, root = 0;

  Sensitivity through(double rows, double spectral) const {
    return {sum * rows, std::min(root * spectral, sum * rows)};
  }
  Sensitivity times(double factor) const { return through(factor, factor); }
  Sensitivity atLeast(double least) const {
    return {std::max(sum, least), std::max(root, least)};
  }
  /// Errors that reach a result along several paths may add up in step.
  void operator+=(Sensitivity other) { sum += other.sum, root += other.root; }
};
} // namespace

static double getPlainSize(Value plain) {
  std::optional<double> fact = material::getMagnitude(plain);
  return fact ? *fact : material::getLeafBound(plain).value_or(INFINITY);
}

/// The row and spectral norms of `op`.
static std::pair<double, double> getGain(LinearTransformOp op) {
  if (material::GainAttr gain = op.getGainAttr())
    return {gain.getRows(), gain.getSpectral()};
  double size = op.getCoefficients() ? getPlainSize(op.getCoefficients()) : 1;
  return {size * op.getShifts().size(), size * op.getShifts().size()};
}

namespace fhelium::fhe {
class NoiseModelBuilder {
public:
  LogicalResult visitForward(Operation *op);
  void visitBackward(Operation *op);
  FailureOr<NoiseModel> build(func::FuncOp entry, double tolerance);

private:
  using Source = NoiseModel::Source;

  void define(Value value, ScaleId scale, Magnitude magnitude);
  void pass(Value operand, Sensitivity sensitivity);
  void damp(Operation *op);
  Sensitivity retraceCurve(Operation *op);
  void record(NoiseModel::Place place, double weight);
  /// Records `times` independent errors in each slot of `value`.
  void addNoise(Source source, Value value, double sensitivity, double times);
  void addKeySwitches(Value value, double sensitivity, double times);

  NoiseModel model;
  DenseMap<Value, Magnitude> magnitudes;
  /// For a value with a curve, only through the users that have none.
  DenseMap<Value, Sensitivity> sensitivities;
  Curves curves;
  /// The sensitivity at the end of each group of `material.damping`.
  std::map<int64_t, Sensitivity> ends;
  /// The values that depend on a polynomial.
  DenseSet<Value> approximate;
  /// The op whose noise is being recorded. Null for that of the inputs.
  Operation *origin = nullptr;
};
} // namespace fhelium::fhe

void NoiseModelBuilder::define(Value value, ScaleId scale,
                               Magnitude magnitude) {
  if (std::optional<double> fact = material::getMagnitude(value))
    magnitude.observed = *fact;
  magnitudes[value] = magnitude;
  model.scales[value] = scale;
  size_t levels = *getCiphertextType(value).getLevel() + 1;
  model.squares.resize(std::max(model.squares.size(), levels));
}

LogicalResult NoiseModelBuilder::visitForward(Operation *op) {
  Value result = op->getResult(0);
  int64_t level = *getCiphertextType(result).getLevel();
  if (isa<ZeroOp>(op)) {
    define(result, {level}, {});
    return success();
  }

  ScaleId scale = model.getScale(op->getOperand(0));
  bool regular = isa<RescaleOp>(op) ? scale.isProduct
                 : isProduct(op)    ? !scale.isProduct && level > 0
                                    : !(isa<DropOp>(op) && scale.isProduct);
  if (isa<AddOp, SubOp, MulOp, DotOp>(op)) {
    ScaleId other = model.getScale(op->getOperand(1));
    regular &= !(scale < other) && !(other < scale) &&
               (!isa<MulOp, DotOp>(op) || scale.level == level);
  }
  if (!regular)
    return emitError(op->getLoc())
           << "'" << op->getName()
           << "' does not fit one scale per level; leave the levels out, and "
              "--fhe-place-levels will place them";
  if (isProduct(op) || isa<RescaleOp>(op))
    scale = {level, isProduct(op)};

  Magnitude magnitude = magnitudes.lookup(op->getOperand(0));
  if (isa<AddOp, SubOp>(op))
    magnitude = magnitude + magnitudes.lookup(op->getOperand(1));
  else if (isa<MulOp>(op))
    magnitude = magnitude * magnitudes.lookup(op->getOperand(1));
  else if (auto dot = dyn_cast<DotOp>(op))
    magnitude = magnitude * magnitudes.lookup(dot.getRhs()) *
                Magnitude::uniform(dot.getLhsGain().getRows());
  else if (auto add = dyn_cast<AddPlainOp>(op))
    magnitude = magnitude + Magnitude::live(getPlainSize(add.getPlain()));
  else if (auto mul = dyn_cast<MulPlainOp>(op))
    magnitude = magnitude * Magnitude::live(getPlainSize(mul.getPlain()));
  else if (auto add = dyn_cast<AddScalarOp>(op))
    magnitude = magnitude + Magnitude::fixed(std::abs(add.getNumber()));
  else if (auto mul = dyn_cast<MulScalarOp>(op))
    magnitude = magnitude * Magnitude::uniform(std::abs(mul.getNumber()));
  else if (auto sum = dyn_cast<RotateSumOp>(op))
    magnitude = magnitude * Magnitude::uniform(sum.getCount());
  else if (auto transform = dyn_cast<LinearTransformOp>(op))
    magnitude = magnitude *
                (isProduct(op) ? Magnitude::live
                               : Magnitude::uniform)(getGain(transform).first);
  // A leftover is part of one sum and part of the next.
  if (auto sum = dyn_cast<RotateSumOp>(op); sum && sum.getLeftovers())
    magnitude.leftover = 2 * std::max(magnitude.leftover, magnitude.observed);
  if (std::optional<double> size = curves.extend(op))
    magnitude = Magnitude::live(*size);
  if (isa<ConfineOp>(op) || llvm::any_of(op->getOperands(), [&](Value operand) {
        return approximate.contains(operand);
      }))
    approximate.insert(result);
  define(result, scale, magnitude);
  if (isa<MulOp, DotOp>(op))
    model.squares[level] = true;
  return success();
}

void NoiseModelBuilder::pass(Value operand, Sensitivity sensitivity) {
  if (!origin || !curves.contains(origin->getResult(0)) ||
      isa<ConfineOp>(origin))
    sensitivities[operand] += sensitivity;
}

void NoiseModelBuilder::damp(Operation *op) {
  auto damping = op->getAttrOfType<DenseI64ArrayAttr>(material::kDampingName);
  if (!damping)
    return;
  Sensitivity &own = sensitivities[op->getResult(0)];
  if (damping[1] == 1) {
    ends[damping[0]] += own;
  } else if (auto end = ends.find(damping[0]); end != ends.end()) {
    Sensitivity most = end->second.times(damping[1]);
    own = {std::min(own.sum, most.sum), std::min(own.root, most.root)};
  }
}

Sensitivity NoiseModelBuilder::retraceCurve(Operation *op) {
  Value result = op->getResult(0);
  Sensitivity total;
  for (auto [exit, slope] : curves.retrace(op, sensitivities.contains(result)))
    total += sensitivities.lookup(exit).times(slope);
  if (auto confine = dyn_cast<ConfineOp>(op))
    return total.atLeast(1 /
                         (confine.getSlack().convertToDouble() * kNoiseShare));
  return total.atLeast(kLeastTermSensitivity /
                       std::max(1., magnitudes.lookup(result).bound));
}

void NoiseModelBuilder::record(NoiseModel::Place place, double weight) {
  if (!weight)
    return;
  model.weights[place] += weight;
  model.origins.push_back({origin, place, weight});
}

void NoiseModelBuilder::addNoise(Source source, Value value, double sensitivity,
                                 double times) {
  if (times)
    record(
        {source, *getCiphertextType(value).getLevel(), model.getScale(value)},
        times * sensitivity * (source == Source::Scalar ? 1 : sensitivity));
}

void NoiseModelBuilder::addKeySwitches(Value value, double sensitivity,
                                       double times) {
  addNoise(Source::KeySwitch, value, sensitivity, times);
  addNoise(Source::Rounding, value, sensitivity, times);
}

/// The errors of two factors also multiply each other. Where both factors are
/// near zero, that is all there is, so neither may be left too noisy.
static void limitSecondOrder(Sensitivity result, double &a, double &b) {
  double needed = 4 * result.sum;
  if (a * b >= needed)
    return;
  double larger = std::max({a, b, std::sqrt(needed)});
  (a > b ? b : a) = needed / larger;
  (a > b ? a : b) = larger;
}

void NoiseModelBuilder::visitBackward(Operation *op) {
  if (isa<ZeroOp>(op))
    return;
  Value input = op->getOperand(0), result = op->getResult(0);
  origin = op;
  damp(op);
  Sensitivity own =
      curves.contains(result) ? retraceCurve(op) : sensitivities.lookup(result);
  Sensitivity passed = own;
  double size = magnitudes.lookup(input).observed;
  // An encoded zero is not quite zero, and lets some of a leftover through.
  double masked = std::max(size, magnitudes.lookup(input).leftover);

  if (isa<MulOp, DotOp>(op)) {
    Sensitivity other = own;
    if (auto dot = dyn_cast<DotOp>(op)) {
      passed = own.through(dot.getLhsGain().getRows(),
                           dot.getLhsGain().getSpectral());
      other = own.through(dot.getRhsGain().getRows(),
                          dot.getRhsGain().getSpectral());
    }
    passed = passed.times(magnitudes.lookup(op->getOperand(1)).observed);
    other = other.times(size);
    limitSecondOrder(own, passed.root, other.root);
    other.sum = std::max(other.sum, other.root);
    pass(op->getOperand(1), other);
  } else if (isa<AddOp, SubOp>(op)) {
    pass(op->getOperand(1), own);
  } else if (isa<AddPlainOp>(op)) {
    addNoise(Source::Addend, result, own.root, 1);
  } else if (isa<AddScalarOp>(op)) {
    addNoise(Source::Addend, result, own.sum, 1);
  } else if (auto mul = dyn_cast<MulPlainOp>(op)) {
    passed = own.times(getPlainSize(mul.getPlain()));
    double encoding = own.root * masked;
    limitSecondOrder(own, passed.root, encoding);
    addNoise(Source::Factor, input, encoding, 1);
  } else if (isa<MulScalarOp, UpscaleOp>(op)) {
    auto mul = dyn_cast<MulScalarOp>(op);
    passed = own.times(mul ? std::abs(mul.getNumber()) : 1);
    addNoise(Source::Scalar, input, own.sum * size, isProduct(op));
  } else if (auto transform = dyn_cast<LinearTransformOp>(op)) {
    auto [rows, spectral] = getGain(transform);
    passed = own.through(rows, spectral);
    DenseMap<int64_t, double> termsOf;
    double terms = 0;
    for (int64_t target : transform.getTargets())
      terms = std::max(terms, ++termsOf[target]);
    Work work =
        getTransformWork(transform.getDiagonals(), transform.getSchedule(),
                         transform.getType().getSlots(), 0);
    double giants = std::min(terms, work.decompositions);
    if (isProduct(op)) {
      double encoding = own.root * masked * std::sqrt(terms);
      limitSecondOrder(own, passed.root, encoding);
      addNoise(Source::Factor, input, encoding, 1);
      // Baby steps stay over QP, so they suffer no rounding.
      addNoise(Source::KeySwitch, input, passed.root, work.wideProducts > 0);
      addKeySwitches(result, own.root, giants);
    } else {
      // Slots that hold zero bring their noise along too.
      passed.root = std::max(passed.root, own.root * std::sqrt(terms));
      addKeySwitches(result, own.root, work.keyProducts ? 2 * terms : 0);
    }
  } else if (auto sum = dyn_cast<RotateSumOp>(op)) {
    passed = own.through(sum.getCount(), std::sqrt(sum.getCount()));
    addKeySwitches(result, own.root, sum.getCount() - 1);
  } else if (isa<RotateOp, RelinearizeOp>(op)) {
    addKeySwitches(result, own.root, 1);
  } else if (isa<RescaleOp>(op)) {
    record(
        {Source::Rounding, model.getScale(input).level, model.getScale(result)},
        own.root * own.root);
  }
  passed.sum = std::max(passed.sum, passed.root);
  pass(input, passed);
}

FailureOr<NoiseModel> NoiseModelBuilder::build(func::FuncOp entry,
                                               double tolerance) {
  Block &block = entry.front();
  if (!(tolerance > 0 && tolerance < 1))
    return emitError(entry.getLoc())
           << "the tolerance must lie between 0 and 1";
  if (failed(verifyProgram(block)))
    return failure();
  if (!cast<CiphertextType>(entry.getResultTypes()[0]).getLevel())
    return emitError(entry.getLoc()) << "run --fhe-place-levels first";

  SmallVector<Operation *> ops;
  for (Value argument : block.getArguments())
    define(argument, {*getCiphertextType(argument).getLevel()},
           Magnitude::fixed(*material::getLeafBound(argument)));
  for (Operation &op : block)
    if (op.getNumResults() == 1 && isCiphertext(op.getResult(0)) &&
        failed(visitForward(ops.emplace_back(&op))))
      return failure();

  for (auto [index, value] : llvm::enumerate(block.back().getOperands())) {
    Magnitude magnitude = magnitudes.lookup(value);
    if (auto fact = entry.getResultAttrOfType<material::MagnitudeAttr>(
            index, material::kMagnitudeName))
      magnitude.observed = fact.getValue();
    double allowed = tolerance * (magnitude.observed ? magnitude.observed : 1);
    auto guard = entry.getResultAttrOfType<GuardAttr>(index, kGuardName);
    if (guard)
      allowed = guard.getSlack(), magnitude.observed = 1;
    if (!(allowed > 1e-100 && allowed < 1e100))
      return emitError(block.back().getLoc())
             << "result " << index << " has magnitude "
             << formatBriefly(magnitude.observed)
             << ", outside what can be encrypted; rescale the model or narrow "
                "its inputs' ranges";
    model.results.push_back(
        {*getCiphertextType(value).getLevel(), model.getScale(value), allowed,
         magnitude.observed, magnitude.bound, magnitude.headroom,
         !guard && approximate.contains(value) ? allowed * kApproximationShare
                                               : 0});
    // A guard's noise is limited where it is confined.
    if (!guard)
      pass(value,
           Sensitivity{1, 1}.times(1 / model.results.back().getNoiseBudget()));
  }
  for (Operation *op : llvm::reverse(ops))
    visitBackward(op);
  origin = nullptr;
  for (Value argument : block.getArguments())
    addNoise(Source::Fresh, argument, sensitivities.lookup(argument).root, 1);

  // Encoding and scales are in double precision.
  SmallVector<Value> values(block.getArguments());
  for (Operation *op : ops)
    values.push_back(op->getResult(0));
  for (Value value : values)
    if (!(sensitivities.lookup(value).root * magnitudes.lookup(value).observed <
          0x1p47))
      return emitError(value.getLoc())
             << "a tolerance of " << formatBriefly(tolerance)
             << " needs this value to more than double precision; raise the "
                "tolerance, or avoid cancelling large numbers";
  return std::move(model);
}

FailureOr<NoiseModel> NoiseModel::get(func::FuncOp entry, double tolerance) {
  return NoiseModelBuilder().build(entry, tolerance);
}
