#include "tests/random/draft.h"

#include <algorithm>
#include <cmath>

#include "graph/prune.h"
#include "ops/op_table.h"

namespace weldnn::test {

Draft::Draft(uint32_t seed)
    : random_(seed),
      budget_(Pick({12, 100, 100, 800, 800, 4000, 4000, 16000})) {}

int64_t Draft::Draw(int64_t low, int64_t high) {
  return low + static_cast<int64_t>(random_() % (high - low + 1));
}

double Draft::Real(Interval interval) {
  return interval.low + (interval.high - interval.low) *
                            static_cast<double>(random_()) * 0x1p-64;
}

Ints Draft::Axes(ValueId x) {
  if (rank(x) > 0 && OneIn(3)) return {rank(x) - 1};
  Ints axes;
  for (const int64_t axis : Permutation(rank(x))) {
    if (OneIn(2)) axes.push_back(axis);
  }
  return axes;
}

Ints Draft::Permutation(int64_t rank) {
  Ints order;
  for (int64_t axis = 0; axis < rank; ++axis)
    order.insert(order.begin() + Draw(0, axis), axis);
  return order;
}

int64_t Draft::Divisor(int64_t n) { return Factors(n, 2)[0]; }

Shape Draft::Factors(int64_t count, int64_t rank) {
  Shape shape(rank, 1);
  for (int64_t factor = 2; count > 1; ++factor) {
    for (; count % factor == 0; count /= factor)
      shape[Draw(0, rank - 1)] *= factor;
  }
  return shape;
}

Shape Draft::Narrowed(Shape shape) {
  for (int64_t& extent : shape) extent = OneIn(3) ? 1 : extent;
  while (!shape.empty() && OneIn(4)) shape.erase(shape.begin());
  return shape;
}

Interval Draft::Extremes(ValueId x) const {
  Interval extremes = {INFINITY, -INFINITY};
  for (int64_t i = count(x) - 1; i >= 0; --i) {
    const auto element = tensors_[x].Get(i).As<double>();
    if (std::isnan(element)) return {-INFINITY, INFINITY};
    extremes = {std::min(extremes.low, element),
                std::max(extremes.high, element)};
  }
  return extremes;
}

Tensor Draft::Fill(const TensorType& type, Interval interval) {
  if (IsFloat(type.data_type)) {
    // Numbers on a grid give ties and exact halves.
    const bool on_grid = interval.low == -2 && OneIn(6);
    return MakeTensor(type, [&](int64_t) {
      return on_grid ? std::round(2 * Real(interval)) / 2 : Real(interval);
    });
  }
  if (interval.low == -2 && interval.high == 2) {
    if (OneIn(4)) {
      Tensor bits = Tensor::Zeros(type).value();
      for (int64_t i = 0;
           i < type.element_count() * BitWidth(type.data_type) / 8; ++i)
        bits.data.mutable_data()[i] = static_cast<std::byte>(random_());
      return bits;
    }
    interval = {IsSigned(type.data_type) ? -8.0 : 0.0, 9};
  }
  return MakeTensor(type, [&](int64_t) { return Real(interval); });
}

ValueId Draft::Input(const TensorType& type, Interval interval) {
  tensors_.push_back(Fill(type, interval));
  return sample_.AddInput(tensors_.back());
}

ValueId Draft::AddConstant(const Tensor& tensor) {
  tensors_.push_back(tensor);
  sample_.graph.values.push_back({tensor.type, tensor.data});
  return static_cast<ValueId>(tensors_.size() - 1);
}

ValueId Draft::Constant(const TensorType& type, Interval interval) {
  return AddConstant(Fill(type, interval));
}

ValueId Draft::Leaf(const TensorType& type, Interval interval) {
  if (OneIn(3)) return Input(type, interval);
  if (BitWidth(type.data_type) < 8 || !OneIn(6))
    return Constant(type, interval);
  if (OneIn(3)) {
    return Add(Op::kExpand,
               {Constant({type.data_type, Narrowed(type.shape)}, interval)},
               {{"newShape", type.shape}});
  }
  if (type.data_type == DataType::kFloat32 && OneIn(2)) {
    return Cast(Constant({DataType::kFloat16, type.shape}, interval),
                type.data_type);
  }
  const Shape reversed(type.shape.rbegin(), type.shape.rend());
  return Add(Op::kTranspose, {Constant({type.data_type, reversed}, interval)});
}

ValueId Draft::Scalar(ValueId like, double value) {
  return AddConstant(
      MakeTensor({type(like), {}}, [&](int64_t) { return value; }));
}

ValueId Draft::Partner(const TensorType& type, Interval interval) {
  std::vector<ValueId> alike;
  for (const ValueId x : pool_) {
    if (this->type(x) == type.data_type && count(x) == type.element_count() &&
        (interval.low < 0 || Extremes(x).low >= interval.low))
      alike.push_back(x);
  }
  if (alike.empty() || OneIn(3)) return Leaf(type, interval);
  return Reshape(Pick(alike), type.shape);
}

ValueId Draft::Optional(const TensorType& type, Interval interval) {
  return OneIn(2) ? kNoValue : Partner(type, interval);
}

ValueId Draft::Add(Op op, std::vector<ValueId> operands,
                   Attributes attributes) {
  Graph& graph = sample_.graph;
  if (!InfoOf(op).takes_list())
    operands.resize(InfoOf(op).operands.size(), kNoValue);
  Node node = {op, std::move(operands), std::move(attributes)};
  const absl::StatusOr<std::vector<TensorType>> types =
      ValidateNode(graph, node);
  const auto is_too_large = [&](const TensorType& type) {
    return type.element_count() >
           std::max(4 * budget_, count(node.operands[0]));
  };
  if (!types.ok() || std::ranges::any_of(*types, is_too_large)) {
    spoiled_ = true;
    return node.operands[0];
  }
  for (const TensorType& type : *types) {
    node.results.push_back(static_cast<ValueId>(graph.values.size()));
    graph.values.push_back({type});
  }
  tensors_.resize(graph.values.size());
  EvaluateNode(graph, node, tensors_);
  return graph.nodes.emplace_back(std::move(node)).results[0];
}

ValueId Draft::Reshape(ValueId x, const Shape& shape) {
  return this->shape(x) == shape
             ? x
             : Add(Op::kReshape, {x}, {{"newShape", shape}});
}

ValueId Draft::Transpose(ValueId x, const Ints& permutation) {
  return Add(Op::kTranspose, {x}, {{"permutation", permutation}});
}

ValueId Draft::Cast(ValueId x, DataType type) {
  return Add(Op::kCast, {x}, {{"dataType", std::string(Name(type))}});
}

bool Draft::IsTelling(ValueId x) const {
  const auto [low, high] = Extremes(x);
  const double largest = std::max(-low, high);
  return count(x) <= 4 * budget_ && !IsDull(tensors_[x]) &&
         (!IsFloat(type(x)) || (largest > 1e-3 && largest < 1e3));
}

bool Draft::Attempt(absl::FunctionRef<ValueId()> step) {
  std::vector<Node>& nodes = sample_.graph.nodes;
  const size_t first = nodes.size();
  spoiled_ = false;
  const ValueId last = step();
  if (spoiled_ || !IsTelling(last)) {
    nodes.resize(first);
    return false;
  }
  for (size_t i = first; i < nodes.size(); ++i) {
    for (const ValueId result : nodes[i].results) {
      if (result != last && IsTelling(result)) pool_.push_back(result);
    }
  }
  pool_.push_back(last);
  return true;
}

Sample Draft::Finish(const std::vector<ValueId>& outputs) const {
  Sample sample = sample_;
  for (const ValueId output : outputs) {
    sample.graph.outputs.push_back(
        {"y" + std::to_string(sample.graph.outputs.size()), output});
  }
  sample.graph = Prune(std::move(sample.graph));
  return sample;
}

}  // namespace weldnn::test
