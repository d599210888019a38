#include "api/driver/likely_sizes.h"

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "api/driver/input_sizes.h"
#include "base/status.h"

namespace weldnn {
namespace {

constexpr int64_t kPicture = 224;  // A multiple of 32, as pyramids need.
constexpr int64_t kColours = 3;
constexpr int64_t kLength = 128;
// Each costs an import.
constexpr size_t kMaxGuesses = 48;

int64_t Guess(const std::string& symbol, const Dims& shape, size_t axis) {
  const std::string name = absl::AsciiStrToLower(symbol);
  if (absl::StrContains(name, "batch")) return 1;
  if (absl::StrContains(name, "seq") || absl::StrContains(name, "len"))
    return kLength;
  if (axis == 0) return shape.size() > 1 ? 1 : kLength;
  const auto open = std::count_if(shape.begin() + 1, shape.end(),
                                  [](const Dim& x) { return !x.is_number(); });
  if (shape.size() != 4 || open < 2) return kLength;
  return open == 3 && axis == 1 ? kColours : kPicture;
}

// For the symbols that have no hint, by the first axis of each.
Sizes FirstGuess(const PortTypes& inputs) {
  Sizes sizes;
  for (const auto& [name, type] : inputs) {
    for (size_t axis = 0; axis < type.shape.size(); ++axis) {
      const Symbol* symbol = AsSymbol(type.shape[axis]);
      if (symbol != nullptr && symbol->options.hint == 0)
        sizes.emplace(symbol->name, Guess(symbol->name, type.shape, axis));
    }
  }
  return sizes;
}

// The likeliest first.
std::vector<Sizes> Guesses(const Sizes& first) {
  std::vector<Sizes> guesses = {first};
  // One size may be the sum of two others, as the length of a decoder's mask.
  for (const auto& [name, size] : first)
    guesses.emplace_back(first)[name] = 2 * size;
  // Those that are 1 stay so at first.
  for (const int64_t least : {2, 1}) {
    for (const int64_t common : {256, 384, 512, 640, 1024, 64, 32, 16, 8, 1}) {
      for (auto& [name, size] : guesses.emplace_back(first)) {
        if (size >= least && size != kColours) size = common;
      }
    }
  }
  for (const int64_t small : {1, 2, 3, 4}) {
    for (const auto& [name, size] : first)
      guesses.emplace_back(first)[name] = small;
  }
  guesses.resize(std::min(guesses.size(), kMaxGuesses));
  return guesses;
}

// A size that may be anything up to a sum of others is likeliest that sum, as
// when a decoder's mask covers its cache and its new tokens.
Sizes WithFullSums(Sizes sizes, const std::vector<Constraint>& constraints,
                   const Symbols& stated) {
  for (const auto& [sum, relation, size, kind, reason] : constraints) {
    if (kind != Constraint::Kind::kDemand || AsSymbol(size) == nullptr ||
        sum.is_number() || AsSymbol(sum) != nullptr ||
        OperationOf(sum).kind != Operation::Kind::kAdd)
      continue;
    const int64_t slack = Evaluate(sum - size, sizes).value_or(0);
    const auto change = [&](const Dim& dim, int64_t amount) {
      const Symbol* symbol = AsSymbol(dim);
      if (symbol == nullptr || stated.contains(symbol->name) ||
          !sizes.contains(symbol->name) || sizes[symbol->name] + amount < 1)
        return false;
      sizes[symbol->name] += amount;
      return true;
    };
    const Operation terms = OperationOf(sum);
    if (!change(size, slack) && !change(terms.a, -slack))
      change(terms.b, -slack);
  }
  return sizes;
}

}  // namespace

absl::StatusOr<ModelGraph> AtLikelySizes(const OpenModel& model) {
  const Symbols symbols = SymbolsOf(model.inputs);
  const Sizes first = FirstGuess(model.inputs);
  if (first.empty()) return model.at(model.inputs);
  Symbols stated = symbols;
  for (const auto& [name, size] : first) stated.erase(name);

  const auto at = [&](const Sizes& sizes) {
    return model.at(Hinted(model.inputs, ShapesAt(model.inputs, sizes)));
  };
  absl::Status refusal;
  std::set<Sizes> tried;
  for (Sizes sizes : Guesses(first)) {
    sizes.merge(HintsOf(model.inputs));
    sizes = Reconciled(std::move(sizes), model.constraints, stated);
    for (auto& [name, size] : sizes)
      size = std::clamp(size, symbols.at(name).min, symbols.at(name).max);
    if (!tried.insert(sizes).second) continue;
    absl::StatusOr<ModelGraph> graph = at(sizes);
    const Sizes full =
        graph.ok() ? WithFullSums(sizes, graph->graph.constraints, stated)
                   : sizes;
    if (full != sizes) return at(full).value_or(*std::move(graph));
    if (!absl::IsInvalidArgument(graph.status())) return graph;
    refusal.Update(graph.status());
  }
  std::vector<std::string> names;
  for (const auto& [name, size] : first) names.push_back(name);
  return Invalid(refusal.message(), "; no size that was tried for ",
                 absl::StrJoin(names, ", "),
                 " would do; give one, as with --hint ", names[0], "=N");
}

PortTypes AtFirstGuess(const PortTypes& inputs) {
  return Hinted(inputs, ShapesAt(inputs, FirstGuess(inputs)));
}

Sizes Reconciled(Sizes sizes, const std::vector<Constraint>& constraints,
                 const Symbols& kept) {
  const auto solve = [&](const Dim& unknown, const Dim& formula) {
    const Symbol* symbol = AsSymbol(unknown);
    const std::optional<int64_t> value = Evaluate(formula, sizes);
    if (symbol == nullptr || kept.contains(symbol->name) ||
        !sizes.contains(symbol->name) || value.value_or(-1) < 0)
      return false;
    sizes[symbol->name] = *value;
    return true;
  };
  for (const Constraint& constraint : constraints) {
    if (constraint.relation == Constraint::Relation::kEqual &&
        !constraint.HoldsAt(sizes) && !solve(constraint.left, constraint.right))
      solve(constraint.right, constraint.left);
  }
  return sizes;
}

}  // namespace weldnn
