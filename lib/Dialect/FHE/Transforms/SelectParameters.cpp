//===- SelectParameters.cpp - Choose the ring and the chain ---------------===//

#include "fhelium/Dialect/FHE/Analysis/ParameterSearch.h"
#include "fhelium/Dialect/FHE/Transforms/Passes.h"
#include "fhelium/Support/Entry.h"
#include "fhelium/Support/Modular.h"

namespace fhelium::fhe {
#define GEN_PASS_DEF_SELECTPARAMETERS
#include "fhelium/Dialect/FHE/Transforms/Passes.h.inc"
} // namespace fhelium::fhe

using namespace mlir;
using namespace fhelium;
using namespace fhelium::fhe;

namespace {
struct SelectParameters : fhe::impl::SelectParametersBase<SelectParameters> {
  using Base::Base;

  LogicalResult keep(func::FuncOp entry, ParametersAttr own) {
    SmallVector<int64_t> bits(qBits.begin(), qBits.end()), primes(own.getQ());
    if (!pBits.empty()) {
      llvm::append_range(bits, pBits);
      llvm::append_range(primes, own.getP());
    }
    if ((logDegree && logDegree != own.getLogN()) ||
        (!qBits.empty() && getFixedPrimes(own.getLogN(), bits) != primes))
      return emitError(entry.getLoc())
             << "the module has fhe.parameters other than those asked for; "
                "remove the one or the other";
    return success();
  }

  LogicalResult select(func::FuncOp entry) {
    if (ParametersAttr own = getParameters(entry))
      return keep(entry, own);
    FailureOr<NoiseModel> noise = NoiseModel::get(entry, tolerance);
    if (failed(noise))
      return failure();
    if (!qBits.empty() && int64_t(qBits.size()) != noise->getTopLevel() + 1)
      return emitError(entry.getLoc())
             << "q-bits has " << qBits.size() << " entries, but the levels "
             << "were placed for " << noise->getTopLevel() + 1;

    int64_t slots = cast<CiphertextType>(entry.getResultTypes()[0]).getSlots();
    int64_t first =
        std::max<int64_t>(llvm::Log2_64(2 * slots),
                          insecure ? kMinLogDegree : kMinSecureLogDegree);
    int64_t last = kMaxLogDegree;
    if (logDegree && (logDegree < first || logDegree > last))
      return emitError(entry.getLoc())
             << "log_n must be from " << first << " to " << last << " for "
             << slots << " slots" << (insecure ? "" : " and 128-bit security")
             << ", not " << logDegree.getValue();
    if (logDegree)
      first = last = logDegree;

    // Doubling the ring doubles the time, which fewer digits rarely win back.
    ProgramCost cost(entry.front());
    Constraints constraints{qBits, pBits, insecure};
    std::optional<Chain> best;
    std::string reason;
    for (int64_t ring = first; ring <= last; ++ring) {
      std::optional<Chain> chain = searchParameters(&getContext(), *noise, cost,
                                                    ring, constraints, reason);
      if (chain &&
          (!best || cost.estimatePrice(*chain) < cost.estimatePrice(*best)))
        best = chain;
      else if (best)
        break;
    }
    if (!best)
      return emitError(entry.getLoc())
             << "no parameters fit this program, of " << noise->getTopLevel()
             << " level(s), at tolerance " << formatBriefly(tolerance) << ": "
             << reason;
    getOperation()->setAttr(
        kParametersName,
        ParametersAttr::get(&getContext(), best->logDegree, best->q, best->p,
                            best->levels, best->digits,
                            llvm::to_vector_of<Real>(best->scales), insecure));
    return success();
  }

  void runOnOperation() override {
    if (failed(runAtStage(getOperation(), Stage::FHE,
                          [&](func::FuncOp entry) { return select(entry); })))
      signalPassFailure();
  }
};
} // namespace
