//===- Normalizer.h - Runs a tensor program symbolically --------*- C++ -*-===//
//
// The normalizer walks the source and emits the normal form of each value. It
// enters calls, and resolves integers as it goes.
//
// The body of a linalg op or of a loop is visited once for all iterations. The
// loops that are open make up the `domain`, and a scalar stands for its values
// over the whole of it:
//
//   affine.for %i = 0 to 8 ...             domain [8]
//     %j = affine.apply (i) -> (i + 1)     the index d0 + 1
//     %a = tensor.extract %x[%j]           %x, viewed at (d0 + 1)
//     %b = math.exp %a                     exp of a gather of %x, at (d0)
//
// A loop whose iterations depend on one another is unrolled instead.
//
//===----------------------------------------------------------------------===//

#ifndef FHELIUM_LIB_CONVERSION_LINALGTOROTOM_NORMALIZER_H
#define FHELIUM_LIB_CONVERSION_LINALGTOROTOM_NORMALIZER_H

#include "Indices.h"
#include "Recurrence.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/SaveAndRestore.h"

namespace fhelium {

struct Writes;

/// What a value of the source stands for.
struct Meaning {
  Meaning() = default;
  Meaning(mlir::Value tensor) : view{tensor, {}} {}
  Meaning(View view, View factor = {}) : view(view), factor(factor) {}
  Meaning(mlir::AffineExpr index) : index(index) {}

  /// A tensor has no map, and may still need a reshape. The map of a scalar may
  /// lack the loops that were opened after it.
  View view;
  /// If it has a tensor, the scalar is a product that a sum may yet absorb.
  View factor;
  /// An integer that is affine in the loops has this, and no view.
  mlir::AffineExpr index;
  /// A tensor may also be the first `count` of these, and have no view.
  std::shared_ptr<Writes> writes;
  size_t count = 0;
};
using Meanings = llvm::SmallVector<Meaning, 2>;

/// Writes of single elements to `base`. They wait until something needs the
/// whole tensor, so that all share one mask, and a read can skip them.
struct Writes {
  mlir::Value base;
  /// The row-major offset and the scalar of each write.
  std::vector<std::pair<int64_t, Meaning>> log;
  /// For an offset, its places in `log`.
  llvm::DenseMap<int64_t, llvm::SmallVector<size_t, 1>> places;
  /// The tensor after a number of writes, once it is made.
  llvm::DenseMap<size_t, mlir::Value> tensors;
};

/// Diagnoses a type other than f32, f64 and static tensors of them.
mlir::LogicalResult checkType(mlir::Type type, mlir::Location loc,
                              bool allowIntegers = false);

class Normalizer : mlir::OpBuilder::Listener {
public:
  explicit Normalizer(NormalFormBuilder &builder) : builder(builder) {
    builder.setListener(this);
  }

  void bindArgument(mlir::Value argument, mlir::Value tensor);
  /// Converts the ops of `block` that `roots` need, and gives their meanings.
  mlir::FailureOr<Meanings> run(mlir::Block &block, mlir::ValueRange roots);
  /// The tensor for `value`, in the shape that `value` has.
  mlir::Value lookup(mlir::Value value);
  /// The same in any shape, since the client reshapes results.
  mlir::Value lookupResult(mlir::Value value);
  llvm::ArrayRef<mlir::Operation *> getCallees() const {
    return callees.getArrayRef();
  }

private:
  using Exprs = llvm::SmallVector<mlir::AffineExpr>;
  using Result = mlir::FailureOr<Meaning>;
  using Results = mlir::FailureOr<Meanings>;

  // Normalizer.cpp
  void notifyOperationInserted(mlir::Operation *op,
                               mlir::OpBuilder::InsertPoint) override;
  void bind(mlir::ValueRange sources, llvm::ArrayRef<Meaning> meanings);
  Meanings getMeanings(mlir::ValueRange sources);
  Results runBody(mlir::Block &block, llvm::ArrayRef<Meaning> arguments);
  mlir::LogicalResult checkVisits(int64_t count);
  mlir::LogicalResult visit(mlir::Operation *op);
  mlir::LogicalResult applyDomain(mlir::Operation *op);
  void keepAttributes(mlir::Operation *op, mlir::Operation *last);
  Results convert(mlir::Operation *op);
  Results convertCall(mlir::func::CallOp op);
  Result convertTensorOp(mlir::Operation *op);
  Result convertNormalOp(mlir::Operation *op);

  // Scalars.cpp
  Meaning getScalar(double value);
  Meaning getInteger(int64_t value);
  View widen(View view);
  Exprs getIndices(const Meaning &scalar);
  bool isUniform(const Meaning &scalar);
  std::optional<int64_t> getConstant(const Meaning &scalar);
  mlir::FailureOr<View> getView(const Meaning &scalar);
  /// Calls `build` on tensors that hold `scalars`, over the loops they use.
  Result lift(
      llvm::ArrayRef<Meaning> scalars,
      llvm::function_ref<mlir::FailureOr<mlir::Value>(mlir::ValueRange)> build);
  Exprs applyMap(mlir::AffineMap map, mlir::ValueRange operands);
  mlir::AffineExpr getExtremeIndex(Reduction kind,
                                   llvm::ArrayRef<mlir::AffineExpr> indices);
  mlir::AffineExpr convertIndexOp(mlir::Operation *op);
  Result convertScalarOp(mlir::Operation *op);

  // Structured.cpp
  Meaning getNeutral(Reduction kind, mlir::Type type);
  /// Reduces `scalar` to a tensor of `shape`. `axes` has the axis there of each
  /// loop, or null for a loop to reduce over.
  mlir::FailureOr<mlir::Value> reduce(Reduction kind, Meaning scalar,
                                      Exprs axes,
                                      llvm::ArrayRef<int64_t> shape);
  Result convertStructured(mlir::linalg::LinalgOp op, unsigned number);
  Result convertGenerate(mlir::tensor::GenerateOp op);

  // Movement.cpp
  mlir::FailureOr<llvm::SmallVector<int64_t>>
  getConstants(llvm::ArrayRef<mlir::OpFoldResult> numbers);
  Result convertReshape(mlir::Operation *op);
  Result convertConcat(mlir::tensor::ConcatOp op);
  Result convertPad(mlir::tensor::PadOp op);
  Result convertSlice(mlir::OffsetSizeAndStrideOpInterface op);

  // Elements.cpp
  mlir::FailureOr<Exprs> locate(mlir::Operation *op, mlir::ValueRange indices,
                                llvm::ArrayRef<int64_t> shape);
  Result lookUpByTable(mlir::Value tensor, Exprs known,
                       mlir::ValueRange indices);
  Meaning readElement(mlir::Value tensor, const Exprs &at);
  Result convertExtract(mlir::tensor::ExtractOp op);
  Result convertInsert(mlir::tensor::InsertOp op);

  // Writes.cpp
  mlir::Value getTensor(const Meaning &meaning);
  Meaning readWritten(const Meaning &tensor, const Exprs &at);
  Meaning write(mlir::Value destination, const Exprs &at,
                const Meaning &scalar);
  Meaning convertFromElements(mlir::tensor::FromElementsOp op);

  // Loops.cpp
  struct Iterations {
    int64_t first, step, count;
  };
  mlir::FailureOr<Iterations> getIterations(mlir::LoopLikeOpInterface loop);
  Results vectorize(mlir::LoopLikeOpInterface loop, Iterations iterations);
  Results convertFor(mlir::LoopLikeOpInterface loop);
  Results convertWhile(mlir::scf::WhileOp op);
  Result getCondition(mlir::Operation *op);
  Results convertIf(mlir::Operation *op);

  // Dependence.cpp
  /// A read or a write of a tensor that the open loops carry.
  struct Access {
    mlir::Operation *op;
    Exprs at;
    llvm::SmallVector<int64_t> domain, shape;
    bool accumulates;
  };
  /// Whether the iterations of `loop` may make `accesses` all at once.
  static bool areIndependent(llvm::ArrayRef<Access> accesses, unsigned loop);

  NormalFormBuilder &builder;
  llvm::DenseMap<mlir::Value, Meaning> values;

  /// The sizes of the open loops, outermost first.
  llvm::SmallVector<int64_t> domain;
  /// What `linalg.index` gives for each loop of the open linalg op.
  Exprs counters;
  /// For an extract or an insert, how many open loops carry its tensor.
  llvm::DenseMap<mlir::Operation *, size_t> carriers;
  llvm::SmallVector<Access, 0> accesses;
  /// Whether some iterations discard what is computed here.
  bool isConditional = false;

  mlir::SymbolTableCollection symbols;
  llvm::SetVector<mlir::Operation *> callees;
  llvm::SmallVector<mlir::Operation *> callStack;
  /// The outermost call or unrolled loop that is open.
  mlir::Operation *expanding = nullptr;
  /// The ops visited, and the elements of constants made, while there was one.
  int64_t visits = 0, elements = 0;
  unsigned nesting = 0;
};

} // namespace fhelium

#endif // FHELIUM_LIB_CONVERSION_LINALGTOROTOM_NORMALIZER_H
