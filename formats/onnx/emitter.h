// Shorthand for spelling one ONNX node out in WebNN operators.

#ifndef WELDNN_FORMATS_ONNX_EMITTER_H_
#define WELDNN_FORMATS_ONNX_EMITTER_H_

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "formats/onnx/allowance.h"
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
  Emitter(GraphBuilder& builder, Allowance& allowance, std::string label)
      : builder_(builder), allowance_(allowance), label_(std::move(label)) {}

  GraphBuilder& builder() { return builder_; }
  // To be asked before any work that grows with a number in the model.
  absl::Status Spend(int64_t bytes) { return allowance_.Spend(bytes); }
  const std::string& label() const { return label_; }
  const TensorType& TypeOf(Operand x) const { return builder_.TypeOf(x); }

  Operand Apply(Op op, const std::vector<std::optional<Operand>>& operands,
                Attributes attributes = {});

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

  Operand Full(const TensorType& type, Number value);
  // 0 to count - 1 as int64, ahead of `unit_axes` axes of size 1.
  Operand Iota(int64_t count, int64_t unit_axes = 0);

  Operand Reshape(Operand x, const Shape& shape);
  Operand Expand(Operand x, const Shape& shape);
  Operand Transpose(Operand x, const Ints& permutation);
  Operand Concat(const std::vector<Operand>& parts, int64_t axis);
  Operand Gather(Operand x, Operand indices, int64_t axis);
  Operand Slice(Operand x, int64_t axis, int64_t first, int64_t count,
                int64_t step = 1);
  Operand Pad(Operand x, int64_t axis, int64_t before, int64_t after,
              Number value = 0);

 private:
  Operand Resolve(Term term, Term beside);

  GraphBuilder& builder_;
  Allowance& allowance_;
  std::string label_;
};

}  // namespace weldnn::onnx

#endif  // WELDNN_FORMATS_ONNX_EMITTER_H_
