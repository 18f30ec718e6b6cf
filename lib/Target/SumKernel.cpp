//===- SumKernel.cpp - Sums of products, position by position -------------===//
//
// Additions, products with ciphertexts, plaintexts and keys, base conversion
// and automorphisms all end up here. In bit-reversed order an automorphism maps
// aligned blocks to aligned blocks, so it costs one load and one permute.
//
//===----------------------------------------------------------------------===//

#include "SumGenerator.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace fhelium;

/// The hardware foresees neither permuted reads nor dozens of streams, so those
/// are fetched this far ahead.
static constexpr int64_t kPrefetchWords = 48, kLineWords = 8;

static int64_t countLimbs(const SumKernel::Group &group) {
  return 1 + (group.second ? group.results.size() : group.tabled);
}

SumGenerator::SumGenerator(const SumKernel &kernel, KernelBuilder &builder,
                           Arithmetic &arithmetic, Cursor &cursor)
    : kernel(kernel), builder(builder), arithmetic(arithmetic) {
  int64_t limb = 0, word = rns::kParameterRows;
  auto nextLimb = [&] {
    return builder.getLimb(builder.affine(cursor.limb, 1, limb++));
  };
  auto nextWord = [&] {
    return builder.getWord(builder.affine(cursor.word, 1, word++));
  };
  degree = nextWord();
  repeatShift = nextWord();
  while (results.size() < kernel.results.size()) {
    results.push_back(nextLimb());
    constants.push_back(arithmetic.getConstant(builder.broadcast(nextWord())));
  }
  if (kernel.isPermuted())
    table = nextLimb();
  while (addends.size() < kernel.addends.size())
    addends.push_back(nextLimb());

  Run run{{},
          builder.affine(cursor.limb, 1, limb),
          builder.affine(cursor.word, 1, word + kernel.groups.size())};
  for (const SumKernel::Group &group : kernel.groups) {
    run.count = nextWord();
    runs.push_back(run);
    run.firstLimb = builder.plus(run.firstLimb,
                                 builder.affine(run.count, countLimbs(group)));
    if (!group.second && !group.tabled)
      run.firstWord = builder.plus(run.firstWord, run.count);
  }
  cursor = {run.firstLimb, run.firstWord};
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
  return arithmetic.decode(words, access.form);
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
    constant = arithmetic.loadEntry(limbs[1]);
  else if (!group.second)
    constant = arithmetic.getConstant(
        builder.broadcast(builder.getWord(builder.plus(run.firstWord, term))));

  for (auto [vector, place] : llvm::enumerate(places)) {
    Residue first = read(limbs[0], group.first, place);
    for (auto [i, result] : llvm::enumerate(group.results))
      arithmetic.accumulate(
          sums.slice(2 * (result * places.size() + vector), 2), first,
          group.second ? read(limbs[1 + i], *group.second, place) : constant);
  }
}

SumGenerator::Place SumGenerator::locate(Value position, bool prefetches) {
  Place place{position};
  if (prefetches)
    place.next = builder.affine(position, 1, kPrefetchWords);
  if (!table)
    return place;
  Type i32 = builder.getI32Type();
  auto lookUp = [&](Value at) -> Value {
    return arith::ExtUIOp::create(
        builder, builder.getI64Type(),
        builder.loadFixed(i32, builder.advance(table, at, i32)));
  };
  // Whatever the table holds, the block lies within the limb.
  place.permutedBlock = arith::AndIOp::create(
      builder, lookUp(position), builder.affine(degree, 1, -builder.lanes));
  if (prefetches)
    place.permutedNext = lookUp(arith::AndIOp::create(
        builder, place.next, builder.affine(degree, 1, -1)));
  if (builder.lanes > 1)
    place.laneOrder = builder.getLaneOrder(
        builder.loadFixed(VectorType::get(builder.lanes, i32),
                          builder.advance(table, position, i32)));
  return place;
}

SmallVector<Residue> SumGenerator::compute(ArrayRef<Value> positions) {
  SmallVector<Place> places;
  for (auto [vector, position] : llvm::enumerate(positions))
    places.push_back(
        locate(position, !builder.target.isGpu() &&
                             vector * builder.lanes % kLineWords == 0));

  SmallVector<Value> sums;
  for (size_t i = 0; i < places.size() * results.size(); ++i)
    llvm::append_range(sums, arithmetic.getEmptySum());
  for (size_t i = 0; i < runs.size(); ++i)
    builder.loop(runs[i].count, sums, [&](Value term) {
      emitTerm(kernel.groups[i], runs[i], term, places, sums);
    });

  SmallVector<Residue> totals;
  for (unsigned result = 0; result < results.size(); ++result) {
    bool hasProducts = llvm::any_of(kernel.groups, [&](auto &group) {
      return llvm::is_contained(group.results, result);
    });
    for (Place place : places) {
      std::optional<Residue> total;
      auto add = [&](Residue x) {
        total = total ? arithmetic.add(*total, x) : x;
      };
      if (hasProducts)
        add(arithmetic.finish(ArrayRef(sums).slice(2 * totals.size(), 2)));
      if (kernel.hasConstants)
        add(constants[result]);
      for (auto [addend, limb] : llvm::zip_equal(kernel.addends, addends)) {
        if (addend.result != result)
          continue;
        Residue x = read(limb, addend.access, place);
        if (addend.negated)
          total = arithmetic.subtract(total.value_or(constants[result]), x);
        else
          add(x);
      }
      totals.push_back(total.value_or(constants[result]));
    }
  }
  return totals;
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
  if (gridDegree)
    name += "_by" + std::to_string(countThreads());
  return name;
}

int64_t SumKernel::countThreads() const {
  return std::min<int64_t>(gridDegree / kAccumulators, 128);
}

int64_t SumKernel::countBlocks() const {
  return gridDegree * results.size() / (kAccumulators * countThreads());
}

void SumKernel::generate(Operation *module, Target target) const {
  KernelBuilder builder(module, getName(), target, {countThreads()});
  auto arithmetic = Arithmetic::create(builder, wide, [&](rns::Parameter row) {
    return builder.getWord(builder.integer(llvm::to_underlying(row)));
  });
  SumGenerator::Cursor cursor{builder.integer(0), builder.integer(0)};
  SumGenerator generator(*this, builder, *arithmetic, cursor);
  // A tile is a few vectors, each as wide as the lanes or as a block.
  int64_t count = kAccumulators / results.size();
  int64_t width = target.isGpu() ? countThreads() : builder.lanes;
  auto emitTile = [&](Value first) {
    auto positions = llvm::map_to_vector(llvm::seq(count), [&](int64_t i) {
      return builder.affine(first, 1, i * width);
    });
    // Every load comes before any store, as a result may be an input.
    SmallVector<Residue> totals = generator.compute(positions);
    for (auto [i, total] : llvm::enumerate(totals))
      builder.storeWords(arithmetic->encode(total, results[i / count]),
                         builder.advance(generator.results[i / count], first),
                         i % count * width);
  };
  if (target.isGpu())
    emitTile(builder.plus(builder.affine(builder.getBlock(), count * width),
                          builder.getThread()));
  else
    builder.loop(generator.degree, count * width, emitTile);
}
