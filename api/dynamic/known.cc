#include "api/dynamic/known.h"

#include <algorithm>
#include <string_view>

#include "base/element.h"
#include "base/status.h"
#include "ops/op_table.h"
#include "ops/reference/evaluate.h"

namespace weldnn::dynamic {
namespace {

using enum Op;
using onnx::Assumptions;
using onnx::SizeArithmetic;
using onnx::SizeElement;
using Element = Known::Element;
using Elements = std::vector<Element>;
using Operands = absl::Span<const Known* const>;

constexpr std::string_view kNoFormula = "computes a size by no formula";

Element ElementOf(Number number, DataType type) {
  if (type == DataType::kFloat32) return onnx::ToFraction(number.As<double>());
  const auto integer = IsFloat(type) ? -1 : number.As<int64_t>();
  if (IsFloat(type) || (!IsSigned(type) && integer < 0)) return std::nullopt;
  return SizeElement{integer};
}

Element ElementAt(const Known& x, int64_t index) {
  return x.formulas.empty()
             ? ElementOf(x.at_hints.Get(index), x.at_hints.type.data_type)
             : x.formulas[index];
}

bool IsNumber(const Element& x) {
  return x && x->numerator.is_number() && x->denominator.is_number();
}

// Whether the operator only picks its results from among its operands'
// elements.
bool Moves(Op op) {
  constexpr Op kOps[] = {
      kConcat,          kExpand,    kGather,  kGatherElements, kGatherND,
      kIdentity,        kReshape,   kReverse, kSlice,          kSplit,
      kScatterElements, kScatterND, kTile,    kTranspose,      kWhere};
  return std::ranges::count(kOps, op) > 0;
}

// Evaluates the node with each element's position in the place of its value.
// Gives no results if what picks the elements is undecided.
absl::StatusOr<std::vector<Elements>> Move(Op op, Operands operands,
                                           const Attributes& attributes,
                                           absl::Span<const TensorType> results,
                                           Assumptions* assumptions) {
  Elements pool;
  std::vector<Tensor> stand_ins(operands.size());
  std::vector<const Tensor*> tensors;
  for (size_t i = 0; i < operands.size(); ++i) {
    const Known& x = *operands[i];
    const std::string_view name = InfoOf(op).operand(i).name;
    if (name == "indices" || name == "condition") {
      if (assumptions == nullptr && !x.formulas.empty())
        return std::vector<Elements>();
      if (assumptions != nullptr) x.Settle(*assumptions);
      tensors.push_back(&x.at_hints);
      continue;
    }
    WELDNN_ASSIGN_OR_RETURN(
        stand_ins[i], Tensor::Zeros({DataType::kInt64, x.at_hints.type.shape}));
    for (int64_t k = 0; k < x.at_hints.type.element_count(); ++k) {
      stand_ins[i].Set(k, pool.size());
      pool.push_back(ElementAt(x, k));
    }
    tensors.push_back(&stand_ins[i]);
  }
  std::vector<TensorType> types(results.begin(), results.end());
  for (TensorType& type : types) type.data_type = DataType::kInt64;
  WELDNN_ASSIGN_OR_RETURN(const std::vector<Tensor> positions,
                          reference::Evaluate(op, tensors, attributes, types));
  std::vector<Elements> moved;
  for (const Tensor& result : positions) {
    Elements& elements = moved.emplace_back();
    for (int64_t k = 0; k < result.type.element_count(); ++k)
      elements.push_back(pool[result.Get(k).As<int64_t>()]);
  }
  return moved;
}

// SizeArithmetic's name for what the operator does to its elements.
std::string_view NameInArithmetic(Op op) {
  constexpr std::pair<Op, std::string_view> kNames[] = {
      {kAbs, "Abs"},
      {kAdd, "Add"},
      {kCast, "Cast"},
      {kCeil, "Ceil"},
      {kClamp, "Clip"},
      {kDiv, "Div"},
      {kEqual, "Equal"},
      {kFloor, "Floor"},
      {kGreater, "Greater"},
      {kGreaterOrEqual, "GreaterOrEqual"},
      {kLesser, "Less"},
      {kLesserOrEqual, "LessOrEqual"},
      {kMax, "Max"},
      {kMin, "Min"},
      {kMul, "Mul"},
      {kNeg, "Neg"},
      {kNotEqual, "Equal"},
      {kReciprocal, "Div"},
      {kReduceMax, "Max"},
      {kReduceMin, "Min"},
      {kReduceProduct, "Mul"},
      {kReduceSum, "Add"},
      {kRelu, "Relu"},
      {kRoundEven, "Round"},
      {kSub, "Sub"}};
  const auto* found =
      std::ranges::find(kNames, op, [](const auto& row) { return row.first; });
  return found == std::end(kNames) ? "" : found->second;
}

bool Reduces(Op op) { return InfoOf(op).FindAttribute("axes") != nullptr; }

// One element of the result, from those of `type` that meet in it.
Element Compute(Op op, const Attributes& attributes, Elements terms,
                DataType type, DataType result, Assumptions& assumptions) {
  if (op == kReciprocal) terms.insert(terms.begin(), SizeElement{1});
  SizeArithmetic arithmetic(type, assumptions);
  const auto combine = [&](std::string_view name, const Element& a,
                           const Element& b) {
    return a && b ? arithmetic.Binary(name, *a, *b) : std::nullopt;
  };
  Element x = terms.front();
  if (!x) return x;
  if (op == kCast) return arithmetic.Cast(*x, result);
  if (op == kClamp) {
    const auto bound = [&](std::string_view name, Number limit, Number none) {
      if (limit.As<double>() != none.As<double>())
        x = combine(name, x, ElementOf(limit, type));
    };
    bound("Max", attributes.Scalar("minValue"), Lowest(type));
    bound("Min", attributes.Scalar("maxValue"), Highest(type));
    return x;
  }
  if (terms.size() == 1 && !Reduces(op))
    return arithmetic.Unary(NameInArithmetic(op), *x);
  for (size_t i = 1; i < terms.size(); ++i)
    x = combine(NameInArithmetic(op), x, terms[i]);
  if (x && op == kNotEqual) x->numerator = 1 - x->numerator;
  return x;
}

// `x` as its data type holds it, which at the hints is `value`. An integer that
// `wraps` there is taken to wrap as often in each call.
Element Held(Element x, Number value, DataType type, bool wraps,
             Assumptions& assumptions) {
  if (!x || HasNoValue(x->numerator) || HasNoValue(x->denominator))
    return std::nullopt;
  if (const auto whole = DivideExactly(x->numerator, x->denominator))
    x = {*whole};
  if (IsFloat(type)) return type == DataType::kFloat32 ? x : std::nullopt;
  Dim& n = x->numerator;
  const bool is_narrow = BitWidth(type) < 64;
  if (wraps && is_narrow) {
    const int64_t period = int64_t{1} << BitWidth(type);
    n += FloorDiv(Dim(value.As<int64_t>()) - Hint(n), period) * period;
  }
  constexpr std::string_view kReason = "holds a size in its data type";
  const bool fits =
      !HasNoValue(n) && Hint(n) == value.As<int64_t>() &&
      (is_narrow
           ? assumptions.AtLeast(n, Lowest(type).As<int64_t>(), kReason) &&
                 assumptions.AtLeast(Highest(type).As<int64_t>(), n, kReason)
           : IsSigned(type) || assumptions.AtLeast(n, 0, kReason));
  return fits ? x : std::nullopt;
}

// The formulas of an operator's one result. None if it has no such rule.
absl::StatusOr<Elements> Calculate(Op op, Operands operands,
                                   const Attributes& attributes,
                                   const Tensor& result,
                                   Assumptions* assumptions) {
  const int64_t count = result.type.element_count();
  if (NameInArithmetic(op).empty() || (Reduces(op) && count > 1))
    return Elements();
  std::vector<Elements> terms(count);
  for (const Known* x : operands) {
    if (Reduces(op)) {
      for (int64_t i = 0; i < x->at_hints.type.element_count(); ++i)
        terms[0].push_back(ElementAt(*x, i));
      continue;
    }
    WELDNN_ASSIGN_OR_RETURN(
        const std::vector<Elements> broadcast,
        Move(kExpand, {x}, {{"newShape", result.type.shape}}, {result.type},
             assumptions));
    for (int64_t i = 0; i < count; ++i) terms[i].push_back(broadcast[0][i]);
  }
  const DataType from = operands[0]->at_hints.type.data_type;
  const DataType to = result.type.data_type;
  Elements formulas(count);
  for (int64_t i = 0; i < count; ++i) {
    formulas[i] = Ask(assumptions, [&](Assumptions& assumed) {
      return Held(Compute(op, attributes, terms[i], from, to, assumed),
                  result.Get(i), to, !IsFloat(from), assumed);
    });
  }
  return formulas;
}

}  // namespace

absl::StatusOr<Known> Known::OfShape(const Dims& shape) {
  Known known;
  WELDNN_ASSIGN_OR_RETURN(
      known.at_hints, Tensor::Zeros({DataType::kUint32, {std::ssize(shape)}}));
  for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
    known.at_hints.Set(axis, Hint(shape[axis]));
    if (!shape.is_fixed())
      known.formulas.emplace_back(SizeElement{shape[axis]});
  }
  return known;
}

std::optional<Dim> Known::WholeAt(int64_t index,
                                  Assumptions* assumptions) const {
  const Element x = ElementAt(*this, index);
  return Ask(assumptions, [&](Assumptions& assumed) -> std::optional<Dim> {
    if (!x || x->denominator != 1 ||
        !SizeArithmetic(at_hints.type.data_type, assumed).IsExact(*x)) {
      return std::nullopt;
    }
    return x->numerator;
  });
}

void Known::Settle(Assumptions& assumptions) const {
  for (const Element& x : formulas) {
    if (x) assumptions.Settle(Dims{x->numerator, x->denominator}, kNoFormula);
  }
}

absl::StatusOr<std::vector<Known>> Fold(Op op, Operands operands,
                                        const Attributes& attributes,
                                        absl::Span<const TensorType> results,
                                        Assumptions* assumptions) {
  std::vector<const Tensor*> tensors;
  bool is_constant = true;
  for (const Known* x : operands) {
    tensors.push_back(x == nullptr ? nullptr : &x->at_hints);
    is_constant &= x == nullptr || x->formulas.empty();
  }
  WELDNN_ASSIGN_OR_RETURN(
      const std::vector<Tensor> values,
      reference::Evaluate(op, tensors, attributes, results));
  std::vector<Elements> formulas;
  if (!is_constant && Moves(op)) {
    WELDNN_ASSIGN_OR_RETURN(
        formulas, Move(op, operands, attributes, results, assumptions));
  } else if (!is_constant) {
    WELDNN_ASSIGN_OR_RETURN(
        formulas.emplace_back(),
        Calculate(op, operands, attributes, values[0], assumptions));
  }
  formulas.resize(values.size());

  std::vector<Known> folded;
  for (size_t i = 0; i < values.size(); ++i) {
    Elements& elements = formulas[i];
    if (!is_constant) elements.resize(values[i].type.element_count());
    const bool is_decided = std::ranges::all_of(elements, &Element::has_value);
    const bool settles = !is_decided && assumptions != nullptr;
    for (const Known* x : operands) {
      if (settles && x != nullptr) x->Settle(*assumptions);
    }
    if (settles || std::ranges::all_of(elements, IsNumber)) elements.clear();
    folded.push_back({values[i], std::move(elements)});
  }
  return folded;
}

}  // namespace weldnn::dynamic
