// One pass over the elements of some rows, with sums that it carries along.

#ifndef WELDNN_CODEGEN_KERNELS_REDUCE_SWEEP_H_
#define WELDNN_CODEGEN_KERNELS_REDUCE_SWEEP_H_

#include <map>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "codegen/evaluation/walk.h"

namespace weldnn::codegen::reduce {

// A row, or one for each lane.
struct Row {
  Index number;
  Index start;  // Its first element in the full shape.
  std::map<prim::Id, Value> known;

  // Makes these the values that the evaluator finds.
  void Select(Evaluator& evaluator) const;
};

// Whether the lanes run along one row. If not, each stream has rows of its own.
inline bool RunsAlongRows(const Walk& walk) {
  return walk.axes[walk.lane_axis].reduced;
}

struct Sweep {
  // Gets a vector of the full shape, and updates the sums of its stream. If it
  // overlaps the one before it, only its `fresh` lanes count.
  using Visitor = absl::FunctionRef<void(
      const Index& flat, int stream, Values& sums, std::optional<Value> fresh)>;

  const std::vector<Row>& rows;
  const std::vector<prim::Id>& reductions;
  int streams;
  Visitor visit;
};

Value Identity(const Evaluator& evaluator, prim::Id reduction, int lanes);

// Visits every element of the rows once. The sums go by reduction, then by
// stream, and start as their identities.
Values EmitSweep(Evaluator& evaluator, const Walk& walk, const Sweep& sweep);

}  // namespace weldnn::codegen::reduce

#endif  // WELDNN_CODEGEN_KERNELS_REDUCE_SWEEP_H_
