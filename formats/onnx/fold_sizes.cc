#include "formats/onnx/fold_sizes.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <string_view>
#include <utility>
#include <variant>

#include "formats/onnx/size_arithmetic.h"

namespace weldnn::onnx {
namespace {

using Elements = std::vector<SizeElement>;
using Element = std::optional<SizeElement>;

bool CanHoldSizes(const Binding& binding) {
  const DataType type = binding.declared_type();
  return !binding.sequence && binding.type.is_fixed() &&
         binding.type.fixed().element_count() <= kMaxSizeElements &&
         (type == DataType::kInt32 || type == DataType::kInt64 ||
          type == DataType::kFloat32);
}

std::optional<Elements> ElementsOf(const Binding& binding) {
  if (binding.sizes) return *binding.sizes;
  if (!binding.known || !CanHoldSizes(binding)) return std::nullopt;
  const Tensor tensor{binding.type.fixed(), *binding.known};
  Elements elements;
  for (int64_t i = 0; i < tensor.type.element_count(); ++i) {
    const Element element = IsFloat(tensor.type.data_type)
                                ? ToFraction(tensor.Get(i).As<double>())
                                : SizeElement{tensor.Get(i).As<int64_t>()};
    if (!element) return std::nullopt;
    elements.push_back(*element);
  }
  return elements;
}

// `like` with these elements, if they fit its data type.
std::optional<Binding> WithElements(const Binding& like, Elements elements,
                                    Assumptions& assumptions) {
  for (auto& [n, d] : elements) {
    if (HasNoValue(n) || HasNoValue(d)) return std::nullopt;
    if (const std::optional<Dim> whole = DivideExactly(n, d)) {
      n = *whole;
      d = 1;
    }
    constexpr std::string_view kReason = "holds a size as an int32";
    if (like.type.data_type == DataType::kInt32 &&
        (Hint(n) < INT32_MIN || Hint(n) > INT32_MAX ||
         !assumptions.DemandAtLeast(INT32_MAX, n, kReason) ||
         !assumptions.DemandAtLeast(n, INT32_MIN, kReason))) {
      return std::nullopt;
    }
  }
  absl::StatusOr<Binding> result =
      Binding::OfSizes(like.type.fixed(), std::move(elements));
  if (!result.ok()) return std::nullopt;
  result->declared = like.declared;
  result->is_bool = like.is_bool;
  return *std::move(result);
}

// Whether the node only picks its results from among this input's elements.
bool Moves(const NodeDef& node, size_t input) {
  if (node.op == "Concat") return true;
  if (node.op == "Where") return input > 0;
  if (IsOneOf(node.op, {"ScatterElements", "ScatterND"})) {
    const auto found = node.attributes.find("reduction");
    const auto* reduction = found == node.attributes.end()
                                ? nullptr
                                : std::get_if<std::string>(&found->second);
    return input != 1 && (reduction == nullptr || *reduction == "none");
  }
  return input == 0 &&
         IsOneOf(node.op, {"Expand", "Flatten", "Gather", "GatherElements",
                           "GatherND", "Reshape", "Slice", "Split", "Squeeze",
                           "Tile", "Transpose", "Unsqueeze"});
}

// The node is evaluated with each element's position in the place of its value.
Folded FoldMovement(const NodeDef& node, std::vector<Binding*> inputs,
                    EvaluateWith evaluate, Assumptions& assumptions) {
  Elements pool;
  std::deque<Binding> positions;
  std::optional<DataType> type;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i] == nullptr || (!Moves(node, i) && inputs[i]->known)) continue;
    const std::optional<Elements> elements = ElementsOf(*inputs[i]);
    const DataType held = inputs[i]->type.data_type;
    if (!Moves(node, i) || !elements || type.value_or(held) != held)
      return std::nullopt;
    type = held;
    Elements numbers;
    for (const SizeElement& element : *elements) {
      numbers.push_back({pool.size()});
      pool.push_back(element);
    }
    absl::StatusOr<Binding> stand_in = Binding::OfSizes(
        {DataType::kInt64, inputs[i]->type.shape.numbers()}, numbers);
    if (!stand_in.ok()) return std::nullopt;
    inputs[i] = &positions.emplace_back(*std::move(stand_in));
  }
  Folded outputs = evaluate(inputs);
  if (!outputs || !type) return std::nullopt;
  for (Binding& output : *outputs) {
    std::optional<Elements> elements = ElementsOf(output);
    if (!elements) return std::nullopt;
    for (SizeElement& element : *elements)
      element = pool[element.numerator.number()];
    std::optional<Binding> moved =
        WithElements({.type = {*type, output.type.shape}}, *std::move(elements),
                     assumptions);
    if (!moved) return std::nullopt;
    output = *std::move(moved);
  }
  return outputs;
}

// Where the element at `index` of a `result` is in an operand of `shape`.
int64_t Unbroadcast(int64_t index, const Shape& result, const Shape& shape) {
  int64_t position = 0;
  int64_t stride = 1;
  for (int64_t back = 1; back <= std::ssize(shape); ++back) {
    position += index % result.end()[-back] % shape.end()[-back] * stride;
    index /= result.end()[-back];
    stride *= shape.end()[-back];
  }
  return position;
}

// How a node computes an element of its result.
struct Recipe {
  enum class Kind : uint8_t { kCast, kUnary, kClip, kChain, kReduction };
  Kind kind;
  std::string_view op;  // For SizeArithmetic.
};

std::optional<Recipe> RecipeOf(const NodeDef& node) {
  using Kind = Recipe::Kind;
  const std::string_view op = node.op;
  if (IsOneOf(op, {"Cast", "CastLike"})) return Recipe{Kind::kCast};
  if (IsOneOf(op, {"Abs", "Ceil", "Floor", "Neg", "Relu", "Round"}))
    return Recipe{Kind::kUnary, op};
  if (op == "Clip" && node.attributes.empty()) return Recipe{Kind::kClip};
  if (op == "Sum") return Recipe{Kind::kChain, "Add"};
  if (op == "Mod" && node.attributes.contains("fmod")) {
    const auto* fmod = std::get_if<int64_t>(&node.attributes.at("fmod"));
    if (fmod != nullptr && *fmod != 0) return Recipe{Kind::kChain, "Fmod"};
  }
  if (IsOneOf(op, {"Add", "Div", "Equal", "Greater", "GreaterOrEqual", "Less",
                   "LessOrEqual", "Max", "Min", "Mod", "Mul", "Sub"})) {
    return Recipe{Kind::kChain, op};
  }
  if (op == "ReduceMax") return Recipe{Kind::kReduction, "Max"};
  if (op == "ReduceMin") return Recipe{Kind::kReduction, "Min"};
  if (op == "ReduceProd") return Recipe{Kind::kReduction, "Mul"};
  if (op == "ReduceSum") return Recipe{Kind::kReduction, "Add"};
  return std::nullopt;
}

// `operands` lacks those that were left out, but never the first.
Element Follow(const Recipe& recipe, SizeArithmetic& arithmetic,
               const std::vector<Element>& operands, const Binding& result) {
  Element x = operands.front();
  if (!x) return x;
  if (recipe.kind == Recipe::Kind::kCast)
    return arithmetic.Cast(*x, result.type.data_type, result.is_bool);
  if (recipe.kind == Recipe::Kind::kUnary)
    return arithmetic.Unary(recipe.op, *x);
  for (size_t i = 1; i < operands.size() && x; ++i) {
    const Element& y = operands[i];
    if (!y) continue;
    const std::string_view clip = i == 1 ? "Max" : "Min";
    x = arithmetic.Binary(recipe.kind == Recipe::Kind::kClip ? clip : recipe.op,
                          *x, *y);
  }
  return x;
}

// Evaluating the node at the hints checks it, and gives the result's type.
std::optional<Binding> ResultAtHints(std::vector<Binding*> inputs,
                                     EvaluateWith evaluate) {
  std::deque<Binding> hinted;
  for (Binding*& input : inputs) {
    if (input == nullptr || !input->sizes) continue;
    const absl::StatusOr<Tensor> tensor = input->AtHints();
    if (!tensor.ok()) return std::nullopt;
    input = &hinted.emplace_back(Binding::Of(*tensor));
  }
  const Folded outputs = evaluate(inputs);
  if (!outputs) return std::nullopt;
  return outputs->front();
}

Folded FoldArithmetic(const Recipe& recipe, std::vector<Binding*> inputs,
                      EvaluateWith evaluate, Assumptions& assumptions) {
  const std::optional<Binding> like = ResultAtHints(inputs, evaluate);
  if (!like || !(like->is_bool || CanHoldSizes(*like))) return std::nullopt;
  const TensorType result = like->type.fixed();
  const bool reduces = recipe.kind == Recipe::Kind::kReduction;
  if (result.element_count() > (reduces ? 1 : kMaxSizeElements))
    return std::nullopt;
  // The second input of these is a list of axes, or only a type.
  if (reduces || recipe.kind == Recipe::Kind::kCast) {
    if (!inputs.front()->sizes ||
        (inputs.size() > 1 && inputs[1] != nullptr && inputs[1]->sizes))
      return std::nullopt;
    inputs.resize(1);
  }

  std::vector<std::vector<Element>> operands(result.element_count());
  for (const Binding* input : inputs) {
    const std::optional<Elements> elements =
        input != nullptr ? ElementsOf(*input) : Elements();
    if (!elements) return std::nullopt;
    for (int64_t i = 0; i < std::ssize(operands); ++i) {
      if (reduces) {
        operands[i].assign(elements->begin(), elements->end());
      } else if (elements->empty()) {
        operands[i].emplace_back();
      } else if (elements->size() == 1) {
        operands[i].emplace_back(elements->front());
      } else if (input->type.rank() <= result.rank()) {
        operands[i].emplace_back((*elements)[Unbroadcast(
            i, result.shape, input->type.shape.numbers())]);
      } else {
        return std::nullopt;
      }
    }
  }

  SizeArithmetic arithmetic(inputs.front()->type.data_type, assumptions);
  Elements elements;
  for (const std::vector<Element>& list : operands) {
    const Element element = Follow(recipe, arithmetic, list, *like);
    if (!element) return std::nullopt;
    elements.push_back(*element);
  }
  const std::optional<Binding> output =
      WithElements(*like, std::move(elements), assumptions);
  return output ? Folded({*output}) : std::nullopt;
}

}  // namespace

Folded FoldSizes(const NodeDef& node, const std::vector<Binding*>& inputs,
                 EvaluateWith evaluate, Assumptions& assumptions) {
  if (const std::optional<Recipe> recipe = RecipeOf(node))
    return FoldArithmetic(*recipe, inputs, evaluate, assumptions);
  return FoldMovement(node, inputs, evaluate, assumptions);
}

std::optional<Dim> WholeNumber(const Binding& input, Assumptions& assumptions) {
  const std::optional<Elements> elements = ElementsOf(input);
  if (!elements || elements->size() != 1 ||
      elements->front().denominator != 1 ||
      !SizeArithmetic(input.type.data_type, assumptions)
           .IsExact(elements->front())) {
    return std::nullopt;
  }
  return elements->front().numerator;
}

}  // namespace weldnn::onnx
