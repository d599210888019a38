#include "api/sandbox/request.h"

#include <array>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include "api/sandbox/fields.h"
#include "base/arithmetic.h"
#include "base/file.h"
#include "base/status.h"
#include "formats/graph_json_parts.h"
#include "formats/graph_json_writer.h"
#include "graph/sizes.h"
#include "ops/op_table.h"

namespace weldnn::sandbox {
namespace {

constexpr std::string_view kWeightsFile = "weights";

// A graph but for its weights. In the JSON, each input and symbol has an alias,
// since not any bytes can be a name there.
struct Spelling {
  std::string json;  // Empty if the graph has no outputs.
  Dims symbols;
  std::vector<std::string> inputs;
  // With a position among the JSON's, in which no value stands twice.
  std::vector<std::pair<std::string, size_t>> outputs;
  std::vector<Constraint> constraints;
};

template <typename Fields>
void Transfer(Fields& fields, Request& request, Spelling& graph) {
  const auto all = [&](auto&... members) { (fields(members), ...); };
  const auto port = [&](PortTypes::value_type& x) {
    all(x.first, x.second.data_type);
    fields(x.second.shape, all);
  };
  CompilerOptions& options = request.options;
  all(options.fuse, options.strict, options.precision, options.threads,
      options.in_place, options.compile_threads, request.shares_weights,
      request.used_bytes, request.free_bytes, graph.json);
  fields(options.ports->inputs, port);
  fields(options.ports->outputs, port);
  fields(options.ports->growths, [&](Growth& x) { all(x.input, x.output); });
  fields(graph.symbols, all);
  fields(graph.inputs, all);
  fields(graph.outputs, [&](auto& x) { all(x.first, x.second); });
  fields(graph.constraints, [&](Constraint& x) {
    all(x.left, x.relation, x.right, x.kind, x.reason);
  });
}

// They sort as their numbers do. That keeps the order of a graph's inputs, and
// of the terms of its formulas.
std::string Alias(std::string_view kind, size_t number, size_t count) {
  const std::string digits = absl::StrCat(number);
  return absl::StrCat(
      kind, std::string(absl::StrCat(count).size() - digits.size(), '0'),
      digits);
}

// Constants that are the same memory stay so.
class Weights {
 public:
  WeightsPlace Add(const Buffer& constant) {
    const auto [entry, is_new] =
        offsets_.try_emplace({constant.data(), constant.size()}, size_);
    if (is_new) {
      const Buffer padding = PaddingAfter(constant.size());
      parts.insert(parts.end(), {constant, padding});
      size_ += constant.size() + padding.size();
    }
    return {std::string(kWeightsFile), entry->second};
  }

  static Buffer PaddingAfter(int64_t size) {
    static constexpr std::array<char, Buffer::kAlignment> kZeros = {};
    return {nullptr, kZeros.data(), RoundUp(size, Buffer::kAlignment) - size};
  }

  std::vector<Buffer> parts;

 private:
  std::map<std::pair<const std::byte*, int64_t>, int64_t> offsets_;
  int64_t size_ = 0;
};

// See Node.
absl::Status CheckIsInTable(const Node& node) {
  const bool has_workspace =
      (node.op == Op::kLocalResponseNormalization && node.results.size() > 1) ||
      (node.op == Op::kLocalResponseNormalizationBackward &&
       node.operands.size() > InfoOf(node.op).operands.size());
  if (!has_workspace) return absl::OkStatus();
  return absl::UnimplementedError(
      "it cannot compile a local response norm that has a workspace");
}

absl::StatusOr<Spelling> Spell(Graph graph, Weights& weights) {
  Spelling spelling = {.constraints = std::exchange(graph.constraints, {})};
  if (graph.outputs.empty()) return spelling;
  for (const Node& node : graph.nodes)
    WELDNN_RETURN_IF_ERROR(CheckIsInTable(node));

  for (auto& [name, value] : graph.inputs) {
    spelling.inputs.push_back(name);
    name = Alias("input", spelling.inputs.size() - 1, graph.inputs.size());
  }
  const Symbols symbols = SymbolsOf(graph);
  Substitution aliases;
  for (const auto& [name, options] : symbols) {
    const std::string alias = Alias("n", aliases.size(), symbols.size());
    aliases[name] = Dim::Named(alias, options);
    spelling.symbols.push_back(Dim::Named(name, options));
    // JSON needs an input with each symbol, but in a model that may be an empty
    // one.
    graph.inputs.push_back({alias, static_cast<ValueId>(graph.values.size())});
    graph.values.push_back({{DataType::kUint8, {spelling.symbols.back()}}});
  }
  std::map<ValueId, size_t> positions;
  for (const auto& [name, value] : graph.outputs)
    spelling.outputs.emplace_back(
        name, positions.try_emplace(value, positions.size()).first->second);
  spelling.json = ToJson(Substitute(graph, aliases),
                         [&](const Buffer& x) { return weights.Add(x); });
  return spelling;
}

absl::StatusOr<Graph> Read(Spelling spelling, const Buffer& weights) {
  Graph graph;
  if (!spelling.json.empty()) {
    WELDNN_ASSIGN_OR_RETURN(
        graph, ParseGraphJsonWith(spelling.json,
                                  {{std::string(kWeightsFile), weights}}));
  }
  Substitution symbols;
  for (const Dim& symbol : spelling.symbols)
    symbols.emplace(Alias("n", symbols.size(), spelling.symbols.size()),
                    symbol);
  graph = Substitute(graph, symbols);
  graph.constraints = std::move(spelling.constraints);

  graph.inputs.resize(spelling.inputs.size());
  for (size_t i = 0; i < graph.inputs.size(); ++i)
    graph.inputs[i].name = spelling.inputs[i];
  const std::vector<NamedValue> distinct = std::exchange(graph.outputs, {});
  for (const auto& [name, position] : spelling.outputs)
    graph.outputs.push_back({name, distinct[position].value});
  return graph;
}

}  // namespace

absl::StatusOr<std::vector<Buffer>> Encode(Request request) {
  Weights weights;
  WELDNN_ASSIGN_OR_RETURN(Spelling spelling,
                          Spell(std::move(request.graph), weights));
  const auto fields = std::make_shared<FieldWriter>();
  Transfer(*fields, request, spelling);
  const Buffer head(fields, fields->bytes().data(),
                    std::ssize(fields->bytes()));
  weights.parts.insert(weights.parts.begin(),
                       {head, Weights::PaddingAfter(head.size())});
  return std::move(weights.parts);
}

absl::StatusOr<Request> Decode(const Buffer& bytes) {
  Request request = {.options = {.ports = Interface()}};
  Spelling spelling;
  FieldReader fields(AsText(bytes));
  Transfer(fields, request, spelling);
  const int64_t head =
      RoundUp(bytes.size() - std::ssize(fields.rest()), Buffer::kAlignment);
  WELDNN_ASSIGN_OR_RETURN(
      request.graph,
      Read(std::move(spelling), bytes.Slice(head, bytes.size() - head)));
  return request;
}

}  // namespace weldnn::sandbox
