//===- ResolveTensorPlaceholders.cpp - Types from bindings ----------------===//

#include "fhelium/Dialect/Material/IR/Material.h"
#include "fhelium/Dialect/Material/Transforms/Passes.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace fhelium::material {
#define GEN_PASS_DEF_RESOLVETENSORPLACEHOLDERS
#include "fhelium/Dialect/Material/Transforms/Passes.h.inc"
} // namespace fhelium::material

using namespace mlir;
using namespace fhelium;
using namespace fhelium::material;

/// Gives a reference its new type, and passes that on through elementwise ops.
static void refine(Operation *op, const DenseMap<StringAttr, Type> &refined) {
  Type type;
  if (auto ref = dyn_cast<MaterialRefOp>(op))
    type = refined.lookup(ref.getSymbolAttr().getAttr());
  else if (op->hasTrait<OpTrait::SameOperandsAndResultType>() &&
           op->getNumOperands() && llvm::all_equal(op->getOperandTypes()))
    type = op->getOperand(0).getType();
  if (type)
    for (Value result : op->getResults())
      result.setType(type);
}

namespace {
struct ResolveTensorPlaceholders
    : material::impl::ResolveTensorPlaceholdersBase<ResolveTensorPlaceholders> {
  void runOnOperation() override {
    DenseMap<StringAttr, Type> refined;
    for (DeclareOp op : getOperation().getOps<DeclareOp>()) {
      RankedTensorType type = op.getValueType();
      if (auto fact = cast_or_null<TypeAttr>(op->removeAttr(kBoundName))) {
        auto bound = cast<RankedTensorType>(fact.getValue());
        if (!bound.hasStaticShape() || type.getEncoding() ||
            failed(verifyCompatibleShape(type, bound))) {
          emitError(op.getLoc())
              << "@" << op.getSymName() << " has shape [" << bound.getShape()
              << "], but the program is for " << type;
          signalPassFailure();
          continue;
        }
        type = RankedTensorType::get(
            bound.getShape(), type.getElementType(),
            dyn_cast_or_null<StorageAttr>(bound.getEncoding()));
      }
      bool wasOpen = !op.getValueType().hasStaticShape();
      op.setType(type);
      if (wasOpen)
        refined[op.getSymNameAttr()] = op.getValueType();
    }
    if (!refined.empty())
      for (auto function : getOperation().getOps<FunctionOpInterface>())
        function.walk([&](Operation *op) { refine(op, refined); });
  }
};
} // namespace
