// Reductions over the same rows, with the work before, between and after them:
// a plain reduce, but also softmax and the normalizations.
//
// A task takes a row through all its stages while the row is in cache. Each
// stage sweeps the row once for all reductions that are ready, and a last sweep
// stores what has the full shape. If the innermost axis is reduced, the lanes
// run along the row. If not, they belong to neighbouring rows.

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include "base/arithmetic.h"
#include "base/dim.h"
#include "codegen/evaluation/elementwise.h"
#include "codegen/evaluation/probe.h"
#include "codegen/evaluation/walk.h"
#include "codegen/kernels/kernels.h"
#include "codegen/kernels/reduce/stages.h"
#include "codegen/kernels/reduce/sweep.h"
#include "codegen/kernels/strips.h"

namespace weldnn::codegen {
namespace reduce {
namespace {

using prim::Id;

// Independent accumulators, enough to hide the latency of combining.
constexpr int kStreams = 4;

// `x` in the first lanes, and `filler` in the others.
Value Widen(Value x, Value filler) {
  std::vector<int64_t> picks(filler.lanes());
  for (int lane = 0; lane < filler.lanes(); ++lane)
    picks[lane] = lane < x.lanes() ? lane : x.lanes() + lane;
  return x.lanes() == filler.lanes() ? x : Shuffle(x, filler, picks);
}

class ReduceEmitter {
 public:
  explicit ReduceEmitter(Evaluator& evaluator)
      : evaluator_(evaluator),
        indexer_(evaluator.indexer()),
        graph_(evaluator.graph()),
        anchor_(graph_[AnchorOf(graph_)]),
        shape_(graph_[anchor_.operands[0]].shape()),
        stages_(FindStages(graph_)) {
    WalkOptions options{.reduced_axes = anchor_.As<prim::Reduce>()->axes};
    for (const Stage& stage : stages_)
      options.roots.insert(options.roots.end(), stage.swept.begin(),
                           stage.swept.end());
    walk_ = PlanWalk(evaluator, shape_, options, [&](const Index& flat) {
      return ProbeAll(options.roots, flat);
    });
    if (along_rows()) ChooseWhatToKeep(evaluator, stages_);
  }

  void Emit() {
    bool streams = false;
    for (size_t i = 0; i < graph_.outputs.size(); ++i) {
      const Id output = graph_.outputs[i];
      if (!along_rows() || IsPerRow(graph_, output) ||
          !IsWorthStreaming(walk_, graph_[output].type))
        continue;
      evaluator_.Output(i).BypassCaches();
      streams = true;
    }
    EmitTasks();
    if (streams) Fence(evaluator_.emitter());
  }

 private:
  void EmitTasks() {
    Dims kept;
    Dims strides;
    int lane_axis = -1;
    for (int axis = 0; axis < std::ssize(walk_.axes); ++axis) {
      if (walk_.axes[axis].reduced) continue;
      if (axis == walk_.lane_axis) lane_axis = static_cast<int>(kept.size());
      kept.push_back(walk_.axes[axis].extent);
      strides.push_back(walk_.axes[axis].stride);
    }
    const int64_t width = int64_t{kStreams} * evaluator_.lanes();
    Dims units = kept;
    if (!along_rows()) units[lane_axis] = CeilDiv(kept[lane_axis], width);

    const auto [begin, end] = evaluator_.Share(Product(units));
    indexer_.For(begin, end, [&](const Index& unit) {
      const Position position = indexer_.Locate(unit, units);
      const auto row_at = [&](const Position& p) {
        return Row{indexer_.Dot(p, StridesOf(kept)), indexer_.Dot(p, strides)};
      };
      if (along_rows()) return EmitRows({row_at(position)});
      CoverStrip(evaluator_, position[lane_axis], kept[lane_axis], width,
                 [&](const Index& first, const std::vector<Index>& columns) {
                   std::vector<Row> rows;
                   for (const Index& column : columns) {
                     Position p = position;
                     p[lane_axis] = first + column;
                     rows.push_back(row_at(p));
                   }
                   EmitRows(rows);
                 });
    });
  }

  bool along_rows() const { return RunsAlongRows(walk_); }
  Position Locate(Id id, const Index& flat) {
    return indexer_.Locate(flat, graph_[id].shape());
  }

  std::vector<Access> ProbeAll(const std::vector<Id>& roots,
                               const Index& flat) {
    std::vector<Access> accesses;
    for (Id root : roots) Probe(evaluator_, root, Locate(root, flat), accesses);
    for (size_t i = 0; i < graph_.outputs.size(); ++i) {
      const Id output = graph_.outputs[i];
      if (!IsPerRow(graph_, output))
        accesses.push_back({Access::Kind::kStore, evaluator_.Output(i).OffsetOf(
                                                      Locate(output, flat))});
    }
    return accesses;
  }

  Memory AllocateRow(DataType type) {
    const Dims row = RowShape(graph_);
    Dims strides = StridesOf(row);
    for (size_t axis = 0; axis < row.size(); ++axis) {
      if (row[axis] == 1) strides[axis] = 0;
    }
    return evaluator_.AllocateScratch(type, row, strides);
  }

  void EmitStage(const Stage& stage, std::vector<Row>& rows) {
    const int64_t row_streams = std::min<int64_t>(
        kStreams, UpperBound(CeilDiv(walk_.axes[walk_.lane_axis].extent,
                                     evaluator_.lanes())));
    const int streams =
        static_cast<int>(along_rows() ? row_streams : std::ssize(rows));
    std::map<Id, Memory> kept;
    for (Id id : stage.kept)
      kept.emplace(id, AllocateRow(graph_[id].type.data_type));

    const auto visit = [&](const Index& flat, int stream, Values& running,
                           std::optional<Value> fresh) {
      const Position position = indexer_.Locate(flat, shape_);
      for (auto& [id, memory] : kept)
        memory.Store(position, evaluator_.Evaluate(id, position));
      for (size_t i = 0; i < stage.reductions.size(); ++i) {
        const Id id = stage.reductions[i];
        const prim::Opcode combine = CombineOf(graph_, id);
        Value& sum = running[i * streams + stream];
        if (flat.lanes() == sum.lanes()) {
          const Value next =
              evaluator_.Combine(combine, sum, stage.swept[i], position);
          sum = fresh ? Select(*fresh, next, sum) : next;
        } else {
          const Value tail = Splat(
              evaluator_.Evaluate(stage.swept[i], position), flat.lanes());
          sum = EmitElementwise(
              combine,
              {sum, Widen(tail, Identity(evaluator_, id, sum.lanes()))});
        }
      }
    };
    const Values sums =
        EmitSweep(evaluator_, walk_, {rows, stage.reductions, streams, visit});
    for (const auto& [id, memory] : kept) evaluator_.Bind(id, memory);

    for (size_t r = 0; r < rows.size(); ++r) {
      for (size_t i = 0; i < stage.reductions.size(); ++i) {
        const Id id = stage.reductions[i];
        const prim::Opcode combine = CombineOf(graph_, id);
        Value total = sums[i * streams + r];
        if (along_rows()) {
          for (int stream = 1; stream < streams; ++stream)
            total =
                EmitElementwise(combine, {total, sums[i * streams + stream]});
          total = CombineLanes(combine, total);
        }
        rows[r].known[id] = total;
      }
      // Nothing that another row has bound may stand in for this row's own.
      for (Id id : stage.derived) evaluator_.Bind(id, Value());
      rows[r].Select(evaluator_);
      for (Id id : stage.derived)
        rows[r].known[id] = evaluator_.Evaluate(id, Locate(id, rows[r].number));
    }
    rows.back().Select(evaluator_);
  }

  void Store(bool per_row, const Index& flat) {
    for (size_t i = 0; i < graph_.outputs.size(); ++i) {
      const Id output = graph_.outputs[i];
      if (IsPerRow(graph_, output) != per_row) continue;
      const Position position = Locate(output, flat);
      evaluator_.Output(i).Store(position,
                                 evaluator_.Evaluate(output, position));
    }
  }

  void EmitRows(std::vector<Row> rows) {
    for (size_t stage = 0; stage + 1 < stages_.size(); ++stage)
      EmitStage(stages_[stage], rows);
    for (const Row& row : rows) {
      row.Select(evaluator_);
      Store(/*per_row=*/true, row.number);
    }
    if (stages_.back().swept.empty()) return;
    const auto store = [&](const Index& flat, int /*stream*/, Values& /*sums*/,
                           std::optional<Value> /*fresh*/) {
      Store(/*per_row=*/false, flat);
    };
    EmitSweep(evaluator_, walk_,
              {rows, {}, evaluator_.HasCostlyWork() ? kStreams : 2, store});
  }

  Evaluator& evaluator_;
  Indexer& indexer_;
  const prim::Graph& graph_;
  const prim::Node& anchor_;
  const Dims& shape_;
  std::vector<Stage> stages_;
  Walk walk_;
};

}  // namespace
}  // namespace reduce

void EmitReduce(Evaluator& evaluator) {
  reduce::ReduceEmitter(evaluator).Emit();
}

}  // namespace weldnn::codegen
