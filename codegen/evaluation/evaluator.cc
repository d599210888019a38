#include "codegen/evaluation/evaluator.h"

#include <algorithm>
#include <cmath>

#include "base/arithmetic.h"
#include "codegen/evaluation/elementwise.h"

namespace weldnn::codegen {

using prim::Id;
using prim::Node;
using prim::Opcode;

Evaluator::Evaluator(SizeValues& sizes, const prim::Kernel& kernel,
                     const ArgumentStrides& strides)
    : emitter_(sizes.emitter()),
      kernel_(kernel),
      indexer_(sizes),
      positions_(kernel.body, indexer_),
      readers_(kernel.body.size()),
      values_(kernel.body.size()),
      memories_(kernel.body.size()) {
  const Dim& tasks = kernel.schedule.tasks;
  tasks_ = {indexer_.Of(emitter_.begin(), 0, tasks - 1),
            indexer_.Of(emitter_.end(), 1, tasks)};
  const auto argument = [&](int index, Id id, bool read_only) {
    return Memory(indexer_, emitter_.Argument(index),
                  ScalarOf(graph()[id].type.data_type), strides[index],
                  read_only);
  };
  for (Id id = 0; id < graph().size(); ++id) {
    if (const auto* input = graph()[id].As<prim::Input>())
      memories_[id] = argument(input->index, id, true);
    for (Id operand : graph()[id].operands) ++readers_[operand];
  }
  int index = static_cast<int>(strides.size() - graph().outputs.size());
  for (Id output : graph().outputs) {
    ++readers_[output];
    outputs_.push_back(argument(index++, output, false));
  }
}

Value Evaluator::Evaluate(Id id, const Position& position) {
  const Value value = Recall(id, position);
  return value.scalar() == Scalar::kBool ? Convert(value, Scalar::kU8) : value;
}

Value Evaluator::Recall(Id id, const Position& position) {
  if (values_[id].visible()) return values_[id];
  if (memories_[id]) return MemoryOf(id).Load(position);
  Value& value = memo_[{id, position}];
  if (!value.visible()) value = Compute(id, position);
  return value;
}

Value Evaluator::Compute(Id id, const Position& position) {
  const Node& node = graph()[id];
  const DataType type = node.type.data_type;
  if (node.Is<prim::Elementwise>()) return ComputeElementwise(node, position);
  if (node.Is<prim::Pad>()) return ComputePad(node, position);
  if (node.Is<prim::Gather>()) return ComputeGather(node, position);
  if (node.Is<prim::FromFields>()) return ComputeFromFields(node, position);
  if (node.Is<prim::ToFields>()) return ComputeToFields(node, position);
  if (const auto* splat = node.As<prim::Splat>())
    return EmitConstant(emitter_, type, splat->value);
  if (const auto* size = node.As<prim::Size>())
    return indexer_.EmitLanes(size->value, ScalarOf(type));
  if (const auto* iota = node.As<prim::Iota>())
    return indexer_.EmitLanes(position[iota->axis], ScalarOf(type));
  return Recall(node.operands[0], positions_.OfOperand(node, position));
}

bool Evaluator::IsLoneProduct(Id id) const {
  return graph()[id].Is(Opcode::kMul) && IsFloat(graph()[id].type.data_type) &&
         readers_[id] == 1 && !IsInMemory(id);
}

Value Evaluator::Combine(Opcode opcode, Value x, Id id,
                         const Position& position) {
  const Node& node = graph()[id];
  if (opcode == Opcode::kAdd && IsLoneProduct(id)) {
    const Value factor = Evaluate(node.operands[0], position);
    return Fma(factor, Evaluate(node.operands[1], position), x);
  }
  // A bound that is no NaN needs no check for one.
  if (const auto* bound = node.As<prim::Splat>();
      bound != nullptr && !std::isnan(bound->value.As<double>())) {
    if (opcode == Opcode::kMax) return Max(x, bound->value);
    if (opcode == Opcode::kMin) return Min(x, bound->value);
  }
  return EmitElementwise(opcode, {x, Evaluate(id, position)});
}

Value Evaluator::ComputeElementwise(const Node& node,
                                    const Position& position) {
  const Opcode opcode = node.As<prim::Elementwise>()->opcode;
  const auto at = [&](Id id) { return Evaluate(id, position); };
  const std::vector<Id>& operands = node.operands;

  if (opcode == Opcode::kCast) {
    if (const std::optional<Value> steps = ComputeQuantization(node, position))
      return *steps;
    return EmitCast(at(operands[0]), graph()[operands[0]].type.data_type,
                    node.type.data_type);
  }
  if (opcode == Opcode::kAdd && IsLoneProduct(operands[0]))
    return Combine(opcode, at(operands[1]), operands[0], position);
  if (operands.size() == 2)
    return Combine(opcode, at(operands[0]), operands[1], position);
  Values values;
  for (Id operand : operands) {
    if (opcode == Opcode::kSelect && values.empty()) {
      const Value condition = Recall(operand, position);
      values.push_back(condition.scalar() == Scalar::kBool
                           ? condition
                           : NotEqual(condition, 0));
    } else {
      values.push_back(at(operand));
    }
  }
  return EmitElementwise(opcode, values);
}

std::optional<Value> Evaluator::ComputeQuantization(const Node& node,
                                                    const Position& position) {
  const Node* at = &node;
  const auto descends = [&](Opcode opcode) {
    const Id below = at->operands[0];
    if (IsInMemory(below) || !graph()[below].Is(opcode)) return false;
    at = &graph()[below];
    return true;
  };
  if (node.type.data_type == DataType::kFloat32 && !descends(Opcode::kCast))
    return std::nullopt;
  const DataType bytes = at->type.data_type;
  if (BitWidth(bytes) != 8) return std::nullopt;
  double zero = 0;
  if (descends(Opcode::kAdd)) {
    const auto* splat = graph()[at->operands[1]].As<prim::Splat>();
    if (splat == nullptr) return std::nullopt;
    zero = splat->value.As<double>();
  }
  if (Number(zero).CastTo(bytes).As<double>() != zero ||
      !descends(Opcode::kRoundEven) || at->type.data_type != DataType::kFloat32)
    return std::nullopt;
  return EmitQuantization(Evaluate(at->operands[0], position),
                          static_cast<int>(zero), bytes, node.type.data_type);
}

Index Evaluator::Fold(const Index& index, const Dim& extent,
                      prim::Pad::Mode mode, Scalar counter) {
  const bool reflects = mode == prim::Pad::Mode::kReflection;
  if (index.lanes() == 1 || index.terms().empty()) {
    const Index clamped = indexer_.Clamp(index, 0, extent - 1);
    return (reflects ? clamped * 2 - index : clamped).Within(0, extent - 1);
  }
  // LLVM would compute a scalar for each lane ahead of the branch.
  const Value lanes = indexer_.EmitLanes(index, counter);
  const Value clamped =
      Min(Max(lanes, 0), indexer_.EmitLanes(extent - 1, counter));
  return indexer_.Of(reflects ? clamped + (clamped - lanes) : clamped, 0,
                     extent - 1);
}

// Vectors that lie wholly inside take a branch that knows it. Only those on the
// border pay for clamping each lane.
Value Evaluator::ComputePad(const Node& node, const Position& position) {
  const prim::Pad& pad = *node.As<prim::Pad>();
  const bool fills = pad.mode == prim::Pad::Mode::kConstant;
  const Id operand = node.operands[0];
  const Dims& shape = graph()[operand].shape();
  const int lanes = LanesOf(position);
  Position source = positions_.OfOperand(node, position);
  // An open extent is held to the limit on a dimension.
  const auto is_huge = [&](size_t axis) {
    return IsAtLeast(node.shape()[axis], kMaxDimension + 1);
  };
  const auto fold = [&](size_t axis) {
    return Fold(source[axis], shape[axis], pad.mode,
                is_huge(axis) ? Scalar::kI64 : Scalar::kI32);
  };

  // Whether all lanes are outside along some axis, and which ones along others.
  Value all;
  Value some;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (source[axis].IsInside(shape[axis])) continue;
    if (!fills && source[axis].lanes() == 1) {
      source[axis] = fold(axis);
      continue;
    }
    const Scalar counter = is_huge(axis) ? Scalar::kU64 : Scalar::kU32;
    const Value beyond = indexer_.EmitLanes(source[axis], counter) >=
                         indexer_.EmitLanes(shape[axis], counter);
    Value& outside = beyond.lanes() == 1 ? all : some;
    outside = outside.visible() ? outside | beyond : beyond;
  }

  const auto choose = [&](Value outside, auto border, auto inside) {
    if (!outside.visible()) return inside();
    return emitter_.If(
        Any(outside), [&] { return Values{Splat(border(), lanes)}; },
        [&] { return Values{Splat(inside(), lanes)}; })[0];
  };
  const auto fill = [&] {
    return EmitConstant(emitter_, node.type.data_type, pad.value);
  };
  const auto lane_by_lane = [&] {
    Position folded = Inside(source, shape);
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (source[axis].lanes() > 1 && !source[axis].IsInside(shape[axis]))
        folded[axis] = fold(axis);
    }
    const Value nearest = Evaluate(operand, folded);
    return fills ? Select(some, fill(), nearest) : nearest;
  };
  return choose(all, fill, [&] {
    return choose(some, lane_by_lane,
                  [&] { return Evaluate(operand, Inside(source, shape)); });
  });
}

Value Evaluator::ComputeGather(const Node& node, Position position) {
  const int axis = node.As<prim::Gather>()->axis;
  const Dim last = graph()[node.operands[0]].shape()[axis] - 1;
  position[axis] = ClampedIndex(Evaluate(node.operands[1], position), last);
  return Evaluate(node.operands[0], position);
}

Value Evaluator::ComputeFromFields(const Node& node, const Position& position) {
  const int axis = node.As<prim::FromFields>()->axis;
  const int bits = node.As<prim::FromFields>()->bits;
  const Position source = positions_.OfOperand(node, position);
  const Value word = Evaluate(node.operands[0], source);
  const int width = 8 * ByteSize(word.scalar());
  const Index shift = position[axis] * bits - source[axis] * width;
  const Scalar result = ScalarOf(node.type.data_type);
  if (!IsSigned(result))
    return Convert(
        (word >> indexer_.EmitLanes(shift, word.scalar())) & ((1 << bits) - 1),
        result);
  // Up to the top and back down, which extends the sign.
  const Value top =
      word << indexer_.EmitLanes(width - bits - shift, word.scalar());
  return Convert(
      BitCast(top, width == 8 ? Scalar::kI8 : Scalar::kI32) >> (width - bits),
      result);
}

Value Evaluator::ComputeToFields(const Node& node, const Position& position) {
  const prim::Fields& fields = *node.As<prim::ToFields>();
  const Scalar result = ScalarOf(node.type.data_type);
  Value word = emitter_.Constant(result, 0);
  int i = 0;
  for (const Position& source : FieldsOfWord(node, position)) {
    const Value number = Convert(Evaluate(node.operands[0], source), result);
    word = word | (number & ((1 << fields.bits) - 1))
                      << fields.shift(node.type.data_type, i++);
  }
  return word;
}

Index Evaluator::ClampedIndex(Value index, const Dim& last) {
  const bool is_wide = ByteSize(index.scalar()) == 8;
  const Value limit = indexer_.EmitLanes(
      is_wide ? last : weldnn::Min(last, INT32_MAX), index.scalar());
  return indexer_.Of(Min(Max(index, 0), limit), 0, last);
}

void Evaluator::StoreOutputs(const Position& position, Value value) {
  Bind(AnchorOf(graph()), value);
  for (size_t i = 0; i < outputs_.size(); ++i) {
    const Position place = positions_.FromAnchor(graph().outputs[i], position);
    outputs_[i].Store(place, Evaluate(graph().outputs[i], place));
  }
}

bool Evaluator::HasCostlyWork() const {
  return std::ranges::any_of(graph().nodes, [](const Node& node) {
    return node.Is<prim::Softmax>() ||
           (node.Is<prim::Elementwise>() &&
            IsCostly(node.As<prim::Elementwise>()->opcode));
  });
}

void Evaluator::Unroll(size_t count, absl::FunctionRef<void(size_t)> piece) {
  // A scatter's stores may meet in one place, and must keep their order.
  if (HasCostlyWork() && schedule().form != prim::Form::kScatter)
    return emitter_.Interleave(count, piece);
  for (size_t i = 0; i < count; ++i) piece(i);
}

Memory Evaluator::AllocateScratch(DataType type, const Dims& shape,
                                  Dims strides) {
  const Scalar element = ScalarOf(type);
  Dim elements = 1;
  for (size_t axis = 0; axis < shape.size(); ++axis)
    elements += (shape[axis] - 1) * strides[axis];
  const Value base =
      Advance(emitter_.scratch(), Scalar::kU8, indexer_.Emit(scratch_bytes_));
  scratch_bytes_ += RoundUp(elements * ByteSize(element), Buffer::kAlignment);
  return {indexer_, base, element, std::move(strides)};
}

std::pair<Index, Index> Evaluator::Share(const Dim& units) {
  const auto bound = [&](const Index& task) {
    return indexer_.Div(task * units, schedule().tasks);
  };
  return {bound(tasks_.first), bound(tasks_.second)};
}

void Evaluator::IfStartsBand(const Index& task, const Dim& band_tasks,
                             absl::FunctionRef<void()> prepare) {
  if (band_tasks == 1) return prepare();
  const Value earlier = indexer_.Emit(indexer_.DivMod(task, band_tasks).second);
  emitter_.If(Equal(Min(earlier, indexer_.Emit(task - tasks_.first)), 0),
              prepare);
}

}  // namespace weldnn::codegen
