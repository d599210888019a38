// Running sums. The tensor is taken as [outer, length, inner].

#include <utility>
#include <vector>

#include "base/dim.h"
#include "codegen/kernels/kernels.h"
#include "codegen/kernels/strips.h"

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
        axis_(scan_.As<prim::Scan>()->axis),
        length_(scan_.shape()[axis_]),
        inner_(StridesOf(scan_.shape())[axis_]) {}

  void Emit() {
    // Four vectors hide the latency of an addition, and use whole cache lines.
    const int64_t width = int64_t{4} * evaluator_.lanes();
    const Dim strips = CeilDiv(inner_, width);
    const Dims& shape = scan_.shape();
    const auto [begin, end] = evaluator_.Share(
        Product(Dims(shape.begin(), shape.begin() + axis_)) * strips);
    indexer_.For(begin, end, [&](const Index& unit) {
      const std::pair<Index, Index> place = indexer_.DivMod(unit, strips);
      const Index start = place.first * (length_ * inner_);
      if (inner_ == 1) return Row(start);
      CoverStrip(evaluator_, place.second, inner_, width,
                 [&](const Index& first, const std::vector<Index>& columns) {
                   Columns(start + first, columns);
                 });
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
    const auto piece = [&](const Index& vector, const Values& carry) {
      const Value sums = Step(start + vector, [&](Value x) {
        return SumAcrossLanes(x) + carry[0];
      });
      return Values{Extract(sums, vector.lanes() - 1)};
    };
    const Values carry =
        indexer_.For(0, FloorDiv(length_, lanes), {Zero(1)},
                     [&](const Index& v, const Values& sum) {
                       return piece(v * lanes + Index::Lanes(lanes), sum);
                     });
    indexer_.ForTail(length_, lanes, carry, piece);
  }

  void Columns(const Index& start, const std::vector<Index>& columns) {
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
  const int axis_;
  const Dim length_;
  const Dim inner_;
};

}  // namespace

void EmitScan(Evaluator& evaluator) { ScanEmitter(evaluator).Emit(); }

}  // namespace weldnn::codegen
