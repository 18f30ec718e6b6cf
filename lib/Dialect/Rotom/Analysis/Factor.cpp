//===- Factor.cpp - The independent parts of a packed linear map ----------===//

#include "Factor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/IntEqClasses.h"
#include <numeric>

using namespace mlir;
using namespace fhelium::rotom;

Copies::Copies(const Arrangement &arrangement, ArrayRef<int64_t> shape)
    : starts(computeProduct(shape) + 2) {
  std::vector<std::pair<Site, int32_t>> found;
  found.reserve(computeProduct(llvm::map_to_vector(
      arrangement.pieces, [](Piece piece) { return piece.extent; })));
  forEachSite(arrangement, shape, [&](Site site, int32_t element) {
    found.push_back({site, element});
    ++starts[element + 2];
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  sites.resize(found.size());
  for (auto [site, element] : found)
    sites[starts[element + 1]++] = site;
}

/// Whether the index of `axis` is one digit below `place` and another above.
static bool canCut(const Arrangement &layout, int64_t axis, int64_t size,
                   int64_t place) {
  int64_t extent = 1;
  for (auto [position, piece] : llvm::enumerate(layout.pieces)) {
    if (piece.axis != axis)
      continue;
    extent *= piece.extent;
    int64_t end = piece.stride * piece.extent;
    if (piece.stride < place && place < end &&
        (layout.isInRoll(position) || place % piece.stride || end % place))
      return false;
  }
  RollArgument whole{/*isAxis=*/true, axis};
  return extent == size && llvm::none_of(layout.rolls, [&](Roll roll) {
           return roll.from == whole || roll.by == whole;
         });
}

/// A roll ties only its own pieces. In a conversion, the rest of their axes can
/// become axes, and so factors, of their own.
static LinearMap cutAroundRolls(const LinearMap &map, Arrangement &source,
                                Arrangement &target) {
  SmallVector<int64_t> shape(map.source.getShape());
  auto cut = [&](int64_t axis, int64_t place) {
    if (axis < 0 || place <= 1 || place >= shape[axis] ||
        !canCut(source, axis, shape[axis], place) ||
        !canCut(target, axis, shape[axis], place))
      return;
    for (Arrangement *layout : {&source, &target}) {
      for (size_t i = 0; i < layout->pieces.size(); ++i) {
        Piece piece = layout->pieces[i];
        if (piece.axis != axis || piece.stride * piece.extent <= place)
          continue;
        if (piece.stride < place)
          layout->split(i, piece.stride * piece.extent / place);
        layout->pieces[i].axis = shape.size();
        layout->pieces[i].stride /= place;
      }
    }
    int64_t above = std::exchange(shape[axis], place) / place;
    shape.push_back(above);
  };
  for (Arrangement *layout : {&source, &target}) {
    for (size_t i = 0; i < layout->pieces.size(); ++i) {
      if (Piece piece = layout->pieces[i]; layout->isInRoll(i)) {
        cut(piece.axis, piece.stride * piece.extent);
        cut(piece.axis, piece.stride);
      }
    }
  }
  auto type = RankedTensorType::get(shape, map.source.getElementType());
  return LinearMap::getIdentity(type, type);
}

namespace {
/// Groups the loops, axes and pieces of a map. Each list of them is numbered
/// from its own base, the loops from 0.
class Ties {
public:
  explicit Ties(const LinearMap &whole)
      : source(getLayout(whole.source)), target(getLayout(whole.result)),
        map(whole.isConversion() ? cutAroundRolls(whole, source, target)
                                 : whole),
        classes(map.sourceMap.getNumDims()) {
    source.eraseIf([&](size_t i) {
      return source.pieces[i].axis < 0 && !source.isInRoll(i);
    });
    target.eraseIf([&](size_t i) {
      return target.pieces[i].axis < 0 && target.pieces[i].inSlots &&
             !target.isInRoll(i);
    });
    sourceAxes = tieAxes(map.sourceMap);
    weightAxes = map.weight ? tieAxes(map.weightMap) : 0;
    sourcePieces = tiePieces(source, sourceAxes);
    targetPieces = tiePieces(target, 0);
    classes.compress();
  }

  unsigned size() const { return classes.getNumClasses(); }
  Factor getFactor(unsigned group) const;

private:
  unsigned extend(unsigned count) {
    classes.grow(next + count);
    return std::exchange(next, next + count);
  }

  unsigned tieAxes(AffineMap indexing) {
    unsigned base = extend(indexing.getNumResults());
    for (unsigned axis = 0; axis < indexing.getNumResults(); ++axis)
      indexing.getResult(axis).walk([&](AffineExpr expr) {
        if (auto dim = dyn_cast<AffineDimExpr>(expr))
          classes.join(base + axis, dim.getPosition());
      });
    return base;
  }

  unsigned tiePieces(const Arrangement &arrangement, unsigned axes) {
    unsigned base = extend(arrangement.pieces.size());
    for (auto [position, piece] : llvm::enumerate(arrangement.pieces))
      if (piece.axis >= 0)
        classes.join(base + position, axes + piece.axis);
    auto number = [&](RollArgument a) {
      return (a.isAxis ? axes : base) + a.index;
    };
    for (Roll roll : arrangement.rolls)
      classes.join(number(roll.from), number(roll.by));
    return base;
  }

  Arrangement source, target;
  LinearMap map;
  llvm::IntEqClasses classes;
  unsigned next = map.sourceMap.getNumDims();
  unsigned sourceAxes, weightAxes, sourcePieces, targetPieces;
};
} // namespace

Factor Ties::getFactor(unsigned group) const {
  auto cut = [&](ArrayRef<int64_t> sizes, unsigned base) {
    SmallVector<int64_t> own;
    for (int64_t size : sizes)
      own.push_back(classes[base++] == group ? size : 1);
    return own;
  };
  auto cutType = [&](RankedTensorType type, unsigned base) {
    return RankedTensorType::get(cut(type.getShape(), base),
                                 type.getElementType());
  };
  auto cutMap = [&](AffineMap indexing, unsigned base) {
    MLIRContext *context = indexing.getContext();
    SmallVector<AffineExpr> own;
    for (AffineExpr expr : indexing.getResults())
      own.push_back(
          classes[base++] == group ? expr : getAffineConstantExpr(0, context));
    return AffineMap::get(indexing.getNumDims(), 0, own, context);
  };
  auto getCopies = [&](Arrangement own, unsigned base, RankedTensorType type) {
    own.eraseIf([&](size_t i) { return classes[base + i] != group; });
    return Copies(own, type.getShape());
  };
  LinearMap own{cutType(map.source, sourceAxes),
                cutType(map.result, 0),
                cutMap(map.sourceMap, sourceAxes),
                map.weight,
                map.weight ? cutMap(map.weightMap, weightAxes) : AffineMap(),
                cut(map.reduction, map.result.getRank())};
  return {own, getCopies(source, sourcePieces, own.source),
          getCopies(target, targetPieces, own.result)};
}

std::vector<Factor> fhelium::rotom::factorize(const LinearMap &map) {
  Ties ties(map);
  std::vector<Factor> factors;
  for (unsigned group = 0; group < ties.size(); ++group)
    factors.push_back(ties.getFactor(group));
  std::stable_partition(factors.begin(), factors.end(), [](Factor &factor) {
    return !factor.hasSourceCopies();
  });
  return factors;
}
