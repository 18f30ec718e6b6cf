//===- Schedule.cpp - Launches, tasks and fusion --------------------------===//
//
// Only a base conversion reads limbs of other primes, so only it needs a
// barrier. Between barriers, the nodes of one prime that feed each other form a
// task. A key switch thus falls into three launches, and in the last each task
// converts, transforms and multiplies one target limb without leaving the
// cache.
//
//===----------------------------------------------------------------------===//

#include "LimbGraph.h"
#include "fhelium/Support/Modular.h"
#include "llvm/ADT/EquivalenceClasses.h"

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rns;

using Kind = Node::Kind;

static bool isComputed(const Node &node) {
  return node.uses && node.kind != Kind::Input;
}

static bool isPrivate(const Node &node) {
  return node.uses == 1 && !node.row.buffer && node.form != Form::Lifted;
}

/// An inverse transform ends in a multiplication anyway, so a factor and a
/// constant after it are free.
static void absorbIntoInverses(LimbGraph &graph) {
  for (Node &node : graph.nodes) {
    if (!node.uses || node.kind != Kind::Sum || node.terms.size() != 1)
      continue;
    Term term = node.terms.front();
    Node &inverse = *term.first.node;
    if (inverse.kind != Kind::InverseNtt || !isPrivate(inverse) ||
        term.second.node || term.first.table ||
        (term.entry.buffer && inverse.constant))
      continue;
    node.kind = Kind::InverseNtt;
    node.transform = inverse.transform;
    node.terms = inverse.terms;
    node.terms[0].entry = term.entry;
    node.terms[0].factor =
        mulMod(node.terms[0].factor, term.factor, node.prime);
    node.constant =
        addMod(node.constant, mulMod(inverse.constant, term.factor, node.prime),
               node.prime);
    inverse.uses = 0;
  }
}

/// Limbs that others wait for run as early as they can. A chain of nodes on one
/// prime starts as late as it can, and then runs on without a pause. Returns
/// the last launch.
static int64_t
assignLaunches(llvm::iterator_range<std::deque<Node>::iterator> graph,
               int64_t first) {
  auto getEarliest = [&](const Node &node) {
    int64_t launch = first;
    node.forEachOperand([&](const Node &operand) {
      launch =
          std::max(launch, operand.launch + (operand.form == Form::Lifted));
    });
    return launch;
  };
  auto nodes = llvm::make_filter_range(graph, isComputed);
  int64_t last = first;
  for (Node &node : nodes)
    last = std::max(last, node.launch = getEarliest(node));

  for (Node &node : nodes)
    if (node.form != Form::Lifted)
      node.launch = last;
  for (Node &node : llvm::reverse(graph))
    if (isComputed(node))
      node.forEachOperand([&](Node &operand) {
        operand.launch = std::min(operand.launch, node.launch);
      });

  for (Node &node : nodes) {
    bool continuesChain = false;
    node.forEachOperand([&](const Node &operand) {
      continuesChain |= isComputed(operand) && operand.form != Form::Lifted;
    });
    if (continuesChain)
      node.launch = getEarliest(node);
  }
  return last;
}

/// Replaces each term that is a sum of its own by that sum's terms.
static void inlineSums(Node &node) {
  for (size_t i = node.terms.size(); i--;) {
    Term term = node.terms[i];
    Node &inner = *term.first.node;
    if (inner.kind != Kind::Sum || !isPrivate(inner) ||
        inner.launch != node.launch || term.second.node || term.entry.buffer ||
        term.first.table)
      continue;
    auto terms = node.terms;
    terms.erase(terms.begin() + i);
    bool scalesProduct = false;
    for (Term own : inner.terms) {
      scalesProduct |=
          (own.second.node || own.entry.buffer) && term.factor != 1;
      own.factor = mulMod(own.factor, term.factor, node.prime);
      terms.push_back(own);
    }
    if (scalesProduct || !node.fits(terms))
      continue;
    node.terms = std::move(terms);
    node.constant =
        addMod(node.constant, mulMod(inner.constant, term.factor, node.prime),
               node.prime);
    inner.uses = 0;
  }
}

/// A long sum is a chain of partial ones, each of which adds the one before.
/// This has the last add as many as it can, so that the others need not wait.
static void gatherPartialSums(Node &node) {
  auto isPartial = [&](const Term &term) {
    const Node &operand = *term.first.node;
    return operand.kind == Kind::Sum && isPrivate(operand) &&
           operand.launch == node.launch && node.isAddend(term) &&
           term.factor == 1 && !term.first.table;
  };
  for (size_t i = node.terms.size(); i--;) {
    if (!isPartial(node.terms[i]))
      continue;
    auto &inner = node.terms[i].first.node->terms;
    auto moved = node.terms;
    llvm::copy_if(inner, std::back_inserter(moved), isPartial);
    if (llvm::all_of(inner, isPartial) || !node.fits(moved))
      continue;
    node.terms = std::move(moved);
    llvm::erase_if(inner, isPartial);
  }
}

/// A transform takes over a short base conversion that only it reads.
static void absorbConversion(Node &transform) {
  Node &sum = *transform.terms.front().first.node;
  if (sum.kind != Kind::Sum || !isPrivate(sum) ||
      sum.launch != transform.launch || sum.terms.empty() ||
      sum.terms.size() > NttKernel::kMaxConversionTerms ||
      llvm::any_of(sum.terms, [](Term &term) {
        return term.first.node->form != Form::Lifted;
      }))
    return;
  transform.terms = sum.terms;
  transform.constant = sum.constant;
  sum.uses = 0;
}

/// Puts sums with a common factor into one call, where their order allows.
static Task formCalls(ArrayRef<Node *> nodes) {
  Task calls;
  DenseMap<const Node *, size_t> callOf;
  DenseSet<const Node *> read;
  DenseMap<std::pair<Node *, Value>, Node *> unpaired;
  for (Node *node : nodes) {
    size_t ready = 0;
    node->forEachOperand([&](const Node &operand) {
      read.insert(&operand);
      if (auto found = callOf.find(&operand); found != callOf.end())
        ready = std::max(ready, found->second + 1);
    });

    Node *partner = nullptr;
    for (const Term &term : node->terms) {
      if (!term.second.node)
        continue;
      Node *other =
          std::exchange(unpaired[{term.first.node, term.first.table}], node);
      SharedSettings settings;
      if (other && other != node && calls[callOf[other]].size() == 1 &&
          (ready <= callOf[other] || !read.contains(other)) &&
          settings.include(node->terms) && settings.include(other->terms))
        partner = other;
    }

    if (partner && ready > callOf[partner]) {
      // The node cannot come forward, so its partner waits for it.
      calls[std::exchange(callOf[partner], calls.size())].clear();
      calls.push_back({partner});
    }
    size_t call = partner ? callOf[partner] : calls.size();
    calls.resize(std::max(calls.size(), call + 1));
    calls[call].push_back(node);
    callOf[node] = call;
  }
  llvm::erase_if(calls, [](const Call &call) { return call.empty(); });
  return calls;
}

/// Roughly, in word products. A transform is worth about fifteen.
static int64_t weigh(const Task &task) {
  int64_t weight = 0;
  for (const Call &call : task)
    for (const Node *node : call)
      weight += 2 + node->terms.size() + (node->kind == Kind::Sum ? 0 : 15);
  return weight;
}

std::vector<Launch> rns::schedule(LimbGraph &graph, Target target) {
  absorbIntoInverses(graph);
  std::vector<Launch> launches;
  auto first = graph.nodes.begin();
  graph.hosts.push_back({nullptr, graph.nodes.size()});
  for (auto [host, count] : graph.hosts) {
    auto end = graph.nodes.begin() + count;
    launches.resize(
        assignLaunches({std::exchange(first, end), end}, launches.size()) + 1);
    launches.back().host = host;
  }
  for (Node &node : graph.nodes)
    if (node.uses && node.kind == Kind::Sum)
      inlineSums(node);
    else if (node.uses && node.kind == Kind::Ntt)
      absorbConversion(node);
  if (target.isGpu())
    for (Node &node : graph.nodes)
      if (node.uses && node.kind == Kind::Sum)
        gatherPartialSums(node);

  llvm::EquivalenceClasses<Node *> connected;
  // Sums that read the same input may share a call, so they share a task.
  DenseMap<std::pair<Node *, int64_t>, Node *> firstReader;
  for (Node &node : llvm::make_filter_range(graph.nodes, isComputed)) {
    connected.insert(&node);
    node.forEachOperand([&](Node &operand) {
      if (isComputed(operand) && operand.launch == node.launch)
        connected.unionSets(&operand, &node);
    });
    for (const Term &term : node.terms) {
      if (!term.second.node)
        continue;
      auto [reader, isNew] =
          firstReader.try_emplace({term.first.node, node.launch}, &node);
      if (!isNew) {
        connected.unionSets(reader->second, &node);
        firstReader.erase(reader);
      }
    }
  }
  llvm::MapVector<Node *, std::vector<Node *>> tasks;
  for (Node &node : llvm::make_filter_range(graph.nodes, isComputed))
    tasks[connected.getLeaderValue(&node)].push_back(&node);
  for (auto &[leader, nodes] : tasks)
    launches[leader->launch].tasks.push_back(formCalls(nodes));
  // Threads end closer together if the longest tasks go first.
  if (!target.isGpu())
    for (Launch &launch : launches)
      llvm::stable_sort(launch.tasks, [](const Task &a, const Task &b) {
        return weigh(a) > weigh(b);
      });
  return launches;
}
