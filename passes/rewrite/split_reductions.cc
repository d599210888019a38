#include "passes/rewrite/split_reductions.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "base/arithmetic.h"
#include "base/dim.h"
#include "graph/prim/views.h"
#include "passes/common/hints.h"
#include "passes/common/rewrite.h"

namespace weldnn::passes {
namespace {

using prim::Id;
using prim::Opcode;

// A row longer than this is far beyond a core's cache, and is worth sharing.
constexpr int64_t kLongRow = 1 << 18;
// So many rows keep the threads busy, and are cut only for accuracy.
constexpr int64_t kManyRows = 16;
// The lines of a strip of columns stay in cache up to about this height.
constexpr int64_t kLongColumn = 1 << 10;

// The largest divisor of `n` that is at most `limit`.
int64_t DivisorUpTo(int64_t n, int64_t limit) {
  int64_t divisor = std::min(n, limit);
  while (n % divisor != 0) --divisor;
  return divisor;
}

// The first run of neighbouring axes that a reduction leaves with extent 1.
struct Run {
  int first;
  int end;
};

// Where the `run` of `shape` parts into chunks of about `length` elements as it
// is, if it does.
std::optional<int> FindSeam(const Dims& shape, Run run, int64_t length) {
  constexpr int64_t kMaxFactor = 8;
  Dim inner = 1;
  for (int seam = run.end; seam > run.first; inner *= shape[--seam]) {
    if (HintedCount(inner) >= CeilDiv(length, kMaxFactor) &&
        HintedCount(inner) / kMaxFactor <= length)
      return seam;
  }
  return std::nullopt;
}

Id CutAtSeam(prim::Builder& b, const prim::Node& node, int seam) {
  const auto& [combine, axes] = *node.As<prim::Reduce>();
  const auto inner = std::ranges::lower_bound(axes, seam);
  return b.Reduce(combine,
                  b.Reduce(combine, node.operands[0], {inner, axes.end()}),
                  {axes.begin(), inner});
}

// The run becomes [chunks, length], filled up with the identity.
Id CutIntoChunks(prim::Builder& b, const prim::Node& node, Run run,
                 int64_t length) {
  const auto& [combine, axes] = *node.As<prim::Reduce>();
  const auto [first, end] = run;
  Id x = node.operands[0];
  Dims shape = b.shape(x);
  const Dim extent = Product(Dims(shape.begin() + first, shape.begin() + end));
  const Dim chunks = CeilDiv(extent, length);
  shape.erase(shape.begin() + first + 1, shape.begin() + end);
  if (chunks * length != extent) {
    shape[first] = extent;
    x = b.FillUp(b.Reshape(x, shape), first, length,
                 IdentityOf(combine, node.type.data_type));
  }
  shape[first] = length;
  shape.insert(shape.begin() + first, chunks);
  std::vector<int> within = {first + 1};
  for (int axis : axes) {
    if (axis >= end) within.push_back(axis - end + first + 2);
  }
  const Id partial = b.Reduce(combine, b.Reshape(x, shape), within);
  return b.Reshape(b.Reduce(combine, partial, {first}), node.shape());
}

bool IsRange(const prim::Graph& graph, const prim::Node& node) {
  constexpr int64_t kLeastRow = 128;
  constexpr int64_t kLeastElements = 1 << 14;
  const auto* reduce = node.As<prim::Reduce>();
  if (reduce == nullptr ||
      (reduce->combine != Opcode::kMin && reduce->combine != Opcode::kMax))
    return false;
  const ValueType& whole = graph[node.operands[0]].type;
  return node.type.element_count() == 1 && reduce->axes.size() > 1 &&
         IsAtLeast(whole.shape.back(), kLeastRow) &&
         AmpleCount(whole.element_count()) >= kLeastElements;
}

// Sweeping a strip of columns reads as many runs of memory as they are tall,
// and a core follows only a few.
std::optional<Id> CutWideRows(prim::Builder& b, const prim::Node& node) {
  constexpr int64_t kRuns = 16;
  constexpr int64_t kWideRow = 512;
  constexpr int64_t kBeyondCache = 1 << 18;
  const auto& [combine, axes] = *node.As<prim::Reduce>();
  const Dims& shape = b.shape(node.operands[0]);
  const int axis = axes[0];
  if (axes.size() > 1 || HintedCount(StridesOf(shape)[axis]) < kWideRow ||
      HintedCount(shape[axis]) < 4 * kRuns ||
      HintedCount(Product(shape)) < kBeyondCache)
    return std::nullopt;
  const int64_t exact =
      shape[axis].is_number() ? DivisorUpTo(shape[axis].number(), kRuns) : 0;
  return CutIntoChunks(b, node, {axis, axis + 1},
                       exact >= kRuns / 2 ? exact : kRuns);
}

std::optional<Id> Split(prim::Builder& b, const prim::Node& node) {
  const std::vector<int>& axes = node.As<prim::Reduce>()->axes;
  const Dims& shape = b.shape(node.operands[0]);
  Dim reduced = 1;
  for (int axis : axes) reduced *= shape[axis];
  const int64_t length = HintedCount(reduced);
  const bool along_rows = axes.back() == prim::InnermostAxis(shape);
  const int64_t long_row =
      Hint(node.type.element_count()) < kManyRows ? kLongRow : 8 * kLongRow;
  if (length <= (along_rows ? long_row : kLongColumn)) return std::nullopt;

  Run run = {axes[0], axes[0]};
  Dim extent = 1;
  while (run.end < std::ssize(shape) && node.shape()[run.end] == 1)
    extent *= shape[run.end++];
  const int64_t hinted = HintedCount(extent);
  const int64_t most =
      along_rows ? length / (kLongRow / 16) : std::llround(std::sqrt(length));
  const int64_t chunks =
      extent.is_number() ? DivisorUpTo(hinted, most) : std::min(hinted, most);
  if (chunks == 1) return std::nullopt;
  if (extent.is_number()) return CutIntoChunks(b, node, run, hinted / chunks);
  if (const std::optional<int> seam = FindSeam(shape, run, hinted / chunks))
    return CutAtSeam(b, node, *seam);
  // A power of two is whole vectors.
  return CutIntoChunks(b, node, run, std::bit_floor<uint64_t>(hinted / chunks));
}

}  // namespace

prim::Graph SplitReductions(const prim::Graph& graph) {
  const std::vector<int> uses = CountUses(graph);
  std::map<Id, std::map<Opcode, Id>> rows;  // By operand.
  return Rewrite(graph,
                 [&](prim::Builder& b, const prim::Node& node,
                     Id id) -> std::optional<Id> {
                   if (!node.Is<prim::Reduce>()) return std::nullopt;
                   if (!IsRange(graph, graph[id])) {
                     // With other readers, it may be one stage of several in a
                     // kernel.
                     const std::optional<Id> cut =
                         uses[graph[id].operands[0]] == 1 ? CutWideRows(b, node)
                                                          : std::nullopt;
                     return cut ? cut : Split(b, node);
                   }
                   // Both at once, since only neighbours share a kernel.
                   const Id x = node.operands[0];
                   for (const Opcode end : {Opcode::kMin, Opcode::kMax}) {
                     if (!rows[x].contains(end))
                       rows[x][end] = b.Reduce(end, x, {b.rank(x) - 1});
                   }
                   const auto& [combine, axes] = *node.As<prim::Reduce>();
                   return b.Reduce(combine, rows[x][combine], axes);
                 });
}

}  // namespace weldnn::passes
