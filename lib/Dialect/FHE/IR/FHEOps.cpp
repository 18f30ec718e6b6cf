//===- FHEOps.cpp - Verifiers of the CKKS operations ----------------------===//

#include "fhelium/Dialect/FHE/IR/FHE.h"
#include "fhelium/Support/Chebyshev.h"
#include "fhelium/Support/Modular.h"
#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace fhelium;
using namespace fhelium::fhe;
using material::parseMaterials;
using material::printMaterials;

#define GET_OP_CLASSES
#include "fhelium/Dialect/FHE/IR/FHEOps.cpp.inc"

namespace {
/// What an op's result must be, given its operands. It starts as a copy of the
/// first operand's type; a cleared field may be anything.
struct Expectation {
  explicit Expectation(Operation *op)
      : op(op), input(getCiphertextType(op->getOperand(0))),
        count(input.getCount()), parts(input.getParts()),
        level(input.getLevel()), scale(input.getScale()) {}

  LogicalResult check() const;

  Operation *op;
  CiphertextType input;
  int64_t count, parts;
  std::optional<int64_t> level;
  std::optional<double> scale;
};
} // namespace

/// Scales are products of rounded factors, so they may differ in the last bits.
static bool isSameScale(double a, double b) {
  return std::abs(a - b) <= 0x1p-48 * std::max(a, b);
}

LogicalResult Expectation::check() const {
  CiphertextType result = getCiphertextType(op->getResult(0));
  if (result.getCount() != count || result.getSlots() != input.getSlots())
    return op->emitOpError() << "must give " << count << " ciphertext(s) of "
                             << input.getSlots() << " slots";
  if (result.getLevel() != level)
    return level ? op->emitOpError() << "must give level " << *level
                 : op->emitOpError() << "has a level on its result only";
  if (result.getParts() != parts)
    return op->emitOpError() << "must give " << parts << " parts";
  if (result.hasScale() != input.hasScale())
    return op->emitOpError() << "needs scales on all its types or on none";
  if (scale && !isSameScale(*scale, result.getScale()))
    return op->emitOpError() << "must give scale " << *scale;
  return success();
}

static LogicalResult verifyTwoParts(Operation *op) {
  for (Value operand : op->getOperands())
    if (isCiphertext(operand) && getCiphertextType(operand).getParts() != 2)
      return op->emitOpError() << "needs two parts; relinearize first";
  return success();
}

static LogicalResult verifyOperandsMeet(Operation *op) {
  CiphertextType lhs = getCiphertextType(op->getOperand(0));
  CiphertextType rhs = getCiphertextType(op->getOperand(1));
  if ((lhs.getCount() != rhs.getCount() && !isa<DotOp>(op)) ||
      lhs.getSlots() != rhs.getSlots())
    return op->emitOpError() << "needs operands of the same count and slots";
  if (lhs.getLevel() != rhs.getLevel())
    return op->emitOpError()
           << "needs operands at one level; fhe.drop the higher one";
  return success();
}

static LogicalResult verifySum(Operation *op) {
  Expectation expected(op);
  CiphertextType rhs = getCiphertextType(op->getOperand(1));
  if (failed(verifyOperandsMeet(op)))
    return failure();
  if (!isSameScale(*expected.scale, rhs.getScale()))
    return op->emitOpError()
           << "needs operands at one scale; fhe.upscale the smaller one";
  expected.parts = std::max(expected.parts, rhs.getParts());
  return expected.check();
}

static LogicalResult verifyPlain(Operation *op, int64_t rows) {
  auto plain = cast<RankedTensorType>(op->getOperand(1).getType());
  int64_t slots = getCiphertextType(op->getOperand(0)).getSlots();
  if (plain.getDimSize(0) != rows || plain.getDimSize(1) == 0 ||
      slots % plain.getDimSize(1))
    return op->emitOpError() << "needs " << rows
                             << " public row(s) whose length divides " << slots;
  return success();
}

static LogicalResult verifyFinite(Operation *op, double value) {
  if (!std::isfinite(value))
    return op->emitOpError() << "needs a finite number";
  return success();
}

/// A product with public data may have any scale: that fixes the encoding.
static LogicalResult verifyPublicProduct(Expectation expected) {
  if (isProduct(expected.op))
    expected.scale.reset();
  return expected.check();
}

LogicalResult AddOp::verify() { return verifySum(*this); }
LogicalResult SubOp::verify() { return verifySum(*this); }

static LogicalResult verifySecretProduct(Operation *op, int64_t count) {
  if (failed(verifyOperandsMeet(op)) || failed(verifyTwoParts(op)))
    return failure();
  Expectation expected(op);
  expected.count = count;
  expected.parts = expected.level ? 3 : 2;
  *expected.scale *= getCiphertextType(op->getOperand(1)).getScale();
  return expected.check();
}

LogicalResult MulOp::verify() {
  return verifySecretProduct(*this, getLhs().getType().getCount());
}

LogicalResult DotOp::verify() {
  std::pair<ArrayRef<int64_t>, Value> lists[] = {{getTargets(), getResult()},
                                                 {getLhsSources(), getLhs()},
                                                 {getRhsSources(), getRhs()}};
  for (auto [indices, value] : lists) {
    uint64_t count = getCiphertextType(value).getCount();
    if (indices.size() != getTargets().size() ||
        llvm::any_of(indices, [&](uint64_t index) { return index >= count; }))
      return emitOpError() << "needs, for each term, a ciphertext of the "
                              "result and one of each operand";
  }
  if (int64_t(DenseSet<int64_t>(llvm::from_range, getTargets()).size()) !=
      getType().getCount())
    return emitOpError() << "needs a term for every result ciphertext";
  return verifySecretProduct(*this, getType().getCount());
}

LogicalResult AddPlainOp::verify() {
  return verifyPlain(*this, getType().getCount());
}

LogicalResult MulPlainOp::verify() {
  if (failed(verifyPlain(*this, getType().getCount())))
    return failure();
  return verifyPublicProduct(Expectation(*this));
}

LogicalResult AddScalarOp::verify() { return verifyFinite(*this, getNumber()); }

LogicalResult MulScalarOp::verify() {
  if (failed(verifyFinite(*this, getNumber())))
    return failure();
  return verifyPublicProduct(Expectation(*this));
}

LogicalResult ConfineOp::verify() {
  if (!(getSlack().convertToDouble() > 0) || getLargest(getCorners()) > 1)
    return emitOpError() << "needs a positive slack, and corners from -1 to 1";
  return success();
}

LogicalResult ChebyshevOp::verify() {
  if (getType().getLevel())
    return emitOpError() << "comes before levels are placed";
  return verifySeries(getCoefficients(), [&] { return emitOpError(); });
}

LogicalResult RotateOp::verify() { return verifyTwoParts(*this); }

LogicalResult RotateSumOp::verify() {
  uint64_t distance = std::min(getStep(), -getStep());
  if (!llvm::isPowerOf2_64(getCount()) || !distance ||
      getCount() > getType().getSlots() / distance)
    return emitOpError() << "needs a count that is a power of two, with "
                            "count * step at most the slots, and not 0";
  return verifyTwoParts(*this);
}

SmallVector<SmallVector<int64_t>>
fhe::getRotateSumRounds(int64_t count, int64_t step, int64_t slots) {
  // Three hoisted rotations cost less than two separate ones; seven cost about
  // as much as two rounds, and need more keys.
  SmallVector<SmallVector<int64_t>> rounds;
  for (; count > 1; count /= 4, step *= 4) {
    rounds.emplace_back();
    for (int64_t i = 1; i < std::min<int64_t>(count, 4); ++i)
      rounds.back().push_back(i * step & (slots - 1));
  }
  return rounds;
}

LogicalResult Bsgs::verify(function_ref<InFlightDiagnostic()> emitError,
                           int64_t baby, int64_t stride) {
  if (baby <= 0 || stride <= 0 || std::max(baby, stride) > INT32_MAX ||
      (stride > 1 && (stride % 2 == 0 || !llvm::isPowerOf2_64(baby))))
    return emitError() << "needs a positive number of baby steps and, with a "
                          "stride, a power of two "
                          "of them at an odd stride";
  return success();
}

Bsgs::Bsgs(int64_t baby, int64_t stride) : baby(baby), stride(stride) {
  // Each Newton step doubles the bits that are right.
  for (int bits = 1; bits < 32; bits *= 2)
    inverse *= 2 - stride * inverse;
}

LogicalResult LinearTransformOp::verify() {
  if (failed(
          Bsgs::verify([&] { return emitOpError(); }, getBaby(), getStride())))
    return failure();
  size_t terms = getShifts().size();
  if (getTargets().size() != terms || getSources().size() != terms)
    return emitOpError() << "needs as many targets and sources as shifts";
  Expectation expected(*this);
  expected.count = getType().getCount();
  for (Diagonal term : getDiagonals())
    if (uint64_t(term.target) >= uint64_t(expected.count) ||
        uint64_t(term.source) >= uint64_t(expected.input.getCount()) ||
        uint64_t(term.shift) >= uint64_t(expected.input.getSlots()))
      return emitOpError() << "has a term out of range: target " << term.target
                           << ", source " << term.source << ", shift "
                           << term.shift;
  if (failed(verifyTwoParts(*this)) ||
      (getCoefficients() && failed(verifyPlain(*this, terms))))
    return failure();
  return verifyPublicProduct(expected);
}

SmallVector<Diagonal> LinearTransformOp::getDiagonals() {
  SmallVector<Diagonal> diagonals;
  for (auto [target, source, shift] :
       llvm::zip_equal(getTargets(), getSources(), getShifts()))
    diagonals.push_back({target, source, shift});
  return diagonals;
}

LogicalResult RelinearizeOp::verify() {
  Expectation expected(*this);
  if (expected.parts != 3)
    return emitOpError() << "needs three parts";
  expected.parts = 2;
  return expected.check();
}

LogicalResult RescaleOp::verify() {
  Expectation expected(*this);
  if (expected.level.value_or(0) == 0)
    return emitOpError() << "needs a level above 0";
  ParametersAttr parameters = getParameters(*this);
  if (parameters && *expected.level < int64_t(parameters.getLevels().size()))
    *expected.scale /= parameters.getChain().getDivisor(*expected.level);
  else
    expected.scale.reset();
  --*expected.level;
  return expected.check();
}

LogicalResult DropOp::verify() {
  Expectation expected(*this);
  if (!expected.level || !getType().getLevel() ||
      getType().getLevel() > expected.level)
    return emitOpError() << "needs levels, and cannot raise one";
  expected.level = getType().getLevel();
  return expected.check();
}

LogicalResult UpscaleOp::verify() {
  if (!getType().getLevel())
    return emitOpError() << "needs a level";
  return verifyPublicProduct(Expectation(*this));
}

void EncodeOp::getEffects(
    SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  if (!getStochastic())
    return;
  effects.emplace_back(MemoryEffects::Read::get());
  effects.emplace_back(MemoryEffects::Write::get());
}

LogicalResult EncodeOp::verify() {
  ArrayRef<int64_t> plain = getPlain().getType().getShape();
  ArrayRef<int64_t> encoded = getType().getShape();
  if (encoded.size() != 2 ||
      encoded[0] != plain[0] * int64_t(getPrimes().size()) ||
      !llvm::isPowerOf2_64(encoded[1]) || encoded[1] < 2 * plain[1])
    return emitOpError() << "gives one row per plain row and prime, whose "
                            "length is a power of two and at least twice the "
                            "period";
  if (!llvm::isPowerOf2_64(plain[1]) || encoded[1] > 1 << kMaxLogDegree)
    return emitOpError()
           << "needs a period that is a power of two, and fits a ring";
  return verifyFinite(*this, getScale().convertToDouble());
}
