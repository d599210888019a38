#include "runtime/wasm/plan_json.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "runtime/formula_table.h"

namespace weldnn::wasm {
namespace {

using Json = nlohmann::json;

template <typename Range, typename Spell>
Json List(const Range& items, Spell spell) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(spell(item));
  return list;
}

Json Numbers(const Shape& shape) {
  return List(shape, [](int64_t extent) { return extent; });
}

// A program's table of formulas, less the numbers that a figure can be itself.
class Figures {
 public:
  explicit Figures(const FormulaTable& table) {
    int64_t count = 0;
    for (Formula i = 0; i < table.size(); ++i) {
      const FormulaTable::Row* row = table.RowOf(i);
      const bool is_number =
          row != nullptr && row->kind == FormulaTable::kNumber;
      figures_.push_back(is_number && row->number >= 0 ? row->number
                                                       : ~count++);
      if (row == nullptr || figures_.back() >= 0) continue;
      rows.push_back(is_number
                         ? Json{row->kind, row->number, 0}
                         : Json{row->kind, figures_[row->a], figures_[row->b]});
    }
  }

  int64_t operator()(Formula formula) const { return figures_[formula]; }
  Json Of(const Formulas& formulas) const {
    return List(formulas, [&](Formula x) { return figures_[x]; });
  }

  Json rows = Json::array();

 private:
  std::vector<int64_t> figures_;
};

// The formulas of a program whose figures are all numbers.
OpenSizes AsFormulas(const Program& program) {
  OpenSizes open;
  FormulaWriter formulas(open.formulas);
  for (const Port& port : program.inputs)
    open.inputs.push_back(formulas.AddAll(port.type.shape));
  for (const Port& port : program.outputs)
    open.outputs.push_back(formulas.AddAll(port.type.shape));
  for (const weldnn::Step& step : program.steps) {
    OpenSizes::Step& figures = open.steps.emplace_back(
        formulas.Add(step.tasks), formulas.Add(step.parallel ? 1 : 0));
    for (const Argument& argument : step.arguments) {
      figures.offsets.push_back(formulas.Add(argument.offset));
      figures.strides.push_back(formulas.Add(argument.stride));
    }
  }
  for (const Repeat& repeat : program.repeats)
    open.turns.push_back(formulas.Add(repeat.count));
  open.arena_bytes = formulas.Add(program.arena_bytes);
  open.scratch_bytes = formulas.Add(program.scratch_bytes);
  return open;
}

// A variant's formulas, with those of its checks.
struct AllFormulas {
  explicit AllFormulas(const Variant& variant)
      : open(variant.program.open ? *variant.program.open
                                  : AsFormulas(variant.program)) {
    FormulaWriter formulas(open.formulas);
    for (const IndexCheck& check : variant.checks)
      checks.push_back(formulas.AddAll(check.sizes));
  }

  OpenSizes open;
  std::vector<Formulas> checks;
};

class VariantSpeller {
 public:
  VariantSpeller(const Variant& variant, const Layout& layout)
      : variant_(variant),
        program_(variant.program),
        layout_(layout),
        sizes_(variant),
        open_(sizes_.open),
        figures_(open_.formulas) {}

  Json Spell() const {
    Json json = {
        {"symbols", List(open_.formulas.symbols,
                         [](const Symbol& symbol) {
                           const auto& [min, max, hint] = symbol.options;
                           return Json{{"name", symbol.name},
                                       {"min", min},
                                       {"max", max},
                                       {"hint", hint}};
                         })},
        {"rows", figures_.rows},
        {"conditions",
         List(open_.conditions, [&](const auto& x) { return Spell(x); })},
        {"tensors", List(open_.tensors,
                         [&](const OpenSizes::Tensor& x) {
                           return Json{BitWidth(x.data_type),
                                       figures_.Of(x.shape)};
                         })},
        {"inputs", Spell(program_.inputs, open_.inputs)},
        {"outputs", Spell(program_.outputs, open_.outputs)},
        {"growths",
         List(variant_.growths,
              [](const Growth& x) { return Json{x.input, x.output}; })},
        {"checks", SpellChecks()},
        {"repeats", SpellRepeats()},
        {"arenaBytes", figures_(open_.arena_bytes)},
        {"scratchBytes", figures_(open_.scratch_bytes)},
        {"isShortcut", variant_.is_shortcut}};
    if (variant_.growths.empty()) return json;
    // The loader has no need of the ports that only carry sizes.
    Json& inputs = json["inputs"];
    json["room"] = ~inputs.back()["shape"][1].get<int64_t>();
    inputs.erase(inputs.size() - 1);
    for (const Growth& growth : variant_.growths) {
      Json& shape = inputs[growth.input]["shape"];
      shape.erase(shape.size() - 1);
    }
    return json;
  }

 private:
  Json Spell(const OpenSizes::Condition& condition) const {
    const auto& [left, relation, right, kind, reason] = condition;
    const Constraint constraint = {open_.formulas.ToDim(left), relation,
                                   open_.formulas.ToDim(right)};
    return {{"left", figures_(left)},
            {"right", figures_(right)},
            {"isEqual", relation == Constraint::Relation::kEqual},
            {"isGuard", kind == Constraint::Kind::kGuard},
            {"text", absl::StrCat(constraint.ToString(),
                                  reason.empty() ? "" : ": ", reason)}};
  }

  Json Spell(const std::vector<Port>& ports,
             const std::vector<Formulas>& shapes) const {
    Json list = Json::array();
    for (size_t i = 0; i < ports.size(); ++i) {
      list.push_back({{"name", ports[i].name},
                      {"dataType", absl::StrCat(ports[i].type.data_type)},
                      {"shape", figures_.Of(shapes[i])}});
    }
    return list;
  }

  Json SpellChecks() const {
    Json list = Json::array();
    for (const auto& [place, sizes, is_guess] : variant_.checks) {
      // A guess is never reported.
      list.push_back({{"place", is_guess ? Json() : Json(place)},
                      {"sizes", figures_.Of(sizes_.checks[list.size()])}});
    }
    return list;
  }

  // As a Step of plan.mjs has it.
  int64_t BaseOf(const Argument& argument) const {
    const int64_t inputs =
        std::ssize(program_.inputs) - (variant_.growths.empty() ? 0 : 1);
    switch (argument.space) {
      case Argument::Space::kConstant:
        return layout_.AddressOf(program_.constants[argument.index]);
      case Argument::Space::kSymbols:
        return layout_.symbols;
      case Argument::Space::kInput:
        return ~(1 + argument.index);
      case Argument::Space::kOutput:
        return ~(1 + inputs + argument.index);
      case Argument::Space::kWorkspace:
        break;
    }
    return ~0;
  }

  Json SpellStep(size_t index, bool is_repeated) const {
    const weldnn::Step& step = program_.steps[index];
    const OpenSizes::Step& figures = open_.steps[index];
    Json places = Json::array();
    for (size_t i = 0; i < step.arguments.size(); ++i) {
      places.push_back(BaseOf(step.arguments[i]));
      places.push_back(figures_(figures.offsets[i]));
    }
    Json json = {step.entry, figures_(figures.tasks),
                 figures_(figures.parallel), std::move(places)};
    if (is_repeated) json.push_back(figures_.Of(figures.strides));
    return json;
  }

  // The steps between a program's repeats are repeats of one turn.
  Json SpellRepeats() const {
    Json repeats = Json::array();
    size_t next = 0;
    const auto add = [&](size_t end, int64_t count) {
      Json steps = Json::array();
      for (; next < end; ++next) {
        if (figures_(open_.steps[next].tasks) != 0)
          steps.push_back(SpellStep(next, count != 1));
      }
      repeats.push_back({{"count", count}, {"steps", std::move(steps)}});
    };
    for (size_t i = 0; i < program_.repeats.size(); ++i) {
      add(program_.repeats[i].begin, 1);
      add(program_.repeats[i].end, figures_(open_.turns[i]));
    }
    add(program_.steps.size(), 1);
    return repeats;
  }

  const Variant& variant_;
  const Program& program_;
  const Layout& layout_;
  const AllFormulas sizes_;
  const OpenSizes& open_;
  const Figures figures_;
};

Json Spell(const TensorType& type) {
  return {{"dataType", absl::StrCat(type.data_type)},
          {"shape", Numbers(type.shape)}};
}

Json Spell(const Plan::Port& port) {
  const auto spell = [](const Dim& extent) {
    return extent.is_number() ? Json(extent.number())
                              : Json(absl::StrCat(extent));
  };
  return {{"name", port.name},
          {"dataType", absl::StrCat(port.data_type)},
          {"shape", port.shape ? List(*port.shape, spell) : Json()},
          {"isBool", port.is_bool}};
}

Json Spell(const Block& block);

Json Spell(const Stage& stage) { return {{"variants", stage.variants}}; }

Json Spell(const Branch& branch) {
  return {
      {"branches", Json::array({Spell(branch.then), Spell(branch.otherwise)})}};
}

Json Spell(const Loop& loop) {
  const auto spell = [](const Loop::Stack& stack) {
    return Json{{"axis", stack.axis},
                {"isReversed", stack.is_reversed},
                {"empty", Spell(stack.empty)}};
  };
  return {{"body", Spell(loop.body)}, {"stacks", List(loop.stacks, spell)}};
}

Json Spell(const Block& block) {
  const auto spell = [](const Step& step) {
    Json json = std::visit([](const auto& x) { return Spell(x); }, step.action);
    json.update({{"place", step.place},
                 {"inputs", step.inputs},
                 {"outputs", step.outputs},
                 {"spent", step.spent}});
    return json;
  };
  return {{"inputs", block.inputs},
          {"steps", List(block.steps, spell)},
          {"outputs", block.outputs},
          {"error", block.error}};
}

}  // namespace

Json ToJson(const Plan& plan, const Layout& layout) {
  const auto port = [](const Plan::Port& x) { return Spell(x); };
  const auto constant = [&](const Plan::Constant& x) {
    Json json = Spell(x.tensor.type);
    json.update(
        {{"slot", x.slot}, {"address", layout.AddressOf(x.tensor.data)}});
    return json;
  };
  const auto variant = [&](const Variant& x) {
    return VariantSpeller(x, layout).Spell();
  };
  return {{"inputs", List(plan.inputs, port)},
          {"outputs", List(plan.outputs, port)},
          {"main", Spell(plan.main)},
          {"constants", List(plan.constants, constant)},
          {"variants", List(plan.variants, variant)},
          {"isFixed", plan.is_fixed()},
          {"layout",
           {{"table", layout.table},
            {"symbols", layout.symbols},
            {"weights", layout.weights},
            {"heap", layout.heap},
            {"stackBytes", Layout::kStackBytes},
            {"runBytes", layout.run_bytes},
            {"threadBytes", layout.thread_bytes}}}};
}

}  // namespace weldnn::wasm
