//===- Cost.cpp - Estimated time of CKKS operations -----------------------===//

#include "fhelium/Dialect/FHE/Analysis/Cost.h"
#include "fhelium/Support/Modular.h"

using namespace mlir;
using namespace fhelium;
using namespace fhelium::fhe;

/// The cost profile: nanoseconds per word, for the AVX2 kernels on Zen 3.
namespace profile {
constexpr double kNttStage = 0.19; // One of the log N stages of an NTT.
constexpr double kTerm = 0.18;     // One product in a sum.
constexpr double kSum = 0.3;       // Reducing and storing a sum.
constexpr double kStream = 0.3;    // Reading a key or a plaintext from memory.
constexpr double kWidePenalty = 0.06; // Extra share of time for a wide prime.
} // namespace profile

Work &Work::add(const Work &other, double times) {
  for (double Work::*field :
       {&Work::decompositions, &Work::keyProducts, &Work::specialDrops,
        &Work::divisions, &Work::products, &Work::wideProducts,
        &Work::plainWords, &Work::keys})
    this->*field += times * other.*field;
  return *this;
}

Shape Shape::get(const Chain &chain, int64_t level) {
  ArrayRef<int64_t> primes = chain.getPrimes(level);
  double wide =
      llvm::count_if(primes, isWide) + llvm::count_if(chain.p, isWide);
  return {chain.logDegree,
          int64_t(primes.size()),
          int64_t(chain.p.size()),
          llvm::map_to_vector(
              chain.getDigits(level),
              [](ArrayRef<int64_t> digit) -> int64_t { return digit.size(); }),
          countWholeBits(primes) + countWholeBits(chain.p),
          wide / (primes.size() + chain.p.size())};
}

Shape Shape::getTypical(int64_t slots) {
  int64_t logDegree =
      std::max<int64_t>(llvm::Log2_64(2 * slots), kMinSecureLogDegree);
  return {logDegree, 4, 2, {2, 2}, 6 * 35, 0};
}

double fhe::estimateSeconds(const Work &work, const Shape &shape) {
  using namespace profile;
  double q = shape.limbs, p = shape.specialLimbs, digits = shape.digits.size();
  double degree = int64_t(1) << shape.logDegree;
  double ntt = kNttStage * shape.logDegree;

  double decomposition = q * ntt;
  for (int64_t size : shape.digits)
    decomposition += (q + p - size) * (size * kTerm + kSum + ntt);
  double arithmetic = work.decompositions * decomposition +
                      work.keyProducts * 2 * (q + p) * (digits * kTerm + kSum) +
                      work.specialDrops * p * (ntt + q * kTerm) +
                      work.divisions * q * (ntt + kTerm + 2 * kSum) +
                      (work.products * q + work.wideProducts * (q + p)) * kTerm;
  double words = work.keyProducts * 2 * digits * (q + p) * degree +
                 work.plainWords * (q + (work.wideProducts ? p : 0));
  return 1e-9 * (arithmetic * degree * (1 + kWidePenalty * shape.wideShare) +
                 words * kStream);
}

double fhe::estimatePrice(const Work &work, const Shape &shape) {
  // A link of 100 Mbit/s, and keys that serve 250 requests.
  constexpr double kSecondsPerKeyBit = 1e-8 / 250;
  return estimateSeconds(work, shape) + kSecondsPerKeyBit * work.keys *
                                            shape.digits.size() *
                                            (shape.bits << shape.logDegree);
}

SmallVector<int64_t> fhe::getRotateSumRounds(int64_t count) {
  // Three hoisted rotations cost less than two separate ones; seven cost about
  // as much as two rounds, and need more keys.
  SmallVector<int64_t> rounds;
  for (; count > 1; count /= rounds.back())
    rounds.push_back(std::min<int64_t>(count, 4));
  return rounds;
}

Work fhe::getRotateSumWork(int64_t count) {
  Work work;
  for (int64_t size : getRotateSumRounds(count)) {
    // Between rounds, only the second part leaves QP.
    work.specialDrops = work.divisions = work.decompositions++;
    work.keys = work.keyProducts += size - 1;
  }
  return work;
}

SmallVector<std::pair<int64_t, int64_t>>
fhe::getGiantSteps(ArrayRef<Diagonal> diagonals, int64_t baby) {
  DenseSet<std::pair<int64_t, int64_t>> distinct;
  for (Diagonal diagonal : diagonals)
    distinct.insert({diagonal.target, diagonal.shift / baby * baby});
  auto steps = llvm::to_vector(distinct);
  llvm::sort(steps);
  for (size_t i = steps.size(); i-- > 1;)
    if (steps[i].first == steps[i - 1].first)
      steps[i].second -= steps[i - 1].second;
  return steps;
}

/// The non-zero rotations of a transform, which each need a key.
static DenseSet<int64_t> getKeySteps(ArrayRef<Diagonal> diagonals,
                                     int64_t baby) {
  DenseSet<int64_t> steps;
  for (Diagonal diagonal : diagonals)
    steps.insert(diagonal.shift % baby);
  steps.insert_range(llvm::make_second_range(getGiantSteps(diagonals, baby)));
  steps.erase(0);
  return steps;
}

Work fhe::getTransformWork(ArrayRef<Diagonal> diagonals, int64_t baby,
                           int64_t period) {
  DenseSet<int64_t> sources, targets;
  DenseSet<std::pair<int64_t, int64_t>> babies, giants;
  for (Diagonal diagonal : diagonals) {
    int64_t step = diagonal.shift % baby;
    if (step) {
      sources.insert(diagonal.source);
      babies.insert({diagonal.source, step});
    }
    if (diagonal.shift != step) {
      targets.insert(diagonal.target);
      giants.insert({diagonal.target, diagonal.shift - step});
    }
  }
  Work work;
  work.keys = getKeySteps(diagonals, baby).size();
  work.decompositions = sources.size() + giants.size();
  work.keyProducts = babies.size() + giants.size();
  // Only the first giant step of each target can start from Q.
  work.specialDrops = work.divisions =
      giants.size() - (babies.empty() ? targets.size() : 0);
  (babies.empty() ? work.products : work.wideProducts) = 2 * diagonals.size();
  work.plainWords = 2 * period * diagonals.size();
  return work;
}

static int64_t getPeriod(Value plain) {
  return plain ? cast<ShapedType>(plain.getType()).getDimSize(1) : 0;
}

ProgramCost::ProgramCost(Block &block) {
  // Values that are still over QP, and values that have been decomposed.
  DenseSet<Value> extended, decomposed;
  auto at = [&](Value value) -> Work & {
    size_t level = *getCiphertextType(value).getLevel();
    levels.resize(std::max(levels.size(), level + 1));
    return levels[level];
  };
  auto lowerToQ = [&](Value value, bool divides) {
    if (!isCiphertext(value) || !extended.erase(value))
      return;
    int64_t polynomials = 2 * getCiphertextType(value).getCount();
    at(value).specialDrops += polynomials;
    at(value).divisions += divides ? polynomials : 0;
  };

  DenseMap<Value, int64_t> depths;
  // The highest level of each key, by its step. Step 0 relinearises.
  DenseMap<int64_t, int64_t> keyLevels;
  for (Operation &op : block) {
    if (!isa_and_nonnull<FHEDialect>(op.getDialect()) &&
        &op != block.getTerminator())
      continue;
    if (isa<MulOp, MulPlainOp, RotateOp, RotateSumOp, LinearTransformOp,
            RescaleOp>(op) ||
        &op == block.getTerminator())
      for (Value operand : op.getOperands())
        lowerToQ(operand, /*divides=*/!isa<RescaleOp>(op));
    if (op.getNumOperands() == 0 || op.getNumResults() == 0 ||
        !isCiphertext(op.getResult(0)))
      continue;

    Value input = op.getOperand(0), result = op.getResult(0);
    int64_t count = getCiphertextType(result).getCount();
    Work each, whole;
    auto useKey = [&](int64_t step) {
      keyLevels[step] =
          std::max(keyLevels[step], *getCiphertextType(input).getLevel());
    };
    if (auto transform = dyn_cast<LinearTransformOp>(op)) {
      int64_t period = getPeriod(transform.getCoefficients());
      whole = getTransformWork(transform.getDiagonals(), transform.getBaby(),
                               period);
      llvm::for_each(getKeySteps(transform.getDiagonals(), transform.getBaby()),
                     useKey);
      publicProducts += period ? transform.getShifts().size() : 0;
    } else if (auto sum = dyn_cast<RotateSumOp>(op)) {
      each = getRotateSumWork(sum.getCount());
      int64_t step = sum.getStep();
      for (int64_t size : getRotateSumRounds(sum.getCount())) {
        for (int64_t i = 1; i < size; ++i)
          useKey(i * step);
        step *= size;
      }
    } else if (auto rotate = dyn_cast<RotateOp>(op)) {
      each.keyProducts = rotate.getLeftStep() != 0;
      each.decompositions = each.keyProducts && decomposed.insert(input).second;
      if (each.keyProducts)
        useKey(rotate.getLeftStep());
    } else if (isa<RelinearizeOp>(op)) {
      each.decompositions = each.keyProducts = 1;
      useKey(0);
    } else if (isa<RescaleOp>(op)) {
      each.divisions = 2;
    } else if (isa<MulOp>(op)) {
      each.products = 8;
      secretProducts += count;
    } else if (!isa<DropOp>(op)) {
      each.products = 2;
      if (isa<AddPlainOp, MulPlainOp>(op))
        each.plainWords = 2 * getPeriod(op.getOperand(1));
      publicProducts += isa<MulPlainOp>(op) ? count : 0;
    }
    whole.add(each, count).keys = 0;
    at(input) += whole;
    (isa<RelinearizeOp>(op) ? relinearizations : rotations) +=
        whole.keyProducts;

    int64_t resultDepth = 0;
    for (Value operand : op.getOperands()) {
      resultDepth = std::max(resultDepth, depths.lookup(operand));
      if (whole.keyProducts || extended.contains(operand))
        extended.insert(result);
    }
    depths[result] = resultDepth += isa<RescaleOp>(op);
    depth = std::max(depth, resultDepth);
  }
  for (int64_t level : keyLevels.values())
    ++levels[level].keys;
  // Even a program that does nothing copies its results.
  for (Value result : block.getTerminator()->getOperands())
    at(result).products += 2 * getCiphertextType(result).getCount();
}

double ProgramCost::estimateSeconds(const Chain &chain) const {
  double seconds = 0;
  for (auto [level, work] : llvm::enumerate(levels))
    seconds += fhe::estimateSeconds(work, Shape::get(chain, level));
  return seconds;
}

double ProgramCost::estimatePrice(const Chain &chain) const {
  double price = 0;
  for (auto [level, work] : llvm::enumerate(levels))
    price += fhe::estimatePrice(work, Shape::get(chain, level));
  return price;
}

StatisticsAttr ProgramCost::getStatistics(MLIRContext *context,
                                          const Chain &chain) const {
  return StatisticsAttr::get(context, depth, rotations, relinearizations,
                             secretProducts, publicProducts,
                             estimateSeconds(chain));
}
