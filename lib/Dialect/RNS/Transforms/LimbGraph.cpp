//===- LimbGraph.cpp - Splits polynomial ops into limbs -------------------===//

#include "LimbGraph.h"
#include "fhelium/Support/Modular.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rns;

using Kind = Node::Kind;

bool Node::isAddend(const Term &term) const {
  Form operand = term.first.node->form;
  return !term.second.node && !term.entry.buffer &&
         (term.factor == 1 || term.factor == prime - 1) &&
         operand != Form::Lifted && operand != Form::Signed;
}

bool Node::fits(ArrayRef<Term> terms) const {
  size_t addends = llvm::count_if(terms, [&](auto &t) { return isAddend(t); });
  return addends <= kMaxAddends &&
         terms.size() - addends <= getMaxProducts(isWide(prime)) &&
         SharedSettings().include(terms);
}

bool SharedSettings::include(ArrayRef<Term> terms) {
  for (const Term &term : terms) {
    for (Limb limb : {term.first, term.second}) {
      if (limb.table) {
        if (table && table != limb.table)
          return false;
        table = limb.table;
      }
      if (limb.node && limb.node->form == Form::Periodic) {
        int64_t words =
            cast<ShapedType>(limb.node->row.buffer.getType()).getDimSize(1);
        if (periodicWords && periodicWords != words)
          return false;
        periodicWords = words;
      }
    }
  }
  return true;
}

namespace {
using Limbs = SmallVector<Limb>;

class GraphBuilder {
public:
  explicit GraphBuilder(LimbGraph &graph) : graph(graph) {}

  LogicalResult add(Operation *op);
  /// Rows that `isExclusive` are written for the buffer alone, and never read.
  void store(StackOp stack, Value buffer, bool isExclusive);

private:
  Node &create(Kind kind, Form form, int64_t prime);
  Limb sum(int64_t prime, ArrayRef<Term> terms, int64_t constant = 0);
  /// `limb` as words of its own, in a form that any kernel reads.
  Limb materialize(Limb limb);
  Limb read(Value buffer, int64_t row, Form form, int64_t prime);
  Limb addLimb(Operation *op, size_t index, int64_t prime);
  LogicalResult checkOperand(material::MaterialUser op,
                             material::NeedAttr need);
  FailureOr<Limbs> addTransform(material::MaterialUser op);
  Limbs addConversion(ConvertOp op);
  void addHost(Operation *op);

  LimbGraph &graph;
  SymbolTableCollection symbols;
  /// Of the op that is being added.
  int64_t degree;
  DenseMap<Value, Limbs> limbs;
  DenseMap<std::tuple<Value, int64_t, int64_t, int64_t>, Node *> inputs;
};
} // namespace

Node &GraphBuilder::create(Kind kind, Form form, int64_t prime) {
  return graph.nodes.emplace_back(Node{kind, form, prime, degree});
}

/// Leaves out zeros, and chains as many nodes as the terms need.
Limb GraphBuilder::sum(int64_t prime, ArrayRef<Term> terms, int64_t constant) {
  auto isZero = [](const Term &term) {
    return !term.first.node || !term.factor;
  };
  size_t count = terms.size() - llvm::count_if(terms, isZero);
  if (count == 0 && constant == 0)
    return {};
  Node *node = &create(Kind::Sum, Form::Reduced, prime);
  for (const Term &term : terms) {
    if (isZero(term))
      continue;
    node->terms.push_back(term);
    if (node->fits(node->terms))
      continue;
    node->terms.pop_back();
    Node *partial =
        std::exchange(node, &create(Kind::Sum, Form::Reduced, prime));
    node->terms = {Term{{partial}}, term};
  }
  node->constant = constant;
  if (count == 1 && constant == 0 && node->terms[0].factor == 1 &&
      node->isAddend(node->terms[0]))
    return node->terms[0].first;
  return {node};
}

Limb GraphBuilder::materialize(Limb limb) {
  if (!limb.node || (!limb.table && limb.node->form != Form::Periodic))
    return limb;
  Node &copy = create(Kind::Sum, Form::Reduced, limb.node->prime);
  copy.terms = {Term{limb}};
  return {&copy};
}

Limb GraphBuilder::read(Value buffer, int64_t row, Form form, int64_t prime) {
  // The same row is the same node, so that sums can see their common factors.
  Node *&node =
      inputs[{buffer, row, prime, form == Form::Signed ? -degree : degree}];
  if (!node) {
    node = &create(Kind::Input, form, prime);
    node->row = {buffer, row};
  }
  return {node};
}

Limb GraphBuilder::addLimb(Operation *op, size_t index, int64_t prime) {
  auto get = [&](Value poly) { return limbs.at(poly)[index]; };
  return TypeSwitch<Operation *, Limb>(op)
      .Case([&](LoadOp load) {
        bool isShort = load.getSource().getType().getDimSize(1) < degree;
        return read(load.getSource(), load.getRow() + index,
                    isShort ? Form::Periodic : Form::Canonical, prime);
      })
      .Case([&](FromIntegersOp from) {
        Limb biased =
            read(from.getSource(), from.getRow(), Form::Signed, prime);
        return sum(
            prime, Term{biased},
            negateMod((int64_t(1) << (kIntegerBits - 1)) % prime, prime));
      })
      .Case([&](SelectOp select) {
        for (Value input : select.getInputs())
          for (auto [i, own] : llvm::enumerate(getPolyType(input).getPrimes()))
            if (own == prime)
              return limbs.at(input)[i];
        return Limb();
      })
      .Case<AddOp, SubOp>([&](auto binary) {
        int64_t sign = isa<AddOp>(op) ? 1 : prime - 1;
        return sum(prime, {Term{get(binary.getLhs())},
                           Term{get(binary.getRhs()), {}, sign}});
      })
      .Case([&](ScaleOp scale) {
        return sum(prime,
                   Term{get(scale.getInput()), {}, scale.getResidues()[index]});
      })
      .Case([&](OffsetOp offset) {
        return sum(prime, Term{get(offset.getInput())},
                   offset.getResidues()[index]);
      })
      .Case([&](DotOp dot) {
        SmallVector<Term> terms;
        for (auto [lhs, rhs] : llvm::zip_equal(dot.getLhs(), dot.getRhs())) {
          Term term{get(lhs), get(rhs)};
          if (!term.first.node || !term.second.node)
            continue;
          if (!SharedSettings().include(term))
            term.second = materialize(term.second);
          terms.push_back(term);
        }
        return sum(prime, terms);
      })
      .Case([&](PermuteOp permute) {
        Limb input = materialize(get(permute.getInput()));
        return input.node ? Limb{input.node,
                                 material::MaterialUser(permute).getMaterial(
                                     "permutation")}
                          : input;
      });
}

LogicalResult GraphBuilder::checkOperand(material::MaterialUser op,
                                         material::NeedAttr need) {
  Value operand = op.getMaterial(need.getName());
  if (satisfies(operand, need, symbols))
    return success();
  InFlightDiagnostic error = emitError(op.getLoc()) << "'" << op->getName();
  if (!operand)
    return error << "' lacks the operand " << need.getName()
                 << "; run --prepare-operation-operands";
  return error << "' needs its operand " << need.getName() << " to be "
               << need.getOperandType() << " as " << need.getDescription();
}

FailureOr<Limbs> GraphBuilder::addTransform(material::MaterialUser op) {
  bool inverse = isa<InverseNttOp>(op);
  auto schedule = op->getAttrOfType<ScheduleAttr>(kScheduleName);
  if (!schedule || !schedule.getWidth() || !schedule.fits(degree))
    return emitError(op.getLoc())
           << "'" << op->getName() << "' has no schedule for its ring; "
           << "run --select-ntt-implementations";
  Ring ring{degree, getDescribedPrimes(op, symbols)};
  Transform &transform = graph.transforms.emplace_back(
      Transform{schedule, op.getMaterial("parameters"), ring.primes, {}});
  ArrayRef<int64_t> primes = getPolyType(op->getOperand(0)).getPrimes();
  if (!ring.covers(primes))
    return emitError(op.getLoc()) << "'" << op->getName()
                                  << "' has no described parameters that cover "
                                     "its ring and its primes";
  if (failed(checkOperand(op, ring.getParameters(op.getContext()))))
    return failure();
  for (material::NeedAttr need : ring.getTables(schedule, inverse)) {
    if (failed(checkOperand(op, need)))
      return failure();
    transform.tables.push_back(op.getMaterial(need.getName()));
  }

  Limbs result;
  for (auto [prime, input] :
       llvm::zip_equal(primes, limbs.at(op->getOperand(0)))) {
    Limb plain = materialize(input);
    if (!plain.node) {
      result.emplace_back();
      continue;
    }
    Node &node =
        create(inverse ? Kind::InverseNtt : Kind::Ntt,
               inverse || isWide(prime) ? Form::Reduced : Form::Loose, prime);
    node.terms = {Term{plain, {}, inverse ? invertMod(degree, prime) : 1}};
    node.transform = &transform;
    result.push_back({&node});
  }
  return result;
}

/// Residues nearest zero are residues in [0, q) that were first raised by half
/// of q. That half comes off again as a constant of each converted limb.
Limbs GraphBuilder::addConversion(ConvertOp op) {
  ArrayRef<int64_t> sources = op.getInput().getType().getPrimes();
  Row entry{material::MaterialUser(op).getMaterial("conversion")};
  Limbs lifted, result;
  for (auto [i, limb] : llvm::enumerate(limbs.at(op.getInput()))) {
    if (!lifted.emplace_back(limb).node)
      continue;
    Node &node = create(Kind::Sum, Form::Lifted, sources[i]);
    node.terms = {Term{limb, {}, 1, {entry.buffer, int64_t(i)}}};
    node.constant = node.prime / 2;
    lifted.back() = {&node};
  }
  entry.index = sources.size();
  for (auto [target, prime] : llvm::enumerate(op.getType().getPrimes())) {
    int64_t factor =
        op.getFactors().empty() ? 1 : op.getFactors()[sources.size() + target];
    SmallVector<Term> terms;
    int64_t raised = 0;
    for (size_t i = 0; i < sources.size(); ++i, ++entry.index) {
      int64_t cofactor =
          mulMod(productMod(sources.take_front(i), prime),
                 productMod(sources.drop_front(i + 1), prime), prime);
      if (!lifted[i].node || !cofactor)
        continue;
      terms.push_back({lifted[i], {}, 1, entry});
      raised =
          addMod(raised,
                 mulMod(sources[i] / 2, mulMod(cofactor, factor, prime), prime),
                 prime);
    }
    result.push_back(sum(prime, terms, negateMod(raised, prime)));
  }
  return result;
}

void GraphBuilder::addHost(Operation *op) {
  for (OpOperand &operand : op->getOpOperands()) {
    auto stack = operand.get().getDefiningOp<StackOp>();
    if (!stack)
      continue;
    ImplicitLocOpBuilder builder(op->getLoc(), op);
    operand.set(
        StagingOp::create(builder, MemRefType::get(stack.getType().getShape(),
                                                   builder.getI64Type())));
    store(stack, operand.get(), /*isExclusive=*/true);
  }
  graph.hosts.push_back({op, graph.nodes.size()});
}

LogicalResult GraphBuilder::add(Operation *op) {
  if (isa<material::MaterialRefOp, material::ResourceRefOp, StackOp>(op))
    return success();
  if (isHostOp(*op)) {
    addHost(op);
    return success();
  }
  if (!isa_and_nonnull<RNSDialect>(op->getDialect()) ||
      op->getNumResults() != 1 || !isa<PolyType>(op->getResultTypes()[0]))
    return emitError(op->getLoc())
           << "'" << op->getName() << "' cannot be part of an rns program";
  if (llvm::any_of(op->getOperands(),
                   [](Value v) { return v.getDefiningOp<StackOp>(); }))
    return emitError(op->getLoc()) << "an rns.stack can only be returned";
  if (auto permute = dyn_cast<PermuteOp>(op);
      permute && failed(checkOperand(permute, getTable(permute))))
    return failure();
  if (auto convert = dyn_cast<ConvertOp>(op);
      convert && failed(checkOperand(convert, getTable(convert))))
    return failure();

  PolyType type = getPolyType(op->getResult(0));
  degree = type.getDegree();
  FailureOr<Limbs> result = Limbs();
  if (isa<NttOp, InverseNttOp>(op))
    result = addTransform(cast<material::MaterialUser>(op));
  else if (auto convert = dyn_cast<ConvertOp>(op))
    result = addConversion(convert);
  else
    for (auto [index, prime] : llvm::enumerate(type.getPrimes()))
      result->push_back(addLimb(op, index, prime));
  if (failed(result))
    return failure();
  limbs[op->getResult(0)] = std::move(*result);
  return success();
}

void GraphBuilder::store(StackOp stack, Value buffer, bool isExclusive) {
  int64_t row = 0;
  for (Value poly : stack.getInputs()) {
    degree = getPolyType(poly).getDegree();
    for (auto [prime, limb] :
         llvm::zip_equal(getPolyType(poly).getPrimes(), limbs.at(poly))) {
      // A node writes straight to the result, unless it has a place already.
      Node *node = limb.node;
      if (!node || isExclusive || limb.table || node->row.buffer) {
        node = &create(Kind::Sum, Form::Canonical, prime);
        if (limb.node)
          node->terms = {Term{limb}};
      }
      node->form = Form::Canonical;
      node->row = {buffer, row++};
      ++node->uses;
    }
  }
}

FailureOr<std::unique_ptr<LimbGraph>> rns::buildLimbGraph(func::FuncOp entry,
                                                          ValueRange results) {
  auto graph = std::make_unique<LimbGraph>();
  GraphBuilder builder(*graph);
  for (Operation &op : entry.front().without_terminator())
    if (failed(builder.add(&op)))
      return failure();
  for (auto [value, buffer] :
       llvm::zip_equal(entry.front().back().getOperands(), results))
    builder.store(value.getDefiningOp<StackOp>(), buffer,
                  /*isExclusive=*/false);
  for (Node &node : llvm::reverse(graph->nodes))
    if (node.uses)
      node.forEachOperand([](Node &operand) { ++operand.uses; });
  return graph;
}
