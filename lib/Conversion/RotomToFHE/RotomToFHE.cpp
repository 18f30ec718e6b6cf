//===- RotomToFHE.cpp - Lower packed tensors to ciphertexts ---------------===//

#include "fhelium/Conversion/Passes.h"
#include "fhelium/Dialect/Rotom/Analysis/Norms.h"
#include "fhelium/Dialect/Rotom/Analysis/SlotMap.h"
#include "fhelium/Support/Entry.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

namespace fhelium {
#define GEN_PASS_DEF_CONVERTROTOMTOFHE
#include "fhelium/Conversion/Passes.h.inc"
} // namespace fhelium

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rotom;

static fhe::CiphertextType convertType(Type packed, Location loc) {
  LayoutAttr layout = getLayout(packed);
  if (!layout || !cast<ShapedType>(packed).getElementType().isF64()) {
    emitError(loc) << "at the rotom level, arguments and results are f64 "
                      "tensors with layouts, unlike "
                   << packed;
    return {};
  }
  return fhe::CiphertextType::getChecked(
      [&] { return emitError(loc); }, packed.getContext(),
      layout.getNumCiphertexts(), layout.getN(), int64_t(2),
      std::optional<int64_t>(), Real(0));
}

/// Whether every slot holds an element, so that none must stay zero.
static bool isFull(RankedTensorType packed) {
  LayoutAttr layout = getLayout(packed);
  return !llvm::is_contained(
      getSlotTable(layout, packed.getShape(), layout.getPeriod()), kEmptySlot);
}

namespace {
/// Emits ciphertext ops beside the packed ones, which then die. Public ops
/// stay where they are.
class Lowering {
public:
  explicit Lowering(func::FuncOp entry)
      : entry(entry), builder(entry.getLoc(), entry.getContext()) {}

  LogicalResult run();

private:
  FailureOr<Value> lower(Operation *op, fhe::CiphertextType type);
  FailureOr<Value> lowerLinear(Value source, Value weight, const LinearMap &map,
                               material::GainAttr gain,
                               fhe::CiphertextType type);
  Value lowerPublicOperand(bool multiplies, Value ciphertext, PackOp pack);
  Value getCiphertext(Value packed);

  func::FuncOp entry;
  ImplicitLocOpBuilder builder;
  IRMapping mapping;
};
} // namespace

Value Lowering::getCiphertext(Value packed) {
  auto pack = packed.getDefiningOp<PackOp>();
  if (!pack)
    return mapping.lookup(packed);
  Value zero =
      fhe::ZeroOp::create(builder, convertType(pack.getType(), pack.getLoc()));
  return lowerPublicOperand(/*multiplies=*/false, zero, pack);
}

Value Lowering::lowerPublicOperand(bool multiplies, Value ciphertext,
                                   PackOp pack) {
  Type type = ciphertext.getType();
  APFloat number(0.0);
  if (matchPattern(pack.getSource(), m_ConstantFloat(&number))) {
    if (multiplies)
      return fhe::MulScalarOp::create(builder, type, ciphertext, number);
    if (number.isZero() || isFull(pack.getType()))
      return fhe::AddScalarOp::create(builder, type, ciphertext, number);
  }
  LayoutAttr layout = getLayout(pack.getType());
  auto slots = SlotsOp::create(
      builder,
      RankedTensorType::get({layout.getNumCiphertexts(), layout.getPeriod()},
                            builder.getF64Type()),
      pack.getSource(), layout);
  material::setMagnitude(slots, *material::getMagnitude(pack.getSource()));
  if (multiplies)
    return fhe::MulPlainOp::create(builder, type, ciphertext, slots);
  return fhe::AddPlainOp::create(builder, type, ciphertext, slots);
}

FailureOr<Value> Lowering::lowerLinear(Value source, Value weight,
                                       const LinearMap &map,
                                       material::GainAttr gain,
                                       fhe::CiphertextType type) {
  SlotMap slotMap(map);
  int64_t baby = slotMap.chooseSchedule().baby;
  SmallVector<int64_t> targets, sources, shifts;
  for (fhe::Diagonal diagonal : slotMap.getDiagonals()) {
    targets.push_back(diagonal.target);
    sources.push_back(diagonal.source);
    shifts.push_back(diagonal.shift);
  }

  Value coefficients;
  if (slotMap.needsCoefficients()) {
    int64_t shape[] = {int64_t(shifts.size()), slotMap.getPeriod()};
    if (!multiplyUpTo(shape, kMaxTerms))
      return builder.emitError()
             << "this linear map needs " << shape[0] << " diagonals of "
             << shape[1] << " slots, past the limit of " << kMaxTerms
             << " in all; use a smaller batch or layer";
    coefficients = DiagonalsOp::create(
        builder, RankedTensorType::get(shape, builder.getF64Type()), weight,
        TypeAttr::get(map.source), TypeAttr::get(map.result),
        AffineMapAttr::get(map.sourceMap),
        weight ? AffineMapAttr::get(map.weightMap) : nullptr,
        builder.getDenseI64ArrayAttr(map.reduction),
        builder.getI64IntegerAttr(baby));
  }
  double fold = slotMap.getFoldCount();
  Value result = fhe::LinearTransformOp::create(
      builder, type, getCiphertext(source), coefficients, targets, sources,
      shifts, baby,
      material::GainAttr::get(builder.getContext(), gain.getRows() / fold,
                              gain.getSpectral() / std::sqrt(fold)));
  if (fold > 1)
    result = fhe::RotateSumOp::create(builder, type, result, uint64_t(fold),
                                      slotMap.getFoldStep());
  return result;
}

FailureOr<Value> Lowering::lower(Operation *op, fhe::CiphertextType type) {
  if (auto linear = dyn_cast<LinearOp>(op))
    return lowerLinear(linear.getSource(), linear.getWeight(),
                       linear.getLinearMap(), getGain(linear), type);
  if (auto convert = dyn_cast<ConvertLayoutOp>(op))
    return lowerLinear(convert.getSource(), {}, convert.getLinearMap(),
                       material::GainAttr::get(op->getContext(), 1, 1), type);
  if (!isa<arith::AddFOp, arith::SubFOp, arith::MulFOp>(op))
    return builder.emitError()
           << "'" << op->getName() << "' cannot work on packed tensors";

  Value lhs = op->getOperand(0), rhs = op->getOperand(1);
  if (isa<arith::SubFOp>(op))
    return Value(fhe::SubOp::create(builder, type, getCiphertext(lhs),
                                    getCiphertext(rhs)));
  if (lhs.getDefiningOp<PackOp>())
    std::swap(lhs, rhs);
  bool multiplies = isa<arith::MulFOp>(op);
  Value left = getCiphertext(lhs);
  if (auto pack = rhs.getDefiningOp<PackOp>())
    return lowerPublicOperand(multiplies, left, pack);
  if (multiplies)
    return Value(fhe::MulOp::create(builder, type, left, getCiphertext(rhs)));
  return Value(fhe::AddOp::create(builder, type, left, getCiphertext(rhs)));
}

LogicalResult Lowering::run() {
  Block &block = entry.front();
  unsigned arguments = block.getNumArguments();
  for (unsigned i = 0; i < arguments; ++i) {
    BlockArgument packed = block.getArgument(i);
    Type type = convertType(packed.getType(), packed.getLoc());
    if (!type)
      return failure();
    mapping.map(packed, block.addArgument(type, packed.getLoc()));
    entry.setArgAttr(i, fhe::kTensorName, TypeAttr::get(packed.getType()));
  }

  SmallVector<Operation *> replaced;
  for (Operation &op : block.without_terminator()) {
    auto isPacked = [](Type type) { return bool(getLayout(type)); };
    if (op.getNumResults() != 1 || op.getNumRegions())
      return emitError(op.getLoc())
             << "'" << op.getName() << "' is not supported";
    if (llvm::none_of(op.getOperandTypes(), isPacked) &&
        llvm::none_of(op.getResultTypes(), isPacked)) {
      if (failed(inferMagnitude(&op)))
        return failure();
      continue;
    }
    replaced.push_back(&op);
    fhe::CiphertextType type = convertType(op.getResultTypes()[0], op.getLoc());
    if (!type)
      return failure();
    if (isa<PackOp>(op))
      continue;
    builder.setLoc(op.getLoc());
    builder.setInsertionPoint(&op);
    FailureOr<Value> result = lower(&op, type);
    if (failed(result))
      return failure();
    if (auto magnitude = material::getMagnitude(op.getResult(0)))
      material::setMagnitude(result->getDefiningOp(), *magnitude);
    mapping.map(op.getResult(0), *result);
  }

  builder.setInsertionPoint(block.getTerminator());
  for (OpOperand &result : block.getTerminator()->getOpOperands()) {
    Type packed = result.get().getType();
    if (!convertType(packed, result.getOwner()->getLoc()))
      return failure();
    entry.setResultAttr(result.getOperandNumber(), fhe::kTensorName,
                        TypeAttr::get(packed));
    result.set(getCiphertext(result.get()));
  }
  for (Operation *op : llvm::reverse(replaced))
    op->erase();
  block.eraseArguments(0, arguments);
  eraseDeadOps(block);
  updateSignature(entry);
  return success();
}

namespace {
struct ConvertRotomToFHE
    : fhelium::impl::ConvertRotomToFHEBase<ConvertRotomToFHE> {
  void runOnOperation() override {
    auto run = [](func::FuncOp entry) { return Lowering(entry).run(); };
    if (failed(runAtStage(getOperation(), Stage::Rotom, run)))
      signalPassFailure();
  }
};
} // namespace
