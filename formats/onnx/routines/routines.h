// The operators that run between a model's compiled stages, as C++. Their work
// follows their data, so a kernel would gain nothing from fusing or from
// knowing sizes. Each family has a file, which ends in its table.

#ifndef WELDNN_FORMATS_ONNX_ROUTINES_ROUTINES_H_
#define WELDNN_FORMATS_ONNX_ROUTINES_ROUTINES_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <random>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "formats/onnx/attribute_reader.h"
#include "weldnn/tensor.h"

namespace weldnn::onnx {

struct Datum;

// A list of tensors that never changes. One with an item added at the end
// shares the others where it can, so a loop that appends takes linear time. For
// that reason it must stay within one run.
class Sequence {
 public:
  explicit Sequence(std::vector<Datum> items);

  size_t size() const { return size_; }
  // Valid until the next Inserted.
  absl::Span<const Datum> items() const;
  Sequence Inserted(int64_t position, Datum item) const;

 private:
  std::shared_ptr<std::vector<Datum>> shared_;
  size_t size_;  // Any further items are those of a longer sequence.
};

// What a name stands for while a model runs.
struct Datum {
  // An optional that holds something is just that.
  enum class Kind : uint8_t { kNothing, kTensor, kSequence };
  static constexpr uint8_t kAllAxes = 0xff;

  Kind kind = Kind::kNothing;
  Tensor tensor;
  std::optional<Sequence> sequence;
  // A bit for each axis that is likely to have this size in every call.
  uint8_t fixed_axes = 0;
  bool is_bool = false;
  bool is_borrowed = false;  // Its elements are the caller's or the model's.

  static Datum Of(Tensor tensor, uint8_t fixed_axes, bool is_bool = false) {
    return {Kind::kTensor, std::move(tensor), {}, fixed_axes, is_bool};
  }
  // One of uint8 is a bool.
  static absl::StatusOr<Datum> Scalar(DataType type, Number value);
  // Other elements of the same kind, whose count along `axis` may change.
  Datum With(Tensor other, int64_t axis) const {
    return Of(std::move(other), fixed_axes & ~(1 << axis), is_bool);
  }
};

using Data = std::vector<Datum>;
using Results = absl::StatusOr<Data>;

// What one node keeps from call to call.
struct RoutineState {
  // Runs each of `tasks` once, on any threads. They must not throw.
  std::function<void(int64_t tasks, absl::FunctionRef<void(int64_t)> task)>
      share;
  uint32_t seed = 0;  // Unless the node has its own.
  std::mutex mutex;
  std::optional<std::minstd_rand0> engine;
};

// One run of a node.
class Call : public AttributeReader {
 public:
  // `inputs` holds null for an option that was left out.
  Call(const NodeDef& node, int64_t opset,
       absl::Span<const Datum* const> inputs, RoutineState& state)
      : AttributeReader(node, opset), inputs_(inputs), state_(state) {}

  // All but `Has` need the input present.
  bool Has(size_t input) const {
    return input < inputs_.size() && inputs_[input] != nullptr;
  }
  absl::Span<const Datum* const> inputs() const { return inputs_; }
  const Datum& operator[](size_t input) const { return *inputs_[input]; }
  absl::StatusOr<Tensor> Input(size_t input, int min_rank = 0,
                               int max_rank = kMaxRank) const;
  // The same as `type`, which must be of the same kind: real or whole.
  absl::StatusOr<Tensor> InputAs(size_t input, DataType type, int min_rank = 0,
                                 int max_rank = kMaxRank) const;
  absl::StatusOr<Number> Scalar(size_t input) const;
  absl::StatusOr<Number> Scalar(size_t input, Number fallback) const {
    return Has(input) ? Scalar(input) : fallback;
  }

  RoutineState& state() { return state_; }

 private:
  absl::Span<const Datum* const> inputs_;
  RoutineState& state_;
};

struct Routine {
  std::string_view op;
  // As in a Converter.
  int min_inputs;
  int max_inputs;
  Results (*run)(Call& call);
};

// Null if the operator has none.
const Routine* FindRoutine(std::string_view op);

// Errors name the node.
Results RunRoutine(const Routine& routine, const NodeDef& node, int64_t opset,
                   absl::Span<const Datum* const> inputs, RoutineState& state);

absl::Span<const Routine> BoxRoutines();
absl::Span<const Routine> NumberRoutines();
absl::Span<const Routine> RandomRoutines();
absl::Span<const Routine> ScatterRoutines();
absl::Span<const Routine> SelectionRoutines();
absl::Span<const Routine> SequenceRoutines();

// Concatenates at least one tensor, along an axis that they have or a new one.
absl::StatusOr<Datum> Join(absl::Span<const Datum> parts, int64_t axis,
                           bool is_new_axis);

// The one element of a tensor.
absl::StatusOr<Number> ScalarOf(const Datum& datum);

}  // namespace weldnn::onnx

#endif  // WELDNN_FORMATS_ONNX_ROUTINES_ROUTINES_H_
