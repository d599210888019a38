// What `inspect` and `bench` find out, and its two forms: text and JSON.

#ifndef WELDNN_TOOLS_CLI_REPORT_H_
#define WELDNN_TOOLS_CLI_REPORT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/program.h"
#include "tools/cli/print.h"
#include "tools/cli/timing.h"

namespace weldnn::cli {

struct KernelReport {
  StepSummary summary;  // With the flops and bytes of all its calls in a run.
  int64_t calls = 1;
  int64_t tasks = 1;
  bool parallel = false;
  std::optional<double> ms;
};

struct ProgramReport {
  std::string target;
  std::vector<std::string> targets;  // All that a .weld file holds.
  int threads = 1;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<KernelReport> kernels;
  int64_t flops = 0;
  int64_t workspace_bytes = 0;
  int64_t live_bytes = 0;  // With the threads' scratch.
  int64_t code_bytes = 0;
  int64_t constant_bytes = 0;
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

// For GFLOP/s and GB/s.
inline double BillionsPerSecond(int64_t count, double ms) {
  return ms > 0 ? static_cast<double>(count) / ms / 1e6 : 0;
}

// The totals, each as a name and a value.
std::vector<Row> SummaryRows(const ProgramReport& report);

void PrintKernels(const ProgramReport& report);
void PrintText(const ProgramReport& report);
void PrintText(const BenchReport& report);
void PrintJson(const ProgramReport& report);
void PrintJson(const BenchReport& report);

}  // namespace weldnn::cli

#endif  // WELDNN_TOOLS_CLI_REPORT_H_
