//===- Noise.cpp - The errors that given parameters cause -----------------===//

#include "fhelium/Dialect/FHE/Analysis/Noise.h"
#include "fhelium/Support/Modular.h"

using namespace mlir;
using namespace fhelium;
using namespace fhelium::fhe;

/// Errors are centred binomials of 21 pairs of bits.
static constexpr double kErrorVariance = 10.5;
/// In a slot, a product of two random polynomials has Laplace tails. They reach
/// the probability of 6 Gaussian sigmas at 14.2, so its variance counts for
/// more.
static constexpr double kHeavyTail = (14.2 / 6) * (14.2 / 6);
/// A result that no bound covers must stay this many bits below the modulus. An
/// overflow that lands there by chance is as rare.
static constexpr double kGuardBits = 24;

// The variances below are of a slot's real part, before division by the scale.

static double getFreshVariance(double degree) {
  return degree / 2 * (kErrorVariance + 1. / 6);
}

/// Dropping `primes` limbs errs by as many uniform roundings, in both parts.
static double getRoundingVariance(double degree, double primes) {
  return degree / 2 * primes / 12 * (1 + kHeavyTail * degree * 2 / 3);
}

static double getKeySwitchVariance(const Chain &chain, int64_t level) {
  double degree = chain.getDegree(), special = countBits(chain.p), digits = 0;
  for (ArrayRef<int64_t> digit : chain.getDigits(level))
    digits += digit.size() / 12. * std::exp2(2 * (countBits(digit) - special));
  return degree / 2 * degree * kHeavyTail * kErrorVariance * digits;
}

/// Real slots make the coefficients symmetric, so all of the error is real.
static double getEncodingVariance(double degree) { return degree / 12; }

NoiseModel::Error NoiseModel::getError(const Chain &chain, Place place,
                                       double weight) {
  auto [source, level, id] = place;
  double degree = chain.getDegree(), scale = id.getValue(chain), noise = 0;
  if (source == Source::Factor || source == Source::Scalar)
    scale = chain.getProductScale(level) / scale;
  switch (source) {
  case Source::Fresh:
    noise = getFreshVariance(degree);
    break;
  case Source::Rounding:
    noise = getRoundingVariance(degree, chain.p.size() + chain.levels[level]);
    break;
  case Source::KeySwitch:
    noise = getKeySwitchVariance(chain, level);
    break;
  case Source::Addend:
  case Source::Factor:
    noise = getEncodingVariance(degree);
    break;
  case Source::Scalar:
    return {0, weight / 2 / scale};
  }
  return {weight / scale * noise / scale, 0};
}

NoiseModel::Error NoiseModel::getError(const Chain &chain) const {
  Error total;
  for (auto [place, weight] : weights) {
    Error own = getError(chain, place, weight);
    total.variance += own.variance, total.bias += own.bias;
  }
  return total;
}

double NoiseModel::getNoiseShare(const Chain &chain) const {
  Error error = getError(chain);
  return 6 * std::sqrt(error.variance) + error.bias;
}

llvm::MapVector<Operation *, double>
NoiseModel::apportion(const Chain &chain) const {
  double deviation = std::sqrt(getError(chain).variance),
         total = getNoiseShare(chain);
  llvm::MapVector<Operation *, double> shares;
  for (auto [op, place, weight] : origins) {
    Error own = getError(chain, place, weight);
    if (op && deviation)
      shares[op] += (6 * own.variance / deviation + own.bias) / total;
  }
  return shares;
}

NoiseModel::Demands NoiseModel::getDemands(int64_t logDegree) const {
  double degree = std::exp2(logDegree);
  // Sources that the same scale divides form one bucket.
  SmallVector<double> rescaled(squares.size());
  Demands demands;
  // A long chain has more special primes.
  double dropped = std::max<int64_t>(2, getTopLevel() / 4);
  for (auto [place, weight] : weights) {
    auto [source, level, id] = place;
    if (source == Source::Factor)
      demands.encodings[{level, id.level}] +=
          weight * getEncodingVariance(degree);
    else if (source == Source::Scalar)
      demands.encodings[{level, id.level}] += weight * weight / 16;
    else if (!id.isProduct)
      // A key switch is meant to be no worse than a rounding.
      rescaled[id.level] +=
          weight * (source == Source::Fresh ? getFreshVariance(degree)
                    : source == Source::Addend
                        ? getEncodingVariance(degree)
                        : getRoundingVariance(degree, dropped));
  }
  double buckets = rescaled.size() + demands.encodings.size();
  auto toBits = [&](double variance) {
    // A level without noise of its own still needs some scale.
    return variance > 0 ? std::log2(6 * std::sqrt(variance * buckets)) : 0;
  };
  demands.scales = llvm::map_to_vector(rescaled, toBits);
  for (double &demand : llvm::make_second_range(demands.encodings))
    demand = toBits(demand);
  return demands;
}

double NoiseModel::getCoveringBits(const Result &result, bool generous) {
  double largest =
      generous ? result.headroom : std::min(result.headroom, 2 * result.bound);
  return std::log2(largest + result.allowed) + 2;
}

double NoiseModel::getGuardingBits(const Result &result) {
  return std::log2(result.observed + result.allowed) + 6 + kGuardBits;
}

PrecisionAttr NoiseModel::getPrecision(MLIRContext *context,
                                       const Result &result,
                                       const Chain &chain) const {
  ArrayRef<int64_t> primes = chain.getPrimes(result.level);
  double scale = std::log2(result.scale.getValue(chain));
  size_t limbs = 1;
  while (limbs < primes.size() &&
         countBits(primes.take_front(limbs)) - scale <
             getCoveringBits(result, /*generous=*/true))
    ++limbs;
  double room = countBits(primes.take_front(limbs)) - scale;

  // No coefficient exceeds the largest slot, so a covered result cannot wrap.
  double limit = std::exp2(room - 2);
  if (result.bound + result.allowed > limit) {
    if (room < getGuardingBits(result))
      return {};
    limit = std::exp2(room - kGuardBits);
  }
  return PrecisionAttr::get(
      context, result.allowed, getNoiseShare(chain) * result.getNoiseBudget(),
      std::fmin(result.bound, DBL_MAX), std::fmin(limit, DBL_MAX), limbs,
      result.approximation);
}
