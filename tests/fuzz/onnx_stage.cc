#include "tests/fuzz/onnx_stage.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <optional>
#include <string>

#include "base/status.h"
#include "formats/onnx/fold_sizes.h"
#include "formats/onnx/import.h"

namespace weldnn::fuzz {
namespace {

using onnx::Data;
using onnx::ModelDef;

absl::StatusOr<Data> Run(const ModelDef& model,
                         const onnx::Specialization& made, const Sizes& sizes,
                         const Feed& feed) {
  WELDNN_ASSIGN_OR_RETURN(const std::vector<Tensor> results,
                          VerifyAndEvaluate(made.graph, sizes, feed));
  if (!made.indices.empty()) {
    WELDNN_RETURN_IF_ERROR(onnx::CheckIndexRanges(
        made.indices,
        reinterpret_cast<const int64_t*>(results.back().data.data()), sizes));
  }
  Data outputs;
  auto next = results.begin();
  for (const std::string& name : model.graph.outputs) {
    Tensor output;
    if (const auto empty = made.empty_outputs.find(name);
        empty != made.empty_outputs.end()) {
      output.type.data_type = empty->second.data_type;
      for (const Dim& extent : empty->second.shape)
        output.type.shape.push_back(Evaluate(extent, sizes).value_or(-1));
    } else {
      output = *next++;
    }
    outputs.push_back(
        onnx::Datum::Of(output, 0, made.bool_outputs.contains(name)));
  }
  return outputs;
}

// A call like the given one, but with other sizes where those are open.
class OtherCall {
 public:
  OtherCall(const Feed& feed, Draw& draw) : feed_(feed) {
    for (const auto& [name, tensor] : feed) {
      Dims shape;
      for (const int64_t size : tensor.type.shape)
        shape.push_back(size == 0 ? 0 : Open(size, draw));
      inputs_.emplace_back(name, ValueType(tensor.type.data_type, shape));
    }
  }

  // The given call's results, by the graph for this one.
  absl::StatusOr<Data> Serve(const ModelDef& model, bool guesses) {
    WELDNN_ASSIGN_OR_RETURN(
        const onnx::Specialization made,
        onnx::Specialize(model, inputs_,
                         [&](const std::string& name) { return ValueOf(name); },
                         {.checks_indices = true,
                          .makes_empty_outputs = true,
                          .reads_sizes = true,
                          .checks_guesses = guesses}));
    for (const auto& [name, elements] : made.size_inputs) {
      for (int64_t i = 0; i < std::ssize(elements); ++i) {
        const auto value = feed_.at(name).Get(i).As<int64_t>();
        sizes_[absl::StrCat(name, "[", i, "]")] = Magnitude(value);
        if (Evaluate(elements[i], sizes_) != value)
          return Invalid("another number is built in");
      }
    }
    return Run(model, made, sizes_, feed_);
  }

 private:
  static int64_t Magnitude(int64_t x) {
    return std::abs(std::max(x, -INT64_MAX));
  }

  // Equal sizes get one hint, or few models would take them.
  Dim Open(int64_t size, Draw& draw) {
    const auto [entry, is_new] = hints_.try_emplace(size);
    if (is_new && draw.OneIn(2)) {
      entry->second = draw.OneIn(4)
                          ? size * draw.Between(1, 3)
                          : std::max<int64_t>(size + draw.Between(-2, 5), 1);
    }
    if (!entry->second) return size;
    const std::string name = absl::StrCat("n", size, draw.OneIn(4) ? "b" : "a");
    sizes_[name] = size;
    return Dim::Named(name, {.hint = *entry->second});
  }

  // A list of sizes has the hints among it too.
  std::optional<Tensor> ValueOf(const std::string& name) const {
    const Tensor& given = feed_.at(name);
    const int64_t count = given.type.element_count();
    if (given.type.data_type != DataType::kInt64 || count == 0 ||
        count > onnx::kMaxSizeElements)
      return given;
    absl::StatusOr<Tensor> other = Tensor::Zeros(given.type);
    if (!other.ok()) return std::nullopt;
    for (int64_t i = 0; i < count; ++i) {
      const auto value = given.Get(i).As<int64_t>();
      const auto hint = hints_.find(value);
      other->Set(i,
                 hint != hints_.end() ? hint->second.value_or(value) : value);
    }
    return *other;
  }

  const Feed& feed_;
  std::map<int64_t, std::optional<int64_t>> hints_;  // By the given sizes.
  onnx::Inputs inputs_;
  Sizes sizes_;  // Of the symbols, in the given call.
};

}  // namespace

absl::StatusOr<Data> RunStage(const ModelDef& model, const Feed& feed,
                              Draw& draw) {
  onnx::Inputs inputs;
  for (const auto& [name, tensor] : feed)
    inputs.emplace_back(name, tensor.type);
  const auto value_of = [&](const std::string& name) {
    return std::optional(feed.at(name));
  };
  const absl::StatusOr<Data> open =
      OtherCall(feed, draw).Serve(model, /*guesses=*/draw.OneIn(2));
  WELDNN_ASSIGN_OR_RETURN(
      const onnx::Specialization made,
      onnx::Specialize(model, inputs, value_of,
                       {.checks_indices = true, .makes_empty_outputs = true}));
  WELDNN_ASSIGN_OR_RETURN(Data fixed, Run(model, made, {}, feed));
  for (size_t i = 0; open.ok() && i < fixed.size(); ++i)
    CheckAgree((*open)[i].tensor, fixed[i].tensor);
  return fixed;
}

}  // namespace weldnn::fuzz
