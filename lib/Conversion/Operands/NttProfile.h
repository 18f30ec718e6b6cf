//===- NttProfile.h - How fast each NTT schedule is -------------*- C++ -*-===//

#ifndef FHELIUM_LIB_CONVERSION_OPERANDS_NTTPROFILE_H
#define FHELIUM_LIB_CONVERSION_OPERANDS_NTTPROFILE_H

#include "fhelium/Dialect/RNS/IR/RNS.h"

namespace fhelium {

/// The schedules that fit `degree`, fastest first, by the module's
/// `rns.profile` or the built-in one. A ring that was not timed goes by the
/// nearest that was, and a schedule that was not timed comes last.
llvm::SmallVector<rns::ScheduleAttr> rankSchedules(mlir::ModuleOp module,
                                                   int64_t degree);

} // namespace fhelium

#endif // FHELIUM_LIB_CONVERSION_OPERANDS_NTTPROFILE_H
