// What MLGraphBuilder asks of the addon.

#include <algorithm>
#include <utility>

#include "api/dynamic/methods.h"
#include "web/addon/calls.h"

namespace weldnn::web {
namespace {

using dynamic::OperandId;

std::vector<napi_value> Export(const Values& js,
                               const dynamic::Recorder& recorder,
                               const std::vector<OperandId>& results) {
  std::vector<std::pair<DataType, dynamic::Recorder::Shape>> types;
  types.reserve(results.size());
  for (const OperandId id : results)
    types.emplace_back(recorder.DataTypeOf(id), recorder.ShapeOf(id));
  // From here on a setter on a prototype could release the builder.
  std::vector<napi_value> operands;
  operands.reserve(results.size());
  for (const auto& [data_type, shape] : types) {
    operands.push_back(
        js.MakeObject({{"index", js.Make(results[operands.size()])},
                       {"dataType", js.Make(Name(data_type))},
                       {"shape", js.Make(shape)}}));
  }
  return operands;
}

absl::StatusOr<napi_value> AddConstant(Realm& realm, Builder& builder,
                                       const absl::StatusOr<Tensor>& value) {
  WELDNN_RETURN_IF_ERROR(value.status());
  WELDNN_ASSIGN_OR_RETURN(const OperandId id,
                          builder.recorder.Constant(*value));
  return Export(realm.js, builder.recorder, {id}).front();
}

absl::StatusOr<Attribute> ReadAttribute(const Values& js, AttributeKind kind,
                                        napi_value value) {
  switch (kind) {
    case AttributeKind::kBool:
      return js.As<bool>(value);
    case AttributeKind::kUnsigned:
    case AttributeKind::kSigned:
    case AttributeKind::kLong:
      return js.As<int64_t>(value);
    case AttributeKind::kDouble:
    case AttributeKind::kNumber:
      return js.As<Number>(value);
    case AttributeKind::kEnum:
      return js.As<std::string>(value);
    case AttributeKind::kUnsignedOrList:
      if (js.TypeOf(value) == napi_number) return js.As<int64_t>(value);
      [[fallthrough]];
    case AttributeKind::kUnsignedList:
      return js.As<std::vector<int64_t>>(value);
    case AttributeKind::kFloatList:
      return js.As<std::vector<double>>(value);
    case AttributeKind::kEnumList:
      break;
  }
  return js.As<std::vector<std::string>>(value);
}

absl::StatusOr<Attributes> ReadAttributes(
    const Values& js, const OpInfo& info,
    const std::vector<std::optional<napi_value>>& values) {
  // WebNN's own come first.
  const int64_t count =
      std::ranges::count(info.attributes, false, &AttributeInfo::is_extension);
  if (std::ssize(values) != count)
    return Invalid("expected ", count, " attributes");
  Attributes attributes;
  for (size_t i = 0; i < values.size(); ++i) {
    if (!values[i]) continue;
    const AttributeInfo& attribute = info.attributes[i];
    WELDNN_ASSIGN_OR_RETURN(Attribute value,
                            ReadAttribute(js, attribute.kind, *values[i]));
    attributes.Set(attribute.name, std::move(value));
  }
  return attributes;
}

napi_value ExportGraph(Realm& realm, Id context,
                       const absl::StatusOr<BuiltGraph>& graph) {
  if (!graph.ok()) return realm.js.Make(graph.status());
  const absl::StatusOr<Id> id = realm.objects.Add(context, *graph);
  realm.ReportMemory();
  return realm.js.Make(id);
}

}  // namespace

absl::StatusOr<Id> CreateBuilder(Realm& realm, Id context) {
  return realm.objects.Add(
      context, Builder{context, dynamic::Recorder(kMaxTensorByteLength)});
}

absl::StatusOr<napi_value> Input(Realm& realm, Id builder,
                                 const std::string& name,
                                 const InputType& type) {
  WELDNN_ASSIGN_OR_RETURN(auto* b, realm.objects.Find<Builder>(builder));
  WELDNN_ASSIGN_OR_RETURN(const OperandId id,
                          b->recorder.Input(name, type.data_type, type.shape));
  return Export(realm.js, b->recorder, {id}).front();
}

absl::StatusOr<napi_value> Constant(Realm& realm, Id builder,
                                    const TensorType& type, Bytes bytes) {
  WELDNN_ASSIGN_OR_RETURN(auto* b, realm.objects.Find<Builder>(builder));
  WELDNN_ASSIGN_OR_RETURN(auto* owner, realm.objects.FindContext(b->context));
  // As a tensor, the copy counts against the context's cap.
  const auto tensor = owner->CreateConstantTensor(type, bytes);
  WELDNN_RETURN_IF_ERROR(At("constant", tensor.status()));
  return AddConstant(realm, *b, owner->ValueOf(*tensor));
}

absl::StatusOr<napi_value> ScalarConstant(Realm& realm, Id builder,
                                          DataType data_type, Number value) {
  WELDNN_ASSIGN_OR_RETURN(auto* b, realm.objects.Find<Builder>(builder));
  WELDNN_ASSIGN_OR_RETURN(Tensor scalar, Tensor::Zeros({data_type, {}}));
  scalar.Set(0, value);
  return AddConstant(realm, *b, scalar);
}

absl::StatusOr<napi_value> TensorConstant(Realm& realm, Id builder, Id tensor) {
  WELDNN_ASSIGN_OR_RETURN(auto* b, realm.objects.Find<Builder>(builder));
  WELDNN_ASSIGN_OR_RETURN(auto* owner, realm.objects.FindContext(b->context));
  const auto constant = realm.objects.Find<DeviceTensor>(tensor);
  WELDNN_RETURN_IF_ERROR(At("the constant's tensor", constant.status()));
  return AddConstant(realm, *b, owner->ValueOf(**constant));
}

absl::StatusOr<std::vector<napi_value>> Apply(
    Realm& realm, Id builder, const std::string& name,
    const std::vector<std::optional<int64_t>>& operands,
    const std::vector<std::optional<napi_value>>& attributes,
    const std::string& label) {
  WELDNN_ASSIGN_OR_RETURN(const auto* method, dynamic::FindMethod(name));
  // Reading may run a script, and so comes before any object is looked up.
  WELDNN_ASSIGN_OR_RETURN(Attributes given,
                          ReadAttributes(realm.js, *method, attributes));
  WELDNN_ASSIGN_OR_RETURN(auto* b, realm.objects.Find<Builder>(builder));
  WELDNN_ASSIGN_OR_RETURN(
      const auto results,
      b->recorder.Apply({method, operands, std::move(given), label}));
  return Export(realm.js, b->recorder, results);
}

absl::StatusOr<napi_value> Build(Realm& realm, Id builder,
                                 const NamedIds& outputs) {
  WELDNN_ASSIGN_OR_RETURN(auto* b, realm.objects.Find<Builder>(builder));
  const Id context = b->context;
  WELDNN_ASSIGN_OR_RETURN(auto* owner, realm.objects.FindContext(context));
  WELDNN_ASSIGN_OR_RETURN(dynamic::Recipe recipe, b->recorder.Finish(outputs));

  return realm.promises.Start([&](const Promises::Resolve& resolve) {
    const auto done = [&realm, context,
                       resolve](const absl::StatusOr<BuiltGraph>& built) {
      resolve([&realm, context, built] {
        return ExportGraph(realm, context, built);
      });
    };
    const absl::Status status =
        dynamic::BuiltGraph::Build(*owner, std::move(recipe), done);
    if (status.ok()) realm.objects.Release(builder);
    return status;
  });
}

}  // namespace weldnn::web
