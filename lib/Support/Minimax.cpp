//===- Minimax.cpp - The polynomial of least greatest error ---------------===//
//
// The best polynomial with n coefficients has an error that reaches its largest
// size at n + 1 points, with alternating signs. Remez's exchange guesses those
// points, levels the error on them, and moves them to the peaks that it finds.
// In barycentric form a round takes quadratic time, and stays accurate at
// degrees in the thousands.
//
// An even polynomial is one in y = x^2, and an odd one is x times that.
//
//===----------------------------------------------------------------------===//

#include "fhelium/Support/Chebyshev.h"

using namespace mlir;
using namespace fhelium;

static constexpr int kRounds = 24;
/// The exchange stops once no peak is further than this above the level.
static constexpr double kLevelEnough = 1.002;

namespace {
/// The polynomial through `values` at `nodes`.
struct Interpolant {
  explicit Interpolant(Reals points);
  Reals operator()(ArrayRef<double> points) const;

  Reals nodes, weights, values;
};
} // namespace

Interpolant::Interpolant(Reals points) : nodes(std::move(points)) {
  // The products would overflow, so their exponents are kept apart.
  SmallVector<int> exponents;
  for (double node : nodes) {
    double product = 1;
    int total = 0, exponent;
    for (auto [index, other] : llvm::enumerate(nodes)) {
      product *= node == other ? 1 : node - other;
      if (index % 8 == 7 || index + 1 == nodes.size())
        product = std::frexp(product, &exponent), total += exponent;
    }
    weights.push_back(1 / product);
    exponents.push_back(total);
  }
  int least = *llvm::min_element(exponents);
  for (auto [weight, exponent] : llvm::zip_equal(weights, exponents))
    weight = std::ldexp(weight, least - exponent);
}

Reals Interpolant::operator()(ArrayRef<double> points) const {
  Reals sums(points.size()), totals(points.size());
  for (size_t k = 0; k < nodes.size(); ++k) {
    double node = nodes[k], weight = weights[k], value = values[k];
    for (size_t i = 0; i < points.size(); ++i) {
      // At the node itself, its term drowns all others.
      double term = weight / (points[i] - node + 1e-100);
      sums[i] += term * value, totals[i] += term;
    }
  }
  for (auto [sum, total] : llvm::zip_equal(sums, totals))
    sum /= total;
  return sums;
}

/// `count` peaks of alternating sign, the largest among them; or fewer.
static SmallVector<size_t> findPeaks(ArrayRef<double> errors, size_t count) {
  SmallVector<size_t> peaks;
  for (auto [i, error] : llvm::enumerate(errors)) {
    if (peaks.empty() || (error > 0) != (errors[peaks.back()] > 0))
      peaks.push_back(i);
    else if (std::abs(error) > std::abs(errors[peaks.back()]))
      peaks.back() = i;
  }
  auto isLower = [&](size_t a, size_t b) {
    return std::abs(errors[a]) < std::abs(errors[b]);
  };
  while (peaks.size() > count) {
    auto *lowest = llvm::min_element(peaks, isLower);
    if (lowest == peaks.begin() || lowest + 1 == peaks.end() ||
        peaks.size() == count + 1)
      peaks.erase(isLower(peaks.front(), peaks.back()) ? peaks.begin()
                                                       : peaks.end() - 1);
    else if (isLower(lowest[-1], lowest[1]))
      peaks.erase(lowest - 1, lowest + 1);
    else
      peaks.erase(lowest, lowest + 2);
  }
  return peaks;
}

Reals fhelium::fitMinimax(ArrayRef<double> points, ArrayRef<double> values,
                          int64_t degree, Parity parity) {
  bool isOdd = parity == Parity::Odd;
  auto toVariable = [&](ArrayRef<double> xs) {
    Reals ys = xs.vec();
    for (double &y : ys)
      y *= parity == Parity::None ? 1 : y;
    return ys;
  };
  Reals ys = toVariable(points);
  size_t count = (parity == Parity::None ? degree : (degree - isOdd) / 2) + 2;

  // The first guess is a little lopsided, or a symmetric error would level at
  // 0.
  SmallVector<size_t> peaks;
  for (size_t k = 0; k < count; ++k) {
    double share = (1 - std::cos(llvm::numbers::pi * k / (count - 0.7))) / 2;
    size_t i =
        llvm::lower_bound(ys, ys.front() + share * (ys.back() - ys.front())) -
        ys.begin();
    peaks.push_back(
        std::min(std::max(i, k ? peaks.back() + 1 : 0), ys.size() - count + k));
  }

  std::optional<Interpolant> best;
  double leastError = INFINITY;
  auto getFactor = [&](size_t i) { return isOdd ? points[i] : 1; };
  for (int round = 0; round < kRounds && peaks.size() == count; ++round) {
    Reals nodes;
    for (size_t i : peaks)
      nodes.push_back(ys[i]);
    Interpolant guess(std::move(nodes));
    // The level at which the term of the highest degree vanishes.
    double sum = 0, total = 0;
    for (auto [i, weight] : llvm::zip_equal(peaks, guess.weights))
      sum += weight * values[i] / getFactor(i),
          total += std::abs(weight) / getFactor(i);
    double level = sum / total;
    for (auto [i, weight] : llvm::zip_equal(peaks, guess.weights))
      guess.values.push_back((values[i] - std::copysign(1., weight) * level) /
                             getFactor(i));

    Reals errors = guess(ys);
    for (auto [i, error] : llvm::enumerate(errors))
      error = values[i] - error * getFactor(i);
    double error = getLargest(errors);
    if (!best || error < leastError)
      best = std::move(guess), leastError = error;
    if (error <= kLevelEnough * std::abs(level) + 0x1p-48 * getLargest(values))
      break;
    peaks = findPeaks(errors, count);
  }

  Reals series = interpolate(
      [&](ArrayRef<double> xs) {
        Reals found = (*best)(toVariable(xs));
        for (auto [value, x] : llvm::zip_equal(found, xs))
          value *= isOdd ? x : 1;
        return found;
      },
      degree);
  for (size_t k = !isOdd; parity != Parity::None && k < series.size(); k += 2)
    series[k] = 0;
  return series;
}
