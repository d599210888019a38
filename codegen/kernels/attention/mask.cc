#include "codegen/kernels/attention/mask.h"

#include <algorithm>
#include <vector>

namespace weldnn::codegen::attention {
namespace {

using prim::Id;
using prim::Opcode;

// The next float is 2⁷⁶ above it, so beside any key that is shown, one that is
// hidden weighs exactly 0 unless the scores are of that size.
constexpr double kHuge = -0x1p100;
// Fewer are not worth the search.
constexpr int64_t kManyKeys = 64;

// Whether the work on the scores may hide keys, and a score of 0 then stands
// for all moderate ones.
bool MayHide(const Heads& heads) {
  const prim::Graph& graph = heads.graph;
  std::vector<bool> follows(graph.size());
  follows[heads.scores.id] = true;
  bool hides = false;
  for (Id id = heads.scores.id + 1; id < heads.softmax; ++id) {
    const prim::Node& node = graph[id];
    const auto count =
        std::ranges::count_if(node.operands, [&](Id x) { return follows[x]; });
    if (count == 0) continue;
    follows[id] = true;
    const bool is_first = follows[node.operands[0]];
    const bool masks = node.Is(Opcode::kAdd) || node.Is(Opcode::kSub) ||
                       (node.Is(Opcode::kSelect) && !is_first);
    const bool scales = node.Is<prim::Reshape>() || node.Is(Opcode::kMul) ||
                        node.Is(Opcode::kTanh) ||
                        (node.Is(Opcode::kDiv) && is_first);
    if (count > 1 || !(masks || scales)) return false;
    hides = hides || masks;
  }
  return hides;
}

// As kBool. A NaN is shown.
Value Shows(const Heads& heads, const Tile& tile, int row, const Index& key) {
  Evaluator& evaluator = heads.evaluator;
  const Id input = heads.graph[heads.softmax].operands[0];
  evaluator.Bind(heads.scores.id,
                 evaluator.emitter().Constant(Scalar::kF32, 0));
  const Value hidden =
      evaluator.Evaluate(input, heads.At(input, tile, row, key)) <= kHuge;
  return Splat(hidden ^ evaluator.emitter().Constant(Scalar::kBool, 1),
               heads.lanes);
}

}  // namespace

Tile SkipHiddenKeys(const Heads& heads, Tile tile) {
  const Dim& keys = heads.keys();
  if (UpperBound(keys) < kManyKeys || !MayHide(heads)) return tile;
  Indexer& indexer = heads.indexer;
  Emitter& emitter = heads.evaluator.emitter();
  const int lanes = heads.lanes;
  const Dim whole = FloorDiv(keys, lanes);
  // The first vector, the last, and for each row the lanes that have seen a
  // key.
  Values found = {indexer.Emit(whole), emitter.Int(0)};
  found.resize(2 + tile.rows, emitter.Constant(Scalar::kI32, 0, lanes));
  const auto visit = [&](const Index& v, const Index& key, Values running) {
    Value any;
    for (int row = 0; row < tile.rows; ++row) {
      const Value shown = Shows(heads, tile, row, key);
      running[2 + row] = Select(shown, -1, running[2 + row]);
      any = row == 0 ? shown : any | shown;
    }
    any = Any(any);
    running[0] = Select(any, Min(running[0], indexer.Emit(v)), running[0]);
    running[1] = Select(any, indexer.Emit(v), running[1]);
    return running;
  };
  found =
      indexer.For(0, whole, found, [&](const Index& v, const Values& running) {
        return visit(v, v * lanes + Index::Lanes(lanes), running);
      });
  // The spare lanes of a last vector stand for the last key.
  if (Mod(keys, lanes) != 0) {
    const Index rest =
        indexer.Min(whole * lanes + Index::Lanes(lanes), keys - 1);
    found = emitter.If(
        indexer.Emit(whole * lanes) < indexer.Emit(keys),
        [&] { return visit(whole, rest, found); }, [&] { return found; });
  }
  Value all_see = Any(NotEqual(found[2], 0));
  for (int row = 1; row < tile.rows; ++row)
    all_see = all_see & Any(NotEqual(found[2 + row], 0));
  const Value end = Min((found[1] + 1) * lanes, indexer.Emit(keys));
  tile.first_vector =
      indexer.Of(Select(all_see, found[0], 0), 0, FloorDiv(keys - 1, lanes));
  tile.end_key = indexer.Of(Select(all_see, end, indexer.Emit(keys)), 1, keys);
  return tile;
}

}  // namespace weldnn::codegen::attention
