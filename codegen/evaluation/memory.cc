#include "codegen/evaluation/memory.h"

#include <algorithm>
#include <numeric>

#include "base/arithmetic.h"

namespace weldnn::codegen {
namespace {

// Lanes that lie within this many vectors are quicker to shuffle than to
// gather.
constexpr int64_t kMaxShuffledVectors = 4;

int64_t VectorsSpanned(const Index& offset) {
  const auto [low, high] = std::ranges::minmax(offset.offsets().numbers());
  return CeilDiv(high - low + 1, offset.lanes());
}

bool IsShuffled(const Index& offset) {
  return !offset.IsIrregular() && offset.offsets().is_fixed() &&
         VectorsSpanned(offset) <= kMaxShuffledVectors;
}

bool IsOneRun(const Index& offset) {
  return offset.lanes() == 1 || offset.LaneStep() == 1;
}

// Swaps the off-diagonal blocks of ever larger squares.
void Transpose(Values& rows) {
  const int size = static_cast<int>(rows.size());
  for (int block = 1; block < size; block *= 2) {
    std::vector<int64_t> upper;
    std::vector<int64_t> lower;
    for (int lane = 0; lane < size; ++lane) {
      upper.push_back((lane & block) == 0 ? lane : size + lane - block);
      lower.push_back(upper.back() + block);
    }
    for (int row = 0; row < size; ++row) {
      if ((row & block) != 0) continue;
      const Value a = rows[row];
      rows[row] = Shuffle(a, rows[row + block], upper);
      rows[row + block] = Shuffle(a, rows[row + block], lower);
    }
  }
}

}  // namespace

Dim SpreadStride(const Dim& length) {
  return (FloorDiv(CeilDiv(length, kLine), 2) * 2 + 1) * kLine;
}

Memory Memory::At(const Position& origin) const {
  Memory moved(*indexer_, base_, element_, strides_, read_only_);
  moved.start_ = start_ - indexer_->Dot(origin, strides_);
  return moved;
}

Memory Memory::WithRank(size_t rank) const {
  Memory wider = At({});
  wider.strides_.insert(wider.strides_.begin(), rank - strides_.size(), 0);
  return wider;
}

int64_t Memory::CostOf(const Index& offset, bool is_store) {
  constexpr int64_t kShuffledVectorCycles = 2;
  constexpr int64_t kLaneCycles = 2;
  constexpr int64_t kIrregularLaneCycles = 4;  // With an address of its own.
  if (IsOneRun(offset)) return 1;
  if (!is_store && IsShuffled(offset))
    return kShuffledVectorCycles * VectorsSpanned(offset);
  return (offset.IsIrregular() ? kIrregularLaneCycles : kLaneCycles) *
         offset.lanes();
}

Value Memory::LoadRun(const Index& first, int lanes, int lane) {
  // Only scalars may leave a loop: hoisted vectors would just be spilled.
  return codegen::Load(indexer_->Address(base_, element_, first, lane),
                       element_, lanes, read_only_ && lanes == 1);
}

Value Memory::LoadAndShuffle(const Index& offset) {
  const auto [low, high] = std::ranges::minmax(offset.offsets().numbers());
  const int lanes = offset.lanes();
  const int width = static_cast<int>(std::min<int64_t>(lanes, high - low + 1));
  Value result;
  std::vector<int64_t> picks(lanes);
  for (int64_t next = low; next <= high; next += width) {
    const int64_t start = std::min(next, high + 1 - width);
    const Value run = LoadRun(offset + start, width);
    for (int lane = 0; lane < lanes; ++lane) {
      const int64_t within = offset.offset(lane).number() - start;
      if (next == low) {
        picks[lane] = std::min<int64_t>(within, width - 1);
      } else {
        picks[lane] = within >= 0 && within < width ? lanes + within : lane;
      }
    }
    result = Shuffle(next == low ? run : result, run, picks);
  }
  return result;
}

Value Memory::LoadAt(const Index& offset) {
  Value& value = loaded_[offset];
  if (value.visible()) return value;
  if (IsOneRun(offset)) return value = LoadRun(offset, offset.lanes());
  if (IsShuffled(offset)) return value = LoadAndShuffle(offset);
  Values lanes;
  for (int lane = 0; lane < offset.lanes(); ++lane)
    lanes.push_back(LoadRun(offset, 1, lane));
  return value = FromLanes(lanes);
}

Value Memory::LoadWords(const Index& offset) {
  return codegen::LoadWords(indexer_->Address(base_, element_, offset),
                            offset.lanes());
}

void Memory::LoadTransposed(const Index& first, int64_t step) {
  const int size = first.lanes();
  Values square;
  for (int lane = 0; lane < size; ++lane) {
    const Index start(first.terms(), first.constant() + first.offset(lane));
    square.push_back(step == 1
                         ? LoadRun(first, size, lane)
                         : LoadAndShuffle(start + Index::Lanes(size) * step));
    // More rows are read side by side than the hardware would follow.
    codegen::Prefetch(indexer_->Address(
        base_, element_, first + step * 128 / ByteSize(element_), lane));
  }
  Transpose(square);
  for (int row = 0; row < size; ++row)
    loaded_[first + row * step] = square[row];
}

void Memory::Store(const Position& position, Value value) {
  loaded_.clear();
  const Index offset = OffsetOf(position);
  if (offset.lanes() == 1) {
    // Lanes that meet in one place are stored in order, so the last one stays.
    codegen::Store(indexer_->Address(base_, element_, offset),
                   Extract(value, value.lanes() - 1));
  } else if (offset.LaneStep() == 1) {
    const bool whole = offset.lanes() == value.emitter().target().lanes;
    (streams_ && whole ? Stream : codegen::Store)(
        indexer_->Address(base_, element_, offset),
        Splat(value, offset.lanes()));
  } else {
    for (int lane = 0; lane < offset.lanes(); ++lane) {
      codegen::Store(indexer_->Address(base_, element_, offset, lane),
                     Extract(value, lane));
    }
  }
}

void Memory::Prefetch(const Index& offset) {
  codegen::Prefetch(indexer_->Address(base_, element_, offset));
}

}  // namespace weldnn::codegen
