// What shape inference sees of one use of an operator, and the checks that the
// families share.

#ifndef WELDNN_OPS_SHAPES_CALL_H_
#define WELDNN_OPS_SHAPES_CALL_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/constraint.h"
#include "base/status.h"
#include "base/value_type.h"
#include "ops/op_table.h"

namespace weldnn {

using Ints = std::vector<int64_t>;
using Shapes = std::vector<Dims>;

// Of concat's inputs and split's results.
inline constexpr int64_t kMaxTensorCount = 8192;

// The operands and attributes have passed the table's checks. So a dimension is
// below 2^31 and an integer attribute below 2^32: sums and a product of one of
// each fit an int64_t, and a longer product that does not has no value. The
// results' shapes are checked against the limits afterwards.
class Call {
 public:
  Call(const OpInfo& info, absl::Span<const ValueType* const> operands,
       Attributes& attributes, std::vector<Constraint>& demands)
      : info_(info),
        operands_(operands),
        attributes_(attributes),
        demands_(demands) {}

  const OpInfo& info() const { return info_; }
  absl::Span<const ValueType* const> operands() const { return operands_; }
  Attributes& attributes() { return attributes_; }

  // The shape of the first operand.
  const Dims& input() const { return operands_[0]->shape; }
  // False too if the operator has no such operand.
  bool Has(std::string_view operand) const;
  const Dims& ShapeOf(std::string_view operand) const;
  // Such as "filter [8,3,3,3]".
  std::string Show(std::string_view operand) const {
    return Show(IndexOf(operand));
  }
  std::string Show(size_t index = 0) const;

  // These fail if no size can satisfy them. Unless they are certain to hold,
  // they state a demand. `need` completes "The operator needs".
  bool AtLeast(const Dim& a, const Dim& b, std::string_view need);
  bool Divides(const Dim& divisor, const Dim& a, std::string_view need);
  // Gives the simpler of the two.
  std::optional<Dim> Agree(const Dim& a, const Dim& b, std::string_view need);
  std::optional<Dims> Agree(Dims a, const Dims& b, std::string_view need);
  // Both ways, as NumPy does, but only the number 1 grows.
  std::optional<Dims> Broadcast(const Dims& a, const Dims& b);
  // One way.
  std::optional<Dims> BroadcastTo(const Dims& shape, Dims target);

  // An operand that is present must have the shape that `reason` asks for.
  absl::Status ExpectShape(std::string_view operand, const Dims& shape,
                           std::string_view reason);
  // Every operand must have the input's shape, except along `axis`. Gives
  // the input's, in its simplest form.
  absl::StatusOr<Dims> ExpectInputShapeBesides(int axis);

  // The attribute "axis", which must be one of the input's.
  absl::StatusOr<int> Axis() const;
  // A list of distinct axes of the input.
  absl::StatusOr<Ints> Axes(std::string_view name) const;
  // A list of `length` items, none below `least`.
  absl::StatusOr<Dims> Sizes(std::string_view name, size_t length,
                             int64_t least = 0);
  // The same, of an attribute that cannot be open.
  absl::StatusOr<Ints> List(std::string_view name, size_t length,
                            int64_t least = 0);
  // Sets an option that was left out.
  void Default(std::string_view name, Dims value);

 private:
  size_t IndexOf(std::string_view operand) const;
  bool Demand(const Dim& a, Constraint::Relation relation, const Dim& b,
              std::string_view need);

  const OpInfo& info_;
  absl::Span<const ValueType* const> operands_;
  Attributes& attributes_;
  std::vector<Constraint>& demands_;
};

// The axes from `first` to the last of `shape`.
Ints AxesFrom(int64_t first, const Dims& shape);
// The extents of `shape` along `axes`.
Dims Select(const Dims& shape, const Ints& axes);

// At every size.
bool Exceeds(const Dim& dim, int64_t limit);

absl::Status CheckTensorCount(std::string_view name, int64_t count);
absl::Status WrongLength(std::string_view name, std::string_view list,
                         size_t length);

}  // namespace weldnn

#endif  // WELDNN_OPS_SHAPES_CALL_H_
