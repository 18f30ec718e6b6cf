//===- Domain.h - Where a polynomial must be right --------------*- C++ -*-===//

#ifndef FHELIUM_LIB_DIALECT_ROTOM_APPROXIMATION_DOMAIN_H
#define FHELIUM_LIB_DIALECT_ROTOM_APPROXIMATION_DOMAIN_H

#include "fhelium/Dialect/Rotom/Analysis/Intervals.h"

namespace fhelium::rotom {

struct Domain {
  Interval interval;
  /// The least room between an end and the operands that are expected.
  double margin;
  /// What would narrow it, for a diagnostic.
  llvm::StringRef remedy;
};

/// `sound` bounds the operand of `op`. The function is finite and continuous on
/// the domain, or else that is diagnosed.
mlir::FailureOr<Domain> chooseDomain(FunctionOp op, Interval sound);

/// How far other inputs may stray past what a calibration of that many samples
/// showed, as a share of its width.
inline double getCalibrationMargin(int64_t samples) {
  return 0.1 + 0.9 / std::sqrt(samples);
}

} // namespace fhelium::rotom

#endif // FHELIUM_LIB_DIALECT_ROTOM_APPROXIMATION_DOMAIN_H
