//===- UseGpuProfile.cpp - Cost profiles for an H100 ----------------------===//
//
// These are estimates, and no measurements. The chip has 132 multiprocessors
// that each start 64 FP64 operations a cycle at 1.7 GHz, which is 14 000 a
// nanosecond. Its memory moves 3 TB/s, and L2 is taken to move 5.
//
//===----------------------------------------------------------------------===//

#include "fhelium/Conversion/Passes.h"
#include "fhelium/Dialect/FHE/IR/FHE.h"
#include "fhelium/Dialect/RNS/IR/RNS.h"

namespace fhelium {
#define GEN_PASS_DEF_USEGPUPROFILE
#include "fhelium/Conversion/Passes.h.inc"
} // namespace fhelium

using namespace mlir;
using namespace fhelium;
using rns::NttFamily;

/// Nanoseconds for one word through L2 or from memory, and for one operation.
static constexpr double kCached = 8 / 5e3, kStreamed = 8 / 3e3,
                        kOperation = 1 / 14e3;
/// From the end of one kernel of a graph to the end of a short one after it.
static constexpr double kLaunch = 3e3;
/// One bit on a data centre's link of 10 Gbit/s.
static constexpr double kTransfer = 0.1;

/// Nanoseconds per word and stage.
static double estimateTime(rns::ScheduleAttr schedule, int64_t logDegree) {
  // One block works alone, and every stage goes through L2.
  if (schedule.getFamily() == NttFamily::Indexed)
    return 10 * kCached;
  // A butterfly is 9 operations, and a twiddle 1 or, in Montgomery form, 12. A
  // group of width W has W - 1 twiddles, and one exchange of 4 operations a
  // word.
  double width = *schedule.getWidth(), stages = std::log2(width);
  double twiddle = schedule.getFamily() == NttFamily::Prepared ? 1 : 12;
  double twiddles =
      schedule.getFamily() == NttFamily::Radix ? 1.5 * width - 2 : width - 1;
  double operations = 9. / 2 + (twiddles * twiddle / width + 4) / stages;
  // With fewer than 4096 threads to a limb, a launch leaves the chip part idle.
  double idle = std::max(1., std::sqrt(4096 * width / std::exp2(logDegree)));
  return (operations * kOperation + 5 * kCached / logDegree) *
         (width > 8 ? idle : 1);
}

namespace {
struct UseGpuProfile : fhelium::impl::UseGpuProfileBase<UseGpuProfile> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    MLIRContext *context = &getContext();
    SmallVector<Attribute> timings;
    for (int64_t logDegree : {13, 15, 16})
      for (rns::ScheduleAttr schedule : rns::ScheduleAttr::getAll(context))
        timings.push_back(rns::TimingAttr::get(
            context, schedule.getFamily(), *schedule.getWidth(), logDegree,
            estimateTime(schedule, logDegree)));
    if (!module->hasAttr(rns::kProfileName))
      module->setAttr(rns::kProfileName, ArrayAttr::get(context, timings));
    double ntt = estimateTime(
        rns::ScheduleAttr::get(context, NttFamily::Prepared, 16), 16);
    if (!module->hasAttr(fhe::kProfileName))
      module->setAttr(fhe::kProfileName,
                      fhe::ProfileAttr::get(context, ntt, /*term=*/kCached,
                                            /*sum=*/kCached, kStreamed, kLaunch,
                                            kTransfer));
  }
};
} // namespace
