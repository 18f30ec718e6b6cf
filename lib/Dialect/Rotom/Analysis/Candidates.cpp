//===- Candidates.cpp - Layouts that are worth trying ---------------------===//

#include "fhelium/Dialect/Rotom/Analysis/Candidates.h"
#include "fhelium/Dialect/FHE/IR/FHE.h"

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rotom;

bool rotom::isSmallEnough(LayoutAttr layout) {
  return layout.getNumCiphertexts() <=
         std::min<int64_t>(fhe::kMaxCount, 4 * kMaxElements / layout.getN());
}

/// Gives the low bits of each axis the slots that `bits` says, and the rest
/// ciphertexts. Those of one axis ascend by `ranks`, or else by address.
static LayoutAttr getLayoutOfBits(RankedTensorType type, ArrayRef<int64_t> bits,
                                  ArrayRef<int64_t> ranks = {}) {
  auto runs =
      llvm::map_to_vector(bits, [](int64_t axis) { return Piece{axis, 2}; });
  Arrangement layout(int64_t(1) << bits.size(), type.getShape(), runs);
  for (auto [i, piece] :
       llvm::zip(llvm::seq(ranks.size()), llvm::reverse(layout.pieces)))
    piece.stride = int64_t(1) << llvm::count_if(
                       llvm::seq(bits.size()), [&, i = i](size_t j) {
                         return bits[j] == bits[i] && ranks[j] < ranks[i];
                       });
  return layout.getLayout(type.getContext());
}

/// The address bits that each axis needs.
static SmallVector<int64_t> getWidths(RankedTensorType type) {
  return llvm::map_to_vector(type.getShape(), [](int64_t size) -> int64_t {
    return llvm::Log2_64_Ceil(size);
  });
}

Layouts rotom::getSeeds(RankedTensorType type, int64_t n) {
  size_t width = llvm::Log2_64(n);
  Layouts seeds;
  auto add = [&](ArrayRef<int64_t> order, ArrayRef<int64_t> widths) {
    Bits bits;
    for (int64_t axis : llvm::reverse(order))
      bits.append(widths[axis], axis);
    bits.resize(width, kReplication);
    seeds.push_back(getLayoutOfBits(type, bits));
  };
  SmallVector<int64_t> widths = getWidths(type);
  auto order = llvm::to_vector(llvm::seq(type.getRank()));
  add(order, widths);
  for (int64_t turn = 1; turn < std::min<int64_t>(type.getRank(), 4); ++turn) {
    auto turned = order;
    std::rotate(turned.begin(), turned.end() - turn, turned.end());
    add(turned, widths);
  }

  // Each bit goes to the axis whose count of ciphertexts it cuts the most.
  SmallVector<int64_t> rest(type.getShape()), taken(rest.size());
  for (size_t bit = 0; bit < width && !rest.empty(); ++bit) {
    auto *best = llvm::min_element(rest, [](int64_t a, int64_t b) {
      return (a + 1) / 2 * b < (b + 1) / 2 * a;
    });
    taken[best - rest.begin()] += *best > 1;
    *best = (*best + 1) / 2;
  }
  add(order, taken);
  return seeds;
}

namespace {
/// What becomes of an axis across a map.
struct Relation {
  /// The axes on the other side that vary with it, the innermost first.
  SmallVector<int64_t> heirs;
  /// The low bits that it loses to a stride; or, if negative, that its heir
  /// gains.
  int64_t dropped = 0;
};

/// Carries a layout across a map. Address bits stay with the axes that their
/// own axis is related to, and the axes that are left over share what is free.
/// So under a stride every element stays beside its window, and the channels of
/// a convolution move into the slots that the stride frees.
class Transport {
public:
  Transport(LayoutAttr layout, RankedTensorType type,
            ArrayRef<Relation> relations)
      : type(type), needs(getWidths(type)), owed(needs.size()) {
    Arrangement arrangement(layout);
    bits = arrangement.getBits();
    for (const Piece &piece : llvm::reverse(arrangement.pieces))
      for (int64_t place = piece.stride;
           piece.inSlots && place < piece.stride * piece.extent; place *= 2)
        ranks.push_back(llvm::Log2_64(place));
    for (const Relation &relation : relations)
      if (relation.dropped < 0)
        owed[relation.heirs[0]] =
            std::min(-relation.dropped, needs[relation.heirs[0]]);

    auto order = llvm::to_vector(llvm::seq(bits.size()));
    llvm::stable_sort(order, [&](size_t a, size_t b) {
      return std::pair(-bits[a], ranks[a]) < std::pair(-bits[b], ranks[b]);
    });
    for (size_t i : order) {
      if (bits[i] < 0)
        continue;
      const Relation &relation = relations[bits[i]];
      auto *heir = llvm::find_if(relation.heirs, [&](int64_t axis) {
        return needs[axis] > owed[axis];
      });
      if (heir == relation.heirs.end() || ranks[i] < relation.dropped)
        bits[i] = kVacated;
      else
        assign(i, *heir, /*isLow=*/false);
    }
  }

  /// Gives at most `count` bits of those `kinds`, from the lowest, to the axes
  /// that still need some, from the last. The bits under a stride come first.
  Transport &take(ArrayRef<int64_t> kinds, size_t count = -1) {
    auto isSome = [](int64_t need) { return need > 0; };
    for (size_t i = 0; i < bits.size(); ++i) {
      bool isLow = llvm::any_of(owed, isSome);
      ArrayRef<int64_t> wants = isLow ? owed : needs;
      auto axis = llvm::find_if(llvm::reverse(wants), isSome);
      if (count && axis != wants.rend() && llvm::is_contained(kinds, bits[i]))
        assign(i, wants.rend() - axis - 1, isLow), --count;
    }
    return *this;
  }

  /// Vacated bits that lead become R, as a fold leaves them. Others get
  /// `inner`.
  LayoutAttr finish(int64_t inner) {
    take({kVacated}).take({kGap}).take({kReplication});
    bool leads = true;
    for (int64_t &bit : llvm::reverse(bits)) {
      if (bit == kVacated)
        bit = leads ? kReplication : inner;
      leads &= bit == kReplication;
    }
    return getLayoutOfBits(type, bits, ranks);
  }

  static constexpr int64_t kVacated = -3;
  RankedTensorType type;
  Bits bits;
  /// By axis: the bits that it still needs, and how many of those are its
  /// lowest.
  SmallVector<int64_t> needs, owed;

private:
  void assign(size_t i, int64_t axis, bool isLow) {
    bits[i] = axis, ranks[i] = ++assigned - (isLow ? 64 : 0);
    --needs[axis], owed[axis] -= isLow;
  }

  SmallVector<int64_t> ranks;
  int64_t assigned = 0;
};
} // namespace

/// log2 of the step of `index` along `loop`, if that is a steady power of two.
static int64_t getStrideBits(AffineExpr index, unsigned loop, unsigned loops) {
  auto at = [&](int64_t position) {
    SmallVector<AffineExpr> point(loops,
                                  getAffineConstantExpr(0, index.getContext()));
    point[loop] = getAffineConstantExpr(position, index.getContext());
    auto value = dyn_cast<AffineConstantExpr>(index.replaceDims(point));
    return value ? uint64_t(value.getValue()) : 0;
  };
  uint64_t step = at(1) - at(0);
  return llvm::isPowerOf2_64(step) && step <= kMaxElements &&
                 at(2) - at(1) == step
             ? llvm::Log2_64(step)
             : 0;
}

/// The relation of each source axis to the result's; or the reverse.
static SmallVector<Relation> relate(const LinearMap &map, bool reverse) {
  SmallVector<Relation> forward(map.source.getRank()),
      backward(map.result.getRank());
  for (int64_t from = map.source.getRank(); from--;) {
    for (int64_t to = map.result.getRank(); to--;) {
      if (!map.sourceMap.getResult(from).isFunctionOfDim(to))
        continue;
      forward[from].heirs.push_back(to);
      backward[to].heirs.push_back(from);
    }
  }
  for (auto [from, relation] : llvm::enumerate(forward)) {
    if (relation.heirs.size() != 1 ||
        backward[relation.heirs[0]].heirs.size() != 1)
      continue;
    relation.dropped =
        getStrideBits(map.sourceMap.getResult(from), relation.heirs[0],
                      map.sourceMap.getNumDims());
    backward[relation.heirs[0]].dropped = -relation.dropped;
  }
  return reverse ? backward : forward;
}

/// `layout` with its rolls, if the map only renames or broadcasts its axes.
static void addRenamed(Layouts &layouts, LayoutAttr layout,
                       RankedTensorType type, ArrayRef<Relation> related) {
  SmallVector<int64_t> names;
  for (const auto &[heirs, dropped] : related) {
    if (heirs.size() > 1 || dropped ||
        (heirs.size() == 1 && llvm::is_contained(names, heirs[0])))
      return;
    names.push_back(heirs.empty() ? kReplication : heirs[0]);
  }
  Arrangement renamed(layout);
  if (failed(renamed.rename(names)))
    return;
  LayoutAttr result = renamed.getLayout(type.getContext());
  if (llvm::all_of(llvm::seq(type.getRank()), [&](int64_t axis) {
        return result.getAxisExtent(axis) >= type.getDimSize(axis);
      }))
    layouts.push_back(result);
}

Layouts rotom::pushForward(const LinearMap &map, LayoutAttr layout) {
  auto related = relate(map, /*reverse=*/false);
  const Transport start(layout, map.result, related);
  size_t copies = llvm::count(start.bits, kReplication);
  // New axes over summed ones give many diagonals and no fold. Over copies they
  // give few diagonals, and a fold into gaps.
  Layouts layouts{
      Transport(start).finish(kGap),
      Transport(start).take({Transport::kVacated, kGap}).finish(kGap),
      Transport(start).take({kReplication}).finish(kGap),
      Transport(start).take({kReplication}, (copies + 1) / 2).finish(kGap)};
  if (map.reduction.empty())
    addRenamed(layouts, layout, map.result, related);
  return layouts;
}

LayoutAttr rotom::sumInPlace(const LinearMap &map, LayoutAttr layout) {
  Transport transport(layout, map.result, relate(map, /*reverse=*/false));
  llvm::fill(transport.needs, 0);
  return transport.finish(kGap);
}

Layouts rotom::pullBack(const LinearMap &map, LayoutAttr layout) {
  auto related = relate(map, /*reverse=*/true);
  const Transport start(layout, map.source, related);
  Layouts layouts{
      Transport(start).finish(kReplication),
      Transport(start).take({kGap}).take({kReplication}).finish(kReplication)};
  if (map.reduction.empty())
    addRenamed(layouts, layout, map.source, related);
  return layouts;
}

LayoutAttr rotom::transposeRoll(LayoutAttr layout) {
  Arrangement turned(layout);
  if (turned.rolls.size() != 1 || turned.rolls[0].from.isAxis ||
      turned.rolls[0].by.isAxis)
    return layout;
  Roll &roll = turned.rolls[0];
  Piece &from = turned.pieces[roll.from.index],
        &by = turned.pieces[roll.by.index];
  if (from.extent != by.extent || from.inSlots != by.inSlots)
    return layout;
  std::swap(from, by);
  std::swap(roll.from, roll.by);
  return turned.getLayout(layout.getContext());
}

/// Rolls the `copies` addresses of `plain` just below offset `shifts` by as
/// many copies above offset `period`. Null if those addresses span two pieces.
static LayoutAttr skew(LayoutAttr plain, int64_t shifts, int64_t period,
                       int64_t copies) {
  Arrangement skewed(plain);
  // Makes a piece of the offsets from `high` / `copies` up to `high`.
  auto isolate = [&](int64_t high) -> std::optional<int64_t> {
    for (size_t i = 0; i < skewed.pieces.size(); ++i) {
      Piece piece = skewed.pieces[i];
      int64_t end = piece.offset * piece.extent;
      if (!piece.inSlots || end < high || piece.offset * copies > high)
        continue;
      if (end > high)
        skewed.split(i++, end / high);
      if (skewed.pieces[i].extent > copies)
        skewed.split(i, copies);
      return i;
    }
    return std::nullopt;
  };
  std::optional<int64_t> by = isolate(period * copies), from = isolate(shifts);
  if (!by || !from || skewed.pieces[*from].axis < 0)
    return {};
  skewed.rolls.push_back({{false, *from}, {false, *by}});
  return skewed.getLayout(plain.getContext());
}

Layouts rotom::getSkewedLayouts(LayoutAttr plain, int64_t targetPeriod) {
  int64_t shifts = std::min(plain.getPeriod(), targetPeriod);
  int64_t period = std::max(plain.getPeriod(), targetPeriod);
  Layouts layouts;
  // More copies trade diagonals for steps of the fold; the best is near the
  // most.
  for (int64_t copies = std::min(shifts, plain.getN() / period);
       plain.getRolls().empty() && copies > 1 && layouts.size() < 3;
       copies /= 2)
    if (LayoutAttr layout = skew(plain, shifts, period, copies))
      layouts.push_back(layout);
  return layouts;
}
