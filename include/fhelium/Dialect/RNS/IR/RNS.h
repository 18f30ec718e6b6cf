//===- RNS.h - The rns dialect ----------------------------------*- C++ -*-===//

#ifndef FHELIUM_DIALECT_RNS_IR_RNS_H
#define FHELIUM_DIALECT_RNS_IR_RNS_H

#include "fhelium/Dialect/Material/IR/Material.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"

namespace fhelium::rns {

constexpr llvm::StringLiteral kScheduleName = "rns.schedule";
constexpr llvm::StringLiteral kProfileName = "rns.profile";
/// On a module without `fhe.parameters`: the primes that its tables cover.
constexpr llvm::StringLiteral kPrimesName = "rns.primes";

inline bool isSampler(mlir::Type type) {
  auto handle = llvm::dyn_cast<material::HandleType>(type);
  return handle && handle.getKind() == "sampler";
}

} // namespace fhelium::rns

#include "fhelium/Dialect/RNS/IR/RNSDialect.h.inc"
#include "fhelium/Dialect/RNS/IR/RNSEnums.h.inc"
#define GET_TYPEDEF_CLASSES
#include "fhelium/Dialect/RNS/IR/RNSTypes.h.inc"
#define GET_ATTRDEF_CLASSES
#include "fhelium/Dialect/RNS/IR/RNSAttrs.h.inc"
#define GET_OP_CLASSES
#include "fhelium/Dialect/RNS/IR/RNSOps.h.inc"

namespace fhelium::rns {

/// A short row repeats each word at least this often: the widest vector.
constexpr int64_t kMinRepeat = 8;
/// `rns.from_integers` reads this many bits of a word.
constexpr int kIntegerBits = 50;

inline PolyType getPolyType(mlir::Value value) {
  return llvm::cast<PolyType>(value.getType());
}

/// Whether `op` leaves the kernels and runs in the host program.
inline bool isHostOp(mlir::Operation &op) {
  return llvm::isa<material::InvokeOp, SampleOp>(op);
}

} // namespace fhelium::rns

#endif // FHELIUM_DIALECT_RNS_IR_RNS_H
