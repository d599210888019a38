#include <array>
#include <future>
#include <map>
#include <memory>
#include <span>

#include "gmock/gmock.h"
#include "tests/api/fixtures.h"
#include "weldnn/weldnn_c.h"

namespace weldnn::test {
namespace {

using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;

#define ASSERT_OK(call) ASSERT_EQ(call, WELDNN_OK) << weldnn_last_error()

void ExpectError(weldnn_status status, const char* message,
                 weldnn_status expected = WELDNN_INVALID_ARGUMENT) {
  EXPECT_EQ(status, expected) << message;
  EXPECT_THAT(weldnn_last_error(), HasSubstr(message));
}

constexpr std::array<int64_t, 2> kShape = {2, 2};
constexpr weldnn_tensor_type kType = {WELDNN_FLOAT32, 2, kShape.data()};
using Matrix = std::array<float, 4>;
constexpr Matrix kX = {1, 2, 3, -4};

// Starts with the graph y = relu(2 x w), where w swaps the columns.
class CApi : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_OK(weldnn_context_create(nullptr, &context_));
    ASSERT_OK(weldnn_builder_create(&builder_));
    const Matrix swap = {0, 1, 1, 0};
    std::array<weldnn_operand, 3> operands = {};
    ASSERT_OK(weldnn_builder_input(builder_, "x", kType, operands.data()));
    ASSERT_OK(weldnn_builder_constant(builder_, kType, swap.data(), 16,
                                      &operands[1]));
    weldnn_operand product = 0;
    ASSERT_OK(weldnn_builder_apply(builder_, "gemm", operands.data(), 3,
                                   R"({"alpha": 2})", &product, 1));
    ASSERT_OK(
        weldnn_builder_apply(builder_, "relu", &product, 1, nullptr, &y_, 1));
    const weldnn_named_operand output = {"y", y_};
    ASSERT_OK(weldnn_builder_build(builder_, &output, 1, &graph_));
  }
  void TearDown() override {
    weldnn_context_destroy(context_);
    weldnn_builder_destroy(builder_);
    weldnn_graph_destroy(graph_);
    weldnn_model_destroy(model_);
  }
  void ExpectModelIsRight() const {
    Matrix y = {};
    const weldnn_input input = {"x", kX.data(), 16};
    const weldnn_output output = {"y", y.data(), 16};
    ASSERT_OK(weldnn_model_run(model_, &input, 1, &output, 1, nullptr, 0));
    EXPECT_THAT(y, ElementsAre(4, 2, 0, 6));
  }

  weldnn_context* context_ = nullptr;
  weldnn_builder* builder_ = nullptr;
  weldnn_graph* graph_ = nullptr;
  weldnn_model* model_ = nullptr;
  weldnn_operand y_ = 0;
};

TEST_F(CApi, CompilesDescribesAndRuns) {
  EXPECT_EQ(weldnn_abi_version(), 1U);
  EXPECT_STREQ(weldnn_version(), WELDNN_VERSION);
  ASSERT_OK(weldnn_compile(context_, graph_, nullptr, &model_));
  const weldnn_ports outputs = weldnn_model_outputs(model_);
  ASSERT_EQ(outputs.count, 1U);
  EXPECT_STREQ(outputs.items[0].name, "y");
  EXPECT_EQ(outputs.items[0].bytes, 16U);
  EXPECT_EQ(outputs.items[0].type.shape[1], 2);
  weldnn_context_destroy(std::exchange(context_, nullptr));
  ExpectModelIsRight();
}

TEST_F(CApi, StoresAndLoads) {
  const std::string path = Folder() / "m.weld";
  ExpectError(weldnn_model_load(context_, path.c_str(), &model_),
              "no such file", WELDNN_NOT_FOUND);
  const char* arm = "aarch64";
  ASSERT_OK(weldnn_compile_to_file(graph_, path.c_str(), &arm, 1, nullptr));
  ExpectError(weldnn_model_load(context_, path.c_str(), &model_), "aarch64",
              WELDNN_UNSUPPORTED);
  std::filesystem::resize_file(path, 100);
  ExpectError(weldnn_model_load(context_, path.c_str(), &model_), "truncated",
              WELDNN_DAMAGED);
  ASSERT_OK(weldnn_compile_to_file(graph_, path.c_str(), nullptr, 0, nullptr));
  ASSERT_OK(weldnn_model_load(context_, path.c_str(), &model_));
  ExpectModelIsRight();
}

TEST_F(CApi, CompilesToMemoryAndLoadsFromAnyAlignment) {
  const std::string path = Folder() / "m.weld";
  ASSERT_OK(weldnn_compile_to_file(graph_, path.c_str(), nullptr, 0, nullptr));
  weldnn_buffer* buffer = nullptr;
  ASSERT_OK(weldnn_compile_to_memory(graph_, nullptr, 0, nullptr, &buffer));
  const std::string file(static_cast<const char*>(weldnn_buffer_data(buffer)),
                         weldnn_buffer_bytes(buffer));
  weldnn_buffer_destroy(buffer);
  EXPECT_EQ(file, Contents(path));

  std::string bytes = " " + file;
  weldnn_session* session = nullptr;
  ExpectError(weldnn_model_load_from_memory(context_, &bytes[1], 100, &model_),
              "truncated", WELDNN_DAMAGED);
  ExpectError(weldnn_model_load_from_memory(context_, &bytes[1], 0, &model_),
              "truncated", WELDNN_DAMAGED);
  ExpectError(
      weldnn_model_load_from_memory(context_, &bytes[1], SIZE_MAX, &model_),
      "the limit is 1 TiB");
  ExpectError(
      weldnn_session_from_weld(context_, bytes.data(), 100, nullptr, &session),
      "the model in memory: is not a .weld file");
  ASSERT_OK(
      weldnn_model_load_from_memory(context_, &bytes[1], file.size(), &model_));
  ASSERT_OK(weldnn_session_from_weld(context_, &bytes[1], file.size(), nullptr,
                                     &session));
  std::ranges::fill(bytes, 0);
  ExpectModelIsRight();
  const weldnn_value x = {"x", kType, kX.data(), 16};
  weldnn_results* results = nullptr;
  ASSERT_OK(weldnn_session_run(session, &x, 1, nullptr, 0, &results));
  EXPECT_THAT(
      *static_cast<const Matrix*>(weldnn_results_values(results).items[0].data),
      ElementsAre(4, 2, 0, 6));
  weldnn_results_destroy(results);
  weldnn_session_destroy(session);
}

TEST_F(CApi, MakesCompactFiles) {
  std::array<weldnn_operand, 2> factors = {};
  constexpr int64_t kWidth = 256;
  const std::array<int64_t, 2> shape = {kWidth, kWidth};
  const weldnn_tensor_type type = {WELDNN_FLOAT32, 2, shape.data()};
  const Floats weights = Ramp(kWidth * kWidth, 1);
  ASSERT_OK(weldnn_builder_input(builder_, "rows", type, factors.data()));
  ASSERT_OK(weldnn_builder_constant(builder_, type, weights.data(),
                                    4 * weights.size(), &factors[1]));
  weldnn_named_operand output = {"y"};
  ASSERT_OK(weldnn_builder_apply(builder_, "matmul", factors.data(), 2, nullptr,
                                 &output.operand, 1));
  weldnn_graph_destroy(graph_);
  ASSERT_OK(weldnn_builder_build(builder_, &output, 1, &graph_));

  const std::array targets = {"x86-64-v2", "x86-64-v3", "x86-64-v4"};
  for (const uint64_t flags : {uint64_t{0}, uint64_t{WELDNN_COMPACT}}) {
    const weldnn_compile_options options = {sizeof(options), flags};
    weldnn_buffer* buffer = nullptr;
    ASSERT_OK(
        weldnn_compile_to_memory(graph_, targets.data(), 3, &options, &buffer));
    EXPECT_EQ(weldnn_buffer_bytes(buffer) < 6 * weights.size(), flags != 0);
    weldnn_buffer_destroy(buffer);
  }
}

TEST_F(CApi, TakesTheContextOptionsOfVersion1) {
  // What follows them in the caller's memory is not theirs.
  const std::array<int64_t, 4> options = {24, 1, 0, -1};
  weldnn_context_destroy(context_);
  ASSERT_OK(weldnn_context_create(
      reinterpret_cast<const weldnn_context_options*>(options.data()),
      &context_));
  ASSERT_OK(weldnn_compile(context_, graph_, nullptr, &model_));
  ExpectModelIsRight();
}

TEST_F(CApi, ReportsTheSupportLimits) {
  const weldnn_support_limits* limits = nullptr;
  ExpectError(weldnn_get_support_limits(nullptr), "limits is null");
  ASSERT_OK(weldnn_get_support_limits(&limits));
  EXPECT_EQ(limits->max_tensor_bytes, int64_t{64} << 30);
  EXPECT_EQ(limits->any_tensor.max_rank, 8U);
  std::map<std::string, std::string> ranks;
  for (const weldnn_operator_limits& op :
       std::span(limits->operators, limits->operator_count)) {
    std::string& text = ranks[op.name] =
        op.is_extension != 0 ? "extension" : "";
    for (const weldnn_tensor_limits& x : std::span(op.tensors, op.tensor_count))
      absl::StrAppend(&text, " ", x.name, x.min_rank, x.max_rank);
    if (std::string_view(op.name) != "relu") continue;
    // It takes just the types that it says.
    for (weldnn_data_type type = 0; type <= WELDNN_UINT16; ++type) {
      weldnn_operand x = 0;
      ASSERT_OK(weldnn_builder_input(builder_, absl::StrCat(type).c_str(),
                                     {type, 2, kShape.data()}, &x));
      EXPECT_EQ(weldnn_builder_apply(builder_, "relu", &x, 1, nullptr, &y_,
                                     1) == WELDNN_OK,
                (op.tensors[0].data_types >> type & 1) != 0);
    }
  }
  EXPECT_EQ(ranks["relu"], " input08 output08");
  EXPECT_EQ(ranks["conv2d"], " input44 filter44 bias11 output44");
  EXPECT_THAT(ranks["gru"], testing::EndsWith(" output033 output144"));
  EXPECT_THAT(ranks["range"], testing::StartsWith("extension"));
}

TEST_F(CApi, BuildsAndDispatchesOnTheTimeline) {
  using Built = std::promise<weldnn_model*>;
  Built built;
  const auto done = [](void* user, weldnn_status, weldnn_model* model) {
    static_cast<Built*>(user)->set_value(model);
  };
  ASSERT_OK(
      weldnn_compile_async(context_, graph_, nullptr, done, &built, nullptr));
  weldnn_graph_destroy(std::exchange(graph_, nullptr));
  model_ = built.get_future().get();

  weldnn_tensor* x = nullptr;
  weldnn_tensor* y = nullptr;
  ASSERT_OK(weldnn_tensor_create(context_, kType, WELDNN_WRITABLE, &x));
  ASSERT_OK(weldnn_tensor_create(context_, kType, WELDNN_READABLE, &y));
  ASSERT_OK(weldnn_write(context_, x, kX.data(), 16));
  const weldnn_named_tensor input = {"x", x};
  const weldnn_named_tensor output = {"y", y};
  ASSERT_OK(weldnn_dispatch(context_, model_, &input, 1, &output, 1));
  weldnn_tensor_destroy(x);
  float first = 0;
  const auto keep = [](void* user, weldnn_status, const void* data, size_t) {
    *static_cast<float*>(user) = *static_cast<const float*>(data);
  };
  ASSERT_OK(weldnn_read_async(context_, y, keep, &first));
  Matrix result = {};
  ExpectError(weldnn_read(context_, y, result.data(), 12), "needs 16");
  ASSERT_OK(weldnn_read(context_, y, result.data(), 16));
  EXPECT_THAT(result, ElementsAre(4, 2, 0, 6));
  EXPECT_EQ(first, 4);
  weldnn_context_lose(context_);
  ExpectError(weldnn_read(context_, y, result.data(), 16), "lost",
              WELDNN_CONTEXT_LOST);
  weldnn_tensor_destroy(y);
}

TEST_F(CApi, ABuilderGoesOnAfterAnError) {
  weldnn_operand result = 0;
  const auto apply = [&](const char* op, weldnn_operand x, const char* json) {
    return weldnn_builder_apply(builder_, op, &x, 1, json, &result, 1);
  };
  ExpectError(apply("softmx", y_, nullptr), "softmax");
  ExpectError(apply("relu", y_ + 100, nullptr), "this builder");
  ExpectError(apply("relu", 0, nullptr), "input is missing");
  ExpectError(apply("softmax", y_, R"({"axis": 2, "label": "top"})"), "[top]");
  ExpectError(apply("softmax", y_, R"({"axes": 1})"), "\"axis\"");
  ExpectError(apply("softmax", y_, "[1]"), "an object");
  ExpectError(apply("softmax", y_, "{"), "softmax");
  ExpectError(apply("split", y_, R"({"splits": 2})"), "must be 2");
  ExpectError(
      weldnn_builder_constant(builder_, kType, kX.data(), SIZE_MAX, &result),
      "needs 16");
  ASSERT_OK(apply("reshape", y_, R"({"newShape": [4]})"));
  weldnn_tensor_type type = {};
  ASSERT_OK(weldnn_builder_type_of(builder_, result, &type));
  EXPECT_THAT(absl::MakeSpan(type.shape, type.rank), ElementsAre(4));
}

TEST_F(CApi, ABuilderTakesOpenSizes) {
  weldnn_operand x = 0;
  const auto input = [&](weldnn_open_axis axis) {
    return weldnn_builder_open_input(builder_, "open", kType, &axis, 1, &x);
  };
  ExpectError(input({.axis = 2, .name = "rows"}), "the rank is 2");
  ExpectError(input({}), "a name in axes is null");
  ExpectError(input({.name = "a b"}), "a name is a letter");
  ExpectError(input({.name = "rows", .min = 3, .max = 2}), "min <= max");
  ASSERT_OK(input({.name = "rows", .max = 9}));
  weldnn_operand flat = 0;
  ASSERT_OK(weldnn_builder_apply(builder_, "reshape", &x, 1,
                                 R"({"newShape": [1, "rows*2"]})", &flat, 1));
  weldnn_tensor_type type = {};
  ASSERT_OK(weldnn_builder_type_of(builder_, flat, &type));
  EXPECT_THAT(absl::MakeSpan(type.shape, type.rank), ElementsAre(1, -1));
  const char* formula = nullptr;
  ASSERT_OK(weldnn_builder_formula_of(builder_, flat, 1, &formula));
  EXPECT_STREQ(formula, "2*rows");
  ExpectError(weldnn_builder_formula_of(builder_, flat, 2, &formula),
              "axis is 2");
}

TEST_F(CApi, RefusesNullsAndNumbersThatMeanNothing) {
  weldnn_tensor* tensor = nullptr;
  ExpectError(weldnn_compile(context_, nullptr, nullptr, &model_),
              "graph is null");
  ExpectError(weldnn_compile(context_, graph_, nullptr, nullptr), "is null");
  ExpectError(weldnn_tensor_create(context_, {14, 0, nullptr}, 0, &tensor),
              "data_type");
  ExpectError(weldnn_tensor_create(context_, {0, 2, nullptr}, 0, &tensor),
              "shape is null");
  ExpectError(weldnn_tensor_create(context_, kType, 4, &tensor), "usage");
  ASSERT_OK(weldnn_compile(context_, graph_, nullptr, &model_));
  const weldnn_input nameless = {nullptr, kX.data(), 16};
  ExpectError(weldnn_model_run(model_, &nameless, 1, nullptr, 0, nullptr, 0),
              "name");
  ExpectError(weldnn_model_run(model_, nullptr, 1, nullptr, 0, nullptr, 0),
              "inputs is null");
}

TEST_F(CApi, TakesOptionsOfOtherVersions) {
  struct {
    weldnn_compile_options known;
    int64_t newer;
  } options = {{sizeof(options), WELDNN_NO_FUSE}, 1};
  ExpectError(weldnn_compile(context_, graph_, &options.known, &model_),
              "newer", WELDNN_UNSUPPORTED);
  // The second ends within a pointer.
  for (size_t size : {0, 20}) {
    options.known.size = size;
    ExpectError(weldnn_compile(context_, graph_, &options.known, &model_),
                "sizeof");
  }
  options.known.size = offsetof(weldnn_compile_options, cache_folder);
  options.known.cache_folder = "/beyond/the/size\n";
  ASSERT_OK(weldnn_compile(context_, graph_, &options.known, &model_));
  EXPECT_GT(weldnn_model_workspace_bytes(model_), 0U);
  ExpectModelIsRight();
}

TEST_F(CApi, ACallbackMayUseAContextThatIsBeingDestroyed) {
  struct Caller {
    weldnn_context* context;
    weldnn_tensor* tensor = nullptr;
    std::promise<void> started;
    weldnn_status status = WELDNN_OK;
  };
  const auto write_until_lost = [](void* user, weldnn_status,
                                   weldnn_model* model) {
    weldnn_model_destroy(model);
    Caller& caller = *static_cast<Caller*>(user);
    caller.started.set_value();
    while (caller.status == WELDNN_OK)
      caller.status =
          weldnn_write(caller.context, caller.tensor, kX.data(), 16);
  };
  for (int i = 0; i < 10; ++i) {
    Caller caller = {};
    ASSERT_OK(weldnn_context_create(nullptr, &caller.context));
    ASSERT_OK(weldnn_tensor_create(caller.context, kType, WELDNN_WRITABLE,
                                   &caller.tensor));
    ASSERT_OK(weldnn_compile_async(caller.context, graph_, nullptr,
                                   write_until_lost, &caller, nullptr));
    caller.started.get_future().wait();
    weldnn_context_destroy(caller.context);
    EXPECT_EQ(caller.status, WELDNN_CONTEXT_LOST);
    weldnn_tensor_destroy(caller.tensor);
  }
}

TEST_F(CApi, Normalizes) {
  weldnn_normalization_descriptor descriptor = {.size = sizeof(descriptor),
                                                .algorithm = WELDNN_BATCH_NORM,
                                                .kind = WELDNN_FORWARD_TRAINING,
                                                .src = kType,
                                                .axis = 1};
  weldnn_normalization* norm = nullptr;
  ASSERT_OK(weldnn_normalization_create(context_, &descriptor, nullptr, &norm));
  EXPECT_EQ(weldnn_normalization_outputs(norm).count, 3U);
  Matrix dst = {};
  std::array<float, 2> mean = {};
  std::array<float, 2> variance = {};
  const weldnn_input input = {"src", kX.data(), 16};
  const std::array<weldnn_output, 3> outputs = {
      {{"dst", dst.data(), 16},
       {"mean", mean.data(), 8},
       {"variance", variance.data(), 8}}};
  ASSERT_OK(weldnn_normalization_run(norm, &input, 1, outputs.data(), 3));
  EXPECT_THAT(mean, ElementsAre(2, -1));
  EXPECT_THAT(variance, ElementsAre(1, 9));
  EXPECT_THAT(dst, testing::Pointwise(FloatNear(1e-6), {-1, 1, 1, -1}));
  weldnn_normalization_destroy(norm);

  descriptor.algorithm = WELDNN_GROUP_NORM;
  descriptor.groups = 3;
  ExpectError(
      weldnn_normalization_create(context_, &descriptor, nullptr, &norm),
      "groups");
  EXPECT_EQ(norm, nullptr);
}

}  // namespace
}  // namespace weldnn::test
