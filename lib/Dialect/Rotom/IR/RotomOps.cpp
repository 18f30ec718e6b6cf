//===- RotomOps.cpp - Ops on packed tensors -------------------------------===//

#include "fhelium/Dialect/Rotom/IR/Rotom.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rotom;

#define GET_OP_CLASSES
#include "fhelium/Dialect/Rotom/IR/RotomOps.cpp.inc"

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
  auto domain = llvm::to_vector(result.getShape());
  llvm::append_range(domain, reduction);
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

static RankedTensorType getTensorType(Value value) {
  return value ? cast<RankedTensorType>(value.getType()) : nullptr;
}

//===----------------------------------------------------------------------===//
// LinearOp
//===----------------------------------------------------------------------===//

LinearMap LinearOp::getLinearMap() {
  return {getTensorType(getSource()),
          getTensorType(getResult()),
          getSourceMap(),
          getTensorType(getWeight()),
          getWeightMap().value_or(AffineMap()),
          getReduction()};
}

LogicalResult LinearOp::verify() {
  return getLinearMap().verify([&] { return emitOpError(); });
}

OpFoldResult LinearOp::fold(FoldAdaptor) {
  if (isGather() && getSource().getType() == getType() &&
      getSourceMap().isIdentity())
    return getSource();
  return {};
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

/// Reads through a gather that feeds the map, so that it moves no data.
LogicalResult LinearOp::canonicalize(LinearOp op, PatternRewriter &rewriter) {
  auto gather = op.getSource().getDefiningOp<LinearOp>();
  if (!gather || !gather.isGather() || getLayout(op.getType()))
    return failure();
  // An index outside the gather's result reads zero; composed, it might not.
  auto domain = llvm::to_vector(op.getType().getShape());
  llvm::append_range(domain, op.getReduction());
  for (auto [expr, size] : llvm::zip_equal(op.getSourceMap().getResults(),
                                           gather.getType().getShape())) {
    auto [low, high] = getInterval(expr, domain);
    if (low < 0 || high >= size)
      return failure();
  }
  AffineMap composed =
      simplifyAffineMap(gather.getSourceMap().compose(op.getSourceMap()));
  // A long chain of reshapes would otherwise grow the map exponentially.
  int size = 0;
  composed.walkExprs([&](AffineExpr) { ++size; });
  if (size > 200)
    return failure();
  rewriter.modifyOpInPlace(op, [&] {
    op.getSourceMutable().assign(gather.getSource());
    op.setSourceMap(composed);
    op.removeGainAttr();
  });
  return success();
}

//===----------------------------------------------------------------------===//
// ConvertLayoutOp
//===----------------------------------------------------------------------===//

LinearMap ConvertLayoutOp::getLinearMap() {
  return {getSource().getType(),
          getType(),
          AffineMap::getMultiDimIdentityMap(getType().getRank(), getContext()),
          /*weight=*/{},
          /*weightMap=*/{},
          /*reduction=*/{}};
}

LogicalResult ConvertLayoutOp::verify() {
  return getLinearMap().verify([&] { return emitOpError(); });
}

OpFoldResult ConvertLayoutOp::fold(FoldAdaptor) {
  if (getSource().getType() == getType())
    return getSource();
  auto inner = getSource().getDefiningOp<ConvertLayoutOp>();
  if (!inner)
    return {};
  getSourceMutable().assign(inner.getSource());
  return getResult();
}

//===----------------------------------------------------------------------===//
// SlotsOp and DiagonalsOp
//===----------------------------------------------------------------------===//

LogicalResult SlotsOp::verify() {
  LayoutAttr layout = getLayout();
  if (failed(layout.verifyEncoding(getSource().getType().getShape(), {},
                                   [&] { return emitOpError(); })))
    return failure();
  if (getType().getShape() !=
      ArrayRef<int64_t>{layout.getNumCiphertexts(), layout.getPeriod()})
    return emitOpError() << "gives " << layout.getNumCiphertexts()
                         << " row(s) of " << layout.getPeriod() << " slots";
  return success();
}

LinearMap DiagonalsOp::getLinearMap() {
  return {cast<RankedTensorType>(getSourceType()),
          cast<RankedTensorType>(getTargetType()),
          getSourceMap(),
          getTensorType(getWeight()),
          getWeightMap().value_or(AffineMap()),
          getReduction()};
}

LogicalResult DiagonalsOp::verify() {
  if (getType().getRank() != 2)
    return emitOpError() << "gives one row per diagonal";
  return getLinearMap().verify([&] { return emitOpError(); });
}
