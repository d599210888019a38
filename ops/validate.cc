#include "ops/validate.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>
#include <variant>

#include "base/element.h"
#include "base/status.h"
#include "ops/op_table.h"
#include "ops/shapes/call.h"
#include "ops/spelling.h"

namespace weldnn {
namespace {

using Operands = absl::Span<const ValueType* const>;
using Floats = std::vector<double>;
using Strings = std::vector<std::string>;

absl::Status CheckOperand(const OpInfo& info, Operands operands, size_t index) {
  const TensorInfo& limits = info.operand(index);
  const ValueType* type = index < operands.size() ? operands[index] : nullptr;
  if (type == nullptr) {
    if (limits.passing == Passing::kOption) return absl::OkStatus();
    return Invalid(info.OperandName(index), " is missing");
  }
  const auto refuse = [&](const auto&... expectation) {
    return Invalid(info.OperandName(index), " is ", *type, ", but ",
                   expectation...);
  };
  // A source is a required operand that stands earlier, so it has been checked.
  const std::optional<size_t> source =
      info.takes_list() ? 0 : info.FindOperand(limits.same_type_as);
  if (source && type->data_type != operands[*source]->data_type) {
    return refuse("must have the data type of ", info.OperandName(*source),
                  ", ", operands[*source]->data_type);
  }
  if (!limits.types.contains(type->data_type)) {
    return refuse("its data type must be ", Alternatives(limits.types.names()));
  }
  const auto [min, max] = limits.ranks;
  if (type->rank() < min || type->rank() > max) {
    return min == max ? refuse("its rank must be ", min)
                      : refuse("its rank must be from ", min, " to ", max);
  }
  return absl::OkStatus();
}

absl::Status CheckOperands(const OpInfo& info, Operands operands) {
  size_t count = info.operands.size();
  if (info.takes_list()) {
    count = operands.size();
    WELDNN_RETURN_IF_ERROR(
        CheckTensorCount(info.operand(0).name, std::ssize(operands)));
  } else if (operands.size() > count) {
    return Invalid("got ", operands.size(), " operands, but takes at most ",
                   count);
  }
  for (size_t i = 0; i < count; ++i) {
    WELDNN_RETURN_IF_ERROR(CheckOperand(info, operands, i));
  }
  return absl::OkStatus();
}

// Whether `value` holds a T that passes `test`, or a list of such.
template <typename T>
bool Holds(const Attribute& value, const auto& test) {
  const T* item = std::get_if<T>(&value);
  return item != nullptr && test(*item);
}
template <typename T>
bool HoldsList(const Attribute& value, const auto& test) {
  return Holds<std::vector<T>>(value, [&](const auto& items) {
    return std::ranges::all_of(items, test);
  });
}

// What `value` must be, if it is not of the attribute's kind.
std::optional<std::string> Mismatch(const AttributeInfo& info,
                                    const Attribute& value) {
  const auto is_unsigned = [](int64_t n) { return std::in_range<uint32_t>(n); };
  const auto is_signed = [](int64_t n) { return std::in_range<int32_t>(n); };
  const auto is_finite = [](Number n) { return std::isfinite(n.As<double>()); };
  const auto is_choice = [&](const std::string& text) {
    return std::ranges::count(info.choices, text) +
               std::ranges::count(info.more_choices, text) >
           0;
  };
  switch (info.kind) {
    case AttributeKind::kBool:
      if (std::holds_alternative<bool>(value)) break;
      return "true or false";
    case AttributeKind::kUnsigned:
      if (Holds<int64_t>(value, is_unsigned)) break;
      return "an integer from 0 to 4294967295";
    case AttributeKind::kSigned:
      if (Holds<int64_t>(value, is_signed)) break;
      return "an integer from -2147483648 to 2147483647";
    case AttributeKind::kLong:
      if (std::holds_alternative<int64_t>(value)) break;
      return "an integer";
    case AttributeKind::kDouble:
      if (Holds<Number>(value, is_finite)) break;
      return "a finite number";
    case AttributeKind::kNumber:
      if (std::holds_alternative<Number>(value)) break;
      return "a number";
    case AttributeKind::kEnum:
      if (Holds<std::string>(value, is_choice)) break;
      return Alternatives(info.choices);
    case AttributeKind::kUnsignedList:
      if (HoldsList<int64_t>(value, is_unsigned)) break;
      return "a list of integers from 0 to 4294967295";
    case AttributeKind::kUnsignedOrList:
      if (Holds<int64_t>(value, is_unsigned)) break;
      if (HoldsList<int64_t>(value, is_unsigned)) break;
      return "an integer from 0 to 4294967295, or a list of them";
    case AttributeKind::kFloatList:
      if (HoldsList<double>(value, is_finite)) break;
      return "a list of finite float32 numbers";
    case AttributeKind::kEnumList:
      if (HoldsList<std::string>(value, is_choice)) break;
      return "a list of " + Alternatives(info.choices);
  }
  return std::nullopt;
}

// WebIDL's conversions: an integer serves as a number, and a float is rounded.
Attribute Converted(AttributeKind kind, Attribute value) {
  if (kind == AttributeKind::kDouble || kind == AttributeKind::kNumber) {
    if (const auto* integer = std::get_if<int64_t>(&value))
      return Number(*integer);
  } else if (kind == AttributeKind::kFloatList) {
    if (const auto* ints = std::get_if<Ints>(&value)) {
      value = Floats(ints->begin(), ints->end());
    }
    if (auto* floats = std::get_if<Floats>(&value)) {
      for (double& item : *floats) item = static_cast<float>(item);
    }
  }
  return value;
}

// Of a list. Other attributes have none.
size_t Length(const Attribute& value) {
  if (const auto* ints = std::get_if<Ints>(&value)) return ints->size();
  if (const auto* floats = std::get_if<Floats>(&value)) return floats->size();
  if (const auto* strings = std::get_if<Strings>(&value))
    return strings->size();
  return 0;
}

// An open attribute must pass where it is nearest to 0, and shape inference
// demands the rest.
absl::Status CheckOpenAttribute(const AttributeInfo& info,
                                const std::variant<Dim, Dims>& value) {
  const std::string text =
      std::visit([](const auto& sizes) { return sizes.ToString(); }, value);
  const auto refuse = [&](const auto&... expectation) {
    return Invalid(info.name, " is ", text, ", but ", expectation...);
  };
  const Dim* size = std::get_if<Dim>(&value);
  if (!info.is_size ||
      (size != nullptr && info.kind == AttributeKind::kUnsignedOrList)) {
    return refuse("must not be open");
  }
  Ints nearest;
  for (const Dim& item :
       size != nullptr ? Dims{*size} : std::get<Dims>(value)) {
    if (HasNoValue(item)) {
      return refuse(
          "its formula must not overflow, divide by less than 1 or be too "
          "long");
    }
    nearest.push_back(
        std::min(std::max<int64_t>(LowerBound(item), 0), UpperBound(item)));
  }
  if (const auto expected =
          Mismatch(info, size != nullptr ? Attribute(nearest[0]) : nearest)) {
    return refuse("must be ", *expected);
  }
  if (info.default_value && nearest.size() != Length(*info.default_value))
    return WrongLength(info.name, text, Length(*info.default_value));
  return absl::OkStatus();
}

absl::Status CompleteAttribute(const AttributeInfo& info, DataType data_type,
                               Attributes& attributes) {
  if (const auto open = attributes.open_entries().find(info.name);
      open != attributes.open_entries().end()) {
    return CheckOpenAttribute(info, open->second);
  }
  const auto given = attributes.entries().find(info.name);
  const bool is_given = given != attributes.entries().end();
  if (!is_given && !info.default_value) {
    if (info.passing == Passing::kOption) return absl::OkStatus();
    return Invalid(info.name, " is missing");
  }
  Attribute value =
      Converted(info.kind, is_given ? given->second : *info.default_value);
  if (const auto expected = Mismatch(info, value)) {
    return Invalid(info.name, " is ", ToString(value), ", but must be ",
                   *expected);
  }
  if (info.default_value && Length(value) != Length(*info.default_value)) {
    return WrongLength(info.name, ToString(value), Length(*info.default_value));
  }
  if (const auto* number = std::get_if<Number>(&value)) {
    // To an integer type NaN would be cast as 0, but where an option has no
    // default it stands for leaving the option out.
    const bool is_absent =
        !info.default_value && std::isnan(number->As<double>());
    if (!is_absent) value = number->CastTo(data_type);
  }
  attributes.Set(info.name, std::move(value));
  return absl::OkStatus();
}

absl::Status CheckNames(const OpInfo& info, const auto& entries) {
  for (const auto& [name, value] : entries) {
    if (info.FindAttribute(name) != nullptr) continue;
    std::vector<std::string_view> known(info.attributes.size());
    std::ranges::transform(info.attributes, known.begin(),
                           &AttributeInfo::name);
    return UnknownName("attribute", name, known);
  }
  return absl::OkStatus();
}

absl::Status CompleteAttributes(const OpInfo& info, DataType data_type,
                                Attributes& attributes) {
  WELDNN_RETURN_IF_ERROR(CheckNames(info, attributes.entries()));
  WELDNN_RETURN_IF_ERROR(CheckNames(info, attributes.open_entries()));
  for (const AttributeInfo& attribute : info.attributes) {
    WELDNN_RETURN_IF_ERROR(CompleteAttribute(attribute, data_type, attributes));
  }
  return absl::OkStatus();
}

DataType ResultDataType(const OpInfo& info, Operands operands,
                        const Attributes& attributes) {
  if (info.op == Op::kMatmul || info.op == Op::kConv2d)
    return SumType(operands[0]->data_type);
  const std::string_view source = info.result.same_type_as;
  if (const auto index = info.FindOperand(source))
    return operands[*index]->data_type;
  const std::string_view name =
      source.empty() ? info.result.types.names().front()
                     : std::string_view(attributes.String(source));
  return *ParseDataType(name);
}

absl::Status CheckResult(Call& call, const ValueType& type) {
  WELDNN_RETURN_IF_ERROR(type.CheckLimits());
  for (const Dim& extent : type.shape) {
    const auto has_it = [&](const ValueType* operand) {
      return operand != nullptr &&
             std::ranges::count(operand->shape, extent) > 0;
    };
    if (extent.is_number() || std::ranges::any_of(call.operands(), has_it) ||
        call.AtLeast(extent, 1, "a result that is not empty")) {
      continue;
    }
    return Invalid(type, " has a dimension of ", extent,
                   ", but each must be at least 1");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<DataType> ValidateArguments(const OpInfo& info,
                                           Operands operands,
                                           Attributes& attributes) {
  WELDNN_RETURN_IF_ERROR(CheckOperands(info, operands));
  WELDNN_RETURN_IF_ERROR(CompleteAttributes(
      info, operands.empty() ? DataType::kInt64 : operands[0]->data_type,
      attributes));
  return ResultDataType(info, operands, attributes);
}

absl::StatusOr<std::vector<ValueType>> Validate(
    Op op, Operands operands, Attributes& attributes,
    std::vector<Constraint>& demands) {
  const OpInfo& info = InfoOf(op);
  WELDNN_ASSIGN_OR_RETURN(const DataType data_type,
                          ValidateArguments(info, operands, attributes));
  Call call(info, operands, attributes, demands);
  WELDNN_ASSIGN_OR_RETURN(Shapes shapes, info.infer(call));

  std::vector<ValueType> results;
  for (Dims& shape : shapes) {
    results.emplace_back(data_type, std::move(shape));
    if (const absl::Status status = CheckResult(call, results.back());
        !status.ok()) {
      return Invalid("the result ", status.message());
    }
  }
  return results;
}

size_t ResultCount(Op op, const Attributes& attributes) {
  int64_t count = op == Op::kLstm || op == Op::kLstmCell ? 2 : 1;
  if (op == Op::kBatchNormalizationTraining ||
      op == Op::kBatchNormalizationBackward ||
      op == Op::kGroupNormalizationTraining ||
      op == Op::kGroupNormalizationBackward) {
    count = 3;
  }
  for (const auto& [name, value] : attributes.entries()) {
    if (const auto* text = std::get_if<std::string>(&value);
        text != nullptr && name == "propagation") {
      if (*text == "data") count = 1;
      if (*text == "weights") count = 2;
    }
    if ((name == "returnSequence" || name == "returnCellSequence") &&
        Holds<bool>(value, std::identity()))
      ++count;
    if (name == "splits") {
      const auto* parts = std::get_if<int64_t>(&value);
      count = parts != nullptr ? *parts : static_cast<int64_t>(Length(value));
    }
  }
  if (const auto open = attributes.open_entries().find("splits");
      open != attributes.open_entries().end()) {
    if (const auto* sizes = std::get_if<Dims>(&open->second))
      count = std::ssize(*sizes);
  }
  return std::clamp<int64_t>(count, 1, kMaxTensorCount);
}

std::string Describe(Op op, std::string_view label) {
  if (label.empty()) return std::string(Name(op));
  return absl::StrCat(Name(op), " [", label, "]");
}

}  // namespace weldnn
