#include "graph/prim/verify.h"

#include <algorithm>
#include <functional>
#include <string_view>
#include <variant>

#include "base/arithmetic.h"
#include "base/dim.h"
#include "base/element.h"
#include "base/status.h"
#include "graph/prim/contraction.h"
#include "graph/prim/printer.h"
#include "graph/prim/traits.h"

namespace weldnn::prim {
namespace {

using enum DataType;

// What is wrong, or nothing.
using Fault = std::string_view;

constexpr Fault kBadAxis = "an axis is out of range";
constexpr Fault kBadShape = "the shapes do not agree";
constexpr Fault kBadType = "the data types do not agree";

bool IsIndex(DataType type) { return type == kInt32 || type == kInt64; }

// What a model demands of its sizes is not known here, so an inequality is at
// fault only if it fails at every size.
bool IsBelow(const Dim& a, const Dim& b) { return IsAtMost(a + 1, b); }

Dims With(Dims shape, int axis, const Dim& extent) {
  shape[axis] = extent;
  return shape;
}

// A rule for each primitive. The node's operands exist, and are as many as the
// traits say.
class Rules {
 public:
  Rules(const Graph& graph, const Node& node)
      : graph_(graph), node_(node), type_(node.type) {}

  Fault operator()(const Input& input) const {
    return input.index < 0 ? "its index is negative" : "";
  }

  Fault operator()(const Constant& constant) const {
    return type_.byte_size() != constant.data.size()
               ? "its data has another size"
               : "";
  }

  Fault operator()(const Splat& /*splat*/) const { return ""; }

  Fault operator()(const Size& /*size*/) const {
    return IsIndex(type_.data_type) ? "" : kBadType;
  }
  Fault operator()(const Iota& iota) const {
    if (!IsAxis(iota.axis)) return kBadAxis;
    return IsIndex(type_.data_type) ? "" : kBadType;
  }

  Fault operator()(const Elementwise& elementwise) const {
    const OpcodeTraits traits = TraitsOf(elementwise.opcode);
    if (count() != traits.operands) return "it has a wrong number of operands";
    for (int i = 0; i < count(); ++i) {
      if (operand(i).shape != type_.shape) return kBadShape;
    }
    return Fits(traits.typing) ? "" : kBadType;
  }

  Fault operator()(const View& view) const {
    const Dims& from = operand(0).shape;
    if (view.axes.size() != type_.shape.size() ||
        view.origin.size() != from.size())
      return kBadShape;
    Dims last = view.origin;
    for (int axis = 0; axis < type_.rank(); ++axis) {
      const auto [source, step] = view.axes[axis];
      if (source == View::kBroadcast) continue;
      if (source < 0 || source >= std::ssize(from)) return kBadAxis;
      if (std::ranges::count(view.axes, source, &View::Axis::source) > 1)
        return "two axes have one source";
      last[source] += step * (type_.shape[axis] - 1);
    }
    for (size_t axis = 0; axis < from.size(); ++axis) {
      for (const Dim& end : {view.origin[axis], last[axis]}) {
        if (IsBelow(end, 0) || IsAtLeast(end, from[axis]))
          return "it reaches outside its operand";
      }
    }
    return KeepsType();
  }

  Fault operator()(const Reshape& /*reshape*/) const {
    const Dim from = operand(0).element_count();
    const Dim to = type_.element_count();
    return IsBelow(from, to) || IsBelow(to, from) ? kBadShape : KeepsType();
  }

  Fault operator()(const Pad& pad) const {
    const Dims& from = operand(0).shape;
    if (from.size() != type_.shape.size() || from.size() != pad.before.size())
      return kBadShape;
    for (size_t axis = 0; axis < from.size(); ++axis) {
      const Dim after = type_.shape[axis] - from[axis] - pad.before[axis];
      for (const Dim& side : {pad.before[axis], after}) {
        if (IsBelow(side, 0)) return kBadShape;
        if (pad.mode == Pad::Mode::kReflection && IsAtLeast(side, from[axis]))
          return "it reflects more than there is";
      }
    }
    return KeepsType();
  }

  Fault operator()(const Concat& concat) const {
    if (!IsAxis(concat.axis)) return kBadAxis;
    Dim extent = 0;
    for (int i = 0; i < count(); ++i) {
      if (!DiffersOnlyAlong(operand(i).shape, concat.axis)) return kBadShape;
      extent += operand(i).shape[concat.axis];
    }
    return extent != type_.shape[concat.axis] ? kBadShape : KeepsType();
  }

  Fault operator()(const FromFields& from) const {
    return from.ways > 1 ? "it has several ways"
                         : Packs(from, type_, operand(0));
  }
  Fault operator()(const ToFields& to) const {
    return Packs(to, operand(0), type_);
  }

  Fault operator()(const Gather& gather) const {
    return Indexes(gather.axis, operand(0), type_);
  }

  Fault operator()(const Scatter& scatter) const {
    return operand(0) != type_ ? kBadShape
                               : Indexes(scatter.axis, type_, operand(2));
  }

  Fault operator()(const Reduce& reduce) const {
    using enum Opcode;
    if (std::ranges::count(std::array{kAdd, kMul, kMax, kMin},
                           reduce.combine) == 0)
      return "it cannot combine so";
    if (reduce.axes.empty() ||
        std::ranges::adjacent_find(reduce.axes, std::greater_equal()) !=
            reduce.axes.end())
      return "its axes do not ascend";
    Dims shape = operand(0).shape;
    if (reduce.axes.front() < 0 || reduce.axes.back() >= std::ssize(shape))
      return kBadAxis;
    for (int axis : reduce.axes) shape[axis] = 1;
    return shape != type_.shape ? kBadShape : Computes();
  }

  Fault operator()(const Scan& scan) const {
    if (!IsAxis(scan.axis)) return kBadAxis;
    return operand(0).shape != type_.shape ? kBadShape : Computes();
  }

  Fault operator()(const Pool& pool) const {
    if (pool.combine != Opcode::kAdd && pool.combine != Opcode::kMax)
      return "it cannot combine so";
    if (const Fault fault = Slides(pool.window); !fault.empty()) return fault;
    return operand(0).shape[3] != type_.shape[3] ? kBadShape : Computes();
  }

  Fault operator()(const Conv& conv) const {
    if (const Fault fault = Slides(conv.window); !fault.empty()) return fault;
    if (!operand(0).shape[3].is_number() || !type_.shape[3].is_number())
      return "its channels are open";
    const int64_t inputs = operand(0).shape[3].number();
    const int64_t outputs = type_.shape[3].number();
    if (conv.groups < 1 || inputs % conv.groups != 0 ||
        outputs % conv.groups != 0)
      return "its groups do not divide its channels";
    const auto taps = [&](const WindowAxis& axis) {
      if (conv.winograd > 0 && axis.max_taps() > 1)
        return int64_t{conv.winograd} + 2;
      return axis.phase_count() * axis.max_taps();
    };
    Dims filter = {taps(conv.window[0]), taps(conv.window[1]),
                   inputs / conv.groups, outputs};
    if (conv.panel > 0) {
      if (inputs / conv.groups % per_word() != 0) return kBadShape;
      filter[2] = inputs / conv.groups / per_word();
      filter.back() = conv.panel * per_word();
      filter.insert(filter.begin(),
                    conv.groups * CeilDiv(outputs / conv.groups, conv.panel));
    }
    return operand(1).shape != filter ? kBadShape : SumsProducts();
  }

  Fault operator()(const MatMul& matmul) const {
    const bool has_blocks = matmul.blocks.length > 0;
    if (count() != (has_blocks ? MatMul::kOperands : 2))
      return "it has a wrong number of operands";
    return has_blocks ? MultipliesBlocks(matmul) : Multiplies(matmul.panel);
  }
  Fault operator()(const Scores& /*scores*/) const { return Multiplies(0); }
  Fault operator()(const Attention& attention) const {
    if (attention.parts == 0) return Multiplies(0);
    if (operand(1).rank() == 0) return kBadShape;
    const Dim& columns = operand(1).shape.back();
    return type_.rank() > 0 &&
                   type_.shape.back() ==
                       attention.parts * (columns + Attention::kTotals)
               ? Multiplies(0, columns)
               : kBadShape;
  }

  Fault operator()(const Softmax& /*softmax*/) const {
    return operand(0).shape != type_.shape ? kBadShape : ComputesFloats();
  }

  // Its body has been verified.
  Fault operator()(const Loop& loop) const {
    const Graph& body = *loop.body;
    if (loop.sequences < 0 || loop.sequences >= count() ||
        body.outputs.size() != 1)
      return "it has a wrong number of operands or states";
    const auto stacked = [](ValueType type, const Dim& entries) {
      type.shape.insert(type.shape.begin(), entries);
      return type;
    };
    if (type_.rank() == 0 || stacked(operand(0), type_.shape[0]) != type_ ||
        body[body.outputs[0]].type != operand(0))
      return "its states differ in type";
    for (const Node& node : body.nodes) {
      if (!node.Is<Input>()) continue;
      const int i = node.As<Input>()->index;
      const bool is_entry = i > 0 && i <= loop.sequences;
      if (i >= count() ||
          operand(i) !=
              (is_entry ? stacked(node.type, type_.shape[0] - 1) : node.type))
        return "its body takes other inputs";
    }
    return "";
  }

 private:
  int count() const { return static_cast<int>(node_.operands.size()); }
  const ValueType& operand(int i) const {
    return graph_[node_.operands[i]].type;
  }
  bool IsAxis(int axis) const { return axis >= 0 && axis < type_.rank(); }

  bool DiffersOnlyAlong(const Dims& shape, int axis) const {
    return shape.size() == type_.shape.size() &&
           With(shape, axis, type_.shape[axis]) == type_.shape;
  }

  bool OperandsAre(DataType type, int first = 0) const {
    for (int i = first; i < count(); ++i) {
      if (operand(i).data_type != type) return false;
    }
    return true;
  }

  bool Fits(Typing typing) const {
    const DataType result = type_.data_type;
    const DataType first = operand(0).data_type;
    switch (typing) {
      case Typing::kMoves:
        return OperandsAre(result);
      case Typing::kNumeric:
        return OperandsAre(result) && !IsHalf(result);
      case Typing::kInteger:
        return OperandsAre(result) && !IsFloat(result);
      case Typing::kReal:
        return OperandsAre(result) && IsFloat(result) && !IsHalf(result);
      case Typing::kComparison:
        return OperandsAre(first) && !IsHalf(first) && result == kUint8;
      case Typing::kSelection:
        return first == kUint8 && OperandsAre(result, 1);
      case Typing::kConversion:
        break;
    }
    return (!IsHalf(first) || result == kFloat32) &&
           (!IsHalf(result) || first == kFloat32 || first == kFloat64);
  }

  Fault KeepsType() const { return Fits(Typing::kMoves) ? "" : kBadType; }
  Fault Computes() const { return Fits(Typing::kNumeric) ? "" : kBadType; }
  Fault ComputesFloats() const {
    return Fits(Typing::kMoves) && type_.data_type == kFloat32 ? "" : kBadType;
  }

  Fault SumsProducts() const {
    if (type_.data_type == kFloat32 && OperandsAre(kBFloat16)) return "";
    if (type_.data_type != kInt32) return ComputesFloats();
    const bool has_bytes =
        BitWidth(operand(0).data_type) == 8 && operand(1).data_type == kInt8;
    return has_bytes || OperandsAre(kInt16) ? "" : kBadType;
  }
  int64_t per_word() const {
    return std::max<int64_t>(PerWord(operand(0).data_type), 1);
  }

  Fault Packs(const Fields& fields, const ValueType& numbers,
              const ValueType& words) const {
    const int axis = fields.axis;
    if (!IsAxis(axis)) return kBadAxis;
    if (BitWidth(numbers.data_type) != 8 ||
        (words.data_type != kUint8 && words.data_type != kUint32))
      return kBadType;
    const int per_word = fields.count(words.data_type);
    const bool agree =
        words.rank() == numbers.rank() &&
        numbers.shape == With(words.shape, axis, words.shape[axis] * per_word);
    return agree ? "" : kBadShape;
  }

  // `elements` are read from `data`, or written to it, by the second operand.
  Fault Indexes(int axis, const ValueType& data,
                const ValueType& elements) const {
    if (!IsAxis(axis)) return kBadAxis;
    if (!IsIndex(operand(1).data_type) || data.data_type != elements.data_type)
      return kBadType;
    const bool agree =
        operand(1).shape == elements.shape && data.rank() == elements.rank() &&
        std::ranges::equal(With(elements.shape, axis, 1), data.shape,
                           [](const Dim& own, const Dim& extent) {
                             return !IsBelow(extent, own);
                           });
    return agree ? "" : kBadShape;
  }

  Fault Slides(const std::array<WindowAxis, 2>& window) const {
    for (const WindowAxis& axis : window) {
      if (axis.phases.empty() || axis.stride < 1 || axis.dilation < 1)
        return "a window does not slide forward";
    }
    const bool agree = type_.rank() == 4 && operand(0).rank() == 4 &&
                       operand(0).shape[0] == type_.shape[0];
    return agree ? "" : kBadShape;
  }

  Fault Multiplies(int64_t panel, const std::optional<Dim>& width = {}) const {
    const int last = type_.rank() - 1;
    if (last < 1 || !DiffersOnlyAlong(operand(0).shape, last)) return kBadShape;
    const Dim& depth = operand(0).shape[last];
    const Dim columns = width.value_or(type_.shape[last]);
    const Dims matrix =
        panel > 0 ? Dims{CeilDiv(columns, panel), FloorDiv(depth, per_word()),
                         panel * per_word()}
                  : Dims{depth, columns};
    Dims batch(type_.shape.begin(), type_.shape.end() - 2);
    batch.insert(batch.end(), matrix.begin(), matrix.end());
    const Dims& given = operand(1).shape;
    return given != matrix && given != batch ? kBadShape : SumsProducts();
  }

  Fault MultipliesBlocks(const MatMul& matmul) const {
    if (type_.rank() != 2 || !DiffersOnlyAlong(operand(0).shape, 1) ||
        matmul.panel < 1)
      return kBadShape;
    const auto [length, bits, weights] = matmul.blocks;
    const Dim& depth = operand(0).shape[1];
    const Dim panels = CeilDiv(type_.shape[1], matmul.panel);
    const ValueType packed = {kFloat32, {panels, depth, matmul.panel}};
    const bool agree =
        Mod(depth, length) == 0 && length * bits % 32 == 0 &&
        operand(MatMul::kWords) ==
            ValueType{kUint32,
                      {panels, FloorDiv(depth * bits, 32), matmul.panel}} &&
        operand(MatMul::kZeros) == packed &&
        operand(MatMul::kScales) == packed &&
        operand(MatMul::kRowScales).shape == operand(0).shape &&
        operand(MatMul::kRowSums).shape ==
            Dims{type_.shape[0], FloorDiv(depth, length)};
    if (!agree) return kBadShape;
    return type_.data_type == kFloat32 && OperandsAre(kFloat32, MatMul::kZeros)
               ? ""
               : kBadType;
  }

  const Graph& graph_;
  const Node& node_;
  const ValueType& type_;
};

Fault FaultOf(const Graph& graph, Id id) {
  const Node& node = graph[id];
  if (std::ranges::any_of(node.operands,
                          [&](Id x) { return x < 0 || x >= id; }))
    return "an operand does not come before it";
  const int wanted = TraitsOf(node).operands;
  if (wanted != kAnyOperands && wanted != std::ssize(node.operands))
    return "it has a wrong number of operands";
  if (BitWidth(node.type.data_type) == 4) return "it has a 4-bit type";
  if (std::ranges::any_of(node.shape(),
                          [](const Dim& n) { return IsBelow(n, 1); }))
    return "it has no elements";
  return std::visit(Rules(graph, node), node.primitive);
}

}  // namespace

absl::Status Verify(const Graph& graph) {
  for (Id id = 0; id < graph.size(); ++id) {
    if (const auto* loop = graph[id].As<Loop>())
      WELDNN_RETURN_IF_ERROR(At("a loop's body", Verify(*loop->body)));
    if (const Fault fault = FaultOf(graph, id); !fault.empty())
      return Invalid("%", id, " = ", ToString(graph[id]), ": ", fault);
  }
  for (Id id : graph.outputs) {
    if (id < 0 || id >= graph.size())
      return Invalid("the output %", id, " does not exist");
  }
  return absl::OkStatus();
}

}  // namespace weldnn::prim
