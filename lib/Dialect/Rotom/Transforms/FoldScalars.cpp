//===- FoldScalars.cpp - Move constant factors into weights ---------------===//

#include "fhelium/Dialect/Rotom/Analysis/Secrecy.h"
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

/// The longest run of ops that a factor moves up through.
static constexpr int kReach = 8;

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

namespace {
class Folder {
public:
  explicit Folder(Block &block) : secrets(findSecrets(block)) {}

  /// Takes the factors of the source of `op` into its weight.
  void foldSource(LinearOp op);
  /// Moves the factor of a product up, if that saves its level.
  void foldUp(arith::MulFOp op);

private:
  /// The public operand that `op` multiplies by, or null.
  OpOperand *getFactor(Operation *op) const;
  bool absorbs(Value value, int reach) const;
  /// Multiplies `operand`, in place where it `absorbs`.
  void scale(OpOperand &operand, double factor, int reach);

  DenseSet<Value> secrets;
};
} // namespace

OpOperand *Folder::getFactor(Operation *op) const {
  if (isa<LinearOp>(op))
    return op->getNumOperands() > 1 ? &op->getOpOperand(1) : nullptr;
  if (!isa<arith::MulFOp>(op) || secrets.contains(op->getOperand(0)) ==
                                     secrets.contains(op->getOperand(1)))
    return nullptr;
  return &op->getOpOperand(secrets.contains(op->getOperand(0)));
}

bool Folder::absorbs(Value value, int reach) const {
  Operation *op = value.getDefiningOp();
  if (!op || !reach || !value.hasOneUse())
    return false;
  return getFactor(op) ||
         (isa<arith::AddFOp, arith::SubFOp, LinearOp>(op) &&
          llvm::any_of(op->getOperands(), [&](Value operand) {
            return secrets.contains(operand) && absorbs(operand, reach - 1);
          }));
}

void Folder::scale(OpOperand &operand, double factor, int reach) {
  Value value = operand.get();
  if (!absorbs(value, reach)) {
    ImplicitLocOpBuilder builder(operand.getOwner()->getLoc(),
                                 operand.getOwner());
    Value splat = arith::ConstantOp::create(
        builder,
        DenseElementsAttr::get(cast<ShapedType>(value.getType()), factor));
    // Two numbers become one, and the product stays one with a number.
    operand.set(matchPattern(value, m_Constant<SplatElementsAttr>(nullptr))
                    ? builder.createOrFold<arith::MulFOp>(value, splat)
                    : arith::MulFOp::create(builder, value, splat).getResult());
    if (secrets.contains(value))
      secrets.insert(operand.get());
    return;
  }
  Operation *op = value.getDefiningOp();
  if (OpOperand *own = getFactor(op))
    scale(*own, factor, 0);
  else
    for (OpOperand &each : op->getOpOperands())
      scale(each, factor, secrets.contains(each.get()) ? reach - 1 : 0);
  op->removeAttr("gain");
  op->removeAttr(material::kDampingName);
  op->removeAttr(material::kMagnitudeName);
  if (auto range =
          op->getAttrOfType<material::RangeAttr>(material::kRangeName)) {
    auto times = [&](double end) {
      return std::clamp(end * factor, -DBL_MAX, DBL_MAX);
    };
    auto [low, high] =
        std::minmax({times(range.getLow()), times(range.getHigh())});
    op->setAttr(material::kRangeName,
                material::RangeAttr::get(op->getContext(), low, high));
  }
}

void Folder::foldSource(LinearOp op) {
  Value value;
  APFloat factor(0.0);
  while (matchScaling(op.getSource().getDefiningOp(), value, factor)) {
    op.getSourceMutable().assign(value);
    scale(op->getOpOperand(1), factor.convertToDouble(), 0);
    op.removeGainAttr();
  }
}

void Folder::foldUp(arith::MulFOp op) {
  Value value;
  APFloat factor(0.0);
  if (op->use_empty() || !matchScaling(op, value, factor) ||
      !absorbs(value, kReach))
    return;
  scale(*value.use_begin(), factor.convertToDouble(), kReach);
  op.replaceAllUsesWith(value);
  op.erase();
}

namespace {
struct FoldScalars : rotom::impl::FoldScalarsBase<FoldScalars> {
  void runOnOperation() override {
    auto run = [](func::FuncOp entry) {
      Folder folder(entry.front());
      for (LinearOp op : llvm::to_vector(entry.getOps<LinearOp>()))
        if (op.getWeight())
          folder.foldSource(op);
      eraseDeadOps(entry.front());
      for (arith::MulFOp op : llvm::to_vector(entry.getOps<arith::MulFOp>()))
        folder.foldUp(op);
      eraseDeadOps(entry.front());
      return success();
    };
    if (failed(runAtStage(getOperation(), Stage::Tensor, run)))
      signalPassFailure();
  }
};
} // namespace
