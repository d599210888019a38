// Running sums. The tensor is taken as [outer, length, inner].

#include <algorithm>

#include "base/arithmetic.h"
#include "base/strides.h"
#include "codegen/kernels/kernels.h"

namespace weldnn::codegen {
namespace {

// The running sum across the lanes, in log2(lanes) steps.
Value SumAcrossLanes(Value x) {
  const int lanes = x.lanes();
  for (int distance = 1; distance < lanes; distance *= 2) {
    std::vector<int64_t> shifted(lanes);
    for (int lane = 0; lane < lanes; ++lane)
      shifted[lane] = lane < distance ? lanes + lane : lane - distance;
    x = x + Shuffle(x, x.emitter().Constant(x.scalar(), 0, lanes), shifted);
  }
  return x;
}

class ScanEmitter {
 public:
  explicit ScanEmitter(Evaluator& evaluator)
      : evaluator_(evaluator),
        indexer_(evaluator.indexer()),
        scan_(evaluator.graph()[AnchorOf(evaluator.graph())]),
        length_(scan_.shape()[scan_.As<prim::Scan>()->axis]),
        inner_(RowMajorStrides(scan_.shape())[scan_.As<prim::Scan>()->axis]) {}

  void Emit() {
    // Four vectors hide the latency of an addition, and use whole cache lines.
    const int64_t width = int64_t{4} * evaluator_.lanes();
    const int64_t strips = CeilDiv(inner_, width);
    const auto [begin, end] = evaluator_.Share(scan_.type.element_count() /
                                               length_ / inner_ * strips);
    indexer_.For(begin, end, [&](const Index& unit) {
      const auto [outer, strip] = indexer_.DivMod(unit, strips);
      const Index start = outer * (length_ * inner_) + strip * width;
      if (inner_ == 1) return Row(start);
      indexer_.IfLess(
          strip, inner_ / width, [&] { Columns(start, width); },
          [&] { Columns(start, inner_ % width); });
    });
  }

 private:
  Value Zero(int lanes) {
    return evaluator_.emitter().Constant(ScalarOf(scan_.type.data_type), 0,
                                         lanes);
  }

  // Stores and returns `add` of the operand at `flat`.
  Value Step(const Index& flat, absl::FunctionRef<Value(Value)> add) {
    const Position position = indexer_.Locate(flat, scan_.shape());
    const Value sum = add(
        Splat(evaluator_.Evaluate(scan_.operands[0], position), flat.lanes()));
    evaluator_.StoreOutputs(position, sum);
    return sum;
  }

  void Row(const Index& start) {
    const int lanes = evaluator_.lanes();
    const auto piece = [&](const Index& flat, Value carry) {
      return Extract(
          Step(flat, [&](Value x) { return SumAcrossLanes(x) + carry; }),
          flat.lanes() - 1);
    };
    const Values carry = indexer_.For(
        0, length_ / lanes, {Zero(1)}, [&](const Index& v, const Values& sum) {
          return Values{piece(start + v * lanes + Index::Lanes(lanes), sum[0])};
        });
    if (const int64_t tail = length_ % lanes; tail > 0)
      piece(start + (length_ - tail) + Index::Lanes(tail), carry[0]);
  }

  void Columns(const Index& start, int64_t width) {
    const std::vector<Index> columns =
        Index::Vectors(width, evaluator_.lanes());
    Values zeros;
    for (const Index& column : columns) zeros.push_back(Zero(column.lanes()));
    indexer_.For(0, length_, zeros, [&](const Index& i, Values sums) {
      for (size_t v = 0; v < columns.size(); ++v) {
        sums[v] = Step(start + i * inner_ + columns[v],
                       [&](Value x) { return sums[v] + x; });
      }
      return sums;
    });
  }

  Evaluator& evaluator_;
  Indexer& indexer_;
  const prim::Node& scan_;
  const int64_t length_;
  const int64_t inner_;
};

}  // namespace

void EmitScan(Evaluator& evaluator) { ScanEmitter(evaluator).Emit(); }

}  // namespace weldnn::codegen
