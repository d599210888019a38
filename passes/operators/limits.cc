#include "passes/operators/limits.h"

#include <algorithm>
#include <numeric>

#include "base/arithmetic.h"
#include "base/dim.h"
#include "base/status.h"
#include "graph/prim/windows.h"
#include "ops/validate.h"

namespace weldnn::passes {
namespace {

// An entry takes up to 16 bytes. This is ten minutes of sound, resampled.
constexpr int64_t kMaxTableEntries = 1 << 25;
// A transposed conv has one for each step of its stride. Vocoders have up to
// some 2,000.
constexpr int64_t kMaxPhases = 1 << 14;
// Within this, no arithmetic on sizes overflows.
constexpr int64_t kMaxElements = int64_t{1} << 38;

// At most. `side` is 0 for the height and 1 for the width. Each call computes
// what an open axis needs.
absl::StatusOr<int64_t> TableEntries(const Graph& graph, const Node& node,
                                     size_t side) {
  const Attributes& options = node.attributes;
  const auto extent = [&](ValueId id, std::string_view layout) {
    return graph.values[id].type.shape[options.String(layout).find("hw"[side])];
  };
  if (node.op == Op::kResample2d) {
    const int64_t axis = options.Ints("axes")[side];
    const Dims extents = {graph.values[node.operands[0]].type.shape[axis],
                          graph.values[node.results[0]].type.shape[axis]};
    if (!extents.is_fixed()) return 0;
    const int64_t from = extents[0].number();
    const int64_t to = extents[1].number();
    const bool is_whole = from % to == 0 || to % from == 0;
    return from == to || (is_whole && options.String("mode") != "linear") ? 0
                                                                          : to;
  }
  if (node.op == Op::kAveragePool2d) {
    const Dims padding = options.Sizes("padding");
    const bool overhangs = padding[2 * side] + padding[2 * side + 1] != 0 ||
                           options.String("outputShapeRounding") == "ceil";
    const Dim positions = extent(node.results[0], "layout");
    return overhangs && positions.is_number() ? positions.number() : 0;
  }
  if (node.op != Op::kConvTranspose2d) return 0;
  const int64_t stride = options.Ints("strides")[side];
  Dim outputs = extent(node.results[0], "inputLayout");
  if (const Dim crop = options.Sizes("padding")[2 * side]; !crop.is_number())
    outputs += crop;
  const int64_t phases = std::min(stride, UpperBound(outputs));
  if (phases > kMaxPhases)
    return Invalid("its stride is ", stride, ", past the limit of ",
                   kMaxPhases);
  const int64_t phases_with_taps =
      stride / std::gcd(stride, options.Ints("dilations")[side]);
  return phases * CeilDiv(extent(node.operands[1], "filterLayout").number(),
                          phases_with_taps);
}

// A conv's input, with all that its windows reach beyond it.
Shape Padded(Shape input, const prim::Conv& conv, const Shape& result) {
  for (int axis = 1; axis <= 2; ++axis) {
    const prim::WindowAxis& window = conv.window[axis - 1];
    const int64_t windows = CeilDiv(result[axis], window.phase_count());
    input[axis] =
        std::max(input[axis], window.first() + (windows - 1) * window.stride +
                                  window.reach()) -
        std::min<int64_t>(window.first(), 0);
  }
  return input;
}

bool IsTooLarge(const Shape& shape) {
  Checked elements = 1;
  for (const int64_t extent : shape) elements = elements * extent;
  return elements.value().value_or(INT64_MAX) > kMaxElements;
}

absl::Status TooLarge(const Node& node, const Shape& shape) {
  return At(Describe(node.op, node.label),
            Invalid("with its padding or windows it works on ", ToString(shape),
                    ", past the limit of ", kMaxElements, " elements"));
}

// A local response norm's operand, with an axis for the taps of its window.
Shape WithTaps(const Graph& graph, const Node& node) {
  Shape shape = Hint(graph.values[node.operands[0]].type.shape);
  const int64_t extent = node.attributes.String("region") == "across"
                             ? shape[node.attributes.Int("axis")]
                             : std::ranges::max(shape);
  shape.push_back(std::min(node.attributes.Int("size"), 2 * extent - 1));
  return shape;
}

}  // namespace

absl::Status CheckOperators(const Graph& graph) {
  int64_t entries = 0;
  const auto count = [&](const Node& node, size_t side) -> absl::Status {
    WELDNN_ASSIGN_OR_RETURN(const int64_t more,
                            TableEntries(graph, node, side));
    entries += more;
    if (entries <= kMaxTableEntries) return absl::OkStatus();
    return Invalid("it takes the graph's tables of positions to ", entries,
                   " entries, past the limit of ", kMaxTableEntries);
  };
  for (const Node& node : graph.nodes) {
    if (node.attributes.Has("region") && IsTooLarge(WithTaps(graph, node)))
      return TooLarge(node, WithTaps(graph, node));
    for (const size_t side : {0, 1}) {
      if (const absl::Status status = count(node, side); !status.ok())
        return At(Describe(node.op, node.label), status);
    }
  }
  return absl::OkStatus();
}

absl::Status CheckPadding(const prim::Graph& decomposed, const Graph& source) {
  for (const prim::Node& node : decomposed.nodes) {
    if (!node.Is<prim::Conv>() || IsChannelwise(decomposed, node)) continue;
    const Shape padded = Padded(Hint(decomposed[node.operands[0]].shape()),
                                *node.As<prim::Conv>(), Hint(node.shape()));
    if (IsTooLarge(padded)) return TooLarge(source.nodes[node.origin], padded);
  }
  return absl::OkStatus();
}

}  // namespace weldnn::passes
