// Where a sliding window lies, for the emitters of convolutions and pools.

#ifndef WELDNN_CODEGEN_KERNELS_SLIDING_H_
#define WELDNN_CODEGEN_KERNELS_SLIDING_H_

#include <vector>

#include "codegen/evaluation/indexer.h"
#include "graph/prim/graph.h"

namespace weldnn::codegen {

// One phase of a prim::WindowAxis, chosen at run time if there are several.
struct Phase {
  Phase(Indexer& indexer, const prim::WindowAxis& axis, const Index& number)
      : indexer(indexer), axis(axis), number(number) {
    const int64_t start = axis.first();
    std::vector<int64_t> firsts;
    std::vector<int64_t> counts;
    for (const prim::WindowAxis::Phase& phase : axis.phases) {
      firsts.push_back(phase.taps > 0 ? phase.first : start);
      counts.push_back(phase.taps);
    }
    first = indexer.Lookup(firsts, number);
    taps = indexer.Lookup(counts, number);
  }

  // For the phase's window number `q`.
  Index Source(const Index& q, const Index& tap) const {
    return first + indexer.Scale(q, axis.stride) + tap * axis.dilation;
  }
  // The taps of that window that read from `begin` on, and ahead of `end`.
  Index FirstTapFrom(const Index& q, const Dim& begin) const {
    return indexer.Clamp(TapsBefore(q, begin), 0, axis.max_taps());
  }
  Index EndTapBefore(const Index& q, const Dim& end) const {
    return taps - indexer.Clamp(taps - TapsBefore(q, end), 0, axis.max_taps());
  }
  Index TapsBefore(const Index& q, const Dim& limit) const {
    return indexer.Div(limit + axis.dilation - 1 - Source(q, 0), axis.dilation);
  }
  Index Result(const Index& q) const { return number + q * axis.phase_count(); }
  Index FilterTap(const Index& tap) const {
    return number * axis.max_taps() + tap;
  }

  Indexer& indexer;
  const prim::WindowAxis& axis;
  Index number;
  Index first;
  Index taps;
};

}  // namespace weldnn::codegen

#endif  // WELDNN_CODEGEN_KERNELS_SLIDING_H_
