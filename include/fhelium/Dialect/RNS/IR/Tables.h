//===- Tables.h - The tables that kernels read ------------------*- C++ -*-===//
//
// One account of each op's table operands: preparation declares them from it,
// and planning holds supplied ones to it.
//
//===----------------------------------------------------------------------===//

#ifndef FHELIUM_DIALECT_RNS_IR_TABLES_H
#define FHELIUM_DIALECT_RNS_IR_TABLES_H

#include "fhelium/Dialect/RNS/IR/RNS.h"

namespace fhelium::rns {

using Needs = llvm::SmallVector<material::NeedAttr>;

/// The rows of `#rns.parameters`.
enum class Parameter { Prime, Radix, RadixSquared, RadixInverse, MinusInverse };
constexpr int64_t kParameterRows = 5;

/// A degree, and the primes that the tables of its transforms cover, in order.
struct Ring {
  /// Whether every prime suits the degree, and `used` are among them.
  bool covers(llvm::ArrayRef<int64_t> used) const;
  material::NeedAttr getParameters(mlir::MLIRContext *context) const;
  /// The tables of one direction of a complete schedule, in the order in which
  /// its kernels take them.
  Needs getTables(ScheduleAttr schedule, bool inverse) const;

  int64_t degree;
  llvm::ArrayRef<int64_t> primes;
};

material::NeedAttr getTable(ConvertOp op);
material::NeedAttr getTable(PermuteOp op);

/// The primes in the description of `op`'s parameters or tables, or none.
llvm::ArrayRef<int64_t>
getDescribedPrimes(material::MaterialUser op,
                   mlir::SymbolTableCollection &symbols);

/// Whether `operand` has the type of `need` and, if any, its description.
bool satisfies(mlir::Value operand, material::NeedAttr need,
               mlir::SymbolTableCollection &symbols);

} // namespace fhelium::rns

#endif // FHELIUM_DIALECT_RNS_IR_TABLES_H
