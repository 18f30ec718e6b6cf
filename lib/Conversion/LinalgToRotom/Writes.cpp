//===- Writes.cpp - Tensors that are written one element at a time --------===//

#include "Normalizer.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace fhelium;

static Meaning getLatest(std::shared_ptr<Writes> writes) {
  Meaning tensor;
  tensor.count = writes->log.size();
  tensor.writes = std::move(writes);
  return tensor;
}

static void append(Writes &writes, int64_t offset, const Meaning &scalar) {
  writes.places[offset].push_back(writes.log.size());
  writes.log.emplace_back(offset, scalar);
}

static int64_t getOffset(AffineMap position, Value tensor) {
  return linearize(position.getConstantResults(),
                   computeSuffixProduct(getShape(tensor)));
}

Value Normalizer::getTensor(const Meaning &meaning) {
  if (!meaning.writes)
    return meaning.view.tensor;
  Writes &writes = *meaning.writes;
  if (Value known = writes.tensors.lookup(meaning.count))
    return known;

  llvm::SaveAndRestore outside(domain, {});
  auto type = cast<RankedTensorType>(writes.base.getType());
  ArrayRef<int64_t> shape = type.getShape();
  SmallVector<int64_t> ones(shape.size(), 1);
  std::vector<double> kept(type.getNumElements(), 1), constants(kept.size());
  Value zeros = builder.splat(shape, 0), written = zeros;
  for (auto &[offset, scalar] :
       llvm::reverse(ArrayRef(writes.log).take_front(meaning.count))) {
    if (!std::exchange(kept[offset], 0))
      continue;
    // A scalar outside all loops has one element, so it has a view.
    Value element = builder.gather(*getView(scalar), {});
    if (std::optional<double> value = getSplatValue(element))
      constants[offset] = *value;
    else
      written = builder.add(
          written,
          builder.embed(builder.reshape(element, ones),
                        delinearize(offset, computeSuffixProduct(shape)),
                        zeros));
  }
  auto make = [&](ArrayRef<double> data) {
    return builder.constant(DenseElementsAttr::get(type, data));
  };
  Value rest = builder.select(make(kept), writes.base, make(constants));
  return writes.tensors[meaning.count] = builder.add(written, rest);
}

Meaning Normalizer::readWritten(const Meaning &tensor, const Exprs &at) {
  Writes &writes = *tensor.writes;
  AffineMap position = builder.getMap(domain.size(), at);
  if (!position.isConstant() ||
      !rotom::staysInside(position, domain, getShape(writes.base)))
    return readElement(getTensor(tensor), at);
  ArrayRef<size_t> places = writes.places[getOffset(position, writes.base)];
  const size_t *later = llvm::lower_bound(places, tensor.count);
  return later == places.begin() ? readElement(writes.base, at)
                                 : writes.log[*std::prev(later)].second;
}

Meaning Normalizer::write(Value destination, const Exprs &at,
                          const Meaning &scalar) {
  Meaning tensor = values.lookup(destination);
  std::shared_ptr<Writes> writes = tensor.writes;
  if (!writes || tensor.count != writes->log.size() ||
      writes->tensors.contains(tensor.count)) {
    writes = std::make_shared<Writes>();
    writes->base = lookup(destination);
  }
  append(*writes, getOffset(builder.getMap(0, at), writes->base), scalar);
  return getLatest(writes);
}

Meaning Normalizer::convertFromElements(tensor::FromElementsOp op) {
  auto writes = std::make_shared<Writes>();
  writes->base = builder.splat(op.getType().getShape(), 0);
  for (auto [offset, element] : llvm::enumerate(op.getElements()))
    append(*writes, offset, values.lookup(element));
  return getLatest(writes);
}
