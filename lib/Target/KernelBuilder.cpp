//===- KernelBuilder.cpp - Loops, addresses and vectors -------------------===//

#include "KernelBuilder.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace fhelium;

KernelBuilder::KernelBuilder(Operation *module, StringRef name, Target target,
                             BlockShape shape)
    : ImplicitLocOpBuilder(UnknownLoc::get(module->getContext()),
                           module->getContext()),
      shape(shape), target(target), lanes(target.getLanes()) {
  setInsertionPointToEnd(&module->getRegion(0).front());
  if (target.isGpu()) {
    Block *body = createGpuFunction(name);
    Value call = arith::IndexCastOp::create(
        *this, getI64Type(), gpu::BlockIdOp::create(*this, gpu::Dimension::y));
    auto getEntry = [&](int array) {
      return advance(
          body->getArgument(array),
          arith::MulIOp::create(*this, call, body->getArgument(2 + array)));
    };
    limbs = getEntry(0);
    words = getEntry(1);
    return;
  }
  Type pointer = getType<LLVM::LLVMPointerType>();
  Block *body =
      func::FuncOp::create(*this, name, getFunctionType({pointer, pointer}, {}))
          .addEntryBlock();
  limbs = body->getArgument(0);
  words = body->getArgument(1);
  setInsertionPointToStart(body);
  setInsertionPoint(func::ReturnOp::create(*this));
}

Block *KernelBuilder::createGpuFunction(StringRef name) {
  constexpr unsigned kGlobalMemory = 1;
  Type pointer = getType<LLVM::LLVMPointerType>(kGlobalMemory),
       stride = getI64Type();
  auto function = gpu::GPUFuncOp::create(
      *this, name, getFunctionType({pointer, pointer, stride, stride}, {}));
  function->setAttr(gpu::GPUDialect::getKernelFuncAttrName(), getUnitAttr());
  function.setKnownBlockSizeAttr(
      getDenseI32ArrayAttr({int32_t(shape.threads), 1, 1}));
  // Left to choose, ptxas spills registers to fit more blocks.
  function->setAttr("nvvm.minctasm", getI32IntegerAttr(shape.residentBlocks));
  if (shape.sharedWords)
    shared = function.addWorkgroupAttribution(
        MemRefType::get(
            {shape.sharedWords}, getI64Type(), MemRefLayoutAttrInterface(),
            getAttr<gpu::AddressSpaceAttr>(gpu::AddressSpace::Workgroup)),
        getLoc());
  setInsertionPointToStart(&function.front());
  setInsertionPoint(gpu::ReturnOp::create(*this));
  return &function.front();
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

Value KernelBuilder::loadFixed(Type type, Value pointer) {
  Value loaded = load(type, pointer);
  loaded.getDefiningOp<LLVM::LoadOp>().setInvariant(true);
  return loaded;
}

Value KernelBuilder::getLimb(Value index) {
  return loadFixed(limbs.getType(), advance(limbs, index, limbs.getType()));
}

Value KernelBuilder::getWord(Value index) {
  return loadFixed(getI64Type(), advance(words, index));
}

Value KernelBuilder::advance(Value pointer, Value index, Type element) {
  return LLVM::GEPOp::create(*this, pointer.getType(),
                             element ? element : getI64Type(), pointer,
                             ValueRange(index));
}

Value KernelBuilder::load(Type type, Value pointer) {
  return LLVM::LoadOp::create(*this, type, pointer,
                              getElementTypeOrSelf(type).isInteger(32) ? 4 : 8);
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
  if (lanes == 1)
    return pick(0) ? b : a;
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

void KernelBuilder::spread(int64_t end, function_ref<void(Value)> body) {
  if (!target.isGpu())
    return loop(integer(end), lanes, body);
  loop(integer(end), shape.threads,
       [&](Value first) { body(plus(first, getThread())); });
  barrier();
}

Value KernelBuilder::getThread() {
  return arith::IndexCastOp::create(
      *this, getI64Type(), gpu::ThreadIdOp::create(*this, gpu::Dimension::x));
}

Value KernelBuilder::getBlock() {
  return arith::IndexCastOp::create(
      *this, getI64Type(), gpu::BlockIdOp::create(*this, gpu::Dimension::x));
}

Value KernelBuilder::loadShared(Value position) {
  Value index = arith::IndexCastOp::create(*this, getIndexType(), position);
  return broadcast(memref::LoadOp::create(*this, shared, index));
}

void KernelBuilder::storeShared(Value value, Value position) {
  Value index = arith::IndexCastOp::create(*this, getIndexType(), position);
  memref::StoreOp::create(
      *this, LLVM::ExtractElementOp::create(*this, value, integer(0)), shared,
      index);
}

void KernelBuilder::barrier() { gpu::BarrierOp::create(*this); }
