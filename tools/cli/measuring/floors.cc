#include "tools/cli/measuring/floors.h"

#include <algorithm>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/match.h"
#include "base/status.h"

namespace weldnn::cli {
namespace {

// Bytes that a kernel takes in a run, and the size of all that passes through
// the caches from one use of them to the next.
struct Reads {
  double bytes;
  int64_t working_set;
};

struct Traffic {
  Reads all;    // At best, the step before has left them in a cache.
  Reads first;  // Nothing has touched these since the last run or trip.
};

int64_t FirstBytes(const KernelReport& kernel) {
  return kernel.first_weight_bytes + kernel.first_input_bytes;
}

// Kernels that follow each other, and are called equally often, are a loop.
std::vector<Traffic> TrafficOf(const std::vector<KernelReport>& kernels) {
  const auto sum = [](auto begin, auto end) {
    int64_t bytes = 0;
    for (; begin != end; ++begin)
      bytes = std::min(bytes + FirstBytes(*begin), MachineLimits::kMostBytes);
    return bytes;
  };
  const int64_t whole_run = sum(kernels.begin(), kernels.end());
  std::vector<Traffic> traffic;
  for (auto kernel = kernels.begin(); kernel != kernels.end();) {
    const int64_t calls = kernel->calls;
    const auto end =
        std::find_if(kernel, kernels.end(),
                     [&](const auto& other) { return other.calls != calls; });
    const int64_t cycle = calls > 1 ? sum(kernel, end) : whole_run;
    for (; kernel != end; ++kernel) {
      const int64_t bytes = kernel->summary.bytes;
      traffic.push_back(
          {{static_cast<double>(bytes), bytes / std::max<int64_t>(calls, 1)},
           {static_cast<double>(FirstBytes(*kernel)) * calls, cycle}});
    }
  }
  return traffic;
}

// Its key in MachineLimits::gops.
std::string FactorsOf(std::string_view kind) {
  if (kind.ends_with("-bfloat16")) return "bfloat16";
  if (absl::StrContains(kind, "-int16")) return "int16";
  if (!absl::StrContains(kind, "int8")) return "float32";
  return kind.ends_with("-4bit") || kind.ends_with("-2bit") ? "int4" : "int8";
}

std::optional<Floor> FloorOf(const StepSummary& summary, const Traffic& traffic,
                             const MachineLimits& limits) {
  const double gain =
      summary.kind.starts_with("winograd") ? summary.winograd_gain : 1;
  const auto peak = limits.gops.find(FactorsOf(summary.kind));
  if (summary.kind == kRoutine || !(gain >= 1) || peak == limits.gops.end())
    return std::nullopt;
  Floor floor = {summary.flops / gain / peak->second / 1e6, peak->first};
  for (const auto& [bytes, working_set] : {traffic.all, traffic.first}) {
    const auto& [level, gbps] = limits.ReadingOf(working_set);
    if (const double ms = bytes / gbps / 1e6; ms >= floor.ms)
      floor = {ms, level};
  }
  return floor;
}

}  // namespace

absl::Status AddFloors(ProgramReport& report) {
  const std::vector<Traffic> traffic = TrafficOf(report.kernels);
  std::set<int64_t> sizes;
  for (const auto& [all, first] : traffic)
    sizes.insert({all.working_set, first.working_set});
  WELDNN_ASSIGN_OR_RETURN(report.limits, MeasureLimits(report.threads, sizes));
  for (size_t i = 0; i < traffic.size(); ++i) {
    KernelReport& kernel = report.kernels[i];
    kernel.floor = FloorOf(kernel.summary, traffic[i], *report.limits);
    // It has left out keys that a mask hides, and how many is not known.
    if (kernel.summary.kind.starts_with("attention") && kernel.floor &&
        kernel.floor->ms > kernel.ms)
      kernel.floor.reset();
  }
  return absl::OkStatus();
}

}  // namespace weldnn::cli
