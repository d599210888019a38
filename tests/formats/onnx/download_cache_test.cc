// Models in Hugging Face's cache, whose files are links, and what only looks
// like that.

#include <filesystem>
#include <string>

#include "gmock/gmock.h"
#include "graph/reference/evaluate.h"
#include "tests/formats/onnx/models.h"
#include "weldnn/onnx.h"

namespace weldnn {
namespace {

namespace fs = std::filesystem;

constexpr char kOwnModel[] = "hub/models--a--b/blobs/11aa";
constexpr char kOwnData[] = "hub/models--a--b/blobs/22bb";
constexpr char kSharedModel[] = "hub/blobs/33/33cc";
constexpr char kSharedData[] = "hub/blobs/44/44dd";
constexpr char kSnapshot[] = "hub/models--a--b/snapshots/0f/";

// Relative, as the cache's are.
void Link(const std::string& from, const std::string& to) {
  if (from == to) return;
  const fs::path folder = TestPath(from).parent_path();
  fs::create_directories(folder);
  fs::create_symlink(TestPath(to).lexically_relative(folder), TestPath(from));
}

// Where the two files really are. The snapshot reaches them by way of the
// repository's blobs.
struct Layout {
  std::string model;
  std::string data;
  std::string folder = kSnapshot;
  std::string location = "weights";
};

// The model's one weight, or the error.
std::string Weight(const Layout& layout) {
  fs::remove_all(TestPath(""));
  WriteTestFile(layout.data, "\7");
  WriteTestFile(
      layout.model,
      Serialize("opset_import { version: 20 } graph { initializer { name: 'y' "
                "data_type: 2 data_location: EXTERNAL external_data { key: "
                "'location' value: '" +
                layout.location + "' } } output { name: 'y' } }"));
  const std::string model = layout.folder + "model.onnx";
  Link(kOwnModel, layout.model);
  Link(kOwnData, layout.data);
  if (layout.model != model) Link(model, kOwnModel);
  Link(layout.folder + "weights", kOwnData);
  const absl::StatusOr<Graph> graph = LoadOnnx(TestPath(model));
  if (!graph.ok()) return std::string(graph.status().message());
  return EvaluateReference(*graph, {}).value().front().Get(0).ToString();
}

auto IsRefused() { return testing::EndsWith("stays in the model's folder"); }

TEST(OnnxDownloadCache, EitherFileMayBeARepositorysBlobOrAShared) {
  for (const char* model : {kOwnModel, kSharedModel}) {
    for (const char* data : {kOwnData, kSharedData}) {
      for (const std::string within : {"", "onnx/", "snapshots/onnx/"}) {
        EXPECT_EQ(Weight({model, data, kSnapshot + within}), "7")
            << model << " " << data << " " << within;
      }
    }
  }
}

TEST(OnnxDownloadCache, LinksLeadToNothingButBlobs) {
  for (const char* data :
       {"token", "hub/token", "hub/blobs/44dd", "hub/blobs/44/44dd.refs",
        "hub/blobs/keys/44dd", "hub/blobs/44/44/44dd", "blobs/44/44dd",
        "other/blobs/44/44dd", "hub/models--a--c/blobs/22bb",
        "hub/models--a--b/refs/main"}) {
    EXPECT_THAT(Weight({kOwnModel, data}), IsRefused()) << data;
    EXPECT_THAT(Weight({kSharedModel, data}), IsRefused()) << data;
  }
}

TEST(OnnxDownloadCache, AModelCannotNameABlob) {
  for (const std::string& location :
       {std::string("../../blobs/22bb"), TestPath(kOwnData).string()}) {
    EXPECT_THAT(Weight({kOwnModel, kOwnData, kSnapshot, location}),
                IsRefused());
  }
}

TEST(OnnxDownloadCache, AnUnpackedArchiveIsNoSnapshot) {
  EXPECT_THAT(Weight({std::string(kSnapshot) + "model.onnx", kSharedData}),
              IsRefused());
  for (const char* folder : {"hub/archive/", "archive/a/snapshots/0f/"}) {
    EXPECT_THAT(Weight({kOwnModel, kSharedData, folder}), IsRefused());
  }
}

TEST(OnnxDownloadCache, AFolderOfBlobsCannotBeALink) {
  ASSERT_EQ(Weight({kOwnModel, kSharedData}), "7");
  fs::rename(TestPath("hub/blobs"), TestPath("private"));
  Link("hub/blobs", "private");
  EXPECT_THAT(LoadOnnx(TestPath(kSnapshot) / "model.onnx").status().message(),
              IsRefused());
}

}  // namespace
}  // namespace weldnn
