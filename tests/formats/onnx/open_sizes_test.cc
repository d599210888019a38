// Shape arithmetic, broadcasting, slices and empty tensors at open sizes. An
// import must give what a fixed one gives, in each call that meets its guards.

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/file.h"
#include "formats/onnx/import.h"
#include "gmock/gmock.h"
#include "graph/reference/evaluate.h"
#include "graph/sizes.h"
#include "tests/formats/onnx/models.h"

namespace weldnn {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Calls = std::vector<Sizes>;
using Import = absl::StatusOr<onnx::Specialization>;

constexpr int kInt32 = 6;
constexpr int kInt64 = 7;
constexpr onnx::Duties kDuties = {.checks_indices = true,
                                  .makes_empty_outputs = true};

class Model {
 public:
  explicit Model(const std::string& graph) {
    const std::string bytes =
        Serialize(absl::StrCat("opset_import { version: 20 } graph { ", graph,
                               " output { name: 'y' } }"));
    const auto path = WriteTestFile("model.onnx", bytes);
    model_ = onnx::Parse(MapFile(path).value(), path).value();
  }

  Import Fixed(const Sizes& sizes) const {
    return onnx::Specialize(model_, {.dims = {sizes.begin(), sizes.end()}},
                            kDuties);
  }

  // As a session has it: a size of 0 is a number.
  Import Open(const Sizes& hints) const {
    OnnxOptions options{.leave_open = true};
    for (const auto& [name, hint] : hints) {
      if (hint == 0) {
        options.dims[name] = 0;
      } else {
        options.open_dims[name].hint = hint;
      }
    }
    return onnx::Specialize(model_, options, kDuties);
  }

  std::vector<std::string> Guards(const Sizes& hints) const {
    std::vector<std::string> guards;
    const Graph graph = Open(hints).value().graph;
    for (const Constraint& constraint : graph.constraints) {
      if (constraint.kind == Constraint::Kind::kGuard)
        guards.push_back(constraint.ToString());
    }
    return guards;
  }

  std::string Shape(const Sizes& hints) const {
    const Graph graph = Open(hints).value().graph;
    return graph.values[graph.outputs[0].value].type.shape.ToString();
  }

  // Holds the import for each of the calls against each call that it serves.
  // Gives the number of imports that a session would make for them.
  int Check(const Calls& calls) const;

 private:
  onnx::ModelDef model_;
};

// The output as text, "error", or "guard" if the import does not serve the
// call.
std::string Outcome(const Import& import, const Sizes& sizes) {
  if (!import.ok()) return "error";
  const absl::StatusOr<Graph> graph = AtSizes(import->graph, sizes);
  if (!graph.ok())
    return absl::IsFailedPrecondition(graph.status()) ? "guard" : "error";
  if (import->empty_outputs.contains("y"))
    return ToString(
        import->empty_outputs.at("y").At(sizes).value_or(TensorType()));
  std::vector<Tensor> inputs;
  for (const NamedValue& input : graph->inputs) {
    Tensor& x = inputs.emplace_back(
        Tensor::Zeros(graph->values[input.value].type.fixed()).value());
    for (int64_t i = 0; i < x.type.element_count(); ++i)
      x.Set(i, i + std::ssize(inputs));
  }
  const std::vector<Tensor> outputs = EvaluateReference(*graph, inputs).value();
  if (!import->indices.empty()) {
    std::vector<int64_t> ranges(outputs.back().type.element_count());
    for (int64_t i = 0; i < std::ssize(ranges); ++i)
      ranges[i] = outputs.back().Get(i).As<int64_t>();
    if (!onnx::CheckIndexRanges(import->indices, ranges.data(), sizes).ok())
      return "error";
  }
  std::string text = ToString(outputs[0].type);
  for (int64_t i = 0; i < outputs[0].type.element_count(); ++i)
    absl::StrAppend(&text, " ", outputs[0].Get(i).ToString());
  return text;
}

bool HaveSameZeros(const Sizes& a, const Sizes& b) {
  return std::ranges::all_of(a, [&](const auto& size) {
    return (size.second == 0) == (b.at(size.first) == 0);
  });
}

int Model::Check(const Calls& calls) const {
  std::vector<std::string> expected;
  for (const Sizes& sizes : calls)
    expected.push_back(Outcome(Fixed(sizes), {}));
  std::vector<bool> served(calls.size());
  int imports = 0;
  for (size_t first = 0; first < calls.size(); ++first) {
    const Import import = Open(calls[first]);
    const bool is_needed = import.ok() && !served[first];
    imports += is_needed ? 1 : 0;
    for (size_t i = 0; i < calls.size(); ++i) {
      if (i != first &&
          (!import.ok() || !HaveSameZeros(calls[first], calls[i])))
        continue;
      const std::string outcome = Outcome(import, calls[i]);
      if (i != first && outcome == "guard") continue;
      if (is_needed) served[i] = true;
      EXPECT_EQ(outcome, expected[i])
          << "for "
          << absl::StrJoin(calls[first], " ", absl::PairFormatter("="))
          << " at " << absl::StrJoin(calls[i], " ", absl::PairFormatter("="));
    }
  }
  return imports;
}

// Each of the names takes each of the sizes.
Calls Grid(const std::vector<std::string>& names, const Shape& sizes) {
  Calls calls = {{}};
  for (const std::string& name : names) {
    Calls more;
    for (const Sizes& call : calls) {
      for (const int64_t size : sizes) more.emplace_back(call)[name] = size;
    }
    calls = std::move(more);
  }
  return calls;
}

// The input x of [n,m], and those sizes as lists of one.
std::string Matrix() {
  return Input("x", "n,m") + Int64s("zero", "0") + Int64s("one", "1") +
         Int64s("two", "2") + Int64s("rest", "-1") +
         Call("shape", "Shape", "x") + Call("n", "Gather", "shape,zero") +
         Call("m", "Slice", "shape,one,two");
}

std::string CastTo(std::string_view y, std::string_view x, int type) {
  return Call(y, "Cast", x, {absl::StrCat("to=", type)});
}

TEST(OnnxOpenSizes, StayOpenOnlyIfAsked) {
  const std::string model = Input("x", "n,?,k") + Call("y", "Relu", "x");
  EXPECT_THAT(Result(model), HasSubstr("have no size: k, n, x:1"));
  const Graph graph =
      Load(model, 20, {.dims = {{"k", 3}}, .leave_open = true}).value();
  EXPECT_EQ(graph.values[graph.outputs[0].value].type.ToString(),
            "float32[n,x:1,3]");
  EXPECT_THAT(graph.constraints, IsEmpty());
  EXPECT_THAT(Result(model, 20, {.leave_open = true, .open_dims = {{"z", {}}}}),
              HasSubstr("no symbolic dimension 'z'"));
  EXPECT_THAT(
      Result(model, 20,
             {.leave_open = true, .open_dims = {{"n", {.max = 4, .hint = 5}}}}),
      HasSubstr("hint 5"));
}

TEST(OnnxOpenSizes, ShapeArithmeticLeavesNoOperatorsAndNoGuards) {
  const Model model(Matrix() + CastTo("narrow", "m", kInt32) +
                    CastTo("wide", "narrow", kInt64) +
                    Call("target", "Concat", "wide,one,rest", {"axis=0"}) +
                    Call("y", "Reshape", "x,target"));
  EXPECT_EQ(model.Shape({{"n", 1}, {"m", 1}}), "[m,1,n]");
  EXPECT_EQ(model.Open({{"n", 1}, {"m", 1}})->graph.nodes.size(), 1);
  EXPECT_EQ(model.Check(Grid({"n", "m"}, {1, 2, 3})), 1);
}

TEST(OnnxOpenSizes, IntegerArithmeticIsOnnxs) {
  const std::string operands = Matrix() + Int64s("shift", "3,-2") +
                               Call("a", "Sub", "n,shift") +
                               Call("b", "Sub", "m,two");
  for (const char* op :
       {"Add", "Sub", "Mul", "Div", "Mod", "Min", "Max", "Equal", "Less",
        "LessOrEqual", "Greater", "GreaterOrEqual"}) {
    SCOPED_TRACE(op);
    Model(operands + Call("y", op, "a,b")).Check(Grid({"n", "m"}, {1, 4, 5}));
  }
  Model(operands + Call("y", "Mod", "a,b", {"fmod=1"}))
      .Check(Grid({"n", "m"}, {1, 4, 5}));
  for (const char* op : {"Abs", "Neg", "Size", "ReduceProd", "ReduceSum",
                         "ReduceMin", "ReduceMax"}) {
    SCOPED_TRACE(op);
    EXPECT_EQ(Model(operands + Call("c", "Add", "a,b") + Call("y", op, "c"))
                  .Check(Grid({"n", "m"}, {1, 4})),
              1);
  }
  EXPECT_EQ(Model(operands + Call("y", "Clip", "a,,two"))
                .Check(Grid({"n", "m"}, {1, 7})),
            1);
}

TEST(OnnxOpenSizes, FloatArithmeticIsFoldedWhereItIsExact) {
  const auto scaled = [](const char* op, const char* by, const char* round) {
    return Model(Input("x", "n") + Floats("by", "", by) +
                 Call("shape", "Shape", "x") + CastTo("a", "shape", 1) +
                 Call("b", op, "a,by") + Call("c", round, "b") +
                 CastTo("d", "c", kInt64) + Call("y", "ConstantOfShape", "d"));
  };
  const Calls calls = Grid({"n"}, {10, 7, 8, 9, 20});
  EXPECT_EQ(scaled("Div", "7", "Ceil").Shape({{"n", 9}}), "[(n+6)/7]");
  EXPECT_EQ(scaled("Div", "7", "Floor").Check(calls), 1);
  EXPECT_EQ(scaled("Mul", "1.5", "Identity").Check(calls), 1);
  EXPECT_THAT(scaled("Mul", "2", "Floor").Guards({{"n", 9}}),
              ElementsAre("16777215 >= n", "16777215 >= 2*n"));
  // 10 * 0.7f is rounded up to 7.
  EXPECT_EQ(scaled("Mul", "0.7", "Floor").Check(calls), 5);
  EXPECT_EQ(scaled("Mul", "0.5", "Round").Check(calls), 5);
}

TEST(OnnxOpenSizes, SizesCanBeData) {
  const std::string floats =
      Matrix() + CastTo("a", "n", 1) + CastTo("b", "m", 1);
  for (const std::string& rest :
       {Call("y", "Div", "a,b"),
        Call("root", "Sqrt", "b") + Call("y", "Div", "x,root"),
        Call("q", "Div", "a,b") + Call("y", "Mul", "q,b"),
        Call("y", "Mod", "a,b"), Call("y", "Mod", "a,b", {"fmod=1"}),
        Call("y", "Concat", "shape,two", {"axis=0"})}) {
    EXPECT_EQ(Model(floats + rest).Check(Grid({"n", "m"}, {1, 3, 7})), 1);
  }
}

TEST(OnnxOpenSizes, WhatCannotStayOpenIsSettledAlone) {
  const Model model(Matrix() + CastTo("a", "m", 1) + Call("b", "Sqrt", "a") +
                    CastTo("side", "b", kInt64) +
                    Call("target", "Concat", "n,side,side", {"axis=0"}) +
                    Call("y", "Reshape", "x,target"));
  // The list holds n too, but nothing stands in the way of that.
  EXPECT_EQ(model.Shape({{"n", 2}, {"m", 9}}), "[n,3,3]");
  EXPECT_THAT(model.Guards({{"n", 2}, {"m", 9}}), ElementsAre("m == 9"));
  model.Check(Grid({"n", "m"}, {1, 4, 5}));
}

TEST(OnnxOpenSizes, AnAxisOfOneBroadcastsBehindAGuard) {
  const Model model(Input("a", "n,2") + Input("b", "m,2") +
                    Call("y", "Sub", "a,b"));
  EXPECT_THAT(model.Guards({{"n", 1}, {"m", 1}}), ElementsAre("n == m"));
  EXPECT_THAT(model.Guards({{"n", 1}, {"m", 3}}), ElementsAre("n == 1"));
  EXPECT_EQ(model.Check(Grid({"n", "m"}, {1, 2, 3})), 3);
  EXPECT_THAT(Model(Input("a", "n,2") + Input("b", "n,1") + Input("c", "1,2") +
                    Call("y", "Sum", "a,b,c"))
                  .Guards({{"n", 1}}),
              IsEmpty());

  const Calls calls = Grid({"n", "m", "k"}, {1, 2, 3});
  Model(Input("c", "k", 9) + Input("a", "n") + Input("b", "m") +
        Call("y", "Where", "c,a,b"))
      .Check(calls);
  Model(Matrix() + Input("a", "k") + Call("y", "Expand", "a,shape"))
      .Check(calls);
  Model(Input("a", "n,1,k") + Input("b", "m,k,2") + Call("y", "MatMul", "a,b"))
      .Check(calls);
}

TEST(OnnxOpenSizes, PyTorchsExpandNeedsNoGuard) {
  const Model model(Matrix() + Floats("row", "1,1,2", "5,6") +
                    Call("asked", "Concat", "shape,rest", {"axis=0"}) +
                    Call("keeps", "Equal", "asked,rest") +
                    Call("target", "Where", "keeps,one,asked") +
                    Call("y", "Expand", "row,target"));
  EXPECT_EQ(model.Check(Grid({"n", "m"}, {1, 2})), 1);
}

TEST(OnnxOpenSizes, SliceClampsFollowEachCall) {
  for (const char* start :
       {"0", "2", "-3", "-9223372036854775808", "9223372036854775807"}) {
    for (const char* end : {"3", "-2", "1000000", "-9223372036854775808"}) {
      for (const char* step : {"1", "2", "-1", "-2"}) {
        SCOPED_TRACE(absl::StrCat(start, ":", end, ":", step));
        EXPECT_LE(Model(Input("x", "n") + Int64s("start", start) +
                        Int64s("end", end) + Int64s("step", step) +
                        Call("y", "Slice", "x,start,end,,step"))
                      .Check(Grid({"n"}, {1, 2, 3, 4, 7})),
                  2);
      }
    }
  }
  const std::string bound =
      Matrix() + Input("z", "k") + Call("at", "Sub", "n,m");
  for (const char* inputs :
       {"z,at,two", "z,one,at", "z,at,zero,,rest", "z,rest,at,,rest"})
    Model(bound + Call("y", "Slice", inputs))
        .Check(Grid({"n", "m", "k"}, {1, 2, 4}));
}

TEST(OnnxOpenSizes, ATableOfPositionsKeepsTheLength) {
  const Model model(Matrix() + Int64s("ids", "0,1,2,3") +
                    Floats("table", "4", "5,6,7,8") +
                    Call("at", "Slice", "ids,zero,m") +
                    Call("positions", "Gather", "table,at") +
                    Call("y", "Add", "x,positions"));
  EXPECT_EQ(model.Shape({{"n", 1}, {"m", 1}}), "[n,m]");
  EXPECT_THAT(model.Guards({{"n", 1}, {"m", 1}}), ElementsAre("4 >= m"));
  EXPECT_THAT(model.Open({{"n", 1}, {"m", 1}})->indices, IsEmpty());
  EXPECT_EQ(model.Check(Grid({"n", "m"}, {1, 4, 5})), 1);
}

TEST(OnnxOpenSizes, IndicesAreHeldAgainstEachCallsExtents) {
  const Calls calls = Grid({"n", "m"}, {1, 2, 3, 4});
  for (const std::string& at : {Int64s("at", "1,-3"), Input("at", "2", kInt64),
                                Call("at", "Sub", "m,two"),
                                Call("list", "Range", "zero,m,one") +
                                    Call("at", "Unsqueeze", "list,zero")}) {
    EXPECT_EQ(Model(Matrix() + at + Call("y", "Gather", "x,at")).Check(calls),
              1);
  }
}

TEST(OnnxOpenSizes, RangesCountInEachCall) {
  const Calls calls = Grid({"n", "m"}, {1, 2, 6});
  for (const char* step : {"one", "two", "rest"})
    EXPECT_EQ(Model(Matrix() + Call("y", "Range", absl::StrCat("n,m,", step)))
                  .Check(calls),
              2);
  const std::string floats =
      Matrix() + CastTo("limit", "m", 1) + Floats("start", "", "0");
  EXPECT_EQ(Model(floats + Floats("step", "", "2") +
                  Call("y", "Range", "start,limit,step"))
                .Check(calls),
            1);
  EXPECT_EQ(Model(floats + Floats("step", "", "0.5") +
                  Call("y", "Range", "start,limit,step"))
                .Check(calls),
            3);
}

TEST(OnnxOpenSizes, WhatTheModelNeedsIsADemand) {
  for (const std::string& rest :
       {Int64s("target", "-1,2") + Call("y", "Reshape", "x,target"),
        Call("y", "Squeeze", "x,zero"),
        Call("y,z", "Split", "x,shape", {"axis=1"}),
        Input("z", "m,n") + Call("y", "Concat", "x,z", {"axis=0"})}) {
    EXPECT_LE(Model(Matrix() + rest).Check(Grid({"n", "m"}, {1, 2, 3})), 1);
  }
  EXPECT_THAT(Model(Matrix() + Call("y", "Squeeze", "x,zero"))
                  .Open({{"n", 2}, {"m", 3}})
                  .status()
                  .message(),
              HasSubstr("axis 0 of [2,3] must have size 1"));
}

TEST(OnnxOpenSizes, RanksAndBranchesAreGuarded) {
  const Calls calls = Grid({"n", "m"}, {1, 2, 3});
  EXPECT_EQ(Model(Matrix() + Call("y", "Squeeze", "x")).Check(calls), 4);
  const auto branch = [](const char* name, const char* op) {
    return absl::StrCat(" attribute { name: '", name, "' type: GRAPH g { ",
                        Call("z", op, "x"), " output { name: 'z' } } }");
  };
  EXPECT_EQ(Model(Matrix() + Call("tall", "Greater", "n,m") +
                  "node { op_type: 'If' input: 'tall' output: 'y' " +
                  branch("then_branch", "Transpose") +
                  branch("else_branch", "Neg") + " }")
                .Check(calls),
            2);
}

TEST(OnnxOpenSizes, MovementTakesOpenAmounts) {
  const std::string head =
      Matrix() + Call("more", "Sub", "m,n") +
      Call("pads", "Concat", "zero,more,n,one", {"axis=0"}) +
      Call("parts", "Concat", "n,more", {"axis=0"}) +
      Call("times", "Concat", "more,two", {"axis=0"});
  for (const std::string& rest :
       {Call("y", "Pad", "x,pads"), Call("y", "Pad", "x,pads", {"mode=wrap"}),
        Call("y", "Tile", "x,times"),
        Call("z,y", "Split", "x,parts", {"axis=1"}),
        Call("z,y", "Split", "x", {"num_outputs=2"}), Call("y", "EyeLike", "x"),
        Call("y", "Trilu", "x,more"), Call("y", "Flatten", "x", {"axis=0"}),
        Floats("values", "2", "0,1") + Call("y", "OneHot", "x,m,values")}) {
    SCOPED_TRACE(rest);
    Model(head + rest).Check(Grid({"n", "m"}, {1, 2, 4}));
  }
}

TEST(OnnxOpenSizes, AnEmptyPastLeavesTheOtherSizesOpen) {
  const Model model(Input("past", "n,p,2") + Input("x", "n,m,2") +
                    Call("y", "Concat", "past,x", {"axis=1"}));
  EXPECT_EQ(model.Shape({{"n", 1}, {"p", 0}, {"m", 1}}), "[n,m,2]");
  // One for each choice of sizes that are 0.
  EXPECT_EQ(model.Check(Grid({"n", "p", "m"}, {0, 1, 2})), 8);
}

TEST(OnnxOpenSizes, AnEmptyBatchPassesThroughAnyOperator) {
  const Model model(Input("x", "n,1,m") + Floats("w", "2,1,2", "1,2,3,4") +
                    Call("a", "Conv", "x,w") + Call("b", "LeakyRelu", "a") +
                    Call("y", "Softmax", "b"));
  EXPECT_EQ(model.Open({{"n", 0}, {"m", 3}})->empty_outputs.at("y").ToString(),
            "float32[0,2,m-1]");
  EXPECT_EQ(model.Check(Grid({"n", "m"}, {0, 1, 2, 3})), 2);
  // Only an empty input has m.
  EXPECT_EQ(Model(Matrix() + Call("y", "ReduceSum", "x,zero"))
                .Shape({{"n", 0}, {"m", 3}}),
            "[1,m]");
}

TEST(OnnxOpenSizes, AMissingHintIsChosenToFit) {
  const Model model(Input("past", "p") + Input("x", "m") +
                    Input("mask", "total") +
                    Call("all", "Concat", "past,x", {"axis=0"}) +
                    Call("y", "Mul", "all,mask"));
  EXPECT_THAT(model.Guards({}), ElementsAre("m+p == total"));
  EXPECT_THAT(Model(Input("x", "n,n") + Int64s("target", "5,5") +
                    Call("y", "Reshape", "x,target"))
                  .Open({})
                  .status()
                  .message(),
              HasSubstr("with n=64, for want of a hint"));
}

}  // namespace
}  // namespace weldnn
