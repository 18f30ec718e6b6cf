//===- Pipelines.h - The --fhelium-to-* pipelines ---------------*- C++ -*-===//

#ifndef FHELIUM_CONVERSION_PIPELINES_H
#define FHELIUM_CONVERSION_PIPELINES_H

#include "mlir/IR/DialectRegistry.h"

namespace fhelium {

/// Our dialects, and the upstream ones that programs and kernels use.
void registerDialects(mlir::DialectRegistry &registry);

/// Our passes and pipelines, and upstream's general transformations.
void registerPassesAndPipelines();

} // namespace fhelium

#endif // FHELIUM_CONVERSION_PIPELINES_H
