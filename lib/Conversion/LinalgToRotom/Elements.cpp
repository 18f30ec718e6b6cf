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

/// Sees through the single writes that made `tensor`, if `at` is constant.
Meaning Normalizer::readElement(Value tensor, const Exprs &at) {
  View view{tensor, builder.getMap(domain.size(), at)};
  if (view.map.isConstant() &&
      !rotom::staysInside(view.map, domain, getShape(tensor)))
    return getScalar(0);
  auto [writes, count] = written.lookup(tensor);
  if (writes && view.map.isConstant()) {
    auto &history = writes->elements[builder.getMap(0, at)];
    auto later = llvm::partition_point(
        history, [count = count](auto &write) { return write.first <= count; });
    if (later != history.begin())
      return std::prev(later)->second;
    view.tensor = writes->base;
  }
  if (std::optional<double> value = getSplatValue(view.tensor))
    return getScalar(*value);
  if (DenseElementsAttr elements = getElements(view.tensor);
      elements && view.map.isConstant())
    return getScalar(elements.getValues<double>()[linearize(
        view.map.getConstantResults(),
        computeSuffixProduct(getShape(tensor)))]);
  return view;
}

/// Adds the change to the element. Masking the old one out instead would cost a
/// level for each write.
Value Normalizer::writeElement(Value tensor, const Exprs &at,
                               const Meaning &scalar) {
  auto materialize = [&](const Meaning &element) {
    return builder.gather(*getView(element), {});
  };
  Value change = materialize(scalar);
  if (Value old = materialize(readElement(tensor, at)); getSplatValue(old) != 0)
    change = builder.subtract(change, old);
  ArrayRef<int64_t> shape = getShape(tensor);
  change = builder.reshape(change, SmallVector<int64_t>(shape.size(), 1));
  AffineMap position = builder.getMap(0, at);
  Value result =
      builder.add(tensor, builder.embed(change, position.getConstantResults(),
                                        builder.splat(shape, 0)));
  if (result == tensor || getElements(result))
    return result;

  auto [writes, count] = written.lookup(tensor);
  if (!writes || count != writes->count)
    writes = std::make_shared<Writes>(tensor);
  writes->elements[position].push_back({++writes->count, scalar});
  written.insert({result, {writes, writes->count}});
  return result;
}

Normalizer::Result Normalizer::convertExtract(tensor::ExtractOp op) {
  Value tensor = lookup(op.getTensor());
  FailureOr<Exprs> at = locate(op, op.getIndices(), getShape(tensor));
  if (failed(at))
    return failure();
  if (carriers.lookup(op)) {
    // The insert adds to the element, so the sum starts from zero.
    if (findAccumulatingInsert(op))
      return getScalar(0);
    accesses.push_back({op, *at, domain, llvm::to_vector(getShape(tensor)),
                        /*accumulates=*/false});
  }
  return llvm::is_contained(*at, AffineExpr())
             ? lookUpByTable(tensor, *at, op.getIndices())
             : readElement(tensor, *at);
}

Normalizer::Result Normalizer::convertInsert(tensor::InsertOp op) {
  Value tensor = lookup(op.getDest());
  ArrayRef<int64_t> shape = getShape(tensor);
  FailureOr<Exprs> at = locate(op, op.getIndices(), shape);
  if (failed(at))
    return failure();
  Meaning scalar = values.lookup(op.getScalar());
  if (domain.empty() && !carriers.lookup(op))
    return Meaning(writeElement(tensor, *at, scalar));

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
  Value placed = builder.overlay(
      {*part, inverse->map}, accumulates ? builder.splat(shape, 0) : tensor);
  return Meaning(accumulates ? builder.add(placed, tensor) : placed);
}

Normalizer::Result Normalizer::convertFromElements(tensor::FromElementsOp op) {
  ArrayRef<int64_t> shape = op.getType().getShape();
  SmallVector<int64_t> strides = computeSuffixProduct(shape);
  Value tensor = builder.splat(shape, 0);
  for (auto [position, element] : llvm::enumerate(op.getElements()))
    tensor = writeElement(tensor,
                          getAffineConstantExprs(delinearize(position, strides),
                                                 builder.getContext()),
                          values.lookup(element));
  return Meaning(tensor);
}
