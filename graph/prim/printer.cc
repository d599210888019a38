#include "graph/prim/printer.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace weldnn::prim {
namespace {

using absl::StrCat;

template <typename T>
std::string List(const std::vector<T>& values) {
  return StrCat("[", absl::StrJoin(values, ","), "]");
}

std::string Names(const std::vector<Id>& ids) {
  return absl::StrJoin(ids, ", ", [](std::string* out, Id id) {
    absl::StrAppend(out, "%", id);
  });
}

// ",name=value", unless the value is the usual one.
std::string Option(std::string_view name, int64_t value, int64_t usual) {
  return value == usual ? "" : StrCat(",", name, "=", value);
}

std::string Text(const WindowAxis& axis) {
  const auto phase = [](std::string* out, const WindowAxis::Phase& phase) {
    absl::StrAppend(out, phase.taps, "@", phase.first);
  };
  return StrCat("(", absl::StrJoin(axis.phases, "|", phase),
                Option("stride", axis.stride, 1),
                Option("dilation", axis.dilation, 1), ")");
}

std::string Text(const View& view) {
  const auto axis = [](std::string* out, const View::Axis& axis) {
    absl::StrAppend(out,
                    axis.source == View::kBroadcast ? "_" : StrCat(axis.source),
                    axis.step == 1 ? "" : StrCat("*", axis.step));
  };
  const bool shifted = view.origin != Dims(view.origin.size());
  return StrCat("view<", absl::StrJoin(view.axes, ",", axis),
                shifted ? " from " + List(view.origin) : "",
                view.conforms ? " conforms" : "", ">");
}

std::string Text(const Pad& pad) {
  const std::array<std::string, 3> fill = {pad.value.ToString(), "edge",
                                           "reflection"};
  return StrCat("pad<", List(pad.before), ",", fill[static_cast<int>(pad.mode)],
                ">");
}

std::string Text(const Conv& p) {
  return StrCat("conv<", Text(p.window[0]), Text(p.window[1]),
                Option("groups", p.groups, 1), Option("panel", p.panel, 0),
                Option("winograd", p.winograd, 0), ">");
}

std::string Text(const Pool& p) {
  return StrCat("pool<", Name(p.combine), ",", Text(p.window[0]),
                Text(p.window[1]), ">");
}

std::string Text(const MatMul& p) {
  if (p.panel == 0) return "matmul";
  return StrCat("matmul<panel=", p.panel, Option("block", p.blocks.length, 0),
                Option("bits", p.blocks.bits, 0), ">");
}

std::string Text(const Fields& p) {
  return StrCat("fields<", p.axis, Option("bits", p.bits, 4),
                Option("ways", p.ways, 1), ">");
}

std::string Text(const Input& p) { return StrCat("input<", p.index, ">"); }
std::string Text(const Constant& /*p*/) { return "constant"; }
std::string Text(const Splat& p) {
  return StrCat("splat<", p.value.ToString(), ">");
}
std::string Text(const Size& p) { return StrCat("size<", p.value, ">"); }
std::string Text(const Iota& p) { return StrCat("iota<", p.axis, ">"); }
std::string Text(const Elementwise& p) { return std::string(Name(p.opcode)); }
std::string Text(const Reshape& /*p*/) { return "reshape"; }
std::string Text(const Concat& p) { return StrCat("concat<", p.axis, ">"); }
std::string Text(const FromFields& p) { return "from_" + Text(Fields(p)); }
std::string Text(const ToFields& p) { return "to_" + Text(Fields(p)); }
std::string Text(const Scores& /*p*/) { return "scores"; }
std::string Text(const Softmax& /*p*/) { return "softmax"; }
std::string Text(const Attention& p) {
  if (p.parts > 0) return StrCat("attention<parts=", p.parts, ">");
  return p.zeroes_nan_rows ? "attention<zeroes_nan_rows>" : "attention";
}
std::string Text(const Gather& p) { return StrCat("gather<", p.axis, ">"); }
std::string Text(const Scatter& p) { return StrCat("scatter<", p.axis, ">"); }
std::string Text(const Reduce& p) {
  return StrCat("reduce<", Name(p.combine), ",", List(p.axes), ">");
}
std::string Text(const Scan& p) { return StrCat("scan<", p.axis, ">"); }
std::string Text(const Loop& p) {
  return StrCat("loop<sequences=", p.sequences, ">");
}

}  // namespace

std::string ToString(const Node& node) {
  return StrCat(
      std::visit([](const auto& primitive) { return Text(primitive); },
                 node.primitive),
      node.operands.empty() ? "" : StrCat("(", Names(node.operands), ")"),
      " : ", node.type);
}

std::string ToString(const Graph& graph) {
  std::string text;
  for (Id id = 0; id < graph.size(); ++id) {
    absl::StrAppend(&text, "%", id, " = ", ToString(graph[id]), "\n");
  }
  return StrCat(text, "return ", Names(graph.outputs), "\n");
}

}  // namespace weldnn::prim
