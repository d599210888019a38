#include "weldnn/session.h"

#include <sys/wait.h>
#include <unistd.h>

#include <future>
#include <map>
#include <numeric>
#include <set>
#include <thread>

#include "absl/strings/str_join.h"
#include "api/driver/likely_sizes.h"
#include "api/driver/weld_file.h"
#include "api/session/start.h"
#include "gmock/gmock.h"
#include "runtime/thread_pool.h"
#include "tests/formats/onnx/models.h"
#include "weldnn/weldnn.h"
#include "weldnn/weldnn_c.h"

namespace weldnn {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using enum DataType;

constexpr int kOnnxInt64 = 7;

// Its output is "y".
std::string Model(const std::string& graph) {
  return Serialize(
      "ir_version: 8 producer_name: 'tests' opset_import { version: 20 } "
      "metadata_props { key: 'k' value: 'v' } graph { name: 'g' " +
      graph + " output { name: 'y' } }");
}

Buffer BytesOf(const std::string& text) {
  return Buffer::CopyOf(text.data(), std::ssize(text)).value();
}

Session Open(const std::string& graph, const SessionOptions& options = {}) {
  return Session::FromOnnx(Context::Create().value(), BytesOf(Model(graph)),
                           options)
      .value();
}

// The numbers repeat to fill it.
Tensor Filled(const TensorType& type,
              const std::vector<double>& numbers = {1}) {
  Tensor tensor = Tensor::Zeros(type).value();
  for (int64_t i = 0; i < type.element_count(); ++i)
    tensor.Set(i, numbers[i % numbers.size()]);
  return tensor;
}

// Such as "[2] 1 3".
std::string Text(const Tensor& tensor) {
  std::string text = ToString(tensor.type.shape);
  for (int64_t i = 0; i < tensor.type.element_count(); ++i)
    text += " " + tensor.Get(i).ToString();
  return text;
}

// That of "y", or the error.
std::string Y(const Session& session, const NamedTensors& inputs) {
  const absl::StatusOr<NamedTensors> outputs = session.Run(inputs);
  if (!outputs.ok()) return std::string(outputs.status().message());
  return Text(outputs->at("y"));
}

std::string Negate() { return Input("x", "n,2") + Call("y", "Neg", "x"); }

NamedTensors Rows(int64_t count) {
  return {{"x", Filled({kFloat32, {count, 2}}, {1, 2})}};
}

std::string Append() {
  return Input("past", "2,n,1") + Input("new", "2,1,1") +
         Call("y", "Concat", "past,new", {"axis=1"});
}

TEST(Session, GrowsCachesInPlaceOnlyIfAsked) {
  const Session grows = Open(Append(), {.grows_caches = true});
  const Session dense = Open(Append());
  const auto step = [](const Session& session, const Tensor& past, double x) {
    return session
        .Run({{"past", past}, {"new", Filled({kFloat32, {2, 1, 1}}, {x, -x})}})
        .value()
        .at("y");
  };
  const Tensor first = step(grows, Filled({kFloat32, {2, 1, 1}}, {1, -1}), 2);
  Tensor second = step(grows, first, 3);
  EXPECT_EQ(second.data.data(), first.data.data());
  EXPECT_EQ(Text(step(grows, first, 4)), "[2,3,1] 1 2 4 -1 -2 -4");
  EXPECT_EQ(Text(second), "[2,3,1] 1 2 3 -1 -2 -3");
  EXPECT_EQ(Text(step(grows, {{kFloat32, {2, 1, 1}}, second.data}, 5)),
            "[2,2,1] 1 5 -1 -5");
  second.Set(5, 7);
  const Tensor copy = step(dense, second, 6);
  EXPECT_EQ(Text(copy), "[2,4,1] 1 2 3 6 -1 -2 7 -6");
  EXPECT_EQ(copy.data.size(), copy.type.byte_size());

  // Rows that were never written, and a part of the bytes.
  const Tensor fresh = Filled({kFloat32, {2, 1, 1}});
  for (const Tensor& past : {Tensor{{kFloat32, {2, 9, 1}}, second.data},
                             Tensor{second.type, second.data.Slice(0, 8)}})
    EXPECT_THAT(Y(grows, {{"past", past}, {"new", fresh}}),
                HasSubstr("bytes, but float32"));
}

TEST(Session, ReusesOnlyOutputsThatHaveBeenLetGo) {
  const Session session = Open(Negate());
  const auto run = [&](double x) {
    return session.Run({{"x", Filled({kFloat32, {1 << 16, 2}}, {x})}})
        .value()
        .at("y");
  };
  const Tensor kept = run(1);
  const void* const spare = run(2).data.data();
  EXPECT_NE(spare, kept.data.data());
  const Tensor next = run(3);
  EXPECT_EQ(next.data.data(), spare);
  EXPECT_NE(run(4).data.data(), spare);
  EXPECT_EQ(kept.Get(9).As<double>(), -1);
  EXPECT_EQ(next.Get(9).As<double>(), -3);
}

TEST(Session, TakesAnySizeAndNone) {
  const Session session = Open(Negate());
  EXPECT_EQ(Y(session, Rows(1)), "[1,2] -1 -2");
  EXPECT_EQ(Y(session, Rows(0)), "[0,2]");
  EXPECT_EQ(Y(session, Rows(2)), "[2,2] -1 -2 -1 -2");
  EXPECT_EQ(Y(session, Rows(1)), "[1,2] -1 -2");
}

TEST(Session, TellsShapesOfOneElementCountApart) {
  const Session session = Open(Input("x", "n,n") + Call("y", "Transpose", "x"));
  const std::vector<double> numbers = {1, 2, 3, 4, 5, 6};
  EXPECT_EQ(Y(session, {{"x", Filled({kFloat32, {2, 3}}, numbers)}}),
            "[3,2] 1 4 2 5 3 6");
  EXPECT_EQ(Y(session, {{"x", Filled({kFloat32, {3, 2}}, numbers)}}),
            "[2,3] 1 3 5 2 4 6");
}

TEST(Session, FollowsAValueThatDecidesAShape) {
  const Session session = Open(Input("x", "2") + Input("s", "2", kOnnxInt64) +
                               Call("y", "Reshape", "x,s"));
  const auto to = [&](const std::vector<double>& shape) {
    return Y(session, {{"x", Filled({kFloat32, {2}})},
                       {"s", Filled({kInt64, {2}}, shape)}});
  };
  EXPECT_EQ(to({1, 2}), "[1,2] 1 1");
  EXPECT_EQ(to({2, 1}), "[2,1] 1 1");
  EXPECT_THAT(to({3, 1}), HasSubstr("eshape"));
  EXPECT_EQ(to({1, 2}), "[1,2] 1 1");
}

TEST(Session, LetsACallReplaceAWeight) {
  const Session session =
      Open(Input("x", "1") + Input("w", "1") + Floats("w", "1", "10") +
           Call("y", "Add", "x,w"));
  const Tensor one = Filled({kFloat32, {1}});
  EXPECT_EQ(session.signature().optional_inputs.at(0).name, "w");
  EXPECT_EQ(Y(session, {{"x", one}, {"w", one}}), "[1] 2");
  EXPECT_EQ(Y(session, {{"x", one}}), "[1] 11");
}

TEST(Session, SaysWhatItExpected) {
  const Session session = Open(Negate());
  const std::string takes = ", but the model takes float32[n,2]";
  EXPECT_EQ(Y(session, {{"x", Filled({kInt32, {1, 2}})}}),
            "input \"x\" is int32[1,2]" + takes);
  EXPECT_EQ(Y(session, {{"x", Filled({kFloat32, {2}})}}),
            "input \"x\" is float32[2]" + takes);
  EXPECT_EQ(Y(session, {{"x", Filled({kFloat32, {1, 3}})}}),
            "input \"x\" is float32[1,3]" + takes);
  EXPECT_EQ(Y(session, {}), "input \"x\" is missing; it is float32[n,2]");
  EXPECT_EQ(Y(session, {{"z", Filled({})}}),
            "the model has no input \"z\"; it has \"x\"");
  EXPECT_EQ(session.Run(Rows(1), {"z"}).status().message(),
            "the model has no output \"z\"; it has \"y\"");
  for (int pass = 0; pass < 2; ++pass) {  // Without its program, and with it.
    EXPECT_THAT(Y(session, {{"x", {{kFloat32, {1, 2}}, Filled({}).data}}}),
                HasSubstr("has 4 bytes"));
    EXPECT_EQ(Y(session, Rows(1)), "[1,2] -1 -2");
  }
}

TEST(Session, RefusesAnIndexOutOfRange) {
  const std::string table = Floats("t", "2,3", "1,2,3,4,5,6") +
                            Floats("u", "1", "9") +
                            Input("i", "1,2", kOnnxInt64);
  const auto at = [&](const std::string& call,
                      const std::vector<double>& indices) {
    return Y(Open(table + call), {{"i", Filled({kInt64, {1, 2}}, indices)}});
  };
  const std::string gather = Call("y", "Gather", "t,i");
  EXPECT_EQ(at(gather, {-2, 1}), "[1,2,3] 1 2 3 4 5 6");
  EXPECT_EQ(at(gather, {0, 2}),
            "Gather [y]: index 2 is out of range for size 2");
  EXPECT_THAT(at(gather, {-3, 0}), HasSubstr("index -3 is out"));
  EXPECT_THAT(at(gather, {0x1p32, 0}), HasSubstr("index 4294967296 is out"));
  EXPECT_THAT(at(Call("y", "GatherElements", "t,i"), {0, 2}),
              HasSubstr("index 2 is out"));
  EXPECT_EQ(at(Call("y", "GatherND", "t,i"), {1, 2}), "[1] 6");
  EXPECT_THAT(at(Call("y", "GatherND", "t,i"), {2, 1}),
              HasSubstr("for size 2"));
  EXPECT_THAT(at(Call("y", "ScatterND", "t,i,u"), {1, 3}),
              HasSubstr("for size 3"));
}

TEST(Session, AGraphAndItsFileKeepClamping) {
  GraphBuilder b;
  const Graph graph =
      b.Build({{"y", b.Gather(b.Constant({kFloat32, {2}}, {5, 7}),
                              b.Input("i", {kInt32, {1}}))}})
          .value();
  const Context context = Context::Create().value();
  const std::string path = testing::TempDir() + "/m.weld";
  ASSERT_EQ(CompileToFile(graph, path), absl::OkStatus());
  for (const Session& session : {Session::FromGraph(context, graph).value(),
                                 Session::Open(context, path).value()}) {
    EXPECT_EQ(Y(session, {{"i", Filled({kInt32, {1}}, {9})}}), "[1] 7");
    EXPECT_EQ(session.signature().outputs.at(0).shape->at(0).size, 1);
  }
}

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

// A packed weight, and a tensor in the workspace. The rows are also the value
// of an input, so that each count needs a program.
class Layers : public testing::Test {
 protected:
  static constexpr int kWidth = 160;

  void Start(const SessionOptions& options = {}) {
    const std::string weights =
        absl::StrJoin(std::vector<int>(kWidth * kWidth, 2), ",");
    const std::string graph =
        Input("x", "n,160") + Input("s", "2") +
        Floats("w", "160,160", weights) + Call("r", "Resize", "x,,s") +
        Call("h", "MatMul", "r,w") + Call("y", "ReduceMax", "h");
    core_ = StartSession(context_, SourceOfOnnx(BytesOf(Model(graph))).value(),
                         {{options}})
                .value();
  }

  absl::Status Run(int64_t rows) {
    const Tensor x =
        Filled({kFloat32, {rows, kWidth}}, {static_cast<double>(rows)});
    // Too small a scale to add a column, but each needs a program.
    const Tensor s =
        Filled({kFloat32, {2}}, {1, 1 + 1e-6 * static_cast<double>(rows)});
    WELDNN_ASSIGN_OR_RETURN(const auto outputs,
                            core_->Run({ViewOf("x", x), ViewOf("s", s)}));
    EXPECT_EQ(outputs.at(0).Get(0).As<double>(), 2 * kWidth * rows);
    return absl::OkStatus();
  }

  std::vector<int64_t> KeptRows() const {
    std::vector<int64_t> rows;
    for (const auto& plan : core_->plans())
      rows.push_back(plan->program().inputs[0].type.shape[0]);
    return rows;
  }

  const Context context_ = Context::Create().value();
  std::unique_ptr<SessionCore> core_;
};

TEST_F(Layers, ShareOneCopyOfAWeight) {
  Start();
  for (const int64_t rows : {1, 2, 5, 64, 300})
    ASSERT_EQ(Run(rows), absl::OkStatus());
  std::set<const std::byte*> weights;
  for (const auto& plan : core_->plans()) {
    for (const Buffer& constant : plan->program().constants) {
      if (constant.size() >= int64_t{4} * kWidth * kWidth)
        weights.insert(constant.data());
    }
  }
  EXPECT_EQ(core_->compiles(), 5);
  EXPECT_EQ(weights.size(), 1U);
}

TEST(SharedParts, CompileOnlyTheKernelsThatAreNew) {
  const auto graph = [](int64_t size) {
    GraphBuilder b;
    return b
        .Build({{"a", b.Exp(b.Input("p", {kFloat32, {7}}))},
                {"b", b.Neg(b.Input("q", {kFloat32, {size}}))}})
        .value();
  };
  const std::shared_ptr<ThreadPool> pool = ThreadPool::Create(1).value();
  const CacheOptions cache = {TestPath("cache")};
  std::vector<std::unique_ptr<Executable>> kept;
  const auto count = [&](SharedParts& shared, int64_t size) {
    size_t kernels = 0;
    const auto note = [&](const Progress& progress) {
      if (progress.phase == "generating kernels") kernels = progress.total;
      return absl::OkStatus();
    };
    kept.push_back(
        shared.Compile(graph(size), {.on_progress = note}, cache, pool)
            .value()
            .executable);
    const std::vector<float> p(7), q(size, 3);
    std::vector<float> a(7), b(size);
    EXPECT_EQ(kept.back()->Run({{"p", p}, {"q", q}}, {{"a", a}, {"b", b}}),
              absl::OkStatus());
    EXPECT_THAT(a, testing::Each(1));
    EXPECT_THAT(b, testing::Each(-3));
    return kernels;
  };
  SharedParts first;
  EXPECT_EQ(count(first, 3), 2U);
  EXPECT_EQ(count(first, 4), 1U);
  SharedParts later;
  EXPECT_EQ(count(later, 4), 0U) << "The cache has both.";
}

TEST_F(Layers, DropTheProgramThatWasUsedLongestAgo) {
  Start({.max_programs = 2});
  for (const int64_t rows : {1, 2, 1, 3})
    ASSERT_EQ(Run(rows), absl::OkStatus());
  EXPECT_THAT(KeptRows(), ElementsAre(3, 1));
  core_.reset();
  EXPECT_EQ(context_.used_bytes(), 0);
}

TEST_F(Layers, ACompileHoldsUpNoCallThatHasItsProgramNorAForkedChild) {
  std::promise<void> is_compiling;
  std::promise<void> go_on;
  std::atomic<bool> hold = false;
  Start({.should_stop = [&] {
    if (!hold.exchange(false)) return false;
    is_compiling.set_value();
    go_on.get_future().wait();
    return true;
  }});
  ASSERT_EQ(Run(1), absl::OkStatus());
  hold = true;
  auto stopped = std::async(std::launch::async, [&] { return Run(2); });
  is_compiling.get_future().wait();
  EXPECT_EQ(Run(1), absl::OkStatus());
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(Run(2).ok() && !HasFailure() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  go_on.set_value();
  EXPECT_TRUE(absl::IsCancelled(stopped.get()));
  EXPECT_EQ(Run(2), absl::OkStatus());
}

TEST_F(Layers, ServeManyThreadsWhileProgramsComeAndGo) {
  Start({.max_programs = 3});
  std::vector<std::jthread> threads;
  for (int thread = 0; thread < 4; ++thread) {
    threads.emplace_back([&, thread] {
      for (int i = 0; i < 60; ++i)
        EXPECT_EQ(Run(1 + (thread + i / 20) % 5), absl::OkStatus());
    });
  }
}

TEST(CSession, DescribesItselfAndRuns) {
  const std::string model = Model(Negate());
  weldnn_context* context = nullptr;
  weldnn_session* session = nullptr;
  ASSERT_EQ(weldnn_context_create(nullptr, &context), WELDNN_OK);
  EXPECT_EQ(weldnn_session_open(context, "absent.onnx", nullptr, &session),
            WELDNN_NOT_FOUND);
  ASSERT_EQ(weldnn_session_from_onnx(context, model.data(), model.size(),
                                     nullptr, &session),
            WELDNN_OK);
  weldnn_context_destroy(context);

  const weldnn_declared_port& port = weldnn_session_inputs(session).items[0];
  ASSERT_EQ(port.rank, 2);
  EXPECT_STREQ(port.shape[0].name, "n");
  EXPECT_EQ(port.shape[0].size, WELDNN_UNDECLARED);
  EXPECT_EQ(port.shape[1].size, 2);
  EXPECT_EQ(weldnn_session_outputs(session).items[0].rank, WELDNN_UNDECLARED);
  const weldnn_metadata& metadata = *weldnn_session_metadata(session);
  EXPECT_STREQ(metadata.producer_name, "tests");
  EXPECT_STREQ(metadata.graph_name, "g");
  EXPECT_STREQ(metadata.custom[0].value, "v");

  const int64_t shape[] = {1, 2};
  const float x[] = {3, 4};
  const weldnn_value input = {"x", {WELDNN_FLOAT32, 2, shape}, x, sizeof(x)};
  weldnn_results* results = nullptr;
  const char* absent = "z";
  EXPECT_EQ(weldnn_session_run(session, &input, 1, &absent, 1, &results),
            WELDNN_INVALID_ARGUMENT);
  ASSERT_EQ(weldnn_session_run(session, &input, 1, nullptr, 0, &results),
            WELDNN_OK)
      << weldnn_last_error();
  weldnn_session_destroy(session);
  const weldnn_value& y = weldnn_results_values(results).items[0];
  EXPECT_STREQ(y.name, "y");
  EXPECT_THAT(absl::MakeSpan(y.type.shape, y.type.rank), ElementsAre(1, 2));
  EXPECT_THAT(absl::MakeSpan(static_cast<const float*>(y.data), 2),
              ElementsAre(-3, -4));
  weldnn_results_destroy(results);
}

TEST(Session, GrowsCachesFromC) {
  weldnn_context* context = nullptr;
  ASSERT_EQ(weldnn_context_create(nullptr, &context), WELDNN_OK);
  const std::string model = Model(Append());
  const weldnn_session_options options = {.size = sizeof(options),
                                          .grows_caches = 1};
  weldnn_session* session = nullptr;
  ASSERT_EQ(weldnn_session_from_onnx(context, model.data(), model.size(),
                                     &options, &session),
            WELDNN_OK);
  const int64_t shape[] = {2, 1, 1};
  const float x[] = {3, 4};
  weldnn_value inputs[] = {{"past", {WELDNN_FLOAT32, 3, shape}, x, sizeof(x)},
                           {"new", {WELDNN_FLOAT32, 3, shape}, x, sizeof(x)}};
  weldnn_results* results[2] = {};
  std::set<const void*> addresses;
  for (weldnn_results*& each : results) {
    ASSERT_EQ(weldnn_session_run(session, inputs, 2, nullptr, 0, &each),
              WELDNN_OK);
    inputs[0] = weldnn_results_values(each).items[0];
    inputs[0].name = "past";
    addresses.insert(inputs[0].data);
  }
  EXPECT_EQ(addresses.size(), 1);
  const auto* second = static_cast<const float*>(inputs[0].data) +
                       inputs[0].bytes / sizeof(float) / 2;
  EXPECT_THAT(absl::MakeSpan(second, 3), ElementsAre(4, 4, 4));
  for (weldnn_results* each : results) weldnn_results_destroy(each);
  weldnn_session_destroy(session);
  weldnn_context_destroy(context);
}

}  // namespace
}  // namespace weldnn
