//===- Domain.cpp - Where a polynomial must be right ----------------------===//

#include "Domain.h"

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rotom;

/// Past bounds, as a share of the width: room for noise, and for weights that
/// change a little.
static constexpr double kSoundMargin = 1. / 16;
/// Bounds this much wider than the examples would cost ten levels.
static constexpr double kImpractical = 1024;
/// Bounds this much wider than a calibration are worth it, to need no guard.
static constexpr double kNearlyAsNarrow = 1.15;

static constexpr StringLiteral kCalibrate =
    "build with calibration=, a few hundred typical inputs, or narrow the "
    "ranges "
    "of the inputs";

/// A single point gets a width too.
static double getSpan(Interval interval) {
  double span = std::max(interval.getWidth(), interval.getMagnitude() / 64);
  return span ? span : 1;
}

/// Widens `core` by `share` of its span, but only by `nearShare` of the way to
/// where the function breaks down.
static Interval widen(ScalarFunction function, Interval core, double share,
                      double nearShare) {
  double span = getSpan(core), below = share * span, above = below;
  Survey survey(function, core.widen(below / nearShare));
  for (double place :
       llvm::concat<double>(survey.singularities, survey.jumps)) {
    if (place <= core.low)
      below = std::min(below, nearShare * (core.low - place));
    else if (place >= core.high)
      above = std::min(above, nearShare * (place - core.high));
  }
  return {core.low - below, core.high + above};
}

static bool isTame(const Survey &survey) {
  return survey.image.getMagnitude() < 1e90 && survey.jumps.empty();
}

FailureOr<Domain> rotom::chooseDomain(FunctionOp op, Interval sound) {
  ScalarFunction function(op.getBody());
  auto cover = [&](Interval core) {
    return widen(function, core, kSoundMargin, kSoundMargin);
  };
  Interval core = sound, interval = cover(sound);
  StringRef remedy = kCalibrate;
  if (op.getDomain()) {
    interval = cover(core = sound.intersect(Interval::get(op.getDomainAttr())));
    remedy = "narrow its domain";
  } else if (op.getObserved() && op.getSamples()) {
    Interval seen = Interval::get(op.getObservedAttr());
    Interval likely =
        widen(function, seen, getCalibrationMargin(*op.getSamples()), 0.75);
    // Beside a singularity, it is the values that tell how much harder it gets.
    Survey whole(function, interval);
    if (!isTame(whole) ||
        interval.getWidth() > kNearlyAsNarrow * likely.getWidth() ||
        whole.slope > 4 * Survey(function, likely).slope)
      interval = likely.intersect(interval), core = seen.intersect(sound);
    remedy = "rescale the model, so that its values are smaller here";
  } else if (op.getObserved()) {
    Interval seen = Interval::get(op.getObservedAttr());
    if (sound.getWidth() >
        kImpractical * std::max(getSpan(seen), seen.getMagnitude()))
      return emitError(op.getLoc())
             << "bounds put the operand of this function anywhere in "
             << sound.format()
             << ", which is too wide for a polynomial, while the examples keep "
                "it in "
             << seen.format() << "; " << kCalibrate;
  }

  Survey survey(function, interval);
  if (!survey.jumps.empty())
    return emitError(op.getLoc())
           << "this function jumps at " << formatBriefly(survey.jumps[0] + 0.)
           << ", which no polynomial can follow; use a continuous one, such as "
              "a steep sigmoid";
  if (!isTame(survey) || !(interval.getWidth() > 0))
    return emitError(op.getLoc())
           << "the operand of this function can lie anywhere in "
           << core.format()
           << ", and the function is undefined or too large on a part of that; "
           << remedy;
  return Domain{interval,
                std::max(0., std::min(core.low - interval.low,
                                      interval.high - core.high)),
                remedy};
}
