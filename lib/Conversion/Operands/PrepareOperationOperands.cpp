//===- PrepareOperationOperands.cpp - Add the operands that ops lack ------===//

#include "OperandBuilder.h"
#include "fhelium/Conversion/Passes.h"

namespace fhelium {
#define GEN_PASS_DEF_PREPAREOPERATIONOPERANDS
#include "fhelium/Conversion/Passes.h.inc"
} // namespace fhelium

using namespace mlir;
using namespace fhelium;
using namespace fhelium::material;

static rns::Needs getCodecNeeds(fhe::EncodeOp op) {
  Builder builder(op);
  int64_t slots = op.getPlain().getType().getDimSize(1);
  auto table = [&](StringRef field, ArrayRef<int64_t> shape, Type element) {
    return builder.getAttr<NeedAttr>(
        field, ("table.codec." + field + "." + Twine(slots)).str(),
        RankedTensorType::get(shape, element),
        builder.getAttr<fhe::CodecAttr>(field, slots), nullptr);
  };
  rns::Needs needs{table("order", {slots}, builder.getI64Type()),
                   table("twist", {slots / 2 + 1, 2}, builder.getF64Type())};
  if (op.getStochastic())
    needs.push_back(builder.getAttr<NeedAttr>(
        "rounding", "state.rounding",
        RankedTensorType::get({5}, builder.getI64Type()),
        builder.getAttr<fhe::RoundingAttr>(), nullptr));
  return needs;
}

/// Replaces `op` by a call of its implementation, with the operands that it
/// has.
static InvokeOp takeOver(Operation *op) {
  auto user = dyn_cast<MaterialUser>(op);
  ValueRange materials = user ? ValueRange(user.getMaterials()) : ValueRange();
  ValueRange inputs = op->getOperands().drop_back(materials.size());
  NamedAttrList settings(op->getAttrDictionary());
  auto implementation = cast<StringAttr>(settings.erase(kImplementationName));
  for (StringRef name : {StringRef(kNeedsName), StringRef("names"),
                         StringRef("operandSegmentSizes")})
    settings.erase(name);
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  auto invoke = InvokeOp::create(builder, op->getResultTypes()[0],
                                 implementation, op->getName().getIdentifier(),
                                 settings.getDictionary(op->getContext()),
                                 TypeAttr::get(builder.getFunctionType(
                                     inputs.getTypes(), op->getResultTypes())),
                                 /*primes=*/nullptr, inputs, materials,
                                 user ? user.getNamesAttr() : nullptr);
  op->replaceAllUsesWith(invoke);
  op->erase();
  return invoke;
}

namespace {
struct PrepareOperationOperands
    : fhelium::impl::PrepareOperationOperandsBase<PrepareOperationOperands> {
  using Base::Base;

  void defer(Operation *op, StringRef reason) {
    if (remarks)
      emitRemark(op->getLoc())
          << "'" << op->getName() << "' waits for " << reason;
  }

  void prepareAssigned(OperandBuilder &operands, Operation *op) {
    Type type = op->getNumResults() == 1 ? op->getResultTypes()[0]
                                         : NoneType::get(&getContext());
    auto ciphertext = dyn_cast<fhe::CiphertextType>(type);
    if (!isa_and_nonnull<fhe::FHEDialect, rns::RNSDialect>(op->getDialect()) ||
        !(ciphertext || isa<rns::PolyType>(type))) {
      emitError(op->getLoc())
          << "an implementation can take over the fhe and rns ops "
          << "that give a ciphertext or a polynomial, but not '"
          << op->getName() << "'";
      return signalPassFailure();
    }
    auto needs = op->getAttrOfType<ArrayAttr>(kNeedsName);
    if (ciphertext && !ciphertext.hasScale())
      return defer(op, "the parameters");
    if (!needs)
      return defer(op, "the needs of its implementation");
    operands.supply(takeOver(op),
                    llvm::to_vector(needs.getAsRange<NeedAttr>()));
  }

  void prepare(OperandBuilder &operands, Operation *op) {
    if (op->getDiscardableAttr(kImplementationName))
      return prepareAssigned(operands, op);
    if (auto user = dyn_cast<MaterialUser>(op);
        user && failed(verifyNames(user)))
      return signalPassFailure();
    if (auto convert = dyn_cast<rns::ConvertOp>(op))
      return operands.supply(convert, rns::getTable(convert));
    if (auto permute = dyn_cast<rns::PermuteOp>(op))
      return operands.supply(permute, rns::getTable(permute));
    if (auto encode = dyn_cast<fhe::EncodeOp>(op))
      return operands.supply(encode, getCodecNeeds(encode));
    if (!runsTransforms(op))
      return;
    auto user = cast<MaterialUser>(op);
    std::optional<rns::Ring> ring = operands.getRing(user);
    if (!ring)
      return defer(op, "the parameters");
    auto schedule = op->getAttrOfType<rns::ScheduleAttr>(rns::kScheduleName);
    rns::Needs tables = operands.getTables(op, *ring, schedule);
    operands.supply(user, operands.getKeys(op));
    operands.supply(user, tables);
    if (tables.size() == 1)
      defer(op, "an NTT schedule");
  }

  void runOnOperation() override {
    for (auto function : getOperation().getOps<func::FuncOp>()) {
      if (function.isExternal())
        continue;
      OperandBuilder operands(function);
      for (Operation *op :
           llvm::to_vector(llvm::make_pointer_range(function.front())))
        prepare(operands, op);
    }
  }
};
} // namespace
