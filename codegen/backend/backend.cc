#include "codegen/backend/backend.h"

#include <memory>

#include "base/status.h"
#include "codegen/backend/linker.h"
#include "codegen/backend/lowering.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/LICM.h"
#include "llvm/Transforms/Scalar/LoopRotation.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"

namespace weldnn::codegen {
namespace {

// A machine serves one thread at a time, and is slow to set up.
absl::StatusOr<llvm::TargetMachine*> MachineFor(const Target& target) {
  [[maybe_unused]] static const bool failed =
      llvm::InitializeNativeTarget() ||
      llvm::InitializeNativeTargetAsmPrinter();
  thread_local std::unique_ptr<llvm::TargetMachine> machine;
  if (!machine || machine->getTargetTriple().str() != target.triple ||
      machine->getTargetCPU() != target.cpu ||
      machine->getTargetFeatureString() != target.features) {
    std::string error;
    const llvm::Triple triple(target.triple);
    const llvm::Target* backend =
        llvm::TargetRegistry::lookupTarget(triple, error);
    if (backend == nullptr) return absl::UnimplementedError(error);
    machine.reset(backend->createTargetMachine(
        triple, target.cpu, target.features, llvm::TargetOptions(),
        llvm::Reloc::PIC_, llvm::CodeModel::Small,
        llvm::CodeGenOptLevel::Default));
  }
  return machine.get();
}

// The emitters have vectorized and unrolled already. All that is left is to
// share and hoist index arithmetic.
void Optimize(llvm::Function& function, llvm::TargetMachine& machine) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager call_graph;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(&machine);
  builder.registerLoopAnalyses(loops);
  builder.registerFunctionAnalyses(functions);
  builder.registerModuleAnalyses(modules);
  builder.crossRegisterProxies(loops, functions, call_graph, modules);

  llvm::LoopPassManager hoist;
  hoist.addPass(llvm::LoopRotatePass());
  hoist.addPass(llvm::LICMPass(llvm::LICMOptions()));
  llvm::FunctionPassManager passes;
  passes.addPass(llvm::EarlyCSEPass());
  passes.addPass(llvm::SimplifyCFGPass());
  passes.addPass(llvm::createFunctionToLoopPassAdaptor(std::move(hoist),
                                                       /*UseMemorySSA=*/true));
  passes.addPass(llvm::EarlyCSEPass());
  passes.addPass(llvm::SimplifyCFGPass());
  passes.run(function, functions);
}

// An object file, assembly, or with no `format` the optimized LLVM IR.
absl::StatusOr<std::string> Generate(
    KernelBody body, const Target& target,
    std::optional<llvm::CodeGenFileType> format) {
  WELDNN_ASSIGN_OR_RETURN(llvm::TargetMachine * machine, MachineFor(target));
  llvm::LLVMContext context;
  context.setDiscardValueNames(true);
  WELDNN_ASSIGN_OR_RETURN(const std::unique_ptr<llvm::Module> module,
                          LowerToLlvm(body, target, context));
  module->setTargetTriple(machine->getTargetTriple());
  module->setDataLayout(machine->createDataLayout());
  llvm::Function& function = *module->getFunction(kKernelSymbol);
  function.setDoesNotThrow();
  Optimize(function, *machine);

  llvm::SmallString<0> output;
  llvm::raw_svector_ostream stream(output);
  if (format) {
    llvm::legacy::PassManager passes;
    if (machine->addPassesToEmitFile(passes, stream, nullptr, *format)) {
      return absl::UnimplementedError("LLVM cannot generate code for " +
                                      target.triple);
    }
    passes.run(*module);
  } else {
    module->print(stream, nullptr);
  }
  return std::string(output);
}

}  // namespace

absl::StatusOr<Code> Compile(KernelBody body, const Target& target) {
  WELDNN_ASSIGN_OR_RETURN(
      const std::string object,
      Generate(body, target, llvm::CodeGenFileType::ObjectFile));
  return Link(object, kKernelSymbol);
}

absl::StatusOr<std::string> Print(KernelBody body, const Target& target,
                                  Language language) {
  if (language == Language::kMlir) return PrintMlir(body, target);
  if (language == Language::kLlvm) return Generate(body, target, std::nullopt);
  return Generate(body, target, llvm::CodeGenFileType::AssemblyFile);
}

}  // namespace weldnn::codegen
