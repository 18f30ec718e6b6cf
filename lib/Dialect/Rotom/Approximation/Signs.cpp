//===- Signs.cpp - Corners, by composed sign polynomials ------------------===//
//
// A corner at c is a multiple of |u - c| = (u - c) sign(u - c), and what is
// left of the function without its corners is smooth enough for a series. The
// sign is a composition of short odd polynomials. Each maps sizes from `least`
// to 1 onto a narrower range, and so multiplies `least` by nearly its degree.
//
//===----------------------------------------------------------------------===//

#include "Candidate.h"

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rotom;

static constexpr size_t kMaxCorners = 8;

/// Sizes from `least` to 1, dense where an odd polynomial turns.
static Reals getSizes(double least, int64_t degree) {
  Reals sizes;
  for (int64_t i = 0, count = 48 * degree; i <= count; ++i) {
    double sine = std::sin(llvm::numbers::pi / 2 * i / count);
    sizes.push_back(
        std::sqrt(least * least + (1 - least * least) * sine * sine));
  }
  return sizes;
}

SignStage::SignStage(double from, int64_t degree, bool isLast) {
  // Made for smaller sizes, it would dip so near zero that noise could flip it.
  Reals sizes = getSizes(std::clamp(from, 0.06 / degree, 1 - 1e-7), degree);
  series = fitMinimax(sizes, Reals(sizes.size(), 1), degree, Parity::Odd);
  sizes.push_back(from);
  Interval image = Interval::around(evaluateSeries(series, sizes));
  // The next stage leaves room for noise at both ends.
  double margin = 0.01 * image.getWidth();
  least =
      (image.low - std::min(margin, 0.01 * image.low)) / (image.high + margin);
  for (double &coefficient : series)
    coefficient /= isLast ? 1 : image.high + margin;
}

/// The stages of least depth with which v sign(v) errs by at most `allowed`.
static SmallVector<Reals> findStages(double allowed, int64_t deepest) {
  Reals sizes = getSizes(0, 64);
  for (double size = allowed; size < 0.1; size *= 1.05)
    sizes.push_back(size);
  for (int64_t depth =
           std::clamp<double>(std::log2(0.28 / allowed), 4, kMaxDepth);
       depth < kMaxDepth; ++depth) {
    // Far below `least` the sign is wrong, but it is multiplied by little.
    for (double least = 2 * allowed; least < std::min(0.5, 64 * allowed);
         least *= 1.5) {
      SmallVector<Reals> stages;
      Reals signs = sizes;
      double reached = least;
      for (int64_t count = llvm::divideCeil(depth, deepest), left = depth;
           count; --count) {
        SignStage stage(reached, (1 << left / count) - 1, count == 1);
        left -= left / count, reached = stage.least;
        signs = evaluateSeries(stages.emplace_back(stage.series), signs);
      }
      for (auto [sign, size] : llvm::zip_equal(signs, sizes))
        sign = (sign - 1) * size;
      if (getLargest(signs) <= allowed)
        return stages;
    }
  }
  return {};
}

/// Half the jump of the slope at `corner`.
static double getWeight(const Problem &problem, double corner) {
  double step = std::min(0x1p-16, (1 - std::abs(corner)) / 2);
  Reals f = problem({corner - 2 * step, corner - step, corner, corner + step,
                     corner + 2 * step});
  return (4 * (f[1] + f[3]) - 6 * f[2] - f[0] - f[4]) / (4 * step);
}

void rotom::trySigns(const Problem &problem, Best &best) {
  if (problem.corners.size() > kMaxCorners)
    return;
  SmallVector<std::pair<double, double>> corners;
  double total = 0;
  for (double corner : problem.corners) {
    double weight = getWeight(problem, corner);
    if (std::abs(weight) > problem.allowed) {
      corners.push_back({corner, weight});
      total += std::abs(weight) * (1 + std::abs(corner));
    }
  }
  if (corners.empty())
    return;
  auto getRest = [&](ArrayRef<double> points) {
    Reals values = problem(points);
    for (auto [point, value] : llvm::zip_equal(points, values))
      for (auto [corner, weight] : corners)
        value -= weight * std::abs(point - corner);
    return values;
  };
  double share = 0.02;
  Reals rest =
      fitSeries(getRest, problem.landmarks, share * problem.allowed, 1);
  if (rest.empty())
    rest = fitSeries(getRest, problem.landmarks,
                     (share = 0.5) * problem.allowed, kMaxSeriesDegree);

  for (int64_t deepest = 4; deepest <= 6 && !rest.empty(); ++deepest) {
    SmallVector<Reals> stages =
        findStages((0.95 - share) * problem.allowed / total, deepest);
    if (stages.empty())
      continue;
    Candidate candidate(problem, "sign");
    Value input = candidate.getInput(), sum = candidate.series(input, rest);
    for (auto [corner, weight] : corners) {
      auto getFirstStage = [&, corner = corner](ArrayRef<double> points) {
        Reals shifted;
        for (double point : points)
          shifted.push_back((point - corner) / (1 + std::abs(corner)));
        return evaluateSeries(stages[0], shifted);
      };
      Value sign = candidate.series(
          input, std::abs(corner) < 0x1p-44
                     ? stages[0]
                     : interpolate(getFirstStage, stages[0].size() - 1));
      for (const Reals &stage : llvm::drop_begin(stages))
        sign = candidate.series(sign, stage);
      Value line = candidate.series(input, {-weight * corner, weight});
      sum = candidate.add(sum, candidate.multiply(line, sign));
    }
    best.offer(candidate, sum);
  }
}
