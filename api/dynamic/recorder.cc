#include "api/dynamic/recorder.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "api/driver/input_sizes.h"
#include "base/element.h"
#include "base/status.h"
#include "graph/graph.h"
#include "ops/spelling.h"

namespace weldnn::dynamic {
namespace {

using enum Op;
using Kind = Method::Kind;

absl::Status NotOwned(std::string_view name) {
  return Invalid(
      name, " belongs to another builder, but must come from this builder");
}

// Whether the elements of an operand decide the shape of the result.
bool IsParameter(const Method& method, size_t operand) {
  return method.kind == Kind::kRange ||
         (method.kind == Kind::kMirror && operand > 0);
}

// Drops the steps that no output needs, and marks those that decide shapes.
std::vector<Recipe::Step> NeededSteps(
    const Recipe& recipe, const decltype(Recipe::outputs)& outputs) {
  enum class Use : uint8_t { kNone, kNeeded, kDecidesShapes };
  std::vector<Use> uses(recipe.steps.back().end);
  for (const auto& [name, id] : outputs) uses[id] = Use::kNeeded;
  std::vector<Recipe::Step> needed;
  for (auto step = recipe.steps.rbegin(); step != recipe.steps.rend(); ++step) {
    const Use use = *std::max_element(uses.begin() + step->first_result,
                                      uses.begin() + step->end);
    if (use == Use::kNone) continue;
    needed.emplace_back(*step).decides_shapes = use == Use::kDecidesShapes;
    const auto* call = std::get_if<MethodCall>(&step->action);
    for (size_t i = 0; call != nullptr && i < call->operands.size(); ++i) {
      const std::optional<OperandId> id = call->operands[i];
      if (!id) continue;
      const Use passed = IsParameter(*call->method, i) ? Use::kDecidesShapes
                         : call->method->kind == Kind::kShape ? Use::kNeeded
                                                              : use;
      uses[*id] = std::max(uses[*id], passed);
    }
  }
  std::ranges::reverse(needed);
  return needed;
}

}  // namespace

// Spells a method in ordinary ones. After an error, it adds nothing.
class Recorder::Speller {
 public:
  Speller(Recorder& recorder, const MethodCall& call)
      : recorder_(recorder),
        label_(call.label.empty() ? std::string(call.method->name)
                                  : call.label) {}

  absl::StatusOr<std::vector<OperandId>> Result(OperandId id) const {
    WELDNN_RETURN_IF_ERROR(error_);
    return std::vector{id};
  }

  OperandId Range(OperandId start, OperandId delta, OperandId positions) {
    const DataType type = TypeOf(start);
    const auto wide = [&](OperandId x) {
      return Cast(x, ArithmeticType(type));
    };
    const OperandId offsets = Apply(kMul, {wide(positions), wide(delta)});
    return Cast(Apply(kAdd, {wide(start), offsets}), type);
  }

  OperandId Modulus(OperandId a, OperandId b, bool floors) {
    const DataType type = TypeOf(a);
    if (IsFloat(type)) {
      // Their product with a quotient below 2^29 is exact there.
      a = Cast(a, DataType::kFloat64);
      b = Cast(b, DataType::kFloat64);
    }
    OperandId quotient = Apply(kDiv, {a, b});
    if (IsFloat(type) && floors) {
      quotient = Apply(kFloor, {quotient});
    } else if (IsFloat(type)) {
      const OperandId size = Apply(kFloor, {Apply(kAbs, {quotient})});
      quotient = Apply(kMul, {Apply(kSign, {quotient}), size});
    }
    const OperandId rest = Apply(kSub, {a, Apply(kMul, {quotient, b})});
    if (IsFloat(type) || !IsSigned(type) || !floors) return Cast(rest, type);
    // -1 where the signs differ. A comparison of sizes would need a guard.
    const OperandId signs = Apply(kMul, {Clamp(rest, -1, 1), Clamp(b, -1, 1)});
    return Apply(kSub, {rest, Apply(kMul, {b, Clamp(signs, -1, 0)})});
  }

  OperandId WrappingNeg(OperandId x) {
    return Cast(Apply(kNeg, {Cast(x, DataType::kInt64)}), TypeOf(x));
  }

 private:
  DataType TypeOf(OperandId x) const { return recorder_.DataTypeOf(x); }

  OperandId Cast(OperandId x, DataType type) {
    if (TypeOf(x) == type) return x;
    return Apply(kCast, {x}, {{"dataType", std::string(Name(type))}});
  }

  OperandId Clamp(OperandId x, int64_t least, int64_t most) {
    return Apply(kClamp, {x}, {{"minValue", least}, {"maxValue", most}});
  }

  OperandId Apply(Op op, std::vector<std::optional<OperandId>> operands,
                  Attributes attributes = {}) {
    if (!error_.ok()) return 0;
    const auto results = recorder_.Record(
        {&MethodOf(op), std::move(operands), std::move(attributes), label_});
    error_ = results.status();
    return results.ok() ? results->front() : 0;
  }

  Recorder& recorder_;
  std::string label_;
  absl::Status error_;
};

absl::StatusOr<OperandId> Recorder::Input(
    const std::string& name, DataType data_type,
    const std::vector<std::optional<Dimension>>& shape) {
  if (name.empty()) return Invalid("an input needs a name");
  if (shape.size() > kMaxRank) {
    return Invalid("input ", Quoted(name), " has rank ", shape.size(),
                   ", but the limit is ", kMaxRank);
  }
  ValueType type = {data_type, {}};
  for (const std::optional<Dimension>& extent : shape) {
    if (!extent) {
      type.shape.push_back(NewSymbol(NameOfAxis(name, type.shape.size()),
                                     std::string(kUndecided)));
    } else if (const auto* size = std::get_if<std::string>(&*extent)) {
      if (size->empty()) return Invalid("a dimension's name must not be empty");
      if (!symbols_.contains(*size)) symbols_[*size] = NewSymbol(*size, *size);
      type.shape.push_back(symbols_[*size]);
    } else {
      type.shape.emplace_back(std::get<int64_t>(*extent));
    }
  }
  WELDNN_RETURN_IF_ERROR(CheckType(type, recipe_.max_tensor_bytes));
  WELDNN_ASSIGN_OR_RETURN(const auto ids, Add(Recipe::Input(name, type),
                                              {{data_type, type.shape}}));
  return ids.front();
}

absl::StatusOr<OperandId> Recorder::Constant(const Tensor& value) {
  WELDNN_ASSIGN_OR_RETURN(const auto ids, Add(value, {Term::Of(value)}));
  return ids.front();
}

absl::StatusOr<std::vector<OperandId>> Recorder::Apply(const MethodCall& call) {
  const Method& method = *call.method;
  const std::string place = method.Describe(call.label);
  if (!method.takes_list() && call.operands.size() != method.operands.size())
    return Invalid(place, ": expected ", method.operands.size(), " operands");
  for (size_t i = 0; i < call.operands.size(); ++i) {
    if (!Owns(call.operands[i].value_or(-1)) && call.operands[i])
      return At(place, NotOwned(method.OperandName(i)));
  }
  const auto operand = [&](size_t i) { return call.operands[i].value_or(0); };
  Speller spell(*this, call);
  // The proposal negates a size, which is a uint32.
  if (method.op == kNeg && call.operands[0] &&
      DataTypeOf(operand(0)) == DataType::kUint32 &&
      terms_[operand(0)].source == Term::Source::kSizes) {
    return spell.Result(spell.WrappingNeg(operand(0)));
  }
  // No output ever needs the step of a modulus itself, which only checks it.
  absl::StatusOr<std::vector<OperandId>> results = Record(call);
  WELDNN_RETURN_IF_ERROR(results.status());
  if (method.kind == Kind::kRange)
    return spell.Result(spell.Range(operand(0), operand(2), results->front()));
  const bool floors = method.kind == Kind::kModulusFloor;
  if (floors || method.kind == Kind::kModulusTruncate)
    return spell.Result(spell.Modulus(operand(0), operand(1), floors));
  return results;
}

Recorder::Shape Recorder::ShapeOf(OperandId id) const {
  const std::optional<Dims>& extents = terms_[id].shape;
  if (!extents) return std::nullopt;
  std::vector<Dimension> shape;
  for (const Dim& extent : *extents) {
    if (extent.is_number()) {
      shape.emplace_back(extent.number());
      continue;
    }
    const std::string text = extent.ToString();
    const auto shown = shown_.find(text);
    shape.emplace_back(shown == shown_.end() ? text : shown->second);
  }
  return shape;
}

absl::StatusOr<Recipe> Recorder::Finish(
    std::vector<std::pair<std::string, OperandId>> outputs) const {
  if (outputs.empty())
    return Invalid("the graph has no outputs, but needs at least one");
  for (const auto& [name, id] : outputs) {
    if (name.empty())
      return Invalid("an output has an empty name, but each needs one");
    if (!Owns(id)) return NotOwned("output " + Quoted(name));
    const auto step =
        std::ranges::upper_bound(recipe_.steps, id, {}, &Recipe::Step::end);
    if (std::holds_alternative<MethodCall>(step->action)) continue;
    return Invalid("output ", Quoted(name),
                   " is an input or a constant, but must be the result of an "
                   "operator, such as identity");
  }
  Recipe recipe = {NeededSteps(recipe_, outputs), std::move(outputs),
                   recipe_.max_tensor_bytes};
  // The specification refuses a repeated name at once. But web-platform-tests,
  // as Chromium, allow it among inputs that the graph does not read.
  std::set<std::string> names;
  for (const auto& [name, type] : recipe.Inputs()) {
    if (!names.insert(name).second)
      return Invalid("the graph reads two inputs named ", Quoted(name));
  }
  return recipe;
}

absl::StatusOr<std::vector<OperandId>> Recorder::Record(
    const MethodCall& call) {
  absl::StatusOr<Resolved> resolved =
      resolver_.Resolve(call, terms_, /*folds=*/true);
  WELDNN_RETURN_IF_ERROR(
      At(call.method->Describe(call.label), resolved.status()));
  return Add(call, std::move(resolved->results));
}

absl::StatusOr<std::vector<OperandId>> Recorder::Add(
    decltype(Recipe::Step::action) action, std::vector<Term> results) {
  if (terms_.size() + results.size() > kMaxGraphValues) {
    return Invalid("the graph has reached the limit of ", kMaxGraphValues,
                   " tensors");
  }
  std::vector<OperandId> ids(results.size());
  std::iota(ids.begin(), ids.end(), std::ssize(terms_));
  std::ranges::move(results, std::back_inserter(terms_));
  recipe_.steps.push_back({std::move(action), ids.front(), ids.back() + 1});
  return ids;
}

Dim Recorder::NewSymbol(std::string name, std::string shown) {
  if (name.starts_with(kUndecided)) name += "'";
  while (shown_.contains(name)) name += "'";
  shown_.emplace(name, std::move(shown));
  return Dim::Named(std::move(name));
}

}  // namespace weldnn::dynamic
