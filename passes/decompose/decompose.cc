#include "passes/decompose/decompose.h"

#include <optional>
#include <utility>
#include <vector>

#include "base/element.h"
#include "graph/prim/builder.h"
#include "passes/decompose/operators.h"
#include "passes/decompose/quantization.h"

namespace weldnn {
namespace {

using decompose::Term;

// An input or a constant, with its elements unpacked.
Term Leaf(prim::Builder& builder, prim::Primitive leaf, const ValueType& type) {
  if (BitWidth(type.data_type) != 4) {
    return {builder, builder.Add(std::move(leaf), {}, type)};
  }
  const ValueType bytes = {DataType::kUint8, {type.byte_size()}};
  return decompose::UnpackNibbles(Leaf(builder, std::move(leaf), bytes), type);
}

Term Constant(prim::Builder& builder, const Buffer& data,
              const ValueType& type) {
  if (type.element_count() != 1)
    return Leaf(builder, prim::Constant{data}, type);
  return Leaf(builder, prim::Splat{ReadElement(type.data_type, data.data(), 0)},
              {decompose::Unpacked(type.data_type), type.shape});
}

// Each of the graph's values that has been decomposed so far.
using Terms = std::vector<std::optional<Term>>;

void DecomposeNode(prim::Builder& builder, const Graph& graph, const Node& node,
                   Terms& terms) {
  decompose::Call call = {.builder = builder, .attributes = node.attributes};
  for (const ValueId operand : node.operands) {
    call.operands.push_back(operand == kNoValue ? std::nullopt
                                                : terms[operand]);
  }
  for (const ValueId result : node.results) {
    call.results.push_back(graph.values[result].type);
  }
  const std::vector<Term> results = decompose::DecomposeOperator(node.op, call);
  for (size_t i = 0; i < results.size(); ++i) {
    terms[node.results[i]] =
        results[i]
            .Cast(decompose::Unpacked(call.results[i].data_type))
            .Conform(call.results[i].shape);
  }
}

}  // namespace

prim::Graph Decompose(const Graph& graph) {
  prim::Builder builder;
  Terms terms(graph.values.size());
  for (int i = 0; i < std::ssize(graph.inputs); ++i) {
    const ValueId input = graph.inputs[i].value;
    terms[input] = Leaf(builder, prim::Input{i}, graph.values[input].type);
  }
  for (size_t i = 0; i < graph.values.size(); ++i) {
    const auto& [type, data] = graph.values[i];
    if (data) terms[i] = Constant(builder, *data, type);
  }
  for (int i = 0; i < std::ssize(graph.nodes); ++i) {
    builder.set_origin(i);
    DecomposeNode(builder, graph, graph.nodes[i], terms);
  }

  std::vector<prim::Id> outputs;
  for (const NamedValue& output : graph.outputs) {
    Term term = terms[output.value].value();
    if (BitWidth(graph.values[output.value].type.data_type) == 4) {
      builder.set_origin(term.node().origin);
      term = decompose::PackNibbles(term);
    }
    outputs.push_back(term.id());
  }
  return std::move(builder).Finish(std::move(outputs));
}

}  // namespace weldnn
