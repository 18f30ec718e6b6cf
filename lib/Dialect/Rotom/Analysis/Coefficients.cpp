//===- Coefficients.cpp - Where each term of a linear map goes ------------===//

#include "Factor.h"
#include "fhelium/Dialect/Rotom/Analysis/SlotMap.h"
#include "fhelium/Dialect/Rotom/Analysis/Terms.h"

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rotom;

/// Runs through every combination of one term from each factor.
class SlotMap::TermPlacer {
public:
  TermPlacer(const SlotMap &plan, fhe::Bsgs schedule,
             function_ref<void(int64_t, int32_t)> visit)
      : plan(plan), visit(visit), factors(factorize(plan.map)) {
    for (const Factor &factor : factors) {
      auto &own = terms.emplace_back();
      forEachRow(factor.map, [&](int64_t element, ArrayRef<Term> row) {
        for (Site target : factor.targets.of(element))
          for (Term term : row)
            own.push_back({target, term});
      });
    }
    for (auto [row, diagonal] : llvm::enumerate(plan.getDiagonals(schedule)))
      steps[plan.getKey(diagonal.target, diagonal.source, diagonal.shift)] = {
          int64_t(row), diagonal.shift,
          schedule.getGiantStep(diagonal.shift, plan.n)};
  }

  /// The sums over the factors so far.
  struct Partial {
    int64_t key = 0, sourceSlot = 0, targetSlot = 0, weight = 0;
  };

  void descend(size_t depth, Partial partial) const {
    if (depth == factors.size())
      return place(partial);
    for (auto [target, term] : terms[depth]) {
      int64_t nearest = -1, sourceSlot = 0;
      for (Site copy : factors[depth].sources.of(term.source)) {
        int64_t shift =
            (copy.slot & ~plan.foldMask) - (target.slot & ~plan.sourceCopyMask);
        int64_t key =
            plan.addKeys(partial.key, plan.getKey(target.ciphertext,
                                                  copy.ciphertext, shift));
        if (nearest < 0 || plan.rankKey(key) < plan.rankKey(nearest))
          nearest = key, sourceSlot = copy.slot;
      }
      descend(depth + 1,
              {nearest, partial.sourceSlot + sourceSlot,
               partial.targetSlot + target.slot, partial.weight + term.weight});
    }
  }

private:
  void place(Partial term) const {
    const Step &step = steps.at(term.key);
    // The product lands where the shift takes the source, in the copy of the
    // source that is in line with the target.
    int64_t period = plan.getPeriod(), spans = plan.spanMask & (period - 1),
            span = 0;
    do {
      int64_t copy = (term.targetSlot & plan.sourceCopyMask) | span;
      int64_t slot =
          (((term.sourceSlot | copy) - step.shift) & (plan.sourcePeriod - 1)) |
          (copy & -plan.sourcePeriod);
      visit(step.row * period + ((slot + step.giant) & (period - 1)),
            term.weight);
    } while ((span = (span - spans) & spans));
  }

  struct Step {
    int64_t row, shift, giant;
  };

  const SlotMap &plan;
  function_ref<void(int64_t, int32_t)> visit;
  std::vector<Factor> factors;
  std::vector<std::vector<std::pair<Site, Term>>> terms;
  DenseMap<int64_t, Step, KeyInfo> steps;
};

void SlotMap::forEachCoefficient(
    fhe::Bsgs schedule, function_ref<void(int64_t, int32_t)> visit) const {
  TermPlacer(*this, schedule, visit).descend(0, {});
}
