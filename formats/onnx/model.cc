#include "formats/onnx/model.h"

#include <algorithm>
#include <bit>
#include <climits>
#include <cstring>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "base/status.h"
#include "formats/onnx/binding.h"
#include "formats/onnx/external_data.h"
#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/wire_format_lite.h"
#include "graph/graph.h"
#include "third_party/onnx.pb.h"

namespace weldnn::onnx {
namespace {

static_assert(std::endian::native == std::endian::little,
              "tensor data is used as ONNX stores it");

using WireFormat = google::protobuf::internal::WireFormatLite;

// Each of the thousands of operators that a node may become copies its label.
constexpr size_t kMaxLabelBytes = 256;

absl::Status Damaged() {
  return Invalid("not an ONNX model, or a damaged or truncated one");
}

// Merges `bytes` into `message`, all but the length-delimited `field`, whose
// occurrences it returns. Protobuf itself would copy the weights in them.
absl::StatusOr<std::vector<Buffer>> ParseAround(
    int field, const Buffer& bytes, google::protobuf::MessageLite& message) {
  const uint32_t wanted =
      WireFormat::MakeTag(field, WireFormat::WIRETYPE_LENGTH_DELIMITED);
  google::protobuf::io::CodedInputStream stream(
      reinterpret_cast<const uint8_t*>(bytes.data()),
      static_cast<int>(bytes.size()));
  std::vector<Buffer> occurrences;
  std::string rest;
  while (stream.CurrentPosition() < bytes.size()) {
    const int start = stream.CurrentPosition();
    const uint32_t tag = stream.ReadTag();
    if (tag == wanted) {
      int size = 0;
      if (!stream.ReadVarintSizeAsInt(&size) || !stream.Skip(size)) {
        return Damaged();
      }
      occurrences.push_back(bytes.Slice(stream.CurrentPosition() - size, size));
    } else {
      if (!WireFormat::SkipField(&stream, tag)) return Damaged();
      rest.append(reinterpret_cast<const char*>(bytes.data()) + start,
                  stream.CurrentPosition() - start);
    }
  }
  // Protobuf stops at 100 messages within each other, three to a branch.
  if (!message.MergeFromString(rest)) {
    return Invalid(Damaged().message(),
                   ", or one whose branches nest deeper than the limit of 30");
  }
  return occurrences;
}

// Each number holds an element's bits in its low bytes, or two 4-bit elements.
template <typename Numbers>
absl::StatusOr<Buffer> Pack(const Numbers& numbers, const TensorType& type) {
  const int64_t width = std::max(1, BitWidth(type.data_type) / 8);
  WELDNN_ASSIGN_OR_RETURN(Buffer data,
                          Buffer::Allocate(width * numbers.size()));
  for (int i = 0; i < numbers.size(); ++i) {
    std::memcpy(data.mutable_data() + i * width, &numbers[i], width);
  }
  return data;
}

absl::StatusOr<Buffer> ReadElements(const pb::TensorProto& proto,
                                    const TensorType& type,
                                    const std::vector<Buffer>& raw_data,
                                    WeightsFiles& external) {
  if (proto.data_location() == pb::TensorProto::EXTERNAL) {
    NameMap<std::string> entries;
    for (const auto& entry : proto.external_data()) {
      entries[entry.key()] = entry.value();
    }
    return ReadExternalData(external, entries, type.byte_size());
  }
  if (!raw_data.empty()) return raw_data.back();
  if (proto.has_raw_data()) {
    return Buffer::CopyOf(proto.raw_data().data(),
                          std::ssize(proto.raw_data()));
  }
  switch (type.data_type) {
    case DataType::kFloat32:
      return Pack(proto.float_data(), type);
    case DataType::kFloat64:
      return Pack(proto.double_data(), type);
    case DataType::kInt64:
      return Pack(proto.int64_data(), type);
    case DataType::kUint32:
    case DataType::kUint64:
      return Pack(proto.uint64_data(), type);
    default:
      return Pack(proto.int32_data(), type);
  }
}

// `raw_data` is that field, if ParseAround has kept it out of `proto`.
absl::StatusOr<TensorDef> ReadTensor(const pb::TensorProto& proto,
                                     const std::vector<Buffer>& raw_data,
                                     WeightsFiles& external) {
  WELDNN_ASSIGN_OR_RETURN(DataType data_type, ToDataType(proto.data_type()));
  const TensorType type{data_type, {proto.dims().begin(), proto.dims().end()}};
  WELDNN_RETURN_IF_ERROR(CheckLimitsAllowingEmpty(type));
  WELDNN_ASSIGN_OR_RETURN(Buffer data,
                          ReadElements(proto, type, raw_data, external));
  if (data.size() != type.byte_size()) {
    return Invalid("the data has ", data.size(), " bytes, but ", ToString(type),
                   " needs ", type.byte_size());
  }
  return TensorDef{{type, data}, IsBool(proto.data_type())};
}

void AddGraph(const pb::GraphProto& proto, WeightsFiles& external,
              GraphDef& graph);

AttributeDef ReadAttribute(const pb::AttributeProto& proto,
                           WeightsFiles& external) {
  switch (proto.type()) {
    case pb::AttributeProto::INT:
      return proto.i();
    case pb::AttributeProto::FLOAT:
      return double{proto.f()};
    case pb::AttributeProto::STRING:
      return proto.s();
    case pb::AttributeProto::INTS:
      return std::vector<int64_t>(proto.ints().begin(), proto.ints().end());
    case pb::AttributeProto::FLOATS:
      return std::vector<double>(proto.floats().begin(), proto.floats().end());
    case pb::AttributeProto::STRINGS:
      return std::vector<std::string>(proto.strings().begin(),
                                      proto.strings().end());
    case pb::AttributeProto::GRAPH: {
      auto graph = std::make_shared<GraphDef>();
      AddGraph(proto.g(), external, *graph);
      return Subgraph(std::move(graph));
    }
    case pb::AttributeProto::TENSOR: {
      absl::StatusOr<TensorDef> tensor = ReadTensor(proto.t(), {}, external);
      if (!tensor.ok()) return tensor.status();
      return *std::move(tensor);
    }
    default:
      return Unsupported("the kind ",
                         pb::AttributeProto::AttributeType_Name(proto.type()));
  }
}

bool IsOnnxDomain(std::string_view domain) {
  return domain.empty() || domain == "ai.onnx";
}

std::string OperatorName(const std::string& domain, const std::string& name,
                         const std::string& overload) {
  return absl::StrCat(IsOnnxDomain(domain) ? "" : domain + ".", name,
                      overload.empty() ? "" : ":", overload);
}

// Of a model or a function.
template <typename Proto>
std::optional<int64_t> ReadOpset(const Proto& proto) {
  std::optional<int64_t> version;
  for (const auto& opset : proto.opset_import()) {
    if (IsOnnxDomain(opset.domain())) version = opset.version();
  }
  return version;
}

NodeDef ReadNode(const pb::NodeProto& proto, WeightsFiles& external) {
  NodeDef node{
      .op = OperatorName(proto.domain(), proto.op_type(), proto.overload()),
      .label = proto.name(),
      .inputs = {proto.input().begin(), proto.input().end()},
      .outputs = {proto.output().begin(), proto.output().end()}};
  if (node.label.empty() && !node.outputs.empty()) node.label = node.outputs[0];
  if (node.label.size() > kMaxLabelBytes) {
    size_t end = kMaxLabelBytes;
    while (end > 0 && (node.label[end] & 0xc0) == 0x80) --end;  // Within UTF-8.
    node.label = node.label.substr(0, end) + "...";
  }
  for (const pb::AttributeProto& attribute : proto.attribute()) {
    if (attribute.ref_attr_name().empty()) {
      node.attributes[attribute.name()] = ReadAttribute(attribute, external);
    } else {
      node.references[attribute.name()] = attribute.ref_attr_name();
    }
  }
  return node;
}

InputDef ReadInput(const pb::ValueInfoProto& proto) {
  if (!proto.type().has_tensor_type()) {
    return {proto.name(), Unsupported("a type other than a tensor")};
  }
  const pb::TypeProto::Tensor& type = proto.type().tensor_type();
  InputDef input{proto.name(), ToDataType(type.elem_type())};
  input.is_bool = IsBool(type.elem_type());
  if (!type.has_shape()) return input;
  if (const int rank = type.shape().dim_size(); rank > kMaxRank) {
    return {proto.name(),
            Invalid("has rank ", rank, ", but the limit is ", kMaxRank)};
  }
  std::vector<Dimension>& shape = input.shape.emplace();
  for (const auto& dim : type.shape().dim()) {
    if (dim.has_dim_value() && dim.dim_value() >= 0) {
      shape.emplace_back(dim.dim_value());
    } else if (!dim.dim_param().empty() && dim.dim_param() != "?") {
      shape.emplace_back(dim.dim_param());
    } else {
      // It needs a name for the user to set it by.
      shape.emplace_back(absl::StrCat(proto.name(), ":", shape.size()));
    }
  }
  return input;
}

DeclaredPort ReadPort(const pb::ValueInfoProto& proto) {
  const pb::TypeProto::Tensor& type = proto.type().tensor_type();
  DeclaredPort port = {.name = proto.name(),
                       .is_bool = IsBool(type.elem_type())};
  if (const auto known = ToDataType(type.elem_type()); known.ok())
    port.data_type = *known;
  if (!type.has_shape()) return port;
  port.shape.emplace();
  for (const auto& dim : type.shape().dim()) {
    const bool is_fixed = dim.has_dim_value() && dim.dim_value() >= 0;
    port.shape->push_back(
        {is_fixed ? std::optional(dim.dim_value()) : std::nullopt,
         dim.dim_param()});
  }
  return port;
}

// Adds to `model`, as protobuf merges the occurrences of a message.
absl::Status ReadGraph(const Buffer& bytes, WeightsFiles& external,
                       ModelDef& model) {
  GraphDef& graph = model.graph;
  pb::GraphProto proto;
  WELDNN_ASSIGN_OR_RETURN(
      std::vector<Buffer> initializers,
      ParseAround(pb::GraphProto::kInitializerFieldNumber, bytes, proto));
  for (const Buffer& initializer : initializers) {
    pb::TensorProto tensor;
    WELDNN_ASSIGN_OR_RETURN(
        std::vector<Buffer> raw_data,
        ParseAround(pb::TensorProto::kRawDataFieldNumber, initializer, tensor));
    graph.initializers[tensor.name()] = ReadTensor(tensor, raw_data, external);
  }
  AddGraph(proto, external, graph);
  auto& [inputs, optional_inputs, outputs, metadata] = model.signature;
  for (const auto& input : proto.input())
    (graph.initializers.contains(input.name()) ? optional_inputs : inputs)
        .push_back(ReadPort(input));
  outputs = graph.output_types;
  metadata.graph_name = proto.name();
  metadata.graph_description = proto.doc_string();
  return absl::OkStatus();
}

void AddGraph(const pb::GraphProto& proto, WeightsFiles& external,
              GraphDef& graph) {
  for (const auto& tensor : proto.initializer()) {
    graph.initializers[tensor.name()] = ReadTensor(tensor, {}, external);
  }
  for (const auto& sparse : proto.sparse_initializer()) {
    graph.initializers[sparse.values().name()] = Unsupported("a sparse tensor");
  }
  for (const auto& node : proto.node()) {
    graph.nodes.push_back(ReadNode(node, external));
  }
  for (const auto& input : proto.input()) {
    graph.inputs.push_back(ReadInput(input));
  }
  for (const auto& output : proto.output()) {
    graph.outputs.push_back(output.name());
    graph.output_types.push_back(ReadPort(output));
  }
}

FunctionDef ReadFunction(const pb::FunctionProto& proto,
                         WeightsFiles& external) {
  FunctionDef function{ReadOpset(proto)};
  for (const auto& name : proto.input()) {
    function.body.inputs.push_back({name, absl::StatusOr<DataType>()});
  }
  function.body.outputs.assign(proto.output().begin(), proto.output().end());
  for (const auto& node : proto.node()) {
    function.body.nodes.push_back(ReadNode(node, external));
  }
  for (const auto& attribute : proto.attribute_proto()) {
    function.defaults[attribute.name()] = ReadAttribute(attribute, external);
  }
  return function;
}

}  // namespace

absl::StatusOr<ModelDef> ReadModel(const Buffer& file,
                                   const std::filesystem::path& path,
                                   const ExternalData& supplied) {
  if (file.size() > INT_MAX) {
    return Invalid("the file has ", file.size(),
                   " bytes, but a model above 2 GiB needs external data");
  }
  pb::ModelProto proto;
  WELDNN_ASSIGN_OR_RETURN(
      std::vector<Buffer> graphs,
      ParseAround(pb::ModelProto::kGraphFieldNumber, file, proto));
  if (graphs.empty() || proto.opset_import().empty()) return Damaged();

  ModelDef model{ReadOpset(proto).value_or(0)};
  ModelMetadata& metadata = model.signature.metadata;
  metadata = {.producer_name = proto.producer_name(),
              .domain = proto.domain(),
              .description = proto.doc_string(),
              .version = proto.model_version()};
  for (const auto& entry : proto.metadata_props())
    metadata.custom[entry.key()] = entry.value();
  WeightsFiles external(path, supplied);
  for (const auto& function : proto.functions()) {
    model.functions[OperatorName(function.domain(), function.name(),
                                 function.overload())] =
        ReadFunction(function, external);
  }
  for (const Buffer& graph : graphs) {
    WELDNN_RETURN_IF_ERROR(ReadGraph(graph, external, model));
  }
  model.file_bytes = file.size() + external.mapped_bytes();
  return model;
}

absl::StatusOr<DataType> ToDataType(int64_t element_type) {
  if (!std::in_range<int>(element_type) ||
      !pb::TensorProto::DataType_IsValid(static_cast<int>(element_type))) {
    return Unsupported("the data type ", element_type);
  }
  if (element_type == pb::TensorProto::FLOAT) return DataType::kFloat32;
  if (element_type == pb::TensorProto::DOUBLE) return DataType::kFloat64;
  if (IsBool(element_type)) return DataType::kUint8;
  // The other types have the same names here.
  const std::string name = absl::AsciiStrToLower(pb::TensorProto::DataType_Name(
      static_cast<pb::TensorProto::DataType>(element_type)));
  if (std::optional<DataType> type = ParseDataType(name)) return *type;
  return Unsupported("the data type ", name);
}

bool IsBool(int64_t element_type) {
  return element_type == pb::TensorProto::BOOL;
}

}  // namespace weldnn::onnx
