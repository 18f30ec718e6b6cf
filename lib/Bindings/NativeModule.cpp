//===- NativeModule.cpp - Python's view of the C interface ----------------===//
//
// MLIR's bindings load a module of this name by themselves, and call its
// `register_dialects` for every context.
//
//===----------------------------------------------------------------------===//

#include "fhelium-c/Compiler.h"
#include "fhelium-c/Runtime.h"
#include "mlir/Bindings/Python/Nanobind.h"
#include "mlir/Bindings/Python/NanobindAdaptors.h"
#include <nanobind/ndarray.h>

namespace nb = nanobind;

using Indices = nb::ndarray<nb::numpy, int32_t, nb::ndim<1>>;
using Rows = nb::ndarray<nb::ndim<2>, nb::device::cpu>;

template <typename Source>
static Indices
collect(MlirLogicalResult (*produce)(Source, FheliumIndicesCallback, void *),
        Source source) {
  using Vector = std::vector<int32_t>;
  auto *indices = new Vector;
  nb::capsule owner(indices,
                    [](void *p) noexcept { delete static_cast<Vector *>(p); });
  auto copy = [](const int32_t *data, intptr_t count, void *to) {
    static_cast<Vector *>(to)->assign(data, data + count);
  };
  if (mlirLogicalResultIsFailure(produce(source, copy, indices)))
    throw nb::value_error("the IR does not describe a slot table");
  return Indices(indices->data(), {indices->size()}, owner);
}

static std::optional<MlirAttribute> orNone(MlirAttribute attr) {
  return mlirAttributeIsNull(attr) ? std::nullopt : std::optional(attr);
}

namespace {
class Plan {
public:
  Plan(MlirOperation module, const std::string &cacheFolder)
      : plan(fheliumPlanLoad(module, mlirStringRefCreate(cacheFolder.data(),
                                                         cacheFolder.size())),
             &fheliumPlanDestroy) {
    if (!plan)
      throw nb::value_error("the launch plan cannot be loaded");
  }

  void run(const std::vector<Rows> &arrays, int threads) {
    std::vector<FheliumBuffer> buffers;
    for (const Rows &rows : arrays)
      buffers.push_back({static_cast<char *>(rows.data()),
                         rows.stride(0) * int64_t(rows.itemsize())});
    nb::gil_scoped_release release;
    if (mlirLogicalResultIsFailure(fheliumPlanRun(plan.get(), buffers.data(),
                                                  buffers.size(), threads)))
      throw std::bad_alloc();
  }

private:
  std::unique_ptr<FheliumPlan, decltype(&fheliumPlanDestroy)> plan;
};
} // namespace

NB_MODULE(_site_initialize_0, m) {
  fheliumRegisterPasses();
  m.def("register_dialects", fheliumRegisterDialects);
  m.def("attribute_fields", [](MlirAttribute attr) {
    return orNone(fheliumAttributeGetFields(attr));
  });
  m.def("type_fields",
        [](MlirType type) { return orNone(fheliumTypeGetFields(type)); });
  m.def("conversion_cost", [](MlirType source, MlirType target) {
    return orNone(fheliumEstimateConversionCost(source, target));
  });
  m.def("slot_table",
        [](MlirType packed) { return collect(fheliumGetSlotTable, packed); });
  m.def("diagonal_terms",
        [](MlirOperation op) { return collect(fheliumGetDiagonalTerms, op); });
  nb::class_<Plan>(m, "Plan")
      .def(nb::init<MlirOperation, const std::string &>())
      .def("run", &Plan::run);
}
