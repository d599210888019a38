#include "passes/common/constant_evaluator.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <map>
#include <optional>

#include "base/element.h"
#include "base/status.h"
#include "graph/prim/traits.h"
#include "graph/prim/views.h"
#include "passes/common/strided_array.h"

namespace weldnn::passes {
namespace {

using prim::Id;
using prim::Opcode;

template <typename T = float, typename F>
void Transform(const StridedArray& result, const StridedArray& a,
               const StridedArray& b, F f) {
  ForEachElement<3>(
      {&result, &a, &b}, [&](const std::array<std::byte*, 3>& at) {
        Write(at[0], static_cast<T>(f(Read<T>(at[1]), Read<T>(at[2]))));
      });
}

// `Wide` is what `T` is computed in.
template <typename T, typename Wide>
void Arithmetic(const prim::Node& node, const StridedArray& result,
                const StridedArray& a, const StridedArray& b) {
  if (node.Is(Opcode::kAdd)) Transform<T>(result, a, b, std::plus<Wide>());
  if (node.Is(Opcode::kSub)) Transform<T>(result, a, b, std::minus<Wide>());
  if (node.Is(Opcode::kMul))
    Transform<T>(result, a, b, std::multiplies<Wide>());
}

// To `T`, the bits of an integer of `type`.
template <typename T>
void CastToInteger(const StridedArray& result, DataType type,
                   const StridedArray& x, DataType from) {
  const auto each = [&](auto read) {
    ForEachElement<2>({&result, &x}, [&](const std::array<std::byte*, 2>& at) {
      Write(at[0], static_cast<T>(read(at[1])));
    });
  };
  // Weights come in these.
  if (from == DataType::kInt8)
    return each([](const std::byte* at) { return Read<int8_t>(at); });
  if (from == DataType::kUint8)
    return each([](const std::byte* at) { return Read<uint8_t>(at); });
  if (from == DataType::kInt16)
    return each([](const std::byte* at) { return Read<int16_t>(at); });
  const auto truncated = [low = Lowest(type).As<double>(),
                          high = Highest(type).As<double>()](double real) {
    return std::isnan(real) ? 0
                            : static_cast<int64_t>(std::clamp(real, low, high));
  };
  if (from == DataType::kFloat32)
    return each(
        [&](const std::byte* at) { return truncated(Read<float>(at)); });
  each([&](const std::byte* at) {
    const Number number = ReadElement(from, at, 0);
    return IsFloat(from) ? truncated(number.As<double>())
                         : number.As<int64_t>();
  });
}

absl::StatusOr<StridedArray> Elementwise(
    const prim::Node& node, const std::vector<StridedArray>& operands,
    DataType from) {
  const StridedArray& a = operands.front();
  const StridedArray& b = operands.back();
  const DataType type = node.type.data_type;
  WELDNN_ASSIGN_OR_RETURN(StridedArray result,
                          StridedArray::Allocate(node.type.fixed(), &a));
  const auto of_integers = [&]<typename T>(T) {
    Arithmetic<T, uint32_t>(node, result, a, b);
    if (node.Is(Opcode::kCast)) CastToInteger<T>(result, type, a, from);
    return result;
  };
  if (BitWidth(type) == 8) return of_integers(uint8_t{});
  if (type == DataType::kInt16) return of_integers(uint16_t{});
  if (type == DataType::kInt32) return of_integers(uint32_t{});
  if (type == DataType::kBFloat16) {
    ForEachElement<2>({&result, &a}, [&](const std::array<std::byte*, 2>& at) {
      Write(at[0],
            ToBFloat16(from == DataType::kFloat32 ? Read<float>(at[1])
                                                  : Read<double>(at[1])));
    });
    return result;
  }
  Arithmetic<float, float>(node, result, a, b);
  if (node.Is(Opcode::kRoundEven))
    Transform(result, a, b,
              [](float x, float /*y*/) { return std::nearbyint(x); });
  if (node.Is(Opcode::kDiv)) Transform(result, a, b, std::divides());
  if (node.Is(Opcode::kNeg))
    Transform(result, a, b, [](float x, float /*y*/) { return -x; });
  if (node.Is(Opcode::kSqrt))
    Transform(result, a, b, [](float x, float /*y*/) { return std::sqrt(x); });
  if (node.Is(Opcode::kCast)) {
    ForEachElement<2>({&result, &a}, [&](const std::array<std::byte*, 2>& at) {
      Write(at[0], ReadElement(from, at[1], 0).As<float>());
    });
  }
  return result;
}

// Of int32.
absl::StatusOr<StridedArray> Sum(const prim::Node& node,
                                 const StridedArray& x) {
  WELDNN_ASSIGN_OR_RETURN(StridedArray result,
                          StridedArray::Allocate(node.type.fixed()));
  std::memset(result.data, 0, node.type.byte_size().number());
  StridedArray spread = result;
  for (const int axis : node.As<prim::Reduce>()->axes) spread.strides[axis] = 0;
  ForEachElement<2>({&x, &spread}, [](const std::array<std::byte*, 2>& at) {
    Write(at[1], Read<uint32_t>(at[0]) + Read<uint32_t>(at[1]));
  });
  return result;
}

absl::StatusOr<StridedArray> Splat(const TensorType& type, Number value) {
  WELDNN_ASSIGN_OR_RETURN(StridedArray result,
                          StridedArray::Allocate({type.data_type, {}}));
  WriteElement(type.data_type, result.data, 0, value);
  result.shape = type.shape;
  result.strides.assign(type.rank(), 0);
  return result;
}

absl::StatusOr<StridedArray> Pad(const prim::Node& node,
                                 const StridedArray& x) {
  const prim::Pad& pad = *node.As<prim::Pad>();
  WELDNN_ASSIGN_OR_RETURN(StridedArray result,
                          StridedArray::Allocate(node.type.fixed(), &x));
  WELDNN_ASSIGN_OR_RETURN(const StridedArray fill,
                          Splat(node.type.fixed(), pad.value));
  Copy(fill, result);
  prim::View inside = prim::IdentityView(node.type.rank());
  inside.origin = pad.before;
  Copy(x, result.Viewed(inside, x.shape));
  return result;
}

absl::StatusOr<StridedArray> Gather(const prim::Node& node, StridedArray data,
                                    const StridedArray& indices,
                                    DataType index_type) {
  const int axis = node.As<prim::Gather>()->axis;
  WELDNN_ASSIGN_OR_RETURN(StridedArray result,
                          StridedArray::Allocate(node.type.fixed(), &data));
  const int64_t last = data.shape[axis] - 1;
  const int64_t stride = std::exchange(data.strides[axis], 0);
  ForEachElement<3>(
      {&result, &data, &indices}, [&](const std::array<std::byte*, 3>& at) {
        const int64_t index = index_type == DataType::kInt32
                                  ? Read<int32_t>(at[2])
                                  : Read<int64_t>(at[2]);
        std::memcpy(at[0], at[1] + std::clamp<int64_t>(index, 0, last) * stride,
                    result.element_bytes);
      });
  return result;
}

// The first of each `count` neighbours along `axis`.
StridedArray FirstOfEach(StridedArray array, int axis, int64_t count) {
  array.shape[axis] /= count;
  array.strides[axis] *= count;
  return array;
}

template <typename Word, int kBits>
absl::StatusOr<StridedArray> ConvertFields(const prim::Node& node,
                                           const StridedArray& x) {
  constexpr int kCount = 8 * sizeof(Word) / kBits;
  constexpr unsigned kMask = (1 << kBits) - 1;
  WELDNN_ASSIGN_OR_RETURN(StridedArray result,
                          StridedArray::Allocate(node.type.fixed(), &x));
  if (const auto* from = node.As<prim::FromFields>()) {
    const StridedArray firsts = FirstOfEach(result, from->axis, kCount);
    const int64_t step = result.strides[from->axis];
    const int sign = IsSigned(node.type.data_type) ? 1 << (kBits - 1) : 0;
    ForEachElement<2>({&firsts, &x}, [=](const std::array<std::byte*, 2>& at) {
      const auto word = Read<Word>(at[1]);
      for (int i = 0; i < kCount; ++i)
        Write<uint8_t>(at[0] + i * step,
                       ((word >> kBits * i & kMask) ^ sign) - sign);
    });
    return result;
  }
  const prim::Fields& fields = *node.As<prim::ToFields>();
  // From each field, lowest first, to its number.
  std::array<int64_t, kCount> steps;
  for (int i = 0; i < kCount; ++i)
    steps[fields.shift(node.type.data_type, i) / kBits] =
        i * x.strides[fields.axis];
  const StridedArray firsts = FirstOfEach(x, fields.axis, kCount);
  ForEachElement<2>(
      {&result, &firsts}, [=](const std::array<std::byte*, 2>& at) {
        Word word = 0;
        for (int i = 0; i < kCount; ++i)
          word |= (Read<uint8_t>(at[1] + steps[i]) & kMask) << kBits * i;
        Write(at[0], word);
      });
  return result;
}

template <typename Word>
absl::StatusOr<StridedArray> ConvertFields(const prim::Node& node,
                                           const StridedArray& x) {
  const int bits = node.Is<prim::ToFields>()
                       ? node.As<prim::ToFields>()->bits
                       : node.As<prim::FromFields>()->bits;
  return bits == 2   ? ConvertFields<Word, 2>(node, x)
         : bits == 4 ? ConvertFields<Word, 4>(node, x)
                     : ConvertFields<Word, 8>(node, x);
}

// Meant for a small matrix times long rows, which is what Winograd's filter
// needs.
absl::StatusOr<StridedArray> MatMul(const prim::Node& node,
                                    const StridedArray& a,
                                    const StridedArray& b) {
  WELDNN_ASSIGN_OR_RETURN(StridedArray result,
                          StridedArray::Allocate(node.type.fixed()));
  WELDNN_ASSIGN_OR_RETURN(const StridedArray left, a.Dense());
  WELDNN_ASSIGN_OR_RETURN(const StridedArray right, b.Dense());
  const int64_t depth = a.shape.back();
  const int64_t columns = b.shape.back();
  const int64_t rows = ElementCount(a.shape) / depth;
  const int64_t rows_per_matrix =
      rows / (ElementCount(b.shape) / depth / columns);
  for (int64_t row = 0; row < rows; ++row) {
    float* __restrict sums =
        reinterpret_cast<float*>(result.data) + row * columns;
    std::fill_n(sums, columns, 0);
    for (int64_t k = 0; k < depth; ++k) {
      const auto factor = Read<float>(left.data + 4 * (row * depth + k));
      const std::byte* terms =
          right.data + 4 * (row / rows_per_matrix * depth + k) * columns;
      for (int64_t n = 0; n < columns; ++n)
        sums[n] += factor * Read<float>(terms + 4 * n);
    }
  }
  return result;
}

class Evaluator {
 public:
  explicit Evaluator(const prim::Graph& graph) : graph_(graph) {}

  absl::StatusOr<StridedArray> Evaluate(Id id) {
    if (!values_.contains(id)) {
      std::vector<StridedArray> operands;
      for (Id operand : graph_[id].operands) {
        WELDNN_ASSIGN_OR_RETURN(operands.emplace_back(), Evaluate(operand));
      }
      WELDNN_ASSIGN_OR_RETURN(values_[id], Apply(graph_[id], operands));
    }
    return values_[id];
  }

  // So that a model's file and its packed weights are never both in memory.
  void EvictSources() const {
    for (const auto& [id, value] : values_) {
      if (const auto* constant = graph_[id].As<prim::Constant>())
        constant->data.Evict();
    }
  }

 private:
  absl::StatusOr<StridedArray> Apply(
      const prim::Node& node, const std::vector<StridedArray>& operands) const {
    if (const auto* constant = node.As<prim::Constant>())
      return StridedArray::Of(constant->data, node.type.fixed());
    if (const auto* splat = node.As<prim::Splat>())
      return Splat(node.type.fixed(), splat->value);
    if (const auto* view = node.As<prim::View>())
      return operands[0].Viewed(*view, node.shape().numbers());
    if (node.Is<prim::Reshape>())
      return operands[0].Reshaped(node.shape().numbers());
    if (node.Is<prim::Pad>()) return Pad(node, operands[0]);
    if (node.Is<prim::Reduce>()) return Sum(node, operands[0]);
    if (node.Is<prim::MatMul>()) return MatMul(node, operands[0], operands[1]);
    const DataType last = graph_[node.operands.back()].type.data_type;
    if (node.Is<prim::FromFields, prim::ToFields>()) {
      return last == DataType::kUint32 ||
                     node.type.data_type == DataType::kUint32
                 ? ConvertFields<uint32_t>(node, operands[0])
                 : ConvertFields<uint8_t>(node, operands[0]);
    }
    if (node.Is<prim::Gather>())
      return Gather(node, operands[0], operands[1], last);
    return Elementwise(node, operands, last);
  }

  const prim::Graph& graph_;
  std::map<Id, StridedArray> values_;
};

}  // namespace

bool CanEvaluate(const prim::Node& node) {
  if (IsOpen(node)) return false;
  if (const auto* pad = node.As<prim::Pad>())
    return pad->mode == prim::Pad::Mode::kConstant;
  const DataType type = node.type.data_type;
  if (const auto* matmul = node.As<prim::MatMul>())
    return matmul->panel == 0 && IsFloat(type);
  if (const auto* reduce = node.As<prim::Reduce>())
    return reduce->combine == Opcode::kAdd && type == DataType::kInt32;
  if (!node.Is<prim::Elementwise>()) return TraitsOf(node).folds;
  const auto is_one_of = [&](std::initializer_list<Opcode> opcodes) {
    return std::ranges::count(opcodes, node.As<prim::Elementwise>()->opcode) >
           0;
  };
  if (is_one_of(
          {Opcode::kDiv, Opcode::kNeg, Opcode::kSqrt, Opcode::kRoundEven}))
    return type == DataType::kFloat32;
  if (type == DataType::kBFloat16) return node.Is(Opcode::kCast);
  return is_one_of({Opcode::kAdd, Opcode::kSub, Opcode::kMul, Opcode::kCast}) &&
         (type == DataType::kFloat32 || BitWidth(type) == 8 ||
          type == DataType::kInt16 || type == DataType::kInt32);
}

absl::Status EvaluateConstant(const prim::Graph& graph, Id id, Buffer result) {
  Evaluator evaluator(graph);
  WELDNN_ASSIGN_OR_RETURN(const StridedArray value, evaluator.Evaluate(id));
  Copy(value, StridedArray::Of(std::move(result), graph[id].type.fixed()));
  evaluator.EvictSources();
  return absl::OkStatus();
}

}  // namespace weldnn::passes
