//===- Candidate.cpp - Polynomials that may stand in for a function -------===//

#include "Candidate.h"
#include "fhelium/Dialect/FHE/Analysis/SeriesPlan.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace fhelium;
using namespace fhelium::rotom;

/// A level adds a limb to all that comes before it, which is worth about this
/// many products.
static constexpr double kProductsPerLevel = 4;
/// A grid may pass by a peak of the error.
static constexpr double kGridMargin = 1.02;

Candidate::Candidate(const Problem &problem, StringRef method)
    : problem(problem), method(method), region(std::make_unique<Region>()),
      builder(problem.loc, problem.loc.getContext()) {
  Block &block = region->emplaceBlock();
  builder.setInsertionPointToEnd(&block);
  define(block.addArgument(builder.getF64Type(), problem.loc), {1, 0});
}

Value Candidate::define(Value value, Size size) {
  sizes[value] = size;
  return value;
}

Value Candidate::series(Value source, ArrayRef<double> coefficients) {
  auto plan = fhe::SeriesPlan::get(coefficients, problem.profile);
  work += plan.work;
  Size size = sizes[source];
  return define(
      ChebyshevOp::create(builder, source.getType(), source, coefficients),
      {size.degree * (coefficients.size() - 1), size.depth + plan.depth});
}

Value Candidate::multiply(Value lhs, Value rhs) {
  work += fhe::getProductWork(1, 1);
  Size a = sizes[lhs], b = sizes[rhs];
  return define(arith::MulFOp::create(builder, lhs, rhs),
                {a.degree + b.degree, std::max(a.depth, b.depth) + 1});
}

Value Candidate::add(Value lhs, Value rhs) {
  Size a = sizes[lhs], b = sizes[rhs];
  return define(arith::AddFOp::create(builder, lhs, rhs),
                {std::max(a.degree, b.degree), std::max(a.depth, b.depth)});
}

bool Candidate::finish(Value result) {
  YieldOp::create(builder, result);
  degree = std::max(1., sizes[result].degree), depth = sizes[result].depth;
  work.add(fhe::getProductWork(1, 1), kProductsPerLevel * depth);
  price = fhe::SeriesPlan::estimateSeconds(work, problem.profile);

  Reals grid = makeGrid(std::clamp<double>(16 * degree, 512, 32768) + 1,
                        problem.landmarks);
  Reals errors = ScalarFunction(*region)(grid);
  for (auto [error, exact] : llvm::zip_equal(errors, problem(grid)))
    error -= exact;
  error = kGridMargin * getLargest(errors);
  return error <= problem.allowed && depth <= kMaxDepth;
}

bool Best::offer(Candidate &offered, Value result) {
  if (!offered.finish(result))
    return false;
  if (!candidate || offered.price < candidate->price)
    candidate.emplace(std::move(offered));
  return true;
}
