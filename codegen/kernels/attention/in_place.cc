#include "codegen/kernels/attention/in_place.h"

#include <algorithm>
#include <vector>

#include "base/arithmetic.h"
#include "codegen/evaluation/elementwise.h"
#include "codegen/evaluation/probe.h"

namespace weldnn::codegen::attention {
namespace {

// A core reads several runs of memory at once about a third faster than one, so
// the keys are taken from so many runs in turn.
constexpr int kStreams = 4;

// The keys or the values, as a row for each key.
class Rows {
 public:
  Rows(const Heads& heads, const Product& product)
      : heads_(heads),
        id_(product.matrix),
        is_keys_(product.id == heads.scores.id),
        size_((is_keys_ ? product.work.depth : product.work.columns).number()) {
  }

  int64_t size() const { return size_; }

  Value Load(const Index& head, const Index& key, const Index& along) const {
    return heads_.evaluator.Evaluate(id_, At(head, key, along));
  }

  bool AreVectors() const {
    if (size_ % heads_.lanes != 0) return false;
    Indexer& indexer = heads_.indexer;
    const Index along = indexer.Unknown(size_ / heads_.lanes) * heads_.lanes +
                        Index::Lanes(heads_.lanes);
    return std::ranges::all_of(
        Accesses(indexer.Unknown(heads_.scores.work.batches),
                 indexer.Unknown(heads_.keys()), along),
        [](const Access& x) { return Memory::CostOf(x.offset, false) == 1; });
  }

  // Asks for `count` floats from `offset` after the start of `key`, where the
  // rows follow each other.
  void Prefetch(const Index& head, const Index& key, const Index& offset,
                int64_t count) const {
    const std::vector<Access> here = Accesses(head, key, 0);
    const std::vector<Access> first = Accesses(head, 0, 0);
    for (size_t i = 0; here.size() == first.size() && i < here.size(); ++i) {
      if (here[i].kind != Access::Kind::kLoad ||
          here[i].offset != first[i].offset + key * size_)
        continue;
      for (int64_t line = 0; line < count; line += kLine)
        here[i].memory->Prefetch(here[i].offset + offset + line);
    }
  }

 private:
  Position At(const Index& head, const Index& key, const Index& along) const {
    return heads_.indexer.InMatrix(
        head, heads_.graph[id_].shape(),
        is_keys_ ? Position{along, key} : Position{key, along});
  }

  std::vector<Access> Accesses(const Index& head, const Index& key,
                               const Index& along) const {
    std::vector<Access> accesses;
    Probe(heads_.evaluator, id_, At(head, key, along), accesses);
    return accesses;
  }

  const Heads& heads_;
  const prim::Id id_;
  const bool is_keys_;
  const int64_t size_;
};

}  // namespace

int RowsInPlace(const Heads& heads) {
  if (!Rows(heads, heads.scores).AreVectors() ||
      !Rows(heads, heads.attention).AreVectors())
    return 0;
  int rows = prim::Attention::kFewQueries;
  while (CommonFactor(heads.lines()) % rows != 0) --rows;
  return rows;
}

// The lanes run along a key, and those of a vector's worth of keys are then
// summed together.
void ScoreInPlace(Heads& heads, const Tile& tile) {
  const int lanes = heads.lanes;
  Indexer& indexer = heads.indexer;
  const Rows keys(heads, heads.scores);
  heads.StageMatrix(heads.graph[heads.scores.id].operands[0], tile.head,
                    {tile.first_row, 0}, {tile.rows, keys.size()},
                    heads.queries);
  const int64_t steps = keys.size() / lanes;
  // Each step of each row asks for its share of the next vector's worth.
  const int64_t share =
      RoundUp(CeilDiv(int64_t{lanes} * lanes, tile.rows), kLine);
  const auto score = [&](const Index& v) {
    indexer.For(0, tile.rows, [&](const Index& row) {
      const auto add = [&](const Index& step, Values sums) {
        keys.Prefetch(tile.head, v * lanes,
                      (row * steps + step) * share + lanes * keys.size(),
                      share);
        const Index k = step * lanes + Index::Lanes(lanes);
        const Value query = heads.queries.Load({row, k});
        for (int i = 0; i < lanes; ++i) {
          const Index key = indexer.Min(v * lanes + i, heads.keys() - 1);
          sums[i] = Fma(query, keys.Load(tile.head, key, k), sums[i]);
        }
        return sums;
      };
      const Values zeros(
          lanes, heads.evaluator.emitter().Constant(Scalar::kF32, 0, lanes));
      heads.weights.Store({row, v * lanes + Index::Lanes(lanes)},
                          SumEach(indexer.For(0, steps, zeros, add)));
    });
  };
  // The last run may be short, and repeats its end.
  const Index end = heads.EndVector(tile);
  const Dim most = CeilDiv(heads.keys(), lanes);
  const Index run = indexer.Div(
      (end - tile.first_vector).Within(0, most) + (kStreams - 1), kStreams);
  indexer.For(0, run, [&](const Index& i) {
    indexer.For(0, kStreams, [&](const Index& stream) {
      const Value v = indexer.Emit(tile.first_vector + i) +
                      indexer.Emit(stream) * indexer.Emit(run);
      score(indexer.Of(Min(v, indexer.Emit(end - 1)), 0, most - 1));
    });
  });
}

void WeighInPlace(Heads& heads, const Tile& tile, Heads::Finisher finish) {
  const int lanes = heads.lanes;
  const Rows values(heads, heads.attention);
  const int64_t all = values.size() / lanes;
  constexpr int kMostVectors = 8;
  int64_t vectors = std::min(
      kMostVectors,
      (heads.evaluator.emitter().target().vector_registers - 1) / tile.rows);
  while (all % vectors != 0) --vectors;
  const RegisterTile registers{
      tile.rows, Index::Vectors(vectors * lanes, lanes), kStreams};
  Indexer& indexer = heads.indexer;
  const Index first_key = tile.first_vector * lanes;
  const Index run =
      indexer.Div((tile.end_key - first_key).Within(0, heads.keys()), kStreams);
  indexer.For(0, all / vectors, [&](const Index& part) {
    const Index first = part * (vectors * lanes);
    // Takes the key `from`, and those as far into the next runs.
    const auto add = [&](const Index& from, int streams, const Values& sums) {
      const auto key = [&](const Index& k) {
        return (from + run * k.AsConstant().value())
            .Within(0, heads.keys() - 1);
      };
      constexpr int kKeysAhead = 4;
      for (int k = 0; k < streams; ++k)
        values.Prefetch(tile.head, key(k), kKeysAhead * values.size(),
                        values.size());
      return registers.Accumulate(
          indexer, sums, streams,
          {[&](int row, const Index& k) {
             return heads.weights.Load({row, key(k)});
           },
           [&](const Index& k, const Index& column) {
             return values.Load(tile.head, key(k), first + column);
           },
           [](const Index& /*k*/, int64_t /*count*/) {}});
    };
    Values sums = indexer.For(first_key, first_key + run,
                              registers.Zeros(heads.evaluator.emitter()),
                              [&](const Index& key, const Values& running) {
                                return add(key, kStreams, running);
                              });
    sums = indexer.For(first_key + run * kStreams, tile.end_key, sums,
                       [&](const Index& key, const Values& running) {
                         return add(key, 1, running);
                       });
    heads.Finish(registers, first, sums, finish);
  });
}

}  // namespace weldnn::codegen::attention
