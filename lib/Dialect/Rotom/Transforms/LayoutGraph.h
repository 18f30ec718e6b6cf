//===- LayoutGraph.h - The problem of choosing layouts ----------*- C++ -*-===//
//
// A node is something that takes one layout: the secret values that elementwise
// ops connect, or the iteration space of a product of two secrets. An edge
// moves data between two nodes, at a price that depends on their two layouts
// alone.
//
//===----------------------------------------------------------------------===//

#ifndef FHELIUM_LIB_DIALECT_ROTOM_TRANSFORMS_LAYOUTGRAPH_H
#define FHELIUM_LIB_DIALECT_ROTOM_TRANSFORMS_LAYOUTGRAPH_H

#include "fhelium/Dialect/Rotom/Analysis/MatmulPlan.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include <deque>

namespace fhelium::rotom {

struct LayoutNode;

struct LayoutEdge {
  /// A linear map or a pin; a matmul's two operands; and its result.
  enum class Kind { Lhs, Rhs, Map, Product };

  Kind kind;
  mlir::Operation *op;
  LayoutNode *from, *to;
  /// The levels that are still needed where it starts.
  int64_t depth;
};

struct LayoutNode {
  bool isInput() const { return producers.empty(); }

  /// Producers come first, except where a residual connection closes a cycle.
  size_t order;
  /// For a plan, the matmul's result.
  mlir::Value value;
  /// Set for the plan of a matmul.
  std::optional<OperatorMap> space;
  /// For a plan, roughly the rotations that it takes.
  double stake = 0;
  LayoutAttr pin;
  llvm::SmallVector<LayoutEdge *> producers, consumers;
  /// For each ciphertext: the elementwise ops, and the times that it is sent.
  fhe::Work work;
  int64_t transfers = 0, depth = 0;
  bool isReturned = false;
  /// Whether leftovers must be masked: in a result, or before a polynomial.
  bool needsZeros = false;

  LayoutAttr layout;
  /// The price of all that comes before it, by the search's first estimate.
  double upstream = 0;
  /// The next best layout, and how much dearer it is.
  LayoutAttr runnerUp;
  double margin = INFINITY;
};

/// Where a map starts and ends. Conversions lead there from its operand's
/// layout, and on to its result's.
struct Route {
  LayoutAttr source, result;
  Cost cost;
};

class LayoutGraph {
public:
  LayoutGraph(int64_t n, fhe::ProfileAttr profile) : n(n), profile(profile) {}

  mlir::LogicalResult build(mlir::func::FuncOp entry);
  /// Null for a public value.
  LayoutNode *lookup(mlir::Value value) const { return nodeOf.lookup(value); }

  /// What the lowering emits for `edge`, or null if it cannot.
  std::optional<Cost> getCost(const LayoutEdge &edge, LayoutAttr from,
                              LayoutAttr to);
  /// For the map of `edge`, or what is left to sum of its product.
  std::optional<Route> getRoute(const LayoutEdge &edge, LayoutAttr from,
                                LayoutAttr to);
  /// In seconds; infinite if it cannot be lowered.
  double getPrice(const LayoutEdge &edge, LayoutAttr from, LayoutAttr to);
  double getPrice(const LayoutNode &node, LayoutAttr layout);
  fhe::Shape getShape(int64_t depth) const {
    return fhe::Shape::getTypical(n, profile, depth);
  }
  const std::optional<MatmulPlan> &getPlan(const LayoutNode &node,
                                           LayoutAttr compute);

  /// From now on, also considers absurdly many steps, or ciphertexts to send.
  void insist() {
    insists = true;
    costs.clear();
  }

  bool isInsisting() const { return insists; }

  const int64_t n;
  const fhe::ProfileAttr profile;
  std::deque<LayoutNode> nodes;
  std::deque<LayoutEdge> edges;

private:
  std::optional<Cost> getMapCost(const LinearMap &map, bool leftovers);
  double getPrice(const Cost &cost, int64_t depth, double upstream,
                  double stake = 0) const;

  bool insists = false;
  llvm::DenseMap<mlir::Value, LayoutNode *> nodeOf;
  /// Repeated layers are priced once.
  llvm::DenseMap<std::tuple<mlir::Type, mlir::Type, mlir::AffineMap, mlir::Type,
                            mlir::AffineMap, mlir::Attribute, int>,
                 std::optional<Cost>>
      costs;
  llvm::DenseMap<std::pair<const LayoutNode *, LayoutAttr>,
                 std::unique_ptr<std::optional<MatmulPlan>>>
      plans;
};

/// Sets the layout of every node, or diagnoses an op that none serves.
mlir::LogicalResult searchLayouts(LayoutGraph &graph);

} // namespace fhelium::rotom

#endif // FHELIUM_LIB_DIALECT_ROTOM_TRANSFORMS_LAYOUTGRAPH_H
