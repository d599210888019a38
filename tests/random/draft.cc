#include "tests/random/draft.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "absl/types/span.h"
#include "graph/sizes.h"
#include "ops/op_table.h"
#include "tests/graph/prune.h"

namespace weldnn::test {
namespace {

// Of an open graph.
constexpr size_t kMostCalls = 10;

// Thrown to end an attempt, whose later steps would lack what they build upon.
struct Spoiled {};

Interval ExtremesOf(const Tensor& tensor) {
  Interval extremes = {INFINITY, -INFINITY};
  for (int64_t i = tensor.type.element_count() - 1; i >= 0; --i) {
    const auto element = tensor.Get(i).As<double>();
    if (std::isnan(element)) return {-INFINITY, INFINITY};
    extremes = {std::min(extremes.low, element),
                std::max(extremes.high, element)};
  }
  return extremes;
}

double Largest(const Tensor& tensor) {
  const auto [low, high] = ExtremesOf(tensor);
  return std::max(-low, high);
}

// Whether a call's real numbers stay about as small as those that the graph was
// drawn on. Other inputs might leave the domain of a root, or overflow.
bool IsAsTame(const std::vector<Tensor>& call,
              const std::vector<Tensor>& drawn) {
  return std::ranges::equal(call, drawn, [](const Tensor& a, const Tensor& b) {
    return !IsFloat(a.type.data_type) ||
           Largest(a) <= std::max(1e4, 2 * Largest(b));
  });
}

}  // namespace

Attributes WithSizes(Attributes attributes,
                     const std::map<std::string, Dims>& lists) {
  for (const auto& [name, sizes] : lists) attributes.SetSizes(name, sizes);
  return attributes;
}

Draft::Draft(uint32_t seed, bool is_open)
    : random_(seed),
      budget_(Pick({12, 100, 100, 800, 800, 4000, 4000, 16000})),
      is_open_(is_open),
      calls_(seed, std::max<int64_t>(2 * budget_, 6000)) {}

int64_t Draft::Now(const Dim& size) const {
  return Evaluate(size, calls_.all()[0]).value_or(1);
}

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

Dim Draft::DrawSize(const Dim& low, const Dim& high) {
  if (low.is_number() && high.is_number())
    return Draw(low.number(), high.number());
  const int64_t few = Draw(0, std::clamp<int64_t>(Now(high - low), 0, 5));
  return Pick<Dim>({low + few, high - few, Min(low + few, high),
                    Max(high - few, low), FloorDiv(low + high, 2)});
}

int64_t Draft::Divisor(const Dim& n) {
  return Factors({CommonFactor(n)}, 2)[0].number();
}

Dims Draft::Factors(const Dims& shape, int64_t rank) {
  Dims factors;
  int64_t count = 1;
  for (const Dim& extent : shape) {
    count *= CommonFactor(extent);
    Dim rest = FloorDiv(extent, CommonFactor(extent));
    Symbols symbols;
    CollectSymbols(rest, symbols);
    for (const auto& [name, options] : symbols) {
      if (const auto others = DivideExactly(rest, Dim::Named(name, options))) {
        factors.push_back(Dim::Named(name, options));
        rest = *others;
      }
    }
    if (rest != 1) factors.push_back(rest);
  }
  // This demands that it be even.
  if (!factors.empty() && Now(factors[0]) % 2 == 0 && OneIn(6)) {
    factors[0] = FloorDiv(factors[0], 2);
    count *= 2;
  }
  for (int64_t factor = 2; count > 1; ++factor) {
    for (; count % factor == 0; count /= factor) factors.push_back(factor);
  }
  Dims result(rank, Dim(1));
  for (const Dim& factor : factors) result[Draw(0, rank - 1)] *= factor;
  return result;
}

Dim Draft::MaybeOpen(const Dim& size, const Dim& rest) {
  if (!is_open_ || !size.is_number() || OneIn(4)) return size;
  Dim symbol = calls_.Open(size.number(), rest);
  // Some input must give the size. This one is pruned if another does.
  AddInput({DataType::kUint8, {symbol}}, {});
  return symbol;
}

Dims Draft::Narrowed(Dims shape) {
  for (Dim& extent : shape) extent = OneIn(3) ? 1 : extent;
  while (!shape.empty() && OneIn(4)) shape.erase(shape.begin());
  return shape;
}

Interval Draft::Extremes(ValueId x) const { return ExtremesOf(tensors_[x]); }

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

ValueId Draft::Input(const ValueType& type, Interval interval) {
  Dims shape = type.shape;
  for (Dim& extent : shape) {
    if (!extent.is_number() && (AsSymbol(extent) == nullptr || OneIn(12)))
      extent = calls_.Alias(extent);
  }
  if (!KeepCallsFor({type}, sample_.graph.constraints.size())) throw Spoiled();
  return AddInput({type.data_type, shape}, interval);
}

ValueId Draft::AddInput(const ValueType& type, Interval interval) {
  tensors_.push_back(Fill(type.At(calls_.all()[0]).value(), interval));
  const ValueId x = sample_.AddInput(tensors_.back(), type.shape);
  intervals_[sample_.graph.inputs.back().name] = interval;
  return x;
}

ValueId Draft::AddConstant(const Tensor& tensor) {
  tensors_.push_back(tensor);
  sample_.graph.values.push_back({tensor.type, tensor.data});
  return static_cast<ValueId>(tensors_.size() - 1);
}

ValueId Draft::Constant(const ValueType& type, Interval interval) {
  return AddConstant(Fill(type.At(calls_.all()[0]).value(), interval));
}

ValueId Draft::OpenLeaf(const ValueType& type, Interval interval) {
  if (BitWidth(type.data_type) < 8 || !OneIn(3)) return Input(type, interval);
  Dims table = type.shape;
  if (OneIn(2)) {
    for (Dim& extent : table) extent = extent.is_number() ? extent : 1;
    return Add(Op::kExpand, {Constant({type.data_type, table}, interval)},
               WithSizes({}, {{"newShape", type.shape}}));
  }
  // The start of a table, as of positions' embeddings.
  for (Dim& extent : table)
    extent = extent.is_number() ? extent : Now(extent) + 70;
  const ValueId whole = Now(Product(table)) <= calls_.most_elements()
                            ? Constant({type.data_type, table}, interval)
                            : Input(type, interval);
  return Add(
      Op::kSlice, {whole},
      WithSizes({}, {{"starts", Dims(table.size())}, {"sizes", type.shape}}));
}

ValueId Draft::Leaf(const ValueType& type, Interval interval) {
  if (!type.is_fixed()) return OpenLeaf(type, interval);
  if (OneIn(3)) return Input(type, interval);
  if (BitWidth(type.data_type) < 8 || !OneIn(6))
    return Constant(type, interval);
  if (OneIn(3)) {
    return Add(Op::kExpand,
               {Constant({type.data_type, Narrowed(type.shape)}, interval)},
               {{"newShape", type.shape.numbers()}});
  }
  if (type.data_type == DataType::kFloat32 && OneIn(2)) {
    return Cast(Constant({DataType::kFloat16, type.shape}, interval),
                type.data_type);
  }
  const Dims reversed(type.shape.rbegin(), type.shape.rend());
  return Add(Op::kTranspose, {Constant({type.data_type, reversed}, interval)});
}

ValueId Draft::Scalar(ValueId like, double value) {
  return AddConstant(
      MakeTensor({type(like), {}}, [&](int64_t) { return value; }));
}

ValueId Draft::Partner(const ValueType& type, Interval interval) {
  std::vector<ValueId> alike;
  for (const ValueId x : pool_) {
    if (this->type(x) == type.data_type &&
        Product(shape(x)) == type.element_count() &&
        (interval.low < 0 || Extremes(x).low >= interval.low))
      alike.push_back(x);
  }
  if (alike.empty() || OneIn(3)) return Leaf(type, interval);
  return Reshape(Pick(alike), type.shape);
}

ValueId Draft::Optional(const ValueType& type, Interval interval) {
  return OneIn(2) ? kNoValue : Partner(type, interval);
}

bool Draft::KeepCallsFor(const std::vector<ValueType>& types,
                         size_t first_demand) {
  const auto demands =
      absl::MakeConstSpan(sample_.graph.constraints).subspan(first_demand);
  const size_t before = calls_.all().size();
  const bool serves_first = calls_.KeepOnly([&](const Sizes& sizes) {
    const auto holds = [&](const Constraint& demand) {
      return demand.HoldsAt(sizes);
    };
    const auto fits = [&](const ValueType& type) {
      if (type.is_fixed()) return true;
      const auto is_positive = [&](const Dim& extent) {
        return Evaluate(extent, sizes) > 0;
      };
      return std::ranges::all_of(type.shape, is_positive) &&
             Evaluate(type.element_count(), sizes).value_or(INT64_MAX) <=
                 2 * calls_.most_elements();
    };
    return std::ranges::all_of(demands, holds) &&
           std::ranges::all_of(types, fits);
  });
  return serves_first &&
         (calls_.all().size() >= std::min(before, kMostCalls) || OneIn(8));
}

ValueId Draft::Add(Op op, std::vector<ValueId> operands,
                   Attributes attributes) {
  Graph& graph = sample_.graph;
  const ValueId first = operands.empty() ? 0 : operands[0];
  if (!InfoOf(op).takes_list())
    operands.resize(InfoOf(op).operands.size(), kNoValue);
  Node node = {op, std::move(operands), std::move(attributes)};
  const size_t first_demand = graph.constraints.size();
  const absl::StatusOr<std::vector<ValueType>> types =
      ValidateNode(graph, node);
  const auto is_too_large = [&](const ValueType& type) {
    return Now(type.element_count()) > std::max(4 * budget_, count(first));
  };
  if (!types.ok() || std::ranges::any_of(*types, is_too_large) ||
      !KeepCallsFor(*types, first_demand))
    throw Spoiled();
  for (const ValueType& type : *types) {
    node.results.push_back(static_cast<ValueId>(graph.values.size()));
    graph.values.push_back({type});
  }
  tensors_.resize(graph.values.size());
  Graph alone;
  alone.values = graph.values;
  alone.nodes = {node};
  const Sizes& now = calls_.all()[0];
  alone = Substitute(alone, Substitution(now.begin(), now.end()));
  EvaluateNode(alone, alone.nodes[0], tensors_);
  return graph.nodes.emplace_back(std::move(node)).results[0];
}

ValueId Draft::Reshape(ValueId x, const Dims& shape) {
  return this->shape(x) == shape
             ? x
             : Add(Op::kReshape, {x}, WithSizes({}, {{"newShape", shape}}));
}

ValueId Draft::Transpose(ValueId x, const Ints& permutation) {
  return Add(Op::kTranspose, {x}, {{"permutation", permutation}});
}

ValueId Draft::Cast(ValueId x, DataType type) {
  return Add(Op::kCast, {x}, {{"dataType", std::string(Name(type))}});
}

bool Draft::IsTelling(ValueId x) const {
  const double largest = Largest(tensors_[x]);
  return count(x) <= 4 * budget_ && !IsDull(tensors_[x]) &&
         (!IsFloat(type(x)) || (largest > 1e-3 && largest < 1e3));
}

bool Draft::Attempt(absl::FunctionRef<ValueId()> step) {
  std::vector<Node>& nodes = sample_.graph.nodes;
  const size_t first = nodes.size();
  const size_t demands = sample_.graph.constraints.size();
  const size_t inputs = sample_.graph.inputs.size();
  const Calls calls = calls_;
  ValueId last = kNoValue;
  try {
    last = step();
  } catch (const Spoiled&) {
    last = kNoValue;
  }
  if (last == kNoValue || !IsTelling(last)) {
    nodes.resize(first);
    sample_.graph.constraints.resize(demands);
    sample_.graph.inputs.resize(inputs);
    calls_.GoBackTo(calls);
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

std::vector<Sample> Draft::Finish(const std::vector<ValueId>& outputs) {
  Sample first = sample_;
  for (const ValueId output : outputs) {
    first.graph.outputs.push_back(
        {"y" + std::to_string(first.graph.outputs.size()), output});
  }
  first.graph = Prune(std::move(first.graph));
  std::vector<Sample> samples = {first};
  if (!is_open_) return samples;
  const std::vector<Tensor> drawn = EvaluateAll(first.Fixed().value());
  std::set<Sizes> seen = {first.sizes().value()};
  for (const Sizes& sizes : calls_.all()) {
    Sample sample = first;
    for (const auto& [name, id] : sample.graph.inputs) {
      sample.data[name] = Fill(sample.graph.values[id].type.At(sizes).value(),
                               intervals_.at(name));
    }
    if (seen.insert(sample.sizes().value()).second &&
        IsAsTame(EvaluateAll(sample.Fixed().value()), drawn))
      samples.push_back(std::move(sample));
    if (samples.size() == kMostCalls) break;
  }
  return samples;
}

}  // namespace weldnn::test
