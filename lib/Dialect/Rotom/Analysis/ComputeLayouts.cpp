//===- ComputeLayouts.cpp - Plans for a contraction that are worth trying -===//

#include "fhelium/Dialect/Rotom/Analysis/MatmulPlan.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rotom;

/// Seeds that get an exact price. That takes milliseconds each.
static constexpr size_t kSeeds = 6;

/// B for a batch loop, I and J for those of one side only, K for a summed one.
static char getRole(const OperatorMap &map, int64_t loop) {
  return map.isSummed(loop)   ? 'K'
         : map.isShared(loop) ? 'B'
         : map.has(0, loop)   ? 'I'
                              : 'J';
}

/// The longest loop of that role, or -1. A summed one must be on both sides.
static int64_t findLongest(const OperatorMap &map, char role) {
  int64_t longest = -1;
  for (auto [loop, extent] : llvm::enumerate(map.extents))
    if (getRole(map, loop) == role && (role != 'K' || map.isShared(loop)) &&
        extent > (longest < 0 ? 1 : map.extents[longest]))
      longest = loop;
  return longest;
}

namespace {
/// Builds a compute layout from the innermost slot outwards.
class ComputeBuilder {
public:
  ComputeBuilder(const OperatorMap &map, int64_t n)
      : map(map), n(n), free(llvm::Log2_64(n)) {
    for (int64_t extent : map.extents)
      needs.push_back(llvm::Log2_64_Ceil(extent));
  }

  /// Sets `width` bits aside for a later `addRolling` or `finish`.
  bool reserve(int64_t loop, int64_t width, bool inSlots) {
    return (free -= inSlots * width) >= 0 && loop >= 0 &&
           (needs[loop] -= width) >= 0;
  }
  void add(int64_t axis) {
    runs.push_back({axis, 2});
    --free;
  }
  /// Adds one bit of a loop of that role, if there is room and one needs it.
  bool addBit(char role) {
    for (size_t loop = needs.size(); free && loop--;) {
      if (needs[loop] <= 0 || getRole(map, loop) != role)
        continue;
      --needs[loop];
      add(loop);
      return true;
    }
    return false;
  }
  void addRolling(int64_t loop, int64_t width) {
    rolling.push_back(runs.size());
    runs.push_back({loop, int64_t(1) << width});
  }

  /// Rolls a ciphertext piece of `summed` by each rolling piece.
  LayoutAttr finish(MLIRContext *context, int64_t summed) {
    while (free)
      add(kReplication);
    if (!rolling.empty())
      runs.push_back({summed, runs[rolling[0]].extent});
    Arrangement compute(n, map.extents, runs);
    int64_t last = compute.pieces.size() - 1;
    for (int64_t run : rolling)
      compute.rolls.push_back(
          {{false, last - int64_t(runs.size() - 1)}, {false, last - run}});
    return compute.getLayout(context);
  }

private:
  const OperatorMap &map;
  int64_t n, free;
  SmallVector<int64_t> needs, rolling;
  SmallVector<Piece> runs;
};
} // namespace

/// `order` lists roles from the innermost, with '|' for the rolling pieces.
/// Those have the roles `rolled`, and `width` bits each.
static LayoutAttr buildSeed(const OperatorMap &map, MLIRContext *context,
                            int64_t n, StringRef order, StringRef rolled,
                            int64_t width) {
  ComputeBuilder builder(map, n);
  int64_t summed = findLongest(map, 'K');
  if (!rolled.empty() && !builder.reserve(summed, width, /*inSlots=*/false))
    return {};
  for (char role : rolled)
    if (!builder.reserve(findLongest(map, role), width, /*inSlots=*/true))
      return {};
  for (char role : order) {
    while (builder.addBit(role))
      ;
    for (char rolling : role == '|' ? rolled : "")
      builder.addRolling(findLongest(map, rolling), width);
  }
  return builder.finish(context, summed);
}

double rotom::guessRotations(const OperatorMap &map, LayoutAttr compute) {
  double price = 0.15 * compute.getNumCiphertexts(), levels = 0;
  for (unsigned side : {0, 1}) {
    LayoutAttr placement = getPlacement(map, compute, side),
               compact = undoSumRoll(placement);
    double elements = 1, count = compact.getNumCiphertexts();
    for (int64_t loop : map.loopOf[side])
      elements *= loop < 0 ? 1 : llvm::PowerOf2Ceil(map.extents[loop]);
    // A client does not send many copies. The server has to mask and fill them.
    bool expands = count > 2 * std::ceil(elements / compute.getN());
    // A rolled R that only plain ones precede is a mere rotation. Others need
    // masks.
    bool isRolled = compact != placement;
    bool masks = isRolled &&
                 !llvm::all_of(Arrangement(placement).pieces, [&](Piece piece) {
                   return piece.getMask() < placement.getPeriod() / 2 ||
                          piece.axis == kReplication;
                 });
    price += (expands ? 12 : 6) * count +
             (isRolled + 0.5 * masks) * placement.getNumCiphertexts();
    levels = std::max<double>(levels, 2 * expands + masks);
  }
  double results = 1, foldBits = 0;
  bool leads = true, leavesGaps = false;
  for (const Piece &piece : Arrangement(compute).pieces) {
    if (!piece.inSlots) {
      results *= map.isSummed(piece.axis) ? 1 : piece.extent;
    } else if (map.isSummed(piece.axis)) {
      foldBits += llvm::Log2_64(piece.extent);
      leavesGaps |= !leads;
    } else {
      leads &= piece.axis == kReplication;
    }
  }
  return (price + results * (4 + foldBits)) * (1 + 0.3 * (levels + leavesGaps));
}

Layouts rotom::getComputeSeeds(const OperatorMap &map, MLIRContext *context,
                               int64_t n) {
  llvm::SetVector<LayoutAttr> found;
  for (StringRef rolled : {"", "IJ", "JI", "I", "J"})
    for (int64_t width = 1; width <= (rolled.empty() ? 1 : llvm::Log2_64(n));
         ++width)
      for (StringRef order :
           {"BIJ|K", "BJI|K", "BIJK|", "BJIK|", "KBIJ|", "BI|KJ", "BJ|KI"})
        if (LayoutAttr compute =
                buildSeed(map, context, n, order, rolled, width))
          found.insert(compute);

  SmallVector<std::pair<double, LayoutAttr>> ranked;
  for (LayoutAttr compute : found)
    ranked.push_back({guessRotations(map, compute), compute});
  llvm::stable_sort(ranked, llvm::less_first());
  Layouts seeds;
  // Many plans are mirror images of each other. Two of a kind are enough.
  for (size_t i = 0; i < ranked.size() && seeds.size() < kSeeds; ++i)
    if (ranked[i].first < 2 * ranked[0].first &&
        (i < 2 || ranked[i].first != ranked[i - 2].first))
      seeds.push_back(ranked[i].second);
  return seeds;
}

/// The end and the width of the outermost run of `loop` in `bits`.
static std::pair<int64_t, int64_t> findRun(ArrayRef<int64_t> bits,
                                           int64_t loop) {
  auto reversed = llvm::reverse(bits);
  auto top = llvm::find(reversed, loop);
  auto bottom = std::find_if(top, reversed.end(),
                             [&](int64_t bit) { return bit != loop; });
  return {reversed.end() - top, loop < 0 ? 0 : bottom - top};
}

Layouts rotom::getComputeLayouts(const OperatorMap &map, LayoutAttr layout,
                                 unsigned side) {
  Bits bits = Arrangement(layout).getBits();
  for (int64_t &bit : bits)
    bit = bit < 0 ? bit : map.loopOf[side][bit];
  char otherRole = side ? 'I' : 'J';
  int64_t summed = findLongest(map, 'K'),
          own = findLongest(map, side ? 'J' : 'I'),
          other = findLongest(map, otherRole);
  auto [summedEnd, summedWidth] = findRun(bits, summed);
  auto [ownEnd, ownWidth] = findRun(bits, own);
  int64_t widest = std::min<int64_t>(
      {summedWidth, ownWidth,
       other < 0 ? 0 : llvm::Log2_64_Ceil(map.extents[other])});

  Layouts layouts;
  for (int64_t width : llvm::SmallSetVector<int64_t, 2>(
           llvm::from_range, ArrayRef<int64_t>{0, widest})) {
    // A sum roll gives the top of the summed run to the other side. Copies and
    // gaps make more room for it.
    ComputeBuilder builder(map, layout.getN());
    for (int64_t bit : bits)
      builder.reserve(bit, 1, /*inSlots=*/false);
    builder.reserve(other, width, /*inSlots=*/false);
    for (int64_t i = 0; i < int64_t(bits.size());) {
      bool isRolling = width && (i + width == summedEnd || i + width == ownEnd);
      if (isRolling) {
        builder.reserve(bits[i], width, /*inSlots=*/true);
        builder.addRolling(bits[i] == summed ? other : own, width);
      } else if (bits[i] >= 0 || !builder.addBit(otherRole)) {
        builder.add(bits[i]);
      }
      i += isRolling ? width : 1;
    }
    layouts.push_back(builder.finish(layout.getContext(), summed));
  }
  return layouts;
}
