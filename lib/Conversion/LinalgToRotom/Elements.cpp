//===- Elements.cpp - Reads and writes of single elements -----------------===//

#include "Normalizer.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace fhelium;

/// The values of the constant `view` over `domain`, in row-major order.
static std::optional<std::vector<int64_t>> readTable(View view,
                                                     ArrayRef<int64_t> domain) {
  DenseElementsAttr elements = getElements(view.tensor);
  if (!elements || !rotom::multiplyUpTo(domain, indices::kMaxTable))
    return std::nullopt;
  auto type = cast<RankedTensorType>(elements.getType());
  auto values =
      foldLinear({type, type.clone(domain), view.map, {}, {}, {}}, elements, {})
          .getValues<double>();
  return std::vector<int64_t>(values.begin(), values.end());
}

/// Each of `indices` as an expression of the open loops. Null for one whose
/// table has no short expression.
FailureOr<Normalizer::Exprs>
Normalizer::locate(Operation *op, ValueRange indices, ArrayRef<int64_t> shape) {
  Exprs at;
  for (auto [operand, size] : llvm::zip_equal(indices, shape)) {
    Meaning index = values.lookup(operand);
    at.push_back(index.index);
    if (index.index && indices::isWithin(index.index, domain, 0, size - 1))
      continue;
    SmallVector<int64_t> loops = indices::narrow(domain, getIndices(index));
    auto table = index.index ? indices::tabulate(index.index, loops)
                             : readTable(widen(index.view), loops);
    if (!table)
      return builder.emitError()
             << "an index must be known while compiling, and one that is not "
                "affine may take at most "
             << indices::kMaxTable << " values";
    // An iteration that discards what it reads may read anywhere.
    for (int64_t entry : *table)
      if ((entry < 0 || entry >= size) &&
          (!isConditional || isa<tensor::InsertOp>(op)))
        return builder.emitError() << "the index " << entry
                                   << " is outside an axis of size " << size;
    if (!index.index)
      at.back() = indices::fit(*table, loops, size, builder.getContext());
  }
  return at;
}

/// Reads `tensor` through a matrix of 0 and 1 on the axes where `known` is
/// null.
Normalizer::Result Normalizer::lookUpByTable(Value tensor, Exprs known,
                                             ValueRange indices) {
  SmallVector<View> tables;
  SmallVector<int64_t> choices;
  Exprs used, all;
  for (auto [at, index, size] :
       llvm::zip_equal(known, indices, getShape(tensor))) {
    llvm::append_range(all, getIndices(values.lookup(index)));
    if (at)
      continue;
    tables.push_back(widen(values.lookup(index).view));
    llvm::append_range(used, tables.back().map.getResults());
    at = builder.getAffineDimExpr(domain.size() + choices.size());
    choices.push_back(size);
  }
  SmallVector<int64_t> rows = indices::narrow(domain, used), shape = rows;
  SmallVector<int64_t> results = indices::narrow(domain, all), sizes = results;
  llvm::append_range(shape, choices);
  llvm::append_range(sizes, choices);
  if (!rotom::multiplyUpTo(shape, indices::kMaxTable) ||
      !rotom::multiplyUpTo(sizes, rotom::kMaxTerms) ||
      !rotom::multiplyUpTo(results, rotom::kMaxElements))
    return builder.emitError()
           << "these indices are too irregular for a tensor of this size; "
              "write the lookup as a product with a matrix";

  auto ones = llvm::to_vector(llvm::seq(computeProduct(rows)));
  for (auto [table, size] : llvm::zip_equal(tables, choices)) {
    std::vector<int64_t> entries = *readTable(table, rows);
    for (auto [one, entry] : llvm::zip_equal(ones, entries))
      one = one * size + llvm::mod(entry, size);
  }
  std::vector<double> matrix(computeProduct(shape));
  for (int64_t one : ones)
    matrix[one] = 1;
  auto walk = [&](ArrayRef<int64_t> extents, size_t loops) {
    Exprs point;
    for (auto [loop, extent] : llvm::enumerate(extents))
      point.push_back(builder.getAffineDimExpr(loop) * (extent > 1));
    return builder.getMap(loops, point);
  };
  Value weight = builder.constant(
      DenseElementsAttr::get(builder.getTensorType(shape), ArrayRef(matrix)));
  return Meaning(
      View{builder.contract({tensor, builder.getMap(sizes.size(), known)},
                            {weight, walk(shape, sizes.size())}, sizes,
                            domain.size()),
           walk(results, domain.size())});
}

Meaning Normalizer::readElement(Value tensor, const Exprs &at) {
  View view{tensor, builder.getMap(domain.size(), at)};
  if (std::optional<double> value = getSplatValue(tensor))
    return getScalar(*value);
  DenseElementsAttr data = getElements(tensor);
  if (!data || !view.map.isConstant())
    return view;
  if (!rotom::staysInside(view.map, domain, getShape(tensor)))
    return getScalar(0);
  return getScalar(data.getValues<double>()[linearize(
      view.map.getConstantResults(), computeSuffixProduct(getShape(tensor)))]);
}

Normalizer::Result Normalizer::convertExtract(tensor::ExtractOp op) {
  Meaning source = values.lookup(op.getTensor());
  ArrayRef<int64_t> shape =
      getShape(source.writes ? source.writes->base : lookup(op.getTensor()));
  FailureOr<Exprs> at = locate(op, op.getIndices(), shape);
  if (failed(at))
    return failure();
  if (carriers.lookup(op)) {
    // The insert adds to the element, so the sum starts from zero.
    if (findAccumulatingInsert(op))
      return getScalar(0);
    accesses.push_back({op, *at, domain, llvm::to_vector(shape),
                        /*accumulates=*/false});
  }
  if (llvm::is_contained(*at, AffineExpr()))
    return lookUpByTable(lookup(op.getTensor()), *at, op.getIndices());
  return source.writes ? readWritten(source, *at)
                       : readElement(lookup(op.getTensor()), *at);
}

Normalizer::Result Normalizer::convertInsert(tensor::InsertOp op) {
  ArrayRef<int64_t> shape = op.getType().getShape();
  FailureOr<Exprs> at = locate(op, op.getIndices(), shape);
  if (failed(at))
    return failure();
  Meaning scalar = values.lookup(op.getScalar());
  if (domain.empty())
    return write(op.getDest(), *at, scalar);

  bool accumulates =
      llvm::any_of(op.getDest().getUsers(), [&](Operation *user) {
        auto read = dyn_cast<tensor::ExtractOp>(user);
        return read && findAccumulatingInsert(read) == op;
      });
  std::optional<indices::Inverse> inverse;
  if (carriers.lookup(op) == domain.size() &&
      !llvm::is_contained(*at, AffineExpr()))
    inverse = indices::invert(*at, domain, shape, builder.getContext());
  if (!inverse ||
      (!accumulates && llvm::is_contained(inverse->axes, AffineExpr())))
    return builder.emitError() << "'tensor.insert' is not supported in a "
                                  "linalg body; yield the scalar instead";
  accesses.push_back({op, *at, domain, llvm::to_vector(shape), accumulates});
  FailureOr<Value> part =
      reduce(Reduction::Sum, scalar, inverse->axes, inverse->shape);
  if (failed(part))
    return failure();
  Value tensor = lookup(op.getDest());
  Value placed = builder.overlay(
      {*part, inverse->map}, accumulates ? builder.splat(shape, 0) : tensor);
  return Meaning(accumulates ? builder.add(placed, tensor) : placed);
}
