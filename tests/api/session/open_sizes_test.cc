// Which programs serve which sizes, in a session and in a .weld file.

#include <map>
#include <numeric>

#include "api/driver/likely_sizes.h"
#include "api/driver/weld_file.h"
#include "api/session/start.h"
#include "gmock/gmock.h"
#include "tests/api/session/support.h"

namespace weldnn {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using enum DataType;

// A model on inputs that count up from 1, and how often it has compiled.
class OpenSizesTest : public testing::Test {
 protected:
  using Inputs = std::map<std::string, Shape>;

  void Start(Source source, const SessionOptions& options = {}) {
    core_ = StartSession(context_, std::move(source), {{options}}).value();
  }
  void Start(const std::string& graph, const SessionOptions& options = {}) {
    graph_ = graph;
    Start(SourceOfOnnx(BytesOf(Model(graph))).value(), options);
  }

  // Goes on with the model's .weld file, and gives the calls that it lacks.
  absl::StatusOr<std::vector<std::string>> Store(const std::string& graph) {
    graph_ = graph;
    onnx::ModelDef parsed = onnx::Parse(BytesOf(Model(graph)), {}).value();
    PortTypes inputs;
    for (const onnx::InputDef& input : parsed.graph.inputs)
      inputs.push_back({input.name, {kFloat32, DeclaredShape(*input.shape)}});
    const OpenModel model = OpenModelOf(std::move(parsed), inputs, {}, false);
    WELDNN_ASSIGN_OR_RETURN(ModelGraph first, AtLikelySizes(model));
    const auto path = TestPath("m.weld");
    WELDNN_ASSIGN_OR_RETURN(auto unserved,
                            CompileWeld(model, std::move(first), path,
                                        *FindTargets({"host"}), {}, {}));
    Start(ReadSource(path).value());
    return unserved;
  }

  std::string At(const Inputs& call) {
    NamedTensors tensors;
    std::vector<InputView> views;
    for (const auto& [name, shape] : call) {
      std::vector<double> numbers(ElementCount(shape));
      std::iota(numbers.begin(), numbers.end(), 1);
      views.push_back(
          ViewOf(name, tensors[name] = Filled({kFloat32, shape}, numbers)));
    }
    const auto outputs = core_->Run(views);
    return outputs.ok() ? Text(outputs->at(0))
                        : std::string(outputs.status().message());
  }

  // The oracle is the reference evaluator, on the model at those numbers.
  void ExpectRight(const std::vector<Inputs>& calls) {
    for (const Inputs& call : calls)
      EXPECT_EQ(At(call), Result(graph_, 20, {.input_shapes = call}));
  }

  Context context_ = Context::Create().value();
  std::string graph_;
  std::unique_ptr<SessionCore> core_;
};

std::string Dense() {
  return Input("x", "batch,length,2") + Floats("w", "2,3", "1,2,3,4,5,6") +
         Call("h", "MatMul", "x,w") + Call("y", "Relu", "h");
}

std::string Sum(const char* a, const char* b) {
  return Input("a", a) + Input("b", b) + Call("y", "Add", "a,b");
}

std::string Halves() {
  return Input("x", "n") + Int64s("s", "2,-1") + Call("y", "Reshape", "x,s");
}

TEST_F(OpenSizesTest, OneProgramServesAllSizesAfterACallOfOnes) {
  Start(Dense());
  for (const int64_t batch : {1, 3, 2}) {
    for (const int64_t length : {1, 70, 5, 17})
      ExpectRight({{{"x", {batch, length, 2}}}});
  }
  EXPECT_EQ(core_->compiles(), 1);
}

TEST_F(OpenSizesTest, AnySizeMayBeZeroAndTheNextCallFull) {
  Start(Dense());
  for (const int64_t size : {4, 9}) {
    EXPECT_EQ(At({{"x", {0, size, 2}}}), absl::StrCat("[0,", size, ",3]"));
    EXPECT_EQ(At({{"x", {size, 0, 2}}}), absl::StrCat("[", size, ",0,3]"));
    EXPECT_EQ(At({{"x", {0, 0, 2}}}), "[0,0,3]");
    ExpectRight({{{"x", {2, size, 2}}}});
  }
  EXPECT_EQ(core_->compiles(), 4);

  Start(Input("a", "past") + Input("b", "n") +
        Call("y", "Concat", "a,b", {"axis=0"}));
  EXPECT_EQ(At({{"a", {0}}, {"b", {2}}}), "[2] 1 2");
  EXPECT_EQ(At({{"a", {2}}, {"b", {1}}}), "[3] 1 2 1");
  EXPECT_EQ(At({{"a", {0}}, {"b", {3}}}), "[3] 1 2 3");
  EXPECT_EQ(At({{"a", {1}}, {"b", {3}}}), "[4] 1 1 2 3");
  EXPECT_EQ(core_->compiles(), 2);
}

TEST_F(OpenSizesTest, ATensorInBetweenMayBeEmpty) {
  Start(Input("x", "n") + Int64s("from", "2") + Int64s("to", "4") +
        Call("part", "Slice", "x,from,to") + Call("y", "ReduceSum", "part"));
  for (const auto& [size, sum] :
       {std::pair(9, 7), {2, 0}, {3, 3}, {1, 0}, {4, 7}})
    EXPECT_EQ(At({{"x", {size}}}), absl::StrCat("[1] ", sum));
}

TEST_F(OpenSizesTest, AnyOpenSizeMayTurnOutToBeOneAndBroadcast) {
  for (const char* name : {"?", "n"}) {
    Start(Sum(name, name));
    for (const int64_t size : {3, 40}) {
      const std::string all = At({{"a", {size}}, {"b", {size}}});
      EXPECT_THAT(all, HasSubstr("] 2 4 6"));
      EXPECT_THAT(At({{"a", {1}}, {"b", {size}}}), HasSubstr("] 2 3 4"));
      EXPECT_THAT(At({{"a", {size}}, {"b", {1}}}), HasSubstr("] 2 3 4"));
    }
    EXPECT_EQ(At({{"a", {1}}, {"b", {0}}}), "[0]");
    const int64_t compiles = core_->compiles();
    EXPECT_LE(compiles, 4);
    EXPECT_THAT(At({{"a", {2}}, {"b", {3}}}), HasSubstr("of input \"b\" is 3"));
    EXPECT_EQ(core_->compiles(), compiles);
  }
}

TEST_F(OpenSizesTest, AxesOfOneNameStayApartOnceTheyHaveDiffered) {
  Start(Input("x", "n,n,k") + Call("y", "Neg", "x"));
  for (const Shape& shape : {Shape{2, 2, 1}, {1, 2, 1}, {3, 3, 1}, {3, 1, 2}})
    EXPECT_THAT(At({{"x", shape}}),
                testing::StartsWith(ToString(shape) + " -1 -2"));
  EXPECT_EQ(core_->compiles(), 2);
  EXPECT_EQ(At({{"x", {2, 2, 0}}}), "[2,2,0]");
  EXPECT_EQ(At({{"x", {2, 5, 0}}}), "[2,5,0]");
  EXPECT_EQ(core_->compiles(), 3);
}

TEST_F(OpenSizesTest, PaddingRoundingAndClampsFollowEachCall) {
  const std::string x = Input("x", "1,1,n");
  for (const std::string& calls :
       {Floats("w", "1,1,3", "1,2,4") +
            Call("y", "Conv", "x,w", {"auto_pad=SAME_LOWER", "strides=[2]"}),
        Call("y", "MaxPool", "x",
             {"kernel_shape=[3]", "strides=[2]", "ceil_mode=1"}),
        Int64s("from", "-5") + Int64s("to", "6") + Int64s("axes", "2") +
            Call("y", "Slice", "x,from,to,axes")}) {
    Start(x + calls);
    for (const int64_t size : {8, 3, 4, 5, 6, 7, 9, 10})
      ExpectRight({{{"x", {1, 1, size}}}});
    EXPECT_LE(core_->compiles(), 2) << calls;
  }
}

TEST_F(OpenSizesTest, ABrokenDemandNamesItsDimensionAndCompilesNothing) {
  Start(Halves());
  for (const int compiles : {0, 1}) {
    EXPECT_THAT(At({{"x", {5}}}),
                HasSubstr("dimension 0 (n) of input \"x\" is 5"));
    EXPECT_EQ(core_->compiles(), compiles);
    EXPECT_EQ(At({{"x", {4}}}), "[2,2] 1 2 3 4");
  }
}

TEST_F(OpenSizesTest, TheLimitsAndTheCapAreCheckedForEachCall) {
  context_ = Context::Create({.max_bytes = 1 << 20}).value();
  Start(Input("a", "m,1") + Input("b", "1,n") + Call("h", "MatMul", "a,b") +
        Call("s", "Softmax", "h", {"axis=0"}) + Call("y", "ReduceMax", "s"));
  const auto square = [&](int64_t size) {
    return At({{"a", {size, 1}}, {"b", {1, size}}});
  };
  EXPECT_EQ(square(40), "[1,1] 1");
  const int64_t used = context_.used_bytes();
  EXPECT_THAT(square(2000), HasSubstr("workspace"));
  EXPECT_THAT(square(200000), HasSubstr("64 GiB"));
  for (int64_t size = 40; size >= 20; --size)
    EXPECT_EQ(square(size), "[1,1] 1");
  EXPECT_LE(context_.used_bytes(), used);
  EXPECT_EQ(core_->compiles(), 1);
}

TEST_F(OpenSizesTest, TheCacheServesTheNextSessionThatStartsAlike) {
  const SessionOptions options = {.compile = {.cache = {TestPath("cache")}}};
  const auto is_cached = [&](int64_t length) {
    Start(Dense(), options);
    ExpectRight({{{"x", {1, length, 2}}}, {{"x", {3, 11, 2}}}});
    return core_->plans().at(0)->compiled.was_cached;
  };
  EXPECT_FALSE(is_cached(5));
  EXPECT_TRUE(is_cached(5));
  EXPECT_FALSE(is_cached(6));
}

TEST_F(OpenSizesTest, AGraphKeepsItsNamesBoundsAndHints) {
  GraphBuilder b;
  const Dim n = Dim::Named("n", {.max = 8, .hint = 4});
  const Operand sum =
      b.Add(b.Input("a", kFloat32, {n}), b.Input("b", kFloat32, {n}));
  const Graph graph = b.Build({{"y", b.Concat({sum, sum}, 0)}}).value();
  const auto path = TestPath("m.weld");
  ASSERT_EQ(CompileToFile(graph, path), absl::OkStatus());
  EXPECT_THAT(context_.Compile(graph).status().message(), HasSubstr("Session"));
  EXPECT_THAT(context_.Load(path).status().message(), HasSubstr("Session"));

  for (const Source& source : {SourceOf(graph), ReadSource(path).value()}) {
    Start(source);
    EXPECT_EQ(DescribeType(core_->signature().outputs.at(0)), "float32[2*n]");
    for (int pass = 0; pass < 2; ++pass) {
      EXPECT_THAT(At({{"a", {0}}, {"b", {0}}}),
                  HasSubstr("(n) of input \"a\" is 0"));
      EXPECT_THAT(At({{"a", {9}}, {"b", {9}}}), HasSubstr("from 1 to 8"));
      EXPECT_THAT(At({{"a", {2}}, {"b", {1}}}), HasSubstr("must be equal"));
      EXPECT_EQ(At({{"a", {2}}, {"b", {2}}}), "[4] 2 4 2 4");
      EXPECT_EQ(At({{"a", {1}}, {"b", {1}}}), "[2] 2 2");
    }
    ASSERT_EQ(core_->plans().size(), 1U);
    EXPECT_THAT(core_->plans()[0]->program().inputs[0].type.shape,
                ElementsAre(4));
  }
}

TEST_F(OpenSizesTest, AFileRunsAnOpenCountOfSteps) {
  const std::string graph =
      Input("x", "steps,batch,2") +
      Floats("w", "1,3,2", "0.05,-0.02,0.07,0.01,-0.1,0.05") +
      Floats("r", "1,3,1", "0.25,-0.5,1") + Call("y", "GRU", "x,w,r");
  const std::vector<Shape> shapes = {{1, 1, 2}, {6, 2, 2}, {100, 37, 2}};
  ASSERT_EQ(Store(graph).status(), absl::OkStatus());
  std::vector<std::string> stored;
  for (const Shape& shape : shapes) stored.push_back(At({{"x", shape}}));
  EXPECT_THAT(stored.back(), testing::StartsWith("[100,1,37,1] "));
  Start(graph);
  for (size_t i = 0; i < shapes.size(); ++i)
    EXPECT_EQ(stored[i], At({{"x", shapes[i]}}));
}

TEST_F(OpenSizesTest, AFileServesZerosOnesAndNamesThatDiffer) {
  ASSERT_THAT(Store(Dense()).value(), testing::IsEmpty());
  ExpectRight({{{"x", {1, 1, 2}}}, {{"x", {3, 200, 2}}}});
  for (const Shape& shape : {Shape{0, 3}, {3, 0}, {0, 0}})
    EXPECT_EQ(At({{"x", {shape[0], shape[1], 2}}}),
              ToString(Shape{shape[0], shape[1], 3}));

  for (const char* other : {"m", "n"}) {
    ASSERT_THAT(Store(Sum("n", other)).value(), testing::IsEmpty());
    EXPECT_EQ(At({{"a", {2}}, {"b", {2}}}), "[2] 2 4");
    EXPECT_EQ(At({{"a", {1}}, {"b", {3}}}), "[3] 2 3 4");
    EXPECT_EQ(At({{"a", {3}}, {"b", {1}}}), "[3] 2 3 4");
    EXPECT_EQ(At({{"a", {0}}, {"b", {1}}}), "[0]");
    EXPECT_THAT(At({{"a", {2}}, {"b", {3}}}),
                HasSubstr("no program for these sizes"));
  }
}

TEST_F(OpenSizesTest, AFileFollowsAMaskThatCoversACache) {
  ASSERT_THAT(
      Store(Input("a", "past") + Input("b", "n") + Input("mask", "all") +
            Call("h", "Concat", "a,b", {"axis=0"}) + Call("y", "Mul", "h,mask"))
          .status(),
      absl::OkStatus());
  EXPECT_EQ(At({{"a", {0}}, {"b", {2}}, {"mask", {2}}}), "[2] 1 4");
  EXPECT_EQ(At({{"a", {2}}, {"b", {1}}, {"mask", {3}}}), "[3] 1 4 3");
}

TEST_F(OpenSizesTest, ASizeThatCannotBeOpenNeedsAProgramEachOrFailsAFile) {
  const std::string graph =
      Input("x", "1,c,2") + Input("w", "1,c,1") + Call("y", "Conv", "x,w");
  Start(graph);
  for (const int64_t size : {2, 3, 2})
    ExpectRight({{{"x", {1, size, 2}}, {"w", {1, size, 1}}}});
  EXPECT_EQ(core_->compiles(), 2);
  EXPECT_THAT(Store(graph).status().message(),
              HasSubstr("\"c\" cannot be left open, since "));
}

}  // namespace
}  // namespace weldnn
