// Every cell of the tables in docs/normalization.md, accepted or refused.

#include <array>
#include <optional>
#include <set>
#include <string>

#include "absl/strings/str_cat.h"
#include "tests/api/normalization/harness.h"

namespace weldnn::test {
namespace {

using enum PropagationKind;
using Names = std::set<std::string>;

constexpr std::array kKinds = {kForwardInference, kForwardTraining, kBackward,
                               kBackwardData, kBackwardWeights};

struct Cell {
  Names inputs;
  Names optional;
  Names outputs;
};

Names NamesOf(absl::Span<const Port> ports) {
  Names names;
  for (const Port& port : ports) names.insert(port.name);
  return names;
}

Cell ForwardCell(bool training, const NormalizationFlags& flags) {
  Cell cell = {.inputs = {"src"}, .outputs = {"dst"}};
  if (flags.use_global_stats) {
    cell.inputs.insert({"mean", "variance"});
  } else if (training) {
    cell.outputs.insert({"mean", "variance"});
  }
  if (flags.use_scale) cell.inputs.insert("scale");
  if (flags.use_shift) cell.inputs.insert("shift");
  if (flags.fuse_norm_relu && training) cell.outputs.insert("workspace");
  return cell;
}

// Nothing where it is refused.
std::optional<Cell> CellOf(bool batch, PropagationKind kind,
                           const NormalizationFlags& flags) {
  if (!batch && (flags.fuse_norm_relu || kind == kBackwardWeights)) return {};
  if (kind == kForwardInference || kind == kForwardTraining) {
    return ForwardCell(kind == kForwardTraining, flags);
  }
  Cell cell = {.inputs = {"diff_dst", "src", "mean", "variance"}};
  if (kind != kBackwardWeights) cell.outputs.insert("diff_src");
  const auto add_sum = [&](const std::string& name) {
    if (kind != kBackwardData) cell.outputs.insert(name);
    if (kind == kBackwardData && batch) cell.optional.insert(name);
  };
  if (flags.use_scale) {
    (kind == kBackwardWeights ? cell.optional : cell.inputs).insert("scale");
    add_sum("diff_scale");
  }
  if (flags.use_shift) {
    cell.optional.insert("shift");
    add_sum("diff_shift");
  }
  if (flags.fuse_norm_relu) cell.inputs.insert("workspace");
  return cell.outputs.empty() ? std::nullopt : std::optional(cell);
}

// With no optional input, each alone, and all. The sums among them are not the
// true ones, so it shows whether they are read.
void CheckCell(const Problem& problem, PropagationKind kind,
               const NormalizationFlags& flags, const Cell& cell,
               const Normalization& norm, const NamedTensors& data) {
  EXPECT_EQ(NamesOf(norm.inputs()), cell.inputs);
  EXPECT_EQ(NamesOf(norm.optional_inputs()), cell.optional);
  EXPECT_EQ(NamesOf(norm.outputs()), cell.outputs);
  EXPECT_EQ(norm.workspace_bytes() > 0, cell.inputs.contains("workspace") ||
                                            cell.outputs.contains("workspace"));
  std::set<Names> choices = {Names(), cell.optional};
  for (const std::string& name : cell.optional) choices.insert(Names{name});
  for (const Names& bound : choices) {
    EXPECT_TRUE(AreClose(Execute(norm, data, {bound}),
                         Expected(problem, kind, flags, data, {bound})))
        << "with " << testing::PrintToString(bound);
  }
}

// Returns how many cells are accepted.
int WalkTable(const Problem& problem) {
  const bool batch = problem.groups == 0;
  int accepted = 0;
  for (int bits = 0; bits < 16; ++bits) {
    const NormalizationFlags flags = {(bits & 1) != 0, (bits & 2) != 0,
                                      (bits & 4) != 0, (bits & 8) != 0};
    NormalizationFlags offered = flags;
    offered.fuse_norm_relu &= batch;
    const Trained trained(problem, offered);
    for (const PropagationKind kind : kKinds) {
      SCOPED_TRACE(
          absl::StrCat("flags ", bits, ", kind ", static_cast<int>(kind)));
      const std::optional<Cell> cell = CellOf(batch, kind, flags);
      const bool needs_hint = flags.fuse_norm_relu && kind >= kBackward;
      const absl::StatusOr<Normalization> norm =
          Create(problem, kind, flags, needs_hint ? &trained.forward : nullptr);
      EXPECT_EQ(norm.ok(), cell.has_value()) << norm.status();
      if (!norm.ok() || !cell) continue;
      ++accepted;
      CheckCell(problem, kind, flags, *cell, *norm, trained.data);
    }
  }
  return accepted;
}

TEST(Table, BatchNormChannelsFirst) {
  EXPECT_EQ(WalkTable({{3, 5, 3, 7}}), 76);
}

TEST(Table, BatchNormChannelsLast) {
  EXPECT_EQ(WalkTable({{3, 7, 7, 264}, 3}), 76);
}

TEST(Table, GroupNormChannelsFirst) {
  EXPECT_EQ(WalkTable({{3, 6, 3, 7}, 1, 2}), 32);
}

TEST(Table, GroupNormChannelsLast) {
  EXPECT_EQ(WalkTable({{2, 5, 7, 18}, 3, 3}), 32);
}

TEST(Table, LocalResponse) {
  for (const Problem& problem :
       {Problem{.shape = {2, 7, 5, 9}, .size = 5},
        Problem{.shape = {2, 5, 19}, .axis = 2, .size = 4},
        Problem{.shape = {2, 3, 6, 11},
                .size = 2,
                .region = ResponseRegion::kWithin}}) {
    SCOPED_TRACE(ToString(problem));
    const Trained trained(problem);
    const Normalization inference = Create(problem, kForwardInference).value();
    const auto check = [&](PropagationKind kind, const Normalization* hint,
                           const Cell& cell) {
      CheckCell(problem, kind, {}, cell,
                Create(problem, kind, {}, hint).value(), trained.data);
    };
    check(kForwardInference, nullptr, {.inputs = {"src"}, .outputs = {"dst"}});
    check(kForwardTraining, nullptr,
          {.inputs = {"src"}, .outputs = {"dst", "workspace"}});
    for (const PropagationKind kind : {kBackward, kBackwardData}) {
      Cell cell = {.inputs = {"diff_dst", "src"}, .outputs = {"diff_src"}};
      check(kind, nullptr, cell);
      check(kind, &inference, cell);
      cell.inputs.insert("workspace");
      check(kind, &trained.forward, cell);
    }
    EXPECT_FALSE(Create(problem, kBackwardWeights).ok());
  }
}

}  // namespace
}  // namespace weldnn::test
