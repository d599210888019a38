// The sums of a pool or a channelwise conv, for a run of vectors along a line
// or for one pixel at a time.

#ifndef WELDNN_CODEGEN_KERNELS_WINDOW_RUNS_H_
#define WELDNN_CODEGEN_KERNELS_WINDOW_RUNS_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "codegen/evaluation/evaluator.h"
#include "codegen/kernels/sliding.h"

namespace weldnn::codegen::window {

// Eight accumulators keep two FMA units of latency four busy.
inline constexpr int64_t kMaxRun = 8;

// A window along one axis, with the taps [begin, end) that lie in the input.
struct Placed {
  Phase phase;
  Index q;
  Index begin;
  Index end;
};

// A line of the result, or a segment of it.
struct Line {
  Index image;
  Index plane;
  Placed y;
  Index segment;
};

class Runs {
 public:
  explicit Runs(Evaluator& evaluator);

  // Whether the lanes are pixels, and not channels.
  bool is_planar() const { return planar_; }
  // How many pixels a vector holds.
  int64_t Step() const { return planar_ ? evaluator_.lanes() : 1; }
  // From the first pixel that a vector's tap reads to the last.
  int64_t Span() const { return (Step() - 1) * window_[1].stride; }

  // These are about the windows along a line.
  bool IsWide() const;
  bool StaysInside() const;
  bool IsOpen() const;

  // The window of `result`, along the result's axis 1 or 2.
  Placed Place(int axis, const Index& result);

  // Both compute and store. The first takes vectors of pixels, for a window of
  // one phase. The second loops over the pixels and their taps, for any window.
  void EmitRun(const Line& line, const std::vector<Index>& xs);
  void EmitPixels(const Line& line, const Index& from, const Index& to);

 private:
  // An input of each of the channels in a vector's lanes.
  struct Channels {
    Index output;
    Index input;
    Index in_group;
  };
  // A tap along the line of the window of one of a run's vectors.
  struct RunTap {
    Index source;
    size_t vector;
    int64_t tap;

    friend auto operator<=>(const RunTap&, const RunTap&) = default;
  };

  // The taps of a run that read one vector of the input.
  struct Source {
    const Line& line;
    const Index& tap_y;
    const Channels& channel;
    Index first_tap;  // From which those count.
    absl::Span<const RunTap> taps;
  };
  // Adds the taps of one of the window's rows to the sums.
  using RowOfTaps = absl::FunctionRef<Values(
      const Index& tap_y, const Channels& channel, Values sums)>;

  Values AddTaps(Source source, const std::vector<Index>& xs, int64_t count,
                 Values sums);
  Values AddAt(const Source& source, const Index& x, Values sums,
               std::optional<Value> inside = std::nullopt);
  Values AddClamped(const Source& source, const Dim& origin, const Index& x,
                    const Dim& extent, const Values& sums);
  Values AddSource(const Source& source, const Values& sums);
  Values AddOverhanging(const Source& source, const Values& sums);
  void Sum(const Line& line, const std::vector<Index>& xs, RowOfTaps add_row);
  void PrefetchNextRun(const Line& line, const std::vector<Index>& xs,
                       const Index& v);
  Value Weight(const Line& line, const Index& tap_y, const Index& filter_x,
               const Channels& channel);
  Value Tap(const Line& line, const Index& tap_y, const Index& filter_x,
            const Index& x, const Channels& channel, Value sum);

  Evaluator& evaluator_;
  Indexer& indexer_;
  const prim::Node& node_;
  const prim::Pool* pool_;
  const std::array<prim::WindowAxis, 2>& window_;
  const Dims& input_;
  const bool planar_;
  const int64_t groups_;
  const int64_t group_inputs_;
  const int64_t group_outputs_;
};

}  // namespace weldnn::codegen::window

#endif  // WELDNN_CODEGEN_KERNELS_WINDOW_RUNS_H_
