//===- ComposeMaps.cpp - Merge adjacent linear maps -----------------------===//

#include "fhelium/Dialect/Rotom/Analysis/Secrecy.h"
#include "fhelium/Dialect/Rotom/IR/Alignment.h"
#include "fhelium/Dialect/Rotom/Transforms/Passes.h"
#include "fhelium/Support/Entry.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"

namespace fhelium::rotom {
#define GEN_PASS_DEF_COMPOSEMAPS
#include "fhelium/Dialect/Rotom/Transforms/Passes.h.inc"
} // namespace fhelium::rotom

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rotom;

/// The longest run of elementwise ops that a map moves up through.
static constexpr int kReach = 8;

namespace {
/// A linear map with its operands.
struct Applied {
  LinearMap map;
  Value source, weight;
};

/// `outer` after `inner`, over the loops of `outer` and then `inner`'s sum.
class Composition {
public:
  static std::optional<Composition> get(const Applied &inner,
                                        const Applied &outer);
  Value emit(ImplicitLocOpBuilder &builder) const;

private:
  /// Renumbers `map` for a domain that has only `loops`, in that order.
  AffineMap restrict(AffineMap map, ArrayRef<unsigned> loops) const;
  SmallVector<int64_t> getSizes(ArrayRef<unsigned> loops) const {
    return llvm::map_to_vector(loops,
                               [&](unsigned loop) { return domain[loop]; });
  }

  Value source;
  RankedTensorType result;
  AffineMap sourceMap;
  SmallVector<std::pair<Value, AffineMap>, 2> weights;
  SmallVector<int64_t> domain;
  /// Loops that the source does not see are summed in the weights, ahead of
  /// time.
  SmallVector<unsigned> kept, hidden, weighted;
};
} // namespace

std::optional<Composition> Composition::get(const Applied &inner,
                                            const Applied &outer) {
  Composition both;
  both.source = inner.source, both.result = outer.map.result,
  both.domain = outer.map.getDomain();
  // Outside its result, an elementwise product reads zero too.
  bool isElementwise =
      inner.map.sourceMap.isIdentity() && inner.map.reduction.empty() &&
      inner.map.source.getShape() == inner.map.result.getShape();
  if (!isElementwise && !staysInside(outer.map.sourceMap, both.domain,
                                     inner.map.result.getShape()))
    return std::nullopt;
  MLIRContext *context = both.result.getContext();
  auto points = llvm::to_vector(outer.map.sourceMap.getResults());
  for (int64_t extent : inner.map.reduction) {
    points.push_back(getAffineDimExpr(both.domain.size(), context));
    both.domain.push_back(extent);
  }
  size_t loops = both.domain.size();
  auto lift = [&](AffineMap map) {
    return simplifyAffineMap(map.replaceDimsAndSymbols(points, {}, loops, 0));
  };
  both.sourceMap = lift(inner.map.sourceMap);
  if (inner.weight)
    both.weights.push_back({inner.weight, lift(inner.map.weightMap)});
  if (outer.weight)
    both.weights.push_back(
        {outer.weight,
         outer.map.weightMap.replaceDimsAndSymbols({}, {}, loops, 0)});

  for (unsigned loop = 0; loop < loops; ++loop) {
    bool isWeighted = llvm::any_of(both.weights, [&](auto &weight) {
      return weight.second.isFunctionOfDim(loop);
    });
    bool isHidden = isWeighted && loop >= both.result.getRank() &&
                    !both.sourceMap.isFunctionOfDim(loop);
    (isHidden ? both.hidden : both.kept).push_back(loop);
    if (isWeighted && !isHidden)
      both.weighted.push_back(loop);
  }
  // Worth it if the product has no more terms than its two factors together.
  int64_t before = computeProduct(inner.map.getDomain()) +
                   computeProduct(outer.map.getDomain());
  std::optional<int64_t> weights =
      multiplyUpTo(both.getSizes(both.weighted), kMaxElements);
  if (!multiplyUpTo(both.getSizes(both.kept), std::min(before, kMaxTerms)) ||
      !weights ||
      !multiplyUpTo(both.getSizes(both.hidden), kMaxTerms / *weights) ||
      !isCompact(both.sourceMap))
    return std::nullopt;
  return both;
}

AffineMap Composition::restrict(AffineMap map, ArrayRef<unsigned> loops) const {
  SmallVector<AffineExpr> renamed(domain.size(),
                                  getAffineConstantExpr(0, map.getContext()));
  for (auto [position, loop] : llvm::enumerate(loops))
    renamed[loop] = getAffineDimExpr(position, map.getContext());
  return map.replaceDimsAndSymbols(renamed, {}, loops.size(), 0);
}

Value Composition::emit(ImplicitLocOpBuilder &builder) const {
  auto getType = [](Value value) {
    return cast<RankedTensorType>(value.getType());
  };
  LinearMap map{getType(source),
                result,
                restrict(sourceMap, kept),
                {},
                {},
                getSizes(ArrayRef(kept).drop_front(result.getRank()))};
  if (weights.empty())
    return createLinear(builder, map, source, {});

  auto loops = llvm::to_vector(llvm::concat<const unsigned>(weighted, hidden));
  LinearMap product{getType(weights[0].first),
                    result.clone(getSizes(weighted)),
                    restrict(weights[0].second, loops),
                    {},
                    {},
                    getSizes(hidden)};
  Value second;
  if (weights.size() > 1) {
    second = weights[1].first;
    product.weightMap = restrict(weights[1].second, loops);
  }
  map.weightMap = restrict(AffineMap::getMultiDimMapWithTargets(
                               domain.size(), weighted, builder.getContext()),
                           kept);
  return createLinear(builder, map, source,
                      createLinear(builder, product, weights[0].first, second));
}

namespace {
class Composer {
public:
  explicit Composer(func::FuncOp entry) : secrets(findSecrets(entry.front())) {}

  /// A `rotom.linear`, or a product with public data that is not one number.
  std::optional<Applied> view(Operation *op) const;
  /// `outer` merged into what makes its source, or null.
  Value merge(ImplicitLocOpBuilder &builder, const Applied &outer,
              Operation *user, int reach);

private:
  DenseSet<Value> secrets;
};
} // namespace

std::optional<Applied> Composer::view(Operation *op) const {
  if (!op || op->getNumResults() != 1 || !secrets.contains(op->getResult(0)))
    return std::nullopt;
  if (auto linear = dyn_cast<LinearOp>(op))
    return Applied{linear.getLinearMap(), linear.getSource(),
                   linear.getWeight()};
  auto type = dyn_cast<RankedTensorType>(op->getResultTypes()[0]);
  if (!isa<arith::MulFOp>(op) || !type)
    return std::nullopt;
  unsigned side = secrets.contains(op->getOperand(0));
  Value factor = op->getOperand(side);
  if (secrets.contains(factor) ||
      matchPattern(factor, m_Constant<SplatElementsAttr>(nullptr)))
    return std::nullopt;
  LinearMap map = LinearMap::getIdentity(type, type);
  map.weight = type, map.weightMap = map.sourceMap;
  // A factor for each channel stays that small when it meets a convolution.
  if (auto gather = factor.getDefiningOp<LinearOp>();
      gather && gather.isGather()) {
    factor = gather.getSource();
    map.weight = gather.getSource().getType(),
    map.weightMap = gather.getSourceMap();
  }
  return Applied{map, op->getOperand(1 - side), factor};
}

Value Composer::merge(ImplicitLocOpBuilder &builder, const Applied &outer,
                      Operation *user, int reach) {
  Operation *producer = outer.source.getDefiningOp();
  if (!producer || !reach ||
      llvm::any_of(producer->getUsers(),
                   [&](Operation *op) { return op != user; }))
    return {};
  auto markSecret = [&](Value value) { return secrets.insert(value), value; };
  if (std::optional<Applied> inner = view(producer)) {
    // A gather beside an elementwise product is left to the layout search.
    bool isUseful = !inner->map.reduction.empty() ||
                    !outer.map.reduction.empty() ||
                    (inner->weight && outer.weight);
    if (auto both = isUseful ? Composition::get(*inner, outer) : std::nullopt) {
      // Remarks and errors name the layer, and not the scaling after it.
      if (outer.map.reduction.empty() && !inner->map.reduction.empty())
        builder.setLoc(producer->getLoc());
      Value result = markSecret(both->emit(builder));
      Operation *merged = result.getDefiningOp();
      producer->dropAllReferences();
      Value further = merge(builder, *view(merged), merged, reach - 1);
      if (further)
        merged->dropAllReferences();
      return further ? further : result;
    }
  }

  // A sum of products of secrets is a matmul, which relinearises after adding.
  LinearMap product = outer.map;
  product.weight = product.source, product.weightMap = product.sourceMap;
  if (isa<arith::MulFOp>(producer) && !outer.weight &&
      !product.reduction.empty() && OperatorMap::get(product) &&
      llvm::all_of(producer->getOperands(),
                   [&](Value factor) { return secrets.contains(factor); })) {
    Value result = createMatmul(builder, product, producer->getOperand(0),
                                producer->getOperand(1));
    producer->dropAllReferences();
    return markSecret(result);
  }

  // Any map moves up through the sum with a bias, and a gather through more.
  bool gathers = !outer.weight && outer.map.reduction.empty() &&
                 staysInside(outer.map.sourceMap, outer.map.getDomain(),
                             outer.map.source.getShape());
  if (!isa<arith::AddFOp>(producer) &&
      !(gathers && isa<arith::MulFOp>(producer)))
    return {};
  unsigned side = !secrets.contains(producer->getOperand(0));
  Value secret = producer->getOperand(side),
        other = producer->getOperand(1 - side);
  if (secrets.contains(other) && other != secret)
    return {};
  Value moved =
      merge(builder, {outer.map, secret, outer.weight}, producer, reach - 1);
  if (!moved)
    return {};
  SplatElementsAttr splat;
  if (other == secret)
    other = moved;
  else if (gathers && matchPattern(other, m_Constant(&splat)))
    other =
        arith::ConstantOp::create(builder, splat.resizeSplat(outer.map.result));
  else
    other = createLinear(builder, outer.map, other, outer.weight);
  producer->dropAllReferences();
  return markSecret(builder
                        .create(builder.getLoc(),
                                producer->getName().getIdentifier(),
                                {moved, other}, moved.getType())
                        ->getResult(0));
}

namespace {
struct ComposeMaps : rotom::impl::ComposeMapsBase<ComposeMaps> {
  void runOnOperation() override {
    auto run = [](func::FuncOp entry) {
      Composer composer(entry);
      for (Operation &op : entry.front()) {
        ImplicitLocOpBuilder builder(op.getLoc(), &op);
        std::optional<Applied> outer =
            op.use_empty() ? std::nullopt : composer.view(&op);
        if (Value merged = outer ? composer.merge(builder, *outer, &op, kReach)
                                 : Value()) {
          op.replaceAllUsesWith(ValueRange(merged));
          op.dropAllReferences();
        }
      }
      eraseDeadOps(entry.front());
      return success();
    };
    if (failed(runAtStage(getOperation(), Stage::Tensor, run)))
      signalPassFailure();
  }
};
} // namespace
