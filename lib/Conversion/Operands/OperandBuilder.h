//===- OperandBuilder.h - Materials for the ops of one function -*- C++ -*-===//

#ifndef FHELIUM_LIB_CONVERSION_OPERANDS_OPERANDBUILDER_H
#define FHELIUM_LIB_CONVERSION_OPERANDS_OPERANDBUILDER_H

#include "fhelium/Dialect/FHE/IR/FHE.h"
#include "fhelium/Dialect/RNS/IR/Tables.h"
#include "llvm/ADT/SetVector.h"
#include <map>

namespace fhelium {

/// Whether `op` is a transform, or a whole `fhe` op that contains some, and
/// runs on our own kernels.
bool runsTransforms(mlir::Operation *op);

/// The name of the operand, and of the material, that holds a key.
std::string getKeyName(int64_t step);

/// Diagnoses a material of a native op that the op would never read.
mlir::LogicalResult verifyNames(material::MaterialUser op);

class OperandBuilder {
public:
  explicit OperandBuilder(mlir::func::FuncOp function);

  /// Adds an operand for each need that `op` lacks.
  void supply(material::MaterialUser op,
              llvm::ArrayRef<material::NeedAttr> needs);

  /// The keys that a whole op switches with. None while parameters are unknown.
  rns::Needs getKeys(mlir::Operation *op);
  /// The ring of an op that runs transforms, once that is known.
  std::optional<rns::Ring> getRing(material::MaterialUser op);
  /// Its parameters and, if `schedule` is complete, the tables of that.
  rns::Needs getTables(mlir::Operation *op, rns::Ring ring,
                       rns::ScheduleAttr schedule);

  mlir::SymbolTableCollection symbols;

private:
  mlir::Value provide(material::NeedAttr need);
  material::DeclareOp declare(material::NeedAttr need);
  /// The level of a whole op, if the module's chain has it.
  std::optional<int64_t> getLevel(mlir::Operation *op) const;

  mlir::func::FuncOp function;
  mlir::ModuleOp module;
  std::optional<fhe::Chain> chain;
  /// Q and then P.
  llvm::SmallVector<int64_t> canonical;
  /// By degree, for transforms that the canonical primes do not cover.
  std::map<int64_t, llvm::SetVector<int64_t>> usedPrimes;
  llvm::DenseMap<int64_t, int64_t> keyLevels;
  llvm::DenseMap<std::tuple<mlir::Type, mlir::Attribute, mlir::StringAttr>,
                 material::DeclareOp>
      described;
  /// By symbol and type.
  llvm::DenseMap<std::pair<mlir::StringAttr, mlir::Type>, mlir::Value>
      references;
  llvm::DenseMap<material::NeedAttr, mlir::Value> provided;
  /// New references follow this op, at the top of the function.
  mlir::Operation *lastReference = nullptr;
};

} // namespace fhelium

#endif // FHELIUM_LIB_CONVERSION_OPERANDS_OPERANDBUILDER_H
