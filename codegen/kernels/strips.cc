#include "codegen/kernels/strips.h"

#include <numeric>

#include "base/dim.h"

namespace weldnn::codegen {
namespace {

// Where piece `number` starts if the last one ends with the extent. It is a
// variable of its own, so that divisions see its range and its alignment.
Index SteppedBack(Indexer& indexer, const Index& number, int64_t width,
                  const Dim& extent) {
  const int64_t unit = std::gcd(width, CommonFactor(extent));
  const Dim last = FloorDiv(extent - width, unit);
  const Value start = indexer.Emit(indexer.Min(number * (width / unit), last));
  return indexer.Of(start, 0, last) * unit;
}

}  // namespace

void CoverStrip(
    Evaluator& evaluator, const Index& number, const Dim& extent, int64_t width,
    absl::FunctionRef<void(const Index& first, const std::vector<Index>&)>
        body) {
  Indexer& indexer = evaluator.indexer();
  const int lanes = evaluator.lanes();
  const std::vector<Index> vectors = Index::Vectors(width, lanes);
  const Dim whole = FloorDiv(extent, width);
  const Dim rest = Mod(extent, width);
  if (extent.is_number()) {
    return indexer.IfLess(
        number, whole,
        [&] {
          // Only a variable of its own keeps its range through a division.
          body(whole == 1
                   ? 0
                   : indexer.Of(indexer.Emit(number), 0, whole - 1) * width,
               vectors);
        },
        [&] { body(whole * width, Index::Vectors(rest.number(), lanes)); });
  }
  const auto strip = [&] {
    body(SteppedBack(indexer, number, width, extent), vectors);
  };
  if (rest == 0) return strip();
  const auto columns = [&] {
    indexer.For(0, extent,
                [&](const Index& column) { body(column, {Index()}); });
  };
  const auto single_vectors = [&] {
    indexer.For(
        whole * (width / lanes), CeilDiv(extent, lanes), [&](const Index& v) {
          body(SteppedBack(indexer, v, lanes, extent), {Index::Lanes(lanes)});
        });
  };
  // Stepping back pays if more than half of the strip is new, and there is
  // room.
  const Dim wide = Min(CeilDiv(extent - width / 2, width), 2 * whole);
  indexer.IfLess(number, wide, strip, [&] {
    indexer.IfLess(extent, lanes, columns, single_vectors);
  });
}

void CoverByVectors(
    Evaluator& evaluator, const Dim& count, const Dim& reach,
    absl::FunctionRef<void(const Index& first, int width)> visit) {
  Indexer& indexer = evaluator.indexer();
  const int lanes = evaluator.lanes();
  indexer.IfLess(
      reach, lanes,
      [&] { indexer.For(0, count, [&](const Index& i) { visit(i, 1); }); },
      [&] {
        indexer.For(0, CeilDiv(count, lanes), [&](const Index& v) {
          visit(indexer.Min(v * lanes, count - lanes), lanes);
        });
      });
}

}  // namespace weldnn::codegen
