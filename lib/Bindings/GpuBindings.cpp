//===- GpuBindings.cpp - Python's view of GPU plans and kernels -----------===//

#include "GpuBindings.h"
#include "fhelium-c/Gpu.h"
#include "mlir/Bindings/Python/NanobindAdaptors.h"
#include <nanobind/ndarray.h>

namespace nb = nanobind;

using Table =
    nb::ndarray<const int64_t, nb::ndim<2>, nb::c_contig, nb::device::cpu>;
using Counters = nb::ndarray<int64_t, nb::shape<sizeof(FheliumTraffic) / 8>,
                             nb::c_contig, nb::device::cpu>;

static MlirStringRef view(const std::string &text) {
  return mlirStringRefCreate(text.data(), text.size());
}

static void assign(MlirStringRef text, void *to) {
  static_cast<std::string *>(to)->assign(text.data, text.length);
}

/// The tables as bytes by name, and the kernels.
static nb::tuple getPlanTables(MlirOperation module) {
  std::pair<nb::dict, nb::list> found;
  auto onTable = [](const char *name, const int64_t *entries, intptr_t count,
                    void *to) {
    static_cast<decltype(found) *>(to)->first[name] =
        nb::bytes(entries, count * sizeof(int64_t));
  };
  auto onKernel = [](MlirOperation kernel, void *to) {
    static_cast<decltype(found) *>(to)->second.append(kernel);
  };
  if (mlirLogicalResultIsFailure(
          fheliumGetPlanTables(module, onTable, onKernel, &found)))
    throw nb::value_error("the module is no launch plan");
  return nb::make_tuple(found.first, found.second);
}

namespace {
class EmulatedKernel {
public:
  EmulatedKernel(MlirOperation source, const std::string &cacheFolder)
      : kernel(fheliumEmulatorLoad(source, view(cacheFolder)),
               &fheliumEmulatorDestroy) {
    if (!kernel)
      throw nb::value_error("the kernel cannot be emulated");
  }

  /// The tables have one row for each call. Returns the first fault, or "".
  std::string run(int64_t blocks, int64_t order, Table limbs, Table words,
                  Table extents, std::optional<Counters> traffic) {
    if (words.shape(0) != limbs.shape(0) || extents.size() != limbs.size())
      throw nb::value_error("the tables of a grid differ in size");
    FheliumGrid grid{blocks,
                     int64_t(limbs.shape(0)),
                     order,
                     int64_t(limbs.shape(1)),
                     int64_t(words.shape(1)),
                     limbs.data(),
                     words.data(),
                     extents.data()};
    std::string fault;
    nb::gil_scoped_release release;
    fheliumEmulatorRun(
        kernel.get(), &grid,
        traffic ? reinterpret_cast<FheliumTraffic *>(traffic->data()) : nullptr,
        assign, &fault);
    return fault;
  }

private:
  std::unique_ptr<FheliumEmulatedKernel, decltype(&fheliumEmulatorDestroy)>
      kernel;
};
} // namespace

void defineGpuBindings(nb::module_ &m) {
  m.def("plan_tables", getPlanTables);
  m.def("ptx", [](MlirOperation kernel, const std::string &cacheFolder) {
    std::string ptx;
    if (mlirLogicalResultIsFailure(
            fheliumGetPtx(kernel, view(cacheFolder), assign, &ptx)))
      throw nb::value_error("the kernel does not lower to PTX");
    return ptx;
  });
  nb::class_<EmulatedKernel>(m, "EmulatedKernel")
      .def(nb::init<MlirOperation, const std::string &>())
      .def("run", &EmulatedKernel::run, nb::arg(), nb::arg(),
           nb::arg().noconvert(), nb::arg().noconvert(), nb::arg().noconvert(),
           nb::arg().noconvert().none());
}
