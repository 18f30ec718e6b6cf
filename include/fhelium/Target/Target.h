//===- Target.h - The instruction sets that kernels target ------*- C++ -*-===//

#ifndef FHELIUM_TARGET_TARGET_H
#define FHELIUM_TARGET_TARGET_H

#include "mlir/IR/Location.h"

namespace fhelium {

struct Target {
  enum class Isa { Avx512Ifma, Avx512, Avx2, Neon, Scalar, Cuda, CudaInteger };

  /// Reads "host", or an instruction set's name. One that the host lacks gets
  /// the same kernels with its intrinsics emulated, unless "-native" is
  /// appended.
  static mlir::FailureOr<Target> parse(llvm::StringRef name,
                                       mlir::Location loc);

  /// Words in a vector.
  int64_t getLanes() const;
  /// Whether residues are doubles, multiplied with FMA, or else integers.
  bool usesDoubles() const {
    return isa != Isa::Avx512Ifma && isa != Isa::Scalar &&
           isa != Isa::CudaInteger;
  }
  /// Whether kernels are `gpu.func`s, with a thread in place of each lane.
  bool isGpu() const { return isa == Isa::Cuda || isa == Isa::CudaInteger; }

  Isa isa;
  /// Whether kernels may use the instruction set's intrinsics.
  bool native;
};

} // namespace fhelium

#endif // FHELIUM_TARGET_TARGET_H
