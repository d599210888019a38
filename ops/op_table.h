// The one table of what each operator takes and gives. Validation, graph JSON,
// the support limits and docs/operators.md all derive from it.

#ifndef WELDNN_OPS_OP_TABLE_H_
#define WELDNN_OPS_OP_TABLE_H_

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "weldnn/attributes.h"
#include "weldnn/dim.h"
#include "weldnn/op.h"
#include "weldnn/tensor_type.h"

namespace weldnn {

class TypeSet {
 public:
  constexpr TypeSet(std::initializer_list<DataType> types) {
    for (DataType type : types) bits_ |= Bit(type);
  }

  constexpr bool contains(DataType type) const {
    return (bits_ & Bit(type)) != 0;
  }
  // Those that WebNN has, in the order of kDataTypes.
  std::vector<std::string_view> names() const;

  friend constexpr TypeSet operator|(TypeSet a, TypeSet b) {
    a.bits_ |= b.bits_;
    return a;
  }
  friend bool operator==(TypeSet, TypeSet) = default;

 private:
  static constexpr uint32_t Bit(DataType type) {
    return 1U << static_cast<int>(type);
  }

  uint32_t bits_ = 0;
};

struct RankRange {
  int min = 0;
  int max = kMaxRank;
};

// How WebNN's method takes an argument. Its parameters are the positional
// operands, then the positional attributes, then a dictionary of the options.
enum class Passing : uint8_t {
  kPositional,  // Required.
  kOption,      // May be left out.
  kList,        // Positional, and any number of operands.
};

// An operand or a result. `types` and `ranks` are its support limits.
struct TensorInfo {
  std::string_view name;
  TypeSet types = {};
  RankRange ranks;
  // The operand that has the same data type, or the attribute that names it.
  std::string_view same_type_as;
  Passing passing = Passing::kPositional;
};

// The WebIDL type of an attribute, and how Attributes holds it.
enum class AttributeKind : uint8_t {
  kBool,            // boolean: Bool.
  kUnsigned,        // unsigned long: Int.
  kSigned,          // long: Int.
  kLong,            // long long: Int.
  kDouble,          // double, so finite: Scalar, cast to the operands' type.
  kNumber,          // MLNumber: Scalar, cast to the operands' type.
  kEnum,            // One of `choices`: String.
  kUnsignedList,    // Ints.
  kUnsignedOrList,  // Int or Ints, and Ints once validated.
  kFloatList,       // sequence<float>: Floats, rounded to float32.
  kEnumList,        // Strings.
};

struct AttributeInfo {
  std::string_view name;
  AttributeKind kind;
  Passing passing = Passing::kPositional;
  // An option's default, where it is fixed. A list that has one must be as
  // long as it.
  std::optional<Attribute> default_value;
  // Else, in words, what leaving the option out means.
  std::string_view when_absent;
  std::vector<std::string_view> choices;
  // Whether it may be open, and so is read with Size or Sizes.
  bool is_size = false;
  // What WebNN does not have: the attribute, or these further choices.
  bool is_extension = false;
  std::vector<std::string_view> more_choices;
};

class Call;

// What the operators of a family have in common.
struct Signature {
  std::vector<TensorInfo> operands;
  std::vector<AttributeInfo> attributes;
  // The limits of every result. WebNN returns a list where it is a kList.
  TensorInfo result;
  // Checks what the members above cannot say, and gives the results' shapes.
  absl::StatusOr<std::vector<Dims>> (*infer)(Call& call);
  bool is_extension = false;  // WebNN has no such operator.
};

struct OpInfo : Signature {
  OpInfo(Op op, std::string_view name, Signature signature);

  // A list is the only operand of its operator, and takes every index.
  const TensorInfo& operand(size_t index) const {
    return takes_list() ? operands.front() : operands[index];
  }
  bool takes_list() const {
    return !operands.empty() && operands.front().passing == Passing::kList;
  }
  // Such as "filter", or "inputs[2]".
  std::string OperandName(size_t index) const;

  std::optional<size_t> FindOperand(std::string_view operand) const;
  // Null where there is none.
  const AttributeInfo* FindAttribute(std::string_view attribute) const;

  Op op;
  std::string_view name;
};

// In the order of Op.
absl::Span<const OpInfo> OpTable();
const OpInfo& InfoOf(Op op);

// By its WebNN name. The error suggests the nearest one.
absl::StatusOr<Op> ParseOp(std::string_view name);

}  // namespace weldnn

#endif  // WELDNN_OPS_OP_TABLE_H_
