// Random graphs against the reference evaluator. WELDNN_SEEDS=first,count in
// the environment tries others than the usual ones.

#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <map>
#include <set>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "base/file.h"
#include "base/status.h"
#include "graph/printer.h"
#include "graph/reference/evaluate.h"
#include "gtest/gtest.h"
#include "ops/op_table.h"
#include "tests/differential/guarded_run.h"
#include "tests/differential/variants.h"
#include "tests/random/generate.h"
#include "tests/random/to_json.h"
#include "tests/random/trial.h"
#include "tests/wasm/run_in_node.h"
#include "weldnn/graph_json.h"
#include "weldnn/npy.h"

namespace weldnn::test {
namespace {

using Outputs = absl::StatusOr<std::vector<Tensor>>;

constexpr uint32_t kUsualSeeds = 400;
constexpr int kShards = 2;
constexpr int kMostFaults = 10;

Engine Native(const Variant& variant) {
  return {std::string(variant.name), [variant](const Sample& sample) {
            return CompileAndRun(sample.graph, sample.inputs(),
                                 variant.options);
          }};
}

Outputs CutForOneAndSeven(const Sample& sample) {
  WELDNN_ASSIGN_OR_RETURN(auto one,
                          CompileAndRun(sample.graph, sample.inputs(), {}));
  WELDNN_ASSIGN_OR_RETURN(
      const auto seven,
      CompileAndRun(sample.graph, sample.inputs(), {.threads = 7}));
  WELDNN_RETURN_IF_ERROR(CheckSameBits(one, seven));
  return one;
}

Engine Wasm(const LoadOptions& load) {
  return {load.relaxed_simd ? "relaxed wasm" : "wasm",
          [load](const Sample& sample) -> Outputs {
            WELDNN_ASSIGN_OR_RETURN(
                const auto runs,
                RunInNode(sample.graph, sample.inputs(), {load}));
            return runs[0];
          }};
}

// Each graph runs on the host, and in one other way. There are seven, so each
// meets every operator that a seed asks for.
std::vector<Engine> EnginesFor(uint32_t seed) {
  const Engine host = Native({"host", {.threads = 2}});
  const std::vector<Variant> variants = Variants();
  const size_t way = seed % (variants.size() + 3);
  if (way < variants.size()) return {host, Native(variants[way])};
  if (way == variants.size()) return {{"1 and 7 threads", CutForOneAndSeven}};
  if (way == variants.size() + 1) return {host, Native(variants[0])};
  return {host, Wasm({.relaxed_simd = seed % 2 == 0})};
}

// LLVM, QEMU and Node start once, here, and each trial's process inherits them.
void WarmUp() {
  Sample sample;
  const ValueId x = sample.AddInput(Tensor::Zeros({}).value());
  sample.graph.outputs = {{"y", x}};
  for (uint32_t seed = 0; seed < 7; ++seed) {
    for (const Engine& engine : EnginesFor(seed))
      ASSERT_EQ(engine.run(sample).status(), absl::OkStatus()) << engine.name;
  }
}

// Gives the folder, in which `weldnn run` finds all that it needs.
std::filesystem::path Save(const Sample& sample, uint32_t seed) {
  const char* outputs = std::getenv("TEST_UNDECLARED_OUTPUTS_DIR");
  const std::filesystem::path folder =
      std::filesystem::path(outputs != nullptr ? outputs : testing::TempDir()) /
      absl::StrCat("seed-", seed);
  std::filesystem::create_directories(folder);
  absl::Status status =
      WriteFile(folder / "graph.json", {ToJson(sample.graph)});
  for (const auto& [name, id] : sample.graph.inputs)
    status.Update(WriteNpy(folder / (name + ".npy"), sample.data.at(name)));
  EXPECT_EQ(status, absl::OkStatus());
  return folder;
}

class RandomGraphs : public testing::TestWithParam<int> {};

TEST_P(RandomGraphs, MatchTheReference) {
  uint32_t first = 0;
  uint32_t count = kUsualSeeds;
  if (const char* seeds = std::getenv("WELDNN_SEEDS")) {
    const std::pair<std::string, std::string> parts =
        absl::StrSplit(seeds, ',');
    ASSERT_TRUE(absl::SimpleAtoi(parts.first, &first) &&
                absl::SimpleAtoi(parts.second, &count))
        << "WELDNN_SEEDS is " << seeds << ", but must be first,count";
  }
  ASSERT_NO_FATAL_FAILURE(WarmUp());

  std::map<std::string, int> trusted;
  int distrusted = 0;
  int faults = 0;
  for (uint32_t seed = first + GetParam();
       seed < first + count && faults < kMostFaults; seed += kShards) {
    const Sample sample = Generate(seed);
    const std::vector<Tensor> expected =
        EvaluateReference(sample.graph, sample.inputs()).value();
    for (const Engine& engine : EnginesFor(seed)) {
      const absl::Status verdict = Try(engine, sample, expected);
      if (!IsFault(verdict)) {
        ++(verdict.ok() ? trusted[engine.name] : distrusted);
        continue;
      }
      const Sample small = ShrinkFault(engine, sample);
      ADD_FAILURE() << "seed " << seed << ", " << engine.name << ": "
                    << verdict.message() << "\nIt shrinks to "
                    << Save(small, seed) << ":\n"
                    << ToString(small.graph);
      ++faults;
      break;
    }
  }
  for (const auto& [name, runs] : trusted)
    std::cout << name << ": " << runs << " right\n";
  std::cout << distrusted << " without a verdict\n";
  EXPECT_LE(distrusted, 1 + count / kShards / 50);
}

INSTANTIATE_TEST_SUITE_P(Shard, RandomGraphs, testing::Range(0, kShards));

TEST(Generate, ReachesEveryOperatorAndTypeAndNoDullOutput) {
  std::set<Op> ops;
  std::set<DataType> types;
  for (uint32_t seed = 0; seed < kUsualSeeds; ++seed) {
    const Sample sample = Generate(seed);
    for (const Node& node : sample.graph.nodes) ops.insert(node.op);
    for (const Value& value : sample.graph.values)
      types.insert(value.type.data_type);
    const auto outputs = EvaluateReference(sample.graph, sample.inputs());
    for (const Tensor& output : outputs.value())
      EXPECT_FALSE(IsDull(output)) << "seed " << seed;
  }
  for (const OpInfo& info : OpTable())
    EXPECT_TRUE(ops.contains(info.op)) << info.name;
  EXPECT_EQ(types.size(), kDataTypes.size());
}

TEST(ToJson, ReadsBackAsTheSameFunction) {
  for (uint32_t seed = 0; seed < OpTable().size(); ++seed) {
    Sample sample = Generate(seed);
    sample.graph.outputs.resize(1);
    const auto graph = ParseGraphJson(ToJson(sample.graph));
    ASSERT_EQ(graph.status(), absl::OkStatus());
    const Sample read = {*graph, sample.data};
    EXPECT_EQ(
        CheckSameBits(EvaluateReference(sample.graph, sample.inputs()).value(),
                      EvaluateReference(read.graph, read.inputs()).value()),
        absl::OkStatus())
        << "seed " << seed;
  }
}

}  // namespace
}  // namespace weldnn::test
