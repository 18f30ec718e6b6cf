//===- DeclareTables.cpp - Tables for transforms and automorphisms --------===//

#include "fhelium/Dialect/RNS/IR/RNS.h"
#include "fhelium/Dialect/RNS/Transforms/Passes.h"
#include "fhelium/Support/Entry.h"
#include "fhelium/Target/Target.h"
#include "llvm/ADT/SetVector.h"
#include <map>

namespace fhelium::rns {
#define GEN_PASS_DEF_DECLARETABLES
#include "fhelium/Dialect/RNS/Transforms/Passes.h.inc"
} // namespace fhelium::rns

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rns;

/// Declares one table, and hands it to each of `users`.
template <typename Op>
static void share(SymbolTable &symbols, ArrayRef<Op> users, const Twine &name,
                  int64_t rows, unsigned width, Attribute description) {
  Op first = users.front();
  OpBuilder builder(first);
  auto type = RankedTensorType::get({rows, first.getType().getDegree()},
                                    builder.getIntegerType(width));
  Value table =
      material::reference(builder, first.getLoc(),
                          material::declare(symbols, first->getParentOp(), name,
                                            type, description));
  for (Op user : users)
    user.getTableMutable().assign(table);
}

template <typename Op>
static void declareTwiddles(SymbolTable &symbols, func::FuncOp entry,
                            Target target) {
  constexpr bool inverse = std::is_same_v<Op, InverseNttOp>;
  std::map<int64_t, SmallVector<Op>> byDegree;
  for (Op op : entry.getOps<Op>())
    if (!op.getTable())
      byDegree[op.getType().getDegree()].push_back(op);
  for (auto &[degree, users] : byDegree) {
    SetVector<int64_t> primes;
    for (Op op : users)
      primes.insert_range(op.getType().getPrimes());
    auto encoding = target.usesDoubles() ? TwiddleEncoding::Centered
                                         : TwiddleEncoding::Quotient;
    share<Op>(symbols, users, inverse ? "table.intt" : "table.ntt",
              primes.size(), 64,
              TwiddlesAttr::get(entry.getContext(), encoding, inverse,
                                primes.getArrayRef()));
  }
}

static void declarePermutations(SymbolTable &symbols, func::FuncOp entry) {
  std::map<std::pair<int64_t, int64_t>, SmallVector<PermuteOp>> groups;
  for (PermuteOp op : entry.getOps<PermuteOp>())
    if (!op.getTable())
      groups[{op.getType().getDegree(), op.getGalois()}].push_back(op);
  for (auto &[key, users] : groups)
    share<PermuteOp>(symbols, users, "table.permute." + Twine(key.second), 1,
                     32, PermutationAttr::get(entry.getContext(), key.second));
}

namespace {
struct DeclareTables : rns::impl::DeclareTablesBase<DeclareTables> {
  using Base::Base;

  void runOnOperation() override {
    auto run = [&](func::FuncOp entry) -> LogicalResult {
      FailureOr<Target> target = Target::parse(isa, entry.getLoc());
      if (failed(target))
        return failure();
      SymbolTable symbols(getOperation());
      declareTwiddles<NttOp>(symbols, entry, *target);
      declareTwiddles<InverseNttOp>(symbols, entry, *target);
      declarePermutations(symbols, entry);
      return success();
    };
    if (failed(runAtStage(getOperation(), Stage::RNS, run)))
      signalPassFailure();
  }
};
} // namespace
