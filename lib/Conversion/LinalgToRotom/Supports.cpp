//===- Supports.cpp - Where a tensor may be other than zero ---------------===//

#include "Supports.h"
#include "Constants.h"
#include "fhelium/Dialect/Rotom/Analysis/Terms.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace fhelium;

/// Each part costs a visit to every element, so large tensors keep their masks.
static constexpr int64_t kMaxElements = 1 << 16;
/// A longer sum is seen through only as far as it was asked about before.
static constexpr unsigned kMaxDepth = 16;

static int64_t count(Value tensor) {
  return cast<ShapedType>(tensor.getType()).getNumElements();
}

llvm::BitVector Supports::find(Value tensor, unsigned depth) {
  if (auto entry = known.find(tensor); entry != known.end())
    return entry->second;
  llvm::BitVector support(count(tensor), true);
  if (DenseElementsAttr elements = getElements(tensor)) {
    for (auto [element, value] : llvm::enumerate(elements.getValues<double>()))
      support[element] = value != 0;
  } else if (auto linear = tensor.getDefiningOp<rotom::LinearOp>();
             linear && linear.isGather()) {
    rotom::forEachRow(linear.getLinearMap(),
                      [&](int64_t element, ArrayRef<rotom::Term> terms) {
                        support[element] = !terms.empty();
                      });
  } else if (auto sum = tensor.getDefiningOp<arith::AddFOp>();
             sum && depth < kMaxDepth) {
    support = find(sum.getLhs(), depth + 1);
    support |= find(sum.getRhs(), depth + 1);
  }
  return known[tensor] = support;
}

bool Supports::areDisjoint(Value lhs, Value rhs) {
  return count(lhs) <= kMaxElements && !find(lhs, 0).anyCommon(find(rhs, 0));
}
