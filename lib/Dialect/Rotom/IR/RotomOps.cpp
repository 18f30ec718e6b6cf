//===- RotomOps.cpp - Ops on packed tensors -------------------------------===//

#include "fhelium/Dialect/FHE/IR/FHE.h"
#include "fhelium/Dialect/Rotom/IR/Alignment.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rotom;

#define GET_OP_CLASSES
#include "fhelium/Dialect/Rotom/IR/RotomOps.cpp.inc"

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
          llvm::to_vector(getReduction())};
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

/// If a gather makes `operand`, the map that reads through it, so that it moves
/// no data. Otherwise null.
static AffineMap readThroughGather(Value operand, AffineMap map,
                                   ArrayRef<int64_t> domain) {
  auto gather = operand.getDefiningOp<LinearOp>();
  // An index outside the gather's result reads zero; composed, it might not.
  if (!gather || !gather.isGather() || getLayout(operand.getType()) ||
      !staysInside(map, domain, gather.getType().getShape()))
    return {};
  AffineMap composed = simplifyAffineMap(gather.getSourceMap().compose(map));
  return isCompact(composed) ? composed : AffineMap();
}

LogicalResult LinearOp::canonicalize(LinearOp op, PatternRewriter &rewriter) {
  AffineMap composed = readThroughGather(op.getSource(), op.getSourceMap(),
                                         op.getLinearMap().getDomain());
  if (!composed)
    return failure();
  rewriter.modifyOpInPlace(op, [&] {
    op.getSourceMutable().assign(op.getSource().getDefiningOp()->getOperand(0));
    op.setSourceMap(composed);
    op.removeGainAttr();
  });
  return success();
}

LinearOp rotom::createLinear(ImplicitLocOpBuilder &builder,
                             const LinearMap &map, Value source, Value weight) {
  return LinearOp::create(
      builder, map.result, source, AffineMapAttr::get(map.sourceMap), weight,
      weight ? AffineMapAttr::get(map.weightMap) : nullptr,
      builder.getDenseI64ArrayAttr(map.reduction), /*gain=*/nullptr);
}

//===----------------------------------------------------------------------===//
// MatmulOp
//===----------------------------------------------------------------------===//

LinearMap MatmulOp::getLinearMap() {
  return {getTensorType(getLhs()),
          getTensorType(getResult()),
          getLhsMap(),
          getTensorType(getRhs()),
          getRhsMap(),
          llvm::to_vector(getReduction())};
}

LogicalResult MatmulOp::verify() {
  auto emitError = [&] { return emitOpError(); };
  LinearMap map = getLinearMap();
  if (failed(map.verify(emitError)))
    return failure();
  std::optional<OperatorMap> space = OperatorMap::get(map);
  if (!space)
    return emitOpError() << "needs each axis to be a loop of its own, and each "
                            "loop to be in an "
                            "operand; use rotom.linear for other maps";
  LayoutAttr lhs = getLayout(map.source), rhs = getLayout(map.weight);
  bool isPublic = lhs && !rhs;
  if (bool(getBsgsBaby()) != isPublic ||
      getBsgsSourceAttr() != (isPublic ? lhs : nullptr))
    return emitOpError() << "has bsgs_baby, and the layout of lhs as "
                            "bsgs_source, exactly when "
                            "lhs is packed and rhs is public";
  if (isPublic &&
      failed(fhe::Bsgs::verify(emitError, *getBsgsBaby(), getBsgsStride())))
    return failure();
  if (!rhs)
    return getCompute()
               ? emitOpError()
                     << "has a compute layout only between two packed operands"
               : success();
  std::optional<Alignment> alignment =
      lhs ? align(*space, lhs, rhs) : std::nullopt;
  if (!alignment)
    return emitOpError()
           << "needs operands whose layouts are aligned; convert them first";
  if (LayoutAttr compute = alignment->compute.getLayout(getContext());
      compute != getComputeAttr())
    return emitOpError() << "needs compute = " << compute;
  return success();
}

/// Reads through a transpose or a broadcast.
LogicalResult MatmulOp::canonicalize(MatmulOp op, PatternRewriter &rewriter) {
  for (unsigned side : {0, 1}) {
    LinearMap map = op.getLinearMap();
    AffineMap &indexing = side ? map.weightMap : map.sourceMap;
    if (!(indexing = readThroughGather(op->getOperand(side), indexing,
                                       map.getDomain())))
      continue;
    Value source = op->getOperand(side).getDefiningOp()->getOperand(0);
    (side ? map.weight : map.source) = getTensorType(source);
    if (getLayout(op.getType()) || !OperatorMap::get(map))
      continue;
    rewriter.modifyOpInPlace(op, [&] {
      op->setOperand(side, source);
      op.setLhsMap(map.sourceMap);
      op.setRhsMap(map.weightMap);
    });
    return success();
  }
  return failure();
}

MatmulOp rotom::createMatmul(ImplicitLocOpBuilder &builder,
                             const LinearMap &map, Value lhs, Value rhs) {
  return MatmulOp::create(builder, map.result, lhs, map.sourceMap, rhs,
                          map.weightMap, map.reduction,
                          /*compute=*/nullptr, /*bsgs_source=*/nullptr,
                          /*bsgs_baby=*/nullptr,
                          /*bsgs_stride=*/1, /*gain=*/nullptr);
}

//===----------------------------------------------------------------------===//
// ConvertLayoutOp, ApplyRollOp and PinOp
//===----------------------------------------------------------------------===//

LogicalResult ConvertLayoutOp::verify() {
  return LinearMap::getIdentity(getSource().getType(), getType()).verify([&] {
    return emitOpError();
  });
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

bool rotom::isRollOf(LayoutAttr from, LayoutAttr to) {
  // A piece's place values, which say the same however it is cut.
  auto getPlaces = [](LayoutAttr layout) {
    SmallVector<std::tuple<int64_t, int64_t, int64_t>> places;
    for (Piece piece : Arrangement(layout).pieces) {
      for (; piece.axis != kReplication && piece.extent > 1;
           piece.stride *= 2) {
        int64_t extent = piece.extent % 2 ? piece.extent : 2;
        places.push_back(
            {piece.axis, extent, piece.axis < 0 ? 1 : piece.stride});
        piece.extent /= extent;
      }
    }
    llvm::sort(places);
    return places;
  };
  return from.getN() == to.getN() &&
         from.getRolls().size() != to.getRolls().size() &&
         getPlaces(from) == getPlaces(to);
}

LogicalResult ApplyRollOp::verify() {
  if (!isRollOf(getLayout(getSource().getType()), getLayout(getType())))
    return emitOpError() << "must add or remove rolls, and keep the pieces and "
                            "n; use rotom.convert_layout";
  return success();
}

LogicalResult PinOp::verify() {
  if (rotom::getLayout(getType()))
    return emitOpError()
           << "comes before layout assignment; use rotom.convert_layout";
  return getLayout().verifyEncoding(getType().getShape(), {},
                                    [&] { return emitOpError(); });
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
          llvm::to_vector(getReduction())};
}

LogicalResult DiagonalsOp::verify() {
  if (getType().getRank() != 2)
    return emitOpError() << "gives one row per diagonal";
  if (failed(fhe::Bsgs::verify([&] { return emitOpError(); }, getBaby(),
                               getStride())))
    return failure();
  return getLinearMap().verify([&] { return emitOpError(); });
}
