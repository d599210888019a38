// The builder's operators as JavaScript data. Its methods,
// opSupportLimits() and the TypeScript declarations are made from it.

#include "api/cpp/limited_tensors.h"
#include "api/dynamic/methods.h"
#include "web/addon/calls.h"

namespace weldnn::web {
namespace {

std::string_view NameOf(Passing passing) {
  if (passing == Passing::kPositional) return "positional";
  return passing == Passing::kOption ? "option" : "list";
}

std::string_view NameOf(AttributeKind kind) {
  switch (kind) {
    case AttributeKind::kBool:
      return "boolean";
    case AttributeKind::kUnsigned:
      return "unsigned";
    case AttributeKind::kSigned:
    case AttributeKind::kLong:
      return "signed";
    case AttributeKind::kDouble:
      return "double";
    case AttributeKind::kNumber:
      return "number";
    case AttributeKind::kEnum:
      return "enum";
    case AttributeKind::kUnsignedList:
      return "unsignedList";
    case AttributeKind::kUnsignedOrList:
      return "unsignedOrList";
    case AttributeKind::kFloatList:
      return "floatList";
    case AttributeKind::kEnumList:
      break;
  }
  return "enumList";
}

napi_value DescribeTensor(const Values& js, const TensorInfo& info) {
  return js.MakeObject({{"name", js.Make(info.name)},
                        {"passing", js.Make(NameOf(info.passing))},
                        {"dataTypes", js.Make(info.types.names())},
                        {"minRank", js.Make(info.ranks.min)},
                        {"maxRank", js.Make(info.ranks.max)}});
}

napi_value DescribeAttribute(const Values& js, const AttributeInfo& info) {
  const std::string when_absent = info.default_value
                                      ? ToString(*info.default_value)
                                      : std::string(info.when_absent);
  return js.MakeObject({{"name", js.Make(info.name)},
                        {"passing", js.Make(NameOf(info.passing))},
                        {"kind", js.Make(NameOf(info.kind))},
                        {"choices", js.Make(info.choices)},
                        {"whenAbsent", js.Make(when_absent)}});
}

napi_value DescribeTensors(const Values& js,
                           const std::vector<TensorInfo>& tensors) {
  std::vector<napi_value> described;
  for (const TensorInfo& tensor : tensors)
    described.push_back(DescribeTensor(js, tensor));
  return js.Make(described);
}

napi_value DescribeOperator(const Values& js, const OpInfo& info) {
  std::vector<napi_value> attributes;
  for (const AttributeInfo& attribute : info.attributes) {
    if (!attribute.is_extension)
      attributes.push_back(DescribeAttribute(js, attribute));
  }
  return js.MakeObject(
      {{"name", js.Make(info.name)},
       {"operands", DescribeTensors(js, info.operands)},
       {"attributes", js.Make(attributes)},
       {"result", DescribeTensor(js, info.result)},
       {"limited", DescribeTensors(js, LimitedTensors(info))}});
}

}  // namespace

absl::StatusOr<napi_value> Describe(Realm& realm) {
  const Values& js = realm.js;
  std::vector<napi_value> operators;
  for (const dynamic::Method& method : dynamic::Methods())
    operators.push_back(DescribeOperator(js, method));
  TensorInfo any = {"any"};
  for (DataType type : kDataTypes) any.types = any.types | TypeSet{type};
  return js.MakeObject(
      {{"operators", js.Make(operators)},
       {"anyTensor", DescribeTensor(js, any)},
       {"maxTensorByteLength", js.Make(kMaxTensorByteLength)}});
}

}  // namespace weldnn::web
