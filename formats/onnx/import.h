// The two halves of LoadOnnx, for those who want several graphs of one model.

#ifndef WELDNN_FORMATS_ONNX_IMPORT_H_
#define WELDNN_FORMATS_ONNX_IMPORT_H_

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "base/value_type.h"
#include "formats/onnx/index_ranges.h"
#include "formats/onnx/input_types.h"
#include "formats/onnx/model.h"
#include "graph/graph.h"
#include "weldnn/onnx.h"

namespace weldnn::onnx {

// As ReadModel. It also refuses a model that no inputs would help.
absl::StatusOr<ModelDef> Parse(const Buffer& file,
                               const std::filesystem::path& path,
                               const ExternalData& supplied = {});

// What a caller takes care of beside the graph.
struct Duties {
  bool checks_indices = false;
  bool makes_empty_outputs = false;
  bool reads_sizes = false;     // See SizeInput.
  bool checks_guesses = false;  // See RunTimeIndices.
};

// An input of integers that decide shapes, but are not built into the graph.
// Each is a number, a symbol or the negative of one. The caller gives a symbol
// as an extent of one more input, which is empty: [0, symbol].
struct SizeInput {
  std::string name;
  Dims elements;
};

// A model at the sizes that meet its graph's constraints, which are in the
// symbols of the inputs. Where those equate a symbol with a number or another
// symbol, all else here has that in its place.
struct Specialization {
  Graph graph;
  // If there are any, the graph's last output is kIndexRanges.
  std::vector<RunTimeIndices> indices;
  // The graph lacks these. If it would have no other, it has a stand-in.
  std::map<std::string, ValueType> empty_outputs;
  std::set<std::string> bool_outputs;
  std::vector<SizeInput> size_inputs;
  Inputs inputs;  // Those given, and then one for each symbol of those.
};

// Asked only for an input that decides a shape, an axis or a branch.
using ValueOf =
    absl::FunctionRef<std::optional<Tensor>(const std::string& input)>;

// `inputs` are taken as they are, whatever the model declares.
absl::StatusOr<Specialization> Specialize(const ModelDef& model,
                                          const Inputs& inputs,
                                          ValueOf value_of, Duties duties);
absl::StatusOr<Specialization> Specialize(const ModelDef& model,
                                          OnnxOptions options,
                                          Duties duties = {});

}  // namespace weldnn::onnx

#endif  // WELDNN_FORMATS_ONNX_IMPORT_H_
