#include "codegen/backend/backend.h"

#include <memory>
#include <mutex>

#include "base/fork.h"
#include "base/status.h"
#include "codegen/backend/headroom.h"
#include "codegen/backend/linker.h"
#include "codegen/backend/lowering.h"
#include "codegen/backend/wasm_idioms.h"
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

void RegisterBackends() {
  LLVMInitializeAArch64TargetInfo();
  LLVMInitializeAArch64Target();
  LLVMInitializeAArch64TargetMC();
  LLVMInitializeAArch64AsmPrinter();
  LLVMInitializeWebAssemblyTargetInfo();
  LLVMInitializeWebAssemblyTarget();
  LLVMInitializeWebAssemblyTargetMC();
  LLVMInitializeWebAssemblyAsmPrinter();
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
}

struct Architecture {
  const char* triple;
  // The baseline, so that code uses no feature which its target does not name.
  const char* cpu;
  llvm::Reloc::Model relocation;
  llvm::CodeModel::Model code_model;
};

Architecture ArchitectureOf(const InstructionSet& set) {
  if (set.architecture == kX86) {
    return {"x86_64-unknown-linux-gnu", "x86-64", llvm::Reloc::PIC_,
            llvm::CodeModel::Small};
  }
  if (set.architecture == kWasm) {
    return {"wasm32-unknown-unknown", "mvp", llvm::Reloc::Static,
            llvm::CodeModel::Large};
  }
  // The small model addresses data by its page, which would tie the code to its
  // place in one.
  return {"aarch64-unknown-linux-gnu", "generic", llvm::Reloc::PIC_,
          llvm::CodeModel::Tiny};
}

absl::StatusOr<std::unique_ptr<llvm::TargetMachine>> CreateMachine(
    const InstructionSet& set) {
  static std::once_flag registered;
  std::call_once(registered, RegisterBackends);
  const Architecture architecture = ArchitectureOf(set);
  const llvm::Triple triple(architecture.triple);
  std::string error;
  const llvm::Target* backend =
      llvm::TargetRegistry::lookupTarget(triple, error);
  if (backend == nullptr) return absl::UnimplementedError(error);
  std::string features;
  for (const std::string& feature : set.features)
    absl::StrAppend(&features, features.empty() ? "+" : ",+", feature);
  // Android, Apple's systems and Windows keep this register for themselves.
  if (set.architecture == kAArch64)
    absl::StrAppend(&features, features.empty() ? "" : ",", "+reserve-x18");
  return std::unique_ptr<llvm::TargetMachine>(backend->createTargetMachine(
      triple, architecture.cpu, features, llvm::TargetOptions(),
      architecture.relocation, architecture.code_model,
      llvm::CodeGenOptLevel::Default));
}

// A machine serves one thread at a time, and is slow to set up.
absl::StatusOr<llvm::TargetMachine*> MachineFor(const InstructionSet& set) {
  thread_local std::unique_ptr<llvm::TargetMachine> machine;
  thread_local InstructionSet machine_set;
  if (!machine || machine_set != set) {
    WELDNN_ASSIGN_OR_RETURN(machine, CreateMachine(set));
    machine_set = set;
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
    std::optional<llvm::CodeGenFileType> format, size_t wasm_number = 0) {
  const ForkDelay delay;  // LLVM has global locks.
  WELDNN_RETURN_IF_ERROR(CheckHeadroom());
  WELDNN_ASSIGN_OR_RETURN(llvm::TargetMachine * machine,
                          MachineFor(target.instructions));
  llvm::LLVMContext context;
  context.setDiscardValueNames(true);
  WELDNN_ASSIGN_OR_RETURN(const std::unique_ptr<llvm::Module> module,
                          LowerToLlvm(body, target, context));
  module->setTargetTriple(machine->getTargetTriple());
  module->setDataLayout(machine->createDataLayout());
  llvm::Function& function = *module->getFunction(kKernelSymbol);
  function.setDoesNotThrow();
  function.addFnAttr("tune-cpu", target.tuning);
  Optimize(function, *machine);
  if (target.instructions.architecture == kWasm) {
    UseWasmIdioms(function, target.instructions.Has("relaxed-simd"));
    function.setName(absl::StrCat(kKernelSymbol, wasm_number));
    function.addFnAttr("wasm-export-name", absl::StrCat(wasm_number));
  }

  llvm::SmallString<0> output;
  llvm::raw_svector_ostream stream(output);
  if (format) {
    llvm::legacy::PassManager passes;
    if (machine->addPassesToEmitFile(passes, stream, nullptr, *format)) {
      return absl::UnimplementedError("LLVM cannot generate code for " +
                                      target.name);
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

absl::StatusOr<std::string> CompileForWasm(KernelBody body,
                                           const Target& target,
                                           size_t number) {
  return Generate(body, target, llvm::CodeGenFileType::ObjectFile, number);
}

absl::StatusOr<std::string> Print(KernelBody body, const Target& target,
                                  Language language) {
  if (language == Language::kMlir) {
    const ForkDelay delay;
    WELDNN_RETURN_IF_ERROR(CheckHeadroom());
    return PrintMlir(body, target);
  }
  if (language == Language::kLlvm) return Generate(body, target, std::nullopt);
  return Generate(body, target, llvm::CodeGenFileType::AssemblyFile);
}

}  // namespace weldnn::codegen
