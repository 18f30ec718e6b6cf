//===- SumKernel.cpp - Sums of products, position by position -------------===//
//
// Additions, products with ciphertexts, plaintexts and keys, base conversion
// and automorphisms all end up here. In bit-reversed order an automorphism maps
// aligned blocks to aligned blocks, so it costs one load and one permute.
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace fhelium;

/// Sums in flight: enough to hide a multiplier's latency, few enough for 16
/// registers.
static constexpr int64_t kAccumulators = 4;
/// The hardware foresees neither permuted reads nor dozens of streams, so those
/// are fetched this far ahead.
static constexpr int64_t kPrefetchWords = 48, kLineWords = 8;

namespace {
class SumGenerator {
public:
  SumGenerator(const SumKernel &kernel, KernelBuilder &builder);
  void emitTile(Value position);

  Value degree;

private:
  /// Where a group's terms are, among the limbs and the words.
  struct Run {
    Value count, firstLimb, firstWord;
  };
  /// Where one vector of the tile is read from.
  struct Place {
    Value position, permutedBlock, laneOrder;
    /// What to prefetch, for one vector in each cache line.
    Value next, permutedNext;
  };

  Residue read(Value limb, SumKernel::Access access, Place place);
  void emitTerm(const SumKernel::Group &group, Run run, Value term,
                ArrayRef<Place> places, MutableArrayRef<Value> sums);

  const SumKernel &kernel;
  KernelBuilder &builder;
  std::unique_ptr<Arithmetic> arithmetic;
  Value repeatShift, table;
  SmallVector<Value> results, addends;
  SmallVector<Residue> constants;
  SmallVector<Run> runs;
};
} // namespace

static int64_t countLimbs(const SumKernel::Group &group) {
  return 1 + (group.second ? group.results.size() : group.tabled);
}

SumGenerator::SumGenerator(const SumKernel &kernel, KernelBuilder &builder)
    : kernel(kernel), builder(builder),
      arithmetic(
          Arithmetic::create(builder, kernel.wide, [&](rns::Parameter row) {
            return builder.getWord(builder.integer(llvm::to_underlying(row)));
          })) {
  int64_t limb = 0, word = rns::kParameterRows;
  auto nextLimb = [&] { return builder.getLimb(builder.integer(limb++)); };
  auto nextWord = [&] { return builder.getWord(builder.integer(word++)); };
  degree = nextWord();
  repeatShift = nextWord();
  while (results.size() < kernel.results.size()) {
    results.push_back(nextLimb());
    constants.push_back(arithmetic->getConstant(builder.broadcast(nextWord())));
  }
  if (kernel.isPermuted())
    table = nextLimb();
  while (addends.size() < kernel.addends.size())
    addends.push_back(nextLimb());

  Run run{
      {}, builder.integer(limb), builder.integer(word + kernel.groups.size())};
  for (const SumKernel::Group &group : kernel.groups) {
    run.count = nextWord();
    runs.push_back(run);
    run.firstLimb = builder.plus(run.firstLimb,
                                 builder.affine(run.count, countLimbs(group)));
    if (!group.second && !group.tabled)
      run.firstWord = builder.plus(run.firstWord, run.count);
  }
}

Residue SumGenerator::read(Value limb, SumKernel::Access access, Place place) {
  Value words;
  if (access.form == Form::Periodic) {
    Value index = arith::ShRUIOp::create(builder, place.position, repeatShift);
    words = builder.broadcast(
        builder.load(builder.getI64Type(), builder.advance(limb, index)));
  } else if (access.permuted) {
    if (place.permutedNext)
      builder.prefetch(builder.advance(limb, place.permutedNext));
    words = builder.permute(
        builder.loadWords(builder.advance(limb, place.permutedBlock)),
        place.laneOrder);
  } else {
    if (place.next && llvm::any_of(kernel.groups, [](auto &group) {
          return group.second.has_value();
        }))
      builder.prefetch(builder.advance(limb, place.next));
    words = builder.loadWords(builder.advance(limb, place.position));
  }
  return arithmetic->decode(words, access.form);
}

void SumGenerator::emitTerm(const SumKernel::Group &group, Run run, Value term,
                            ArrayRef<Place> places,
                            MutableArrayRef<Value> sums) {
  SmallVector<Value> limbs;
  for (int64_t i = 0; i < countLimbs(group); ++i)
    limbs.push_back(builder.getLimb(builder.plus(
        run.firstLimb, builder.affine(term, countLimbs(group), i))));
  Residue constant;
  if (group.tabled)
    constant = arithmetic->loadEntry(limbs[1]);
  else if (!group.second)
    constant = arithmetic->getConstant(
        builder.broadcast(builder.getWord(builder.plus(run.firstWord, term))));

  for (auto [vector, place] : llvm::enumerate(places)) {
    Residue first = read(limbs[0], group.first, place);
    for (auto [i, result] : llvm::enumerate(group.results))
      arithmetic->accumulate(
          sums.slice(2 * (result * places.size() + vector), 2), first,
          group.second ? read(limbs[1 + i], *group.second, place) : constant);
  }
}

void SumGenerator::emitTile(Value position) {
  SmallVector<Place> places(kAccumulators / results.size());
  for (auto [vector, place] : llvm::enumerate(places)) {
    place.position = builder.affine(position, 1, vector * builder.lanes);
    if (vector * builder.lanes % kLineWords == 0)
      place.next = builder.affine(place.position, 1, kPrefetchWords);
    if (!table)
      continue;
    Type i32 = builder.getI32Type();
    auto lookUp = [&](Value at) -> Value {
      return arith::ExtUIOp::create(
          builder, builder.getI64Type(),
          builder.load(i32, builder.advance(table, at, i32)));
    };
    // Whatever the table holds, the block lies within the limb.
    place.permutedBlock =
        arith::AndIOp::create(builder, lookUp(place.position),
                              builder.affine(degree, 1, -builder.lanes));
    if (place.next)
      place.permutedNext = lookUp(arith::AndIOp::create(
          builder, place.next, builder.affine(degree, 1, -1)));
    place.laneOrder = builder.getLaneOrder(
        builder.load(VectorType::get(builder.lanes, i32),
                     builder.advance(table, place.position, i32)));
  }

  SmallVector<Value> sums;
  for (int64_t i = 0; i < kAccumulators; ++i)
    llvm::append_range(sums, arithmetic->getEmptySum());
  for (size_t i = 0; i < runs.size(); ++i)
    builder.loop(runs[i].count, sums, [&](Value term) {
      emitTerm(kernel.groups[i], runs[i], term, places, sums);
    });

  // Every load comes before any store, as a result may be an input.
  SmallVector<Value> encoded;
  for (unsigned result = 0; result < results.size(); ++result) {
    bool hasProducts = llvm::any_of(kernel.groups, [&](auto &group) {
      return llvm::is_contained(group.results, result);
    });
    for (Place place : places) {
      std::optional<Residue> total;
      auto add = [&](Residue x) {
        total = total ? arithmetic->add(*total, x) : x;
      };
      if (hasProducts)
        add(arithmetic->finish(ArrayRef(sums).slice(2 * encoded.size(), 2)));
      if (kernel.hasConstants)
        add(constants[result]);
      for (auto [addend, limb] : llvm::zip_equal(kernel.addends, addends)) {
        if (addend.result != result)
          continue;
        Residue x = read(limb, addend.access, place);
        if (addend.negated)
          total = arithmetic->subtract(total.value_or(constants[result]), x);
        else
          add(x);
      }
      encoded.push_back(arithmetic->encode(total.value_or(constants[result]),
                                           kernel.results[result]));
    }
  }
  for (auto [i, words] : llvm::enumerate(encoded))
    builder.storeWords(words,
                       builder.advance(results[i / places.size()], position),
                       i % places.size() * builder.lanes);
}

bool SumKernel::isPermuted() const {
  return llvm::any_of(addends, [](Addend a) { return a.access.permuted; }) ||
         llvm::any_of(groups, [](const Group &group) {
           return group.first.permuted ||
                  (group.second && group.second->permuted);
         });
}

std::string SumKernel::getName() const {
  std::string name = wide ? "sum_wide_" : "sum_";
  auto spell = [&](Access access) {
    char letter = getLetter(access.form);
    name += access.permuted ? llvm::toUpper(letter) : letter;
  };
  for (Form form : results)
    name += getLetter(form);
  if (hasConstants)
    name += "_k";
  for (const Group &group : groups) {
    name += group.tabled ? "_tab" : "_mul";
    for (unsigned result : group.results)
      name += '0' + result;
    spell(group.first);
    if (group.second)
      spell(*group.second);
  }
  for (Addend addend : addends) {
    name += addend.negated ? "_sub" : "_add";
    name += '0' + addend.result;
    spell(addend.access);
  }
  return name;
}

void SumKernel::generate(ModuleOp module, Target target) const {
  KernelBuilder builder(module, getName(), target);
  SumGenerator generator(*this, builder);
  builder.loop(generator.degree, kAccumulators / results.size() * builder.lanes,
               [&](Value position) { generator.emitTile(position); });
}
