//===- Terms.cpp - Enumerating the products of a linear map ---------------===//

#include "fhelium/Dialect/Rotom/Analysis/Terms.h"
#include "fhelium/Support/Affine.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace fhelium::rotom;

namespace {
/// Evaluates an indexing map at every reduction index of one result element.
/// Whole lists go through each node, which keeps interpretation cheap.
class RowIndexer {
public:
  explicit RowIndexer(ArrayRef<int64_t> reduction)
      : length(computeProduct(reduction)) {
    for (auto [size, stride] :
         llvm::zip_equal(reduction, computeSuffixProduct(reduction))) {
      List &index = reductionIndices.emplace_back(length);
      for (int64_t k = 0; k < length; ++k)
        index[k] = k / stride % size;
    }
  }

  /// Sets `offsets` to the row-major offsets, negative outside `shape`.
  void evaluate(AffineMap map, ArrayRef<int64_t> shape, ArrayRef<int64_t> row,
                SmallVectorImpl<int64_t> &offsets) const {
    offsets.assign(length, 0);
    for (auto [expr, size] : llvm::zip_equal(map.getResults(), shape)) {
      List index = evaluate(expr, row);
      size_t step = index.size() > 1;
      for (int64_t k = 0; k < length; ++k) {
        int64_t i = index[k * step];
        offsets[k] =
            i < 0 || i >= size || offsets[k] < 0 ? -1 : offsets[k] * size + i;
      }
    }
  }

private:
  /// One value per reduction index, or a single one that holds for all.
  using List = SmallVector<int64_t, 1>;

  List evaluate(AffineExpr expr, ArrayRef<int64_t> row) const {
    if (auto constant = dyn_cast<AffineConstantExpr>(expr))
      return {constant.getValue()};
    if (auto dim = dyn_cast<AffineDimExpr>(expr)) {
      size_t position = dim.getPosition();
      return position < row.size() ? List{row[position]}
                                   : reductionIndices[position - row.size()];
    }
    auto binary = cast<AffineBinaryOpExpr>(expr);
    List lhs = evaluate(binary.getLHS(), row);
    List rhs = evaluate(binary.getRHS(), row);
    if (lhs.size() < rhs.size())
      lhs.assign(rhs.size(), lhs.front());
    size_t step = rhs.size() > 1;
    AffineExprKind kind = expr.getKind();
    for (size_t k = 0; k < lhs.size(); ++k)
      lhs[k] = fhelium::applyAffine(kind, lhs[k], rhs[k * step]);
    return lhs;
  }

  int64_t length;
  SmallVector<List> reductionIndices;
};
} // namespace

void fhelium::rotom::forEachRow(
    const LinearMap &map, function_ref<void(int64_t, ArrayRef<Term>)> visit) {
  RowIndexer indexer(map.reduction);
  ArrayRef<int64_t> shape = map.result.getShape();
  SmallVector<int64_t> row(shape.size()), sources, weights;
  SmallVector<Term> terms;
  for (int64_t element = 0, e = computeProduct(shape); element < e; ++element) {
    indexer.evaluate(map.sourceMap, map.source.getShape(), row, sources);
    if (map.weight)
      indexer.evaluate(map.weightMap, map.weight.getShape(), row, weights);
    else
      weights.resize(sources.size());
    terms.clear();
    for (size_t k = 0; k < sources.size(); ++k)
      if (sources[k] >= 0 && weights[k] >= 0)
        terms.push_back({int32_t(sources[k]), int32_t(weights[k])});
    visit(element, terms);

    for (size_t axis = row.size(); axis-- && ++row[axis] == shape[axis];)
      row[axis] = 0;
  }
}
