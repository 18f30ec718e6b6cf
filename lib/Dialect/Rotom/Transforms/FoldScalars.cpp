//===- FoldScalars.cpp - Move constant factors into weights ---------------===//

#include "fhelium/Dialect/Rotom/IR/Rotom.h"
#include "fhelium/Dialect/Rotom/Transforms/Passes.h"
#include "fhelium/Support/Entry.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

namespace fhelium::rotom {
#define GEN_PASS_DEF_FOLDSCALARS
#include "fhelium/Dialect/Rotom/Transforms/Passes.h.inc"
} // namespace fhelium::rotom

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rotom;

/// Matches `scaled = value * factor`, in either order, for a splat constant.
static bool matchScaling(Operation *scaled, Value &value, APFloat &factor) {
  auto product = dyn_cast_or_null<arith::MulFOp>(scaled);
  for (unsigned side = 0; product && side < 2; ++side) {
    value = product->getOperand(side);
    if (matchPattern(product->getOperand(1 - side), m_ConstantFloat(&factor)))
      return true;
  }
  return false;
}

static void scaleWeight(LinearOp op, const APFloat &factor) {
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  Value splat = arith::ConstantOp::create(
      builder, DenseElementsAttr::get(op.getWeight().getType(), factor));
  op.getWeightMutable().assign(
      arith::MulFOp::create(builder, op.getWeight(), splat));
  op.removeGainAttr();
  op->removeAttr(material::kMagnitudeName);
}

static void foldInto(LinearOp op) {
  Value value;
  APFloat factor(0.0);
  while (matchScaling(op.getSource().getDefiningOp(), value, factor)) {
    op.getSourceMutable().assign(value);
    scaleWeight(op, factor);
  }
  while (op->hasOneUse() && matchScaling(*op->user_begin(), value, factor)) {
    Operation *scaled = *op->user_begin();
    scaled->replaceAllUsesWith(op);
    scaled->erase();
    scaleWeight(op, factor);
  }
}

namespace {
struct FoldScalars : rotom::impl::FoldScalarsBase<FoldScalars> {
  void runOnOperation() override {
    auto run = [](func::FuncOp entry) {
      for (LinearOp op : llvm::to_vector(entry.getOps<LinearOp>()))
        if (op.getWeight())
          foldInto(op);
      eraseDeadOps(entry.front());
      return success();
    };
    if (failed(runAtStage(getOperation(), Stage::Tensor, run)))
      signalPassFailure();
  }
};
} // namespace
