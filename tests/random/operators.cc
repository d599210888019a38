#include "tests/random/operators.h"

#include <algorithm>
#include <utility>

namespace weldnn::test {
namespace {

using enum Op;

constexpr Interval kPositive = {0.25, 2};

DataType AnyType(Draft& d, TypeSet types) {
  if (types.contains(DataType::kFloat32) && !d.OneIn(3))
    return DataType::kFloat32;
  return ParseDataType(d.Pick(types.names())).value();
}

ValueId Positive(Draft& d, ValueId x) {
  if (!IsFloat(d.type(x)) || d.Extremes(x).low > 0) return x;
  if (d.OneIn(2)) return d.Add(d.Pick<Op>({kSigmoid, kSoftplus}), {x});
  return d.Add(kAdd, {d.Add(kAbs, {x}), d.Scalar(x, 0.5)});
}

// Broadcasts with `x`, and sometimes makes it larger.
ValueId Beside(Draft& d, ValueId x, DataType type, Interval interval = {}) {
  Dims shape = d.shape(x);
  if (d.OneIn(2)) return d.Partner({type, shape}, interval);
  if (d.OneIn(4)) {
    shape.insert(shape.begin(), d.Draw(0, 1), Dim(1));
    for (Dim& extent : shape)
      extent = extent != 1 ? extent : d.MaybeOpen(d.Draw(1, 5), Product(shape));
  }
  return d.Partner({type, d.Narrowed(shape)}, interval);
}

ValueId Binary(Draft& d, Op op, ValueId x) {
  const DataType type = d.type(x);
  if (op == kPow && d.OneIn(2)) {
    return d.Add(op,
                 {x, d.Scalar(x, d.Pick<double>({2, 3, 1, -1, 0.5, -0.5}))});
  }
  if (op == kPow) x = Positive(d, x);
  if (op == kReluBackward) return d.Add(op, {x, d.Partner({type, d.shape(x)})});
  const bool is_logic =
      op == kLogicalAnd || op == kLogicalOr || op == kLogicalXor;
  const Interval interval = is_logic                      ? Interval{-1, 2}
                            : op == kDiv && IsFloat(type) ? kPositive
                                                          : Interval{};
  const ValueId other = d.OneIn(8)
                            ? d.Scalar(x, d.Pick<double>({0, 1, -1, 0.5, 2, 3}))
                            : Beside(d, x, type, interval);
  return op != kPow && d.OneIn(3) ? d.Add(op, {other, x})
                                  : d.Add(op, {x, other});
}

ValueId Where(Draft& d, ValueId x) {
  const ValueId condition = d.OneIn(2)
                                ? Beside(d, x, DataType::kUint8, {-1, 2})
                                : d.Add(kGreater, {x, Beside(d, x, d.type(x))});
  return d.Add(kWhere, {condition, x, Beside(d, x, d.type(x))});
}

ValueId Quantization(Draft& d, Op op, ValueId x) {
  Dims blocks = d.shape(x);
  for (Dim& extent : blocks) {
    if (d.OneIn(2)) {
      extent = 1;
    } else if (extent.is_number() || d.OneIn(2)) {
      extent = d.Divisor(extent);
    }
  }
  const std::vector<TensorInfo>& operands = InfoOf(op).operands;
  const bool quantizes = op == kQuantizeLinear;
  const DataType real = quantizes ? d.type(x) : AnyType(d, operands[1].types);
  const DataType whole = quantizes ? AnyType(d, operands[2].types) : d.type(x);
  return d.Add(op, {x, d.Leaf({real, blocks}, {0.05, 0.5}),
                    d.Leaf({whole, blocks}, {-3, 5})});
}

// For `axis` of `shape`, and at most `more` longer for now.
Dim OtherExtent(Draft& d, Dims shape, int64_t axis, int64_t more) {
  const Dim extent = d.DrawSize(1, std::exchange(shape[axis], 1) + more);
  return d.MaybeOpen(extent, Product(shape));
}

// Some are negative, and some are out of range.
ValueId Indices(Draft& d, const Dims& shape, const Dim& extent) {
  const DataType type = AnyType(d, InfoOf(kGather).operands[1].types);
  const double bound = 1.2 * static_cast<double>(d.Now(extent)) + 1;
  return d.Partner({type, shape}, {IsSigned(type) ? -bound : -0.5, bound});
}

ValueId Indexing(Draft& d, Op op, ValueId x) {
  const Dims shape = d.shape(x);
  if (op == kGatherND || op == kScatterND) {
    const int64_t depth = d.Draw(1, d.rank(x));
    const Dim count = d.MaybeOpen(
        d.Draw(1, 20), Product(Dims(shape.begin() + depth, shape.end())));
    const Dims places = d.Factors({count}, d.Draw(1, 2));
    Dims indices = places;
    indices.push_back(depth);
    Dims updates = places;
    updates.insert(updates.end(), shape.begin() + depth, shape.end());
    const ValueId at = Indices(d, indices, shape[d.Draw(0, depth - 1)]);
    if (op == kGatherND) return d.Add(op, {x, at});
    return d.Add(op, {x, at, d.Partner({d.type(x), updates})});
  }
  const int64_t axis = d.Axis(x);
  Dims indices = shape;
  if (d.OneIn(2)) indices[axis] = OtherExtent(d, shape, axis, 3);
  if (op == kGather)
    indices = d.OneIn(4) ? Dims{} : d.Factors({indices[axis]}, d.Draw(1, 2));
  std::vector<ValueId> operands = {x, Indices(d, indices, shape[axis])};
  if (op == kScatterElements)
    operands.push_back(d.Partner({d.type(x), indices}));
  return d.Add(op, operands, {{"axis", axis}});
}

ValueId Slice(Draft& d, ValueId x) {
  Dims starts;
  Dims sizes;
  Ints strides;
  for (const Dim& extent : d.shape(x)) {
    const bool whole = d.OneIn(2);
    starts.push_back(whole ? 0 : d.DrawSize(0, FloorDiv(extent, 2)));
    const Dim rest = extent - starts.back();
    sizes.push_back(
        whole ? rest
              : d.DrawSize(d.OneIn(4) ? 1 : 1 + FloorDiv(rest, 2), rest));
    strides.push_back(whole ? 1 : d.Pick({1, 1, 2, 3, 5}));
  }
  return d.Add(kSlice, {x},
               WithSizes({{"strides", strides}},
                         {{"starts", starts}, {"sizes", sizes}}));
}

ValueId Pad(Draft& d, ValueId x, Attributes options) {
  for (const char* side : {"beginningPadding", "endingPadding"}) {
    Dims padding;
    for (const Dim& extent : d.shape(x))
      padding.push_back(d.OneIn(2) ? 0 : d.DrawSize(0, Min(extent, 9)));
    options.SetSizes(side, padding);
  }
  return d.Add(kPad, {x}, options);
}

ValueId Concat(Draft& d, ValueId x) {
  const int64_t axis = d.Axis(x);
  std::vector<ValueId> parts = {x};
  for (int64_t more = d.Pick({0, 1, 1, 1, 2, 3}); more > 0; --more) {
    Dims shape = d.shape(x);
    if (d.OneIn(2)) shape[axis] = OtherExtent(d, shape, axis, 2);
    parts.insert(parts.begin() + d.Draw(0, std::ssize(parts)),
                 d.Partner({d.type(x), shape}));
  }
  return d.Add(kConcat, parts, {{"axis", axis}});
}

ValueId Split(Draft& d, ValueId x) {
  const int64_t axis = d.Axis(x);
  Dims sizes;
  for (Dim rest = d.shape(x)[axis]; rest != 0; rest -= sizes.back()) {
    const Dim size = d.DrawSize(CeilDiv(rest, 3), rest);
    const bool is_last =
        d.Now(rest - size) < 1 || (!rest.is_number() && sizes.size() == 2);
    sizes.push_back(is_last ? rest : size);
  }
  return d.Add(kSplit, {x}, WithSizes({{"axis", axis}}, {{"splits", sizes}}));
}

// `usual`, or sometimes an open extent of `x`.
Dim Repeats(Draft& d, ValueId x, int64_t usual) {
  for (const Dim& extent : d.shape(x)) {
    if (!extent.is_number() && d.OneIn(8)) return extent;
  }
  return usual;
}

// Adds a ramp along an axis of `x`.
ValueId Ramp(Draft& d, ValueId x) {
  x = Adapt(d, x, InfoOf(kSoftmax).operands[0]);
  const int64_t axis = d.Axis(x);
  Dims shape(d.rank(x) - axis, Dim(1));
  shape[0] = d.shape(x)[axis];
  Attributes options = {{"step", d.Pick({1, 1, 0, -1, 2})}};
  options.SetSize("start", d.DrawSize(-3, d.shape(x)[d.Axis(x)]));
  options.SetSize("count", shape[0]);
  const ValueId ramp = d.Cast(d.Add(kRange, {}, options), d.type(x));
  return d.Add(kAdd, {x, d.Reshape(ramp, shape)});
}

ValueId Repeat(Draft& d, Op op, ValueId x) {
  Dims shape = d.shape(x);
  if (op == kTile) {
    for (Dim& times : shape) times = Repeats(d, x, d.Pick({1, 1, 1, 2, 3}));
    return d.Add(op, {x}, WithSizes({}, {{"repetitions", shape}}));
  }
  shape.insert(shape.begin() + d.Draw(0, d.rank(x)), 1);
  x = d.Reshape(x, shape);
  for (Dim& extent : shape)
    extent = extent != 1 ? extent : Repeats(d, x, d.Pick({1, 2, 3, 9}));
  return d.Add(op, {x}, WithSizes({}, {{"newShape", shape}}));
}

ValueId Resample(Draft& d, ValueId x, Attributes options) {
  Ints axes = d.OneIn(3) ? d.Permutation(4) : d.Pick<Ints>({{2, 3}, {1, 2}});
  axes.resize(2);
  options.Set("axes", axes);
  const auto scale = [&] {
    return d.Pick<double>({2, 2, 1, 0.5, 1.5, 3, 0.7});
  };
  const auto size = [&](int i) {
    return d.DrawSize(1, 2 * d.shape(x)[axes[i]]);
  };
  if (d.OneIn(2)) {
    options.Set("scales", std::vector{scale(), scale()});
  } else {
    options.SetSizes("sizes", {size(0), size(1)});
  }
  return d.Add(kResample2d, {x}, options);
}

// Gives each operand the shape that its name asks for.
ValueId Normalization(Draft& d, Op op, ValueId x, Attributes options) {
  const OpInfo& info = InfoOf(op);
  const Dims shape = d.shape(x);
  Ints axes;
  if (op == kLayerNormalization) {
    options.Set("axes", axes = d.Axes(x));
  } else if (op == kInstanceNormalization) {
    axes = {options.String("layout") == "nchw" ? 1 : 3};
  } else {
    axes = {d.Pick(
        {std::min<int64_t>(1, d.rank(x) - 1), d.rank(x) - 1, d.Axis(x)})};
    options.Set("axis", axes[0]);
  }
  Dims channels;
  for (const int64_t axis : axes) channels.push_back(shape[axis]);
  Dims statistics = channels;
  if (info.FindAttribute("groups") != nullptr) {
    statistics = {shape[0], d.Divisor(channels[0])};
    options.SetSize("groups", statistics[1]);
  }
  if (info.FindAttribute("size") != nullptr) options.Set("size", d.Draw(1, 5));

  const bool has_statistics = op != kGroupNormalization || d.OneIn(2);
  const bool has_sums = options.Has("propagation") &&
                        options.String("propagation") == "data" && d.OneIn(2);
  std::vector<ValueId> operands = {x};
  for (size_t i = 1; i < info.operands.size(); ++i) {
    const std::string_view name = info.operands[i].name;
    ValueId& operand = operands.emplace_back(kNoValue);
    if (name == "input") operand = d.Partner({d.type(x), shape});
    if (name == "scale" || name == "bias")
      operand = d.Optional({d.type(x), channels});
    if (name == "mean" && has_statistics)
      operand = d.Partner({d.type(x), statistics});
    if (name == "variance" && has_statistics)
      operand = d.Partner({d.type(x), statistics}, kPositive);
    if (name.starts_with("grad") && has_sums)
      operand = d.Partner({d.type(x), channels});
  }
  return d.Add(op, operands, options);
}

}  // namespace

ValueId Adapt(Draft& d, ValueId x, const TensorInfo& operand) {
  if (!operand.types.contains(d.type(x)) && BitWidth(d.type(x)) < 8)
    x = Quantization(d, kDequantizeLinear, x);
  if (!operand.types.contains(d.type(x))) {
    const DataType type = AnyType(d, operand.types);
    x = BitWidth(type) < 8 ? d.Leaf({type, d.shape(x)}) : d.Cast(x, type);
    // The square of a large int64 would overflow in float32 alone.
    const auto [low, high] = d.Extremes(x);
    if (IsFloat(type) && std::max(-low, high) > 1e3)
      x = d.Add(kDiv, {x, d.Scalar(x, std::max(-low, high))});
  }
  const auto [least, most] = operand.ranks;
  if (d.rank(x) >= least && d.rank(x) <= most) return x;
  return d.Reshape(x, d.Factors(d.shape(x), d.rank(x) < least ? least : most));
}

Attributes AnyOptions(Draft& d, Op op) {
  Attributes options;
  for (const AttributeInfo& info : InfoOf(op).attributes) {
    const auto choose = [&] { return std::string(d.Pick(info.choices)); };
    switch (info.kind) {
      case AttributeKind::kBool:
        options.Set(info.name, d.OneIn(2));
        break;
      case AttributeKind::kEnum:
        options.Set(info.name, choose());
        break;
      case AttributeKind::kEnumList:
        if (d.OneIn(2)) {
          auto list =
              std::get<std::vector<std::string>>(info.default_value.value());
          std::ranges::generate(list, choose);
          options.Set(info.name, list);
        }
        break;
      case AttributeKind::kDouble:
      case AttributeKind::kNumber:
        if (!d.OneIn(3)) {
          const bool is_positive = info.name == "epsilon" || info.name == "k" ||
                                   info.name == "maxValue";
          options.Set(info.name, Number(d.Real(is_positive ? kPositive
                                                           : Interval{-1, 2})));
        }
        break;
      default:
        break;
    }
  }
  return options;
}

ValueId ApplyAny(Draft& d, Op op, ValueId x) {
  if (op == kRange) return Ramp(d, x);
  const OpInfo& info = InfoOf(op);
  x = Adapt(d, x, info.operands[op == kWhere ? 1 : 0]);
  Attributes options = AnyOptions(d, op);
  if (info.name.find("Normalization") != std::string_view::npos)
    return Normalization(d, op, x, options);
  switch (op) {
    case kMatmul:
    case kGemm:
      return AnyMatmul(d, op, x);
    case kConv2d:
    case kConvTranspose2d:
      return AnyConv(d, op, x);
    case kAveragePool2d:
    case kL2Pool2d:
    case kMaxPool2d:
      return AnyPool(d, op, x);
    case kGru:
    case kGruCell:
    case kLstm:
    case kLstmCell:
      return AnyRecurrent(d, op, x);
    case kQuantizeLinear:
    case kDequantizeLinear:
      return Quantization(d, op, x);
    case kGather:
    case kGatherElements:
    case kGatherND:
    case kScatterElements:
    case kScatterND:
      return Indexing(d, op, x);
    case kExpand:
    case kTile:
      return Repeat(d, op, x);
    case kWhere:
      return Where(d, x);
    case kSlice:
      return Slice(d, x);
    case kPad:
      return Pad(d, x, options);
    case kConcat:
      return Concat(d, x);
    case kSplit:
      return Split(d, x);
    case kResample2d:
      return Resample(d, x, options);
    case kReshape:
      return d.Reshape(x, d.Factors(d.shape(x), d.Pick({1, 2, 3, 4, 4, 5, 8})));
    case kTranspose:
      return d.Transpose(x, d.Permutation(d.rank(x)));
    case kTriangular:
      options.Set("diagonal", d.Draw(-4, 4));
      break;
    case kLog:
    case kSqrt:
    case kReciprocal:
    case kReduceLogSum:
      x = Positive(d, x);
      break;
    case kTan:
      // Another call's operand may be so large that rounding decides it all.
      if (d.is_open()) {
        x = d.Add(kClamp, {x},
                  {{"minValue", Number(-20)}, {"maxValue", Number(20)}});
      }
      break;
    case kIsNaN:
      x = d.Add(d.Pick<Op>({kSqrt, kLog}), {x});
      break;
    case kIsInfinite:
      x = d.Add(kDiv, {x, d.Add(kFloor, {x})});
      break;
    default:
      break;
  }
  if (info.operands.size() == 2) return Binary(d, op, x);
  if (info.FindAttribute("axis") != nullptr) options.Set("axis", d.Axis(x));
  if (info.FindAttribute("axes") != nullptr) options.Set("axes", d.Axes(x));
  return d.Add(op, {x}, options);
}

}  // namespace weldnn::test
