//===- ComputeLayouts.cpp - Plans for a contraction that are worth trying -===//

#include "fhelium/Dialect/Rotom/Analysis/MatmulPlan.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rotom;

/// Seeds that get an exact price. That takes milliseconds each.
static constexpr size_t kSeeds = 5;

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
    return loop >= 0 && (needs[loop] -= width) >= 0 &&
           (free -= inSlots * width) >= 0;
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

/// In rotations, from the counts of ciphertexts alone.
static double guessPrice(const OperatorMap &map, LayoutAttr compute) {
  double price = 0.15 * compute.getNumCiphertexts(), results = 1, foldBits = 0;
  for (unsigned side : {0, 1}) {
    LayoutAttr placement = getPlacement(map, compute, side);
    LayoutAttr compact = undoSumRoll(placement);
    price += 6 * compact.getNumCiphertexts() +
             (compact != placement) * placement.getNumCiphertexts();
  }
  for (const Piece &piece : Arrangement(compute).pieces) {
    if (map.isSummed(piece.axis) && piece.inSlots)
      foldBits += llvm::Log2_64(piece.extent);
    else if (!map.isSummed(piece.axis) && !piece.inSlots)
      results *= piece.extent;
  }
  return price + results * (4 + foldBits);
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
    ranked.push_back({guessPrice(map, compute), compute});
  llvm::stable_sort(ranked, llvm::less_first());
  Layouts seeds;
  for (auto [price, compute] : ranked)
    if (seeds.size() < kSeeds && price < 2 * ranked[0].first)
      seeds.push_back(compute);
  return seeds;
}

Layouts rotom::getComputeLayouts(const OperatorMap &map, LayoutAttr layout,
                                 unsigned side) {
  // Copies and gaps make room for the axes of the other side.
  ComputeBuilder builder(map, layout.getN());
  Bits bits = Arrangement(layout).getBits();
  for (int64_t &bit : bits)
    if (bit >= 0 && (bit = map.loopOf[side][bit]) >= 0)
      builder.reserve(bit, 1, /*inSlots=*/false);
  for (int64_t bit : bits)
    if (bit >= 0 || !builder.addBit(side ? 'I' : 'J'))
      builder.add(bit);
  return {builder.finish(layout.getContext(), /*summed=*/-1)};
}
