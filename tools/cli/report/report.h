// What `inspect` and `bench` find out. It is shown as text, as JSON and as a
// page.

#ifndef WELDNN_TOOLS_CLI_REPORT_REPORT_H_
#define WELDNN_TOOLS_CLI_REPORT_REPORT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "api/driver/machine_limits.h"
#include "api/session/plan.h"
#include "base/constraint.h"
#include "base/value_type.h"
#include "runtime/program.h"
#include "tools/cli/measuring/timing.h"

namespace weldnn::cli {

// The kind of a step between stages, which is no generated code.
inline constexpr std::string_view kRoutine = "routine";

struct PortReport {
  std::string name;
  ValueType type;
};

// The least time that this machine's limits leave a kernel.
struct Floor {
  double ms = 0;
  std::string limit;  // The one that sets it, such as "float32" or "L2".
};

// With open sizes, all figures are those of a run, or else those at the hints.
struct KernelReport {
  StepSummary summary;  // With the flops and bytes of all its calls in a run.
  ValueType result;
  int64_t calls = 1;
  int64_t tasks = 1;
  bool parallel = false;
  int stage = 0;  // From 1, if it is in one.
  // The names of the model's ports that it takes.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  // Of what a call reads, the weights and the inputs that no earlier kernel
  // does.
  int64_t first_weight_bytes = 0;
  int64_t first_input_bytes = 0;
  std::optional<double> ms;
  std::optional<Floor> floor;
};

struct ProgramReport {
  std::string target;
  std::vector<std::string> targets;  // All that a .weld file holds.
  int threads = 1;
  std::string precision;  // What became of --precision bf16, if it was given.
  std::vector<PortReport> inputs;
  std::vector<PortReport> outputs;
  std::vector<Symbol> symbols;
  std::vector<Constraint> demands;
  std::vector<Constraint> guards;
  std::vector<KernelReport> kernels;
  int stages = 0;
  int64_t flops = 0;
  int64_t workspace_bytes = 0;
  int64_t live_bytes = 0;  // With the threads' scratch.
  int64_t code_bytes = 0;
  int64_t constant_bytes = 0;
  std::vector<Block> blocks;  // Of the arena, unless it has stages.
  // Of a .weld file, for the calls that this one does not serve.
  std::vector<ProgramReport> others;

  // With this, each kernel has its time.
  std::optional<Timing> timing;
  // With this, each but a routine has its floor, if that can be told.
  std::optional<MachineLimits> limits;
  Sizes run_sizes;      // The symbols' values in the runs.
  std::string untimed;  // Why runs that were wanted gave no times.

  void Add(Constraint constraint) {
    const bool is_guard = constraint.kind == Constraint::Kind::kGuard;
    (is_guard ? guards : demands).push_back(std::move(constraint));
  }
};

struct BenchReport {
  ProgramReport program;
  double read_ms = 0;
  double compile_ms = 0;
  bool cached = false;
  Timing timing;

  double load_ms() const { return read_ms + compile_ms; }
};

ProgramReport Describe(const Program& program, int threads);
// With the ports that the session's caller sees.
ProgramReport Describe(const Plan& plan, int threads);

bool MultipliesBFloat16(const Program& program);

// A kernel in a few words.
struct Title {
  std::string operators;  // Such as "conv2d + add + relu", the chief one first.
  std::string label;      // That of the chief one, if it has any.
};
Title TitleOf(const StepSummary& summary);

// For GFLOP/s and GB/s.
inline double BillionsPerSecond(int64_t count, double ms) {
  return ms > 0 ? static_cast<double>(count) / ms / 1e6 : 0;
}

}  // namespace weldnn::cli

#endif  // WELDNN_TOOLS_CLI_REPORT_REPORT_H_
