#include "runtime/call_check.h"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/str_join.h"
#include "base/arithmetic.h"
#include "base/status.h"

namespace weldnn {
namespace {

using Shapes = absl::Span<const absl::Span<const int64_t>>;
using Values = absl::Span<const int64_t>;
using Condition = OpenSizes::Condition;
constexpr int64_t kNoValue = FormulaTable::kNoValue;

template <typename... Parts>
absl::Status NotServed(const Parts&... parts) {
  return absl::FailedPreconditionError(absl::StrCat(parts...));
}

// A call's shapes, set against a program's inputs.
class Call {
 public:
  Call(const Program& program, Shapes shapes)
      : program_(program), shapes_(shapes) {}

  // The value of each symbol.
  absl::StatusOr<std::vector<int64_t>> Bind() const;
  absl::Status CheckConditions(Values values) const;
  absl::Status CheckSizes(Values values) const;

 private:
  const FormulaTable& table() const { return program_.open->formulas; }

  // Which one the extent is, if it is open.
  std::optional<Formula> SymbolAt(size_t input, size_t axis) const {
    if (!program_.open) return std::nullopt;
    const Formula formula = program_.open->inputs[input][axis];
    return table().IsSymbol(formula) ? std::optional(formula) : std::nullopt;
  }

  absl::Status CheckBounds(size_t input) const;
  absl::Status Match(size_t input, std::vector<int64_t>& sizes) const;
  absl::Status CheckTensor(std::string_view port, DataType data_type,
                           const Formulas& shape, Values values) const;
  std::string Describe(size_t input) const;
  std::string Describe(size_t input, size_t axis) const;
  std::string DescribeSource(Formula symbol) const;
  std::string DescribeSources(const Formulas& formulas) const;
  std::string Describe(const Condition& condition) const;

  const Program& program_;
  Shapes shapes_;
};

std::string Call::Describe(size_t input) const {
  return absl::StrCat("input \"", program_.inputs[input].name, "\"");
}

// Such as `dimension 1 (tokens) of input "ids" is 7`.
std::string Call::Describe(size_t input, size_t axis) const {
  const std::optional<Formula> symbol = SymbolAt(input, axis);
  return absl::StrCat(
      "dimension ", axis,
      symbol ? absl::StrCat(" (", table().symbols[*symbol].name, ")") : "",
      " of ", Describe(input), " is ", shapes_[input][axis]);
}

// Of the first extent that is that symbol.
std::string Call::DescribeSource(Formula symbol) const {
  for (size_t input = 0; input < shapes_.size(); ++input) {
    const Formulas& shape = program_.open->inputs[input];
    if (const auto at = std::ranges::find(shape, symbol); at != shape.end())
      return Describe(input, at - shape.begin());
  }
  return absl::StrCat("no input gives the size \"",
                      table().symbols[symbol].name, "\"");
}

std::string Call::DescribeSources(const Formulas& formulas) const {
  std::vector<std::string> sources;
  for (const Formula symbol : table().SymbolsIn(formulas))
    sources.push_back(DescribeSource(symbol));
  return sources.empty() ? "the sizes are fixed"
                         : absl::StrJoin(sources, " and ");
}

std::string Call::Describe(const Condition& condition) const {
  const auto& [left, relation, right, kind, reason] = condition;
  const Constraint constraint = {table().ToDim(left), relation,
                                 table().ToDim(right)};
  return absl::StrCat(
      DescribeSources({left, right}),
      kind == Constraint::Kind::kGuard ? ", but the program was compiled for "
                                       : ", but the model needs ",
      constraint.ToString(), reason.empty() ? "" : ": ", reason);
}

// What no program would serve. A 0 is outside any bounds, but those that start
// at 1 leave it to a program in which it is a number.
absl::Status Call::CheckBounds(size_t input) const {
  const absl::Span<const int64_t> shape = shapes_[input];
  const TensorType& type = program_.inputs[input].type;
  if (shape.size() != type.shape.size()) return absl::OkStatus();
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const std::optional<Formula> symbol = SymbolAt(input, axis);
    if (!symbol) continue;
    const auto [min, max, hint] = table().symbols[*symbol].options;
    if (shape[axis] < (min == 1 ? 0 : min) || shape[axis] > max) {
      return Invalid(Describe(input, axis), ", but must be from ", min, " to ",
                     max);
    }
  }
  return absl::OkStatus();
}

absl::Status Call::Match(size_t input, std::vector<int64_t>& sizes) const {
  const absl::Span<const int64_t> shape = shapes_[input];
  const Shape& stated = program_.inputs[input].type.shape;
  if (shape.size() != stated.size()) {
    return NotServed(Describe(input), " has rank ", shape.size(),
                     ", but must be ", InputType(program_, input));
  }
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const std::optional<Formula> symbol = SymbolAt(input, axis);
    if (!symbol) {
      if (shape[axis] == stated[axis]) continue;
      return NotServed(Describe(input, axis), ", but must be ", stated[axis]);
    }
    if (shape[axis] == 0)
      return NotServed(Describe(input, axis), ", but must be at least 1");
    int64_t& size = sizes[*symbol];
    if (size != 0 && size != shape[axis]) {
      return NotServed(Describe(input, axis), ", but ", DescribeSource(*symbol),
                       ", and the two must be equal");
    }
    size = shape[axis];
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<int64_t>> Call::Bind() const {
  if (shapes_.size() != program_.inputs.size()) {
    return Invalid("there are ", shapes_.size(), " shapes for ",
                   program_.inputs.size(), " inputs");
  }
  std::vector<int64_t> sizes;
  if (program_.open) {
    sizes.reserve(table().size());
    sizes.resize(table().symbols.size());
  }
  for (size_t input = 0; input < shapes_.size(); ++input)
    WELDNN_RETURN_IF_ERROR(CheckBounds(input));
  for (size_t input = 0; input < shapes_.size(); ++input)
    WELDNN_RETURN_IF_ERROR(Match(input, sizes));
  if (const auto unset = std::ranges::find(sizes, 0); unset != sizes.end())
    return Invalid(DescribeSource(static_cast<Formula>(unset - sizes.begin())));
  return sizes;
}

// A demand may stem from what a guard assumes, so it counts only if all guards
// hold. Yet a broken one is often why a guard fails, and so is told with it.
absl::Status Call::CheckConditions(Values values) const {
  const Condition* demand = nullptr;
  for (const Condition& condition : program_.open->conditions) {
    const int64_t left = values[condition.left];
    const int64_t right = values[condition.right];
    if (left != kNoValue && right != kNoValue &&
        (condition.relation == Constraint::Relation::kEqual ? left == right
                                                            : left >= right))
      continue;
    if (condition.kind == Constraint::Kind::kGuard) {
      return NotServed(Describe(condition), demand ? "; also, " : "",
                       demand ? Describe(*demand) : "");
    }
    if (demand == nullptr) demand = &condition;
  }
  return demand ? Invalid(Describe(*demand)) : absl::OkStatus();
}

// `port` names it, or is empty for one in between.
absl::Status Call::CheckTensor(std::string_view port, DataType data_type,
                               const Formulas& shape, Values values) const {
  const int64_t least = port.empty() ? 1 : 0;
  Checked bits = BitWidth(data_type);
  const auto fail = [&](const Formulas& causes, const auto&... parts) {
    return Invalid(DescribeSources(causes), ", so ",
                   port.empty() ? "an intermediate tensor"
                                : absl::StrCat("\"", port, "\""),
                   ", ", ValueType(data_type, table().ToDims(shape)), ", ",
                   parts...);
  };
  for (const Formula formula : shape) {
    const int64_t extent = values[formula];
    if (extent == kNoValue) {
      return fail({formula},
                  "has a dimension that overflows or divides by less than 1");
    }
    if (extent < least || extent > kMaxDimension) {
      return fail({formula}, "has a dimension of ", extent,
                  ", but each must be from 1 to ", kMaxDimension);
    }
    bits = bits * extent;
  }
  if (bits.value().value_or(INT64_MAX) > kMaxTensorBytes * 8) {
    return fail(shape, "is larger than the limit of ", kMaxTensorBytes >> 30,
                " GiB for a tensor");
  }
  return absl::OkStatus();
}

absl::Status Call::CheckSizes(Values values) const {
  const OpenSizes& open = *program_.open;
  const auto check_ports = [&](const std::vector<Port>& ports,
                               const std::vector<Formulas>& shapes) {
    for (size_t i = 0; i < ports.size(); ++i) {
      WELDNN_RETURN_IF_ERROR(CheckTensor(ports[i].name, ports[i].type.data_type,
                                         shapes[i], values));
    }
    return absl::OkStatus();
  };
  WELDNN_RETURN_IF_ERROR(check_ports(program_.inputs, open.inputs));
  WELDNN_RETURN_IF_ERROR(check_ports(program_.outputs, open.outputs));
  for (const auto& [data_type, shape] : open.tensors)
    WELDNN_RETURN_IF_ERROR(CheckTensor("", data_type, shape, values));

  const auto* lacking = std::ranges::find(values, kNoValue);
  if (lacking == values.end()) return absl::OkStatus();
  const auto formula = static_cast<Formula>(lacking - values.begin());
  return Invalid(DescribeSources({formula}), ", so the size ",
                 table().ToDim(formula),
                 " overflows or divides by less than 1");
}

}  // namespace

absl::StatusOr<std::vector<int64_t>> CheckCall(const Program& program,
                                               Shapes shapes) {
  const Call call(program, shapes);
  WELDNN_ASSIGN_OR_RETURN(std::vector<int64_t> values, call.Bind());
  if (!program.open) return values;
  values = program.open->formulas.Evaluate(std::move(values));
  WELDNN_RETURN_IF_ERROR(call.CheckConditions(values));
  WELDNN_RETURN_IF_ERROR(call.CheckSizes(values));
  return values;
}

}  // namespace weldnn
