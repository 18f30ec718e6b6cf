//===- Tournament.cpp - The maximum or minimum over a window --------------===//
//
// Each round compares the first half of the window with the last. The halves
// share the middle element if the count is odd: 5 -> 3 -> 2 -> 1.
//
//===----------------------------------------------------------------------===//

#include "Indices.h"
#include "NormalForm.h"
#include "fhelium/Dialect/Rotom/Analysis/Terms.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace fhelium;

/// How many different elements each window of `map` reads.
static std::vector<size_t> countSources(const rotom::LinearMap &map) {
  std::vector<size_t> counts;
  rotom::forEachRow(map, [&](int64_t, ArrayRef<rotom::Term> terms) {
    llvm::SmallDenseSet<int32_t, 16> sources;
    for (rotom::Term term : terms)
      sources.insert(term.source);
    counts.push_back(sources.size());
  });
  return counts;
}

/// Reads the nearest edge in place of the padding. That changes no extremum as
/// long as every window holds that edge anyway.
FailureOr<View> NormalFormBuilder::replicateEdges(View padded,
                                                  const Padding &padding,
                                                  ArrayRef<int64_t> domain,
                                                  size_t rank) {
  SmallVector<AffineExpr> shifted, clamped;
  for (auto [index, offset, size] :
       llvm::zip_equal(padded.map.getResults(), padding.offsets,
                       getShape(padding.tensor))) {
    shifted.push_back(index - offset);
    clamped.push_back(indices::clamp(shifted.back(), domain, 0, size - 1));
  }
  auto count = [&](ArrayRef<AffineExpr> indices) {
    return countSources(describe(
        {padding.tensor, getMap(domain.size(), indices)}, {}, domain, rank));
  };
  if (llvm::is_contained(clamped, AffineExpr()) ||
      count(shifted) != count(clamped))
    return emitError()
           << "the infinite padding of this pooling cannot be replaced by "
              "copies of the edge; pad with a finite number that no input "
              "passes";
  return View{padding.tensor, getMap(domain.size(), clamped)};
}

FailureOr<Value> NormalFormBuilder::findExtremum(Reduction kind, View source,
                                                 ArrayRef<int64_t> domain,
                                                 size_t rank) {
  View ahead = lookThroughGathers(source, domain);
  if (Padding padding = paddings.lookup(ahead.tensor);
      padding.tensor && isNeutral(kind, padding.filler)) {
    FailureOr<View> replicated = replicateEdges(ahead, padding, domain, rank);
    if (failed(replicated))
      return failure();
    source = *replicated;
  }

  // One axis after another keeps the maps simple, but may take more rounds.
  SmallVector<int64_t> sizes(domain);
  ArrayRef<int64_t> window = domain.drop_front(rank);
  unsigned rounds = 0;
  for (int64_t size : window)
    rounds += llvm::Log2_64_Ceil(size);
  if (int64_t count = computeProduct(window);
      llvm::Log2_64_Ceil(count) < rounds) {
    auto point = llvm::to_vector(getMultiDimIdentityMap(rank).getResults());
    llvm::append_range(point, delinearize(getAffineDimExpr(rank),
                                          computeSuffixProduct(window)));
    source.map = source.map.compose(getMap(rank + 1, point));
    sizes.truncate(rank);
    sizes.push_back(count);
  }

  while (sizes.size() > rank) {
    int64_t count = sizes.back(), half = (count + 1) / 2;
    auto point =
        llvm::to_vector(getMultiDimIdentityMap(sizes.size()).getResults());
    sizes.back() = half;
    if (half == 1) {
      sizes.pop_back();
      point.back() = getAffineConstantExpr(0);
    }
    Value first =
        gather({source.tensor, source.map.compose(getMap(sizes.size(), point))},
               sizes);
    point.back() = point.back() + (count - half);
    Value last =
        gather({source.tensor, source.map.compose(getMap(sizes.size(), point))},
               sizes);
    source = {combine(kind, first, last), getMultiDimIdentityMap(sizes.size())};
  }
  return gather(source, sizes);
}
