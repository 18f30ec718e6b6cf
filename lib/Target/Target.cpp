//===- Target.cpp - The instruction sets that kernels target --------------===//

#include "fhelium/Target/Target.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

using namespace mlir;
using namespace fhelium;

using Isa = Target::Isa;

/// Fastest first.
static constexpr std::pair<StringLiteral, Isa> kNames[] = {
    {"avx512-ifma", Isa::Avx512Ifma},
    {"avx512", Isa::Avx512},
    {"avx2", Isa::Avx2},
    {"neon", Isa::Neon},
    {"scalar", Isa::Scalar},
    {"cuda", Isa::Cuda},
    {"cuda-integer", Isa::CudaInteger}};

static bool isOnHost(Isa isa) {
  static const llvm::StringMap<bool> features = llvm::sys::getHostCPUFeatures();
  switch (isa) {
  case Isa::Avx512Ifma:
    return features.lookup("avx512ifma");
  case Isa::Avx512:
    return features.lookup("avx512dq");
  case Isa::Avx2:
    return features.lookup("avx2") && features.lookup("fma");
  case Isa::Neon:
    return llvm::Triple(llvm::sys::getProcessTriple()).isAArch64();
  case Isa::Scalar:
    return true;
  case Isa::Cuda:
  case Isa::CudaInteger:
    return false;
  }
  llvm_unreachable("unknown instruction set");
}

FailureOr<Target> Target::parse(StringRef name, Location loc) {
  StringRef stem = name;
  bool forced = stem.consume_back("-native");
  for (auto [known, isa] : kNames)
    if (name == "host" ? isOnHost(isa) : stem == known)
      return Target{isa, forced || isOnHost(isa)};
  return emitError(loc) << "unknown instruction set '" << name
                        << "'; choose host, avx512-ifma, avx512, avx2, neon, "
                           "scalar, cuda or cuda-integer";
}

int64_t Target::getLanes() const {
  switch (isa) {
  case Isa::Avx512Ifma:
  case Isa::Avx512:
    return 8;
  case Isa::Avx2:
    return 4;
  case Isa::Neon:
    return 2;
  case Isa::Scalar:
  case Isa::Cuda:
  case Isa::CudaInteger:
    return 1;
  }
  llvm_unreachable("unknown instruction set");
}
