//===- SlotMap.cpp - The steps of a linear map, and their cost ------------===//

#include "fhelium/Dialect/Rotom/Analysis/SlotMap.h"
#include "Factor.h"
#include "fhelium/Dialect/Rotom/Analysis/Terms.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/BitVector.h"
#include <map>

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rotom;

Cost &Cost::operator+=(const Cost &other) {
  work += other.work;
  for (int64_t Cost::*field :
       {&Cost::steps, &Cost::fills, &Cost::masks, &Cost::levels})
    this->*field += other.*field;
  leftovers = other.leftovers;
  return *this;
}

/// Finds the keys of all diagonals, as sums of one key from each factor.
class SlotMap::StepFinder {
public:
  explicit StepFinder(const SlotMap &plan)
      : plan(plan),
        filled{
            {0, int64_t(1) << llvm::popcount(uint64_t(plan.sourceCopyMask))}},
        terms(int64_t(1) << llvm::popcount(uint64_t(plan.spanMask))) {}

  LogicalResult include(const Factor &factor, size_t maxSteps);

  /// Each term takes one filled slot of its diagonal's source. If none is taken
  /// twice and the totals agree, every diagonal takes all of them.
  bool takesWholeSources() const {
    double offered = 0;
    for (int64_t key : keys)
      offered += filled.lookup(key / plan.modulus % plan.sourceCount);
    return !repeats && offered == terms;
  }

  /// In ascending order.
  SmallVector<int64_t> keys{0};

private:
  /// A key, and the index of the pattern that other copies add to it.
  using Move = std::pair<int64_t, int32_t>;
  /// For each source element, the move that brings it to address 0.
  std::vector<Move> describeSources(const Factor &factor);

  const SlotMap &plan;
  std::map<SmallVector<int64_t>, int32_t> patternIndex;
  SmallVector<ArrayRef<int64_t>> patterns;
  /// Slots that hold an element, by source ciphertext.
  DenseMap<int64_t, int64_t> filled;
  double terms;
  bool repeats = false;
};

std::vector<SlotMap::StepFinder::Move>
SlotMap::StepFinder::describeSources(const Factor &factor) {
  std::vector<Move> moves;
  SmallVector<int64_t> pattern;
  int32_t index = 0;
  for (size_t element = 0; element < factor.sources.countElements();
       ++element) {
    ArrayRef<Site> copies = factor.sources.of(element);
    int64_t first = copies[0].slot & ~plan.foldMask;
    // Neighbours mostly have the same pattern.
    bool isSame = element && pattern.size() == copies.size();
    pattern.resize(copies.size());
    for (auto [key, copy] : llvm::zip_equal(pattern, copies)) {
      int64_t own = plan.getKey(0, copy.ciphertext - copies[0].ciphertext,
                                (copy.slot & ~plan.foldMask) - first);
      isSame &= std::exchange(key, own) == own;
    }
    if (!isSame) {
      auto [known, isNew] = patternIndex.try_emplace(pattern, patterns.size());
      if (isNew)
        patterns.push_back(known->first);
      index = known->second;
    }
    moves.push_back({plan.getKey(0, copies[0].ciphertext, first), index});
  }

  DenseMap<int64_t, int64_t> own, before;
  before.swap(filled);
  for (Site site : factor.sources.all())
    ++own[site.ciphertext];
  for (auto [ciphertext, slots] : before)
    for (auto [offset, count] : own)
      filled[ciphertext + offset] = slots * count;
  return moves;
}

LogicalResult SlotMap::StepFinder::include(const Factor &factor,
                                           size_t maxSteps) {
  std::vector<Move> sources = describeSources(factor);
  SmallVector<Move> moves;
  std::vector<DenseSet<int64_t, KeyInfo>> known(patterns.size());
  std::vector<int64_t> lastRow(sources.size(), -1);
  int64_t ownTerms = 0;
  forEachRow(factor.map, [&](int64_t element, ArrayRef<Term> row) {
    if (moves.size() > 64 * maxSteps)
      return;
    for (Term term : row)
      repeats |= std::exchange(lastRow[term.source], element) == element;
    for (Site target : factor.targets.of(element)) {
      int64_t key = plan.getKey(target.ciphertext, 0,
                                -(target.slot & ~plan.sourceCopyMask));
      for (Term term : row) {
        auto [origin, pattern] = sources[term.source];
        if (known[pattern].insert(plan.addKeys(key, origin)).second)
          moves.push_back({plan.addKeys(key, origin), pattern});
      }
      ownTerms += row.size();
    }
  });
  terms *= ownTerms;
  if (moves.size() > 64 * maxSteps)
    return failure();

  // One bit for each shift, for each pair of ciphertexts that occurs.
  DenseMap<int64_t, llvm::BitVector, KeyInfo> seen;
  llvm::BitVector *shifts = nullptr;
  int64_t pair = -1;
  SmallVector<int64_t> sums;
  for (auto [move, pattern] : moves) {
    for (int64_t key : keys) {
      int64_t first = plan.addKeys(key, move), best = first;
      for (int64_t other : patterns[pattern].drop_front())
        if (plan.rankKey(plan.addKeys(first, other)) < plan.rankKey(best))
          best = plan.addKeys(first, other);
      if (pair != (best & -plan.modulus))
        shifts = &seen.try_emplace(pair = best & -plan.modulus, plan.modulus)
                      .first->second;
      if (shifts->test(best - pair))
        continue;
      shifts->set(best - pair);
      sums.push_back(best);
    }
    if (sums.size() > maxSteps)
      return failure();
  }
  std::sort(sums.begin(), sums.end());
  keys = std::move(sums);
  return success();
}

SlotMap::SlotMap(const LinearMap &map, bool leftovers, int64_t maxSteps)
    : map(map) {
  LayoutAttr from = getLayout(map.source), to = getLayout(map.result);
  Arrangement source(from), target(to);
  n = from.getN(), sourceCount = from.getNumCiphertexts();
  sourcePeriod = from.getPeriod(), targetPeriod = to.getPeriod();
  modulus = std::min(sourcePeriod, targetPeriod);

  int64_t targetCopies = target.getPlainMask(kReplication);
  int64_t sourceGaps = source.getPlainMask(kGap),
          targetGaps = target.getPlainMask(kGap);
  for (const Piece &piece : source.pieces)
    for (auto [k, extent] : llvm::enumerate(map.reduction))
      if (piece.axis >= 0 && extent > 1 &&
          map.sourceMap.getResult(piece.axis)
              .isFunctionOfDim(map.result.getRank() + k))
        gapFoldMask |= piece.getMask() & targetGaps;
  sourceCopyMask = source.getPlainMask(kReplication);
  spanMask = sourceCopyMask & targetCopies;
  foldMask = ((n - targetPeriod) & ~sourceCopyMask) | gapFoldMask;
  fillMask = targetCopies & ~spanMask & ~foldMask;
  // A term may land in any block that a fold adds up, if the blocks fill the
  // source's period: past the last, it reads the next copy.
  int64_t block = sourcePeriod;
  while (foldMask & block / 2)
    block /= 2;
  modulus = std::min(modulus, block);

  StepFinder finder(*this);
  std::vector<Factor> factors = factorize(map);
  lowerable = llvm::all_of(factors, [&](const Factor &factor) {
    // A later choice among copies may still merge many keys.
    bool mayShrink =
        &factor != &factors.back() && factors.back().hasSourceCopies();
    return succeeded(
        finder.include(factor, mayShrink ? 64 * maxSteps : maxSteps));
  });
  if (!lowerable)
    return;
  int64_t shiftBits = 0;
  for (int64_t key : finder.keys) {
    int64_t pair = key / modulus;
    diagonals.push_back(
        {pair / sourceCount, pair % sourceCount, key % modulus});
    shiftBits |= key % modulus;
  }

  // Leftovers may stay if they only move by whole blocks, from gap to gap.
  int64_t unclean = leftovers ? sourceGaps : 0;
  bool mayStay = !(unclean & ~targetGaps) &&
                 !(shiftBits & (llvm::NextPowerOf2(unclean) - 1));
  coefficients = !diagonals.empty() &&
                 (map.weight || !mayStay || !finder.takesWholeSources());
  passesLeftovers = unclean && !coefficients;
  lowerable =
      !coefficients || int64_t(diagonals.size()) * getPeriod() <= kMaxTerms;
}

int64_t SlotMap::getSensibleSteps(const LinearMap &map) {
  LayoutAttr from = getLayout(map.source), to = getLayout(map.result);
  auto [fewer, more] =
      std::minmax({from.getNumCiphertexts(), to.getNumCiphertexts()});
  int64_t dense = map.weight ? computeProduct(map.getDomain()) /
                                   std::max(from.getPeriod(), to.getPeriod())
                             : 0;
  return std::min(kMaxSteps, 256 * fewer + 8 * more + 8 * dense);
}

SmallVector<SlotMap::Fold> SlotMap::getFolds() const {
  SmallVector<Fold> folds;
  for (auto [mask, sign] :
       {std::pair<uint64_t, int>(foldMask, 1), {fillMask, -1}}) {
    while (mask && !diagonals.empty()) {
      int64_t step = mask & -mask;
      int64_t count = int64_t(1) << llvm::countr_one(mask / step);
      int64_t run = (count - 1) * step;
      folds.push_back({count, sign * step, (run & gapFoldMask) != 0});
      mask &= ~run;
    }
  }
  return folds;
}

SmallVector<fhe::Diagonal> SlotMap::getDiagonals(fhe::Bsgs schedule) const {
  // Of the shifts that are as good, take the one with a giant step below the
  // modulus, so that equal giant steps stay equal.
  return llvm::map_to_vector(diagonals, [&](fhe::Diagonal diagonal) {
    int64_t baby = schedule.getBabyStep(diagonal.shift, n);
    diagonal.shift = (baby + ((diagonal.shift - baby) & (modulus - 1))) % n;
    return diagonal;
  });
}

Cost SlotMap::getCost(fhe::Bsgs schedule) const {
  Cost cost;
  cost.steps = diagonals.size();
  cost.masks = coefficients ? cost.steps : 0;
  cost.levels = coefficients;
  cost.leftovers = leavesLeftovers();
  cost.work = fhe::getTransformWork(getDiagonals(schedule), schedule, n,
                                    coefficients ? getPeriod() : 0);
  int64_t count = getLayout(map.result).getNumCiphertexts();
  // Each op leaves its result for the next one to bring down from QP.
  auto settle = [&](bool isExtended, bool isProduct) {
    cost.work.specialDrops += 2 * count * isExtended;
    cost.work.divisions += 2 * count * (isExtended || isProduct);
    cost.work.stages += isExtended || isProduct;
  };
  settle(cost.work.keyProducts, coefficients);
  for (Fold fold : getFolds()) {
    fhe::Work each = fhe::getRotateSumWork(fold.count);
    cost.work.keys += std::exchange(each.keys, 0);
    cost.work.add(each, count);
    settle(true, false);
    cost.fills += fold.step < 0 ? llvm::Log2_64(fold.count) : 0;
  }
  return cost;
}

fhe::Bsgs SlotMap::chooseSchedule(fhe::ProfileAttr profile) const {
  // A transpose, for one, has shifts that are multiples of an odd number.
  int64_t spacing = modulus;
  for (fhe::Diagonal diagonal : diagonals)
    if (int64_t distance =
            (diagonal.shift - diagonals[0].shift) & (modulus - 1))
      spacing = std::min({spacing, distance, modulus - distance});
  SmallVector<int64_t, 2> strides{1};
  if (!llvm::isPowerOf2_64(spacing))
    strides.push_back(spacing >> llvm::countr_zero(uint64_t(spacing)));

  uint64_t varying = 0;
  for (fhe::Diagonal diagonal : diagonals)
    varying |= diagonal.shift;
  auto shape = fhe::Shape::getTypical(n, profile);
  fhe::Bsgs best(1);
  double bestPrice = INFINITY;
  for (int64_t stride : strides) {
    // The price falls while giant steps turn into baby steps, and then rises.
    double least = INFINITY;
    for (int64_t baby = 1; baby <= modulus; baby *= 2) {
      // A bit that no shift has moves nothing into the baby steps.
      if (baby > 1 && stride == 1 && !(varying & baby / 2))
        continue;
      fhe::Bsgs schedule(baby, stride);
      schedule.isParallel = profile.hasLaunches();
      double price = estimatePrice(getCost(schedule).work, shape);
      if (price < bestPrice)
        best = schedule, bestPrice = price;
      if (price > 1.5 * (least = std::min(least, price)))
        break;
    }
  }
  return best;
}
