#include "codegen/figures.h"

#include <algorithm>
#include <cstdint>
#include <set>

#include "absl/functional/function_ref.h"
#include "base/arithmetic.h"
#include "runtime/sizing.h"

namespace weldnn::codegen {
namespace {

// Of the graph, its kernels and its loops.
void ForEachNode(const prim::FusedGraph& fused,
                 absl::FunctionRef<void(const prim::Node&)> visit) {
  for (const prim::Node& node : fused.graph.nodes) visit(node);
  for (const prim::Region& region : fused.regions) {
    if (region.loop_body) ForEachNode(*region.loop_body, visit);
    for (const prim::Node& node : region.kernel.body.nodes) visit(node);
  }
}

// The sizes that a kernel computes for a node, but for its shape.
Dims AttributeSizes(const prim::Node& node) {
  if (const auto* size = node.As<prim::Size>()) return {size->value};
  if (const auto* view = node.As<prim::View>()) return view->origin;
  if (const auto* pad = node.As<prim::Pad>()) return pad->before;
  return {};
}

// Cuts the open extents down until the type is within the limits.
void Shrink(const FormulaTable& table, const Formulas& shape,
            TensorType& type) {
  std::vector<int64_t*> open;
  for (size_t i = 0; i < shape.size(); ++i) {
    const FormulaTable::Row* row = table.RowOf(shape[i]);
    if (row != nullptr && row->kind == FormulaTable::kNumber) continue;
    type.shape[i] = std::clamp<int64_t>(type.shape[i], 1, kMaxDimension);
    open.push_back(&type.shape[i]);
  }
  const auto is_too_large = [&] {
    Checked bits = BitWidth(type.data_type);
    for (const int64_t extent : type.shape) bits = bits * extent;
    return bits.value().value_or(INT64_MAX) > kMaxTensorBytes * 8;
  };
  while (!open.empty() && is_too_large()) {
    int64_t* largest =
        std::ranges::max(open, {}, [](const int64_t* x) { return *x; });
    if (*largest == 1) return;
    *largest /= 2;
  }
}

}  // namespace

std::vector<Symbol> InOrder(const Symbols& symbols) {
  std::vector<Symbol> ordered;
  for (auto [name, options] : symbols) {
    options.min = std::clamp<int64_t>(options.min, 1, kMaxDimension);
    options.max = std::clamp(options.max, options.min, kMaxDimension);
    options.hint = Hint(Dim::Named(name, options));
    ordered.push_back({name, options});
  }
  return ordered;
}

std::vector<Symbol> SymbolsOf(const prim::FusedGraph& fused,
                              const Ports& ports) {
  // The first of a name stays, so the bounds are those of the inputs. Passes
  // narrow them only as far as the constraints do.
  Symbols found;
  for (const auto* side : {&ports.inputs, &ports.outputs}) {
    for (const Ports::Port& port : *side)
      CollectSymbols(port.type.shape, found);
  }
  for (const Constraint& constraint : fused.constraints) {
    CollectSymbols(constraint.left, found);
    CollectSymbols(constraint.right, found);
  }
  prim::CollectSymbols(fused.graph, found);
  return InOrder(found);
}

void AddChecks(const prim::FusedGraph& fused, const Ports& ports,
               FormulaWriter& formulas, Program& program) {
  OpenSizes& open = *program.open;
  std::set<ValueType> checked;
  for (const auto& [name, type, index] : ports.inputs) {
    program.inputs.push_back({name, {type.data_type}});
    open.inputs.push_back(formulas.AddAll(type.shape));
    checked.insert(type);
  }
  for (const auto& [name, type, index] : ports.outputs) {
    program.outputs.push_back({name, {type.data_type}});
    open.outputs.push_back(formulas.AddAll(type.shape));
  }
  for (const auto& [left, relation, right, kind, reason] : fused.constraints) {
    open.conditions.push_back(
        {formulas.Add(left), relation, formulas.Add(right), kind, reason});
  }
  ForEachNode(fused, [&](const prim::Node& node) {
    if (!node.type.is_fixed() && checked.insert(node.type).second)
      open.tensors.push_back(
          {node.type.data_type, formulas.AddAll(node.shape())});
    // A call is refused unless all in the table have a value, and so a kernel
    // never divides by 0.
    for (const Dim& size : AttributeSizes(node)) {
      if (!size.is_number()) formulas.Add(size);
    }
  });
}

bool HasValues(const Program& program) {
  return !program.open ||
         std::ranges::count(program.open->formulas.rows, FormulaTable::kNoValue,
                            &FormulaTable::Row::number) == 0;
}

void StateFigures(Program& program) {
  const OpenSizes& open = *program.open;
  std::vector<int64_t> values = open.formulas.EvaluateAtHints();
  if (open.formulas.symbols.empty() && HasValues(program)) {
    SetFigures(values, program);
    program.open.reset();
    return;
  }

  // Hints need not be sizes that the program serves, but reports must be able
  // to compute with what it states.
  constexpr int64_t kMaxFigure = int64_t{1} << 46;
  for (int64_t& value : values)
    value = std::clamp<int64_t>(value, 0, kMaxFigure);
  SetFigures(values, program);
  for (Repeat& repeat : program.repeats)
    repeat.count = std::clamp<int64_t>(repeat.count, 1, kMaxDimension);
  for (size_t i = 0; i < open.inputs.size(); ++i)
    Shrink(open.formulas, open.inputs[i], program.inputs[i].type);
  for (size_t i = 0; i < open.outputs.size(); ++i)
    Shrink(open.formulas, open.outputs[i], program.outputs[i].type);
  for (size_t i = 0; i < open.steps.size(); ++i)
    Shrink(open.formulas, open.steps[i].result,
           program.steps[i].summary.result);
}

}  // namespace weldnn::codegen
