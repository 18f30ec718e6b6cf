//===- LimbGraph.h - A program as operations on single limbs ----*- C++ -*-===//
//
// The planner's working form. Every `rns` op becomes one node per limb, and all
// pointwise ops become the same kind of node, a sum of terms, which makes them
// easy to merge. Selections and automorphisms become mere views.
//
//===----------------------------------------------------------------------===//

#ifndef FHELIUM_LIB_DIALECT_RNS_TRANSFORMS_LIMBGRAPH_H
#define FHELIUM_LIB_DIALECT_RNS_TRANSFORMS_LIMBGRAPH_H

#include "fhelium/Dialect/RNS/IR/RNS.h"
#include "fhelium/Target/Kernels.h"
#include <deque>

namespace fhelium::rns {

struct Node;

/// A row of an argument, a material, a result, the arena or the scratch space.
struct Row {
  mlir::Value buffer;
  int64_t index = 0;
};

/// A node's words, perhaps through a permutation table. Without a node: zero.
struct Limb {
  Node *node = nullptr;
  mlir::Value table;

  friend bool operator==(Limb a, Limb b) {
    return a.node == b.node && a.table == b.table;
  }
};

/// `first * second` or, without a second limb, `first * factor`. A term of a
/// base conversion is also multiplied by an entry of its table.
struct Term {
  Limb first, second;
  int64_t factor = 1;
  Row entry;
};

/// What the limbs of one transform op share.
struct Transform {
  ScheduleAttr schedule;
  mlir::Value parameters;
  /// Those of the parameters' columns, and of the tables' rows.
  llvm::ArrayRef<int64_t> primes;
  llvm::SmallVector<mlir::Value, 3> tables;
};

struct Node {
  enum class Kind { Input, Sum, Ntt, InverseNtt };

  /// Whether `term` is added or subtracted without a multiplication.
  bool isAddend(const Term &term) const;
  /// Whether one kernel call can compute a sum of `terms` modulo this prime.
  bool fits(llvm::ArrayRef<Term> terms) const;

  template <typename Visitor>
  void forEachOperand(Visitor visit) const {
    for (const Term &term : terms) {
      visit(*term.first.node);
      if (term.second.node)
        visit(*term.second.node);
    }
  }

  Kind kind;
  Form form;
  int64_t prime, degree;
  /// A sum is its terms plus `constant`. So is the input of a forward
  /// transform. An inverse one has one term, and applies that term's factor and
  /// the constant at its end.
  llvm::SmallVector<Term, 2> terms;
  int64_t constant = 0;
  const Transform *transform = nullptr;
  /// Where the words are. At first only inputs and results have a place.
  Row row;

  /// How often it is read or returned. A node without uses is dead.
  int64_t uses = 0;
  int64_t launch = 0;
};

struct LimbGraph {
  /// Operands come first.
  std::deque<Node> nodes;
  std::deque<Transform> transforms;
  /// Each host op, and the number of nodes that run before it.
  llvm::SmallVector<std::pair<mlir::Operation *, size_t>> hosts;
};

/// What all the terms of one call must share, as its kernel takes one of each.
struct SharedSettings {
  /// False if a term conflicts with those that were included before.
  bool include(llvm::ArrayRef<Term> terms);

  mlir::Value table;
  int64_t periodicWords = 0;
};

/// The limbs of `entry`. Its result i is written to `results[i]`.
mlir::FailureOr<std::unique_ptr<LimbGraph>>
buildLimbGraph(mlir::func::FuncOp entry, mlir::ValueRange results);

/// One kernel call: a transform, a sum, or two sums with common factors.
using Call = llvm::SmallVector<Node *, 2>;
using Task = std::vector<Call>;
struct Launch {
  std::vector<Task> tasks;
  /// The host op that follows, if any.
  mlir::Operation *host = nullptr;
};

/// Merges nodes, and orders those that are left.
std::vector<Launch> schedule(LimbGraph &graph, Target target);

} // namespace fhelium::rns

#endif // FHELIUM_LIB_DIALECT_RNS_TRANSFORMS_LIMBGRAPH_H
