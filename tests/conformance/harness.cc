#include "tests/conformance/harness.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>
#include <system_error>
#include <utility>

#include "base/status.h"
#include "formats/graph_json_parts.h"
#include "gtest/gtest.h"
#include "tests/conformance/compare.h"

namespace weldnn::conformance {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

fs::path SharedFolder() {
  if (const char* folder = std::getenv("WELDNN_SHARED")) return folder;
  std::error_code error;
  const fs::path file = fs::canonical("tests/conformance/harness.h", error);
  return (file.parent_path() / "../../../shared").lexically_normal();
}

absl::StatusOr<Tolerance> ReadTolerance(const Json& json) {
  const std::string metric = json.at("metric");
  const double value = json.at("value");
  if (metric == "ULP") return Tolerance{Tolerance::Metric::kUlp, value};
  if (metric == "ATOL") return Tolerance{Tolerance::Metric::kAbsolute, value};
  return Invalid("the metric is ", metric, ", but must be ULP or ATOL");
}

absl::Status CheckType(const TensorType& type, const Json& expected) {
  WELDNN_ASSIGN_OR_RETURN(const TensorType wanted,
                          TensorTypeFromJson(expected));
  if (type == wanted) return absl::OkStatus();
  return Invalid("is ", ToString(type), ", but should be ", ToString(wanted));
}

absl::Status CheckData(const Tensor& actual, const Json& expected,
                       const Tolerance& tolerance) {
  WELDNN_RETURN_IF_ERROR(CheckType(actual.type, expected));
  const Json& data = expected.at("data");
  if (data.is_array() && std::ssize(data) != actual.type.element_count()) {
    return Invalid("the case lists ", data.size(), " elements for ",
                   ToString(actual.type));
  }
  std::vector<Number> numbers;
  for (const Json& element : data) {  // A lone number is its own only element.
    WELDNN_ASSIGN_OR_RETURN(numbers.emplace_back(), NumberFromJson(element));
  }
  return Compare(tolerance, actual, [&](int64_t i) {
    return numbers[numbers.size() == 1 ? 0 : i];
  });
}

absl::StatusOr<Runs> RunOnFeeds(const Graph& graph, const Json& feeds,
                                const ManyRunner& run) {
  std::vector<Tensor> inputs;
  for (const auto& [name, value] : graph.inputs) {
    WELDNN_ASSIGN_OR_RETURN(
        inputs.emplace_back(),
        TensorFromJson(graph.values[value].type.fixed(), feeds.at(name)));
  }
  return run(graph, inputs);
}

absl::Status CheckCase(const Json& test, const ManyRunner& run) {
  const absl::StatusOr<Graph> graph = GraphFromJson(test.at("graph"));
  if (test.value("error", false)) {
    return graph.ok() ? Invalid("built, but should be refused")
                      : absl::OkStatus();
  }
  WELDNN_RETURN_IF_ERROR(graph.status());
  const Json& expected = test.at("expected");
  if (expected.size() != graph->outputs.size()) {
    return Invalid("has ", graph->outputs.size(), " outputs, but should have ",
                   expected.size());
  }
  for (const auto& [name, value] : graph->outputs) {
    WELDNN_RETURN_IF_ERROR(At(
        name, CheckType(graph->values[value].type.fixed(), expected.at(name))));
  }
  if (!test.contains("feeds")) return absl::OkStatus();

  WELDNN_ASSIGN_OR_RETURN(const Tolerance tolerance,
                          ReadTolerance(test.at("tolerance")));
  WELDNN_ASSIGN_OR_RETURN(const Runs runs,
                          RunOnFeeds(*graph, test.at("feeds"), run));
  if (runs.empty()) return Invalid("did not run");
  for (size_t number = 0; number < runs.size(); ++number) {
    for (size_t i = 0; i < graph->outputs.size(); ++i) {
      const std::string& name = graph->outputs[i].name;
      WELDNN_RETURN_IF_ERROR(
          At(runs.size() == 1 ? name : absl::StrCat(name, " of run ", number),
             CheckData(runs[number].at(i), expected.at(name), tolerance)));
    }
  }
  return absl::OkStatus();
}

void CheckFile(const fs::path& path, const ManyRunner& run) {
  std::ifstream file(path);
  int cases = 0;
  for (std::string line; std::getline(file, line);) {
    const Json test = Json::parse(line);
    ++cases;
    if (const absl::Status status = CheckCase(test, run); !status.ok()) {
      ADD_FAILURE_AT(path.c_str(), cases)
          << test.at("name") << ": " << status.message();
    }
  }
  EXPECT_GT(cases, 0) << path << " has no cases";
  testing::Test::RecordProperty("cases", cases);
}

class FunctionTest : public testing::Test {
 public:
  explicit FunctionTest(std::function<void()> body) : body_(std::move(body)) {}
  void TestBody() override { body_(); }

 private:
  std::function<void()> body_;
};

void Register(const std::string& suite, std::string name,
              const std::function<void()>& body) {
  std::ranges::replace(name, '-', '_');  // A filter reads '-' as "but not".
  testing::RegisterTest(suite.c_str(), name.c_str(), nullptr, nullptr, __FILE__,
                        __LINE__, [body] { return new FunctionTest(body); });
}

}  // namespace

Runner WithConstantsAsInputs(Runner run) {
  return [run = std::move(run)](Graph graph, absl::Span<const Tensor> feeds) {
    std::vector<Tensor> inputs(feeds.begin(), feeds.end());
    for (ValueId id = 0; id < std::ssize(graph.values); ++id) {
      auto& [type, constant] = graph.values[id];
      if (!constant) continue;
      graph.inputs.push_back({absl::StrCat("constant ", id), id});
      inputs.push_back({type.fixed(), *constant});
      constant.reset();
    }
    return run(graph, inputs);
  };
}

bool RegisterCases(const std::string& suite, const std::string& folder,
                   const Runner& run) {
  return RegisterCasesOfMany(
      suite, folder,
      [run](const Graph& graph,
            absl::Span<const Tensor> inputs) -> absl::StatusOr<Runs> {
        WELDNN_ASSIGN_OR_RETURN(std::vector<Tensor> outputs,
                                run(graph, inputs));
        return Runs{std::move(outputs)};
      });
}

bool RegisterCasesOfMany(const std::string& suite, const std::string& folder,
                         const ManyRunner& run) {
  const fs::path path = SharedFolder() / folder;
  std::set<fs::path> files;  // Sorted, so that all shards agree.
  std::error_code error;
  for (const fs::path& file : fs::directory_iterator(path, error)) {
    if (file.extension() == ".jsonl") files.insert(file);
  }
  if (files.empty()) {
    Register(suite, "Absent", [path] {
      GTEST_SKIP() << "No cases were run: there are none in " << path
                   << ". Set WELDNN_SHARED to the folder that holds them.";
    });
  }
  for (const fs::path& file : files) {
    Register(suite, file.stem(), [file, run] { CheckFile(file, run); });
  }
  return !files.empty();
}

}  // namespace weldnn::conformance
