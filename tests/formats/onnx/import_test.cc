#include <filesystem>
#include <string>

#include "base/file.h"
#include "base/status.h"
#include "gmock/gmock.h"
#include "graph/graph.h"
#include "tests/formats/onnx/models.h"
#include "weldnn/onnx.h"

namespace weldnn {
namespace {

// The float32 values 1 and 2.
constexpr std::string_view kOneTwo("\0\0\x80\x3f\0\0\0\x40", 8);

std::string RawWeight() {
  return R"(initializer { name: 'w' data_type: 1 dims: 2
                          raw_data: '\0\0\x80\x3f\0\0\0\x40' })";
}

std::string External(const std::string& location, int offset) {
  return absl::StrCat(
      "initializer { name: 'y' data_type: 1 dims: 2 data_location: EXTERNAL ",
      "external_data { key: 'location' value: '", location, "' } ",
      "external_data { key: 'offset' value: '", offset, "' } }");
}

TEST(OnnxImport, LabelsOperatorsWithNodeNames) {
  const Graph graph =
      Load(Input("x", "2") +
           "node { name: 'act' op_type: 'Relu' input: 'x' output: 'y' }")
          .value();
  ASSERT_EQ(graph.nodes.size(), 1);
  EXPECT_EQ(graph.nodes[0].label, "act");
}

TEST(OnnxImport, ShapeArithmeticLeavesNoOperators) {
  const Graph graph =
      Load(Input("x", "n,3,2") + Int64s("zero", "0") + Int64s("two", "2") +
               Int64s("rest", "-1") + Call("shape", "Shape", "x") +
               Call("batch", "Gather", "shape,zero") +
               Call("half", "Div", "batch,two") +
               Call("target", "Concat", "half,rest", {"axis=0"}) +
               Call("y", "Reshape", "x,target"),
           20, {.dims = {{"n", 5}}})
          .value();
  ASSERT_EQ(graph.nodes.size(), 1);
  EXPECT_EQ(graph.values[graph.outputs[0].value].type.shape, Dims({2, 15}));
}

TEST(OnnxImport, LeavesLargeConstantsToTheCompiler) {
  const Graph graph = Load(Int64s("shape", "30000,30000") +
                           Call("y", "ConstantOfShape", "shape"))
                          .value();
  ASSERT_EQ(graph.nodes.size(), 1);
  EXPECT_EQ(graph.nodes[0].op, Op::kExpand);
}

TEST(OnnxImport, RefusesAShapeThatIsOnlyKnownAtRunTime) {
  EXPECT_EQ(Result(Input("x", "1") + Call("s", "Cast", "x", {"to=7"}) +
                   Call("y", "Reshape", "x,s")),
            "Reshape [y]: input 's' is only known when the model runs, but "
            "must be a constant; give the value of 'x'");
}

TEST(OnnxImport, SpecializesOnlyOnInputsThatDecideAShape) {
  const std::string graph = Input("x", "6") + Input("rows", "2") +
                            Call("s", "Cast", "rows", {"to=7"}) +
                            Call("y", "Reshape", "x,s");
  Tensor rows = Tensor::Zeros({DataType::kInt64, {2}}).value();
  rows.Set(0, 3);
  rows.Set(1, 2);
  const Tensor zeros = Tensor::Zeros({DataType::kFloat32, {6}}).value();
  const OnnxOptions options{.input_values = {{"rows", rows}, {"x", zeros}}};
  EXPECT_EQ(Result(graph, 20, options), "[3,2] 1 2 3 4 5 6");
  // Were it still an input, a value fed later would be ignored.
  EXPECT_EQ(Load(graph, 20, options).value().inputs.size(), 1);
}

std::string Branch(const std::string& name, const std::string& op) {
  return absl::StrCat("attribute { name: '", name, "_branch' type: GRAPH g { ",
                      Call("z", op, "outer"), " output { name: 'z' } } } ");
}

TEST(OnnxImport, TakesOnlyTheBranchThatIsKnownToRun) {
  const auto run = [](const std::string& condition) {
    return Result(Input("x", "2") + Call("outer", "Add", "x,x") +
                  Int64s("c", condition) +
                  "node { op_type: 'If' input: 'c' output: 'y' " +
                  Branch("then", "Neg") + Branch("else", "NonZero") + "}");
  };
  EXPECT_EQ(run("1"), "[2] -2 -4");
  EXPECT_EQ(run("0"),
            "NonZero [z]: runs between compiled stages, so the model is no "
            "single graph; run it in a session");
}

TEST(OnnxImport, ExpandsFunctions) {
  const std::string functions = R"(
      functions {
        name: 'F' input: ['a', 'low'] output: 'c'
        attribute_proto { name: 'slope' type: FLOAT f: 2 }
        node { op_type: 'LeakyRelu' input: 'a' output: 'b'
               attribute { name: 'alpha' ref_attr_name: 'slope' } }
        node { op_type: 'Clip' input: ['b', 'low'] output: 'c' }
      }
      functions { name: 'Endless' output: 'a'
                  node { op_type: 'Endless' output: 'a' } })";
  const auto run = [&](const std::string& call) {
    return Result(Input("x", "2") + Floats("low", "", "-4") +
                      Call("a", "Neg", "x") + call,
                  20, {}, functions);
  };
  EXPECT_EQ(run(Call("y", "F", "a")), "[2] -2 -4");
  EXPECT_EQ(run(Call("y", "F", "a,low", {"slope=3.0"})), "[2] -3 -4");
  EXPECT_EQ(run(Call("y", "Endless", "")),
            "nesting functions and branches 65 deep is not supported");
}

TEST(OnnxImport, ListsAllUnsupportedOperatorsAtOnce) {
  EXPECT_EQ(
      Result(Input("x", "2") + Call("a", "Odd", "x") + Call("b", "Rare", "a") +
             Call("c", "Odd", "b") +
             "node { op_type: 'Relu' domain: 'my' input: 'c' output: 'y' }"),
      "unsupported operators: Odd (2 nodes, first 'a'), "
      "Rare (1 node, 'b'), my.Relu (1 node, 'y')");
}

TEST(OnnxImport, IgnoresWhatNoOutputDependsOn) {
  EXPECT_EQ(Result(Input("x", "2") + Call("a", "NonZero", "x") +
                   "initializer { name: 'unused' data_type: 14 }" +
                   Call("y", "Neg", "x")),
            "[2] -1 -2");
}

TEST(OnnxImport, RefusesMalformedGraphs) {
  const std::string x = Input("x", "2");
  const std::string relu = Call("y", "Relu", "x");
  EXPECT_EQ(Result(relu), "Relu [y]: 'x' is used before it is defined");
  EXPECT_EQ(Result(x + relu + relu), "Relu [y]: 'y' is defined twice");
  EXPECT_EQ(Result(Floats("y", "3", "1,2")),
            "initializer 'y': the data has 8 bytes, but float32[3] needs 12");
  EXPECT_EQ(Result("initializer { name: 'y' data_type: 14 }"),
            "initializer 'y': the data type complex64 is not supported");
  EXPECT_EQ(Result(x + relu, 5),
            "the model has opset 5, but only 6 to 29 are supported");
}

TEST(OnnxImport, TakesNodesInAnyOrder) {
  EXPECT_EQ(Result(Input("x", "2") + Call("b", "Mul", "a,a") +
                   Call("y", "Sub", "a,b") + Call("a", "Neg", "x")),
            "[2] -2 -6");
}

TEST(OnnxImport, SortsByWhatBranchesReadFromAroundThem) {
  // The branch's own "y" is not the one that the If defines.
  const std::string choice = absl::StrCat(
      "node { op_type: 'If' input: 'c' output: 'y' attribute { name: ",
      "'then_branch' type: GRAPH g { ", Call("y", "Abs", "b"),
      Call("b", "Add", "a,a"), " output { name: 'y' } } } }");
  EXPECT_EQ(Result(Input("x", "2") + Int64s("c", "1") + choice +
                   Call("a", "Neg", "x")),
            "[2] 2 4");
}

TEST(OnnxImport, RefusesACycle) {
  EXPECT_EQ(Result(Call("a", "Neg", "b") + Call("b", "Abs", "a") +
                   Call("y", "Relu", "b")),
            "Abs [b]: the graph has a cycle, as 'a' depends on this node's own "
            "result");
  EXPECT_THAT(Result(Call("y", "Relu", "y")), testing::HasSubstr("a cycle"));
}

TEST(OnnxImport, RefusesEveryTruncation) {
  const std::string model =
      Serialize("opset_import { version: 20 } graph { " + RawWeight() +
                Call("y", "Relu", "w") + "output { name: 'y' } }");
  ASSERT_TRUE(LoadOnnx(WriteTestFile("whole.onnx", model)).ok());
  for (size_t size = 0; size < model.size(); ++size) {
    EXPECT_FALSE(
        LoadOnnx(WriteTestFile("cut.onnx", model.substr(0, size))).ok())
        << size;
  }
}

TEST(OnnxImport, WeightsAreTheMappedFile) {
  const Graph graph =
      Load(Input("x", "2") + RawWeight() + Call("y", "Add", "x,w")).value();
  const Buffer& weight = *graph.values[graph.nodes[0].operands[1]].constant;
  // A mapping starts on a page, and this file fits in one.
  const auto offset = reinterpret_cast<uintptr_t>(weight.data()) % 4096;
  const Buffer file = MapFile(TestPath("model.onnx")).value();
  EXPECT_EQ(offset, AsText(file).find(kOneTwo));
  EXPECT_EQ(AsText(weight), kOneTwo);
}

TEST(OnnxInputs, ListsUnknownDimensionsWithTheFlag) {
  EXPECT_EQ(
      Result(Input("y", "batch,?,width"), 20, {.dims = {{"width", 2}}}),
      "symbolic dimensions have no size: batch, y:1; set them with "
      "--dim batch=N --dim y:1=N (dims, in a program), or give the inputs");
}

TEST(OnnxInputs, OneInputsShapeSettlesAnothers) {
  EXPECT_EQ(Result(Input("x", "n") + Input("y", "1,n"), 20,
                   {.input_shapes = {{"x", {3}}}}),
            "[1,3] 1 2 3");
}

TEST(OnnxInputs, RefusesOptionsThatDoNotFit) {
  const std::string y = Input("y", "n,2");
  EXPECT_EQ(Result(y, 20, {.input_shapes = {{"y", {1, 3}}}}),
            "input 'y' is [1,3], but the model takes [n,2]");
  EXPECT_EQ(
      Result(y, 20, {.dims = {{"n", 4}}, .input_shapes = {{"y", {1, 2}}}}),
      "input 'y' is [1,2], but the model takes [n,2] with n=4");
  EXPECT_EQ(Result(y, 20, {.dims = {{"m", 4}}}),
            "there is no symbolic dimension 'm'; the model has n");
  EXPECT_EQ(Result(y, 20, {.input_shapes = {{"x", {1}}}}),
            "there is no input 'x'; the model has y");
}

TEST(OnnxInputs, AWeightListedAsAnInputIsConstantUnlessFed) {
  const std::string graph = Input("y", "2") + Floats("y", "2", "7,8");
  EXPECT_EQ(Result(graph), "[2] 7 8");
  EXPECT_EQ(Result(graph, 20, {.input_shapes = {{"y", {2}}}}), "[2] 1 2");
}

TEST(OnnxExternalData, MayBeUnaligned) {
  WriteTestFile("sub/weights", absl::StrCat("abc", kOneTwo));
  EXPECT_EQ(Result(External("sub/weights", 3)), "[2] 1 2");
  EXPECT_EQ(Result(External("sub/weights", 4)),
            "initializer 'y': \"sub/weights\" has 11 bytes, but the tensor "
            "needs 8 from offset 4");
}

TEST(OnnxExternalData, StaysInTheModelsFolder) {
  const std::filesystem::path outside = WriteTestFile("../outside", kOneTwo);
  const std::filesystem::path link = TestPath("link");
  std::filesystem::remove(link);
  std::filesystem::create_symlink(outside, link);
  for (const std::string& location :
       std::vector<std::string>{"../outside", outside.string(), "link"}) {
    // The message cuts a long location short.
    EXPECT_THAT(
        Result(External(location, 0)),
        testing::EndsWith(
            "must be a relative path that stays in the model's folder"));
  }
}

}  // namespace
}  // namespace weldnn
