#include "passes/operators/merge_sizes.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "base/constraint.h"
#include "base/dim.h"
#include "base/status.h"
#include "graph/sizes.h"

namespace weldnn::passes {
namespace {

using enum Constraint::Relation;

// The value of `symbol` at which `difference` is 0, if that is one formula.
std::optional<Dim> Solve(const Dim& difference, const Symbol& symbol) {
  const Dim rest = Substitute(difference, {{symbol.name, 0}});
  const std::optional<Dim> factor =
      DivideExactly(difference - rest, Dim::Named(symbol.name, symbol.options));
  if (!factor || (LowerBound(*factor) < 1 && UpperBound(*factor) > -1))
    return std::nullopt;
  Symbols within;
  CollectSymbols(*factor, within);
  if (within.contains(symbol.name)) return std::nullopt;
  return DivideExactly(-rest, *factor);
}

struct Solution {
  Symbol symbol;
  Dim value;
};

// Of `a == b + c` it is `a` that goes, since `a - c` is not plainly positive.
// Of two symbols, one that has a hint stays.
std::optional<Solution> BestSolution(const Constraint& equation) {
  const auto cost = [](const Solution& x) {
    return std::tuple(!x.value.is_number(), x.symbol.options.hint != 0);
  };
  const Dim difference = equation.left - equation.right;
  Symbols symbols;
  CollectSymbols(difference, symbols);
  std::optional<Solution> best;
  for (const auto& [name, options] : symbols) {
    const std::optional<Dim> value = Solve(difference, {name, options});
    if (!value || !IsAtLeast(*value, 1)) continue;
    const Solution solution = {{name, options}, *value};
    if (!best || cost(solution) <= cost(*best)) best = solution;
  }
  return best;
}

// The greatest count up to `most` that `holds`, which 0 is taken to do.
int64_t Greatest(int64_t most, absl::FunctionRef<bool(int64_t)> holds) {
  int64_t count = 0;
  int64_t step = 1;
  for (; step <= most - count && holds(count + step); step *= 2) count += step;
  for (step /= 2; step > 0; step /= 2) {
    if (step <= most - count && holds(count + step)) count += step;
  }
  return count;
}

Dim Within(const Symbol& symbol, int64_t min, int64_t max) {
  if (min == max) return min;
  const int64_t hint = symbol.options.hint;
  return Dim::Named(symbol.name,
                    {min, max, hint == 0 ? 0 : std::clamp(hint, min, max)});
}

// `symbol`, without the values at its ends that cannot meet `constraint`.
Dim Narrowed(const Symbol& symbol, const Constraint& constraint) {
  const auto excludes = [&](int64_t low, int64_t high) {
    return Substitute(constraint, {{symbol.name, Within(symbol, low, high)}})
        .IsImpossible();
  };
  int64_t min = symbol.options.min;
  int64_t max = symbol.options.max;
  min += Greatest(max - min,
                  [&](int64_t n) { return excludes(min, min + n - 1); });
  max -= Greatest(max - min,
                  [&](int64_t n) { return excludes(max - n + 1, max); });
  return Within(symbol, min, max);
}

class Merger {
 public:
  explicit Merger(const Graph& graph) : facts_(graph.constraints) {
    for (Constraint& fact : facts_)
      absl::StrAppend(&fact.reason, " (", fact.ToString(), ")");
    for (const auto& [name, options] : SymbolsOf(graph)) {
      values_[name] = Dim::Named(name, options);
      if (options.min == options.max) Replace(name, options.min);
    }
  }

  // What takes the place of each symbol.
  absl::StatusOr<Substitution> Run() && {
    // Narrowing alone might go on for long, a step at a time. Merging ends.
    MergeAll();
    do {
      NarrowAll();
    } while (MergeAll());
    for (const Constraint& fact : facts_) {
      if (fact.IsImpossible())
        return Invalid("no sizes can meet all conditions: ", fact.reason);
    }
    return std::move(values_);
  }

 private:
  void Replace(const std::string& name, const Dim& value) {
    const Substitution one = {{name, value}};
    for (auto& [original, formula] : values_)
      formula = Substitute(formula, one);
    for (Constraint& fact : facts_) fact = Substitute(std::move(fact), one);
  }

  // Whether there was any symbol to merge.
  bool MergeAll() {
    bool merged = false;
    for (size_t i = 0; i < facts_.size(); ++i) {
      if (facts_[i].relation != kEqual) continue;
      const std::optional<Solution> solution = BestSolution(facts_[i]);
      if (!solution) continue;
      const auto& [symbol, value] = *solution;
      Replace(symbol.name, value);
      const auto [min, max, hint] = symbol.options;
      const std::string reason =
          absl::StrCat(facts_[i].reason, ", and ", symbol.name, " is from ",
                       min, " to ", max);
      facts_.push_back({value, kAtLeast, min, facts_[i].kind, reason});
      // This one says nothing that the limit on an extent does not.
      if (max < kMaxDimension)
        facts_.push_back({max, kAtLeast, value, facts_[i].kind, reason});
      merged = true;
    }
    return merged;
  }

  void NarrowAll() {
    for (const Constraint& fact : facts_) {
      Symbols symbols;
      CollectSymbols(Dims{fact.left, fact.right}, symbols);
      for (const auto& [name, options] : symbols) {
        if (fact.IsCertain() || fact.IsImpossible()) break;
        const Dim narrowed = Narrowed({name, options}, fact);
        if (narrowed != Dim::Named(name, options)) Replace(name, narrowed);
      }
    }
  }

  std::vector<Constraint> facts_;  // In the symbols that are left.
  Substitution values_;
};

}  // namespace

absl::StatusOr<Graph> MergeSizes(Graph graph) {
  WELDNN_ASSIGN_OR_RETURN(const Substitution values, Merger(graph).Run());
  if (values.empty()) return graph;
  graph = Substitute(graph, values);
  for (const Value& value : graph.values)
    WELDNN_RETURN_IF_ERROR(value.type.CheckLimits());
  return graph;
}

}  // namespace weldnn::passes
