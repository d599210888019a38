// What `inspect` and `bench` find out, and its two forms: text and JSON.

#ifndef WELDNN_TOOLS_CLI_REPORT_H_
#define WELDNN_TOOLS_CLI_REPORT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/constraint.h"
#include "base/value_type.h"
#include "runtime/program.h"
#include "tools/cli/print.h"
#include "tools/cli/timing.h"

namespace weldnn::cli {

struct PortReport {
  std::string name;
  ValueType type;
};

// With open sizes, all figures are those at the hints.
struct KernelReport {
  StepSummary summary;  // With the flops and bytes of all its calls in a run.
  ValueType result;
  int64_t calls = 1;
  int64_t tasks = 1;
  bool parallel = false;
  std::optional<double> ms;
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
  int64_t flops = 0;
  int64_t workspace_bytes = 0;
  int64_t live_bytes = 0;  // With the threads' scratch.
  int64_t code_bytes = 0;
  int64_t constant_bytes = 0;
  // Of a .weld file, for the calls that this one does not serve.
  std::vector<ProgramReport> others;
};

struct BenchReport {
  ProgramReport program;
  bool profiled = false;  // Then each kernel has its time.
  double read_ms = 0;
  double compile_ms = 0;
  bool cached = false;
  Timing timing;

  double load_ms() const { return read_ms + compile_ms; }
};

ProgramReport Describe(const Program& program, int threads);

bool MultipliesBFloat16(const Program& program);

// For GFLOP/s and GB/s.
inline double BillionsPerSecond(int64_t count, double ms) {
  return ms > 0 ? static_cast<double>(count) / ms / 1e6 : 0;
}

// The totals, each as a name and a value.
std::vector<Row> SummaryRows(const ProgramReport& report);

// The open sizes, what must hold of them, and the other programs, likewise.
std::vector<Row> SizeRows(const ProgramReport& report);

void PrintKernels(const ProgramReport& report);
void PrintText(const ProgramReport& report);
void PrintText(const BenchReport& report);
void PrintJson(const ProgramReport& report);
void PrintJson(const BenchReport& report);

}  // namespace weldnn::cli

#endif  // WELDNN_TOOLS_CLI_REPORT_H_
