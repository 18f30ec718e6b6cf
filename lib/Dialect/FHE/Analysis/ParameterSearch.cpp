//===- ParameterSearch.cpp - The fastest parameters that suffice ----------===//
//
// The noise model says what scale each level needs. The search adds 0, 1, 2,
// ... spare bits to all of them, builds the chain, tries every way to switch
// keys that security allows, and checks each outcome against the full model.
//
//===----------------------------------------------------------------------===//

#include "fhelium/Dialect/FHE/Analysis/ParameterSearch.h"
#include "fhelium/Support/Modular.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace fhelium;
using namespace fhelium::fhe;

/// Past this many spare bits, the noise is below what a double resolves.
static constexpr int kMaxSpareBits = 30;
/// The most bits that one prime is asked for, so that it stays below 2^50.
static constexpr double kFullPrimeBits = kMaxPrimeBits - 0.01;
/// Where two primes cannot cover a bound anyway, and their last bits cost time,
/// a result gets only these beyond the least that guards it.
static constexpr double kSpareGuardBits = 10;
/// Enough for a wider base prime, and not for one more.
static constexpr double kGenerousSlack = 1.04;

namespace {
/// Hands out distinct NTT primes.
class PrimePool {
public:
  PrimePool(int64_t logDegree, DenseMap<int64_t, bool> &primality)
      : degree(int64_t(1) << logDegree), primality(primality) {}

  void exclude(ArrayRef<int64_t> primes) {
    for (int64_t prime : primes)
      used.insert(prime / (2 * degree));
  }

  /// The nearest unused prime at least, or else at most, 2^`bits`; 0 if none.
  int64_t take(double bits, bool atLeast) {
    int64_t step = 2 * degree;
    int64_t prime =
        (int64_t(std::exp2(std::max(bits, 1.))) - 1) / step * step + 1;
    for (prime += atLeast ? step : 0; prime > step && !(prime >> kMaxPrimeBits);
         prime += atLeast ? step : -step) {
      // All candidates agree in their low bits, which would spoil a hash.
      auto [known, isNew] = primality.try_emplace(prime / step);
      if (isNew)
        known->second = isNttPrime(prime, degree);
      if (known->second && used.insert(prime / step).second)
        return prime;
    }
    return 0;
  }

  /// Appends as few equal primes as make up `bits`. Returns how many, or 0.
  int64_t takeGroup(double bits, bool atLeast, SmallVectorImpl<int64_t> &to) {
    double count = std::max(
        1., std::ceil(bits / (atLeast ? kFullPrimeBits : kMaxPrimeBits)));
    if (!(to.size() + count < kMaxPrimes))
      return 0;
    for (int i = 0; i < count; ++i)
      if (!to.emplace_back(take(bits / count, atLeast)))
        return 0;
    return count;
  }

private:
  int64_t degree;
  DenseMap<int64_t, bool> &primality;
  DenseSet<int64_t> used;
};

/// log2 of the scales to aim for.
struct Aim {
  SmallVector<double> scales, products;
};

class Search {
public:
  Search(MLIRContext *context, const NoiseModel &noise, const ProgramCost &cost,
         int64_t logDegree, const Constraints &constraints)
      : context(context), noise(noise), cost(cost), logDegree(logDegree),
        constraints(constraints), demands(noise.getDemands(logDegree)),
        secureBits(constraints.insecure ? kMaxPrimes * kMaxPrimeBits
                                        : getSecureBits(logDegree)) {}

  std::optional<Chain> run(bool generous, std::string &reason);

private:
  Aim getAim(double spareBits) const;
  std::optional<Chain> buildChain(const Aim &aim);
  std::optional<Chain> buildFixedChain();
  void fitScales(Chain &chain, const Aim &aim) const;
  void trySpecialPrimes(Chain chain);
  void tryDigits(Chain &chain);
  void consider(const Chain &chain);

  MLIRContext *context;
  const NoiseModel &noise;
  const ProgramCost &cost;
  int64_t logDegree;
  const Constraints &constraints;
  NoiseModel::Demands demands;
  int secureBits;
  DenseMap<int64_t, bool> primality;

  bool isGenerous;
  std::optional<Chain> best;
  double bestPrice = INFINITY, bestSeconds = INFINITY, bestShare = INFINITY;
  /// Among the chains that failed, the least noise share.
  double leastShare = INFINITY;
};
} // namespace

Aim Search::getAim(double spareBits) const {
  // Below this size, NTT primes are few and far apart.
  double smallestPrime = logDegree + 7;
  Aim aim{demands.scales, SmallVector<double>(demands.scales.size())};
  for (double &scale : aim.scales)
    scale += spareBits;
  // Each round halves what is still to be added.
  for (int round = 0; round < 24; ++round) {
    for (size_t level = 1; level < aim.scales.size(); ++level)
      aim.products[level] = aim.scales[level - 1] + smallestPrime;
    for (auto [place, bits] : demands.encodings)
      aim.products[place.first] =
          std::max(aim.products[place.first],
                   aim.scales[place.second] + bits + spareBits);
    for (size_t level = 1; level < aim.scales.size(); ++level) {
      if (!noise.multipliesSecrets(level))
        continue;
      aim.scales[level] = std::max(aim.scales[level], aim.products[level] / 2);
      aim.products[level] = 2 * aim.scales[level];
    }
  }
  return aim;
}

std::optional<Chain> Search::buildChain(const Aim &aim) {
  // Upwards, the square root damps the gap between a prime and its aim.
  PrimePool pool(logDegree, primality);
  Chain chain{logDegree, {}, {}, {0}, {}, {std::exp2(aim.scales[0])}};
  for (size_t level = 1; level < aim.scales.size(); ++level) {
    double bits = aim.products[level] - std::log2(chain.scales.back());
    if (!chain.levels.emplace_back(pool.takeGroup(bits, true, chain.q)))
      return std::nullopt;
    chain.scales.push_back(noise.multipliesSecrets(level)
                               ? std::sqrt(chain.getProductScale(level))
                               : std::exp2(aim.scales[level]));
  }

  // The base covers the sound bound if two primes can; else it guards.
  double baseBits = logDegree + 7;
  for (const NoiseModel::Result &result : noise.getResults()) {
    double used = std::log2(result.scale.getValue(chain)) -
                  countBits(chain.getPrimes(result.level));
    double least = used + NoiseModel::getGuardingBits(result);
    double guarded = std::max(2 * kFullPrimeBits, least);
    double covered = used + NoiseModel::getCoveringBits(result, isGenerous);
    if (covered > guarded && !isGenerous)
      guarded =
          std::min(guarded, std::max(least + kSpareGuardBits, kFullPrimeBits));
    baseBits = std::max(baseBits, std::min(covered, guarded));
  }
  SmallVector<int64_t> base;
  if (!(chain.levels[0] = pool.takeGroup(baseBits, true, base)))
    return std::nullopt;
  chain.q.insert(chain.q.begin(), base.begin(), base.end());
  return chain;
}

std::optional<Chain> Search::buildFixedChain() {
  PrimePool pool(logDegree, primality);
  Chain chain{logDegree, {}, {}, {}, {}, {}};
  for (int64_t bits : constraints.qBits)
    if (!chain.levels.emplace_back(pool.takeGroup(bits, false, chain.q)))
      return std::nullopt;
  return chain;
}

/// In a fixed chain the primes decide every product's scale. What is free is
/// the scale at the bottom, and how a product's bits divide between its
/// factors.
void Search::fitScales(Chain &chain, const Aim &aim) const {
  int64_t lowest = chain.getTopLevel();
  for (const NoiseModel::Result &result : noise.getResults())
    lowest = std::min(lowest, result.scale.level);
  chain.scales.assign(lowest + 1, std::exp2(aim.scales[lowest]));
  for (int64_t level = lowest + 1; level <= chain.getTopLevel(); ++level) {
    double product = std::log2(chain.getProductScale(level));
    chain.scales.push_back(
        noise.multipliesSecrets(level)
            ? std::sqrt(chain.getProductScale(level))
            : std::exp2(aim.scales[level] +
                        (product - aim.products[level]) / 2));
  }
}

void Search::consider(const Chain &chain) {
  // Bits that cost no time go to precision, although they make the keys larger.
  double seconds = cost.estimateSeconds(chain),
         price = cost.estimatePrice(chain);
  bool isAsFast = std::abs(seconds / bestSeconds - 1) < 1e-9;
  if (!isAsFast && price >= bestPrice)
    return;
  double share = noise.getNoiseShare(chain);
  leastShare = std::fmin(leastShare, share);
  if (share <= 1 && (!isAsFast || share < bestShare)) {
    best = chain, bestSeconds = seconds, bestShare = share;
    bestPrice = std::min(bestPrice, price);
  }
}

/// Tries each way to cut Q that fills digits, from the base up, to one size.
void Search::tryDigits(Chain &chain) {
  // A digit far above P would drown any message.
  double limit = countBits(chain.p) + kMaxPrimeBits / 2;
  auto bits =
      llvm::map_to_vector(chain.q, [](int64_t q) { return std::log2(q); });
  for (int attempt = 0; attempt < 8; ++attempt) {
    chain.digits.clear();
    double filled = INFINITY, largest = 0;
    for (double size : bits) {
      if (filled + size > limit) {
        chain.digits.push_back(0);
        filled = 0;
      }
      ++chain.digits.back();
      largest = std::max(largest, filled += size);
    }
    consider(chain);
    if (largest > limit || largest < countBits(chain.p) - 6)
      return;
    limit = largest - 0.5;
  }
}

void Search::trySpecialPrimes(Chain chain) {
  if (!cost.switchesKeys() && constraints.pBits.empty())
    return consider(chain);
  int room = secureBits - countWholeBits(chain.q);
  auto tryBits = [&](ArrayRef<double> sizes) {
    PrimePool pool(logDegree, primality);
    pool.exclude(chain.q);
    chain.p.clear();
    for (double bits : sizes)
      if (!pool.takeGroup(bits, false, chain.p))
        return;
    if (countWholeBits(chain.p) <= room &&
        chain.q.size() + chain.p.size() <= kMaxPrimes)
      tryDigits(chain);
  };
  if (!constraints.pBits.empty())
    return tryBits(SmallVector<double>(constraints.pBits));
  for (int count = 1; count <= int(chain.q.size()) + 1; ++count) {
    for (int most : {kNarrowPrimeBits, kMaxPrimeBits}) {
      SmallVector<double> sizes;
      for (int i = 0; i < count; ++i)
        sizes.push_back(std::min((room + i) / count, most));
      tryBits(sizes);
      if (room <= count * kNarrowPrimeBits)
        return;
    }
  }
}

std::optional<Chain> Search::run(bool generous, std::string &reason) {
  isGenerous = generous;
  best.reset();
  bestPrice = bestSeconds = bestShare = leastShare = INFINITY;
  std::optional<Chain> fixed;
  if (!constraints.qBits.empty() && !(fixed = buildFixedChain())) {
    reason = "q_bits asks for primes that are too small, or too many, for this "
             "ring; use more bits for each, or fewer levels";
    return std::nullopt;
  }
  PrimePool pool(logDegree, primality);
  SmallVector<int64_t> special;
  if (!llvm::all_of(constraints.pBits, [&](int64_t bits) {
        return pool.takeGroup(bits, false, special);
      })) {
    reason =
        "p_bits asks for primes that are too small, or too many, for this ring";
    return std::nullopt;
  }
  double leastBits = INFINITY;
  bool holdsResults = false;
  for (int spare = fixed ? -2 : 0; spare <= kMaxSpareBits; ++spare) {
    Aim aim = getAim(spare);
    std::optional<Chain> chain = fixed ? fixed : buildChain(aim);
    if (!chain)
      break;
    if (fixed)
      fitScales(*chain, aim);
    leastBits = std::fmin(leastBits, countWholeBits(chain->q));
    if (countWholeBits(chain->q) > secureBits ||
        !llvm::all_of(chain->scales,
                      [](double s) { return std::isnormal(s); }) ||
        !llvm::all_of(noise.getResults(), [&](const NoiseModel::Result &r) {
          return bool(noise.getPrecision(context, r, *chain));
        }))
      break;
    // Results stay usable: their scale keeps near the size of a level's primes.
    if (best && fixed && constraints.qBits.size() > 1 &&
        std::log2(chain->scales[0]) > constraints.qBits.back() + 0.5)
      break;
    // In a long chain, a few more limbs may pay for more special primes.
    if (best && chain->q.size() > best->q.size() + best->q.size() / 16)
      break;
    holdsResults = true;
    trySpecialPrimes(*chain);
  }

  if (std::isinf(leastBits))
    reason = "the chain would need too many primes; raise the tolerance or "
             "make the program shallower";
  else if (leastBits > secureBits || (holdsResults && std::isinf(leastShare)))
    reason =
        llvm::formatv("the chain has {0} bits and needs special primes too, "
                      "but 128-bit security allows {1} in all at log_n = "
                      "{2}; use a larger ring, a looser tolerance or fewer "
                      "levels",
                      int(std::ceil(leastBits)), secureBits, logDegree);
  else if (!holdsResults)
    reason = "a result could overflow the primes that are left for it; widen "
             "the base in q_bits, add a level, or narrow the inputs' ranges";
  else
    reason = "the noise would be " + formatBriefly(leastShare) +
             " times what the tolerance allows; use larger primes, a larger "
             "ring or a looser tolerance";
  return best;
}

SmallVector<int64_t> fhe::getFixedPrimes(int64_t logDegree,
                                         ArrayRef<int64_t> bits) {
  DenseMap<int64_t, bool> primality;
  PrimePool pool(logDegree, primality);
  SmallVector<int64_t> primes;
  for (int64_t size : bits)
    if (!pool.takeGroup(size, false, primes))
      return {};
  return primes;
}

std::optional<Chain>
fhe::searchParameters(MLIRContext *context, const NoiseModel &noise,
                      const ProgramCost &cost, int64_t logDegree,
                      const Constraints &constraints, std::string &reason) {
  // Room for every weight to double is kept only where it costs little time.
  Search search(context, noise, cost, logDegree, constraints);
  std::optional<Chain> generous = search.run(/*generous=*/true, reason);
  std::optional<Chain> tight = search.run(/*generous=*/false, reason);
  if (generous && (!tight || cost.estimateSeconds(*generous) <=
                                 kGenerousSlack * cost.estimateSeconds(*tight)))
    return generous;
  return tight;
}
