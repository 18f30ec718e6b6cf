//===- ConversionPlan.h - From one layout of a tensor to another *- C++ -*-===//

#ifndef FHELIUM_DIALECT_ROTOM_ANALYSIS_CONVERSIONPLAN_H
#define FHELIUM_DIALECT_ROTOM_ANALYSIS_CONVERSIONPLAN_H

#include "fhelium/Dialect/Rotom/Analysis/SlotMap.h"

namespace fhelium::rotom {

/// Usually one slot map. Where that has very many steps, it may be cheaper to
/// stop at another layout on the way. The search reads `cost`, and the lowering
/// emits `stages`.
struct ConversionPlan {
  /// Null if the conversion is unlowerable: the tensors or their n differ, or
  /// the plan is too large. Only if `insists` are absurd plans considered, and
  /// only for want of any other.
  static std::optional<ConversionPlan>
  get(mlir::RankedTensorType source, mlir::RankedTensorType target,
      bool leftovers, fhe::ProfileAttr profile, bool insists = true);

  struct Stage {
    SlotMap map;
    fhe::Bsgs schedule;
  };
  llvm::SmallVector<Stage, 1> stages;
  Cost cost;
};

/// What the plan that the lowering would emit takes, or null if it has none.
inline std::optional<Cost> estimateConversionCost(mlir::RankedTensorType source,
                                                  mlir::RankedTensorType target,
                                                  bool leftovers,
                                                  fhe::ProfileAttr profile,
                                                  bool insists = true) {
  auto plan = ConversionPlan::get(source, target, leftovers, profile, insists);
  return plan ? std::optional(plan->cost) : std::nullopt;
}

} // namespace fhelium::rotom

#endif // FHELIUM_DIALECT_ROTOM_ANALYSIS_CONVERSIONPLAN_H
