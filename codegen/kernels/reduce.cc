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
#include "codegen/kernels/strips.h"

namespace weldnn::codegen {
namespace {

using prim::Id;

// Independent accumulators, enough to hide the latency of combining.
constexpr int kStreams = 4;
// No pass cuts an open extent that is short at the hints, yet it may be long in
// a call. Summing it in blocks of so many steps keeps the rounding errors
// small.
constexpr int64_t kBlockSteps = 1024;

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
        shape_(graph_[anchor_.operands[0]].shape()) {
    FindStages();
    WalkOptions options{.reduced_axes = anchor_.As<prim::Reduce>()->axes};
    for (const Stage& stage : stages_)
      options.roots.insert(options.roots.end(), stage.swept.begin(),
                           stage.swept.end());
    walk_ = PlanWalk(evaluator, shape_, options, [&](const Index& flat) {
      return ProbeAll(options.roots, flat);
    });
    if (along_rows()) ChooseWhatToKeep();
  }

  void Emit() {
    bool streams = false;
    for (size_t i = 0; i < graph_.outputs.size(); ++i) {
      const Id output = graph_.outputs[i];
      if (!along_rows() || IsPerRow(output) ||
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

  struct Stage {
    std::vector<Id> reductions;
    std::vector<Id> swept;  // Their operands; in the last stage, outputs.
    std::vector<Id> kept;  // Costly values that later stages load from scratch.
    std::vector<Id> derived;  // What follows from them, once for each row.
  };

  // A row, or one for each lane.
  struct Row {
    Index number;
    Index start;  // Its first element in the full shape.
    std::map<Id, Value> known;
  };

  bool along_rows() const { return walk_.axes[walk_.lane_axis].reduced; }
  bool IsPerRow(Id id) const {
    return graph_[id].type.element_count() == anchor_.type.element_count();
  }
  Position Locate(Id id, const Index& flat) {
    return indexer_.Locate(flat, graph_[id].shape());
  }

  void FindStages() {
    std::vector<size_t> ready(graph_.size());  // After how many stages.
    for (Id id = 0; id < graph_.size(); ++id) {
      for (Id operand : graph_[id].operands)
        ready[id] = std::max(ready[id], ready[operand]);
      if (graph_[id].Is<prim::Reduce>()) {
        stages_.resize(std::max(stages_.size(), ++ready[id]));
        stages_[ready[id] - 1].reductions.push_back(id);
        stages_[ready[id] - 1].swept.push_back(graph_[id].operands[0]);
      } else if (ready[id] > 0 && IsPerRow(id) &&
                 graph_[id].Is<prim::Elementwise>()) {
        stages_[ready[id] - 1].derived.push_back(id);
      }
    }
    stages_.emplace_back();
    for (Id output : graph_.outputs) {
      if (!IsPerRow(output)) stages_.back().swept.push_back(output);
    }
  }

  std::vector<Access> ProbeAll(const std::vector<Id>& roots,
                               const Index& flat) {
    std::vector<Access> accesses;
    for (Id root : roots) Probe(evaluator_, root, Locate(root, flat), accesses);
    for (size_t i = 0; i < graph_.outputs.size(); ++i) {
      const Id output = graph_.outputs[i];
      if (!IsPerRow(output))
        accesses.push_back({Access::Kind::kStore, evaluator_.Output(i).OffsetOf(
                                                      Locate(output, flat))});
    }
    return accesses;
  }

  // A costly value that two sweeps read, as softmax does its exponentials, is
  // computed in the first.
  void ChooseWhatToKeep() {
    const int64_t most = evaluator_.emitter().target().l2_bytes / 2 / 4;
    if (Hint(Product(RowShape())) > most) return;
    std::vector<std::vector<bool>> sweeps(graph_.size(),
                                          std::vector<bool>(stages_.size()));
    for (size_t stage = 0; stage < stages_.size(); ++stage) {
      for (Id id : stages_[stage].swept) sweeps[id][stage] = true;
    }
    for (Id id = graph_.size() - 1; id >= 0; --id) {
      const auto* elementwise = graph_[id].As<prim::Elementwise>();
      if (elementwise == nullptr || graph_[id].shape() != shape_ ||
          evaluator_.IsInMemory(id))
        continue;
      if (IsCostly(elementwise->opcode) &&
          std::ranges::count(sweeps[id], true) > 1) {
        const auto first = std::ranges::find(sweeps[id], true);
        stages_[first - sweeps[id].begin()].kept.push_back(id);
        std::fill(first + 1, sweeps[id].end(), false);
      }
      for (Id operand : graph_[id].operands) {
        for (size_t stage = 0; stage < stages_.size(); ++stage) {
          if (sweeps[id][stage]) sweeps[operand][stage] = true;
        }
      }
    }
  }

  Dims RowShape() const {
    Dims row(shape_.size(), 1);
    for (int axis : anchor_.As<prim::Reduce>()->axes) row[axis] = shape_[axis];
    return row;
  }

  Memory AllocateRow(DataType type) {
    const Dims row = RowShape();
    Dims strides = StridesOf(row);
    for (size_t axis = 0; axis < row.size(); ++axis) {
      if (row[axis] == 1) strides[axis] = 0;
    }
    return evaluator_.AllocateScratch(type, row, strides);
  }

  void Select(const Row& row) {
    for (const auto& [id, value] : row.known) evaluator_.Bind(id, value);
  }

  // Gets a vector of the full shape, and updates the sums of its stream. If it
  // overlaps the one before it, only its `fresh` lanes count.
  using Visitor = absl::FunctionRef<void(
      const Index& flat, int stream, Values& sums, std::optional<Value> fresh)>;

  // One pass over some rows. Its sums go by reduction, then by stream.
  struct Pass {
    const std::vector<Row>& rows;
    const std::vector<Id>& reductions;
    int streams;
    Visitor visit;
  };

  prim::Opcode CombineOf(Id id) const {
    return graph_[id].As<prim::Reduce>()->combine;
  }

  Value Identity(Id id, int lanes) {
    return EmitIdentity(evaluator_.emitter(), CombineOf(id),
                        graph_[id].type.data_type, lanes);
  }

  Values Identities(const Pass& pass) {
    Values sums;
    for (Id id : pass.reductions) {
      for (int stream = 0; stream < pass.streams; ++stream) {
        sums.push_back(Identity(id, along_rows()
                                        ? evaluator_.lanes()
                                        : pass.rows[stream].start.lanes()));
      }
    }
    return sums;
  }

  // Loops over `steps`, in blocks if they may be too many for one sum.
  Values Repeat(const Pass& pass, const Dim& steps, const Values& sums,
                absl::FunctionRef<Values(const Index&, const Values&)> step) {
    const bool rounds = std::ranges::any_of(pass.reductions, [&](Id id) {
      return CombineOf(id) == prim::Opcode::kAdd &&
             IsFloat(graph_[id].type.data_type);
    });
    if (!rounds || steps.is_number() || IsAtMost(steps, kBlockSteps))
      return indexer_.For(0, steps, sums, step);
    return indexer_.For(0, CeilDiv(steps, kBlockSteps), sums,
                        [&](const Index& block, Values totals) {
                          const Values part = indexer_.For(
                              block * kBlockSteps,
                              indexer_.Min((block + 1) * kBlockSteps, steps),
                              Identities(pass), step);
                          for (size_t i = 0; i < totals.size(); ++i) {
                            totals[i] = EmitElementwise(
                                CombineOf(pass.reductions[i / pass.streams]),
                                {totals[i], part[i]});
                          }
                          return totals;
                        });
  }

  // Visits every element of the rows once, from the walk's axis `depth` on.
  Values Sweep(const Pass& pass, Values sums, int depth = 0,
               const Index& offset = 0) {
    for (; depth < std::ssize(walk_.axes); ++depth) {
      const Walk::Axis& axis = walk_.axes[depth];
      if (!axis.reduced || depth == walk_.lane_axis) continue;
      return Repeat(
          pass, axis.extent, sums, [&](const Index& i, const Values& carried) {
            return Sweep(pass, carried, depth + 1, offset + i * axis.stride);
          });
    }
    if (!along_rows()) {
      for (int stream = 0; stream < std::ssize(pass.rows); ++stream) {
        Select(pass.rows[stream]);
        pass.visit(pass.rows[stream].start + offset, stream, sums,
                   std::nullopt);
      }
      return sums;
    }
    return SweepLanes(pass, pass.rows[0].start + offset, sums);
  }

  Values IfLess(const Dim& a, const Dim& b, absl::FunctionRef<Values()> then,
                absl::FunctionRef<Values()> otherwise) {
    if (IsAtLeast(a, b)) return otherwise();
    if (IsAtLeast(b, a + 1)) return then();
    return evaluator_.emitter().If(indexer_.Emit(a) < indexer_.Emit(b), then,
                                   otherwise);
  }

  // Along the lanes' axis, from `start` on.
  Values SweepLanes(const Pass& pass, const Index& start, Values sums) {
    const int lanes = evaluator_.lanes();
    const Walk::Axis& axis = walk_.axes[walk_.lane_axis];
    const auto run = [&](const Index& first, int64_t count, Values carried,
                         std::optional<Value> fresh = std::nullopt) {
      const std::vector<Index> vectors = Index::Vectors(count, lanes);
      evaluator_.Unroll(vectors.size(), [&](size_t stream) {
        pass.visit(start + (first + vectors[stream]) * axis.stride,
                   static_cast<int>(stream), carried, fresh);
      });
      return carried;
    };
    const int64_t width = int64_t{pass.streams} * lanes;
    const Dim strips = FloorDiv(axis.extent, width);
    sums =
        Repeat(pass, strips, sums, [&](const Index& i, const Values& carried) {
          return run(i * width, width, carried);
        });
    if (const Dim rest = Mod(axis.extent, width); rest.is_number())
      return run(strips * width, rest.number(), sums);

    sums = indexer_.For(strips * pass.streams, FloorDiv(axis.extent, lanes),
                        sums, [&](const Index& v, const Values& carried) {
                          return run(v * lanes, lanes, carried);
                        });
    const Dim tail = Mod(axis.extent, lanes);
    if (tail == 0) return sums;
    const auto step_back = [&] {
      return run(axis.extent - lanes, lanes, sums,
                 indexer_.EmitLanes(Index::Lanes(lanes), Scalar::kI32) >=
                     indexer_.EmitLanes(lanes - tail, Scalar::kI32));
    };
    const auto one_by_one = [&] {
      return indexer_.For(0, axis.extent, sums,
                          [&](const Index& i, const Values& carried) {
                            return run(i, 1, carried);
                          });
    };
    return IfLess(
        0, tail,
        [&] { return IfLess(axis.extent, lanes, one_by_one, step_back); },
        [&] { return sums; });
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
        Value& sum = running[i * streams + stream];
        if (flat.lanes() == sum.lanes()) {
          const Value next =
              evaluator_.Combine(CombineOf(id), sum, stage.swept[i], position);
          sum = fresh ? codegen::Select(*fresh, next, sum) : next;
        } else {
          const Value tail = Splat(
              evaluator_.Evaluate(stage.swept[i], position), flat.lanes());
          sum = EmitElementwise(CombineOf(id),
                                {sum, Widen(tail, Identity(id, sum.lanes()))});
        }
      }
    };
    const Pass pass{rows, stage.reductions, streams, visit};
    const Values sums = Sweep(pass, Identities(pass));
    for (const auto& [id, memory] : kept) evaluator_.Bind(id, memory);

    for (size_t r = 0; r < rows.size(); ++r) {
      for (size_t i = 0; i < stage.reductions.size(); ++i) {
        const Id id = stage.reductions[i];
        Value total = sums[i * streams + r];
        if (along_rows()) {
          for (int stream = 1; stream < streams; ++stream)
            total = EmitElementwise(CombineOf(id),
                                    {total, sums[i * streams + stream]});
          total = CombineLanes(CombineOf(id), total);
        }
        rows[r].known[id] = total;
      }
      // Nothing that another row has bound may stand in for this row's own.
      for (Id id : stage.derived) evaluator_.Bind(id, Value());
      Select(rows[r]);
      for (Id id : stage.derived)
        rows[r].known[id] = evaluator_.Evaluate(id, Locate(id, rows[r].number));
    }
    Select(rows.back());
  }

  void Store(bool per_row, const Index& flat) {
    for (size_t i = 0; i < graph_.outputs.size(); ++i) {
      const Id output = graph_.outputs[i];
      if (IsPerRow(output) != per_row) continue;
      const Position position = Locate(output, flat);
      evaluator_.Output(i).Store(position,
                                 evaluator_.Evaluate(output, position));
    }
  }

  void EmitRows(std::vector<Row> rows) {
    for (size_t stage = 0; stage + 1 < stages_.size(); ++stage)
      EmitStage(stages_[stage], rows);
    for (const Row& row : rows) {
      Select(row);
      Store(/*per_row=*/true, row.number);
    }
    if (stages_.back().swept.empty()) return;
    const auto store = [&](const Index& flat, int /*stream*/, Values& /*sums*/,
                           std::optional<Value> /*fresh*/) {
      Store(/*per_row=*/false, flat);
    };
    Sweep({rows, {}, evaluator_.HasCostlyWork() ? kStreams : 2, store}, {});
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

void EmitReduce(Evaluator& evaluator) { ReduceEmitter(evaluator).Emit(); }

}  // namespace weldnn::codegen
