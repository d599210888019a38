#include "formats/onnx/allowance.h"

#include <string>
#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"
#include "graph/graph.h"

namespace weldnn::onnx {
namespace {

constexpr int64_t kForAnyModel = int64_t{1} << 30;
constexpr int64_t kForEachByte = 16;
// What a name costs beside its letters, as an entry of a list or a map.
constexpr int64_t kEntryBytes = 64;

int64_t BytesOf(const GraphDef& graph);

int64_t BytesOf(const std::string& name) {
  return kEntryBytes + std::ssize(name);
}

int64_t BytesOf(const std::vector<std::string>& names) {
  int64_t bytes = 0;
  for (const std::string& name : names) bytes += BytesOf(name);
  return bytes;
}

int64_t BytesOf(const AttributeDef& attribute) {
  struct Visitor {
    int64_t operator()(const absl::Status&) const { return 0; }
    int64_t operator()(const TensorDef&) const { return 0; }
    int64_t operator()(int64_t) const { return 0; }
    int64_t operator()(double) const { return 0; }
    int64_t operator()(const std::string& x) const { return BytesOf(x); }
    int64_t operator()(const Subgraph& x) const { return BytesOf(*x); }
    int64_t operator()(const std::vector<std::string>& x) const {
      return BytesOf(x);
    }
    int64_t operator()(const std::vector<int64_t>& x) const {
      return 8 * std::ssize(x);
    }
    int64_t operator()(const std::vector<double>& x) const {
      return 8 * std::ssize(x);
    }
  };
  return std::visit(Visitor(), attribute);
}

template <typename T>
int64_t BytesOf(const NameMap<T>& entries) {
  int64_t bytes = 0;
  for (const auto& [name, value] : entries)
    bytes += BytesOf(name) + BytesOf(value);
  return bytes;
}

int64_t BytesOf(const GraphDef& graph) {
  int64_t bytes = BytesOf(graph.outputs);
  for (const InputDef& input : graph.inputs) bytes += BytesOf(input.name);
  for (const auto& [name, tensor] : graph.initializers)
    bytes += BytesOf(name) + std::ssize(tensor.status().message());
  for (const NodeDef& node : graph.nodes) {
    bytes += BytesOf(node.op) + BytesOf(node.inputs) + BytesOf(node.outputs) +
             BytesOf(node.attributes) + BytesOf(node.references);
  }
  return bytes;
}

}  // namespace

Allowance::Allowance(const ModelDef& model)
    : limit_(kForAnyModel + kForEachByte * model.file_bytes) {}

absl::Status Allowance::Spend(int64_t bytes) {
  if (bytes > limit_ - spent_) {
    return absl::ResourceExhaustedError(absl::StrCat(
        "the model's functions, tables and constant arithmetic expand to more "
        "than the limit of ",
        limit_ >> 20, " MiB for a model of its size"));
  }
  spent_ += bytes;
  return absl::OkStatus();
}

absl::Status Allowance::SpendOn(const AttributeDef& attribute) {
  return Spend(BytesOf(attribute));
}

absl::Status Allowance::SpendOn(const NameMap<AttributeDef>& attributes) {
  return Spend(BytesOf(attributes));
}

absl::Status Allowance::SpendOn(const GraphDef& graph) {
  return Spend(BytesOf(graph));
}

}  // namespace weldnn::onnx
