//===- SeriesPlan.cpp - How a Chebyshev series is evaluated ---------------===//

#include "fhelium/Dialect/FHE/Analysis/SeriesPlan.h"
#include "fhelium/Support/Chebyshev.h"

using namespace mlir;
using namespace fhelium;
using namespace fhelium::fhe;

using Step = SeriesPlan::Step;

/// Word products for a term of a weighted sum, which reads two parts.
static constexpr double kTermProducts = 4;

static ArrayRef<double> trim(ArrayRef<double> series) {
  while (series.size() > 1 && series.back() == 0)
    series = series.drop_back();
  return series;
}

namespace {
class Planner {
public:
  Planner(ArrayRef<double> series, size_t babies) : babies(babies) {
    if (series.size() == 1)
      offset(append(Step::Scale, 0, 0, 0), series[0]);
    else
      finish(series, llvm::Log2_64_Ceil(series.size()));
    plan.depth = depths.back();
  }

  SeriesPlan plan;

private:
  size_t append(Step::Kind kind, size_t lhs, size_t rhs, double number = 0) {
    plan.steps.push_back({kind, lhs, rhs, number});
    depths.push_back(std::max(depths[lhs], depths[rhs]) +
                     (kind == Step::Multiply ||
                      (kind == Step::Scale && number != std::rint(number))));
    return plan.steps.size();
  }
  size_t offset(size_t value, double number) {
    return number ? append(Step::Offset, value, 0, number) : value;
  }
  void addTo(std::optional<size_t> &sum, size_t value) {
    sum = sum ? append(Step::Add, *sum, value) : value;
  }
  size_t getTerm(size_t k);
  /// Adds `series` to `sum` in at most `depth` levels, except for a constant,
  /// which it returns.
  double accumulate(ArrayRef<double> series, int64_t depth,
                    std::optional<size_t> &sum);
  /// A whole series of degree 1 or more, relinearised and rescaled.
  size_t finish(ArrayRef<double> series, int64_t depth);

  size_t babies;
  SmallVector<int64_t> depths{0};
  DenseMap<size_t, size_t> terms{{1, 0}};
  /// The products in the sum that is being built.
  int64_t products = 0;
};
} // namespace

/// T_(a + b) = 2 T_a T_b - T_(a - b). With a power of two for a, an even or an
/// odd series needs no other terms of the other kind.
size_t Planner::getTerm(size_t k) {
  if (terms.contains(k))
    return terms[k];
  size_t a = llvm::bit_floor(k - 1), b = k - a;
  size_t lhs = getTerm(a), rhs = getTerm(b);
  size_t twice = append(Step::Scale, append(Step::Multiply, lhs, rhs), 0, 2);
  size_t term = a == b ? offset(twice, -1)
                       : append(Step::Subtract, twice, getTerm(a - b));
  plan.work += getProductWork(1, 1);
  // The lower term is rescaled to the level of the higher.
  plan.work.divisions += 2 * (2 * b <= a);
  return terms[k] = term;
}

double Planner::accumulate(ArrayRef<double> series, int64_t depth,
                           std::optional<size_t> &sum) {
  auto addTerm = [&](size_t k, double coefficient) {
    addTo(sum, append(Step::Scale, getTerm(k), 0, coefficient));
    plan.work.products += kTermProducts;
  };
  size_t degree = series.size() - 1;
  if (!degree || (degree <= babies && llvm::Log2_64_Ceil(degree) < depth)) {
    for (size_t k = 1; k <= degree; ++k)
      if (series[k])
        addTerm(k, series[k]);
    return series[0];
  }
  size_t n = llvm::bit_floor(degree);
  Reals quotient{series[n]}, remainder = series.take_front(n).vec();
  for (size_t k = 1; n + k <= degree; ++k) {
    quotient.push_back(2 * series[n + k]);
    remainder[n - k] -= series[n + k];
  }
  if (n == degree) {
    addTerm(n, quotient[0]);
  } else {
    size_t factor = finish(quotient, depth - 1);
    addTo(sum, append(Step::Multiply, factor, getTerm(n)));
    ++products;
  }
  return accumulate(trim(remainder), depth, sum);
}

size_t Planner::finish(ArrayRef<double> series, int64_t depth) {
  int64_t outer = std::exchange(products, 0);
  std::optional<size_t> sum;
  double constant = accumulate(series, depth, sum);
  plan.work += getProductWork(products, products > 0);
  plan.work.divisions += products ? 0 : 2;
  products = outer;
  return offset(*sum, constant);
}

double SeriesPlan::estimateSeconds(const Work &work, ProfileAttr profile) {
  return fhe::estimateSeconds(
      work, Shape::getTypical(1 << 14, profile, /*depth=*/12));
}

SeriesPlan SeriesPlan::get(ArrayRef<double> series, ProfileAttr profile) {
  series = trim(series);
  SeriesPlan best = Planner(series, 1).plan;
  for (size_t babies = 2;
       babies < series.size() && babies * babies < 16 * series.size();
       babies *= 2) {
    for (size_t count : {babies, 2 * babies - 1}) {
      SeriesPlan plan = Planner(series, count).plan;
      if (estimateSeconds(plan.work, profile) <
          estimateSeconds(best.work, profile))
        best = std::move(plan);
    }
  }
  return best;
}
