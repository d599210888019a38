#include "tests/passes/decompose/interpreter.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <memory>
#include <numbers>
#include <utility>
#include <variant>

#include "base/element.h"
#include "graph/prim/verify.h"
#include "gtest/gtest.h"
#include "ops/reference/arithmetic.h"
#include "ops/reference/elements.h"
#include "passes/decompose/decompose.h"

namespace weldnn {
namespace {

using prim::Opcode;
using reference::Arithmetic;
using reference::Element;
using reference::ForEachIndex;
using reference::Index;
using reference::Offset;

// No opcode: a·b + c, rounded once.
constexpr auto kMulAdd = static_cast<Opcode>(UINT8_MAX);

Number Compute(Opcode opcode, DataType type, Number a, Number b = 0,
               Number c = 0) {
  using enum Opcode;
  const Arithmetic math(type);
  const auto x = a.As<double>();
  if (opcode == kMulAdd)
    return std::fma(a.As<float>(), b.As<float>(), c.As<float>());
  switch (opcode) {
    case kCopy:
    case kCast:
      return a;
    case kAdd:
      return math.Add(a, b);
    case kSub:
      return math.Sub(a, b);
    case kMul:
      return math.Mul(a, b);
    case kDiv:
      return math.Div(a, b);
    case kMax:
      return math.Max(a, b);
    case kMin:
      return math.Min(a, b);
    case kPow:
      return math.Pow(a, b);
    case kNeg:
      return math.Neg(a);
    case kAbs:
      return math.Abs(a);
    case kEqual:
      return math.Equal(a, b);
    case kNotEqual:
      return !math.Equal(a, b);
    case kLess:
      return math.Less(a, b);
    case kLessEqual:
      return math.Less(a, b) || math.Equal(a, b);
    case kSelect:
      return a.As<bool>() ? b : c;
    case kAnd:
      return a.As<uint64_t>() & b.As<uint64_t>();
    case kOr:
      return a.As<uint64_t>() | b.As<uint64_t>();
    case kSqrt:
      return std::sqrt(x);
    case kFloor:
      return std::floor(x);
    case kCeil:
      return std::ceil(x);
    case kRoundEven:
      return std::nearbyint(x);
    case kExp:
      return std::exp(x);
    case kExpm1:
      return std::expm1(x);
    case kLog:
      return std::log(x);
    case kTanh:
      return std::tanh(x);
    case kSigmoid:
      return 1 / (1 + std::exp(-x));
    case kErf:
      return std::erf(x);
    case kGelu:
      return std::max(x, -40.0) / 2 * std::erfc(-x / std::numbers::sqrt2);
    case kSoftplus:
      return x > 40 ? x : std::log1p(std::exp(x));
    case kSin:
      return std::sin(x);
    case kCos:
      return std::cos(x);
    case kTan:
      return std::tan(x);
    default:
      ADD_FAILURE() << "decomposition gave " << Name(opcode);
      return 0;
  }
}

// Calls `visit` with each tap's place in the filter and in the operand.
void ForEachTap(const prim::WindowAxis& axis, int64_t position, int64_t extent,
                absl::FunctionRef<void(int64_t, int64_t)> visit) {
  const int64_t p = position % std::ssize(axis.phases);
  const int64_t q = position / std::ssize(axis.phases);
  for (int64_t t = 0; t < axis.phases[p].taps; ++t) {
    const int64_t at =
        q * axis.stride + axis.phases[p].first + t * axis.dilation;
    if (at >= 0 && at < extent) visit(p * axis.max_taps() + t, at);
  }
}

std::vector<Tensor> Interpret(const prim::Graph& graph,
                              absl::Span<const Tensor> inputs);

// Fills one node's result.
struct Step {
  const std::vector<Tensor>& operands;
  absl::Span<const Tensor> inputs;
  Tensor& result;

  DataType type() const { return result.type.data_type; }
  const Shape& shape(int operand) const { return operands[operand].type.shape; }
  void Fill(absl::FunctionRef<Number(const Index&)> element) const {
    reference::Fill(result, element);
  }
  Number Identity(Opcode combine) const {
    if (combine == Opcode::kMax) return Lowest(type());
    if (combine == Opcode::kMin) return Highest(type());
    return combine == Opcode::kMul ? 1 : 0;
  }
  Number Round(Opcode opcode, Number a, Number b, Number c = 0) const {
    EXPECT_TRUE(type() != DataType::kFloat16);
    return Compute(opcode, type(), a, b, c).CastTo(type());
  }
  Index Indexed(Index index, int axis) const {
    index[axis] = std::clamp<int64_t>(Element(operands[1], index).As<int64_t>(),
                                      0, shape(0)[axis] - 1);
    return index;
  }

  void operator()(const prim::Input& input) const {
    ASSERT_EQ(inputs[input.index].type.byte_size(), result.type.byte_size());
    result.data = inputs[input.index].data;
  }
  void operator()(const prim::Constant& constant) const {
    result.data = constant.data;
  }
  void operator()(const prim::Splat& splat) const {
    Fill([&](const Index&) { return splat.value; });
  }
  void operator()(const prim::Iota& iota) const {
    Fill([&](const Index& index) { return index[iota.axis]; });
  }
  void operator()(const prim::Elementwise& elementwise) const {
    const Opcode opcode = elementwise.opcode;
    const DataType from = operands.back().type.data_type;
    ASSERT_TRUE(from != DataType::kFloat16 || opcode == Opcode::kCast);
    for (size_t i = opcode == Opcode::kSelect ? 1 : 0; i < operands.size();
         ++i) {
      ASSERT_TRUE(operands[i].type == TensorType(from, result.type.shape));
    }
    const int64_t count = result.type.element_count();
    for (int64_t i = 0; i < count; ++i) {
      const auto get = [&](size_t k) {
        return k < operands.size() ? operands[k].Get(i) : 0;
      };
      result.Set(i, Arithmetic(type()).Cast(
                        Compute(opcode, from, get(0), get(1), get(2))));
    }
  }
  void operator()(const prim::View& view) const {
    Fill([&](const Index& index) {
      Index from = view.origin.numbers();
      for (size_t i = 0; i < index.size(); ++i) {
        const auto [source, step] = view.axes[i];
        if (source != prim::View::kBroadcast) from[source] += index[i] * step;
      }
      return Element(operands[0], from);
    });
  }
  void operator()(const prim::Reshape& /*reshape*/) const {
    ASSERT_EQ(operands[0].type.byte_size(), result.type.byte_size());
    result.data = operands[0].data;
  }
  void operator()(const prim::Pad& pad) const {
    Fill([&](Index index) {
      for (size_t i = 0; i < index.size(); ++i) {
        const int64_t at = index[i] - pad.before[i].number();
        index[i] = std::clamp<int64_t>(at, 0, shape(0)[i] - 1);
        if (index[i] != at && pad.mode == prim::Pad::Mode::kConstant)
          return pad.value;
        if (pad.mode == prim::Pad::Mode::kReflection) index[i] += index[i] - at;
      }
      return Element(operands[0], index);
    });
  }
  void operator()(const prim::Concat& concat) const {
    Fill([&](Index index) {
      int part = 0;
      while (index[concat.axis] >= shape(part)[concat.axis]) {
        index[concat.axis] -= shape(part++)[concat.axis];
      }
      return Element(operands[part], index);
    });
  }
  void operator()(const prim::FromFields& /*from*/) const {
    const Tensor packed{{IsSigned(type()) ? DataType::kInt4 : DataType::kUint4,
                         result.type.shape},
                        operands[0].data};
    Fill([&](const Index& index) { return Element(packed, index); });
  }
  void operator()(const prim::ToFields& /*to*/) const {
    const auto nibble = [&](int64_t i) {
      return operands[0].Get(i).As<int64_t>() & 15;
    };
    Fill([&](const Index& at) {
      return nibble(2 * at[0]) + 16 * nibble(2 * at[0] + 1);
    });
  }
  void operator()(const auto& /*other*/) const {
    ADD_FAILURE() << "decomposition gave a primitive of a later pass";
  }
  void operator()(const prim::Gather& gather) const {
    Fill([&](const Index& index) {
      return Element(operands[0], Indexed(index, gather.axis));
    });
  }
  void operator()(const prim::Scatter& scatter) const {
    ASSERT_EQ(shape(1), shape(2));
    Fill([&](const Index& index) { return Element(operands[0], index); });
    ForEachIndex(shape(2), [&](const Index& index) {
      result.Set(Offset(shape(0), Indexed(index, scatter.axis)),
                 Element(operands[2], index));
    });
  }
  void operator()(const prim::Reduce& reduce) const {
    Fill([&](const Index&) { return Identity(reduce.combine); });
    ForEachIndex(shape(0), [&](const Index& index) {
      const int64_t at = Offset(result.type.shape, index);
      result.Set(at, Round(reduce.combine, result.Get(at),
                           Element(operands[0], index)));
    });
  }
  void operator()(const prim::Scan& scan) const {
    Fill([&](Index index) {
      const Number x = Element(operands[0], index);
      return index[scan.axis]-- == 0
                 ? x
                 : Round(Opcode::kAdd, Element(result, index), x);
    });
  }
  void operator()(const prim::Pool& pool) const {
    Fill([&](const Index& at) {
      Number total = Identity(pool.combine);
      ForEachTap(pool.window[0], at[1], shape(0)[1], [&](int64_t, int64_t h) {
        ForEachTap(pool.window[1], at[2], shape(0)[2], [&](int64_t, int64_t w) {
          total = Round(pool.combine, total,
                        Element(operands[0], {at[0], h, w, at[3]}));
        });
      });
      return total;
    });
  }
  void operator()(const prim::Conv& conv) const {
    const int64_t channels = shape(1)[2];
    Fill([&](const Index& at) {
      const int64_t first = at[3] / (shape(1)[3] / conv.groups) * channels;
      Number sum = 0;
      ForEachTap(
          conv.window[0], at[1], shape(0)[1], [&](int64_t th, int64_t h) {
            ForEachTap(
                conv.window[1], at[2], shape(0)[2], [&](int64_t tw, int64_t w) {
                  for (int64_t c = 0; c < channels; ++c) {
                    sum = Round(kMulAdd,
                                Element(operands[0], {at[0], h, w, first + c}),
                                Element(operands[1], {th, tw, c, at[3]}), sum);
                  }
                });
          });
      return sum;
    });
  }
  void operator()(const prim::MatMul& /*matmul*/) const {
    Fill([&](Index left) {
      Index right = left;
      Number sum = 0;
      for (int64_t k = 0; k < shape(0).back(); ++k) {
        left.back() = right[right.size() - 2] = k;
        sum = Round(kMulAdd, Element(operands[0], left),
                    Element(operands[1], right), sum);
      }
      return sum;
    });
  }
  void operator()(const prim::Loop& loop) const {
    const int64_t steps = result.type.shape[0] - 1;
    const int64_t state_bytes = operands[0].type.byte_size();
    std::vector<Tensor> arguments = operands;
    for (int64_t step = 0; step <= steps; ++step) {
      std::memcpy(result.data.mutable_data() + step * state_bytes,
                  arguments[0].data.data(), state_bytes);
      if (step == steps) break;
      for (int i = 1; i <= loop.sequences; ++i) {
        arguments[i].type.shape[0] = 1;
        const int64_t bytes = arguments[i].type.byte_size();
        arguments[i].data = operands[i].data.Slice(step * bytes, bytes);
      }
      arguments[0] = Interpret(*loop.body, arguments).front();
    }
  }
};

// A float product is not rounded on its way into a sum.
prim::Node Contract(const prim::Graph& graph, prim::Node node) {
  if (!node.Is(Opcode::kAdd) || !IsFloat(node.type.data_type)) return node;
  for (const int side : {0, 1}) {
    const prim::Node& product = graph[node.operands[side]];
    if (!product.Is(Opcode::kMul)) continue;
    return {prim::Elementwise{kMulAdd},
            {product.operands[0], product.operands[1], node.operands[1 - side]},
            node.type};
  }
  return node;
}

std::vector<Tensor> Interpret(const prim::Graph& graph,
                              absl::Span<const Tensor> inputs) {
  std::vector<Tensor> values;
  const auto values_of = [&](const std::vector<prim::Id>& ids) {
    std::vector<Tensor> tensors;
    tensors.reserve(ids.size());
    for (const prim::Id id : ids) tensors.push_back(values[id]);
    return tensors;
  };
  for (const prim::Node& plain : graph.nodes) {
    const prim::Node node = Contract(graph, plain);
    EXPECT_NE(BitWidth(node.type.data_type), 4);
    Tensor result = Tensor::Zeros(node.type.fixed()).value();
    std::visit(Step{values_of(node.operands), inputs, result}, node.primitive);
    values.push_back(std::move(result));
  }
  return values_of(graph.outputs);
}

prim::Graph Fixed(prim::Graph graph, const Substitution& numbers) {
  for (auto& [primitive, operands, type, origin] : graph.nodes) {
    type.shape = Substitute(type.shape, numbers);
    if (const auto* size = std::get_if<prim::Size>(&primitive)) {
      primitive = prim::Splat{Substitute(size->value, numbers).number()};
    } else if (auto* view = std::get_if<prim::View>(&primitive)) {
      view->origin = Substitute(view->origin, numbers);
      view->conforms = false;
    } else if (auto* pad = std::get_if<prim::Pad>(&primitive)) {
      pad->before = Substitute(pad->before, numbers);
    } else if (auto* loop = std::get_if<prim::Loop>(&primitive)) {
      loop->body = std::make_shared<prim::Graph>(Fixed(*loop->body, numbers));
    }
  }
  return graph;
}

}  // namespace

std::vector<Tensor> Interpret(const prim::Graph& graph, const Sizes& sizes,
                              absl::Span<const Tensor> inputs) {
  EXPECT_EQ(Verify(graph), absl::OkStatus());
  const prim::Graph fixed = Fixed(graph, {sizes.begin(), sizes.end()});
  EXPECT_EQ(Verify(fixed), absl::OkStatus());
  return Interpret(fixed, inputs);
}

absl::StatusOr<std::vector<Tensor>> RunDecomposed(
    const Graph& graph, absl::Span<const Tensor> inputs) {
  std::vector<Tensor> outputs = Interpret(Decompose(graph), inputs);
  for (size_t i = 0; i < outputs.size(); ++i) {
    const TensorType type = graph.values[graph.outputs[i].value].type.fixed();
    if (BitWidth(type.data_type) != 4) continue;
    EXPECT_TRUE(outputs[i].type ==
                TensorType(DataType::kUint8, {type.byte_size()}));
    outputs[i].type = type;
  }
  return outputs;
}

}  // namespace weldnn
