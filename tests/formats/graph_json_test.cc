#include "weldnn/graph_json.h"

#include <gtest/gtest.h>

#include <filesystem>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/file.h"
#include "formats/graph_json_sizes.h"
#include "graph/printer.h"
#include "weldnn/tensor.h"

namespace weldnn {
namespace {

namespace fs = std::filesystem;

// The graph as text, or the error.
std::string Outcome(const absl::StatusOr<Graph>& graph) {
  return graph.ok() ? ToString(*graph) : std::string(graph.status().message());
}
std::string Parse(std::string_view text) {
  return Outcome(ParseGraphJson(text));
}

// The manual's first example after a heading.
std::string Example(std::string_view heading = "# Graph JSON") {
  const std::string page(AsText(MapFile("docs/graph-json.md").value()));
  const size_t begin = page.find("\n{", page.find(heading)) + 1;
  return page.substr(begin, page.find("\n```", begin) - begin);
}

std::string ExampleWith(std::string_view from, std::string_view to,
                        std::string text = Example()) {
  return text.replace(text.find(from), from.size(), to);
}

std::string ConstantGraph(std::string_view type, std::string_view shape,
                          std::string_view rest) {
  return absl::StrCat(R"({"version": 1, "outputs": ["c"], "constants": {"c": )",
                      R"({"dataType": ")", type, R"(", "shape": )", shape, ", ",
                      rest, "}}}");
}

// The constant's elements, or the error.
std::string Elements(const absl::StatusOr<Graph>& graph) {
  if (!graph.ok()) return Outcome(graph);
  const Tensor tensor = {graph->values[0].type.fixed(),
                         graph->values[0].constant.value_or(Buffer())};
  std::string text;
  for (int64_t i = 0; i < tensor.type.element_count(); ++i) {
    absl::StrAppend(&text, i > 0 ? " " : "", tensor.Get(i).ToString());
  }
  return text;
}

std::string Data(std::string_view type, std::string_view shape,
                 const std::string& data) {
  return Elements(
      ParseGraphJson(ConstantGraph(type, shape, R"("data": )" + data)));
}

TEST(GraphJson, ReadsTheManualsExample) {
  EXPECT_EQ(Parse(Example()), R"(%0 = input "x" : float32[1,1,4,4]
%1 = constant [1,-1] : float32[2]
%2 = constant : float32[2,1,3,3]
%3 = conv2d [stem](input=%0, filter=%2, bias=%1, padding=[1,1,1,1]) : float32[1,2,4,4]
%4 = relu(input=%3) : float32[1,2,4,4]
output "y" = %4
)");
}

TEST(GraphJson, AcceptsAByteOrderMarkAndWholeFloats) {
  const std::string expected = Parse(Example());
  EXPECT_EQ(Parse("\xEF\xBB\xBF" + Example()), expected);
  EXPECT_EQ(Parse(ExampleWith(R"("version": 1)", R"("version": 1.0)")),
            expected);
  EXPECT_EQ(Parse(ExampleWith("[1, 1, 4, 4]", "[1.0, 1, 4e0, 4]")), expected);
  EXPECT_EQ(Parse(ExampleWith("[1, 1, 1, 1]", "[1.0, 1, 1, 1]")), expected);
}

TEST(GraphJson, ReadsListsOfOperandsAndResults) {
  EXPECT_EQ(
      Parse(
          R"({"version": 1, "inputs": {"x": {"dataType": "int8", "shape": [4]}},
    "nodes": [
      {"op": "split", "args": {"input": "x", "splits": 2}, "outputs": ["p", "q"]},
      {"op": "concat", "args": {"inputs": ["q", "p"], "axis": 0}, "outputs": ["r"]},
      {"op": "clamp", "args": {"input": "r", "maxValue": "NaN", "minValue": 1}, "outputs": ["y"]}],
    "outputs": ["y", "x"]})"),
      R"(%0 = input "x" : int8[4]
%1, %2 = split(input=%0, splits=[2,2]) : int8[2], int8[2]
%3 = concat(inputs=[%2, %1], axis=0) : int8[4]
%4 = clamp(input=%3, minValue=1, maxValue=127) : int8[4]
output "y" = %4
output "x" = %0
)");
}

TEST(GraphJson, ReadsEveryKindOfNumber) {
  EXPECT_EQ(
      Data("float32", "[5]", R"(["NaN", "Infinity", "-Infinity", -0.0, -0])"),
      "nan inf -inf -0 -0");
  EXPECT_EQ(Data("float16", "[2]", "[2049, 1e5]"), "2048 inf");
  EXPECT_EQ(Data("int64", "[2]", R"(["-9007199254740993", 9007199254740993])"),
            "-9007199254740993 9007199254740993");
  EXPECT_EQ(Data("uint64", "[]", R"("18446744073709551615")"),
            "18446744073709551615");
  EXPECT_EQ(Data("int4", "[3]", "[-8, 7.0, 1]"), "-8 7 1");
  EXPECT_EQ(Data("int4", "[7]", "-3"), "-3 -3 -3 -3 -3 -3 -3");
  EXPECT_EQ(Data("float32", "[5]", "1.5"), "1.5 1.5 1.5 1.5 1.5");
}

TEST(GraphJson, RefusesDataThatDoesNotFit) {
  EXPECT_EQ(
      Data("uint8", "[2]", "[1, 256]"),
      R"(constant "c": data: item 1: expected an integer from 0 to 255, but found 256)");
  EXPECT_EQ(
      Data("int4", "[]", "0.5"),
      R"(constant "c": data: expected an integer from -8 to 7, but found 0.5)");
  EXPECT_EQ(
      Data("float32", "[3]", "[1, 2]"),
      R"(constant "c": data: the list has 2 elements, but float32[3] needs 3)");
  EXPECT_EQ(
      Data("float32", "[1]", "[[1]]"),
      R"(constant "c": data: item 0: expected a number, but found a list)");
}

TEST(GraphJson, LimitsWhatOneNumberMayFillInAll) {
  EXPECT_EQ(Parse(R"({"version": 1, "outputs": ["b"], "constants": {
      "a": {"dataType": "uint8", "shape": [1], "data": 0},
      "b": {"dataType": "uint8", "shape": [1073741824], "data": 0}}})"),
            R"(constant "b": data: with uint8[1073741824], the constants that )"
            "one number fills exceed the limit of 1 GiB; use expand, or a "
            "weights file");
}

TEST(GraphJson, SaysWhereAndWhatIsWrong) {
  const struct {
    std::string_view from, to, error;
  } cases[] = {
      {R"("version": 1)", R"("version": 2)",
       "version is 2, but only version 1 can be read"},
      {R"("version": 1,)", "", R"("version" is missing)"},
      {"version", "verison",
       R"(unknown key "verison"; did you mean "version"?)"},
      {"nodes", "node", R"(unknown key "node"; did you mean "nodes"?)"},
      {"conv2d", "Conv",
       R"(node 0: unknown operator "Conv"; did you mean "conv2d"?)"},
      {"padding", "stride",
       R"(node 0: conv2d [stem]: unknown key "stride"; )"
       R"(did you mean "strides"?)"},
      {"float32", "float",
       R"(input "x": dataType: unknown data type "float"; )"
       R"(did you mean "float32"?)"},
      {"[1, 1, 1, 1]", "[1, 1.5]",
       "node 0: conv2d [stem]: padding: item 1: expected an integer, but found "
       "1.5"},
      {"[1, 1, 1, 1]", "[1, 1]",
       "node 0: conv2d [stem]: padding is [1,1], but its length must be 4"},
      {R"("filter": "w",)", "", "node 0: conv2d [stem]: filter is missing"},
      {R"("input": "c")", R"("input": "y")",
       R"(node 1: relu: input: unknown operand "y"; )"
       R"(expected "b", "c", "w" or "x")"},
      {R"(["c"])", R"(["x"])",
       R"(node 0: conv2d [stem]: "x" is already defined, )"
       "but a name must be unique"},
      {R"(["c"])", "[]",
       "node 0: conv2d [stem]: outputs is [], but its length must be 1"},
      {R"("b": {)", R"("w": {)", R"(the key "w" appears twice in one object)"},
      {"0.5", "1e999",
       "not valid JSON at line 5, column 69: a number is too large"},
      {"0.5", "-Infinity",
       R"(not valid JSON at line 5, column 66: "NaN", "Infinity" and "-Infinity" need their quotes)"},
      {"1,", "1,,",
       "not valid JSON at line 2, column 16: unexpected ','; expected string "
       "literal"},
  };
  for (const auto& [from, to, error] : cases)
    EXPECT_EQ(Parse(ExampleWith(from, to)), error);
}

TEST(GraphJson, ReadsOpenSizes) {
  const absl::StatusOr<Graph> graph = ParseGraphJson(Example("## Open sizes"));
  ASSERT_EQ(Outcome(graph), R"(%0 = input "x" : float32[batch,tokens,8]
%1 = reshape(input=%0, newShape=[batch*tokens,8]) : float32[batch*tokens,8]
%2 = range(start=0, count=tokens) : int64[tokens]
output "rows" = %1
output "positions" = %2
)");
  EXPECT_EQ(graph->values[0].type.shape[1],
            Dim::Named("tokens", {.max = 512, .hint = 64}));
}

TEST(GraphJson, SaysWhatIsWrongWithOpenSizes) {
  const struct {
    std::string_view from, to, error;
  } cases[] = {
      {R"("tokens": {)", R"("token": {)", R"(dim "token": no input has it)"},
      {"max", "most",
       R"(dim "tokens": unknown key "most"; expected "min", "max" or "hint")"},
      {"512", "32",
       R"(dim "tokens": dimension "tokens" has hint 64, but it must be from 1 to 32)"},
      {R"("batch",)", R"("2*batch",)",
       R"(input "x": shape: item 0: a dimension is named "2*batch", but a name is a letter or _, and then those or digits)"},
      {"batch*tokens", "batch*token",
       R"(node 0: reshape: newShape: item 0: formula "batch*token": unknown dimension "token"; did you mean "tokens"?)"},
      {R"("start": 0)", R"("start": 0, "step": "batch")",
       R"(node 1: range: step: expected an integer, but found "batch")"},
  };
  for (const auto& [from, to, error] : cases)
    EXPECT_EQ(Parse(ExampleWith(from, to, Example("## Open sizes"))), error);
}

TEST(GraphJson, ReadsFormulas) {
  const auto read = [](const std::string& text) {
    const absl::StatusOr<Dim> dim = ParseDim(text, {{"n", {}}, {"min", {}}});
    const std::string_view error = dim.status().message();
    return dim.ok() ? dim->ToString()
                    : std::string(error.substr(error.find(": ") + 2));
  };
  for (const std::string text : {"(n+1)/2", "-3*(n/2)+1", "-(n/2)", "max(n,7)",
                                 "min*n-1", "min(min,n)", "-7/n"})
    EXPECT_EQ(read(text), text);
  EXPECT_EQ(read(" 2 + 3 * ( n - 1 ) "), "3*n-1");
  EXPECT_EQ(read("20-4-3"), "13");
  EXPECT_EQ(read("-7/2*3"), "-12");
  EXPECT_EQ(read(""), R"(expected a number, a name or "(", but found the end)");
  EXPECT_EQ(read("n n"), R"(expected +, -, * or /, but found "n")");
  EXPECT_EQ(read("max(n"), R"(expected ",", but found the end)");
  EXPECT_EQ(read("2n"), R"(expected an int64, but found "2n")");
  EXPECT_EQ(read("n/0"), "it overflows, divides by less than 1 or is too long");
  EXPECT_EQ(read(std::string(99, '(')), "it nests deeper than the limit of 32");
  EXPECT_EQ(read(std::string(5000, ' ')),
            "it is longer than the limit of 4096 bytes");
}

TEST(GraphJson, SurvivesDamage) {
  const std::string text = Example();
  for (size_t i = 0; i < text.size(); ++i) {
    EXPECT_TRUE(absl::StartsWith(Parse(text.substr(0, i)), "not valid JSON"));
    for (char byte : {'\0', '\xff', '"', '[', '}', '-', '0'}) {
      std::string damaged = text;
      damaged[i] = byte;
      EXPECT_NO_THROW(Parse(damaged));
    }
  }
  EXPECT_EQ(Parse(std::string(1 << 20, '[')),
            "lists and objects nest deeper than the limit of 32");
}

TEST(GraphJson, RefusesAValueOfAnotherKindAnywhere) {
  const std::string text = Example();
  // Puts each kind of value in the place of each member's own.
  for (size_t colon = text.find(':'); colon != std::string::npos;
       colon = text.find(':', colon + 1)) {
    size_t end = colon;
    for (int depth = 0; depth > 0 || (text[end] != ',' && text[end] != '}');
         ++end) {
      if (text[end] == '[' || text[end] == '{') ++depth;
      if (text[end] == ']' || text[end] == '}') --depth;
    }
    for (std::string_view value : {"null", "true", "[null]", R"({"z": 0})"}) {
      const std::string damaged =
          absl::StrCat(text.substr(0, colon + 1), value, text.substr(end));
      EXPECT_FALSE(ParseGraphJson(damaged).ok()) << damaged;
      EXPECT_FALSE(absl::StartsWith(Parse(damaged), "not valid")) << damaged;
    }
  }
}

// root/outside.bin, and root/model with weights.bin.
class WeightsFile : public testing::Test {
 protected:
  void SetUp() override {
    fs::remove_all(Root());
    fs::create_directories(Root() / "model");
    ASSERT_TRUE(WriteFile(Root() / "model/weights.bin", {"\1\2\3\4\5"}).ok());
    ASSERT_TRUE(WriteFile(Root() / "outside.bin", {"\7\7"}).ok());
  }

  static fs::path Root() { return fs::path(testing::TempDir()) / "weights"; }

  // Two bytes of `file`, or the error without the model's path.
  static std::string Read(const std::string& file, int64_t offset = 0) {
    const fs::path model = Root() / "model/model.json";
    const std::string text = ConstantGraph(
        "uint8", "[2]",
        absl::StrCat(R"("file": ")", file, R"(", "offset": )", offset));
    EXPECT_TRUE(WriteFile(model, {text}).ok());
    const std::string outcome = Elements(ReadGraphJson(model));
    const std::string place = model.string() + R"(: constant "c": )";
    return outcome.substr(outcome.starts_with(place) ? place.size() : 0);
  }
};

TEST_F(WeightsFile, IsReadFromAnOffset) {
  EXPECT_EQ(Read("weights.bin"), "1 2");
  EXPECT_EQ(Read("./weights.bin", 3), "4 5");
  EXPECT_EQ(
      Read("weights.bin", 4),
      R"("weights.bin" has 5 bytes, but the tensor needs 2 from offset 4)");
  EXPECT_EQ(
      Read("weights.bin", -1),
      R"("weights.bin" has 5 bytes, but the tensor needs 2 from offset -1)");
  EXPECT_TRUE(absl::StrContains(Read("absent.bin"), "model/absent.bin: "));
}

TEST_F(WeightsFile, StaysInTheModelsFolder) {
  fs::create_symlink(Root() / "outside.bin", Root() / "model/link.bin");
  for (const std::string& file :
       std::vector<std::string>{"../outside.bin", Root() / "outside.bin",
                                "link.bin", "", "weights.bin\\u0000"}) {
    EXPECT_TRUE(absl::StrContains(Read(file), "stays in the model's folder"))
        << file;
  }
}

TEST_F(WeightsFile, MayBeLinkedAlongWithTheModel) {
  ASSERT_EQ(Read("weights.bin"), "1 2");
  fs::create_directory(Root() / "links");
  for (const char* name : {"model.json", "weights.bin"}) {
    fs::create_symlink(Root() / "model" / name, Root() / "links" / name);
  }
  EXPECT_EQ(Elements(ReadGraphJson(Root() / "links/model.json")), "1 2");
}

TEST_F(WeightsFile, MayBeASharedBlobOfHuggingFacesCache) {
  ASSERT_EQ(Read("weights.bin"), "1 2");
  const fs::path snapshot = Root() / "models--a--b/snapshots/0f";
  fs::create_directories(snapshot);
  for (const auto& [name, blob] : {std::pair("model.json", "blobs/12/1234"),
                                   std::pair("weights.bin", "blobs/ab/abcd")}) {
    fs::create_directories((Root() / blob).parent_path());
    fs::rename(Root() / "model" / name, Root() / blob);
    fs::create_symlink(Root() / blob, snapshot / name);
  }
  EXPECT_EQ(Elements(ReadGraphJson(snapshot / "model.json")), "1 2");
}

TEST_F(WeightsFile, NeedsAModelFile) {
  EXPECT_EQ(Parse(ConstantGraph("uint8", "[2]", R"("file": "weights.bin")")),
            R"(constant "c": only a model that is read from a file can have )"
            "a weights file");
}

}  // namespace
}  // namespace weldnn
