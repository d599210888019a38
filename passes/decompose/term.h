// Expression syntax over prim::Builder, so that a decomposition reads like its
// formula.

#ifndef WELDNN_PASSES_DECOMPOSE_TERM_H_
#define WELDNN_PASSES_DECOMPOSE_TERM_H_

#include <cstdint>
#include <utility>
#include <vector>

#include "base/dim.h"
#include "base/element.h"
#include "graph/prim/builder.h"
#include "weldnn/number.h"

namespace weldnn::decompose {

// A node of a graph that is being built. Methods are prim::Builder's.
class Term {
 public:
  Term(prim::Builder& builder, prim::Id id) : builder_(&builder), id_(id) {}

  prim::Builder& builder() const { return *builder_; }
  prim::Id id() const { return id_; }
  const prim::Node& node() const { return builder()[id_]; }
  const Dims& shape() const { return node().shape(); }
  DataType data_type() const { return node().type.data_type; }
  int rank() const { return node().type.rank(); }

  // Other nodes of the same graph. A scalar has this term's data type.
  Term Sibling(prim::Id id) const { return {builder(), id}; }
  Term Scalar(Number value) const {
    return Sibling(builder_->Scalar(data_type(), value.CastTo(data_type())));
  }
  Term Size(const Dim& value) const {
    return Sibling(builder_->Size(data_type(), value));
  }
  template <typename T>
  Term Table(std::vector<T> values) const {
    return Sibling(builder_->Table(std::move(values)));
  }
  Term Iota(const Dims& shape, int axis,
            DataType type = DataType::kInt32) const {
    return Sibling(builder_->Add(prim::Iota{axis}, {}, {type, shape}));
  }

  // A primitive of this term's data type, with this as its first operand.
  Term Then(prim::Primitive primitive, const Dims& shape,
            std::vector<prim::Id> others = {}) const {
    others.insert(others.begin(), id_);
    return Sibling(builder_->Add(std::move(primitive), std::move(others),
                                 {data_type(), shape}));
  }

  Term Cast(DataType type) const {
    return type == data_type() ? *this : Sibling(builder_->Cast(id_, type));
  }
  // In the type that arithmetic on it is done in.
  Term Widen() const { return Cast(ArithmeticType(data_type())); }
  Term Reshape(const Dims& shape) const {
    return Sibling(builder_->Reshape(id_, shape));
  }
  Term Flatten() const { return Reshape({Product(shape())}); }
  Term Transpose(const std::vector<int>& permutation) const {
    return Sibling(builder_->Transpose(id_, permutation));
  }
  Term Slice(int axis, const Dim& start, const Dim& count,
             int64_t step = 1) const {
    return Sibling(builder_->Slice(id_, axis, start, count, step));
  }
  Term Reverse(int axis) const {
    return Slice(axis, shape()[axis] - 1, shape()[axis], -1);
  }
  Term Broadcast(const Dims& shape) const {
    return Sibling(builder_->Broadcast(id_, shape));
  }
  // With other formulas for its extents, which are the same in each call.
  Term Conform(const Dims& extents) const {
    return extents == shape() ? *this : Broadcast(extents);
  }
  // The same, but for `axis`, which stays as it is.
  Term ConformBesides(int axis, Dims extents) const {
    extents[axis] = shape()[axis];
    return Conform(extents);
  }
  Term BroadcastAlong(const std::vector<int>& axes, const Dims& shape) const {
    return Sibling(builder_->BroadcastAlong(id_, axes, shape));
  }
  Term Take(Term indices, int axis) const {
    return Sibling(builder_->Take(id_, indices.id(), axis));
  }
  Term Reduce(prim::Opcode combine, const std::vector<int>& axes) const {
    return Sibling(builder_->Reduce(combine, id_, axes));
  }
  Term MatMul(Term other) const {
    Dims left = shape();
    Dims right = other.shape();
    Dim& depth = right[right.size() - 2];
    left.back() = depth = depth.is_number() ? depth : left.back();
    const Term a = Conform(left);
    const Term b = other.Conform(right);
    if (data_type() == DataType::kFloat64) return a.SumOfProducts(b);
    return Sibling(builder_->MatMul(a.id(), b.id()));
  }

 private:
  // A matmul as a reduction, for a type that has no register tile.
  Term SumOfProducts(Term b) const {
    Dims left = shape();
    left.push_back(1);
    Dims right = b.shape();
    right.insert(right.end() - 2, 1);
    Dims result = shape();
    result.back() = right.back();
    const prim::Id products = builder_->Apply(
        prim::Opcode::kMul, {Reshape(left).id(), b.Reshape(right).id()});
    return Sibling(products)
        .Reduce(prim::Opcode::kAdd, {static_cast<int>(left.size()) - 2})
        .Reshape(result);
  }

  prim::Builder* builder_;
  prim::Id id_;
};

template <typename... Terms>
Term Apply(prim::Opcode opcode, Term first, Terms... rest) {
  return first.Sibling(
      first.builder().Apply(opcode, {first.id(), rest.id()...}));
}

// Either operand may be a number, which takes the other's data type.
#define WELDNN_BINARY_TERM(name, opcode)                              \
  inline Term name(Term a, Term b) {                                  \
    return Apply(prim::Opcode::opcode, a, b);                         \
  }                                                                   \
  inline Term name(Term a, Number b) { return name(a, a.Scalar(b)); } \
  inline Term name(Number a, Term b) { return name(b.Scalar(a), b); }
WELDNN_BINARY_TERM(operator+, kAdd)
WELDNN_BINARY_TERM(operator-, kSub)
WELDNN_BINARY_TERM(operator*, kMul)
WELDNN_BINARY_TERM(operator/, kDiv)
WELDNN_BINARY_TERM(operator&, kAnd)
WELDNN_BINARY_TERM(operator|, kOr)
WELDNN_BINARY_TERM(Max, kMax)
WELDNN_BINARY_TERM(Min, kMin)
WELDNN_BINARY_TERM(Equal, kEqual)
WELDNN_BINARY_TERM(NotEqual, kNotEqual)
WELDNN_BINARY_TERM(Less, kLess)
WELDNN_BINARY_TERM(LessEqual, kLessEqual)
#undef WELDNN_BINARY_TERM

inline Term Select(Term condition, Term yes, Term no) {
  return Apply(prim::Opcode::kSelect, condition, yes, no);
}

// Of at least one part.
inline Term Concat(const std::vector<Term>& parts, int axis) {
  const Term first = parts.front();
  if (parts.size() == 1) return first;
  std::vector<prim::Id> ids;
  ids.reserve(parts.size());
  for (const Term part : parts) ids.push_back(part.id());
  return first.Sibling(first.builder().Concat(std::move(ids), axis));
}

}  // namespace weldnn::decompose

#endif  // WELDNN_PASSES_DECOMPOSE_TERM_H_
