//===- GpuBindings.h - Python's view of GPU plans and kernels ---*- C++ -*-===//

#ifndef FHELIUM_LIB_BINDINGS_GPUBINDINGS_H
#define FHELIUM_LIB_BINDINGS_GPUBINDINGS_H

#include "mlir/Bindings/Python/Nanobind.h"

void defineGpuBindings(nanobind::module_ &m);

#endif // FHELIUM_LIB_BINDINGS_GPUBINDINGS_H
