//===- NttProfile.cpp - How fast each NTT schedule is ---------------------===//

#include "NttProfile.h"
#include "mlir/IR/BuiltinOps.h"

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rns;

/// From `fhelium tune`, for the AVX2 kernels on a Zen 3 core at 3.2 GHz.
static SmallVector<TimingAttr> getBuiltInTimings(MLIRContext *context) {
  constexpr int64_t kFirstLogDegree = 12;
  // Nanoseconds per word and stage in each ring, or 0 where a radix does not
  // fit.
  static constexpr struct {
    NttFamily family;
    int64_t width;
    double times[6];
  } kRows[] = {
      {NttFamily::Prepared, 4, {0.232, 0.223, 0.211, 0.215, 0.21, 0.213}},
      {NttFamily::Prepared, 8, {0.213, 0.202, 0.2, 0.196, 0.195, 0.197}},
      {NttFamily::Prepared, 16, {0.199, 0.186, 0.185, 0.186, 0.188, 0.189}},
      {NttFamily::Compact, 4, {0.306, 0.291, 0.277, 0.275, 0.265, 0.266}},
      {NttFamily::Compact, 8, {0.284, 0.267, 0.262, 0.253, 0.248, 0.249}},
      {NttFamily::Compact, 16, {0.273, 0.258, 0.253, 0.249, 0.248, 0.243}},
      {NttFamily::Radix, 4, {0.318, 0, 0.288, 0, 0.274, 0}},
      {NttFamily::Radix, 8, {0.285, 0, 0, 0.258, 0, 0}},
      {NttFamily::Radix, 16, {0.274, 0, 0, 0, 0.283, 0}},
      {NttFamily::Indexed, 2, {1.01, 1.0, 1.01, 1.03, 1.03, 1.02}},
  };
  SmallVector<TimingAttr> timings;
  for (const auto &row : kRows)
    for (auto [index, time] : llvm::enumerate(row.times))
      if (time)
        timings.push_back(TimingAttr::get(context, row.family, row.width,
                                          kFirstLogDegree + index, time));
  return timings;
}

SmallVector<ScheduleAttr> fhelium::rankSchedules(ModuleOp module,
                                                 int64_t degree) {
  auto own = module->getAttrOfType<ArrayAttr>(kProfileName);
  SmallVector<TimingAttr> timings =
      own ? llvm::to_vector(own.getAsRange<TimingAttr>())
          : getBuiltInTimings(module.getContext());
  auto getTime = [&](ScheduleAttr schedule) {
    std::pair<int64_t, double> nearest(INT64_MAX, INFINITY);
    for (TimingAttr timing : timings)
      if (timing.getFamily() == schedule.getFamily() &&
          timing.getWidth() == schedule.getWidth())
        nearest = std::min(nearest,
                           {std::abs(timing.getLogN() - llvm::Log2_64(degree)),
                            timing.getTime()});
    return nearest.second;
  };
  auto ranked = llvm::to_vector(ScheduleAttr::getAll(module.getContext()));
  llvm::erase_if(ranked,
                 [&](ScheduleAttr schedule) { return !schedule.fits(degree); });
  llvm::stable_sort(ranked, [&](ScheduleAttr a, ScheduleAttr b) {
    return getTime(a) < getTime(b);
  });
  return ranked;
}
