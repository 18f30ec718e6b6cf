//===- Cost.cpp - Estimated time of CKKS operations -----------------------===//

#include "fhelium/Dialect/FHE/Analysis/Cost.h"
#include "fhelium/Support/Modular.h"
#include "llvm/ADT/BitVector.h"

using namespace mlir;
using namespace fhelium;
using namespace fhelium::fhe;

/// The extra share of time that a wide prime takes.
static constexpr double kWidePenalty = 0.06;
/// Word products in a product of two ciphertexts, with storing its three parts.
static constexpr double kProductTerms = 8;

ProfileAttr fhe::getBuiltInProfile(MLIRContext *context) {
  // The AVX2 kernels on a Zen 3 core at 3.2 GHz.
  return ProfileAttr::get(context, /*ntt=*/0.19, /*term=*/0.18, /*sum=*/0.3,
                          /*stream=*/0.3, /*launch=*/0., /*transfer=*/10.);
}

ProfileAttr fhe::getProfile(Operation *op) {
  auto module = op->getParentOfType<ModuleOp>();
  auto own =
      module ? module->getAttrOfType<ProfileAttr>(kProfileName) : nullptr;
  return own ? own : getBuiltInProfile(op->getContext());
}

Work &Work::add(const Work &other, double times) {
  for (double Work::*field :
       {&Work::decompositions, &Work::keyProducts, &Work::specialDrops,
        &Work::divisions, &Work::products, &Work::wideProducts,
        &Work::plainWords, &Work::keys, &Work::transfers})
    this->*field += times * other.*field;
  stages += times ? other.stages : 0;
  return *this;
}

Shape Shape::get(const Chain &chain, int64_t level, ProfileAttr profile) {
  ArrayRef<int64_t> primes = chain.getPrimes(level);
  double wide =
      llvm::count_if(primes, isWide) + llvm::count_if(chain.p, isWide);
  return {profile,
          chain.logDegree,
          int64_t(primes.size()),
          int64_t(chain.p.size()),
          llvm::map_to_vector(
              chain.getDigits(level),
              [](ArrayRef<int64_t> digit) -> int64_t { return digit.size(); }),
          countWholeBits(primes) + countWholeBits(chain.p),
          wide / (primes.size() + chain.p.size())};
}

Shape Shape::getTypical(int64_t slots, ProfileAttr profile, int64_t depth) {
  int64_t logDegree =
      std::max<int64_t>(llvm::Log2_64(2 * slots), kMinSecureLogDegree);
  int64_t limbs = std::min<int64_t>(depth + 2, kMaxPrimes),
          special = (limbs + 2) / 3;
  Shape shape{profile, logDegree, limbs, special, {}, 35 * (limbs + special),
              0};
  for (int64_t left = limbs; left > 0; left -= special)
    shape.digits.push_back(std::min(left, special));
  return shape;
}

double fhe::estimateSeconds(const Work &work, const Shape &shape) {
  double term = shape.profile.getTerm(), sum = shape.profile.getSum();
  double q = shape.limbs, p = shape.specialLimbs, digits = shape.digits.size();
  double degree = int64_t(1) << shape.logDegree;
  double ntt = shape.profile.getNtt() * shape.logDegree;

  double decomposition = q * ntt;
  for (int64_t size : shape.digits)
    decomposition += (q + p - size) * (size * term + sum + ntt);
  double arithmetic = work.decompositions * decomposition +
                      work.keyProducts * 2 * (q + p) * (digits * term + sum) +
                      work.specialDrops * p * (ntt + q * term) +
                      work.divisions * q * (ntt + term + 2 * sum) +
                      (work.products * q + work.wideProducts * (q + p)) * term;
  double words = work.keyProducts * 2 * digits * (q + p) * degree +
                 work.plainWords * (q + (work.wideProducts ? p : 0));
  // A stage is two transforms of two kernels each, and a sum.
  double launches = 5 * work.stages;
  return 1e-9 * (launches * shape.profile.getLaunch() +
                 arithmetic * degree * (1 + kWidePenalty * shape.wideShare) +
                 words * shape.profile.getStream());
}

double fhe::estimatePrice(const Work &work, const Shape &shape) {
  // What one client's keys are taken to serve.
  constexpr double kRequests = 250;
  double polynomials =
      work.transfers + work.keys * shape.digits.size() / kRequests;
  return estimateSeconds(work, shape) + 1e-9 * shape.profile.getTransfer() *
                                            polynomials *
                                            (shape.bits << shape.logDegree);
}

Work fhe::getRotateSumWork(int64_t count) {
  Work work;
  for (ArrayRef<int64_t> steps : getRotateSumRounds(count, 1, count)) {
    // Between rounds, only the second part leaves QP.
    work.specialDrops = work.divisions = work.decompositions++;
    work.keys = work.keyProducts += steps.size();
    work.stages = work.decompositions + work.divisions;
  }
  return work;
}

Work fhe::getProductWork(int64_t products, int64_t results) {
  Work work;
  work.products = kProductTerms * products;
  work.decompositions = work.keyProducts = results;
  work.specialDrops = work.divisions = 2 * results;
  work.stages = 2;
  return work;
}

SmallVector<std::pair<int64_t, int64_t>>
fhe::getGiantSteps(ArrayRef<Diagonal> diagonals, Bsgs schedule, int64_t slots) {
  SmallVector<std::pair<int64_t, int64_t>> steps;
  for (Diagonal diagonal : diagonals) {
    std::pair step(diagonal.target,
                   schedule.getGiantStep(diagonal.shift, slots));
    if (steps.empty() || steps.back() != step)
      steps.push_back(step);
  }
  llvm::sort(steps);
  steps.erase(llvm::unique(steps), steps.end());
  for (size_t i = schedule.isParallel ? 0 : steps.size(); i-- > 1;)
    if (steps[i].first == steps[i - 1].first)
      steps[i].second -= steps[i - 1].second;
  return steps;
}

/// The rotations of one value that are already done, as (source, step). Step 0
/// stands for the decomposition that they share.
using Hoisted = DenseSet<std::pair<int32_t, int32_t>>;

/// Also calls `useKey` on the step of each rotation.
static Work countTransform(
    ArrayRef<Diagonal> diagonals, Bsgs schedule, int64_t slots, int64_t period,
    Hoisted &hoisted, function_ref<void(int64_t)> useKey = [](int64_t) {}) {
  Work work;
  bool isExtended = false;
  for (Diagonal diagonal : diagonals) {
    int64_t step = schedule.getBabyStep(diagonal.shift, slots);
    isExtended |= step != 0;
    if (!step || !hoisted.insert({diagonal.source, step}).second)
      continue;
    work.decompositions += hoisted.insert({diagonal.source, 0}).second;
    ++work.keyProducts;
    useKey(step);
  }
  int64_t previous = -1, chain = 0, longest = 0;
  for (auto [target, step] : getGiantSteps(diagonals, schedule, slots)) {
    if (!step)
      continue;
    ++work.decompositions, ++work.keyProducts;
    // A giant step can start from Q only if it does not follow another.
    bool follows =
        std::exchange(previous, target) == target && !schedule.isParallel;
    work.divisions += follows || isExtended;
    chain = follows ? chain + 2 : 1 + isExtended;
    longest = std::max(longest, chain);
    useKey(step);
  }
  work.specialDrops = work.divisions;
  work.stages = isExtended + longest;
  (isExtended ? work.wideProducts : work.products) = 2 * diagonals.size();
  work.plainWords = 2 * period * diagonals.size();
  return work;
}

Work fhe::getTransformWork(ArrayRef<Diagonal> diagonals, Bsgs schedule,
                           int64_t slots, int64_t period) {
  Hoisted hoisted;
  llvm::BitVector keys(slots);
  Work work = countTransform(diagonals, schedule, slots, period, hoisted,
                             [&](int64_t step) { keys.set(step); });
  work.keys = keys.count();
  return work;
}

SmallVector<int64_t> fhe::getKeySteps(Operation *op) {
  SmallVector<int64_t> steps;
  Hoisted hoisted;
  if (auto transform = dyn_cast<LinearTransformOp>(op))
    countTransform(transform.getDiagonals(), transform.getSchedule(),
                   transform.getType().getSlots(), 0, hoisted,
                   [&](int64_t step) { steps.push_back(step); });
  else if (auto sum = dyn_cast<RotateSumOp>(op))
    for (ArrayRef<int64_t> round : getRotateSumRounds(
             sum.getCount(), sum.getStep(), sum.getType().getSlots()))
      llvm::append_range(steps, round);
  else if (auto rotate = dyn_cast<RotateOp>(op); rotate && rotate.getLeftStep())
    steps.push_back(rotate.getLeftStep());
  else if (isa<RelinearizeOp>(op))
    steps.push_back(0);
  llvm::sort(steps);
  steps.erase(llvm::unique(steps), steps.end());
  return steps;
}

static int64_t getPeriod(Value plain) {
  return plain ? cast<ShapedType>(plain.getType()).getDimSize(1) : 0;
}

ProgramCost::ProgramCost(Block &block)
    : profile(getProfile(block.getParentOp())) {
  // Values that are still over QP.
  DenseSet<Value> extended;
  DenseMap<Value, Hoisted> hoisted;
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
    at(value).stages += divides;
  };

  DenseMap<Value, int64_t> depths;
  // The highest level of each key, by its step. Step 0 relinearises.
  DenseMap<int64_t, int64_t> keyLevels;
  for (Operation &op : block) {
    if (!isa_and_nonnull<FHEDialect>(op.getDialect()) &&
        &op != block.getTerminator())
      continue;
    if (isa<MulOp, DotOp, MulPlainOp, RotateOp, RotateSumOp, LinearTransformOp,
            RescaleOp>(op) ||
        &op == block.getTerminator())
      for (Value operand : op.getOperands())
        lowerToQ(operand, /*divides=*/!isa<RescaleOp>(op));
    if (op.getNumOperands() == 0 || op.getNumResults() == 0 ||
        !isCiphertext(op.getResult(0)))
      continue;

    Value input = op.getOperand(0), result = op.getResult(0);
    int64_t count = getCiphertextType(result).getCount();
    int64_t slots = getCiphertextType(result).getSlots();
    Work each, whole;
    for (int64_t step : getKeySteps(&op))
      keyLevels[step] =
          std::max(keyLevels[step], *getCiphertextType(input).getLevel());
    if (auto transform = dyn_cast<LinearTransformOp>(op)) {
      int64_t period = getPeriod(transform.getCoefficients());
      whole = countTransform(transform.getDiagonals(), transform.getSchedule(),
                             slots, period, hoisted[input]);
      publicProducts += period ? transform.getShifts().size() : 0;
    } else if (auto sum = dyn_cast<RotateSumOp>(op)) {
      each = getRotateSumWork(sum.getCount());
    } else if (auto rotate = dyn_cast<RotateOp>(op)) {
      auto diagonals = llvm::map_to_vector(llvm::seq(count), [&](int64_t i) {
        return Diagonal{i, i, rotate.getLeftStep()};
      });
      whole = countTransform(diagonals, Bsgs(slots), slots, 0, hoisted[input]);
    } else if (auto dot = dyn_cast<DotOp>(op)) {
      whole.products = kProductTerms * dot.getTargets().size();
      secretProducts += dot.getTargets().size();
    } else if (isa<RelinearizeOp>(op)) {
      each.decompositions = each.keyProducts = each.stages = 1;
    } else if (isa<RescaleOp>(op)) {
      each.divisions = 2, each.stages = 1;
    } else if (isa<MulOp>(op)) {
      each.products = kProductTerms;
      secretProducts += count;
    } else if (!isa<DropOp, ConfineOp>(op)) {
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
      if (whole.keyProducts || whole.wideProducts || extended.contains(operand))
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
    seconds += fhe::estimateSeconds(work, Shape::get(chain, level, profile));
  return seconds;
}

double ProgramCost::estimatePrice(const Chain &chain) const {
  double price = 0;
  for (auto [level, work] : llvm::enumerate(levels))
    price += fhe::estimatePrice(work, Shape::get(chain, level, profile));
  return price;
}

StatisticsAttr ProgramCost::getStatistics(MLIRContext *context,
                                          const Chain &chain,
                                          double tolerance) const {
  return StatisticsAttr::get(context, depth, rotations, relinearizations,
                             secretProducts, publicProducts,
                             estimateSeconds(chain), tolerance);
}
