//===- Jit.cpp - Machine code for kernels ---------------------------------===//

#include "fhelium/Runtime/Jit.h"
#include "fhelium/Runtime/Cache.h"
#include "fhelium/Target/Kernels.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/ExecutionEngine/Orc/CompileUtils.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/LICM.h"
#include "llvm/Transforms/Scalar/LoopRotation.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include <mutex>

using namespace mlir;
using namespace fhelium;
using llvm::MemoryBuffer;

/// Kernels arrive vectorised and unrolled, so a few clean-ups are enough.
static void optimize(llvm::Function &function, llvm::TargetMachine &machine) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(&machine);
  builder.registerModuleAnalyses(modules);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);

  llvm::LoopPassManager loopPasses;
  loopPasses.addPass(llvm::LoopRotatePass());
  loopPasses.addPass(llvm::LICMPass(llvm::LICMOptions()));
  llvm::FunctionPassManager passes;
  passes.addPass(llvm::EarlyCSEPass());
  passes.addPass(llvm::createFunctionToLoopPassAdaptor(std::move(loopPasses),
                                                       /*UseMemorySSA=*/true));
  passes.addPass(llvm::SimplifyCFGPass());
  passes.run(function, functions);
}

namespace {
class Jit {
public:
  static llvm::Expected<Jit> create();

  llvm::Expected<KernelFunction> load(func::FuncOp kernel, StringRef folder);

private:
  llvm::Expected<std::unique_ptr<MemoryBuffer>> compile(func::FuncOp kernel,
                                                        StringRef symbol);

  std::unique_ptr<llvm::TargetMachine> machine;
  std::unique_ptr<llvm::orc::LLJIT> linker;
  llvm::StringMap<KernelFunction> loaded;
};
} // namespace

llvm::Expected<Jit> Jit::create() {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  auto host = llvm::orc::JITTargetMachineBuilder::detectHost();
  if (!host)
    return host.takeError();
  host->setCodeModel(llvm::CodeModel::Small)
      .setRelocationModel(llvm::Reloc::PIC_);
  // Exact arithmetic on doubles relies on each rounding being where it is put.
  host->getOptions().AllowFPOpFusion = llvm::FPOpFusion::Strict;
  Jit jit;
  if (llvm::Error error = host->createTargetMachine().moveInto(jit.machine))
    return error;
  if (llvm::Error error =
          llvm::orc::LLJITBuilder()
              .setJITTargetMachineBuilder(*host)
              .setPlatformSetUp(llvm::orc::setUpInactivePlatform)
              .create()
              .moveInto(jit.linker))
    return error;
  return jit;
}

llvm::Expected<std::unique_ptr<MemoryBuffer>> Jit::compile(func::FuncOp kernel,
                                                           StringRef symbol) {
  OwningOpRef<ModuleOp> module = ModuleOp::create(kernel.getLoc());
  func::FuncOp copy = kernel.clone();
  copy.setSymName(symbol);
  module->push_back(copy);
  PassManager passes(kernel.getContext());
  buildKernelLowering(passes);
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> translated;
  if (failed(passes.run(*module)) ||
      !(translated = translateModuleToLLVMIR(*module, context)))
    return llvm::createStringError("it does not lower to LLVM");

  translated->setDataLayout(machine->createDataLayout());
  translated->setTargetTriple(machine->getTargetTriple());
  llvm::Function &function = *translated->getFunction(symbol);
  function.setDoesNotThrow();
  optimize(function, *machine);
  return llvm::orc::SimpleCompiler(*machine)(*translated);
}

llvm::Expected<KernelFunction> Jit::load(func::FuncOp kernel,
                                         StringRef folder) {
  std::string key = getCacheKey(kernel, machine->getTargetTriple().str() +
                                            machine->getTargetCPU() +
                                            machine->getTargetFeatureString());
  if (KernelFunction known = loaded.lookup(key))
    return known;

  std::string symbol = (kernel.getName() + "." + key).str();
  std::unique_ptr<MemoryBuffer> object;
  if (llvm::Error error = readOrCompile(folder, key, [&] {
                            return compile(kernel, symbol);
                          }).moveInto(object))
    return error;
  if (llvm::Error error = linker->addObjectFile(std::move(object)))
    return error;
  auto address = linker->lookup(symbol);
  if (!address)
    return address.takeError();
  return loaded[key] = address->toPtr<KernelFunction>();
}

FailureOr<SmallVector<KernelFunction>>
fhelium::loadKernels(ArrayRef<func::FuncOp> kernels, StringRef cacheFolder) {
  static std::mutex mutex;
  // Never destroyed: another thread may still run a kernel at exit.
  static Jit *jit;
  std::lock_guard<std::mutex> lock(mutex);

  SmallVector<KernelFunction> functions;
  for (func::FuncOp kernel : kernels) {
    auto diagnose = [&](llvm::Error error) {
      return emitError(kernel.getLoc())
             << "cannot compile the kernel " << kernel.getName() << ": "
             << llvm::toString(std::move(error));
    };
    if (!jit) {
      llvm::Expected<Jit> created = Jit::create();
      if (!created)
        return diagnose(created.takeError());
      jit = new Jit(std::move(*created));
    }
    llvm::Expected<KernelFunction> function = jit->load(kernel, cacheFolder);
    if (!function)
      return diagnose(function.takeError());
    functions.push_back(*function);
  }
  return functions;
}
