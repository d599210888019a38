// Shorthand for spelling one ONNX node out in WebNN operators.

#ifndef WELDNN_FORMATS_ONNX_CONVERTERS_EMITTER_H_
#define WELDNN_FORMATS_ONNX_CONVERTERS_EMITTER_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "base/value_type.h"
#include "formats/onnx/allowance.h"
#include "formats/onnx/assumptions.h"
#include "weldnn/builder.h"

namespace weldnn::onnx {

using Ints = std::vector<int64_t>;

// The most elements that the importer computes for one table.
inline constexpr int64_t kMaxTableSize = 1 << 24;

// A number takes the data type of the operand beside it.
using Term = std::variant<Operand, Number>;

// Gives every operator the node's label, and adds none that would do nothing.
// After an error of the builder's, results are placeholders of any shape.
class Emitter {
 public:
  Emitter(GraphBuilder& builder, Allowance& allowance, Assumptions& assumptions,
          std::string label)
      : builder_(builder),
        allowance_(allowance),
        assumptions_(assumptions),
        label_(std::move(label)) {}

  // For any question about a size that may be open.
  Assumptions& sizes() { return assumptions_; }
  GraphBuilder& builder() { return builder_; }
  // To be asked before any work that grows with a number in the model.
  absl::Status Spend(int64_t bytes) { return allowance_.Spend(bytes); }
  const std::string& label() const { return label_; }
  ValueType TypeOf(Operand x) const {
    return {builder_.TypeOf(x).data_type, builder_.ShapeOf(x)};
  }

  // In ONNX an open extent broadcasts in a call where it is 1, and in WebNN
  // only the number does. Apply sees to that for elementwise operators and for
  // a matmul's batch axes, as does Expand.
  Operand Apply(Op op, const std::vector<std::optional<Operand>>& operands,
                Attributes attributes = {});

  // For other operators: `x`, fit to be broadcast to `shape`.
  Operand Broadcastable(Operand x, const Dims& shape);
  // What two extents broadcast to. Nothing if they do not.
  std::optional<Dim> Broadcast(const Dim& a, const Dim& b);
  // `x` with these extents, which must equal its own in every call.
  Operand Conform(Operand x, const Dims& shape);

  Operand Binary(Op op, Term a, Term b);
  Operand Add(Term a, Term b) { return Binary(Op::kAdd, a, b); }
  Operand Sub(Term a, Term b) { return Binary(Op::kSub, a, b); }
  Operand Mul(Term a, Term b) { return Binary(Op::kMul, a, b); }
  Operand Div(Term a, Term b) { return Binary(Op::kDiv, a, b); }
  Operand Less(Term a, Term b) { return Binary(Op::kLesser, a, b); }
  Operand Equal(Term a, Term b) { return Binary(Op::kEqual, a, b); }
  Operand Where(Operand condition, Term a, Term b);
  Operand Reduce(Op op, Operand x, const Ints& axes, bool keep = true);
  Operand Cast(Operand x, DataType type);

  Operand Full(const ValueType& type, Number value);
  // 0 to size - 1 as int64, ahead of `unit_axes` axes of size 1.
  Operand Iota(const Dim& size, int64_t unit_axes = 0);
  // As int64.
  Operand Range(const Dim& start, const Dim& count, int64_t step = 1);
  // A size as a scalar, which is a constant if it is a number.
  Operand Size(const Dim& size, DataType type = DataType::kInt64);

  Operand Reshape(Operand x, const Dims& shape);
  Operand Expand(Operand x, const Dims& shape);
  Operand Transpose(Operand x, const Ints& permutation);
  Operand Concat(const std::vector<Operand>& parts, int64_t axis);
  Operand Gather(Operand x, Operand indices, int64_t axis);
  Operand Slice(Operand x, int64_t axis, const Dim& first, const Dim& count,
                int64_t step = 1);
  Operand Pad(Operand x, int64_t axis, const Dim& before, const Dim& after,
              Number value = 0);

 private:
  Operand Resolve(Term term, Term beside);

  GraphBuilder& builder_;
  Allowance& allowance_;
  Assumptions& assumptions_;
  std::string label_;
};

}  // namespace weldnn::onnx

#endif  // WELDNN_FORMATS_ONNX_CONVERTERS_EMITTER_H_
