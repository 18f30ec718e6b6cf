//===- Series.cpp - One minimax series ------------------------------------===//

#include "Candidate.h"

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rotom;

namespace {
/// A function as a line and a rest, which is even or odd if it can be. ReLU,
/// for one, is x / 2 and the even |x| / 2.
class Split {
public:
  Split(Sampler function, ArrayRef<double> landmarks, double negligible);

  /// The series of that degree, and its error.
  std::pair<Reals, double> fit(int64_t degree) const;

  Parity parity = Parity::None;

private:
  Sampler function;
  ArrayRef<double> landmarks;
  double offset = 0, slope = 0;
};
} // namespace

Split::Split(Sampler function, ArrayRef<double> landmarks, double negligible)
    : function(function), landmarks(landmarks) {
  Reals grid = makeGrid(256, landmarks), values = function(grid),
        ends = function({-1, 1});
  for (double &point : grid)
    point = -point;
  Reals mirrored = function(grid), odd, even;
  double middle = (ends[0] + ends[1]) / 2, rise = (ends[1] - ends[0]) / 2;
  for (auto [point, value, mirror] : llvm::zip_equal(grid, values, mirrored)) {
    odd.push_back((mirror - value) / 2 - rise * point);
    even.push_back((mirror + value) / 2 - middle);
  }
  if (getLargest(odd) <= negligible)
    parity = Parity::Even, slope = rise;
  else if (getLargest(even) <= negligible)
    parity = Parity::Odd, offset = middle;
}

std::pair<Reals, double> Split::fit(int64_t degree) const {
  Reals grid = makeGrid(16 * (degree + 4), landmarks);
  grid.erase(llvm::unique(grid), grid.end());
  // An odd series has no say at zero.
  double least = parity == Parity::Odd    ? 0.25 / (degree + 1)
                 : parity == Parity::Even ? 0
                                          : -1;
  llvm::erase_if(grid, [&](double point) { return point < least; });
  Reals values = function(grid);
  for (auto [point, value] : llvm::zip_equal(grid, values))
    value -= offset + slope * point;

  Reals series = fitMinimax(grid, values, degree, parity);
  for (auto [value, found] :
       llvm::zip_equal(values, evaluateSeries(series, grid)))
    value -= found;
  series[0] += offset, series[1] += slope;
  while (series.size() > 1 && series.back() == 0)
    series.pop_back();
  return {series, getLargest(values)};
}

Reals rotom::fitSeries(Sampler function, ArrayRef<double> landmarks,
                       double allowed, int64_t limit) {
  Split split(function, landmarks, allowed / 64);
  // The rest is for what the split neglects, and for a finer grid.
  allowed *= 0.94;
  double before = INFINITY;
  for (int64_t degree = 1; degree <= limit; degree = 2 * degree + 1) {
    auto [series, error] = split.fit(degree);
    if (!(error <= allowed)) {
      // Past the first degrees, an error that only halves will go on so.
      if (degree > 255 && error > before / 5 &&
          error * std::pow(double(degree) / limit, 2.5) > allowed)
        return {};
      before = error;
      continue;
    }
    // A lower degree at the same depth takes fewer products.
    for (int64_t step = (degree + 1) / 4, tries = 3, guess = degree;
         step && tries--; step /= 2) {
      auto [shorter, greater] = split.fit(guess - step);
      if (greater <= allowed)
        series = std::move(shorter), guess -= step;
    }
    return series;
  }
  return {};
}

void rotom::trySeries(const Problem &problem, Best &best) {
  // Its products grow with the root of the degree, and those of the other
  // methods with the logarithm.
  int64_t limit = !best.candidate
                      ? kMaxSeriesDegree
                      : (1 << std::min<int64_t>(best.candidate->depth, 10)) - 1;
  Reals series = fitSeries(problem, problem.landmarks, problem.allowed, limit);
  if (series.empty() || !(getLargest(series) < 1e100))
    return;
  Candidate candidate(problem, "series");
  best.offer(candidate, candidate.series(candidate.getInput(), series));
}
