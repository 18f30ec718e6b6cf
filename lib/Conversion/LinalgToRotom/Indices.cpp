//===- Indices.cpp - Affine indices over a box of loops -------------------===//

#include "Indices.h"
#include "fhelium/Dialect/Rotom/IR/Rotom.h"
#include "fhelium/Support/Affine.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include <map>

using namespace mlir;
using namespace fhelium;
using namespace fhelium::indices;

/// The most places at which a fitted table may leave its slope.
static constexpr int64_t kMaxSteps = 24;

static int64_t evaluate(AffineExpr expr, ArrayRef<int64_t> point) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return constant.getValue();
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return point[dim.getPosition()];
  auto binary = cast<AffineBinaryOpExpr>(expr);
  return applyAffine(expr.getKind(), evaluate(binary.getLHS(), point),
                     evaluate(binary.getRHS(), point));
}

bool indices::isWithin(AffineExpr expr, Domain domain, int64_t low,
                       int64_t high) {
  return rotom::staysInside(AffineMap::get(domain.size(), 0, expr - low),
                            domain, high - low + 1);
}

AffineExpr indices::combine(AffineExprKind kind, AffineExpr lhs, AffineExpr rhs,
                            Domain domain) {
  if (!lhs || !rhs)
    return {};
  auto constant = dyn_cast<AffineConstantExpr>(rhs);
  if (kind == AffineExprKind::Mul && !constant && !isa<AffineConstantExpr>(lhs))
    return {};
  if (kind != AffineExprKind::Add && kind != AffineExprKind::Mul &&
      (!constant || constant.getValue() <= 0))
    return {};
  if (kind == AffineExprKind::Mod &&
      isWithin(lhs, domain, 0, constant.getValue() - 1))
    return lhs;
  AffineExpr result = getAffineBinaryOpExpr(kind, lhs, rhs);
  if (!rotom::isCompact(AffineMap::get(domain.size(), 0, result)) ||
      !isWithin(result, domain, -kMaxIndex, kMaxIndex))
    return {};
  int64_t first = evaluate(result, SmallVector<int64_t>(domain.size()));
  return isWithin(result, domain, first, first)
             ? getAffineConstantExpr(first, result.getContext())
             : result;
}

AffineExpr indices::substitute(AffineExpr expr, unsigned numDims,
                               ArrayRef<AffineExpr> operands, Domain domain) {
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return operands[dim.getPosition()];
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return operands[numDims + symbol.getPosition()];
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return constant.getValue() >= -kMaxIndex && constant.getValue() <= kMaxIndex
               ? expr
               : AffineExpr();
  auto binary = cast<AffineBinaryOpExpr>(expr);
  return combine(
      expr.getKind(), substitute(binary.getLHS(), numDims, operands, domain),
      substitute(binary.getRHS(), numDims, operands, domain), domain);
}

SmallVector<int64_t> indices::narrow(Domain domain,
                                     ArrayRef<AffineExpr> exprs) {
  SmallVector<int64_t> sizes(domain.size(), 1);
  for (AffineExpr expr : exprs)
    expr.walk([&](AffineExpr part) {
      if (auto dim = dyn_cast<AffineDimExpr>(part))
        sizes[dim.getPosition()] = domain[dim.getPosition()];
    });
  return sizes;
}

std::optional<std::vector<int64_t>> indices::tabulate(AffineExpr expr,
                                                      Domain domain) {
  std::optional<int64_t> count = rotom::multiplyUpTo(domain, kMaxTable);
  if (!count)
    return std::nullopt;
  std::vector<int64_t> table(*count);
  SmallVector<int64_t> point(domain.size());
  for (int64_t &entry : table) {
    entry = evaluate(expr, point);
    for (size_t loop = point.size(); loop-- && ++point[loop] == domain[loop];)
      point[loop] = 0;
  }
  return table;
}

/// Fits `line[i] - line[0]` modulo `size`, for i the value of `counter`: as
/// stairs of one width, or as a slope and a few single steps.
static AffineExpr fitLine(ArrayRef<int64_t> line, AffineExpr counter,
                          int64_t size) {
  int64_t count = line.size();
  auto getRise = [&](int64_t i) {
    int64_t rise = (line[i] - line[i - 1]) % size;
    return 2 * std::abs(rise) <= size ? rise : rise - (rise < 0 ? -size : size);
  };
  std::map<int64_t, int64_t> frequencies;
  SmallVector<int64_t> edges;
  for (int64_t i = 1; i < count; ++i) {
    ++frequencies[getRise(i)];
    if (getRise(i))
      edges.push_back(i);
  }
  if (edges.empty())
    return counter * 0;
  if (int64_t width = edges.size() > 1 ? edges[1] - edges[0] : 0;
      width >= edges[0] && edges.back() + width >= count &&
      llvm::all_of(llvm::seq(edges.size()), [&](int64_t k) {
        return edges[k] == edges[0] + k * width &&
               getRise(edges[k]) == getRise(edges[0]);
      }))
    return (counter + (width - edges[0])).floorDiv(width) * getRise(edges[0]);

  auto [slope, frequency] =
      *llvm::max_element(frequencies, llvm::less_second());
  if (count - 1 - frequency > kMaxSteps)
    return {};
  AffineExpr result = counter * slope;
  for (int64_t i = 1; i < count; ++i)
    result =
        result + (counter + (count - i)).floorDiv(count) * (getRise(i) - slope);
  return result;
}

AffineExpr indices::fit(ArrayRef<int64_t> table, Domain domain, int64_t size,
                        MLIRContext *context) {
  AffineExpr result = getAffineConstantExpr(llvm::mod(table[0], size), context);
  for (auto [loop, stride] : llvm::enumerate(computeSuffixProduct(domain))) {
    SmallVector<int64_t> line;
    for (int64_t i = 0; i < domain[loop]; ++i)
      line.push_back(table[i * stride]);
    AffineExpr part = fitLine(line, getAffineDimExpr(loop, context), size);
    if (!part)
      return {};
    result = result + part;
  }
  if (!isWithin(result, domain, 0, size - 1))
    result = result % size;
  std::optional<std::vector<int64_t>> fitted = tabulate(result, domain);
  auto agree = [&](int64_t a, int64_t b) { return a == llvm::mod(b, size); };
  return fitted && llvm::all_of_zip(*fitted, table, agree) ? result
                                                           : AffineExpr();
}

AffineExpr indices::clamp(AffineExpr expr, Domain domain, int64_t low,
                          int64_t high) {
  auto values = tabulate(expr, narrow(domain, expr));
  if (!values)
    return {};
  auto [least, most] = std::minmax_element(values->begin(), values->end());
  if (*least >= low && *most <= high)
    return expr;
  int64_t count = *most - *least + 1, floor = std::clamp(*least, low, high);
  if (count > kMaxTable)
    return {};
  SmallVector<int64_t> line;
  for (int64_t value = *least; value <= *most; ++value)
    line.push_back(std::clamp(value, low, high) - floor);
  AffineExpr fitted = fit(line, count, line.back() + 1, expr.getContext());
  return fitted ? fitted.replaceDims(expr - *least) + floor : fitted;
}

/// Inverts `expr`, which is a constant plus a multiple of each of `loops`.
/// Appends the index of each loop, as a function of `position`.
static bool invertRadix(AffineExpr expr, Domain domain,
                        MutableArrayRef<unsigned> loops, AffineExpr position,
                        SmallVectorImpl<AffineExpr> &results) {
  SmallVector<int64_t> point(domain.size()), strides(domain.size());
  int64_t origin = evaluate(expr, point), lowest = origin;
  AffineExpr linear = getAffineConstantExpr(origin, expr.getContext());
  for (unsigned loop : loops) {
    point[loop] = 1;
    strides[loop] = evaluate(expr, point) - origin;
    point[loop] = 0;
    linear = linear + getAffineDimExpr(loop, expr.getContext()) * strides[loop];
    lowest += std::min<int64_t>(strides[loop], 0) * (domain[loop] - 1);
  }
  if (simplifyAffineExpr(expr - linear, domain.size(), 0) != 0)
    return false;
  llvm::stable_sort(loops, [&](unsigned a, unsigned b) {
    return std::abs(strides[a]) > std::abs(strides[b]);
  });
  int64_t reach = 0;
  for (unsigned loop : llvm::reverse(loops)) {
    if (std::abs(strides[loop]) <= reach)
      return false;
    reach += std::abs(strides[loop]) * (domain[loop] - 1);
  }
  AffineExpr rest = position - lowest;
  for (unsigned loop : loops) {
    int64_t stride = std::abs(strides[loop]);
    AffineExpr count = rest.floorDiv(stride);
    rest = rest % stride;
    // A remainder that is left at the end pushes the index out of its range.
    if (loop == loops.back())
      count = count + rest * (domain[loop] + lowest);
    results.push_back(strides[loop] > 0 ? count : (domain[loop] - 1) - count);
  }
  return true;
}

/// Inverts `expr`, a function of `loop` alone, by its table.
static AffineExpr invertTable(AffineExpr expr, Domain domain, unsigned loop,
                              int64_t size) {
  auto table = tabulate(expr, narrow(domain, expr));
  if (!table || size > kMaxTable)
    return {};
  int64_t outside = domain[loop];
  std::vector<int64_t> inverse(size, outside);
  for (auto [iteration, element] : llvm::enumerate(*table))
    if (std::exchange(inverse[element], iteration) != outside)
      return {};
  return fit(inverse, size, outside + (size > outside), expr.getContext());
}

std::optional<Inverse> indices::invert(ArrayRef<AffineExpr> exprs,
                                       Domain domain, ArrayRef<int64_t> target,
                                       MLIRContext *context) {
  Inverse inverse{{}, SmallVector<AffineExpr>(domain.size()), {}};
  SmallVector<AffineExpr> results;
  for (auto [axis, expr] : llvm::enumerate(exprs)) {
    AffineExpr position = getAffineDimExpr(axis, context);
    SmallVector<unsigned> loops;
    for (unsigned loop = 0; loop < domain.size(); ++loop)
      if (expr.isFunctionOfDim(loop))
        loops.push_back(loop);
    if (loops.empty()) {
      inverse.shape.push_back(1);
      results.push_back(position - expr);
    } else if (!invertRadix(expr, domain, loops, position, results)) {
      AffineExpr fitted =
          loops.size() == 1 ? invertTable(expr, domain, loops[0], target[axis])
                            : AffineExpr();
      if (!fitted)
        return std::nullopt;
      results.push_back(fitted.replaceDims(position));
    }
    for (unsigned loop : loops) {
      if (inverse.axes[loop])
        return std::nullopt;
      inverse.axes[loop] = getAffineDimExpr(inverse.shape.size(), context);
      inverse.shape.push_back(domain[loop]);
    }
  }
  inverse.map = AffineMap::get(target.size(), 0, results, context);
  return inverse;
}
