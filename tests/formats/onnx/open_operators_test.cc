// Windows, resizing, attention and the like at open sizes: one import must give
// in each call what an import at that call's sizes gives.

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "gmock/gmock.h"
#include "graph/reference/evaluate.h"
#include "graph/sizes.h"
#include "tests/formats/onnx/models.h"

namespace weldnn {
namespace {

using testing::HasSubstr;
using Calls = std::vector<Sizes>;
using Words = std::vector<std::string>;

constexpr int kUint8 = 2;
constexpr int kInt32 = 6;
constexpr int kBool = 9;
constexpr int kOpset = 23;

Tensor Output(const Graph& graph) {
  std::vector<Tensor> inputs;
  for (const NamedValue& input : graph.inputs) {
    const TensorType type = graph.values[input.value].type.fixed();
    Tensor& tensor = inputs.emplace_back(Tensor::Zeros(type).value());
    for (int64_t i = 0; i < type.element_count(); ++i) {
      const int64_t n = (i * 37 + std::ssize(inputs) * 11) % 101;
      tensor.Set(i, IsFloat(type.data_type)
                        ? Number(static_cast<double>(n) / 50 - 1)
                        : Number(n % 3 * n));
    }
  }
  return EvaluateReference(graph, inputs).value().front();
}

Graph Open(const std::string& model, const Sizes& hints) {
  OnnxOptions options{.leave_open = true};
  for (const auto& [name, hint] : hints) options.open_dims[name].hint = hint;
  return Load(model, kOpset, options).value();
}

// The first call gives the hints.
void ExpectServes(const std::string& model, const Calls& calls,
                  double tolerance = 0) {
  SCOPED_TRACE(model);
  const Graph open = Open(model, calls.front());
  for (const Sizes& sizes : calls) {
    SCOPED_TRACE(absl::StrJoin(sizes, " ", absl::PairFormatter("=")));
    const absl::StatusOr<Graph> graph = AtSizes(open, sizes);
    ASSERT_TRUE(graph.ok()) << graph.status();
    const Tensor actual = Output(*graph);
    const Tensor expected = Output(
        Load(model, kOpset, {.dims = {sizes.begin(), sizes.end()}}).value());
    ASSERT_EQ(actual.type, expected.type);
    for (int64_t i = 0; i < actual.type.element_count(); ++i) {
      ASSERT_NEAR(actual.Get(i).As<double>(), expected.Get(i).As<double>(),
                  tolerance)
          << "at " << i;
    }
  }
}

// Why an import for `hints` does not serve `sizes`, though another would.
std::string BrokenGuard(const std::string& model, const Sizes& hints,
                        const Sizes& sizes) {
  const absl::Status status = AtSizes(Open(model, hints), sizes).status();
  EXPECT_EQ(status.code(), absl::StatusCode::kFailedPrecondition) << status;
  return std::string(status.message());
}

Calls Lengths(int64_t least, int64_t most) {
  Calls calls;
  for (int64_t n = most; n >= least; --n) calls.push_back({{"n", n}});
  return calls;
}

TEST(OnnxOpenWindows, SamePaddingFollowsEachCall) {
  for (const char* pad : {"auto_pad=SAME_UPPER", "auto_pad=SAME_LOWER"}) {
    for (int kernel = 1; kernel <= 4; ++kernel) {
      for (int stride = 1; stride <= 3; ++stride) {
        Words window = {pad, absl::StrCat("kernel_shape=[", kernel, "]"),
                        absl::StrCat("strides=[", stride, "]")};
        const std::string x = Input("x", "1,1,n");
        ExpectServes(x + Input("w", absl::StrCat("2,1,", kernel)) +
                         Call("y", "Conv", "x,w", window),
                     Lengths(1, 6));
        window.emplace_back("count_include_pad=1");
        ExpectServes(x + Call("y", "AveragePool", "x", window), Lengths(1, 6));
      }
    }
  }
}

TEST(OnnxOpenWindows, CeilModeFollowsEachCall) {
  for (const char* pads : {"pads=[0,0]", "pads=[1,0]", "pads=[1,1]"}) {
    for (const char* kernel : {"kernel_shape=[2]", "kernel_shape=[3]"}) {
      for (const char* stride : {"strides=[2]", "strides=[3]", "strides=[4]"}) {
        ExpectServes(
            Input("x", "1,1,n") + Call("y", "AveragePool", "x",
                                       {pads, kernel, stride, "ceil_mode=1",
                                        "count_include_pad=1"}),
            Lengths(2, 7));
      }
    }
  }
}

TEST(OnnxOpenWindows, ImagesAndVolumesStayOpen) {
  const Calls calls = {{{"b", 2}, {"h", 5}, {"w", 4}},
                       {{"b", 1}, {"h", 1}, {"w", 1}},
                       {{"b", 3}, {"h", 2}, {"w", 7}}};
  const std::string image = Input("x", "b,2,h,w");
  const std::string volume = Input("x", "b,2,h,w,h");
  const Words same = {"auto_pad=SAME_UPPER", "strides=[2,2]"};
  ExpectServes(
      image + Input("f", "2,2,3,3") + Call("y", "ConvTranspose", "x,f", same),
      calls);
  ExpectServes(Input("x", "b,2,h,w", kUint8) + Input("f", "2,2,3,3", kUint8) +
                   Call("y", "ConvInteger", "x,f", same),
               calls);
  const Words cube = {"auto_pad=SAME_LOWER", "strides=[2,1,2]",
                      "kernel_shape=[2,2,3]"};
  ExpectServes(
      volume + Input("f", "1,2,2,2,3") + Call("y", "Conv", "x,f", cube), calls);
  ExpectServes(volume + Call("y", "MaxPool", "x", cube), calls);
  ExpectServes(volume + Call("y", "GlobalAveragePool", "x"), calls);
  ExpectServes(image + Input("s", "2") +
                   Call("y", "GroupNormalization", "x,s,s", {"num_groups=1"}),
               calls);
  ExpectServes(Input("x", "b,4,h,w") +
                   Call("d", "DepthToSpace", "x", {"blocksize=2"}) +
                   Call("y", "SpaceToDepth", "d", {"blocksize=2"}),
               calls);
  ExpectServes(image + Int64s("s", "3,4") +
                   Call("y", "CenterCropPad", "x,s", {"axes=[2,3]"}),
               calls);
  ExpectServes(image + Input("g", "b,w,2,2") +
                   Call("y", "GridSample", "x,g", {"padding_mode=reflection"}),
               calls);
}

// Each way to resize that has a formula, and how far its weights may be off.
std::vector<std::pair<Words, double>> Samplings(const Words& mappings) {
  std::vector<std::pair<Words, double>> samplings;
  for (const std::string& name : mappings) {
    const std::string mapping = "coordinate_transformation_mode=" + name;
    for (const std::string rounding :
         {"floor", "ceil", "round_prefer_floor", "round_prefer_ceil"})
      samplings.push_back({{mapping, "nearest_mode=" + rounding}, 0});
    samplings.push_back({{mapping, "mode=linear"}, 2e-7});
    samplings.push_back({{mapping, "mode=cubic", "exclude_outside=1"}, 1e-6});
  }
  return samplings;
}

Words MappingsByScale() {
  return {"asymmetric", "half_pixel", "half_pixel_symmetric",
          "pytorch_half_pixel", "tf_half_pixel_for_nn"};
}

std::string ByScale(const std::string& scale, const Words& attributes = {}) {
  return Input("x", "n") + Floats("s", "1", scale) +
         Call("y", "Resize", "x,,s", attributes);
}

std::string ToLikeSize(const std::string& from, const std::string& to,
                       const Words& attributes) {
  return Input("x", from) + Input("like", to) + Call("s", "Shape", "like") +
         Call("y", "Resize", "x,,,s", attributes);
}

TEST(OnnxOpenResize, ScalesPickTheSourcesOfTheTables) {
  const Calls calls = {{{"n", 10}}, {{"n", 2}}, {{"n", 5}}, {{"n", 31}}};
  for (const auto& [attributes, tolerance] : Samplings(MappingsByScale())) {
    for (const char* scale : {"0.5", "0.6", "1", "2", "2.3", "3"})
      ExpectServes(ByScale(scale, attributes), calls, tolerance);
  }
}

TEST(OnnxOpenResize, SizesPickTheSourcesOfTheTables) {
  Calls calls;
  for (const int64_t n : {7, 1, 2, 6}) {
    for (const int64_t m : {9, 1, 2, 4}) calls.push_back({{"n", n}, {"m", m}});
  }
  Words mappings = MappingsByScale();
  mappings.emplace_back("align_corners");
  for (const auto& [attributes, tolerance] : Samplings(mappings))
    ExpectServes(ToLikeSize("n", "m", attributes), calls, tolerance);
}

TEST(OnnxOpenResize, ASizeIsRoundedAsInFloat32) {
  for (const char* scale : {"0.7", "0.9", "0.33333334", "1.1"})
    ExpectServes(ByScale(scale), Lengths(3, 60));
  // This float is too far below 13/10 for all whole products to survive.
  ExpectServes(ByScale("1.3"), Lengths(50, 98));
  EXPECT_THAT(BrokenGuard(ByScale("1.3"), {{"n", 64}}, {{"n", 200}}),
              HasSubstr("scales in float32"));
}

TEST(OnnxOpenResize, WholeNumberUpsamplingNeedsNoGatherAndNoGuard) {
  const Graph graph = Open(Input("x", "b,2,h,w") + Floats("s", "4", "1,1,2,3") +
                               Call("y", "Resize", "x,,s"),
                           {});
  for (const Node& node : graph.nodes)
    EXPECT_THAT(node.op, testing::AnyOf(Op::kReshape, Op::kExpand));
  EXPECT_THAT(graph.constraints, testing::IsEmpty());
}

TEST(OnnxOpenResize, AntialiasingServesWhatShrinksNoMore) {
  const std::string model = ToLikeSize(
      "h,w", "4,4",
      {"mode=linear", "antialias=1", "keep_aspect_ratio_policy=not_smaller"});
  ExpectServes(
      model,
      {{{"h", 11}, {"w", 14}}, {{"h", 7}, {"w", 7}}, {{"h", 2}, {"w", 3}}},
      1e-6);
  EXPECT_THAT(
      BrokenGuard(model, {{"h", 11}, {"w", 14}}, {{"h", 13}, {"w", 14}}),
      HasSubstr("taps"));
}

TEST(OnnxOpenSequences, AttentionServesAnyLengthAndCache) {
  const std::string inputs =
      Input("q", "b,s,8") + Input("k", "b,s,4") + Input("past", "b,1,p,4");
  const Words heads = {"q_num_heads=2", "kv_num_heads=1", "is_causal=1"};
  const Calls calls = {{{"b", 2}, {"s", 3}, {"p", 4}},
                       {{"b", 1}, {"s", 1}, {"p", 1}},
                       {{"b", 3}, {"s", 1}, {"p", 9}}};
  ExpectServes(inputs + Call("y", "Attention", "q,k,k,,past,past", heads),
               calls);
  Calls masked = calls;
  for (Sizes& sizes : masked) sizes["t"] = sizes["s"] + sizes["p"];
  ExpectServes(inputs + Input("m", "s,t", kBool) +
                   Call("y", "Attention", "q,k,k,m,past,past", heads),
               masked);
  ExpectServes(Input("x", "b,2,s,4") + Input("c", "b,s,2") +
                   Input("unused", "p") +
                   Call("y", "RotaryEmbedding", "x,c,c", {"interleaved=1"}),
               calls);
}

TEST(OnnxOpenSequences, NoRecurrentLayerFixesItsSteps) {
  const std::string inputs = Input("x", "s,b,2") + Input("w", "2,8,2");
  const Sizes hints = {{"s", 3}, {"b", 2}};
  const Words both = {"direction=bidirectional"};
  ExpectServes(inputs + Call("y", "LSTM", "x,w,w", both),
               {hints, {{"s", 1}, {"b", 1}}, {{"s", 7}, {"b", 3}}});
  const std::string ragged =
      inputs + Input("n", "b", kInt32) + Call("y", "LSTM", "x,w,w,,n", both);
  ExpectServes(ragged, {hints, {{"s", 5}, {"b", 1}}});
  const std::string clipped =
      inputs + Call("y", "LSTM", "x,w,w", {both[0], "clip=9.0"});
  ExpectServes(clipped, {hints, {{"s", 4}, {"b", 2}}});
}

TEST(OnnxOpenProducts, AnIntegerProductOfAnyDepthIsExact) {
  ExpectServes(
      Input("a", "2,3,n", kUint8) + Input("b", "n,2", kUint8) +
          Call("y", "MatMulInteger", "a,b"),
      {{{"n", 40}}, {{"n", 1}}, {{"n", 256}}, {{"n", 257}}, {{"n", 1000}}});
}

TEST(OnnxOpenProducts, EinsumAndRankingStayOpen) {
  const std::string x = Input("x", "n,3,n");
  ExpectServes(x + Call("y", "Einsum", "x,x", {"equation=ijk,ljk->li"}),
               Lengths(1, 4));
  ExpectServes(x + Call("y", "ArgMax", "x", {"select_last_index=1"}),
               Lengths(1, 4));
  ExpectServes(x + Int64s("k", "2") + Call("v,y", "TopK", "x,k"),
               Lengths(2, 4));
}

TEST(OnnxOpenProducts, ASumOfNoTermsIsZero) {
  const std::string factors = Input("a", "2,0") + Input("b", "0,1");
  EXPECT_EQ(Result(factors + Call("y", "MatMul", "a,b")), "[2,1] 0 0");
  EXPECT_EQ(Result(factors + Input("c", "2,1") + Call("y", "Gemm", "a,b,c")),
            "[2,1] 1 2");
}

}  // namespace
}  // namespace weldnn
