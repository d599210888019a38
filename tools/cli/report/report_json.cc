#include "tools/cli/report/report_json.h"

#include <vector>

#include "absl/strings/str_format.h"
#include "tools/cli/report/json.h"

namespace weldnn::cli {
namespace {

Json ToJson(const ValueType& type) {
  Json shape = Json::array();
  for (const Dim& extent : type.shape)
    shape.push_back(extent.is_number() ? Json(extent.number())
                                       : Json(extent.ToString()));
  return {{"dataType", Name(type.data_type)}, {"shape", shape}};
}

Json ToJson(const Symbol& symbol) {
  const auto& [min, max, hint] = symbol.options;
  return {{"name", symbol.name}, {"min", min}, {"max", max}, {"hint", hint}};
}

Json ToJson(const Constraint& constraint) {
  return {{"condition", constraint.ToString()}, {"reason", constraint.reason}};
}

Json ToJson(const PortReport& port) {
  Json json = {{"name", port.name}};
  json.update(ToJson(port.type));
  return json;
}

Json ToJson(const KernelReport& kernel) {
  const StepSummary& summary = kernel.summary;
  Json json = {{"kind", summary.kind},
               {"operators", summary.operators},
               {"result", ToJson(kernel.result)},
               {"flops", summary.flops},
               {"bytes", summary.bytes},
               {"calls", kernel.calls},
               {"tasks", kernel.tasks},
               {"parallel", kernel.parallel},
               {"sources", summary.sources},
               {"unfused", Json::array()}};
  for (const auto& [op, reason] : summary.unfused)
    json["unfused"].push_back({{"operator", op}, {"reason", reason}});
  if (!summary.why_floats.empty()) json["why_floats"] = summary.why_floats;
  if (kernel.stage > 0) json["stage"] = kernel.stage;
  if (kernel.ms) {
    json["ms"] = *kernel.ms;
    json["gflops"] = BillionsPerSecond(summary.flops, *kernel.ms);
    json["gbps"] = BillionsPerSecond(summary.bytes, *kernel.ms);
  }
  if (kernel.floor) {
    json["least_ms"] = kernel.floor->ms;
    json["limit"] = kernel.floor->limit;
  }
  return json;
}

Json ToJson(const MachineLimits& limits) {
  Json json = {{"cpu", limits.cpu},
               {"threads", limits.threads},
               {"busy", limits.was_busy},
               {"gops", limits.gops},
               {"reads", Json::array()}};
  for (const auto& [bytes, reading] : limits.reading) {
    json["reads"].push_back(
        {{"bytes", bytes}, {"level", reading.level}, {"gbps", reading.gbps}});
  }
  return json;
}

template <typename T>
Json ToJson(const std::vector<T>& items) {
  Json json = Json::array();
  for (const T& item : items) json.push_back(ToJson(item));
  return json;
}

Json Totals(const ProgramReport& report) {
  return {{"target", report.target},
          {"threads", report.threads},
          {"flops", report.flops},
          {"workspace_bytes", report.workspace_bytes},
          {"live_bytes", report.live_bytes},
          {"constant_bytes", report.constant_bytes},
          {"code_bytes", report.code_bytes}};
}

Json Contents(const ProgramReport& report) {
  return {
      {"inputs", ToJson(report.inputs)}, {"outputs", ToJson(report.outputs)},
      {"sizes", ToJson(report.symbols)}, {"demands", ToJson(report.demands)},
      {"guards", ToJson(report.guards)}, {"kernels", ToJson(report.kernels)}};
}

void Print(const Json& json) { absl::PrintF("%s\n", ToText(json)); }

}  // namespace

void PrintJson(const ProgramReport& report) {
  Json json = Totals(report);
  json["targets"] = report.targets;
  if (!report.precision.empty()) json["precision"] = report.precision;
  if (report.timing) json["median_ms"] = report.timing->median_ms;
  if (report.limits) json["limits"] = ToJson(*report.limits);
  if (!report.untimed.empty()) json["untimed"] = report.untimed;
  json.update(Contents(report));
  json["other_programs"] = Json::array();
  for (const ProgramReport& other : report.others)
    json["other_programs"].push_back(Contents(other));
  Print(json);
}

void PrintJson(const BenchReport& report) {
  const Timing& timing = report.timing;
  Json json = {
      {"median_ms", timing.median_ms},
      {"min_ms", timing.min_ms},
      {"mean_ms", timing.mean_ms},
      {"p90_ms", timing.p90_ms},
      {"max_ms", timing.max_ms},
      {"runs", timing.runs},
      {"gflops", BillionsPerSecond(report.program.flops, timing.median_ms)},
      {"load_ms", report.load_ms()},
      {"read_ms", report.read_ms},
      {"compile_ms", report.compile_ms},
      {"cached", report.cached}};
  json.update(Totals(report.program));
  if (report.program.timing) json["kernels"] = ToJson(report.program.kernels);
  Print(json);
}

void PrintJson(const MachineLimits& limits) { Print(ToJson(limits)); }

}  // namespace weldnn::cli
