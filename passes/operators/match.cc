#include "passes/operators/match.h"

#include "base/element.h"
#include "weldnn/number.h"

namespace weldnn::passes {

Match Match::Of(Op op) const {
  return node() != nullptr && node()->op == op ? *this : Match();
}

Match Match::operator[](size_t operand) const {
  if (node() == nullptr || operand >= node()->operands.size()) return {};
  return {*graph_, *producers_, node()->operands[operand]};
}

std::vector<std::pair<Match, Match>> Match::Pairs(Op op) const {
  if (!Of(op)) return {};
  return {{(*this)[0], (*this)[1]}, {(*this)[1], (*this)[0]}};
}

std::pair<Match, double> Match::WithScalar(Op op) const {
  for (const auto& [x, scalar] : Pairs(op)) {
    if (const std::optional<double> value = scalar.Scalar();
        value && x.type() == type())
      return {x, *value};
    if (op != Op::kAdd && op != Op::kMul) break;
  }
  return {};
}

Match Match::With(Op op, double value) const {
  const auto [x, scalar] = WithScalar(op);
  return x && Number(value).CastTo(type().data_type).As<double>() == scalar
             ? x
             : Match();
}

std::optional<double> Match::Scalar() const {
  if (!*this) return std::nullopt;
  const auto& [type, data] = graph_->values[id_];
  if (!data || type.element_count() != 1) return std::nullopt;
  return ReadElement(type.data_type, data->data(), 0).As<double>();
}

bool Match::Holds(double value) const {
  if (!*this) return false;
  const auto& [type, data] = graph_->values[id_];
  for (int64_t i = 0; data && i < type.element_count().number(); ++i) {
    if (ReadElement(type.data_type, data->data(), i).As<double>() != value)
      return false;
  }
  return data.has_value();
}

}  // namespace weldnn::passes
