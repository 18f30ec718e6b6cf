//===- RotomToFHE.cpp - Lower packed tensors to ciphertexts ---------------===//

#include "fhelium/Conversion/Passes.h"
#include "fhelium/Dialect/Rotom/Analysis/ConversionPlan.h"
#include "fhelium/Dialect/Rotom/Analysis/MatmulPlan.h"
#include "fhelium/Dialect/Rotom/Analysis/Norms.h"
#include "fhelium/Dialect/Rotom/Analysis/SlotTable.h"
#include "fhelium/Dialect/Rotom/IR/ScalarFunction.h"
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
  return !llvm::is_contained(getSlotTable(packed), kEmptySlot);
}

namespace {
/// Emits ciphertext ops beside the packed ones, which then die. Public ops
/// stay where they are.
class Lowering {
public:
  explicit Lowering(func::FuncOp entry)
      : entry(entry), profile(fhe::getProfile(entry)),
        builder(entry.getLoc(), entry.getContext()) {}

  LogicalResult run();

private:
  FailureOr<Value> lower(Operation *op);
  Value emit(const SlotMap &map, fhe::Bsgs schedule, Value input, Value weight,
             material::GainAttr gain);
  FailureOr<Value> lowerLinear(Value input, Value weight, const LinearMap &map,
                               material::GainAttr gain,
                               std::optional<fhe::Bsgs> schedule = {});
  FailureOr<Value> lowerConversion(Operation *op);
  FailureOr<Value> lowerSecretProduct(MatmulOp op);
  /// The sum, difference or product that the `arith` op stands for.
  Value combine(Operation *op, Value lhs, Value rhs);
  FailureOr<Value> lowerElementwise(Operation *op);
  FailureOr<Value> lowerFunction(FunctionOp op);
  void returnGuards();
  Value lowerPublicOperand(bool multiplies, Value ciphertext, PackOp pack);
  Value getSlots(Value source, LayoutAttr layout, double magnitude);
  Value clean(Value ciphertext, RankedTensorType packed);
  /// Notes that `result` has leftovers if one of `inputs` does.
  Value inherit(Value result, ValueRange inputs);
  Value getCiphertext(Value packed);

  func::FuncOp entry;
  fhe::ProfileAttr profile;
  ImplicitLocOpBuilder builder;
  IRMapping mapping;
  /// Ciphertexts whose gaps may hold partial sums, and not zeros.
  DenseSet<Value> leftovers;
  /// The guarded functions, with their operands.
  SmallVector<std::pair<FunctionOp, Value>> guards;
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

Value Lowering::inherit(Value result, ValueRange inputs) {
  if (llvm::any_of(inputs,
                   [&](Value input) { return leftovers.contains(input); }))
    leftovers.insert(result);
  return result;
}

Value Lowering::getSlots(Value source, LayoutAttr layout, double magnitude) {
  auto slots = SlotsOp::create(
      builder,
      RankedTensorType::get({layout.getNumCiphertexts(), layout.getPeriod()},
                            builder.getF64Type()),
      source, layout);
  material::setMagnitude(slots, magnitude);
  return slots;
}

Value Lowering::clean(Value ciphertext, RankedTensorType packed) {
  if (!leftovers.contains(ciphertext))
    return ciphertext;
  Value ones = arith::ConstantOp::create(
      builder, DenseElementsAttr::get(packed.dropEncoding(), 1.));
  return fhe::MulPlainOp::create(builder, ciphertext.getType(), ciphertext,
                                 getSlots(ones, getLayout(packed), 1));
}

Value Lowering::lowerPublicOperand(bool multiplies, Value ciphertext,
                                   PackOp pack) {
  Type type = ciphertext.getType();
  APFloat number(0.0);
  bool isNumber = matchPattern(pack.getSource(), m_ConstantFloat(&number));
  // A fraction costs a level anyway, so as a plaintext it masks for free.
  if (isNumber && multiplies &&
      (number.isInteger() || !leftovers.contains(ciphertext)))
    return inherit(fhe::MulScalarOp::create(builder, type, ciphertext, number),
                   ciphertext);
  if (isNumber && !multiplies && (number.isZero() || isFull(pack.getType())))
    return inherit(fhe::AddScalarOp::create(builder, type, ciphertext, number),
                   ciphertext);
  Value slots = getSlots(pack.getSource(), getLayout(pack.getType()),
                         *material::getMagnitude(pack.getSource()));
  if (multiplies)
    return fhe::MulPlainOp::create(builder, type, ciphertext, slots);
  return inherit(fhe::AddPlainOp::create(builder, type, ciphertext, slots),
                 ciphertext);
}

Value Lowering::emit(const SlotMap &slots, fhe::Bsgs schedule, Value input,
                     Value weight, material::GainAttr gain) {
  const LinearMap &map = slots.getMap();
  fhe::CiphertextType type = convertType(map.result, builder.getLoc());
  SmallVector<int64_t> targets, sources, shifts;
  for (fhe::Diagonal diagonal : slots.getDiagonals(schedule)) {
    targets.push_back(diagonal.target);
    sources.push_back(diagonal.source);
    shifts.push_back(diagonal.shift);
  }
  Value coefficients;
  if (slots.needsCoefficients())
    coefficients = DiagonalsOp::create(
        builder,
        RankedTensorType::get({int64_t(shifts.size()), slots.getPeriod()},
                              builder.getF64Type()),
        weight, map.source, map.result, map.sourceMap,
        weight ? AffineMapAttr::get(map.weightMap) : nullptr, map.reduction,
        schedule.baby, schedule.stride);

  double copies = 1;
  for (SlotMap::Fold fold : slots.getFolds())
    copies *= fold.count;
  Value result = fhe::LinearTransformOp::create(
      builder, type, input, coefficients, targets, sources, shifts,
      schedule.baby, schedule.stride,
      material::GainAttr::get(builder.getContext(), gain.getRows() / copies,
                              gain.getSpectral() / std::sqrt(copies)),
      profile.hasLaunches(), ValueRange(), /*names=*/nullptr);
  for (SlotMap::Fold fold : slots.getFolds())
    result = fhe::RotateSumOp::create(
        builder, type, result, uint64_t(fold.count), fold.step,
        fold.leavesLeftovers, ValueRange(), /*names=*/nullptr);
  if (slots.leavesLeftovers())
    leftovers.insert(result);
  return result;
}

static LogicalResult refuseAsTooLarge(ImplicitLocOpBuilder &builder) {
  return builder.emitError() << "between these layouts, this needs more than "
                             << SlotMap::kMaxSteps << " steps or " << kMaxTerms
                             << " coefficients; use a smaller batch or layer";
}

FailureOr<Value> Lowering::lowerLinear(Value input, Value weight,
                                       const LinearMap &map,
                                       material::GainAttr gain,
                                       std::optional<fhe::Bsgs> schedule) {
  SlotMap slots(map, leftovers.contains(input));
  if (!slots.isLowerable())
    return refuseAsTooLarge(builder);
  return emit(slots, schedule ? *schedule : slots.chooseSchedule(profile),
              input, weight, getGain(map, weight, gain));
}

FailureOr<Value> Lowering::lowerConversion(Operation *op) {
  Value result = getCiphertext(op->getOperand(0));
  auto plan =
      ConversionPlan::get(cast<RankedTensorType>(op->getOperand(0).getType()),
                          cast<RankedTensorType>(op->getResult(0).getType()),
                          leftovers.contains(result), profile);
  if (!plan)
    return refuseAsTooLarge(builder);
  for (auto &[map, schedule] : plan->stages)
    result = emit(map, schedule, result, {},
                  material::GainAttr::get(op->getContext(), 1, 1));
  return result;
}

FailureOr<Value> Lowering::lowerSecretProduct(MatmulOp op) {
  OperatorMap space = *OperatorMap::get(op.getLinearMap());
  auto plan = MatmulPlan::get(space, getLayout(op.getLhs().getType()),
                              getLayout(op.getRhs().getType()));
  if (!plan)
    return refuseAsTooLarge(builder);
  double unsummed = plan->partial.getShape().back();
  auto getGain = [&](unsigned side) {
    // By Schur's test, from the terms of a result and the uses of an element.
    double terms = 1 / unsummed, uses = 1;
    for (auto [loop, extent] : llvm::enumerate(space.extents)) {
      terms *= space.isSummed(loop) ? extent : 1;
      uses *= space.has(side, loop) ? 1 : extent;
    }
    return material::GainAttr::get(op.getContext(), terms,
                                   std::sqrt(terms * uses));
  };
  Value lhs = getCiphertext(op.getLhs()), rhs = getCiphertext(op.getRhs());
  Value products = fhe::DotOp::create(
      builder, convertType(plan->partial, op.getLoc()), lhs, rhs, plan->targets,
      plan->lhsSources, plan->rhsSources, getGain(0), getGain(1));
  return lowerLinear(
      inherit(products, {lhs, rhs}), {},
      plan->getReduction(getLayout(op.getType())),
      material::GainAttr::get(op.getContext(), unsummed, std::sqrt(unsummed)));
}

Value Lowering::combine(Operation *op, Value lhs, Value rhs) {
  Type type = lhs.getType();
  if (isa<arith::SubFOp>(op))
    return fhe::SubOp::create(builder, type, lhs, rhs);
  if (isa<arith::MulFOp>(op))
    return fhe::MulOp::create(builder, type, lhs, rhs);
  return fhe::AddOp::create(builder, type, lhs, rhs);
}

FailureOr<Value> Lowering::lowerElementwise(Operation *op) {
  if (!isa<arith::AddFOp, arith::SubFOp, arith::MulFOp>(op))
    return builder.emitError()
           << "'" << op->getName() << "' cannot work on packed tensors";
  Value lhs = op->getOperand(0), rhs = op->getOperand(1);
  bool subtracts = isa<arith::SubFOp>(op), multiplies = isa<arith::MulFOp>(op);
  if (lhs.getDefiningOp<PackOp>() && !subtracts)
    std::swap(lhs, rhs);
  lhs = getCiphertext(lhs);
  if (auto pack = rhs.getDefiningOp<PackOp>(); pack && !subtracts)
    return lowerPublicOperand(multiplies, lhs, pack);
  rhs = getCiphertext(rhs);
  return inherit(combine(op, lhs, rhs), {lhs, rhs});
}

FailureOr<Value> Lowering::lowerFunction(FunctionOp op) {
  FitAttr fit = op.getFitAttr();
  if (!fit)
    return builder.emitError()
           << "this function has no polynomial; run --rotom-approximate first";
  // A leftover could lie outside the domain, and grow past the modulus.
  Value operand = clean(getCiphertext(op.getSource()), op.getType());
  if (fit.getGuarded())
    guards.push_back({op, operand});
  Type type = operand.getType();
  Block &polynomial = op.getPolynomial().front();
  IRMapping terms;
  terms.map(polynomial.getArgument(0),
            fhe::ConfineOp::create(builder, type, operand,
                                   APFloat(fit.getSlack().value),
                                   op.getCorners()));
  for (Operation &step : polynomial.without_terminator()) {
    Value lhs = terms.lookup(step.getOperand(0));
    auto series = dyn_cast<ChebyshevOp>(step);
    terms.map(step.getResult(0),
              series ? fhe::ChebyshevOp::create(builder, type, lhs,
                                                series.getCoefficients())
                     : combine(&step, lhs, terms.lookup(step.getOperand(1))));
  }
  Value result = terms.lookup(polynomial.back().getOperand(0));

  // Empty slots stay zero.
  double atZero = ScalarFunction(op.getPolynomial())(0.);
  if (!atZero || isFull(op.getType()))
    return result;
  if (!std::isfinite(atZero))
    return builder.emitError() << "this polynomial overflows";
  Value offset = arith::ConstantOp::create(
      builder, DenseElementsAttr::get(op.getType().dropEncoding(), atZero));
  return fhe::AddPlainOp::create(
             builder, type,
             fhe::AddScalarOp::create(builder, type, result, APFloat(-atZero)),
             getSlots(offset, getLayout(op.getType()), std::abs(atZero)))
      .getResult();
}

void Lowering::returnGuards() {
  Operation *terminator = entry.front().getTerminator();
  for (auto [op, operand] : guards) {
    FitAttr fit = op.getFitAttr();
    NamedAttrList attributes;
    attributes.set(fhe::kTensorName, TypeAttr::get(op.getType()));
    attributes.set(fhe::kGuardName,
                   fhe::GuardAttr::get(op.getContext(), fit.getLow(),
                                       fit.getHigh(), fit.getReach(),
                                       fit.getSlack()));
    attributes.set("fhe.origin", LocationAttr(op.getLoc()));
    unsigned index = terminator->getNumOperands();
    terminator->insertOperands(index, operand);
    (void)entry.insertResult(index, operand.getType(),
                             attributes.getDictionary(op.getContext()));
  }
}

FailureOr<Value> Lowering::lower(Operation *op) {
  if (auto function = dyn_cast<FunctionOp>(op))
    return lowerFunction(function);
  if (auto linear = dyn_cast<LinearOp>(op))
    return lowerLinear(getCiphertext(linear.getSource()), linear.getWeight(),
                       linear.getLinearMap(), linear.getGainAttr());
  if (isa<ConvertLayoutOp, ApplyRollOp>(op))
    return lowerConversion(op);
  auto matmul = dyn_cast<MatmulOp>(op);
  if (!matmul)
    return lowerElementwise(op);
  if (matmul.getCompute())
    return lowerSecretProduct(matmul);
  return lowerLinear(getCiphertext(matmul.getLhs()), matmul.getRhs(),
                     matmul.getLinearMap(), matmul.getGainAttr(),
                     fhe::Bsgs(*matmul.getBsgsBaby(), matmul.getBsgsStride()));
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
    if (op.getNumResults() != 1 || (op.getNumRegions() && !isa<FunctionOp>(op)))
      return emitError(op.getLoc())
             << "'" << op.getName() << "' is not supported";
    if (llvm::none_of(op.getOperandTypes(), isPacked) &&
        llvm::none_of(op.getResultTypes(), isPacked)) {
      if (failed(inferMagnitude(&op)))
        return failure();
      continue;
    }
    replaced.push_back(&op);
    if (!convertType(op.getResultTypes()[0], op.getLoc()))
      return failure();
    if (isa<PackOp>(op))
      continue;
    builder.setLoc(op.getLoc());
    builder.setInsertionPoint(&op);
    FailureOr<Value> result = lower(&op);
    if (failed(result))
      return failure();
    if (auto magnitude = material::getMagnitude(op.getResult(0));
        magnitude && result->getDefiningOp())
      material::setMagnitude(result->getDefiningOp(), *magnitude);
    if (Attribute damping = op.getAttr(material::kDampingName);
        damping && result->getDefiningOp())
      result->getDefiningOp()->setAttr(material::kDampingName, damping);
    mapping.map(op.getResult(0), *result);
  }

  builder.setInsertionPoint(block.getTerminator());
  for (OpOperand &result : block.getTerminator()->getOpOperands()) {
    Type packed = result.get().getType();
    if (!convertType(packed, result.getOwner()->getLoc()))
      return failure();
    entry.setResultAttr(result.getOperandNumber(), fhe::kTensorName,
                        TypeAttr::get(packed));
    // A value that leaves the program matches its layout.
    result.set(
        clean(getCiphertext(result.get()), cast<RankedTensorType>(packed)));
  }
  returnGuards();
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
