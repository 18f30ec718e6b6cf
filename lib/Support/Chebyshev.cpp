//===- Chebyshev.cpp - Polynomials on the interval from -1 to 1 -----------===//

#include "fhelium/Support/Chebyshev.h"

using namespace mlir;
using namespace fhelium;
using llvm::numbers::pi;

LogicalResult
fhelium::verifySeries(ArrayRef<double> series,
                      function_ref<InFlightDiagnostic()> emitError) {
  if (series.empty() || series.size() > kMaxSeriesDegree + 1 ||
      !(getLargest(series) < 1e100))
    return emitError() << "needs 1 to " << kMaxSeriesDegree + 1
                       << " coefficients below 1e100";
  return success();
}

/// Clenshaw's recurrence, on enough points at a time to fill the vector units.
Reals fhelium::evaluateSeries(ArrayRef<double> series,
                              ArrayRef<double> points) {
  constexpr size_t kRun = 64;
  Reals values;
  for (size_t first = 0; first < points.size(); first += kRun) {
    ArrayRef<double> run = points.drop_front(first).take_front(kRun);
    std::array<double, kRun> x{}, near{}, far{};
    llvm::copy(run, x.begin());
    for (double coefficient : llvm::reverse(series.drop_front()))
      for (size_t i = 0; i < kRun; ++i)
        far[i] =
            std::exchange(near[i], 2 * x[i] * near[i] + (coefficient - far[i]));
    for (size_t i = 0; i < run.size(); ++i)
      values.push_back(x[i] * near[i] + (series[0] - far[i]));
  }
  return values;
}

Reals fhelium::interpolate(Sampler function, int64_t degree) {
  int64_t count = degree + 1;
  Reals cosines(4 * count), nodes, series;
  for (auto [step, cosine] : llvm::enumerate(cosines))
    cosine = std::cos(pi * step / (2 * count));
  for (int64_t j = 0; j < count; ++j)
    nodes.push_back(cosines[2 * j + 1]);
  Reals values = function(nodes);
  for (int64_t k = 0; k < count; ++k) {
    double sum = 0;
    for (int64_t j = 0, step = k; j < count; ++j) {
      sum += values[j] * cosines[step];
      step += 2 * k;
      step -= step >= 4 * count ? 4 * count : 0;
    }
    series.push_back(sum / count * (k ? 2 : 1));
  }
  return series;
}

Reals fhelium::makeGrid(int64_t intervals, ArrayRef<double> corners) {
  Reals grid(corners.begin(), corners.end());
  for (int64_t i = 0; i <= intervals; ++i)
    grid.push_back(std::sin(pi * (2 * i - intervals) / (2 * intervals)));
  // Eight points for each halving of the distance.
  for (double distance = 0x1p-5; distance > 0x1p-40; distance *= 0.917) {
    grid.insert(grid.end(), {distance - 1, 1 - distance});
    for (double corner : corners)
      grid.insert(grid.end(), {corner - distance, corner + distance});
  }
  llvm::erase_if(grid, [](double point) { return std::abs(point) > 1; });
  llvm::sort(grid);
  return grid;
}

double fhelium::getLargest(ArrayRef<double> values) {
  double largest = 0;
  for (double value : values)
    largest = std::isnan(value) ? INFINITY : std::max(largest, std::abs(value));
  return largest;
}

double fhelium::bisect(double from, double to,
                       function_ref<bool(double)> holds) {
  // Zero is where most functions break, and halving never quite gets there.
  if (from * to < 0)
    (holds(0) ? from : to) = 0;
  for (int step = 0; step < 64; ++step) {
    double middle = from / 2 + to / 2;
    (holds(middle) ? from : to) = middle;
  }
  return from;
}
