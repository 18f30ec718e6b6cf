//===- KernelBuilder.cpp - Loops, addresses and vectors -------------------===//

#include "KernelBuilder.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace fhelium;

KernelBuilder::KernelBuilder(ModuleOp module, StringRef name, Target target)
    : ImplicitLocOpBuilder(UnknownLoc::get(module.getContext()),
                           module.getContext()),
      target(target), lanes(target.getLanes()) {
  setInsertionPointToEnd(module.getBody());
  Type pointer = getType<LLVM::LLVMPointerType>();
  Block *body =
      func::FuncOp::create(*this, name, getFunctionType({pointer, pointer}, {}))
          .addEntryBlock();
  limbs = body->getArgument(0);
  words = body->getArgument(1);
  setInsertionPointToStart(body);
  setInsertionPoint(func::ReturnOp::create(*this));
}

Value KernelBuilder::integer(int64_t value) {
  return arith::ConstantOp::create(*this, getI64IntegerAttr(value));
}

Value KernelBuilder::splat(int64_t value) {
  return arith::ConstantOp::create(
      *this, DenseElementsAttr::get(getWordsType(), value));
}

Value KernelBuilder::broadcast(Value scalar) {
  return vector::BroadcastOp::create(
      *this, VectorType::get(lanes, scalar.getType()), scalar);
}

Value KernelBuilder::affine(Value index, int64_t factor, int64_t offset) {
  if (factor != 1)
    index = arith::MulIOp::create(*this, index, integer(factor));
  return offset ? plus(index, integer(offset)) : index;
}

Value KernelBuilder::plus(Value a, Value b) {
  return arith::AddIOp::create(*this, a, b);
}

/// No kernel writes to its argument arrays, so these loads may leave loops.
static Value markInvariant(Value loaded) {
  loaded.getDefiningOp<LLVM::LoadOp>().setInvariant(true);
  return loaded;
}

Value KernelBuilder::getLimb(Value index) {
  return markInvariant(
      load(limbs.getType(), advance(limbs, index, limbs.getType())));
}

Value KernelBuilder::getWord(Value index) {
  return markInvariant(load(getI64Type(), advance(words, index)));
}

Value KernelBuilder::advance(Value pointer, Value index, Type element) {
  return LLVM::GEPOp::create(*this, pointer.getType(),
                             element ? element : getI64Type(), pointer,
                             ValueRange(index));
}

Value KernelBuilder::load(Type type, Value pointer) {
  return LLVM::LoadOp::create(*this, type, pointer, /*alignment=*/4);
}

Value KernelBuilder::loadWords(Value pointer, int64_t offset) {
  return load(getWordsType(),
              offset ? advance(pointer, integer(offset)) : pointer);
}

void KernelBuilder::prefetch(Value pointer) {
  LLVM::Prefetch::create(*this, pointer, /*rw=*/0, /*hint=*/3, /*cache=*/1);
}

void KernelBuilder::storeWords(Value value, Value pointer, int64_t offset) {
  LLVM::StoreOp::create(*this, value, advance(pointer, integer(offset)),
                        /*alignment=*/8);
}

Value KernelBuilder::getAddress(Value pointer, Value positions, int64_t lane) {
  return advance(
      pointer, LLVM::ExtractElementOp::create(*this, positions, integer(lane)));
}

Value KernelBuilder::gather(Value pointer, Value positions) {
  Value gathered = splat(0);
  for (int64_t lane = 0; lane < lanes; ++lane)
    gathered = LLVM::InsertElementOp::create(
        *this, gathered,
        load(getI64Type(), getAddress(pointer, positions, lane)),
        integer(lane));
  return gathered;
}

void KernelBuilder::scatter(Value value, Value pointer, Value positions) {
  for (int64_t lane = 0; lane < lanes; ++lane)
    storeWords(LLVM::ExtractElementOp::create(*this, value, integer(lane)),
               getAddress(pointer, positions, lane), 0);
}

Value KernelBuilder::tabulate(function_ref<int64_t(int64_t)> valueOf) {
  SmallVector<int64_t> values = llvm::map_to_vector(llvm::seq(lanes), valueOf);
  return arith::ConstantOp::create(
      *this, DenseElementsAttr::get(getWordsType(), ArrayRef(values)));
}

Value KernelBuilder::shuffle(Value a, Value b,
                             function_ref<int64_t(int64_t)> pick) {
  return vector::ShuffleOp::create(*this, a, b,
                                   llvm::map_to_vector(llvm::seq(lanes), pick));
}

Value KernelBuilder::callIntrinsic(StringRef name, Type type,
                                   ValueRange operands) {
  return LLVM::CallIntrinsicOp::create(*this, type, getStringAttr(name),
                                       operands)
      .getResult(0);
}

Value KernelBuilder::getLaneOrder(Value positions) {
  if (target.native && target.isa == Target::Isa::Avx2) {
    // AVX2 permutes only 32-bit lanes freely: position i becomes 2i, 2i + 1.
    Value pairs = vector::ShuffleOp::create(
        *this, positions, positions, ArrayRef<int64_t>{0, 0, 1, 1, 2, 2, 3, 3});
    Value halves = arith::ConstantOp::create(
        *this, getI32VectorAttr({0, 1, 0, 1, 0, 1, 0, 1}));
    return arith::OrIOp::create(*this, plus(pairs, pairs), halves);
  }
  Value order = arith::ExtUIOp::create(*this, getWordsType(), positions);
  if (target.native && lanes == 8)
    return order;
  return arith::AndIOp::create(*this, order, splat(lanes - 1));
}

Value KernelBuilder::permute(Value value, Value order) {
  if (lanes == 1)
    return value;
  if (target.native && lanes == 8)
    return callIntrinsic("llvm.x86.avx512.permvar.di.512", value.getType(),
                         {value, order});
  if (target.native && target.isa == Target::Isa::Avx2) {
    Value halves = vector::BitCastOp::create(*this, order.getType(), value);
    return vector::BitCastOp::create(
        *this, value.getType(),
        callIntrinsic("llvm.x86.avx2.permd", order.getType(), {halves, order}));
  }
  auto spread = [&](int64_t lane) {
    return shuffle(value, value, [&](int64_t) { return lane; });
  };
  Value result = spread(0);
  for (int64_t lane = 1; lane < lanes; ++lane) {
    Value picks = arith::CmpIOp::create(*this, arith::CmpIPredicate::eq, order,
                                        splat(lane));
    result = arith::SelectOp::create(*this, picks, spread(lane), result);
  }
  return result;
}

void KernelBuilder::loop(Value end, int64_t step,
                         function_ref<void(Value)> body) {
  auto loop = scf::ForOp::create(*this, integer(0), end, integer(step));
  InsertionGuard guard(*this);
  setInsertionPointToStart(loop.getBody());
  body(loop.getInductionVar());
}

void KernelBuilder::loop(Value end, SmallVectorImpl<Value> &state,
                         function_ref<void(Value)> body) {
  auto loop = scf::ForOp::create(*this, integer(0), end, integer(1), state);
  InsertionGuard guard(*this);
  setInsertionPointToStart(loop.getBody());
  llvm::copy(loop.getRegionIterArgs(), state.begin());
  body(loop.getInductionVar());
  scf::YieldOp::create(*this, state);
  llvm::copy(loop.getResults(), state.begin());
}
