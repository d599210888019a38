#include "tests/random/shrink.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <set>

#include "absl/strings/str_cat.h"
#include "graph/reference/computable.h"
#include "graph/sizes.h"
#include "tests/graph/prune.h"

namespace weldnn::test {
namespace {

void Redirect(Graph& graph, ValueId from, ValueId to) {
  for (Node& node : graph.nodes) std::ranges::replace(node.operands, from, to);
  for (NamedValue& output : graph.outputs) {
    if (output.value == from) output.value = to;
  }
}

// Works the types and the demands out anew. False if the graph is not valid, or
// does not serve its inputs.
bool Revalidate(Sample& sample) {
  Graph& graph = sample.graph;
  graph.constraints.clear();
  for (Node& node : graph.nodes) {
    const auto types = ValidateNode(graph, node);
    if (!types.ok() || !CheckComputable(graph, node).ok()) return false;
    for (size_t i = 0; i < types->size(); ++i)
      graph.values[node.results[i]].type = (*types)[i];
  }
  graph = Prune(graph);
  return sample.Fixed().ok();
}

// `shape`, with a new symbol for each formula.
Dims AsInput(Dims shape, const Sample& sample) {
  for (Dim& extent : shape) {
    if (extent.is_number() || AsSymbol(extent) != nullptr) continue;
    extent = Dim::Named(
        absl::StrCat("x", sample.data.size(), "_", &extent - shape.data()),
        {.hint = std::max<int64_t>(Hint(extent), 1)});
  }
  return shape;
}

// Each lacks an output or a node, or more.
std::vector<Sample> WithFewerParts(const Sample& sample) {
  const Graph& graph = sample.graph;
  std::vector<Sample> smaller;
  for (int i = 0; graph.outputs.size() > 1 && i < std::ssize(graph.outputs);
       ++i) {
    std::vector<NamedValue>& outputs =
        smaller.emplace_back(sample).graph.outputs;
    outputs.erase(outputs.begin() + i);
  }
  const std::vector<Tensor> tensors = EvaluateAll(sample.Fixed().value());
  for (const Node& node : graph.nodes) {
    for (const ValueId result : node.results) {
      // Its value becomes an input, or a constant.
      Sample& cut = smaller.emplace_back(sample);
      Redirect(cut.graph, result,
               cut.AddInput(tensors[result],
                            AsInput(graph.values[result].type.shape, sample)));
      Graph& folded = smaller.emplace_back(sample).graph;
      folded.values.push_back({tensors[result].type, tensors[result].data});
      Redirect(folded, result, static_cast<ValueId>(graph.values.size()));
      // An operand takes its place.
      for (const ValueId operand : node.operands) {
        if (operand == kNoValue) continue;
        Graph& skipped = smaller.emplace_back(sample).graph;
        if (tensors[operand].type == tensors[result].type)
          Redirect(skipped, result, operand);
        for (NamedValue& output : skipped.outputs) {
          if (output.value == result) output.value = operand;
        }
      }
    }
  }
  for (Sample& candidate : smaller) candidate.graph = Prune(candidate.graph);
  std::erase_if(smaller, [&](Sample& candidate) {
    return (candidate.graph.nodes.size() == graph.nodes.size() &&
            candidate.graph.outputs.size() == graph.outputs.size()) ||
           !Revalidate(candidate);
  });
  std::ranges::stable_sort(smaller, {}, [](const Sample& candidate) {
    return candidate.graph.nodes.size();
  });
  return smaller;
}

// With `to` for every extent that is `from`, if that is a valid graph.
std::optional<Sample> WithExtent(Sample sample, int64_t from, int64_t to) {
  Graph& graph = sample.graph;
  const auto crop = [&](const Tensor& tensor) {
    TensorType type = tensor.type;
    std::ranges::replace(type.shape, from, to);
    return MakeTensor(type, [&](int64_t i) { return tensor.Get(i); });
  };
  for (Value& value : graph.values) {
    if (!value.constant) continue;
    const Tensor cropped = crop({value.type.fixed(), *value.constant});
    value = {cropped.type, cropped.data};
  }
  for (const auto& [name, id] : graph.inputs) {
    sample.data[name] = crop(sample.data[name]);
    std::ranges::replace(graph.values[id].type.shape, Dim(from), Dim(to));
  }
  for (Node& node : graph.nodes) {
    for (const char* name : {"newShape", "sizes", "splits"}) {
      if (!node.attributes.Has(name)) continue;
      Dims extents = node.attributes.Sizes(name);
      std::ranges::replace(extents, Dim(from), Dim(to));
      node.attributes.SetSizes(name, extents);
    }
    for (const char* name : {"groups", "steps"}) {
      if (node.attributes.Has(name) && node.attributes.Size(name) == from)
        node.attributes.Set(name, to);
    }
  }
  return Revalidate(sample) ? std::optional(sample) : std::nullopt;
}

std::vector<Sample> WithShorterAxes(const Sample& sample) {
  std::set<int64_t, std::greater<>> extents;
  for (const Tensor& leaf : LeavesOf(sample.Fixed().value())) {
    if (leaf.data.size() > 0)
      extents.insert(leaf.type.shape.begin(), leaf.type.shape.end());
  }
  std::vector<Sample> smaller;
  for (const int64_t from : extents) {
    for (const int64_t to : std::set<int64_t>{1, from / 2, from * 7 / 8}) {
      if (to < 1 || to == from) continue;
      if (std::optional<Sample> candidate = WithExtent(sample, from, to))
        smaller.push_back(*std::move(candidate));
    }
  }
  return smaller;
}

std::vector<Sample> WithFewerOpenSizes(const Sample& sample) {
  std::vector<Sample> smaller;
  const Sizes sizes = sample.sizes().value();
  for (const auto& [name, size] : sizes) {
    Sample candidate = {Substitute(sample.graph, {{name, size}}), sample.data};
    if (Revalidate(candidate)) smaller.push_back(std::move(candidate));
  }
  return smaller;
}

}  // namespace

Sample Shrink(Sample sample, absl::FunctionRef<bool(const Sample&)> fails) {
  const auto take_first = [&](const std::vector<Sample>& candidates) {
    const auto found = std::ranges::find_if(candidates, fails);
    if (found != candidates.end()) sample = *found;
    return found != candidates.end();
  };
  while (take_first(WithFewerParts(sample)) ||
         take_first(WithFewerOpenSizes(sample)) ||
         take_first(WithShorterAxes(sample))) {
  }
  return sample;
}

}  // namespace weldnn::test
