//===- SlotMap.cpp - Linear maps between packed tensors -------------------===//

#include "fhelium/Dialect/Rotom/Analysis/SlotMap.h"
#include "fhelium/Dialect/FHE/Analysis/Cost.h"
#include "llvm/ADT/BitVector.h"

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rotom;

namespace {
/// Where the copies of each element lie, within one period of its layout.
class Copies {
public:
  struct Place {
    int32_t ciphertext, slot;
  };

  Copies(RankedTensorType type, int64_t period)
      : starts(type.getNumElements() + 2) {
    std::vector<int32_t> table =
        getSlotTable(getLayout(type), type.getShape(), period);
    for (int32_t element : table)
      if (element != kEmptySlot)
        ++starts[element + 2];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    places.resize(starts.back());
    for (auto [address, element] : llvm::enumerate(table))
      if (element != kEmptySlot)
        places[starts[element + 1]++] = {int32_t(address / period),
                                         int32_t(address % period)};
  }

  ArrayRef<Place> of(int64_t element) const {
    return {places.data() + starts[element],
            places.data() + starts[element + 1]};
  }

private:
  std::vector<int32_t> starts;
  std::vector<Place> places;
};

/// One term, placed on a diagonal.
struct Placement {
  /// (target * source ciphertexts + source) * period + shift.
  int64_t key;
  int64_t shift, slot;
  int32_t weight;
};
} // namespace

template <typename Visitor>
void SlotMap::forEachPlacement(Visitor visit) const {
  Copies sources(map.source, sourcePeriod), targets(map.result, targetPeriod);
  int64_t sourceCount = getLayout(map.source).getNumCiphertexts();
  int64_t shiftMask = std::min(sourcePeriod, targetPeriod) - 1;
  forEachRow(map, [&](int64_t element, ArrayRef<Term> terms) {
    for (Copies::Place target : targets.of(element)) {
      for (Term term : terms) {
        Copies::Place source{};
        int64_t shift = period;
        for (Copies::Place copy : sources.of(term.source)) {
          int64_t distance = (copy.slot - target.slot) & shiftMask;
          if (distance < shift)
            shift = distance, source = copy;
        }
        // The product lands in the target itself or, if the source has the
        // longer period, in the copy of it that the shift reaches.
        int64_t slot = sourcePeriod > targetPeriod
                           ? (source.slot - shift) & (period - 1)
                           : target.slot;
        int64_t pair = target.ciphertext * sourceCount + source.ciphertext;
        visit(Placement{pair * period + shift, shift, slot, term.weight});
      }
    }
  });
}

SlotMap::SlotMap(const LinearMap &map)
    : map(map), sourcePeriod(getLayout(map.source).getPeriod()),
      targetPeriod(getLayout(map.result).getPeriod()),
      period(std::max(sourcePeriod, targetPeriod)) {
  forEachPlacement([&](Placement term) { indexOfKey.try_emplace(term.key); });
  auto keys = llvm::to_vector(indexOfKey.keys());
  llvm::sort(keys);
  int64_t sourceCount = getLayout(map.source).getNumCiphertexts();
  for (int64_t key : keys) {
    indexOfKey[key] = diagonals.size();
    int64_t pair = key / period;
    diagonals.push_back({pair / sourceCount, pair % sourceCount, key % period});
  }
  coefficients = !diagonals.empty() && (map.weight || !takesWholeSources());
}

bool SlotMap::takesWholeSources() const {
  if (int64_t(diagonals.size()) * period > kMaxTerms)
    return false;
  llvm::BitVector taken(diagonals.size() * period);
  bool takenTwice = false;
  forEachCoefficient(/*baby=*/period, [&](int64_t position, int32_t) {
    takenTwice |= taken.test(position);
    taken.set(position);
  });
  if (takenTwice)
    return false;
  std::vector<int32_t> table =
      getSlotTable(getLayout(map.source), map.source.getShape(), period);
  for (auto [index, diagonal] : llvm::enumerate(diagonals))
    for (int64_t slot = 0; slot < period; ++slot)
      if (!taken.test(index * period + slot) &&
          table[diagonal.source * period + (slot + diagonal.shift) % period] !=
              kEmptySlot)
        return false;
  return true;
}

void SlotMap::forEachCoefficient(
    int64_t baby, function_ref<void(int64_t, int32_t)> visit) const {
  forEachPlacement([&](Placement term) {
    int64_t giant = term.shift - term.shift % baby;
    visit(indexOfKey.at(term.key) * period +
              ((term.slot + giant) & (period - 1)),
          term.weight);
  });
}

SlotMap::Schedule SlotMap::chooseSchedule() const {
  LayoutAttr target = getLayout(map.result);
  auto shape = fhe::Shape::getTypical(target.getN());
  fhe::Work fold = fhe::getRotateSumWork(getFoldCount());
  // A level makes every earlier op dearer. Count it as a key switch.
  if (coefficients)
    fold += fhe::getRotateSumWork(2);
  double fixed = estimatePrice(fold, shape) * target.getNumCiphertexts();

  Schedule best{1, INFINITY};
  for (int64_t baby = 1; baby <= std::min(sourcePeriod, targetPeriod);
       baby *= 2) {
    fhe::Work work =
        fhe::getTransformWork(diagonals, baby, coefficients ? period : 0);
    double seconds = fixed + estimatePrice(work, shape);
    if (seconds < best.seconds)
      best = {baby, seconds};
  }
  return best;
}
