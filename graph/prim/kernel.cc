#include "graph/prim/kernel.h"

#include <algorithm>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "graph/prim/printer.h"
#include "graph/prim/traits.h"

namespace weldnn::prim {
namespace {

std::string Indent(const std::string& lines) {
  std::string text = "  " + absl::StrReplaceAll(lines, {{"\n", "\n  "}});
  return text.substr(0, text.size() - 2);
}

}  // namespace

std::string_view Name(Form form) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"map", "reduce", "scan", "scatter", "window", "tiled", "winograd",
       "attention"});
  return kNames[static_cast<size_t>(form)];
}

Id AnchorOf(const Graph& body) {
  for (Id id = 0; id < body.size(); ++id) {
    if (IsAnchor(body[id])) return id;
  }
  return -1;
}

std::strong_ordering Compare(const Kernel& a, const Kernel& b) {
  const auto all_but_nodes = [](const Kernel& kernel) {
    const auto& [body, hoisted, schedule] = kernel;
    return std::tie(schedule, hoisted, body.outputs);
  };
  if (const auto order = all_but_nodes(a) <=> all_but_nodes(b); order != 0)
    return order;
  return std::lexicographical_compare_three_way(
      a.body.nodes.begin(), a.body.nodes.end(), b.body.nodes.begin(),
      b.body.nodes.end(),
      [](const Node& x, const Node& y) { return Compare(x, y); });
}

std::string ToString(const Kernel& kernel) {
  const auto& [form, tasks, parallel, tiling] = kernel.schedule;
  std::string text = absl::StrCat(Name(form), " tasks=", tasks);
  if (tiling.rows > 0) {
    absl::StrAppend(&text, " tile=", tiling.rows, "x", tiling.panel,
                    " band=", tiling.band_lines, " block=", tiling.block_panels,
                    tiling.part_depth > 0
                        ? absl::StrCat(" part_depth=", tiling.part_depth)
                        : "",
                    tiling.staged ? " staged" : "",
                    tiling.staged_weights ? " staged_weights" : "",
                    tiling.rows_outermost ? " rows_outermost" : "");
  }
  for (Id id : kernel.hoisted) absl::StrAppend(&text, " hoisted=%", id);
  return absl::StrCat(text, "\n", Indent(ToString(kernel.body)));
}

void CollectSymbols(const Kernel& kernel, Symbols& symbols) {
  const auto& [form, tasks, parallel, tiling] = kernel.schedule;
  CollectSymbols(kernel.body, symbols);
  CollectSymbols(Dims{tasks, parallel, tiling.band_lines, tiling.block_panels},
                 symbols);
}

std::string ToString(const FusedGraph& fused) {
  std::string text;
  for (const Region& region : fused.regions) {
    absl::StrAppend(&text, "(", absl::StrJoin(region.inputs, ", "), ") -> (",
                    absl::StrJoin(region.outputs, ", "), ") ",
                    region.loop_body
                        ? "loop\n" + Indent(ToString(*region.loop_body))
                        : ToString(region.kernel));
  }
  return text;
}

}  // namespace weldnn::prim
