//===- FHECanonicalize.cpp - Simplifications of CKKS operations -----------===//

#include "fhelium/Dialect/FHE/IR/FHE.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace fhelium::fhe;
using fhelium::material::isConfigured;

static bool isZero(Value value) { return value.getDefiningOp<ZeroOp>(); }

static LogicalResult replaceByZero(Operation *op, PatternRewriter &rewriter) {
  rewriter.replaceOpWithNewOp<ZeroOp>(op, op->getResult(0).getType());
  return success();
}

/// Replaces `op` by `value`, unless it also changes the level or the scale.
static LogicalResult forward(Operation *op, Value value,
                             PatternRewriter &rewriter) {
  if (value.getType() != op->getResult(0).getType())
    return failure();
  rewriter.replaceOp(op, value);
  return success();
}

LogicalResult AddOp::canonicalize(AddOp op, PatternRewriter &rewriter) {
  if (isConfigured(op))
    return failure();
  if (isZero(op.getLhs()))
    return forward(op, op.getRhs(), rewriter);
  return isZero(op.getRhs()) ? forward(op, op.getLhs(), rewriter) : failure();
}

LogicalResult SubOp::canonicalize(SubOp op, PatternRewriter &rewriter) {
  if (isConfigured(op))
    return failure();
  if (op.getLhs() == op.getRhs())
    return replaceByZero(op, rewriter);
  return isZero(op.getRhs()) ? forward(op, op.getLhs(), rewriter) : failure();
}

LogicalResult MulOp::canonicalize(MulOp op, PatternRewriter &rewriter) {
  if (isConfigured(op))
    return failure();
  if (op.getType().getLevel() || llvm::none_of(op.getOperands(), isZero))
    return failure();
  return replaceByZero(op, rewriter);
}

LogicalResult MulScalarOp::canonicalize(MulScalarOp op,
                                        PatternRewriter &rewriter) {
  if (isConfigured(op))
    return failure();
  if (op.getNumber() == 1)
    return forward(op, op.getInput(), rewriter);
  // Once levels are placed, a rescale may rely on this op.
  if (op.getType().getLevel())
    return failure();
  if (op.getNumber() == 0 || isZero(op.getInput()))
    return replaceByZero(op, rewriter);
  auto inner = op.getInput().getDefiningOp<MulScalarOp>();
  if (!inner || isConfigured(inner) ||
      !std::isnormal(op.getNumber() * inner.getNumber()))
    return failure();
  rewriter.modifyOpInPlace(op, [&] {
    op.setValue(APFloat(op.getNumber() * inner.getNumber()));
    op.getInputMutable().assign(inner.getInput());
  });
  return success();
}

OpFoldResult AddScalarOp::fold(FoldAdaptor) {
  if (isConfigured(*this))
    return {};
  return getNumber() == 0 ? getInput() : OpFoldResult();
}

OpFoldResult RotateOp::fold(FoldAdaptor) {
  if (isConfigured(*this))
    return {};
  if (getLeftStep() == 0)
    return getInput();
  auto inner = getInput().getDefiningOp<RotateOp>();
  if (!inner || isConfigured(inner))
    return {};
  setStep((getLeftStep() + inner.getLeftStep()) % getType().getSlots());
  getInputMutable().assign(inner.getInput());
  return getResult();
}

OpFoldResult RotateSumOp::fold(FoldAdaptor) {
  if (isConfigured(*this))
    return {};
  return getCount() == 1 ? getInput() : OpFoldResult();
}

OpFoldResult DropOp::fold(FoldAdaptor) {
  if (isConfigured(*this))
    return {};
  if (getInput().getType() == getType())
    return getInput();
  auto inner = getInput().getDefiningOp<DropOp>();
  if (!inner || isConfigured(inner))
    return {};
  getInputMutable().assign(inner.getInput());
  return getResult();
}

/// A transform that shifts every ciphertext alike is a rotation. One with a
/// gain is a broadcast, whose copies share their noise, and stays to say so.
LogicalResult LinearTransformOp::canonicalize(LinearTransformOp op,
                                              PatternRewriter &rewriter) {
  if (isConfigured(op))
    return failure();
  auto everyCiphertext = llvm::seq(op.getType().getCount());
  if (op.getCoefficients() ||
      (op.getGain() && op.getGainAttr().getSpectral() > 1) ||
      op.getInput().getType() != op.getType() ||
      !llvm::equal(op.getTargets(), everyCiphertext) ||
      !llvm::equal(op.getSources(), everyCiphertext) ||
      !llvm::all_equal(op.getShifts()))
    return failure();
  rewriter.replaceOpWithNewOp<RotateOp>(op, op.getInput(), op.getShifts()[0],
                                        ValueRange(), /*names=*/nullptr);
  return success();
}
