//===- EmitBatches.cpp - Launches for a GPU -------------------------------===//
//
// A CPU follows one limb through many calls. A GPU wants the opposite: every
// call runs as soon as its operands are there, beside all others that can, so
// that limbs, digits and independent ciphertexts fill one grid.
//
//===----------------------------------------------------------------------===//

#include "PlanWriter.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rns;

using Kind = Node::Kind;
using Part = NttKernel::Part;

namespace {
/// Sums, or a part of a transform with the sums that are fused into it.
struct Step {
  /// The nodes whose rows it writes.
  Call getResults() const { return after ? Call{after} : call; }

  Call call;
  Node *before = nullptr, *after = nullptr;
  Part part = Part::Whole;
};
} // namespace

static bool isSplit(const Node &node) {
  NttKernel kernel{node.transform->schedule.getFamily(),
                   *node.transform->schedule.getWidth(),
                   llvm::Log2_64(node.degree)};
  return kernel.isSplit();
}

/// The steps of a task, in an order in which operands come first.
static SmallVector<Step> fuse(const Task &task) {
  SmallVector<Step> steps;
  // Lone calls whose result is read once, and so need not go through memory.
  DenseMap<Node *, size_t> fusable;
  auto take = [&](Limb limb, Kind kind) -> std::optional<Step> {
    auto found = fusable.find(limb.node);
    if (found == fusable.end() || limb.table || limb.node->kind != kind)
      return std::nullopt;
    return std::exchange(steps[found->second], {});
  };
  for (const Call &call : task) {
    Step step{call};
    Node &node = *call.front();
    if (node.kind != Kind::Sum) {
      if (node.terms.size() == 1 && take(node.terms[0].first, Kind::Sum))
        step.before = node.terms[0].first.node;
    } else if (call.size() == 1) {
      for (const Term &term : node.terms) {
        std::optional<Step> transform =
            node.isAddend(term) ? take(term.first, Kind::Ntt) : std::nullopt;
        if (!transform)
          continue;
        (step = *transform).after = &node;
        break;
      }
    }
    if (call.size() == 1 && !step.after && node.uses == 1 && !node.row.buffer &&
        node.form != Form::Lifted)
      fusable[&node] = steps.size();
    steps.push_back(step);
  }

  SmallVector<Step> parts;
  for (Step &step : steps) {
    if (step.call.empty())
      continue;
    if (step.call.front()->kind != Kind::Sum && isSplit(*step.call.front())) {
      parts.emplace_back(step).part = Part::First;
      step.part = Part::Second;
    }
    parts.push_back(step);
  }
  return parts;
}

/// Visits the nodes that `step` reads from memory, once for each use.
static void forEachOperand(const Step &step, function_ref<void(Node &)> visit) {
  if (step.part != Part::Second)
    for (const Node *node : step.before ? Call{step.before} : step.call)
      node->forEachOperand(visit);
  if (step.after && step.part != Part::First)
    step.after->forEachOperand([&](Node &operand) {
      if (&operand != step.call.front())
        visit(operand);
    });
}

static NttKernel describeTransform(PlanWriter &writer, const Step &step,
                                   Arguments &arguments) {
  Row row = step.getResults().front()->row;
  Node own = *step.call.front(), partial = own;
  partial.form = Form::Reduced;
  partial.row = row;
  own.form = step.part == Part::First ? Form::Reduced
                                      : step.getResults().front()->form;
  // The entry of an inverse belongs to its end, and those of a forward one to
  // its start.
  bool isInverse = own.kind == Kind::InverseNtt;
  if (step.part == (isInverse ? Part::First : Part::Second))
    own.terms = {Term{own.terms[0].first}};
  if (step.part == Part::Second)
    own.terms[0].first = {&partial};
  else if (step.before)
    own.terms[0].first = {};

  NttKernel kernel = writer.describeTransform(own, arguments);
  kernel.part = step.part;
  if (step.before && step.part != Part::Second) {
    arguments.add(row);
    kernel.before = writer.describeSums({step.before}, arguments);
  }
  if (step.after && step.part != Part::First) {
    Node rest = *step.after;
    auto *term = llvm::find_if(rest.terms, [&](Term &each) {
      return each.first.node == step.call.front();
    });
    kernel.negated = term->factor != 1;
    rest.terms.erase(term);
    arguments.add(row);
    kernel.after = writer.describeSums({&rest}, arguments);
  }
  return kernel;
}

/// Emits steps that do not depend on one another.
static void emitWave(PlanWriter &writer, ArrayRef<Step> steps) {
  llvm::MapVector<std::pair<SymbolRefAttr, int64_t>, std::vector<Arguments>>
      batches;
  for (const Step &step : steps) {
    Arguments arguments;
    for (Node *node : step.getResults()) {
      if (!node->row.buffer)
        node->row = writer.arena.take(node->degree);
      arguments.add(node->row);
    }
    auto add = [&](const auto &kernel) {
      batches[{writer.generate(kernel), kernel.countBlocks()}].push_back(
          std::move(arguments));
    };
    if (step.call.front()->kind == Kind::Sum) {
      SumKernel kernel = writer.describeSums(step.call, arguments);
      kernel.gridDegree = step.call.front()->degree;
      add(kernel);
    } else {
      add(describeTransform(writer, step, arguments));
    }
    forEachOperand(step, [&](Node &operand) { writer.release(operand); });
  }
  for (auto &[key, calls] : batches) {
    OpBuilder::InsertionGuard guard(writer.builder);
    writer.builder.createBlock(
        &BatchOp::create(writer.builder, uint64_t(key.second)).getRegion());
    for (const Arguments &arguments : calls)
      writer.emitCall(key.first, arguments);
  }
}

void rns::emitBatches(PlanWriter &writer, ArrayRef<Launch> launches) {
  std::vector<std::vector<Step>> waves;
  // The first wave that may read each node.
  DenseMap<const Node *, size_t> ready;
  // No step starts before its launch's first that had to wait. That keeps the
  // schedule's order, and so its memory, without making any chain longer.
  size_t floor = 0;
  for (const Launch &launch : launches) {
    auto getEarliest = [&](const Step &step) {
      size_t wave = ready.lookup(step.getResults().front());
      forEachOperand(step, [&](Node &operand) {
        wave = std::max(wave, ready.lookup(&operand));
      });
      return wave;
    };
    SmallVector<Step> steps;
    for (const Task &task : launch.tasks)
      steps.append(fuse(task));
    size_t start = SIZE_MAX;
    for (const Step &step : steps)
      if (size_t wave = getEarliest(step); wave > floor)
        start = std::min(start, wave);
    floor = start == SIZE_MAX ? floor : start;
    for (const Step &step : steps) {
      size_t wave = std::max(floor, getEarliest(step));
      for (const Node *node : step.getResults())
        ready[node] = wave + 1;
      waves.resize(std::max(waves.size(), wave + 1));
      waves[wave].push_back(step);
    }
  }
  for (ArrayRef<Step> steps : waves)
    writer.emitLaunch([&] { emitWave(writer, steps); });
}
