#include "ops/docs/page.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "ops/op_table.h"
#include "ops/spelling.h"

namespace weldnn {
namespace {

constexpr std::string_view kIntroduction = R"(# Operators

<!-- Generated from ops/op_table.cc: tools/bazel run //ops/docs > docs/operators.md -->

WeldNN has the operators of the [WebNN specification](https://www.w3.org/TR/webnn/), which says what
each computes. The names here are those of WebNN and of [graph JSON](graph-json.md). In C++, methods
are capitalized and options are in snake case: `b.Conv2d(x, w, {.input_layout = InputLayout::kNhwc})`.

- An argument without a default is required and positional. Every operator also takes a `label`,
  which names it in errors.
- "Any type" is float32, float16, int32, uint32, int64, uint64, int8 or uint8. int4 and uint4 are an
  extension, for quantizeLinear and dequantizeLinear only.
- ONNX's [other types](numerics.md#types-that-webnn-lacks) are not listed, and JavaScript does not have them.
- [Limits](limits.md) has the bounds on sizes.
- A number is cast to the first operand's data type, so with float16 an `epsilon` below 3e-8 is 0.
- `padding` is top, bottom, left, right. A pool's `outputSizes` picks the sizes rounded down or
  rounded up, and keeps the padding.
- An argument that "may be open" takes formulas in [open sizes](api.md#open-sizes) as well as numbers.
- A NaN bound of clamp is no bound.
- The [extensions](#extensions) at the end are not part of WebNN, and nor is what is marked with †. With
  it, gru and lstm run ONNX's recurrent layers, whose specification says what it means. `activationParameters` has
  an alpha and a beta for each activation, and a gru of the layout `n` is a plain RNN.
)";

constexpr std::string_view kExtensions = R"(
# Extensions

WebNN does not have these. Element i of range is `start + i * step`. [Normalization](normalization.md)
says what the others compute, and which results they give.
)";

std::string Types(const TensorInfo& tensor) {
  if (!tensor.same_type_as.empty())
    return absl::StrCat("as `", tensor.same_type_as, "`");
  if (tensor.types == InfoOf(Op::kIdentity).result.types) return "any type";
  return absl::StrJoin(tensor.types.names(), ", ");
}

std::string Choices(const AttributeInfo& attribute) {
  const auto& more = attribute.more_choices;
  return absl::StrCat(Alternatives(attribute.choices),
                      more.empty() ? "" : "; † " + Alternatives(more));
}

std::string Values(const AttributeInfo& attribute) {
  switch (attribute.kind) {
    case AttributeKind::kBool:
      return "boolean";
    case AttributeKind::kUnsigned:
      return "unsigned integer";
    case AttributeKind::kSigned:
    case AttributeKind::kLong:
      return "integer";
    case AttributeKind::kDouble:
      return "finite number";
    case AttributeKind::kNumber:
      return "number";
    case AttributeKind::kEnum:
      return Choices(attribute);
    case AttributeKind::kUnsignedList:
      return "list of unsigned integers";
    case AttributeKind::kUnsignedOrList:
      return "unsigned integer, or list of them";
    case AttributeKind::kFloatList:
      return "list of floats";
    case AttributeKind::kEnumList:
      break;
  }
  return "list of " + Choices(attribute);
}

std::string TensorRow(std::string_view title, const TensorInfo& tensor) {
  const auto [min, max] = tensor.ranks;
  return absl::StrCat(
      "| ", title, " | ", tensor.passing == Passing::kList ? "list, " : "",
      Types(tensor), " | ", min, min == max ? "" : absl::StrCat("–", max),
      " | ", tensor.passing == Passing::kOption ? "none" : "", " |\n");
}

std::string Table(const OpInfo& info) {
  std::string table =
      "| argument | type | rank | default |\n|---|---|---|---|\n";
  for (const TensorInfo& operand : info.operands) {
    table += TensorRow(absl::StrCat("`", operand.name, "`"), operand);
  }
  for (const AttributeInfo& attribute : info.attributes) {
    const std::string fallback =
        attribute.default_value ? "`" + ToString(*attribute.default_value) + "`"
                                : std::string(attribute.when_absent);
    absl::StrAppend(&table, "| `", attribute.name,
                    attribute.is_extension ? "` † | " : "` | ",
                    Values(attribute), attribute.is_size ? ", may be open" : "",
                    " | | ", fallback, " |\n");
  }
  return table +
         TensorRow(absl::StrCat("*", info.result.name, "*"), info.result);
}

// Operators with the same table share a section.
std::string Sections(bool extensions) {
  struct Section {
    std::string table;
    std::vector<std::string_view> names;
  };
  std::vector<Section> sections;
  for (const OpInfo& info : OpTable()) {
    if (info.is_extension != extensions) continue;
    const std::string table = Table(info);
    auto section = std::ranges::find(sections, table, &Section::table);
    if (section == sections.end()) section = sections.insert(section, {table});
    section->names.push_back(info.name);
  }
  std::string text;
  for (const auto& [table, names] : sections) {
    absl::StrAppend(&text, "\n## ", absl::StrJoin(names, ", "), "\n\n", table);
  }
  return text;
}

}  // namespace

std::string OperatorsPage() {
  return absl::StrCat(kIntroduction, Sections(/*extensions=*/false),
                      kExtensions, Sections(/*extensions=*/true));
}

}  // namespace weldnn
