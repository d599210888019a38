// What shape inference sees of one use of an operator, and the checks that the
// families share.

#ifndef WELDNN_OPS_SHAPES_CALL_H_
#define WELDNN_OPS_SHAPES_CALL_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "ops/op_table.h"

namespace weldnn {

using Ints = std::vector<int64_t>;
using Shapes = std::vector<Shape>;

// Of concat's inputs and split's results.
inline constexpr int64_t kMaxTensorCount = 8192;

// The operands and attributes have passed the table's checks. So a dimension is
// below 2^31 and an integer attribute below 2^32: sums and a product of one of
// each fit an int64_t, and only longer products need Checked. The results'
// shapes are checked against the limits afterwards.
class Call {
 public:
  Call(const OpInfo& info, absl::Span<const TensorType* const> operands,
       Attributes& attributes)
      : info_(info), operands_(operands), attributes_(attributes) {}

  const OpInfo& info() const { return info_; }
  absl::Span<const TensorType* const> operands() const { return operands_; }
  Attributes& attributes() { return attributes_; }

  // The shape of the first operand.
  const Shape& input() const { return operands_[0]->shape; }
  // False too if the operator has no such operand.
  bool Has(std::string_view operand) const;
  const Shape& ShapeOf(std::string_view operand) const;
  // Such as "filter [8,3,3,3]".
  std::string Show(std::string_view operand) const {
    return Show(IndexOf(operand));
  }
  std::string Show(size_t index = 0) const;

  // An operand that is present must have the shape that `reason` asks for.
  absl::Status ExpectShape(std::string_view operand, const Shape& shape,
                           std::string_view reason) const;
  // Every operand must have the input's shape, except along `axis`.
  absl::Status ExpectInputShapeBesides(int axis) const;

  // The attribute "axis", which must be one of the input's.
  absl::StatusOr<int> Axis() const;
  // A list of distinct axes of the input.
  absl::StatusOr<Ints> Axes(std::string_view name) const;
  // A list of `length` items, none below `least`.
  absl::StatusOr<Ints> List(std::string_view name, size_t length,
                            int64_t least = 0) const;
  // Sets an option that was left out.
  void Default(std::string_view name, Ints value);

 private:
  size_t IndexOf(std::string_view operand) const;

  const OpInfo& info_;
  absl::Span<const TensorType* const> operands_;
  Attributes& attributes_;
};

// The axes from `first` to the last of `shape`.
Ints AxesFrom(int64_t first, const Shape& shape);
// The extents of `shape` along `axes`.
Shape Select(const Shape& shape, const Ints& axes);

// Both ways, as NumPy does. Nothing if the shapes conflict.
std::optional<Shape> Broadcast(const Shape& a, const Shape& b);

absl::Status CheckTensorCount(std::string_view name, int64_t count);
absl::Status WrongLength(std::string_view name, const Attribute& list,
                         size_t length);

}  // namespace weldnn

#endif  // WELDNN_OPS_SHAPES_CALL_H_
