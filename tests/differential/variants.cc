#include "tests/differential/variants.h"

#include "api/driver/packer.h"
#include "base/file.h"
#include "base/status.h"
#include "codegen/backend/targets.h"
#include "runtime/program_check.h"
#include "tests/differential/guarded_run.h"
#include "tests/targets/bochs.h"
#include "tests/targets/run.h"

namespace weldnn::test {
namespace {

// With tiny caches, small graphs are cut into blocks too.
Target SmallTarget() {
  Target target = codegen::FindTarget("x86-64-v2").value();
  target.l1_bytes = 4 << 10;
  target.l2_bytes = 32 << 10;
  return target;
}

// AVX-512 if that can run. Otherwise its tiles, whose vectors LLVM splits.
// It multiplies bytes as with VNNI, but by other instructions.
Target WideTarget() {
  Target wide = codegen::FindTarget("x86-64-v4").value();
  if (!CanRun(wide)) {
    const Target host = codegen::HostTarget();
    wide.instructions = host.instructions;
    wide.has_fma = host.has_fma;
    wide.converts_float16 = host.converts_float16;
    wide.dots = {{DataType::kInt16, DataType::kInt16}};
  }
  wide.dots.insert(wide.dots.begin(), {DataType::kUint8, DataType::kInt8});
  return wide;
}

absl::Status CheckPacker(const Program& program,
                         const CompilerOptions& options) {
  // Nearly all is packed, but a scalar or two is held.
  WELDNN_ASSIGN_OR_RETURN(const weld::Packer packer,
                          CompilePacker({program}, options, /*least_bytes=*/9));
  if (packer.weights.empty()) return absl::OkStatus();
  WELDNN_RETURN_IF_ERROR(CheckProgram(packer.program));
  WELDNN_ASSIGN_OR_RETURN(const std::vector<Tensor> packed,
                          RunChecked(packer.program, {}));
  for (size_t i = 0; i < packed.size(); ++i) {
    if (!AsText(packed[i].data).starts_with(AsText(packer.weights[i])))
      return absl::InternalError(
          absl::StrCat("the packer's weight ", i, " differs"));
  }
  return absl::OkStatus();
}

}  // namespace

std::vector<Variant> Variants() {
  return {{"unfused", {.fuse = false, .threads = 2}},
          {"16 lanes", {.threads = 2, .target = WideTarget()}},
          {"x86-64-v2", {.threads = 2, .target = SmallTarget()}},
          {"aarch64",
           {.threads = 2, .target = codegen::FindTarget("aarch64").value()}}};
}

std::vector<Variant> IntegerVariants() {
  std::vector<Variant> variants;
  for (const std::string_view name :
       {"aarch64+dotprod", "aarch64+i8mm", "x86-64-v3", "x86-64-v3+vnni",
        "x86-64-v4", "x86-64-v4+vnni"}) {
    const Target target = codegen::FindTarget(name).value();
    if (CanRun(target))
      variants.push_back({name, {.threads = 2, .target = target}});
  }
  return variants;
}

absl::StatusOr<Program> CompileChecked(const Graph& graph,
                                       CompilerOptions options) {
  // New threads would each set up LLVM anew, and shards use the other cores.
  options.compile_threads = 1;
  passes::WeightStore weights(/*spans_sizes=*/false);
  if (options.target) options.weights = &weights;
  WELDNN_ASSIGN_OR_RETURN(Program program, CompileProgram(graph, options));
  WELDNN_RETURN_IF_ERROR(CheckProgram(program));
  if (options.target) WELDNN_RETURN_IF_ERROR(CheckPacker(program, options));
  return program;
}

absl::StatusOr<std::vector<Tensor>> RunChecked(
    const Program& program, absl::Span<const Tensor> inputs) {
  if (CanRunHere(program.instructions)) return RunGuarded(program, inputs);
  WELDNN_ASSIGN_OR_RETURN(const Program fixed, FixedFor(program, inputs));
  return program.instructions.architecture == kAArch64
             ? RunOnAArch64(fixed, inputs)
             : RunInBochs(fixed, inputs);
}

absl::StatusOr<std::vector<Tensor>> CompileAndRun(
    const Graph& graph, absl::Span<const Tensor> inputs,
    const CompilerOptions& options) {
  WELDNN_ASSIGN_OR_RETURN(const Program program,
                          CompileChecked(graph, options));
  return RunChecked(program, inputs);
}

}  // namespace weldnn::test
