#include "api/sandbox/request.h"

#include "api/sandbox/shared_memory.h"
#include "gmock/gmock.h"
#include "graph/sizes.h"
#include "tests/api/fixtures.h"
#include "tests/random/generate.h"

namespace weldnn::test {
namespace {

sandbox::Request Pass(const Graph& graph) {
  const std::vector<Buffer> parts =
      sandbox::Encode({graph, {.ports = InterfaceOf(graph)}}).value();
  std::vector<std::string_view> bytes(parts.size());
  std::ranges::transform(parts, bytes.begin(), AsText);
  const sandbox::Descriptor memory = sandbox::CreateSharedMemory().value();
  EXPECT_EQ(Fill(memory, bytes, RunInTurn), absl::OkStatus());
  return sandbox::Decode(Map(memory).value()).value();
}

// All that it says, but for the numbers of its values.
std::vector<std::string> Facts(const Graph& graph) {
  std::vector<std::string> facts;
  std::map<ValueId, size_t> numbers;
  const auto add = [&](std::string_view role, ValueId id) {
    if (id == kNoValue) return facts.push_back("none");
    const auto& [type, constant] = graph.values[id];
    facts.push_back(absl::StrCat(
        role, " ", numbers.try_emplace(id, numbers.size()).first->second, " ",
        type, constant ? AsText(*constant) : ""));
  };
  for (const auto& [name, id] : graph.inputs) add(name, id);
  for (const auto& [op, operands, attributes, results, label] : graph.nodes) {
    facts.push_back(
        absl::StrCat(Name(op), " ", label, " ", OpenSizesOf(attributes)));
    for (const auto& [name, value] : attributes.entries())
      facts.push_back(name + ToString(value));
    for (const ValueId id : operands) add("operand", id);
    for (const ValueId id : results) add("result", id);
  }
  for (const auto& [name, id] : graph.outputs) add(name, id);
  for (const Constraint& x : graph.constraints)
    facts.push_back(
        absl::StrCat(x.ToString(), static_cast<int>(x.kind), x.reason));
  return facts;
}

void ExpectToPass(const Graph& graph) {
  const sandbox::Request passed = Pass(graph);
  EXPECT_EQ(Facts(passed.graph), Facts(graph));
  EXPECT_EQ(SymbolsOf(passed.graph), SymbolsOf(graph));
  EXPECT_EQ(passed.options.ports->inputs, InterfaceOf(graph).inputs);
  EXPECT_EQ(passed.options.ports->outputs, InterfaceOf(graph).outputs);
}

TEST(Request, KeepsRandomGraphs) {
  for (uint32_t seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    ExpectToPass(Generate(seed).graph);
    ExpectToPass(GenerateOpen(seed).back().graph);
  }
}

TEST(Request, KeepsWhatGraphJsonCannotSay) {
  const Dim odd = Dim::Named("a + \"b\xff", {.max = 99, .hint = 7});
  const Dim unfed = Dim::Named("?1");
  GraphBuilder b;
  const Operand x = b.Input("v1", DataType::kFloat16, {odd, 2});
  const Operand rows = b.Range(0, unfed);
  const Operand infinite = b.Linear(x, {.alpha = -1e9, .label = "\"\n"});
  b.Input("\xff", {DataType::kUint8, {}});
  b.Input("stand-in", DataType::kUint8, {unfed});
  Graph graph =
      b.Build({{"v1", x}, {"z", infinite}, {"a", infinite}, {"rows", rows}})
          .value();
  graph.inputs.pop_back();
  graph.constraints.push_back({odd, Constraint::Relation::kAtLeast,
                               FloorDiv(unfed, 20), Constraint::Kind::kGuard,
                               "why"});
  ExpectToPass(graph);
}

TEST(Request, HoldsSharedWeightsOnce) {
  Tensor weights = Tensor::Zeros({DataType::kFloat32, {3 << 20}}).value();
  weights.Set((2 << 20) + 1, 7);
  GraphBuilder b;
  const Graph graph =
      b.Build({{"y", b.Add(b.Constant(weights), b.Constant(weights))}}).value();
  const Graph passed = Pass(graph).graph;
  EXPECT_TRUE(Facts(passed) == Facts(graph));
  EXPECT_EQ(passed.values[0].constant->data(),
            passed.values[1].constant->data());
}

}  // namespace
}  // namespace weldnn::test
