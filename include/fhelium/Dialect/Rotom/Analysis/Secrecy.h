//===- Secrecy.h - Which values depend on a secret input --------*- C++ -*-===//

#ifndef FHELIUM_DIALECT_ROTOM_ANALYSIS_SECRECY_H
#define FHELIUM_DIALECT_ROTOM_ANALYSIS_SECRECY_H

#include "fhelium/Dialect/Rotom/IR/Rotom.h"

namespace fhelium::rotom {

/// The values of a function's `block` that depend on an argument.
inline llvm::DenseSet<mlir::Value> findSecrets(mlir::Block &block) {
  llvm::DenseSet<mlir::Value> secrets(block.args_begin(), block.args_end());
  for (mlir::Operation &op : block)
    if (llvm::any_of(op.getOperands(),
                     [&](mlir::Value v) { return secrets.contains(v); }))
      secrets.insert_range(op.getResults());
  return secrets;
}

} // namespace fhelium::rotom

#endif // FHELIUM_DIALECT_ROTOM_ANALYSIS_SECRECY_H
