//===- EmitPlan.cpp - Memory, kernels and calls for a schedule ------------===//

#include "LimbGraph.h"
#include "fhelium/Support/Modular.h"
#include "llvm/ADT/StringSet.h"
#include <map>

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rns;

namespace {
/// Hands out the rows of one buffer, the most recently freed first.
struct Pool {
  Row take() { return {buffer, free.empty() ? size++ : free.pop_back_val()}; }

  Value buffer;
  int64_t size = 0;
  SmallVector<int64_t> free;
};

/// The operands of one `rns.call`.
struct Arguments {
  void add(Row row) {
    buffers.push_back(row.buffer);
    rows.push_back(row.index);
  }

  SmallVector<Value> buffers;
  SmallVector<int64_t> rows, words;
};

class PlanEmitter {
public:
  PlanEmitter(Target target, ImplicitLocOpBuilder &builder, ModuleOp kernels)
      : target(target), builder(builder), kernels(kernels) {}

  void emit(ArrayRef<Launch> launches);

private:
  void emitTask(const Task &task);
  void release(Node &node);
  void emitTransform(const Node &node, Arguments &arguments);
  void emitSums(const Call &call, Arguments &arguments);
  template <typename Kernel>
  void emitCall(const Kernel &kernel, const Arguments &arguments);

  Target target;
  ImplicitLocOpBuilder &builder;
  ModuleOp kernels;
  llvm::StringSet<> generated;
  Pool arena, scratch;
  /// Arena rows that other tasks of the current launch may still be reading.
  SmallVector<int64_t> retired;
};
} // namespace

template <typename Kernel>
void PlanEmitter::emitCall(const Kernel &kernel, const Arguments &arguments) {
  std::string name = kernel.getName();
  if (generated.insert(name).second)
    kernel.generate(kernels, target);
  auto symbol =
      SymbolRefAttr::get(kernels.getSymNameAttr(),
                         FlatSymbolRefAttr::get(builder.getContext(), name));
  CallOp::create(builder, symbol, arguments.buffers, arguments.rows,
                 arguments.words);
}

void PlanEmitter::emitTransform(const Node &node, Arguments &arguments) {
  const Transform &transform = *node.transform;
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
    arguments.add(term.first.node->row);
    if (term.entry.buffer)
      arguments.add(term.entry);
  }
  arguments.words = {column, getConstantWord(target, first.factor, node.prime),
                     getConstantWord(target, node.constant, node.prime)};
  emitCall(NttKernel{transform.schedule.getFamily(),
                     *transform.schedule.getWidth(), llvm::Log2_64(node.degree),
                     node.kind == Node::Kind::InverseNtt, isWide(node.prime),
                     first.first.node->form, node.form,
                     bool(first.entry.buffer), int64_t(node.terms.size())},
           arguments);
}

static SumKernel::Access getAccess(Limb limb) {
  return {limb.node->form, bool(limb.table)};
}

/// Sorts accesses, so that equal sums in another order share a kernel.
static int getRank(Limb limb) {
  return limb.node ? 2 * llvm::to_underlying(limb.node->form) + bool(limb.table)
                   : -1;
}

void PlanEmitter::emitSums(const Call &call, Arguments &arguments) {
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
  arguments.words = getPrimeWords(prime);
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
  emitCall(kernel, arguments);
}

void PlanEmitter::release(Node &node) {
  if (--node.uses)
    return;
  if (node.row.buffer == scratch.buffer)
    scratch.free.push_back(node.row.index);
  else if (node.row.buffer == arena.buffer)
    retired.push_back(node.row.index);
}

void PlanEmitter::emitTask(const Task &task) {
  DenseMap<const Node *, int64_t> localUses;
  for (const Call &call : task)
    for (const Node *node : call)
      node->forEachOperand([&](const Node &operand) { ++localUses[&operand]; });

  for (const Call &call : task) {
    // A result may overwrite an input that ends here, unless that is permuted.
    auto releaseInputs = [&](bool permuted) {
      for (const Node *node : call)
        for (const Term &term : node->terms)
          for (Limb limb : {term.first, term.second})
            if (limb.node && bool(limb.table) == permuted)
              release(*limb.node);
    };
    releaseInputs(/*permuted=*/false);
    Arguments arguments;
    for (Node *node : call) {
      if (!node->row.buffer)
        node->row =
            (localUses.lookup(node) == node->uses ? scratch : arena).take();
      arguments.add(node->row);
    }
    releaseInputs(/*permuted=*/true);

    if (call.front()->kind == Node::Kind::Sum)
      emitSums(call, arguments);
    else
      emitTransform(*call.front(), arguments);
  }
}

void PlanEmitter::emit(ArrayRef<Launch> launches) {
  auto getType = [&](int64_t rows, int64_t words) {
    return MemRefType::get({rows, words}, builder.getI64Type());
  };
  arena.buffer = ArenaOp::create(builder, getType(0, 0));
  scratch.buffer = ScratchOp::create(builder, getType(0, 0));
  int64_t degree = 0;
  for (const Launch &launch : launches) {
    if (!launch.tasks.empty()) {
      OpBuilder::InsertionGuard launchGuard(builder);
      builder.createBlock(&LaunchOp::create(builder).getRegion());
      for (const Task &task : launch.tasks) {
        OpBuilder::InsertionGuard taskGuard(builder);
        builder.createBlock(&TaskOp::create(builder).getRegion());
        emitTask(task);
        degree = std::max(degree, task.front().front()->degree);
      }
    }
    if (launch.host)
      launch.host->moveBefore(&*builder.getInsertionPoint());
    arena.free.append(std::exchange(retired, {}));
  }
  for (Pool *pool : {&arena, &scratch})
    pool->buffer.setType(getType(pool->size, degree));
}

void rns::emitPlan(ArrayRef<Launch> launches, Target target,
                   ImplicitLocOpBuilder &builder, ModuleOp kernels) {
  PlanEmitter(target, builder, kernels).emit(launches);
}
