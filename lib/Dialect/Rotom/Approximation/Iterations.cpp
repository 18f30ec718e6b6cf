//===- Iterations.cpp - Reciprocals and roots over a wide range -----------===//

#include "Candidate.h"

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rotom;

double rotom::findPower(const Problem &problem) {
  Interval domain = problem.domain;
  if (domain.low < 0 && domain.high > 0)
    return 0;
  Reals points = domain.unscale(makeGrid(16)),
        values = problem.function(points);
  size_t far = domain.low < 0 ? 0 : points.size() - 1;
  for (double power : {-1., -0.5, 0.5})
    if (values[far] &&
        llvm::all_of_zip(points, values, [&](double point, double value) {
          return std::abs(values[far] * std::pow(point / points[far], power) -
                          value) <= 1e-12 * std::abs(value);
        }))
      return power;
  return 0;
}

/// Goldschmidt's product, in the form that has the least relative error. For a
/// pole z and n a power of two, (1 - T_n(u) / T_n(z)) / (z - u) is the product
/// of 2 (T_k(z) + T_k(u)) over k = 1, 2, 4, ..., n / 2, divided by T_n(z).
static void tryReciprocal(const Problem &problem, Best &best) {
  double pole =
      -(problem.domain.low + problem.domain.high) / problem.domain.getWidth();
  double largest = getLargest(problem({-1, 1})), factor = problem(0)[0];
  Candidate candidate(problem, "iteration");
  Value term = candidate.getInput(), product;
  for (int64_t depth = 0; depth < kMaxDepth; ++depth) {
    double next = 2 * pole * pole - 1;
    factor *= 2 * pole / next;
    Value own = candidate.series(term, {factor * pole, factor});
    product = product ? candidate.multiply(product, own) : own;
    if (largest / next < 0.95 * problem.allowed)
      return (void)best.offer(candidate, product);
    term = candidate.series(term, {0, 0, 1});
    pole = next, factor = 1;
  }
}

/// With x scaled to at most 1, y is its reciprocal root once y sqrt(x) is 1. So
/// the stages of the sign function serve: a first one of any odd degree gives
/// y, and each cubic one is a step of Newton's, y (a - b x y^2).
static bool tryRoot(const Problem &problem, double power, int64_t degree,
                    int64_t steps, Best &best) {
  Interval domain{problem.domain.low / problem.domain.high, 1};
  double factor = problem(1)[0], center = (1 + domain.low) / 2,
         radius = domain.getWidth() / 2;
  // A root that is near zero needs little of its reciprocal.
  double least =
      std::max(std::sqrt(domain.low),
               power > 0 ? 4 * problem.allowed / std::abs(factor) : 0);
  SignStage first(least, 2 * degree + 1, /*isLast=*/false);
  auto getGuess = [&](ArrayRef<double> points) {
    Reals roots = domain.unscale(points);
    for (double &root : roots)
      root = std::sqrt(root);
    Reals values = evaluateSeries(first.series, roots);
    for (auto [value, root] : llvm::zip_equal(values, roots))
      value /= root;
    return values;
  };
  Candidate candidate(problem, "iteration");
  auto getX = [&](double times) {
    return candidate.series(candidate.getInput(),
                            {times * center, times * radius});
  };
  Value y =
      candidate.series(candidate.getInput(), interpolate(getGuess, degree));
  least = first.least;
  while (steps--) {
    SignStage stage(least, 3, /*isLast=*/!steps);
    least = stage.least;
    double scale = steps ? 1 : factor;
    double a = scale * (stage.series[1] - 3 * stage.series[3]),
           b = scale * 4 * stage.series[3];
    // The last step of a root gives x y in its place.
    bool givesRoot = !steps && power > 0;
    Value scaled = candidate.multiply(getX(b), y);
    Value square =
        candidate.multiply(givesRoot ? candidate.multiply(getX(1), y) : y, y);
    y = candidate.add(givesRoot ? candidate.multiply(getX(a), y)
                                : candidate.series(y, {0, a}),
                      candidate.multiply(scaled, square));
  }
  return best.offer(candidate, y);
}

void rotom::tryIterations(const Problem &problem, Best &best) {
  double power = findPower(problem);
  if (power == -1)
    return tryReciprocal(problem, best);
  if (!power || problem.domain.low < 0)
    return;
  for (int64_t degree : {7, 31, 63})
    for (int64_t steps = 1; 2 * steps < kMaxDepth &&
                            !tryRoot(problem, power, degree, steps, best);)
      ++steps;
}
