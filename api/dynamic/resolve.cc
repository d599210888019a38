#include "api/dynamic/resolve.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <variant>

#include "api/dynamic/shapes.h"
#include "base/status.h"
#include "graph/reference/computable.h"
#include "graph/sizes.h"
#include "ops/validate.h"

namespace weldnn::dynamic {
namespace {

using Kind = Method::Kind;
using Source = Term::Source;

// While a page builds, a longer formula gives way to a new symbol.
constexpr int64_t kMaxDraftLength = 32;
// Of a list of sizes: split's is the longest.
constexpr int64_t kMaxListLength = 8192;

// Operands' types as validation takes them. One that has no rank gets the least
// that it may have.
struct Types {
  Types(const OpInfo& info, const std::vector<const Term*>& operands)
      : all(operands.size()), given(operands.size()) {
    for (size_t i = 0; i < operands.size(); ++i) {
      if (operands[i] == nullptr) continue;
      all[i] = operands[i]->type();
      if (!operands[i]->shape &&
          (info.takes_list() || i < info.operands.size()))
        all[i].shape = Dims(info.operand(i).ranks.min, Dim(1));
      given[i] = &all[i];
    }
  }

  std::vector<ValueType> all;
  std::vector<const ValueType*> given;
};

bool LacksRank(const Term* x) { return x != nullptr && !x->shape; }

Source SourceOf(const std::vector<const Term*>& operands) {
  Source source = Source::kConstants;
  for (const Term* x : operands) {
    if (x != nullptr) source = std::max(source, x->source);
  }
  return source;
}

absl::Status CannotResolve(std::string_view name) {
  return Invalid("cannot resolve this shape: ", name,
                 " must follow from constants and shape(), by way of tensors "
                 "of at most ",
                 kMaxKnownElements,
                 " elements, and no convolution, pool or recurrent layer");
}

// Whether it has too many elements to be worked out.
bool IsLarge(const Term& x, bool has_hints) {
  if (!x.shape) return false;
  const Dim count = Product(*x.shape);
  return (has_hints ? Hint(count) : LowerBound(count)) > kMaxKnownElements;
}

// How many elements a range has. Nothing if no formula says.
std::optional<Dim> CountOf(const std::array<std::optional<Dim>, 3>& range) {
  const auto& [start, limit, delta] = range;
  if (!start || !limit || !delta) return std::nullopt;
  if (IsAtLeast(*delta, 1)) return CeilDiv(*limit - *start, *delta);
  if (IsAtMost(*delta, -1)) return CeilDiv(*start - *limit, -*delta);
  return std::nullopt;
}

}  // namespace

absl::StatusOr<Resolved> Resolver::Resolve(const MethodCall& call,
                                           absl::Span<const Term> terms,
                                           bool folds) {
  const Method& method = *call.method;
  Terms operands;
  for (const std::optional<OperandId> id : call.operands)
    operands.push_back(id ? &terms[*id] : nullptr);
  // Validation casts numbers, so it must always start from those that were
  // given.
  Attributes attributes = call.attributes;
  Attributes options = call.attributes;
  WELDNN_ASSIGN_OR_RETURN(
      const DataType data_type,
      ValidateArguments(method, Types(method, operands).given, options));
  const Source source = SourceOf(operands);

  bool is_decided = true;
  switch (method.kind) {
    case Kind::kShape: {
      WELDNN_ASSIGN_OR_RETURN(const Term shape, ShapeOf(*operands[0]));
      return Resolved{{shape}};
    }
    case Kind::kRange:
      WELDNN_RETURN_IF_ERROR(ReadRange(operands, attributes));
      operands.clear();
      break;
    case Kind::kMirror: {
      WELDNN_ASSIGN_OR_RETURN(is_decided,
                              ReadParameters(method, operands, attributes));
      operands.resize(1);
      break;
    }
    case Kind::kSqueeze:
    case Kind::kUnsqueeze:
    case Kind::kReshapeTo2d: {
      WELDNN_ASSIGN_OR_RETURN(
          is_decided, ReadNewShape(method, *operands[0], options, attributes));
      break;
    }
    default:
      break;
  }

  std::vector<Term> results;
  if (is_decided && std::ranges::none_of(operands, LacksRank)) {
    WELDNN_ASSIGN_OR_RETURN(results,
                            Infer(method.op, operands, attributes, folds));
  } else {
    results.resize(ResultCount(method.op, attributes),
                   {data_type, std::nullopt, source});
    if (attributes.Has("newShape"))
      results[0].shape = attributes.Sizes("newShape");
  }
  for (Term& result : results) {
    result.source = std::max(result.source, source);
    WELDNN_RETURN_IF_ERROR(CheckType(result.type(), max_tensor_bytes_));
  }
  return Resolved{std::move(results), operands.size(), std::move(attributes)};
}

absl::StatusOr<bool> Resolver::ReadParameters(const Method& method,
                                              const Terms& operands,
                                              Attributes& attributes) {
  bool is_decided = true;
  for (size_t i = 1; i < operands.size(); ++i) {
    if (operands[i] == nullptr) continue;
    const Term& list = *operands[i];
    const std::string_view name = method.operand(i).name;
    if (list.source == Source::kData) return CannotResolve(name);
    if (!list.shape || (!list.known && !list.shape->is_fixed())) {
      if (method.result.passing == Passing::kList)
        return Invalid("the length of ", name, " must not depend on sizes");
      is_decided = false;
      continue;
    }
    const int64_t length = list.known
                               ? list.known->at_hints.type.element_count()
                               : list.shape->front().number();
    if (length > kMaxListLength) {
      return Invalid(name, " has ", length, " items, but the limit is ",
                     kMaxListLength);
    }
    Dims sizes;
    for (int64_t k = 0; k < length; ++k) {
      const std::optional<Dim> size =
          list.known ? list.known->WholeAt(k, assumptions_) : std::nullopt;
      sizes.push_back(size ? *size : NewSymbol(0));
    }
    attributes.SetSizes(name, std::move(sizes));
  }
  return is_decided;
}

absl::StatusOr<bool> Resolver::ReadNewShape(const Method& method,
                                            const Term& input,
                                            const Attributes& options,
                                            Attributes& attributes) {
  attributes = {};
  absl::StatusOr<Dims> shape = Dims();
  if (!input.shape) {
    if (method.kind != Kind::kReshapeTo2d) return false;
    shape = Dims{NewSymbol(1), NewSymbol(1)};
  } else if (method.kind == Kind::kReshapeTo2d) {
    shape = Flattened(*input.shape, options.Int("axis"));
  } else if (method.kind == Kind::kUnsqueeze) {
    shape = Unsqueezed(*input.shape, options.Ints("axes"));
  } else if (options.Has("axes")) {
    shape = Squeezed(*input.shape, options.Ints("axes"));
  } else {
    for (const Dim& extent : *input.shape) {
      const auto goes = Ask(assumptions_, [&](onnx::Assumptions& assumed) {
        return std::optional(assumed.Equal(extent, 1, "decides a rank"));
      });
      if (!goes) return false;
      if (!*goes) shape->push_back(extent);
    }
  }
  WELDNN_RETURN_IF_ERROR(shape.status());
  attributes.SetSizes("newShape", *std::move(shape));
  return true;
}

absl::Status Resolver::ReadRange(const Terms& operands,
                                 Attributes& attributes) {
  std::array<std::optional<Dim>, 3> whole;
  for (size_t i = 0; i < whole.size(); ++i) {
    const Term& x = *operands[i];
    if (x.source == Source::kData)
      return CannotResolve("each of start, limit and delta");
    const Dim count = x.type().element_count();
    if ((x.known ? Hint(count) : LowerBound(count)) > 1)
      return Invalid("start, limit and delta must each have one element");
    if (x.known) whole[i] = x.known->WholeAt(0, assumptions_);
  }
  std::optional<Dim> count = CountOf(whole);
  const auto has_value = [&](const Term* x) {
    return x->known && (assumptions_ != nullptr || x->known->formulas.empty());
  };
  if (!count && std::ranges::all_of(operands, has_value)) {
    const auto value = [&](size_t i) {
      if (assumptions_ != nullptr) operands[i]->known->Settle(*assumptions_);
      return operands[i]->known->at_hints.Get(0).As<double>();
    };
    const double steps = std::ceil((value(1) - value(0)) / value(2));
    if (value(2) == 0) return Invalid("delta must not be 0");
    count = steps >= 1 ? static_cast<int64_t>(std::min(steps, 0x1p62)) : 0;
  }
  if (count && UpperBound(*count) < 1)
    return Invalid(
        "delta must lead from start to limit, as no tensor is empty");
  attributes = {{"start", int64_t{0}}};
  attributes.SetSize("count", count ? *count : NewSymbol(1));
  return absl::OkStatus();
}

absl::StatusOr<Term> Resolver::ShapeOf(const Term& input) {
  Term shape = {DataType::kUint32, Dims(1), Source::kSizes};
  shape.shape->front() = input.shape ? input.shape->size() : NewSymbol(1);
  if (input.shape) {
    WELDNN_ASSIGN_OR_RETURN(shape.known, Known::OfShape(*input.shape));
  }
  return shape;
}

absl::StatusOr<std::vector<Term>> Resolver::Infer(Op op, const Terms& operands,
                                                  const Attributes& attributes,
                                                  bool folds) {
  const bool has_hints = assumptions_ != nullptr;
  Types types(InfoOf(op), operands);
  if (!has_hints) AllowBroadcasts(op, absl::MakeSpan(types.all));
  std::vector<Constraint> demands;  // The Graph's builder states them again.
  Attributes completed = attributes;
  WELDNN_ASSIGN_OR_RETURN(std::vector<ValueType> inferred,
                          Validate(op, types.given, completed, demands));
  bool is_data =
      SourceOf(operands) == Source::kData || IsSlowToEvaluate(Node{.op = op});
  for (const Term* x : operands)
    is_data |= x != nullptr && IsLarge(*x, has_hints);
  std::vector<Term> results;
  for (auto& [data_type, shape] : inferred) {
    for (Dim& extent : shape) {
      if (!has_hints && LengthOf(extent) > kMaxDraftLength)
        extent = NewSymbol(1);
    }
    results.push_back({data_type, std::move(shape)});
    is_data |= IsLarge(results.back(), has_hints);
  }
  if (is_data) return results;
  for (Term& result : results) result.source = Source::kConstants;
  if (folds)
    WELDNN_RETURN_IF_ERROR(FoldInto(results, op, operands, attributes));
  return results;
}

absl::Status Resolver::FoldInto(std::vector<Term>& results, Op op,
                                const Terms& operands, Attributes attributes) {
  std::vector<const Known*> known;
  std::vector<ValueType> types;
  for (const Term* x : operands) {
    if (x != nullptr && !x->known) return absl::OkStatus();
    known.push_back(x == nullptr ? nullptr : &*x->known);
    types.push_back(x == nullptr ? ValueType() : x->known->at_hints.type);
  }
  // A known tensor has a fixed shape, and its elements fixed places.
  if (!attributes.open_entries().empty()) {
    if (assumptions_ == nullptr) return absl::OkStatus();
    assumptions_->Settle(OpenSizesOf(attributes), "moves sizes by a size");
    for (const auto& [name, value] :
         Attributes::OpenMap(attributes.open_entries())) {
      if (const Dim* size = std::get_if<Dim>(&value)) {
        attributes.SetSize(name, Hint(*size));
      } else {
        attributes.SetSizes(name, Hint(std::get<Dims>(value)));
      }
    }
  }
  // What was only demanded of formulas must hold of these numbers.
  std::vector<const ValueType*> given(types.size());
  for (size_t i = 0; i < types.size(); ++i) {
    if (known[i] != nullptr) given[i] = &types[i];
  }
  std::vector<Constraint> none;
  WELDNN_ASSIGN_OR_RETURN(const std::vector<ValueType> at_hints,
                          Validate(op, given, attributes, none));
  std::vector<TensorType> fixed(at_hints.size());
  std::ranges::transform(at_hints, fixed.begin(), &ValueType::fixed);
  WELDNN_ASSIGN_OR_RETURN(std::vector<Known> folded,
                          Fold(op, known, attributes, fixed, assumptions_));
  for (size_t i = 0; i < results.size(); ++i)
    results[i].known = std::move(folded[i]);
  return absl::OkStatus();
}

Dim Resolver::NewSymbol(int64_t least) {
  return Dim::Named(absl::StrCat(kUndecided, ++symbol_count_), {.min = least});
}

absl::Status CheckType(const ValueType& type, int64_t max_bytes) {
  WELDNN_RETURN_IF_ERROR(type.CheckLimits());
  if (LowerBound(type.byte_size()) <= max_bytes) return absl::OkStatus();
  return Invalid(type, " is larger than the limit of ", max_bytes,
                 " bytes for a tensor");
}

}  // namespace weldnn::dynamic
