//===- Dependence.cpp - Whether iterations touch one another's elements ---===//

#include "Normalizer.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/BitVector.h"

using namespace mlir;
using namespace fhelium;

/// The test compares every pair.
static constexpr size_t kMaxAccesses = 256;

/// The elements of `shape` that `at` reaches, unless there are too many.
static std::optional<llvm::BitVector> findElements(ArrayRef<AffineExpr> at,
                                                   ArrayRef<int64_t> domain,
                                                   ArrayRef<int64_t> shape,
                                                   MLIRContext *context) {
  auto offsets =
      indices::tabulate(linearize(context, at, computeSuffixProduct(shape)),
                        indices::narrow(domain, at));
  if (!offsets)
    return std::nullopt;
  llvm::BitVector elements(computeProduct(shape));
  for (int64_t offset : *offsets)
    if (offset >= 0 && offset < elements.size())
      elements.set(offset);
  return elements;
}

bool Normalizer::areIndependent(ArrayRef<Access> accesses, unsigned loop) {
  if (accesses.size() > kMaxAccesses ||
      llvm::any_of(accesses, [](const Access &access) {
        return llvm::is_contained(access.at, AffineExpr());
      }))
    return false;
  SmallVector<std::optional<llvm::BitVector>> reached(accesses.size());
  auto reach = [&](size_t i) -> const std::optional<llvm::BitVector> & {
    const Access &access = accesses[i];
    if (!reached[i])
      reached[i] = findElements(access.at, access.domain, access.shape,
                                access.op->getContext());
    return reached[i];
  };
  for (auto [i, write] : llvm::enumerate(accesses)) {
    if (!isa<tensor::InsertOp>(write.op))
      continue;
    // The indices of a write tell the loops that they use.
    bool tellsLoop = llvm::any_of(
        write.at, [&](AffineExpr at) { return at.isFunctionOfDim(loop); });
    for (auto [j, other] : llvm::enumerate(accesses)) {
      if (write.accumulates && other.accumulates)
        continue;
      if (tellsLoop && write.at == other.at &&
          llvm::all_of(llvm::zip(indices::narrow(write.domain, write.at),
                                 indices::narrow(other.domain, other.at)),
                       [](auto sizes) {
                         return std::get<0>(sizes) == std::get<1>(sizes);
                       }))
        continue;
      if (!reach(i) || !reach(j) || reach(i)->anyCommon(*reach(j)))
        return false;
    }
  }
  return true;
}
