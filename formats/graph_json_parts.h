// The parts of graph JSON, for documents that embed them, such as conformance
// cases.

#ifndef WELDNN_FORMATS_GRAPH_JSON_PARTS_H_
#define WELDNN_FORMATS_GRAPH_JSON_PARTS_H_

#include <map>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "graph/graph.h"
#include "weldnn/tensor.h"

namespace weldnn {

// A number, "NaN", "Infinity", "-Infinity", or an integer as a string.
absl::StatusOr<Number> NumberFromJson(const nlohmann::json& json);

// The "dataType" and "shape" of an object.
absl::StatusOr<TensorType> TensorTypeFromJson(const nlohmann::json& json);

// The same, of an input, whose extents may be names.
absl::StatusOr<ValueType> InputTypeFromJson(const nlohmann::json& json,
                                            const Symbols& declared);

// An entry of "dims".
absl::StatusOr<DimOptions> DimOptionsFromJson(const nlohmann::json& json);

// `data` is a flat list, or one number that fills the tensor.
absl::StatusOr<Tensor> TensorFromJson(const TensorType& type,
                                      const nlohmann::json& data);

// {version, dims, inputs, constants, nodes, outputs}, without weights files.
absl::StatusOr<Graph> GraphFromJson(const nlohmann::json& json);

// Graph JSON whose weights `files` are in memory, by their names.
absl::StatusOr<Graph> ParseGraphJsonWith(std::string_view text,
                                         std::map<std::string, Buffer> files);

struct LabelledAttributes {
  Attributes attributes;
  std::string label;
};

// A node's "args" without its operands, as text. Sizes may be formulas in
// `symbols`.
absl::StatusOr<LabelledAttributes> ParseAttributes(Op op, std::string_view text,
                                                   const Symbols& symbols);

}  // namespace weldnn

#endif  // WELDNN_FORMATS_GRAPH_JSON_PARTS_H_
