// Reads and writes vectors of a tensor in memory, choosing the instructions
// from how the lanes lie. It never touches a byte beyond the lanes' own span.

#ifndef WELDNN_CODEGEN_EVALUATION_MEMORY_H_
#define WELDNN_CODEGEN_EVALUATION_MEMORY_H_

#include <cstdint>
#include <map>
#include <vector>

#include "codegen/backend/emitter.h"
#include "codegen/evaluation/indexer.h"

namespace weldnn::codegen {

// float32 elements in a cache line.
inline constexpr int64_t kLine = 16;

// The distance for rows of `length` floats that spreads them over all cache
// sets: an odd number of lines.
Dim SpreadStride(const Dim& length);

class Memory {
 public:
  // The element at `position` lies Dot(position, strides) + `start` after
  // `base`.
  Memory(Indexer& indexer, Value base, Scalar element, Dims strides,
         bool read_only = false)
      : indexer_(&indexer),
        base_(base),
        element_(element),
        strides_(std::move(strides)),
        read_only_(read_only) {}

  // The same memory, with `origin` naming what is now at position 0.
  Memory At(const Position& origin) const;

  // The same memory, with leading axes whose positions do not matter.
  Memory WithRank(size_t rank) const;

  Index OffsetOf(const Position& position) const {
    return start_ + indexer_->Dot(position, strides_);
  }

  Value Load(const Position& position) { return LoadAt(OffsetOf(position)); }
  // The 32 bits that start at each lane's offset. They follow each other.
  Value LoadWords(const Index& offset);
  void Store(const Position& position, Value value);
  void Prefetch(const Index& offset);
  // From now on, whole vectors are stored past the caches; see Stream.
  void BypassCaches() { streams_ = true; }

  // Takes a square of elements whose rows are `first`, `first + step` and so
  // on, and whose lanes lie far apart. Loads its columns, and transposes them
  // in registers for the loads of the rows to find.
  void LoadTransposed(const Index& first, int64_t step);

  // Roughly the cycles that an access takes.
  static int64_t CostOf(const Index& offset, bool is_store);

 private:
  Value LoadAt(const Index& offset);
  Value LoadRun(const Index& first, int lanes, int lane = 0);
  Value LoadAndShuffle(const Index& offset);

  Indexer* indexer_;
  Value base_;
  Scalar element_;
  Dims strides_;
  bool read_only_;
  bool streams_ = false;
  Index start_;
  std::map<Index, Value> loaded_;
};

}  // namespace weldnn::codegen

#endif  // WELDNN_CODEGEN_EVALUATION_MEMORY_H_
