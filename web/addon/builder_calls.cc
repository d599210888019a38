// What MLGraphBuilder asks of the addon.

#include <set>
#include <utility>

#include "graph/prune.h"
#include "ops/op_table.h"
#include "ops/spelling.h"
#include "web/addon/calls.h"

namespace weldnn::web {
namespace {

// An index that the builder did not give out stands for another builder's
// operand, which GraphBuilder refuses in its own words.
Operand OperandAt(const Builder& builder, int64_t index) {
  static const Operand foreign = GraphBuilder().Input("foreign", {});
  return index >= 0 && index < std::ssize(builder.operands)
             ? builder.operands[index]
             : foreign;
}

// Gives the results of the builder's last call, or its error.
absl::StatusOr<std::vector<napi_value>> Export(
    const Values& js, Builder& builder, const std::vector<Operand>& results) {
  WELDNN_RETURN_IF_ERROR(builder.graph.TakeError());
  int64_t index = std::ssize(builder.operands);
  std::vector<TensorType> types;
  for (Operand result : results) {
    builder.operands.push_back(result);
    types.push_back(builder.graph.TypeOf(result));
  }
  // From here on a setter on a prototype could release the builder.
  std::vector<napi_value> operands;
  for (const TensorType& type : types) {
    operands.push_back(
        js.MakeObject({{"index", js.Make(index++)},
                       {"dataType", js.Make(Name(type.data_type))},
                       {"shape", js.Make(type.shape)}}));
  }
  return operands;
}

absl::StatusOr<napi_value> ExportOne(const Values& js, Builder& builder,
                                     Operand result) {
  WELDNN_ASSIGN_OR_RETURN(const auto operands, Export(js, builder, {result}));
  return operands.front();
}

absl::StatusOr<napi_value> AddConstant(Realm& realm, Builder& builder,
                                       const Context& context,
                                       const DeviceTensor& tensor) {
  WELDNN_ASSIGN_OR_RETURN(const Tensor value, context.ValueOf(tensor));
  return ExportOne(realm.js, builder, builder.graph.Constant(value));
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

// GraphBuilder allows any output, but WebNN only an operator's result.
absl::Status CheckOutputsAreResults(const Graph& graph) {
  std::vector<bool> is_result(graph.values.size());
  for (const Node& node : graph.nodes) {
    for (ValueId result : node.results) is_result[result] = true;
  }
  for (const auto& [name, value] : graph.outputs) {
    if (is_result[value]) continue;
    return Invalid("output ", Quoted(name),
                   " is an input or a constant, but must be the result of an "
                   "operator, such as identity");
  }
  return absl::OkStatus();
}

// The specification refuses a repeated name at once. But web-platform-tests, as
// Chromium, allow it among inputs that the graph does not read.
absl::Status NameInputs(const Builder& builder, Graph& graph) {
  std::set<std::string_view> names;
  for (NamedValue& input : graph.inputs) {
    input.name = builder.input_names[std::stoul(input.name)];
    if (!names.insert(input.name).second)
      return Invalid("the graph reads two inputs named ", Quoted(input.name));
  }
  return absl::OkStatus();
}

napi_value ExportGraph(Realm& realm, Id context,
                       const absl::StatusOr<CompiledGraph>& graph) {
  if (!graph.ok()) return realm.js.Make(graph.status());
  const absl::StatusOr<Id> id = realm.objects.Add(context, *graph);
  realm.ReportMemory();
  return realm.js.Make(id);
}

}  // namespace

absl::StatusOr<Id> CreateBuilder(Realm& realm, Id context) {
  return realm.objects.Add(
      context, Builder{context, GraphBuilder(kMaxTensorByteLength)});
}

absl::StatusOr<napi_value> Input(Realm& realm, Id builder,
                                 const std::string& name,
                                 const TensorType& type) {
  WELDNN_ASSIGN_OR_RETURN(auto* b, realm.objects.Find<Builder>(builder));
  if (name.empty()) return Invalid("an input needs a name");
  const std::string index = std::to_string(b->input_names.size());
  b->input_names.push_back(name);
  return ExportOne(realm.js, *b, b->graph.Input(index, type));
}

absl::StatusOr<napi_value> Constant(Realm& realm, Id builder,
                                    const TensorType& type, Bytes bytes) {
  WELDNN_ASSIGN_OR_RETURN(auto* b, realm.objects.Find<Builder>(builder));
  WELDNN_ASSIGN_OR_RETURN(auto* owner, realm.objects.FindContext(b->context));
  // As a tensor, the copy counts against the context's cap.
  const auto tensor = owner->CreateConstantTensor(type, bytes);
  WELDNN_RETURN_IF_ERROR(At("constant", tensor.status()));
  return AddConstant(realm, *b, *owner, *tensor);
}

absl::StatusOr<napi_value> ScalarConstant(Realm& realm, Id builder,
                                          DataType data_type, Number value) {
  WELDNN_ASSIGN_OR_RETURN(auto* b, realm.objects.Find<Builder>(builder));
  return ExportOne(realm.js, *b, b->graph.Constant(data_type, value));
}

absl::StatusOr<napi_value> TensorConstant(Realm& realm, Id builder, Id tensor) {
  WELDNN_ASSIGN_OR_RETURN(auto* b, realm.objects.Find<Builder>(builder));
  WELDNN_ASSIGN_OR_RETURN(auto* owner, realm.objects.FindContext(b->context));
  const auto constant = realm.objects.Find<DeviceTensor>(tensor);
  WELDNN_RETURN_IF_ERROR(At("the constant's tensor", constant.status()));
  return AddConstant(realm, *b, *owner, **constant);
}

absl::StatusOr<std::vector<napi_value>> Apply(
    Realm& realm, Id builder, const std::string& name,
    const std::vector<std::optional<int64_t>>& operands,
    const std::vector<std::optional<napi_value>>& attributes,
    const std::string& label) {
  WELDNN_ASSIGN_OR_RETURN(const Op op, ParseOp(name));
  if (InfoOf(op).is_extension) return Invalid("WebNN has no ", name);
  // Reading may run a script, and so comes before any object is looked up.
  WELDNN_ASSIGN_OR_RETURN(Attributes given,
                          ReadAttributes(realm.js, InfoOf(op), attributes));
  WELDNN_ASSIGN_OR_RETURN(auto* b, realm.objects.Find<Builder>(builder));
  std::vector<std::optional<Operand>> found(operands.size());
  for (size_t i = 0; i < operands.size(); ++i) {
    if (operands[i]) found[i] = OperandAt(*b, *operands[i]);
  }
  return Export(realm.js, *b,
                b->graph.Apply(op, found, std::move(given), label));
}

absl::StatusOr<napi_value> Build(Realm& realm, Id builder,
                                 const NamedIds& outputs) {
  WELDNN_ASSIGN_OR_RETURN(auto* b, realm.objects.Find<Builder>(builder));
  const Id context = b->context;
  WELDNN_ASSIGN_OR_RETURN(auto* owner, realm.objects.FindContext(context));
  NamedOperands operands;
  for (const auto& [name, index] : outputs)
    operands.emplace_back(name, OperandAt(*b, index));
  WELDNN_ASSIGN_OR_RETURN(Graph graph, b->graph.Build(operands));
  WELDNN_RETURN_IF_ERROR(CheckOutputsAreResults(graph));
  graph = Prune(std::move(graph));
  WELDNN_RETURN_IF_ERROR(NameInputs(*b, graph));

  return realm.promises.Start([&](const Promises::Resolve& resolve) {
    const auto done = [&realm, context,
                       resolve](const absl::StatusOr<CompiledGraph>& compiled) {
      resolve([&realm, context, compiled] {
        return ExportGraph(realm, context, compiled);
      });
    };
    // With no cache: how long a build takes would tell one site what another
    // has built.
    const absl::Status status = owner->Build(std::move(graph), {}, done);
    if (status.ok()) realm.objects.Release(builder);
    return status;
  });
}

}  // namespace weldnn::web
