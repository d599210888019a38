// One ONNX node as its converter sees it: its inputs, its attributes, and the
// builder to add WebNN operators to.

#ifndef WELDNN_FORMATS_ONNX_CONVERTERS_NODE_VIEW_H_
#define WELDNN_FORMATS_ONNX_CONVERTERS_NODE_VIEW_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/value_type.h"
#include "formats/onnx/allowance.h"
#include "formats/onnx/assumptions.h"
#include "formats/onnx/attribute_reader.h"
#include "formats/onnx/binding.h"
#include "formats/onnx/converters/emitter.h"
#include "formats/onnx/index_ranges.h"
#include "formats/onnx/model.h"

namespace weldnn::onnx {

// The longest list that decides shapes, and the longest sequence.
inline constexpr int64_t kMaxListLength = 1 << 16;

// How a converter sees float16 and bfloat16 inputs. Results are not rounded
// between operators: models are made and checked with runtimes that do not, and
// their sums of squares and stacked masks overflow otherwise.
enum class Float16 : uint8_t {
  kWidened,  // As float32.
  // As they are, unless one is held as float32. For an operator that only moves
  // elements, so that a large table or cache stays narrow.
  kKept,
};

// Like the builder, it keeps the first error and goes on with placeholders.
class NodeView : public Emitter, public AttributeReader {
 public:
  // `inputs` holds null for an option that was left out.
  NodeView(const NodeDef& node, int64_t opset, std::vector<Binding*> inputs,
           GraphBuilder& builder, Allowance& allowance,
           Assumptions& assumptions, Float16 float16 = Float16::kWidened);

  int input_count() const { return static_cast<int>(inputs_.size()); }

  // Inputs, by their index. All but `Has` and `OptionalInput` need it present.
  bool Has(int input) const {
    return input < input_count() && inputs_[input] != nullptr;
  }
  const Binding& Bound(int input) const { return *inputs_[input]; }
  DataType Declared(int input) const { return Bound(input).declared_type(); }
  // These give float32 for float16 that is widened.
  const ValueType& Type(int input);
  Operand Input(int input);
  std::optional<Operand> OptionalInput(int input);
  // Reshaped. A known one stays a constant, as a 4-bit tensor has to.
  Operand InputAs(int input, const Dims& shape);
  // Checks the rank, and that there are elements.
  absl::StatusOr<Dims> ShapeOf(int input, int min_rank,
                               int max_rank = kMaxRank);
  // Open extents are demanded to be equal.
  absl::Status ExpectShape(int input, const Dims& shape);
  // For an input that decides a shape, and so must be known at import. These
  // settle the open sizes that it holds.
  absl::StatusOr<Tensor> Known(int input);
  absl::StatusOr<Number> KnownScalar(int input);
  // A list, such as a shape or the sizes of parts.
  absl::StatusOr<Tensor> KnownList(int input);
  absl::StatusOr<Ints> KnownInts(int input);
  // As KnownInts, but open sizes stay open.
  absl::StatusOr<Dims> KnownSizes(int input);

  // The attribute "axis" of the first input, counted from the front.
  absl::StatusOr<int64_t> Axis(int64_t fallback);

  // A list that was an attribute until the opset `since` made it an input.
  // Empty if it was left out.
  absl::StatusOr<Ints> List(std::string_view name, int input, int64_t since);
  absl::StatusOr<Dims> SizeList(std::string_view name, int input,
                                int64_t since);

  // Of the first input's data type.
  Operand Scalar(Number value);

  // Gives the node other inputs, no more than it has, and returns those it had.
  // References to their types do not last.
  std::vector<Binding*> ExchangeInputs(std::vector<Binding*> inputs);

  // What CheckIndices has left to the run.
  std::vector<RunTimeIndices>& unchecked() { return unchecked_; }

 private:
  const Float16 float16_;
  std::vector<Binding*> inputs_;
  std::vector<ValueType> types_;  // Of the inputs, as the converter sees them.
  std::vector<RunTimeIndices> unchecked_;
};

// As ResolveAxis, and checks that no axis comes twice.
absl::StatusOr<Ints> ResolveAxes(Ints axes, int64_t rank);
// A negative index counts from the end.
absl::Status CheckIndex(int64_t index, int64_t size);
// WebNN would clamp an index that ONNX calls an error. The indices of an
// input must fit `sizes`, each in turn.
absl::Status CheckIndices(NodeView& node, int input, const Dims& sizes);
// From `begin` up to, but not including, `end`.
Ints AxisRange(int64_t begin, int64_t end);

}  // namespace weldnn::onnx

#endif  // WELDNN_FORMATS_ONNX_CONVERTERS_NODE_VIEW_H_
