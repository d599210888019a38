// Files of earlier releases, which every later one must open. Never change or
// regenerate one: a new format version gets a folder of its own.
//
// A folder is named for the version of its .weld files. Each graph.weld is the
// graph.json or model.onnx beside it, as its release compiled that. Each
// NAME.npy is an input of it, or the output that the release gave. From version
// 2 on, those of each call have a folder.

#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include "absl/strings/str_replace.h"
#include "base/file.h"
#include "gmock/gmock.h"
#include "runtime/weld/reader.h"
#include "tests/api/run_compiled.h"
#include "tests/differential/is_close.h"
#include "tests/targets/run.h"
#include "weldnn/weldnn.h"

namespace weldnn {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;

void ExpectVersion1Results(const absl::StatusOr<CompiledGraph>& model) {
  ASSERT_EQ(model.status(), absl::OkStatus());
  const std::vector<float> x = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
  std::vector<float> edges(2);
  std::vector<float> states(3);
  std::vector<int64_t> ids(3);
  ASSERT_EQ(model->Run({{"x", x}},
                       {{"edges", edges}, {"states", states}, {"ids", ids}}),
            absl::OkStatus());
  EXPECT_THAT(edges, ElementsAre(8, 8));
  EXPECT_THAT(states, testing::Pointwise(testing::FloatNear(1e-6),
                                         {-0.1148156, -0.0553802, -0.0256781}));
  EXPECT_THAT(ids, testing::Each((int64_t{1} << 53) + 4));
}

TEST(Version1, GraphJson) {
  const auto graph = ReadGraphJson("tests/compatibility/v1/graph.json");
  ASSERT_EQ(graph.status(), absl::OkStatus());
  ExpectVersion1Results(Context::Create()->Compile(*graph));
}

TEST(Version1, WeldFile) {
  ExpectVersion1Results(
      Context::Create()->Load("tests/compatibility/v1/graph.weld"));
}

fs::path Version1(const std::string& name) {
  return "tests/compatibility/v1/" + name;
}

std::vector<Tensor> Stored(const fs::path& folder,
                           absl::Span<const Port> ports) {
  std::vector<Tensor> tensors;
  for (const auto& [name, type] : ports) {
    const NpyArray array = ReadNpy(folder / (name + ".npy")).value();
    tensors.push_back(ToTensor(array, type.data_type).value());
    EXPECT_EQ(tensors.back().type, type) << name;
  }
  return tensors;
}

void ExpectStored(const fs::path& folder, absl::Span<const Port> ports,
                  const absl::StatusOr<std::vector<Tensor>>& outputs) {
  ASSERT_EQ(outputs.status(), absl::OkStatus());
  const std::vector<Tensor> expected = Stored(folder, ports);
  for (size_t i = 0; i < ports.size(); ++i)
    EXPECT_TRUE(test::IsClose((*outputs)[i], expected[i])) << ports[i].name;
}

void ExpectStoredResults(const fs::path& folder,
                         const absl::StatusOr<CompiledGraph>& model) {
  ASSERT_EQ(model.status(), absl::OkStatus());
  EXPECT_EQ(std::ranges::count(fs::directory_iterator(folder), ".npy",
                               [](const fs::directory_entry& file) {
                                 return file.path().extension();
                               }),
            model->inputs().size() + model->outputs().size());
  ExpectStored(folder, model->outputs(),
               RunInOrder(*model, Stored(folder, model->inputs())));
}

class Version1Case : public testing::TestWithParam<std::string> {
 protected:
  const fs::path folder_ = Version1(GetParam());
  const Context context_ = Context::Create().value();
};

TEST_P(Version1Case, GraphJson) {
  const auto graph = ReadGraphJson(folder_ / "graph.json");
  ASSERT_EQ(graph.status(), absl::OkStatus());
  ExpectStoredResults(folder_, context_.Compile(*graph));
}

TEST_P(Version1Case, WeldFile) {
  ExpectStoredResults(folder_, context_.Load(folder_ / "graph.weld"));
}

// So the runtime of that release can still load it.
TEST_P(Version1Case, CompilesToAFileOfVersion1) {
  const fs::path path = testing::TempDir() + "/" + GetParam() + ".weld";
  ASSERT_EQ(CompileToFile(ReadGraphJson(folder_ / "graph.json").value(), path),
            absl::OkStatus());
  constexpr size_t kMagicAndVersion = 12;
  EXPECT_EQ(AsText(MapFile(path).value()).substr(0, kMagicAndVersion),
            AsText(MapFile(folder_ / "graph.weld").value())
                .substr(0, kMagicAndVersion));
}

INSTANTIATE_TEST_SUITE_P(, Version1Case,
                         testing::Values("attributes", "in_place",
                                         "in_place_copy", "narrow_weights",
                                         "repeat", "targets"),
                         [](const auto& info) { return info.param; });

TEST(Version1, AnOutputMayOverwriteItsInput) {
  for (const fs::path& folder :
       {Version1("in_place"), Version1("in_place_copy")}) {
    const CompiledGraph model =
        Context::Create()->Load(folder / "graph.weld").value();
    const auto [type, given] = Stored(folder, model.inputs())[0];
    Buffer data = Buffer::CopyOf(given.data(), given.size()).value();
    ASSERT_EQ(model.Run({{"x", data.data(), data.size()}},
                        {{"y", data.mutable_data(), data.size()}}),
              absl::OkStatus());
    ExpectStored(folder, model.outputs(), std::vector{Tensor{type, data}});
  }
}

TEST(Version1, EveryTargetOfAFileIsRead) {
  const fs::path folder = Version1("targets");
  const weld::Reader file = weld::Reader::Open(folder / "graph.weld").value();
  ASSERT_THAT(file.targets(),
              ElementsAre("aarch64", "x86-64-v2", "x86-64-v3", "x86-64-v4"));
  const auto pool = ThreadPool::Create(1).value();
  for (size_t i = 0; i < file.targets().size(); ++i) {
    const absl::StatusOr<Program> program = file.Read(i, *pool);
    ASSERT_EQ(program.status(), absl::OkStatus());
    if (program->target != "aarch64") continue;
    ExpectStored(folder, program->outputs,
                 test::RunOnAArch64(*program, Stored(folder, program->inputs)));
  }
}

Tensor StoredIn(const fs::path& call, const DeclaredPort& port) {
  return ToTensor(ReadNpy(call / (port.name + ".npy")).value(),
                  port.data_type.value())
      .value();
}

// By its folder, such as "v2/repeat".
class SessionCase : public testing::TestWithParam<std::string> {
 protected:
  void ExpectStoredCalls(const fs::path& model) const {
    const auto session = Session::Open(Context::Create().value(), model);
    ASSERT_EQ(session.status(), absl::OkStatus());
    const ModelSignature& ports = session->signature();
    ASSERT_TRUE(fs::exists(folder_ / "call0"));
    for (const fs::directory_entry& call : fs::directory_iterator(folder_)) {
      if (!call.is_directory()) continue;
      SCOPED_TRACE(call.path());
      EXPECT_EQ(std::distance(fs::directory_iterator(call), {}),
                ports.inputs.size() + ports.outputs.size());
      NamedTensors inputs;
      for (const DeclaredPort& port : ports.inputs)
        inputs[port.name] = StoredIn(call, port);
      const absl::StatusOr<NamedTensors> outputs = session->Run(inputs);
      ASSERT_EQ(outputs.status(), absl::OkStatus());
      for (const DeclaredPort& port : ports.outputs)
        EXPECT_TRUE(test::IsClose(outputs->at(port.name), StoredIn(call, port)))
            << port.name;
    }
  }

  const fs::path folder_ = "tests/compatibility/" + GetParam();
};

TEST_P(SessionCase, Source) {
  const fs::path json = folder_ / "graph.json";
  ExpectStoredCalls(fs::exists(json) ? json : folder_ / "model.onnx");
}

TEST_P(SessionCase, WeldFile) {
  const fs::path path = folder_ / "graph.weld";
  constexpr size_t kVersionAt = 8;
  EXPECT_EQ(AsText(MapFile(path).value())[kVersionAt], GetParam()[1] - '0');
  ExpectStoredCalls(path);

  const weld::Reader file = weld::Reader::Open(path).value();
  const auto pool = ThreadPool::Create(1).value();
  for (size_t i = 0; i < file.targets().size(); ++i)
    EXPECT_EQ(file.Read(i, *pool).status(), absl::OkStatus()) << i;
}

INSTANTIATE_TEST_SUITE_P(, SessionCase,
                         testing::Values("v2/formulas", "v2/programs",
                                         "v2/repeat", "v2/windows", "v3/fixed",
                                         "v3/open"),
                         [](const auto& info) {
                           return absl::StrReplaceAll(info.param, {{"/", "_"}});
                         });

TEST(Version2, AFileKeepsItsBounds) {
  const Session session =
      Session::Open(Context::Create().value(),
                    "tests/compatibility/v2/formulas/graph.weld")
          .value();
  for (const int64_t tokens : {1, 513}) {
    const Tensor x =
        Tensor::Zeros({DataType::kFloat32, {1, tokens, 8}}).value();
    EXPECT_TRUE(absl::IsInvalidArgument(session.Run({{"x", x}}).status()))
        << tokens;
  }
}

}  // namespace
}  // namespace weldnn
