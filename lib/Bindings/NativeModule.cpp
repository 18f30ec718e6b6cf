//===- NativeModule.cpp - Python's view of the C interface ----------------===//
//
// MLIR's bindings load a module of this name by themselves, and call its
// `register_dialects` for every context.
//
//===----------------------------------------------------------------------===//

#include "GpuBindings.h"
#include "fhelium-c/Compiler.h"
#include "fhelium-c/Runtime.h"
#include "mlir/Bindings/Python/Nanobind.h"
#include "mlir/Bindings/Python/NanobindAdaptors.h"
#include <nanobind/ndarray.h>

namespace nb = nanobind;

using Indices = nb::ndarray<nb::numpy, int32_t, nb::ndim<1>>;
using Doubles = nb::ndarray<double, nb::c_contig, nb::device::cpu>;
/// The address and the stride of each buffer.
using Places =
    nb::ndarray<const int64_t, nb::shape<-1, 2>, nb::c_contig, nb::device::cpu>;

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

  void run(Places places, int threads, nb::handle runHost) {
    std::vector<FheliumBuffer> buffers;
    for (size_t i = 0; i < places.shape(0); ++i)
      buffers.push_back({reinterpret_cast<char *>(places(i, 0)), places(i, 1)});
    struct Host {
      nb::handle run;
      std::exception_ptr error;
    } host{runHost, nullptr};
    auto callback = [](intptr_t index, void *data) {
      nb::gil_scoped_acquire acquire;
      auto *host = static_cast<Host *>(data);
      try {
        host->run(index);
        return mlirLogicalResultSuccess();
      } catch (...) {
        host->error = std::current_exception();
        return mlirLogicalResultFailure();
      }
    };
    MlirLogicalResult result;
    {
      nb::gil_scoped_release release;
      result = fheliumPlanRun(plan.get(), buffers.data(), buffers.size(),
                              threads, callback, &host);
    }
    if (host.error)
      std::rethrow_exception(host.error);
    if (mlirLogicalResultIsFailure(result))
      throw std::bad_alloc();
  }

private:
  std::unique_ptr<FheliumPlan, decltype(&fheliumPlanDestroy)> plan;
};
} // namespace

NB_MODULE(_site_initialize_0, m) {
  fheliumRegisterPasses();
  defineGpuBindings(m);
  m.def("register_dialects", fheliumRegisterDialects);
  m.def("attribute_fields", [](MlirAttribute attr) {
    return orNone(fheliumAttributeGetFields(attr));
  });
  m.def("type_fields",
        [](MlirType type) { return orNone(fheliumTypeGetFields(type)); });
  m.def("type_id", [](MlirContext context, const std::string &name) {
    return fheliumLookUpTypeID(context,
                               mlirStringRefCreate(name.data(), name.size()));
  });
  m.def("level", [](MlirOperation function) {
    MlirStringRef name = fheliumGetLevel(function);
    return std::string(name.data, name.length);
  });
  m.def("find", [](MlirOperation root, const std::string &name) {
    std::vector<MlirOperation> found;
    auto add = [](MlirOperation op, void *to) {
      static_cast<decltype(found) *>(to)->push_back(op);
    };
    fheliumFindOps(root, mlirStringRefCreate(name.data(), name.size()), add,
                   &found);
    return found;
  });
  m.def("fixed_primes", fheliumGetFixedPrimes);
  m.def("conversion_cost", [](MlirType source, MlirType target) {
    return orNone(fheliumEstimateConversionCost(source, target));
  });
  m.def("apply_function",
        [](MlirOperation op, Doubles values, bool approximate) {
          if (mlirLogicalResultIsFailure(fheliumApplyFunction(
                  op, values.data(), values.size(), approximate)))
            throw nb::value_error("the op is not a rotom.function");
        });
  m.def("slot_table",
        [](MlirType packed) { return collect(fheliumGetSlotTable, packed); });
  m.def("diagonal_terms",
        [](MlirOperation op) { return collect(fheliumGetDiagonalTerms, op); });
  nb::class_<Plan>(m, "Plan")
      .def(nb::init<MlirOperation, const std::string &>())
      .def("run", &Plan::run);
}
