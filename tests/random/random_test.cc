// Random graphs against the reference evaluator. WELDNN_SEEDS=first,count in
// the environment tries others than the usual ones.

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <map>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/file.h"
#include "base/status.h"
#include "formats/graph_json_writer.h"
#include "graph/printer.h"
#include "graph/reference/evaluate.h"
#include "graph/sizes.h"
#include "graph/verify.h"
#include "gtest/gtest.h"
#include "ops/op_table.h"
#include "runtime/sizing.h"
#include "tests/differential/guarded_run.h"
#include "tests/differential/variants.h"
#include "tests/random/generate.h"
#include "tests/random/oracle.h"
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

Outputs UnknownIfNotServed(Outputs outputs) {
  if (!NeedsAnotherProgram(outputs.status())) return outputs;
  return absl::UnknownError(outputs.status().message());
}

Engine Native(const Variant& variant) {
  return {std::string(variant.name), [variant](const Sample& sample) {
            return UnknownIfNotServed(
                CompileAndRun(sample.graph, sample.inputs(), variant.options));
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
            WELDNN_ASSIGN_OR_RETURN(const auto model,
                                    WasmModel::Compile(sample.graph));
            return UnknownIfNotServed(model->Run(sample.inputs(), load));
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

std::string SizesText(const Sample& sample) {
  return absl::StrCat(
      "{", absl::StrJoin(sample.sizes().value(), " ", absl::PairFormatter("=")),
      "}");
}

// Of the calls of open programs. It is shared with the trials' processes.
struct Tally {
  int right = 0;
  int distrusted = 0;
  int refused = 0;     // By a guard.
  size_t current = 0;  // The call that is being tried.
};

bool ServesItsHints(const Graph& graph) {
  Sizes hints;
  for (const auto& [name, options] : SymbolsOf(graph))
    hints[name] = Hint(Dim::Named(name, options));
  return AtSizes(graph, hints).ok();
}

// `run` has a program, unless `compiled` says why not.
absl::Status TryCalls(const absl::Status& compiled,
                      absl::FunctionRef<Outputs(const Sample&)> run,
                      const std::vector<Sample>& calls, Tally& tally) {
  // A size that cannot stay open takes its hint, which was drawn freely. For
  // WebAssembly, it is an error.
  if ((absl::IsInvalidArgument(compiled) && !ServesItsHints(calls[0].graph)) ||
      absl::StrContains(compiled.message(), "cannot be left open")) {
    tally.refused += static_cast<int>(calls.size());
    return absl::OkStatus();
  }
  WELDNN_RETURN_IF_ERROR(compiled);
  for (; tally.current < calls.size(); ++tally.current) {
    const Sample& call = calls[tally.current];
    const Outputs actual = run(call);
    if (NeedsAnotherProgram(actual.status())) {
      ++tally.refused;
      continue;
    }
    WELDNN_RETURN_IF_ERROR(actual.status());
    absl::Status verdict = Judge(
        call, EvaluateReference(call.graph, call.inputs()).value(), *actual);
    if (IsFault(verdict)) return verdict;
    ++(verdict.ok() ? tally.right : tally.distrusted);
  }
  return absl::OkStatus();
}

// These two compile once, for all the calls.
absl::Status TryCalls(const Variant& variant, const std::vector<Sample>& calls,
                      Tally& tally) {
  const auto program = CompileChecked(calls[0].graph, variant.options);
  const auto run = [&](const Sample& call) {
    return RunChecked(*program, call.inputs());
  };
  return TryCalls(program.status(), run, calls, tally);
}

absl::Status TryCalls(const LoadOptions& load, const std::vector<Sample>& calls,
                      Tally& tally) {
  const auto model = WasmModel::Compile(calls[0].graph);
  const auto run = [&](const Sample& call) {
    return (*model)->Run(call.inputs(), load);
  };
  return TryCalls(model.status(), run, calls, tally);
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

// Reports a fault of the engine on `sample`, made small.
void Report(uint32_t seed, const Engine& engine, const Sample& sample,
            const absl::Status& verdict) {
  const Sample small = ShrinkFault(engine, sample);
  ADD_FAILURE() << "seed " << seed << ", " << engine.name << ": "
                << verdict.message() << "\nIt shrinks to " << Save(small, seed)
                << ", with " << SizesText(small) << ":\n"
                << ToString(small.graph);
}

class RandomGraphs : public testing::TestWithParam<int> {
 protected:
  void SetUp() override {
    if (const char* seeds = std::getenv("WELDNN_SEEDS")) {
      const std::pair<std::string, std::string> parts =
          absl::StrSplit(seeds, ',');
      ASSERT_TRUE(absl::SimpleAtoi(parts.first, &first_) &&
                  absl::SimpleAtoi(parts.second, &count_))
          << "WELDNN_SEEDS is " << seeds << ", but must be first,count";
    }
    WarmUp();
  }

  uint32_t first_ = 0;
  uint32_t count_ = kUsualSeeds;
};

TEST_P(RandomGraphs, MatchTheReference) {
  std::map<std::string, int> trusted;
  int distrusted = 0;
  int faults = 0;
  for (uint32_t seed = first_ + GetParam();
       seed < first_ + count_ && faults < kMostFaults; seed += kShards) {
    const Sample sample = Generate(seed);
    const std::vector<Tensor> expected =
        EvaluateReference(sample.graph, sample.inputs()).value();
    for (const Engine& engine : EnginesFor(seed)) {
      const absl::Status verdict = Try(engine, sample, expected);
      if (!IsFault(verdict)) {
        ++(verdict.ok() ? trusted[engine.name] : distrusted);
        continue;
      }
      Report(seed, engine, sample, verdict);
      ++faults;
      break;
    }
  }
  for (const auto& [name, runs] : trusted)
    std::cout << name << ": " << runs << " right\n";
  std::cout << distrusted << " without a verdict\n";
  EXPECT_LE(distrusted, 1 + count_ / kShards / 50);
}

TEST_P(RandomGraphs, WithOpenSizesMatchTheReference) {
  void* shared = mmap(nullptr, sizeof(Tally), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  ASSERT_NE(shared, MAP_FAILED);
  Tally& tally = *new (shared) Tally;
  std::vector<Variant> variants = Variants();
  variants.push_back({"host", {.threads = 2}});
  variants.push_back({"one thread", {}});
  variants.push_back({"seven threads", {.threads = 7}});
  int faults = 0;
  for (uint32_t seed = first_ + GetParam();
       seed < first_ + count_ && faults < kMostFaults; seed += kShards) {
    const std::vector<Sample> calls = GenerateOpen(seed);
    // With an odd count of ways, each shard has them all.
    const size_t way = seed % (variants.size() + 2);
    const bool is_native = way < variants.size();
    const LoadOptions load = {.relaxed_simd = way % 2 == 0};
    tally.current = 0;
    const absl::Status verdict = InOwnProcess([&] {
      return is_native ? TryCalls(variants[way], calls, tally)
                       : TryCalls(load, calls, tally);
    });
    if (verdict.ok()) continue;
    Report(seed, is_native ? Native(variants[way]) : Wasm(load),
           calls[tally.current], verdict);
    ++faults;
  }
  std::cout << tally.right << " calls right, " << tally.distrusted
            << " without a verdict, " << tally.refused
            << " refused by a guard\n";
  EXPECT_LE(tally.distrusted, 10 + tally.right / 50);
  EXPECT_LE(tally.refused, 10 + tally.right / 10);
  munmap(shared, sizeof(Tally));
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

// The reference is given an open graph's types, so it cannot check them.
TEST(GenerateOpen, OpensEveryOperatorWithTheTypesOfTheFixedOne) {
  std::set<Op> ops;
  size_t count = 0;
  for (uint32_t seed = 0; seed < kUsualSeeds; ++seed) {
    const std::vector<Sample> calls = GenerateOpen(seed);
    count += calls.size();
    const Graph& graph = calls[0].graph;
    for (const Node& node : graph.nodes) {
      const auto is_open = [&](ValueId x) {
        return x != kNoValue && !graph.values[x].type.is_fixed();
      };
      if (is_open(node.results[0]) ||
          std::ranges::any_of(node.operands, is_open))
        ops.insert(node.op);
    }
    for (const Sample& call : calls)
      EXPECT_EQ(Verify(call.Fixed().value().graph), absl::OkStatus())
          << "seed " << seed << " with " << SizesText(call);
  }
  for (const OpInfo& info : OpTable())
    EXPECT_TRUE(ops.contains(info.op)) << info.name;
  EXPECT_GE(count, 7 * kUsualSeeds);
}

TEST(ToJson, ReadsBackAsTheSameFunction) {
  for (uint32_t seed = 0; seed < OpTable().size(); ++seed) {
    Sample sample = seed % 2 == 0 ? Generate(seed) : GenerateOpen(seed).back();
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
