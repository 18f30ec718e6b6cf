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

LayoutAttr rotom::getLayoutOfBits(RankedTensorType type,
                                  ArrayRef<int64_t> bits) {
  auto runs =
      llvm::map_to_vector(bits, [](int64_t axis) { return Piece{axis, 2}; });
  return Arrangement(int64_t(1) << bits.size(), type.getShape(), runs)
      .getLayout(type.getContext());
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
/// Carries a layout across a map. Address bits stay with the axes that their
/// own axis is related to, and the axes that are left over share what is free.
class Transport {
public:
  /// `related[a]` lists the axes of `type` for axis a, the innermost first.
  Transport(LayoutAttr layout, RankedTensorType type,
            ArrayRef<SmallVector<int64_t>> related)
      : type(type), bits(Arrangement(layout).getBits()),
        needs(getWidths(type)) {
    for (int64_t &bit : bits) {
      if (bit < 0)
        continue;
      ArrayRef<int64_t> heirs = related[bit];
      auto *heir =
          llvm::find_if(heirs, [&](int64_t axis) { return needs[axis]; });
      bit = heir == heirs.end() ? kVacated : *heir;
      if (heir != heirs.end())
        --needs[bit];
    }
  }

  /// Gives at most `count` bits of those `kinds`, from the lowest, to the axes
  /// that still need some, from the last.
  Transport &take(ArrayRef<int64_t> kinds, size_t count = -1) {
    for (int64_t &bit : bits) {
      auto axis = llvm::find_if(llvm::reverse(needs),
                                [](int64_t need) { return need; });
      if (count && axis != needs.rend() && llvm::is_contained(kinds, bit)) {
        bit = needs.rend() - axis - 1;
        --*axis, --count;
      }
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
    return getLayoutOfBits(type, bits);
  }

  static constexpr int64_t kVacated = -3;
  RankedTensorType type;
  Bits bits;
  SmallVector<int64_t> needs;
};
} // namespace

/// For each source axis, the result axes that it varies with; or the reverse.
static SmallVector<SmallVector<int64_t>> relate(const LinearMap &map,
                                                bool reverse) {
  SmallVector<SmallVector<int64_t>> related(
      (reverse ? map.result : map.source).getRank());
  for (int64_t from = map.source.getRank(); from--;)
    for (int64_t to = map.result.getRank(); to--;)
      if (map.sourceMap.getResult(from).isFunctionOfDim(to))
        related[reverse ? to : from].push_back(reverse ? from : to);
  return related;
}

/// `layout` with its rolls, if the map only renames or broadcasts its axes.
static void addRenamed(Layouts &layouts, LayoutAttr layout,
                       RankedTensorType type,
                       ArrayRef<SmallVector<int64_t>> related) {
  SmallVector<int64_t> names;
  for (ArrayRef<int64_t> heirs : related) {
    if (heirs.size() > 1 ||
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
