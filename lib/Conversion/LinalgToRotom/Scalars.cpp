//===- Scalars.cpp - Scalar ops, for all iterations at once ---------------===//

#include "Normalizer.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;
using namespace fhelium;
using indices::kMaxIndex;

Meaning Normalizer::getScalar(double value) {
  return View{builder.splat({}, value), builder.getMap(0)};
}

Meaning Normalizer::getInteger(int64_t value) {
  return std::abs(value) <= kMaxIndex
             ? Meaning(builder.getAffineConstantExpr(value))
             : getScalar(value);
}

/// `view`, with a dimension for each open loop.
View Normalizer::widen(View view) {
  if (view.tensor)
    view.map = builder.getMap(domain.size(), view.map.getResults());
  return view;
}

Normalizer::Exprs Normalizer::getIndices(const Meaning &scalar) {
  if (scalar.index)
    return {scalar.index};
  Exprs indices(scalar.view.map.getResults());
  if (scalar.factor.tensor)
    llvm::append_range(indices, scalar.factor.map.getResults());
  return indices;
}

bool Normalizer::isUniform(const Meaning &scalar) {
  return llvm::all_of(getIndices(scalar), [](AffineExpr index) {
    return index.isSymbolicOrConstant();
  });
}

std::optional<int64_t> Normalizer::getConstant(const Meaning &scalar) {
  if (auto constant = dyn_cast_or_null<AffineConstantExpr>(scalar.index))
    return constant.getValue();
  return std::nullopt;
}

/// The loops that `exprs` use and those of size 1, as the axes of a tensor: its
/// shape, the map onto it, and the map back.
static std::tuple<SmallVector<int64_t>, AffineMap, AffineMap>
project(ArrayRef<int64_t> domain, ArrayRef<AffineExpr> exprs,
        NormalFormBuilder &builder) {
  SmallVector<int64_t> sizes = indices::narrow(domain, exprs), shape;
  SmallVector<AffineExpr> onto, back;
  for (auto [loop, size] : llvm::enumerate(domain)) {
    back.push_back(builder.getAffineConstantExpr(0));
    if (sizes[loop] != size)
      continue;
    back.back() = builder.getAffineDimExpr(shape.size());
    onto.push_back(builder.getAffineDimExpr(loop));
    shape.push_back(size);
  }
  return {shape, builder.getMap(domain.size(), onto),
          builder.getMap(shape.size(), back)};
}

FailureOr<View> Normalizer::getView(const Meaning &scalar) {
  if (scalar.factor.tensor) {
    Result product = lift({scalar.view, scalar.factor}, [&](ValueRange parts) {
      return builder.multiply(parts[0], parts[1]);
    });
    if (failed(product))
      return failure();
    return widen(product->view);
  }
  if (!scalar.index)
    return widen(scalar.view);
  auto [shape, onto, back] = project(domain, scalar.index, builder);
  auto table =
      indices::tabulate(scalar.index, indices::narrow(domain, scalar.index));
  if (!table)
    return builder.emitError() << "an index that is used as data takes more "
                               << "than " << indices::kMaxTable << " values";
  std::vector<double> elements(table->begin(), table->end());
  return View{builder.constant(DenseElementsAttr::get(
                  builder.getTensorType(shape), ArrayRef(elements))),
              onto};
}

Normalizer::Result
Normalizer::lift(ArrayRef<Meaning> scalars,
                 function_ref<FailureOr<Value>(ValueRange)> build) {
  SmallVector<View> views;
  Exprs used;
  for (const Meaning &scalar : scalars) {
    FailureOr<View> view = getView(scalar);
    if (failed(view))
      return failure();
    views.push_back(*view);
    llvm::append_range(used, view->map.getResults());
  }
  auto [shape, onto, back] = project(domain, used, builder);
  if (!rotom::multiplyUpTo(shape, rotom::kMaxElements))
    return builder.emitError() << "an intermediate tensor has more than "
                               << rotom::kMaxElements << " elements";
  llvm::SaveAndRestore folding(
      builder.foldsMaps,
      llvm::all_of(views, [](View view) { return getElements(view.tensor); }));
  SmallVector<Value> tensors;
  for (View view : views)
    tensors.push_back(
        builder.gather({view.tensor, view.map.compose(back)}, shape));
  FailureOr<Value> result = build(tensors);
  if (failed(result))
    return failure();
  if (std::optional<double> value = getSplatValue(*result))
    return getScalar(*value);
  return Meaning(View{*result, onto});
}

/// The results of `map`, each null unless it is affine in the open loops.
Normalizer::Exprs Normalizer::applyMap(AffineMap map, ValueRange operands) {
  Exprs arguments, results;
  for (Value operand : operands)
    arguments.push_back(values.lookup(operand).index);
  for (AffineExpr result : map.getResults())
    results.push_back(
        indices::substitute(result, map.getNumDims(), arguments, domain));
  return results;
}

AffineExpr Normalizer::getExtremeIndex(Reduction kind,
                                       ArrayRef<AffineExpr> candidates) {
  if (candidates.empty() || llvm::is_contained(candidates, AffineExpr()))
    return {};
  AffineExpr best = candidates.front();
  for (AffineExpr other : candidates.drop_front()) {
    if (isa<AffineConstantExpr>(other))
      std::swap(best, other);
    AffineExpr gain =
        kind == Reduction::Max
            ? indices::clamp(other - best, domain, 0, 2 * kMaxIndex)
            : indices::clamp(other - best, domain, -2 * kMaxIndex, 0);
    if (!(best = indices::combine(AffineExprKind::Add, best, gain, domain)))
      break;
  }
  return best;
}

/// The integer that `op` gives, if that is affine in the open loops.
AffineExpr Normalizer::convertIndexOp(Operation *op) {
  if (auto counter = dyn_cast<linalg::IndexOp>(op))
    return counters[counter.getDim()];
  if (auto apply = dyn_cast<affine::AffineApplyOp>(op))
    return applyMap(apply.getMap(), op->getOperands())[0];
  if (auto max = dyn_cast<affine::AffineMaxOp>(op))
    return getExtremeIndex(Reduction::Max,
                           applyMap(max.getMap(), op->getOperands()));
  if (auto min = dyn_cast<affine::AffineMinOp>(op))
    return getExtremeIndex(Reduction::Min,
                           applyMap(min.getMap(), op->getOperands()));
  if (op->getNumOperands() == 0 || op->getOperand(0).getType().isInteger(1))
    return {};
  AffineExpr a = values.lookup(op->getOperands().front()).index,
             b = values.lookup(op->getOperands().back()).index;
  if (auto dim = dyn_cast<tensor::DimOp>(op)) {
    ArrayRef<int64_t> shape = getShape(lookup(dim.getSource()));
    std::optional<int64_t> axis = b ? getConstant(b) : std::nullopt;
    return axis && uint64_t(*axis) < shape.size()
               ? builder.getAffineConstantExpr(shape[*axis])
               : AffineExpr();
  }
  if (!a || !b)
    return {};
  auto combine = [&](AffineExprKind kind, AffineExpr rhs) {
    return indices::combine(kind, a, rhs, domain);
  };
  bool isNatural = indices::isWithin(a, domain, 0, kMaxIndex);
  if (isa<arith::IndexCastOp, arith::ExtSIOp, arith::TruncIOp>(op) ||
      (isNatural && isa<arith::IndexCastUIOp, arith::ExtUIOp>(op)))
    return a;
  if (isa<arith::AddIOp, arith::SubIOp>(op))
    return combine(AffineExprKind::Add, isa<arith::SubIOp>(op) ? -b : b);
  if (isa<arith::MulIOp>(op))
    return combine(AffineExprKind::Mul, b);
  if (isa<arith::FloorDivSIOp>(op) ||
      (isNatural && isa<arith::DivSIOp, arith::DivUIOp>(op)))
    return combine(AffineExprKind::FloorDiv, b);
  // Wrapping around a machine word keeps a remainder by a power of two.
  if ((isNatural && isa<arith::RemSIOp, arith::RemUIOp>(op)) ||
      (isa<arith::RemUIOp>(op) &&
       llvm::isPowerOf2_64(getConstant(b).value_or(0))))
    return combine(AffineExprKind::Mod, b);
  if (isa<arith::MaxSIOp, arith::MinSIOp>(op))
    return getExtremeIndex(
        isa<arith::MaxSIOp>(op) ? Reduction::Max : Reduction::Min, {a, b});
  return {};
}

Normalizer::Result Normalizer::convertScalarOp(Operation *op) {
  Type type = op->getResult(0).getType();
  if (type.isIntOrIndex() && !type.isInteger(1)) {
    int64_t limit =
        type.isIndex()
            ? kMaxIndex
            : llvm::maxIntN(std::min(type.getIntOrFloatBitWidth(), 32u));
    if (AffineExpr index = convertIndexOp(op);
        index && indices::isWithin(index, domain, -limit, limit))
      return Meaning(index);
  }
  if (isa<affine::AffineApplyOp, affine::AffineMaxOp, affine::AffineMinOp>(op))
    return builder.emitError()
           << "this index must be affine in the loops, divide by positive "
              "constants only, and stay below 2^31";

  if (auto extract = dyn_cast<tensor::ExtractOp>(op))
    return convertExtract(extract);
  if (llvm::any_of(op->getOperandTypes(), llvm::IsaPred<ShapedType>))
    return refuse(op);

  // A product waits, through additions of zero, for a sum that may absorb it.
  Meanings operands = getMeanings(op->getOperands());
  if (isa<arith::AddFOp>(op) && op->hasOneUse())
    for (unsigned side : {0, 1})
      if (!operands[side].factor.tensor &&
          getSplatValue(operands[side].view.tensor) == 0.0)
        return operands[1 - side];
  if (isa<arith::MulFOp>(op) && op->hasOneUse() && !isUniform(operands[0]) &&
      !isUniform(operands[1])) {
    FailureOr<View> lhs = getView(operands[0]);
    FailureOr<View> rhs = succeeded(lhs) ? getView(operands[1]) : lhs;
    if (failed(rhs))
      return failure();
    return Meaning(*lhs, *rhs);
  }
  return lift(operands, [&](ValueRange tensors) {
    return builder.applyElementwise(op, tensors);
  });
}
