//===- EmulatedKernel.cpp - A gpu.func as a function for the CPU ----------===//

#include "fhelium/Runtime/Emulator.h"
#include "fhelium/Runtime/Jit.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace fhelium;

namespace {
/// Replaces what only a GPU has by uses of a `ThreadState`, and nothing else.
class Rewriter : public ImplicitLocOpBuilder {
public:
  explicit Rewriter(Value state)
      : ImplicitLocOpBuilder(state.getLoc(), state.getContext()), state(state),
        pointer(state.getType()) {}

  void rewrite(Operation *op);

private:
  Value integer(int64_t value) {
    return arith::ConstantOp::create(*this, getI64IntegerAttr(value));
  }
  Value getField(ThreadState::Field field, Type type) {
    return LLVM::LoadOp::create(
        *this, type,
        LLVM::GEPOp::create(*this, pointer, getI64Type(), state,
                            ValueRange(integer(field))));
  }
  Value call(ThreadState::Field field, Type result,
             SmallVector<Value> arguments);
  Value check(Value address, Type type, ThreadState::Space space);
  Value locateShared(Value index);

  Value state;
  Type pointer;
};
} // namespace

Value Rewriter::call(ThreadState::Field field, Type result,
                     SmallVector<Value> arguments) {
  arguments.insert(arguments.begin(), state);
  auto type = LLVM::LLVMFunctionType::get(
      result, llvm::to_vector(ValueRange(arguments).getTypes()));
  arguments.insert(arguments.begin(), getField(field, pointer));
  return LLVM::CallOp::create(*this, type, arguments).getResult();
}

Value Rewriter::check(Value address, Type type, ThreadState::Space space) {
  Value base = address;
  while (auto step = base.getDefiningOp<LLVM::GEPOp>())
    base = step.getBase();
  return call(
      ThreadState::kCheck, address.getType(),
      {base, address, integer(DataLayout().getTypeSize(type)), integer(space)});
}

Value Rewriter::locateShared(Value index) {
  Value position = arith::IndexCastOp::create(*this, getI64Type(), index);
  return check(LLVM::GEPOp::create(*this, pointer, getI64Type(),
                                   getField(ThreadState::kShared, pointer),
                                   ValueRange(position)),
               getI64Type(), ThreadState::kWorkgroup);
}

void Rewriter::rewrite(Operation *op) {
  setInsertionPoint(op);
  auto replace = [&](ValueRange results = {}) {
    op->replaceAllUsesWith(results);
    op->erase();
  };
  auto replaceByIndex = [&](ThreadState::Field field) {
    replace(Value(arith::IndexCastOp::create(*this, getIndexType(),
                                             getField(field, getI64Type()))));
  };
  TypeSwitch<Operation *>(op)
      .Case([&](gpu::ThreadIdOp) { replaceByIndex(ThreadState::kThread); })
      .Case([&](gpu::BlockIdOp id) {
        replaceByIndex(id.getDimension() == gpu::Dimension::x
                           ? ThreadState::kBlock
                           : ThreadState::kCall);
      })
      .Case([&](gpu::BarrierOp) {
        call(ThreadState::kWait, getType<LLVM::LLVMVoidType>(), {});
        replace();
      })
      .Case([&](gpu::ReturnOp) {
        func::ReturnOp::create(*this);
        replace();
      })
      .Case([&](memref::LoadOp load) {
        replace(Value(LLVM::LoadOp::create(
            *this, getI64Type(), locateShared(load.getIndices()[0]))));
      })
      .Case([&](memref::StoreOp store) {
        LLVM::StoreOp::create(*this, store.getValue(),
                              locateShared(store.getIndices()[0]));
        replace();
      })
      .Case([&](LLVM::LoadOp load) {
        load.getAddrMutable().assign(check(
            load.getAddr(), load.getType(),
            load.getInvariant() ? ThreadState::kFixed : ThreadState::kData));
      })
      .Case([&](LLVM::StoreOp store) {
        store.getAddrMutable().assign(check(
            store.getAddr(), store.getValue().getType(), ThreadState::kData));
      });
}

FailureOr<EmulatedKernel> EmulatedKernel::load(Operation *op,
                                               StringRef cacheFolder) {
  auto source = dyn_cast<gpu::GPUFuncOp>(op);
  if (!source || !source.getKnownBlockSize() ||
      source.getNumWorkgroupAttributions() > 1)
    return emitError(op->getLoc())
           << "only a kernel of --rns-plan-launches can be emulated";
  EmulatedKernel kernel{nullptr, source.getKnownBlockSize()->front(), 0, false};
  source.walk([&](gpu::BarrierOp) { kernel.hasBarriers = true; });
  for (Value shared : source.getWorkgroupAttributions())
    kernel.sharedBytes =
        cast<MemRefType>(shared.getType()).getNumElements() * sizeof(int64_t);

  MLIRContext *context = op->getContext();
  SmallVector<Type> arguments(source.getArgumentTypes());
  arguments.push_back(LLVM::LLVMPointerType::get(context));
  OwningOpRef<func::FuncOp> function =
      func::FuncOp::create(op->getLoc(), source.getName(),
                           FunctionType::get(context, arguments, {}));
  IRMapping mapping;
  source.getBody().cloneInto(&function->getBody(), mapping);
  Block &body = function->front();
  Rewriter rewriter(body.addArgument(arguments.back(), op->getLoc()));
  SmallVector<Operation *> ops;
  body.walk([&](Operation *inner) { ops.push_back(inner); });
  for (Operation *inner : ops)
    rewriter.rewrite(inner);
  body.eraseArguments(source.getNumArguments(),
                      source.getNumWorkgroupAttributions());

  auto compiled = loadKernels(*function, cacheFolder);
  if (failed(compiled))
    return failure();
  kernel.function = reinterpret_cast<decltype(kernel.function)>(
      reinterpret_cast<void *>(compiled->front()));
  return kernel;
}
