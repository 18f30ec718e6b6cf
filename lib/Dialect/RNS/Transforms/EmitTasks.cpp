//===- EmitTasks.cpp - A launch for the threads of a CPU ------------------===//

#include "PlanWriter.h"

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rns;

static void emitTask(PlanWriter &writer, const Task &task) {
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
              writer.release(*limb.node);
    };
    releaseInputs(/*permuted=*/false);
    Arguments arguments;
    for (Node *node : call) {
      if (!node->row.buffer)
        node->row = (localUses.lookup(node) == node->uses ? writer.scratch
                                                          : writer.arena)
                        .take(node->degree);
      arguments.add(node->row);
    }
    releaseInputs(/*permuted=*/true);

    SymbolRefAttr kernel =
        call.front()->kind == Node::Kind::Sum
            ? writer.generate(writer.describeSums(call, arguments))
            : writer.generate(
                  writer.describeTransform(*call.front(), arguments));
    writer.emitCall(kernel, arguments);
  }
}

void rns::emitTasks(PlanWriter &writer, ArrayRef<Launch> launches) {
  for (const Launch &launch : launches) {
    if (launch.tasks.empty())
      continue;
    writer.emitLaunch([&] {
      for (const Task &task : launch.tasks) {
        OpBuilder::InsertionGuard guard(writer.builder);
        writer.builder.createBlock(&TaskOp::create(writer.builder).getRegion());
        emitTask(writer, task);
      }
    });
  }
}
