//===- LinearMap.cpp - Linear maps given by affine indices ----------------===//

#include "fhelium/Dialect/Rotom/IR/Rotom.h"

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rotom;

LinearMap LinearMap::getIdentity(RankedTensorType source,
                                 RankedTensorType result) {
  return {
      source,
      result,
      AffineMap::getMultiDimIdentityMap(result.getRank(), result.getContext()),
      /*weight=*/{},
      /*weightMap=*/{},
      /*reduction=*/{}};
}

SmallVector<int64_t> LinearMap::getDomain() const {
  return llvm::to_vector(
      llvm::concat<const int64_t>(result.getShape(), reduction));
}

bool LinearMap::isConversion() const {
  return !weight && reduction.empty() && sourceMap.isIdentity() &&
         source.getShape() == result.getShape();
}

static bool dividesByPositiveConstants(AffineMap map) {
  bool valid = true;
  map.walkExprs([&](AffineExpr expr) {
    auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
    if (!binary || expr.getKind() == AffineExprKind::Add ||
        expr.getKind() == AffineExprKind::Mul)
      return;
    auto divisor = dyn_cast<AffineConstantExpr>(binary.getRHS());
    valid &= divisor && divisor.getValue() > 0;
  });
  return valid;
}

LogicalResult
LinearMap::verify(function_ref<InFlightDiagnostic()> emitError) const {
  if (bool(weight) != bool(weightMap))
    return emitError() << "needs a weight and its map together";
  SmallVector<int64_t> domain = getDomain();
  if (llvm::any_of(domain, [](int64_t size) { return size <= 0; }))
    return emitError() << "ranges over an empty axis";
  if (!multiplyUpTo(domain, kMaxTerms))
    return emitError() << "has more than " << kMaxTerms << " terms";
  for (auto [type, map] : {std::pair(source, sourceMap), {weight, weightMap}}) {
    if (!map)
      continue;
    if (map.getNumDims() != domain.size() || map.getNumSymbols() ||
        map.getNumResults() != type.getRank())
      return emitError() << "needs a map from " << domain.size()
                         << " indices (the result's, then the reduction's) to "
                         << type.getRank() << " for " << type;
    if (!dividesByPositiveConstants(map))
      return emitError() << "may divide indices by positive constants only";
  }
  LayoutAttr from = getLayout(source), to = getLayout(result);
  if (bool(from) != bool(to))
    return emitError() << "needs a layout on both source and result, or none";
  if (from && from.getN() != to.getN())
    return emitError() << "cannot go from n = " << from.getN()
                       << " to n = " << to.getN();
  return success();
}

/// The least and greatest values of `expr` over indices below `domain`.
static std::pair<double, double> getInterval(AffineExpr expr,
                                             ArrayRef<int64_t> domain) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return {constant.getValue(), constant.getValue()};
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return {0, domain[dim.getPosition()] - 1};
  auto binary = cast<AffineBinaryOpExpr>(expr);
  auto [a, b] = getInterval(binary.getLHS(), domain);
  auto [c, d] = getInterval(binary.getRHS(), domain);
  switch (expr.getKind()) {
  case AffineExprKind::Add:
    return {a + c, b + d};
  case AffineExprKind::Mul:
    return std::minmax({a * c, a * d, b * c, b * d});
  case AffineExprKind::Mod:
    return {0, c - 1};
  case AffineExprKind::FloorDiv:
    return {std::floor(a / c), std::floor(b / c)};
  default:
    return {std::ceil(a / c), std::ceil(b / c)};
  }
}

bool rotom::staysInside(AffineMap map, ArrayRef<int64_t> domain,
                        ArrayRef<int64_t> shape) {
  return llvm::all_of_zip(map.getResults(), shape,
                          [&](AffineExpr expr, int64_t size) {
                            auto [low, high] = getInterval(expr, domain);
                            return low >= 0 && high < size;
                          });
}

bool rotom::isCompact(AffineMap map) {
  int size = 0;
  map.walkExprs([&](AffineExpr) { ++size; });
  return size <= 200;
}
