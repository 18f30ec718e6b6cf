//===- FunctionOps.cpp - Verifiers of the non-linear ops ------------------===//

#include "fhelium/Dialect/Rotom/IR/ScalarFunction.h"
#include "fhelium/Support/Chebyshev.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rotom;

LogicalResult FitAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                              Real low, Real high, StringRef, int64_t degree,
                              int64_t depth, Real error, Real share, Real slack,
                              bool) {
  if (!std::isfinite(low + high + error + share + slack) || !(low < high) ||
      degree < 1 || depth < 0 || error < 0 || share < 0 || slack <= 0)
    return emitError() << "a fit needs finite figures that are not negative, "
                          "low below high, a degree and some slack";
  return success();
}

double FitAttr::getReach() const {
  return 1 + std::min(0x1p-20, 0.125 / getDegree() / getDegree());
}

LogicalResult FunctionOp::verifyRegions() {
  if (getPolynomial().empty() == bool(getFit()))
    return emitOpError() << "has a fit and a polynomial together, or neither";
  if (llvm::any_of(getCorners(), [](double u) { return !(std::abs(u) <= 1); }))
    return emitOpError() << "needs corners from -1 to 1";
  for (FloatAttr figure : {getAccuracyAttr(), getSensitivityAttr()})
    if (figure && !(figure.getValueAsDouble() >= 0))
      return emitOpError() << "cannot have a negative accuracy or sensitivity";
  for (Region *region : getRegions()) {
    if (region->empty())
      continue;
    if (region->getNumArguments() != 1 ||
        !region->getArgument(0).getType().isF64() ||
        !isa<YieldOp>(region->front().back()))
      return emitOpError() << "needs regions from one f64 to a rotom.yield";
    for (Operation &op : region->front().without_terminator())
      if (!ScalarFunction::knows(&op) ||
          llvm::any_of(op.getResultTypes(), llvm::IsaPred<ShapedType>) ||
          (region == &getPolynomial() &&
           !isa<ChebyshevOp, arith::AddFOp, arith::SubFOp, arith::MulFOp>(op)))
        return emitOpError()
               << "cannot have this '" << op.getName() << "' in its "
               << (region == &getBody() ? "body" : "polynomial");
  }
  return success();
}

LogicalResult ChebyshevOp::verify() {
  return verifySeries(getCoefficients(), [&] { return emitOpError(); });
}

LogicalResult SoftmaxOp::verify() {
  if (getLayout(getType()) || getAxis() >= uint64_t(getType().getRank()))
    return emitOpError() << "needs an axis of a tensor without a layout";
  return success();
}
