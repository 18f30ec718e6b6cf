//===- PlanWriter.cpp - What the plans of all targets share ---------------===//

#include "PlanWriter.h"
#include "fhelium/Support/Modular.h"
#include <map>

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rns;

PlanWriter::PlanWriter(Target target, ImplicitLocOpBuilder &builder,
                       Operation *kernels)
    : target(target), builder(builder), kernels(kernels) {
  auto unsized = MemRefType::get({0, 0}, builder.getI64Type());
  arena.buffer = ArenaOp::create(builder, unsized);
  scratch.buffer = ScratchOp::create(builder, unsized);
}

NttKernel PlanWriter::describeTransform(const Node &node,
                                        Arguments &arguments) const {
  const Transform &transform = *node.transform;
  // A transform of a fused sum has one term, without a limb.
  const Term &first = node.terms.front();
  int64_t column =
      llvm::find(transform.primes, node.prime) - transform.primes.begin();
  auto addEveryRow = [&](Value table) {
    for (int64_t row :
         llvm::seq(cast<ShapedType>(table.getType()).getDimSize(0)))
      arguments.add({table, row});
  };
  addEveryRow(transform.parameters);
  // Twiddles have a row for each prime, and indices one for each stage.
  for (Value table : transform.tables) {
    if (cast<ShapedType>(table.getType()).getElementType().isInteger(32))
      addEveryRow(table);
    else
      arguments.add({table, column});
  }
  for (const Term &term : node.terms) {
    if (term.first.node)
      arguments.add(term.first.node->row);
    if (term.entry.buffer)
      arguments.add(term.entry);
  }
  arguments.words = {column, getConstantWord(target, first.factor, node.prime),
                     getConstantWord(target, node.constant, node.prime)};
  return {transform.schedule.getFamily(),
          *transform.schedule.getWidth(),
          llvm::Log2_64(node.degree),
          node.kind == Node::Kind::InverseNtt,
          isWide(node.prime),
          first.first.node ? first.first.node->form : Form::Reduced,
          node.form,
          bool(first.entry.buffer),
          first.first.node ? int64_t(node.terms.size()) : 0};
}

static SumKernel::Access getAccess(Limb limb) {
  return {limb.node->form, bool(limb.table)};
}

/// Sorts accesses, so that equal sums in another order share a kernel.
static int getRank(Limb limb) {
  return limb.node ? 2 * llvm::to_underlying(limb.node->form) + bool(limb.table)
                   : -1;
}

SumKernel PlanWriter::describeSums(const Call &call,
                                   Arguments &arguments) const {
  int64_t prime = call.front()->prime, degree = call.front()->degree;
  SumKernel kernel{isWide(prime), false};
  SharedSettings settings;
  std::multimap<std::tuple<unsigned, bool, int>, Limb> addends;
  // A product, with its term for each result that has it.
  SmallVector<std::array<const Term *, 2>> products;
  for (unsigned result = 0; result < call.size(); ++result) {
    const Node &node = *call[result];
    kernel.results.push_back(node.form);
    kernel.hasConstants |= node.constant != 0;
    settings.include(node.terms);
    for (const Term &term : node.terms) {
      if (node.isAddend(term)) {
        addends.insert(
            {{result, term.factor != 1, getRank(term.first)}, term.first});
        continue;
      }
      auto *shared = llvm::find_if(products, [&](auto &pair) {
        return !pair[result] && term.second.node &&
               pair[0]->first == term.first &&
               getRank(pair[0]->second) == getRank(term.second);
      });
      (shared == products.end() ? products.emplace_back() : *shared)[result] =
          &term;
    }
  }

  if (settings.table)
    arguments.add({settings.table, 0});
  for (auto [key, limb] : addends) {
    kernel.addends.push_back(
        {getAccess(limb), std::get<1>(key), std::get<0>(key)});
    arguments.add(limb.node->row);
  }
  arguments.words.append(getPrimeWords(prime));
  arguments.words.append(
      {degree, settings.periodicWords
                   ? llvm::Log2_64(degree / settings.periodicWords)
                   : 0});
  for (const Node *node : call)
    arguments.words.push_back(getConstantWord(target, node->constant, prime));

  std::map<std::tuple<bool, bool, int, int, bool>, decltype(products)> groups;
  for (auto pair : products) {
    const Term &term = *pair[!pair[0]];
    groups[{!pair[0], !pair[1], getRank(term.first), getRank(term.second),
            bool(term.entry.buffer)}]
        .push_back(pair);
  }
  SmallVector<int64_t> factors;
  for (auto &members : llvm::make_second_range(groups)) {
    const Term &model = *members[0][!members[0][0]];
    SumKernel::Group &group = kernel.groups.emplace_back();
    group.first = getAccess(model.first);
    group.tabled = bool(model.entry.buffer);
    if (model.second.node)
      group.second = getAccess(model.second);
    for (unsigned result = 0; result < 2; ++result)
      if (members[0][result])
        group.results.push_back(result);
    arguments.words.push_back(members.size());
    for (auto pair : members) {
      arguments.add(pair[group.results[0]]->first.node->row);
      for (unsigned result : group.results) {
        if (group.second)
          arguments.add(pair[result]->second.node->row);
        else if (group.tabled)
          arguments.add(pair[result]->entry);
        else
          factors.push_back(
              getConstantWord(target, pair[result]->factor, prime));
      }
    }
  }
  arguments.words.append(factors);
  return kernel;
}

void PlanWriter::release(Node &node) {
  if (--node.uses)
    return;
  if (node.row.buffer == scratch.buffer)
    scratch.free.push_back(node.row.index);
  else if (node.row.buffer == arena.buffer)
    retired.push_back(node.row.index);
}

void PlanWriter::emitLaunch(function_ref<void()> body) {
  OpBuilder::InsertionGuard guard(builder);
  builder.createBlock(&LaunchOp::create(builder).getRegion());
  body();
  arena.free.append(std::exchange(retired, {}));
}

void PlanWriter::finish() {
  for (Pool *pool : {&arena, &scratch})
    pool->buffer.setType(
        MemRefType::get({pool->size, std::max(arena.longest, scratch.longest)},
                        builder.getI64Type()));
}
