//===- SelectNttImplementations.cpp - Choose NTT schedules ----------------===//

#include "NttProfile.h"
#include "OperandBuilder.h"
#include "fhelium/Conversion/Passes.h"

namespace fhelium {
#define GEN_PASS_DEF_SELECTNTTIMPLEMENTATIONS
#include "fhelium/Conversion/Passes.h.inc"
} // namespace fhelium

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rns;
using material::MaterialUser;

/// Whether every table that `op` has is one of `needs`.
static bool readsSupplied(MaterialUser op, const Needs &needs,
                          SymbolTableCollection &symbols) {
  return llvm::all_of_zip(
      op.getMaterialNames(), op.getMaterials(),
      [&](Attribute name, Value operand) {
        return cast<StringAttr>(name).strref().starts_with("key.") ||
               llvm::any_of(needs, [&](material::NeedAttr need) {
                 return cast<StringAttr>(name) == need.getName() &&
                        satisfies(operand, need, symbols);
               });
      });
}

namespace {
struct SelectNttImplementations
    : fhelium::impl::SelectNttImplementationsBase<SelectNttImplementations> {
  using Base::Base;

  LogicalResult select(OperandBuilder &operands, MaterialUser op, Ring ring,
                       ArrayRef<ScheduleAttr> ranked, ScheduleAttr constraint) {
    if (auto own = op->getAttrOfType<ScheduleAttr>(kScheduleName))
      constraint = own;
    bool fits = false;
    for (ScheduleAttr schedule : ranked) {
      if (constraint && (schedule.getFamily() != constraint.getFamily() ||
                         (constraint.getWidth() &&
                          schedule.getWidth() != constraint.getWidth())))
        continue;
      fits = true;
      Needs needs = operands.getTables(op, ring, schedule);
      if (!readsSupplied(op, needs, operands.symbols))
        continue;
      op->setDiscardableAttr(kScheduleName, schedule);
      operands.supply(op, needs);
      return success();
    }
    InFlightDiagnostic error = emitError(op.getLoc());
    if (!fits)
      return error << constraint
                   << " needs log N to be a multiple of log2 of the radix, "
                   << "but log N is " << llvm::Log2_64(ring.degree)
                   << "; choose another radix or family";
    error << "no NTT schedule";
    if (constraint)
      error << " under " << constraint;
    return error << " reads the tables that '" << op->getName()
                 << "' was given; change the constraint or the tables, which "
                    "are never replaced";
  }

  LogicalResult run() {
    ScheduleAttr constraint;
    auto diagnose = [&] { return emitError(getOperation().getLoc()); };
    if (family.empty() && width)
      return diagnose() << "an NTT width needs a family";
    if (!family.empty()) {
      std::optional<NttFamily> known = symbolizeNttFamily(family);
      if (!known)
        return diagnose()
               << "the NTT family is prepared, compact, radix or indexed, not '"
               << family.getValue() << "'";
      constraint = ScheduleAttr::getChecked(
          diagnose, &getContext(), *known,
          width ? std::optional<int64_t>(width) : std::nullopt);
      if (!constraint)
        return failure();
    }
    std::map<int64_t, SmallVector<ScheduleAttr>> rankings;
    for (auto function : getOperation().getOps<func::FuncOp>()) {
      if (function.isExternal())
        continue;
      OperandBuilder operands(function);
      for (MaterialUser op : function.front().getOps<MaterialUser>()) {
        std::optional<Ring> ring =
            runsTransforms(op) ? operands.getRing(op) : std::nullopt;
        if (!ring)
          continue;
        SmallVector<ScheduleAttr> &ranked = rankings[ring->degree];
        if (ranked.empty())
          ranked = rankSchedules(getOperation(), ring->degree);
        if (failed(verifyNames(op)) ||
            failed(select(operands, op, *ring, ranked, constraint)))
          return failure();
      }
    }
    return success();
  }

  void runOnOperation() override {
    if (failed(run()))
      signalPassFailure();
  }
};
} // namespace
