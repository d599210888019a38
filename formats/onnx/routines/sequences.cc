// Sequences of tensors, and optionals.

#include <algorithm>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include "formats/onnx/routines/elements.h"
#include "formats/onnx/routines/routines.h"

namespace weldnn::onnx {
namespace {

using Items = absl::Span<const Datum>;

constexpr int64_t kMaxSequenceLength = 1 << 20;

Results AsSequence(Sequence sequence) {
  if (std::ssize(sequence) > kMaxSequenceLength)
    return Unsupported("a sequence of more than ", kMaxSequenceLength);
  return Data{
      {.kind = Datum::Kind::kSequence, .sequence = std::move(sequence)}};
}

Results AsScalar(DataType type, Number value) {
  WELDNN_ASSIGN_OR_RETURN(Datum scalar, Datum::Scalar(type, value));
  return Data{std::move(scalar)};
}

// Of the first input.
absl::StatusOr<Items> ItemsOf(const Call& call) {
  if (call[0].sequence) return call[0].sequence->items();
  return Invalid("the first input must be a sequence");
}

// All the inputs.
Results Tensors(const Call& call) {
  Data tensors;
  for (size_t i = 0; i < call.inputs().size(); ++i) {
    WELDNN_RETURN_IF_ERROR(call.Input(i).status());
    tensors.push_back(call[i]);
  }
  return tensors;
}

// A position among `size` items, or with `last` = `size` behind them too.
absl::StatusOr<int64_t> Position(const Call& call, size_t input, int64_t size,
                                 int64_t last) {
  WELDNN_ASSIGN_OR_RETURN(const Number given, call.Scalar(input, last));
  const auto at = given.CastTo(DataType::kInt64).As<int64_t>();
  if (at >= -size && at <= last) return at < 0 ? at + size : at;
  return Invalid("position ", at, " is out of range for a sequence of ", size);
}

Results SequenceEmpty(Call& call) {
  call.Ignore("dtype");
  return AsSequence(Sequence(Data()));
}

Results SequenceConstruct(Call& call) {
  WELDNN_ASSIGN_OR_RETURN(Data items, Tensors(call));
  return AsSequence(Sequence(std::move(items)));
}

Results SequenceInsert(Call& call) {
  WELDNN_ASSIGN_OR_RETURN(const Items old, ItemsOf(call));
  WELDNN_RETURN_IF_ERROR(call.Input(1).status());
  const int64_t size = std::ssize(old);
  WELDNN_ASSIGN_OR_RETURN(const int64_t at, Position(call, 2, size, size));
  return AsSequence(call[0].sequence->Inserted(at, call[1]));
}

Results SequenceErase(Call& call) {
  WELDNN_ASSIGN_OR_RETURN(const Items old, ItemsOf(call));
  const int64_t size = std::ssize(old);
  WELDNN_ASSIGN_OR_RETURN(const int64_t at, Position(call, 1, size, size - 1));
  Data items(old.begin(), old.end());
  items.erase(items.begin() + at);
  return AsSequence(Sequence(std::move(items)));
}

Results SequenceAt(Call& call) {
  WELDNN_ASSIGN_OR_RETURN(const Items items, ItemsOf(call));
  const int64_t size = std::ssize(items);
  WELDNN_ASSIGN_OR_RETURN(const int64_t at, Position(call, 1, size, size - 1));
  return Data{items[at]};
}

Results SequenceLength(Call& call) {
  WELDNN_ASSIGN_OR_RETURN(const Items items, ItemsOf(call));
  return AsScalar(DataType::kInt64, items.size());
}

absl::StatusOr<std::vector<int64_t>> PartSizes(const Call& call,
                                               int64_t total) {
  if (call.Has(1) && call[1].tensor.type.rank() > 0) {
    WELDNN_ASSIGN_OR_RETURN(const Tensor list,
                            call.InputAs(1, DataType::kInt64, 1, 1));
    std::vector sizes(Elements<int64_t>(list),
                      Elements<int64_t>(list) + list.type.shape[0]);
    const auto fits = [&](int64_t size) { return size >= 0 && size <= total; };
    if (std::ranges::all_of(sizes, fits) &&
        std::reduce(sizes.begin(), sizes.end()) == total)
      return sizes;
    return Invalid("cannot split an axis of ", total, " into ",
                   ToString(sizes));
  }
  WELDNN_ASSIGN_OR_RETURN(const Number given, call.Scalar(1, 1));
  const auto part = given.CastTo(DataType::kInt64).As<int64_t>();
  if (part < 1) return Invalid("split is ", part, ", but must be positive");
  if (total / part > kMaxSequenceLength)
    return Unsupported("a sequence of more than ", kMaxSequenceLength);
  std::vector sizes(total / part, part);
  if (total % part > 0) sizes.push_back(total % part);
  return sizes;
}

Results SplitToSequence(Call& call) {
  WELDNN_ASSIGN_OR_RETURN(const Tensor x, call.Input(0, 1));
  WELDNN_ASSIGN_OR_RETURN(const int64_t axis,
                          ResolveAxis(call.Int("axis", 0), x.type.rank()));
  const bool drops_axis = !call.Flag("keepdims", true) && !call.Has(1);
  WELDNN_ASSIGN_OR_RETURN(const auto sizes,
                          PartSizes(call, x.type.shape[axis]));
  Data items;
  int64_t first = 0;
  for (const int64_t size : sizes) {
    std::vector<int64_t> indices(size);
    std::iota(indices.begin(), indices.end(), first);
    first += size;
    WELDNN_ASSIGN_OR_RETURN(const Tensor part, Take(x, axis, indices));
    Datum& item = items.emplace_back(call[0].With(part, axis));
    if (!drops_axis) continue;
    item.tensor.type.shape.erase(item.tensor.type.shape.begin() + axis);
    item.fixed_axes = (item.fixed_axes & ((1 << axis) - 1)) |
                      item.fixed_axes >> (axis + 1) << axis;
  }
  return AsSequence(Sequence(std::move(items)));
}

Results Joined(Call& call, Items parts, bool is_new_axis) {
  WELDNN_ASSIGN_OR_RETURN(const int64_t axis, call.Required<int64_t>("axis"));
  if (parts.empty()) return Invalid("the sequence is empty");
  WELDNN_ASSIGN_OR_RETURN(Datum whole, Join(parts, axis, is_new_axis));
  return Data{std::move(whole)};
}

Results ConcatFromSequence(Call& call) {
  WELDNN_ASSIGN_OR_RETURN(const Items items, ItemsOf(call));
  return Joined(call, items, call.Flag("new_axis"));
}

Results Concat(Call& call) {
  WELDNN_ASSIGN_OR_RETURN(Data parts, Tensors(call));
  // As in a graph, a part that adds nothing need not fit the others.
  const auto adds_nothing = [&](const Datum& part) {
    const Shape& shape = part.tensor.type.shape;
    const auto axis = ResolveAxis(call.Int("axis", 0), std::ssize(shape));
    return axis.ok() && shape[*axis] == 0;
  };
  if (!std::ranges::all_of(parts, adds_nothing))
    std::erase_if(parts, adds_nothing);
  return Joined(call, parts, /*is_new_axis=*/false);
}

Results Optional(Call& call) {
  call.Ignore("type");
  return Data{call.Has(0) ? call[0] : Datum()};
}

Results OptionalHasElement(Call& call) {
  const bool has = call.Has(0) && call[0].kind != Datum::Kind::kNothing;
  return AsScalar(DataType::kUint8, has ? 1 : 0);
}

Results OptionalGetElement(Call& call) {
  if (call[0].kind != Datum::Kind::kNothing) return Data{call[0]};
  return Invalid("the optional holds nothing");
}

constexpr Routine kRoutines[] = {
    {"Concat", 1, kVariadic, Concat},
    {"ConcatFromSequence", 1, 1, ConcatFromSequence},
    {"Optional", 0, 1, Optional},
    {"OptionalGetElement", 1, 1, OptionalGetElement},
    {"OptionalHasElement", 0, 1, OptionalHasElement},
    {"SequenceAt", 2, 2, SequenceAt},
    {"SequenceConstruct", 1, kVariadic, SequenceConstruct},
    {"SequenceEmpty", 0, 0, SequenceEmpty},
    {"SequenceErase", 1, 2, SequenceErase},
    {"SequenceInsert", 2, 3, SequenceInsert},
    {"SequenceLength", 1, 1, SequenceLength},
    {"SplitToSequence", 1, 2, SplitToSequence},
};

}  // namespace

Sequence::Sequence(Data items)
    : shared_(std::make_shared<Data>(std::move(items))),
      size_(shared_->size()) {}

absl::Span<const Datum> Sequence::items() const {
  return {shared_->data(), size_};
}

Sequence Sequence::Inserted(int64_t position, Datum item) const {
  const bool shares = std::cmp_equal(position, shared_->size());
  Sequence longer =
      shares ? *this : Sequence(Data(items().begin(), items().end()));
  longer.shared_->insert(longer.shared_->begin() + position, std::move(item));
  ++longer.size_;
  return longer;
}

absl::StatusOr<Datum> Join(absl::Span<const Datum> parts, int64_t axis,
                           bool is_new_axis) {
  const TensorType& first = parts[0].tensor.type;
  WELDNN_ASSIGN_OR_RETURN(
      axis, ResolveAxis(axis, first.rank() + (is_new_axis ? 1 : 0)));
  if (BitWidth(first.data_type) < 8)
    return Unsupported("an input of ", first.data_type);
  TensorType type = first;
  int64_t total = 0;
  for (const Datum& part : parts) {
    if (part.kind != Datum::Kind::kTensor)
      return Invalid("only tensors can be joined");
    const TensorType& own = part.tensor.type;
    if (!is_new_axis && own.rank() == type.rank())
      type.shape[axis] = own.shape[axis];
    if (own != type) {
      return Invalid("cannot join ", ToString(first), " and ", ToString(own),
                     " along axis ", axis);
    }
    total += is_new_axis ? 1 : own.shape[axis];
  }
  if (is_new_axis) type.shape.insert(type.shape.begin() + axis, 1);
  type.shape[axis] = total;
  WELDNN_ASSIGN_OR_RETURN(Tensor y, NewTensor(type));
  const int64_t outer = y.data.size() == 0 ? 0 : Around(type.shape, axis).outer;
  std::byte* to = y.data.mutable_data();
  for (int64_t i = 0; i < outer; ++i) {
    for (const Datum& part : parts) {
      const int64_t bytes = part.tensor.data.size() / outer;
      to = std::copy_n(part.tensor.data.data() + i * bytes, bytes, to);
    }
  }
  Datum whole = parts[0].With(y, axis);
  if (is_new_axis) {
    const int fixed = parts[0].fixed_axes;
    whole.fixed_axes = (fixed & ((1 << axis) - 1)) | fixed >> axis
                                                                  << (axis + 1);
  }
  return whole;
}

absl::Span<const Routine> SequenceRoutines() { return kRoutines; }

}  // namespace weldnn::onnx
