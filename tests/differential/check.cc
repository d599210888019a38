// Network's checks for native code. tests/wasm links its own in their place.

#include <algorithm>
#include <iterator>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "graph/printer.h"
#include "graph/reference/evaluate.h"
#include "gtest/gtest.h"
#include "tests/differential/guarded_run.h"
#include "tests/differential/is_close.h"
#include "tests/differential/network.h"
#include "tests/differential/variants.h"

namespace weldnn::test {

void Network::Check(const std::vector<Operand>& outputs) const {
  ASSERT_TRUE(status().ok()) << status();
  const Graph graph = Finish(outputs);
  SCOPED_TRACE(absl::StrCat("seed ", variant_, "\n", ToString(graph)));
  const std::vector<Tensor> expected =
      EvaluateReference(graph, inputs_).value();

  const std::vector<Variant> variants = Variants();
  std::vector<std::vector<Tensor>> runs;
  for (const CompilerOptions& options :
       {CompilerOptions{}, CompilerOptions{.threads = 3},
        variants[variant_ % variants.size()].options}) {
    const auto actual = CompileAndRun(graph, inputs_, options);
    ASSERT_TRUE(actual.ok()) << actual.status();
    for (size_t i = 0; i < expected.size(); ++i) {
      ASSERT_TRUE(IsClose((*actual)[i], expected[i]))
          << "output " << i << " in run " << runs.size() << " of\n"
          << CompileToText(graph, options, Stage::kGraph).value();
    }
    runs.push_back(*actual);
  }
  ASSERT_EQ(CheckSameBits(runs[0], runs[1]), absl::OkStatus())
      << "cut for three threads";
}

void Network::CheckAt(const std::vector<Operand>& outputs,
                      const std::vector<Sizes>& calls) {
  ASSERT_TRUE(status().ok()) << status();
  const Graph graph = Finish(outputs);
  SCOPED_TRACE(ToString(graph));
  std::vector<Variant> variants = Variants();
  variants.insert(variants.begin(),
                  {{"one thread", {}}, {"three threads", {.threads = 3}}});
  if (std::ranges::any_of(graph.values, [](const Value& value) {
        return value.constant && value.type.rank() > 1 &&
               BitWidth(value.type.data_type) <= 8;
      }))
    std::ranges::copy(IntegerVariants(), std::back_inserter(variants));
  std::vector<Program> programs;
  for (const auto& [name, options] : variants) {
    absl::StatusOr<Program> program = CompileChecked(graph, options);
    ASSERT_TRUE(program.ok()) << name << ": " << program.status();
    programs.push_back(*std::move(program));
  }
  for (const Sizes& sizes : calls) {
    SCOPED_TRACE(absl::StrJoin(sizes, " ", absl::PairFormatter("=")));
    const std::vector<Tensor> inputs = InputsAt(sizes);
    const auto expected = EvaluateReference(graph, inputs);
    ASSERT_TRUE(expected.ok()) << expected.status();
    std::vector<std::vector<Tensor>> runs;
    for (const auto& [name, options] : variants) {
      const auto actual = RunChecked(programs[runs.size()], inputs);
      ASSERT_TRUE(actual.ok()) << name << ": " << actual.status();
      for (size_t i = 0; i < expected->size(); ++i) {
        ASSERT_TRUE(IsClose((*actual)[i], (*expected)[i]))
            << "output " << i << ", " << name << ", of\n"
            << CompileToText(graph, options, Stage::kGraph).value();
      }
      runs.push_back(*actual);
    }
    ASSERT_EQ(CheckSameBits(runs[0], runs[1]), absl::OkStatus())
        << "cut for three threads";
  }
}

}  // namespace weldnn::test
