#include "formats/onnx/empty_results.h"

#include <algorithm>
#include <deque>
#include <iterator>
#include <string>
#include <utility>

#include "graph/graph.h"

namespace weldnn::onnx {
namespace {

// Its hint is no 1, which would broadcast.
Dim StandInForZero() { return Dim::Named("weldnn: empty", {.hint = 2}); }

// Whether it only says that an extent which is 0 is not.
bool AsksForElements(const Constraint& constraint) {
  return constraint.relation == Constraint::Relation::kAtLeast &&
         constraint.left == 0 && constraint.right == 1;
}

}  // namespace

std::optional<std::vector<Binding>> EmptyResults(std::vector<Binding*> inputs,
                                                 ConvertWith convert,
                                                 Assumptions& assumptions) {
  const Dim zero = StandInForZero();
  const Substitution back = {{AsSymbol(zero)->name, 0}};
  GraphBuilder builder;
  Symbols symbols;
  CollectSymbols(zero, symbols);
  std::deque<Binding> copies;
  for (Binding*& input : inputs) {
    if (input == nullptr) continue;
    if (input->sequence) return std::nullopt;
    input = &copies.emplace_back(*input);
    input->operand.reset();
    input->CollectHeldSymbols(symbols);
    CollectSymbols(input->type.shape, symbols);
    if (input->is_empty()) input->known.reset();
    if (input->known || input->sizes) continue;
    std::ranges::replace(input->type.shape, Dim(0), zero);
    input->operand = builder.Expand(builder.Constant(input->type.data_type, 0),
                                    input->type.shape);
  }

  DeclareSizes(builder, symbols);
  Assumptions aside;
  Outputs outputs = convert(inputs, builder, aside);
  if (!outputs.ok()) return std::nullopt;
  for (Binding& output : *outputs) {
    absl::StatusOr<Binding> empty = Binding::Empty(
        {output.type.data_type, Substitute(output.type.shape, back)});
    if (!empty.ok()) return std::nullopt;
    empty->declared = output.declared;
    empty->is_bool = output.is_bool;
    output = *std::move(empty);
  }

  std::vector<Constraint> constraints = aside.constraints();
  std::ranges::move(DemandsOf(builder), std::back_inserter(constraints));
  for (Constraint& constraint : constraints)
    constraint = Substitute(constraint, back);
  std::erase_if(constraints, AsksForElements);
  if (!std::ranges::all_of(constraints, &Constraint::HoldsAtHints))
    return std::nullopt;
  for (const Constraint& constraint : constraints)
    assumptions.Adopt(constraint);
  return *std::move(outputs);
}

void DeclareSizes(GraphBuilder& builder, const Symbols& symbols) {
  for (const auto& [name, options] : symbols)
    builder.Input("weldnn: size " + name, DataType::kUint8,
                  {Dim::Named(name, options)});
}

std::vector<Constraint> DemandsOf(GraphBuilder& builder) {
  builder.TakeError().IgnoreError();
  absl::StatusOr<Graph> graph =
      builder.Build({{"none", builder.Constant(DataType::kInt64, 0)}});
  return graph.ok() ? std::move(graph->constraints) : std::vector<Constraint>();
}

}  // namespace weldnn::onnx
