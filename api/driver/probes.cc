#include "api/driver/probes.h"

#include <algorithm>
#include <set>
#include <string>
#include <utility>

#include "api/driver/likely_sizes.h"

namespace weldnn {
namespace {

// Combinations grow as a power of this.
constexpr size_t kMaxCombinedSymbols = 4;

// Some symbols, each with a size other than its hint.
using Changes = std::vector<Sizes>;

template <typename SizesFor>
void ChangeEach(const Sizes& hints, SizesFor sizes_for, Changes& changes) {
  for (const auto& [name, hint] : hints) {
    for (const int64_t size : sizes_for(hint))
      changes.push_back({{name, size}});
  }
}

template <typename SizesFor>
void ChangeSeveral(const Sizes& hints, SizesFor sizes_for, Changes& changes) {
  Changes all = {{}};
  for (const auto& [name, hint] : hints) {
    // With too many for that, they change only all together.
    Changes grown = hints.size() <= kMaxCombinedSymbols ? all : Changes();
    for (const Sizes& change : all) {
      for (const int64_t size : sizes_for(hint)) {
        grown.emplace_back(change)[name] = size;
        if (hints.size() > kMaxCombinedSymbols) break;
      }
    }
    all = std::move(grown);
  }
  std::ranges::stable_sort(all, {}, &Sizes::size);
  changes.insert(changes.end(), all.begin(), all.end());
}

Changes ChangesFor(const Sizes& hints, bool is_small) {
  Changes changes;
  const auto zero = [](int64_t /*hint*/) { return Shape{0}; };
  ChangeEach(hints, zero, changes);
  ChangeEach(
      hints,
      [](int64_t hint) {
        return Shape{2 * hint, 3 * hint, 1, hint / 2, hint + 1};
      },
      changes);
  ChangeSeveral(hints, zero, changes);
  if (!is_small) return changes;
  ChangeEach(
      hints,
      [](int64_t hint) {
        return Shape{2, 3, 4, 5, 8, hint - 1, 16 * hint + 1};
      },
      changes);
  ChangeSeveral(
      hints, [](int64_t hint) { return Shape{1, 0, 2 * hint}; }, changes);
  return changes;
}

// One axis at a time leaves the others of its name. In a large model, that is
// tried only where they are in its own input.
void SetAxesApart(const PortTypes& inputs, bool is_small,
                  std::vector<Shapes>& probes) {
  const Shapes at_hints = ShapesAt(inputs);
  Dims all;
  for (const auto& [name, type] : inputs)
    all.insert(all.end(), type.shape.begin(), type.shape.end());
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Dims& shape = inputs[i].second.shape;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis].is_number() ||
          std::ranges::count(is_small ? all : shape, shape[axis]) < 2)
        continue;
      const int64_t hint = at_hints[i][axis];
      for (const int64_t size : {2 * hint, int64_t{1}, int64_t{0}})
        probes.emplace_back(at_hints)[i][axis] = size;
      // And the reverse, in which it alone broadcasts.
      for (const int64_t size : {2 * hint, int64_t{0}}) {
        const Sizes others = {{AsSymbol(shape[axis])->name, size}};
        probes.emplace_back(ShapesAt(inputs, others))[i][axis] = 1;
      }
    }
  }
}

// The symbols in the height and width of convs that have both open.
Symbols SidesOfPictures(const Graph& graph) {
  Symbols sides;
  for (const Node& node : graph.nodes) {
    if (node.op != Op::kConv2d) continue;
    const std::string& layout = node.attributes.String("inputLayout");
    const Dims& shape = graph.values[node.operands[0]].type.shape;
    const Dims picture = {shape[layout.find('h')], shape[layout.find('w')]};
    if (std::ranges::none_of(picture, &Dim::is_number))
      CollectSymbols(picture, sides);
  }
  return sides;
}

// A pyramid takes a picture of one line only by accident, as its levels then
// broadcast.
void DropLinesOfPixels(const ModelGraph& model, std::vector<Shapes>& probes) {
  const Symbols sides = SidesOfPictures(model.graph);
  const PortTypes& inputs = model.ports.inputs;
  for (size_t i = 0; i < inputs.size(); ++i) {
    for (int axis = 0; axis < inputs[i].second.rank(); ++axis) {
      const Symbol* symbol = AsSymbol(inputs[i].second.shape[axis]);
      if (symbol == nullptr || !sides.contains(symbol->name)) continue;
      std::erase_if(probes, [&](const Shapes& x) { return x[i][axis] <= 1; });
    }
  }
}

}  // namespace

std::vector<Shapes> Probes(const ModelGraph& first,
                           const std::vector<Constraint>& constraints,
                           bool is_onnx, bool is_small) {
  const PortTypes& inputs = first.ports.inputs;
  const Symbols symbols = SymbolsOf(inputs);
  const Sizes hints = HintsOf(inputs);
  const auto is_allowed = [&](const auto& entry) {
    const auto& [name, size] = entry;
    return (size == 0 && is_onnx) ||
           (size >= symbols.at(name).min && size <= symbols.at(name).max);
  };
  std::vector<Shapes> probes;
  std::set<Sizes> seen = {hints};
  for (const Sizes& change : ChangesFor(hints, is_small)) {
    Sizes alone = hints;
    Symbols changed;
    for (const auto& [name, size] : change) {
      alone[name] = size;
      changed.try_emplace(name);
    }
    // The other sizes may have to follow, as a mask does a cache.
    for (const Sizes& sizes :
         {Reconciled(alone, constraints, changed), alone}) {
      if (std::ranges::all_of(sizes, is_allowed) && seen.insert(sizes).second)
        probes.push_back(ShapesAt(inputs, sizes));
    }
  }
  if (is_onnx) SetAxesApart(inputs, is_small, probes);
  if (!is_small) DropLinesOfPixels(first, probes);
  return probes;
}

}  // namespace weldnn
