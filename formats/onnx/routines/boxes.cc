// What detectors do with boxes: thin them out, and pool what lies in them.

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "base/arithmetic.h"
#include "formats/onnx/routines/elements.h"
#include "formats/onnx/routines/routines.h"

namespace weldnn::onnx {
namespace {

constexpr DataType kFloat32 = DataType::kFloat32;

struct Box {
  float top, left, bottom, right;

  // From two opposite corners, or from its center and its sides.
  static Box Of(const float* x, bool is_centered) {
    if (is_centered)
      return {x[1] - x[3] / 2, x[0] - x[2] / 2, x[1] + x[3] / 2,
              x[0] + x[2] / 2};
    return {std::min(x[0], x[2]), std::min(x[1], x[3]), std::max(x[0], x[2]),
            std::max(x[1], x[3])};
  }
  float area() const { return (bottom - top) * (right - left); }
};

// The boxes that have been chosen, side by side so that several are compared at
// once. A spare lane holds an empty box, which overlaps none.
class Chosen {
 public:
  int64_t size() const { return size_; }

  void Add(const Box& box) {
    const int64_t lane = size_++ % kLanes;
    Group& group = lane == 0 ? groups_.emplace_back() : groups_.back();
    group.top[lane] = box.top;
    group.left[lane] = box.left;
    group.bottom[lane] = box.bottom;
    group.right[lane] = box.right;
    group.area[lane] = box.area();
  }

  // Whether it shares more than `limit` of its union with one of them.
  bool Suppresses(const Box& box, float limit) const {
    const float area = box.area();
    return std::ranges::any_of(groups_, [&](const Group& other) {
      int overlaps = 0;
      for (int i = 0; i < kLanes; ++i) {
        const float height = std::min(box.bottom, other.bottom[i]) -
                             std::max(box.top, other.top[i]);
        const float width = std::min(box.right, other.right[i]) -
                            std::max(box.left, other.left[i]);
        const float shared = std::max(height, 0.0f) * std::max(width, 0.0f);
        overlaps += shared / (area + other.area[i] - shared) > limit;
      }
      return overlaps > 0;
    });
  }

 private:
  static constexpr int kLanes = 32;
  struct Group {
    std::array<float, kLanes> top, left, bottom, right, area;
  };
  std::vector<Group> groups_;
  int64_t size_ = 0;
};

Results NonMaxSuppression(Call& call) {
  WELDNN_ASSIGN_OR_RETURN(const Tensor boxes, call.InputAs(0, kFloat32, 3, 3));
  WELDNN_ASSIGN_OR_RETURN(const Tensor scores, call.InputAs(1, kFloat32, 3, 3));
  const auto [batches, classes, count] = Around(scores.type.shape, 1);
  if (boxes.type.shape != Shape{batches, count, 4}) {
    return Invalid("boxes of ", ToString(boxes.type.shape),
                   " do not fit scores of ", ToString(scores.type.shape));
  }
  WELDNN_ASSIGN_OR_RETURN(const Number most, call.Scalar(2, 0));
  WELDNN_ASSIGN_OR_RETURN(const Number overlap, call.Scalar(3, 0));
  WELDNN_ASSIGN_OR_RETURN(const Number least, call.Scalar(4, NAN));
  const auto limit = overlap.As<float>();
  if (!(limit >= 0 && limit <= 1))
    return Invalid("iou_threshold is ", limit, ", but must be from 0 to 1");
  const bool is_centered = call.Flag("center_point_box");

  std::vector<int64_t> rows;
  // A heap of scores and negated indices, as the lower index wins among equals.
  std::vector<std::pair<float, int32_t>> waiting;
  const bool has_least = call.Has(4);
  const auto bar = least.As<float>();
  for (int64_t line = 0; count > 0 && line < batches * classes; ++line) {
    const int64_t batch = line / classes;
    waiting.clear();
    for (int32_t i = 0; i < count; ++i) {
      const float score = Elements<float>(scores)[line * count + i];
      if (has_least ? score > bar : !std::isnan(score))
        waiting.emplace_back(score, -i);
    }
    std::ranges::make_heap(waiting);
    Chosen chosen;
    for (; !waiting.empty() &&
           static_cast<double>(chosen.size()) < most.As<double>();
         waiting.pop_back()) {
      std::ranges::pop_heap(waiting);
      const int64_t index = -waiting.back().second;
      const Box box = Box::Of(
          Elements<float>(boxes) + 4 * (batch * count + index), is_centered);
      if (chosen.Suppresses(box, limit)) continue;
      chosen.Add(box);
      rows.insert(rows.end(), {batch, line % classes, index});
    }
  }
  WELDNN_ASSIGN_OR_RETURN(Tensor y, ListOf(rows));
  y.type.shape = {std::ssize(rows) / 3, 3};
  return Data{Datum::Of(y, /*fixed_axes=*/2)};
}

// A point between two pixels of one axis, and the weight of each.
struct Tap {
  std::array<int64_t, 2> pixel;
  std::array<float, 2> weight;
};

// The points at which a region is sampled along one axis.
struct Samples {
  std::vector<Tap> taps;       // Without those outside the image.
  std::vector<int64_t> first;  // Of each bin, and then their count.
  int64_t per_bin;

  absl::Span<const Tap> In(int64_t bin) const {
    return absl::MakeSpan(taps).subspan(first[bin],
                                        first[bin + 1] - first[bin]);
  }
};

struct Alignment {
  float scale;
  bool is_half_pixel;
  int64_t per_bin;  // 0 is about one for each pixel.

  absl::StatusOr<Samples> Along(float from, float to, int64_t bins,
                                int64_t size) const {
    constexpr int kMaxSamples = 1 << 24;
    const float shift = is_half_pixel ? 0.5f : 0.0f;
    const float start = from * scale - shift;
    float length = to * scale - shift - start;
    if (!is_half_pixel) length = std::max(length, 1.0f);
    const float bin = length / static_cast<float>(bins);
    const float count = per_bin > 0 ? static_cast<float>(per_bin)
                                    : std::max(std::ceil(bin), 0.f);
    if (!(count * static_cast<float>(bins) <= kMaxSamples))
      return Invalid("a region from ", from, " to ", to,
                     " is beyond the limit of ", kMaxSamples, " samples");
    Samples samples = {.first = {0}, .per_bin = static_cast<int64_t>(count)};
    for (int64_t i = 0; i < bins; ++i) {
      for (int64_t j = 0; j < samples.per_bin; ++j) {
        const float at = start + static_cast<float>(i) * bin +
                         (static_cast<float>(j) + 0.5f) * bin / count;
        if (size == 0 || !(at >= -1 && at <= static_cast<float>(size)))
          continue;
        const float inside = std::max(at, 0.0f);
        const int64_t low = std::min(static_cast<int64_t>(inside), size - 1);
        const int64_t high = std::min(low + 1, size - 1);
        const float part = low == high ? 0 : inside - static_cast<float>(low);
        samples.taps.push_back({{low, high}, {1 - part, part}});
      }
      samples.first.push_back(std::ssize(samples.taps));
    }
    return samples;
  }
};

struct Region {
  int64_t batch;
  Samples rows;
  Samples columns;
};

// Channels that share their taps.
constexpr int64_t kChannelsAtOnce = 8;
using Channels = std::array<const float*, kChannelsAtOnce>;

// ONNX's maximum is that of the weighted pixels, and not of their sums.
template <bool kIsMax>
void PoolRegion(const Region& region, const Channels& planes, int64_t channels,
                int64_t width, float* y) {
  const int64_t height_in_bins = std::ssize(region.rows.first) - 1;
  const int64_t width_in_bins = std::ssize(region.columns.first) - 1;
  const int64_t bins = height_in_bins * width_in_bins;
  const int64_t count = region.rows.per_bin * region.columns.per_bin;
  for (int64_t bin = 0; bin < bins; ++bin) {
    const auto rows = region.rows.In(bin / width_in_bins);
    const auto columns = region.columns.In(bin % width_in_bins);
    const bool is_inside =
        count > 0 && std::ssize(rows) * std::ssize(columns) == count;
    std::array<float, kChannelsAtOnce> results;
    results.fill(kIsMax && is_inside ? -INFINITY : 0);
    for (const Tap& row : rows) {
      for (const Tap& column : columns) {
        for (int corner = 0; corner < 4; ++corner) {
          const int64_t at =
              row.pixel[corner / 2] * width + column.pixel[corner % 2];
          const float weight =
              row.weight[corner / 2] * column.weight[corner % 2];
          for (int i = 0; i < kChannelsAtOnce; ++i) {
            const float term = weight * planes[i][at];
            results[i] =
                kIsMax ? std::max(results[i], term) : results[i] + term;
          }
        }
      }
    }
    const auto divisor = static_cast<float>(kIsMax || count == 0 ? 1 : count);
    for (int64_t i = 0; i < channels; ++i)
      y[i * bins + bin] = results[i] / divisor;
  }
}

// For regions of these bins in the first input, which is `x`.
absl::StatusOr<Tensor> NewPools(const Tensor& x, int64_t regions,
                                const Shape& bins) {
  if (bins.size() != 2 || bins[0] < 1 || bins[1] < 1)
    return Invalid("cannot pool into ", ToString(bins), " bins");
  return NewTensor({kFloat32, {regions, x.type.shape[1], bins[0], bins[1]}});
}

Results AsPools(const Call& call, const Tensor& wide) {
  WELDNN_ASSIGN_OR_RETURN(const Tensor y,
                          Converted(wide, call[0].tensor.type.data_type));
  return Data{Datum::Of(y, (call[0].fixed_axes & 2) | 0b1100)};
}

absl::Status CheckBatch(double batch, const Tensor& x) {
  if (batch >= 0 && batch < static_cast<double>(x.type.shape[0]))
    return absl::OkStatus();
  return Invalid("a region is in image ", batch, ", but there are ",
                 x.type.shape[0]);
}

absl::StatusOr<std::vector<Region>> ReadRegions(Call& call, const Shape& image,
                                                const Shape& pools) {
  WELDNN_ASSIGN_OR_RETURN(const Tensor rois, call.InputAs(1, kFloat32, 2, 2));
  WELDNN_ASSIGN_OR_RETURN(const Tensor batches,
                          call.InputAs(2, DataType::kInt64, 1, 1));
  if (rois.type.shape != Shape{batches.type.shape[0], 4}) {
    return Invalid("rois of ", ToString(rois.type.shape), " do not fit ",
                   batches.type.shape[0], " batch indices");
  }
  const std::string mode =
      call.String("coordinate_transformation_mode",
                  call.opset() < 16 ? "output_half_pixel" : "half_pixel");
  if (mode != "half_pixel" && mode != "output_half_pixel")
    return Unsupported("coordinate_transformation_mode=", mode);
  const Alignment alignment = {
      static_cast<float>(call.Float("spatial_scale", 1)), mode == "half_pixel",
      call.Int("sampling_ratio", 0)};
  constexpr int64_t kMaxRatio = 1024;
  if (alignment.per_bin > kMaxRatio)
    return Invalid("sampling_ratio is ", alignment.per_bin,
                   ", but the limit is ", kMaxRatio);
  std::vector<Region> regions(pools[0]);
  for (int64_t i = 0; i < pools[0]; ++i) {
    const float* roi = Elements<float>(rois) + 4 * i;
    auto& [batch, rows, columns] = regions[i];
    batch = Elements<int64_t>(batches)[i];
    WELDNN_RETURN_IF_ERROR(
        CheckBatch(static_cast<double>(batch), call[0].tensor));
    WELDNN_ASSIGN_OR_RETURN(
        rows, alignment.Along(roi[1], roi[3], pools[2], image[2]));
    WELDNN_ASSIGN_OR_RETURN(
        columns, alignment.Along(roi[0], roi[2], pools[3], image[3]));
  }
  return regions;
}

Results RoiAlign(Call& call) {
  WELDNN_ASSIGN_OR_RETURN(const Tensor x, call.InputAs(0, kFloat32, 4, 4));
  WELDNN_ASSIGN_OR_RETURN(const Tensor rois, call.Input(1, 2, 2));
  WELDNN_ASSIGN_OR_RETURN(Tensor y, NewPools(x, rois.type.shape[0],
                                             {call.Int("output_height", 1),
                                              call.Int("output_width", 1)}));
  const Shape& image = x.type.shape;
  WELDNN_ASSIGN_OR_RETURN(const std::vector<Region> regions,
                          ReadRegions(call, image, y.type.shape));
  const std::string mode = call.String("mode", "avg");
  if (mode != "avg" && mode != "max") return Unsupported("mode=", mode);
  const auto pool = mode == "max" ? PoolRegion<true> : PoolRegion<false>;
  const int64_t bins = y.type.shape[2] * y.type.shape[3];
  // A few planes stay in the cache while all the regions read them.
  call.state().share(CeilDiv(image[1], kChannelsAtOnce), [&](int64_t task) {
    const int64_t first = task * kChannelsAtOnce;
    const int64_t channels = std::min(kChannelsAtOnce, image[1] - first);
    for (int64_t i = 0; i < std::ssize(regions); ++i) {
      Channels planes;
      for (int64_t lane = 0; lane < kChannelsAtOnce; ++lane) {
        const int64_t plane =
            regions[i].batch * image[1] + first + std::min(lane, channels - 1);
        planes[lane] = Elements<float>(x) + plane * image[2] * image[3];
      }
      pool(regions[i], planes, channels, image[3],
           MutableElements<float>(y) + (i * image[1] + first) * bins);
    }
  });
  return AsPools(call, y);
}

// The pixels [first, second) of one of the bins from one pixel to another.
std::pair<int64_t, int64_t> PixelsOfBin(float from, float to, int64_t bin,
                                        int64_t bins, int64_t size) {
  const float start = std::round(from);
  const float length =
      std::max(std::round(to) - start + 1, 1.0f) / static_cast<float>(bins);
  const auto pixel = [&](float offset) {
    return std::clamp<int64_t>(
        Number(start + offset).CastTo(DataType::kInt64).As<int64_t>(), 0, size);
  };
  return {pixel(std::floor(static_cast<float>(bin) * length)),
          pixel(std::ceil(static_cast<float>(bin + 1) * length))};
}

Results MaxRoiPool(Call& call) {
  WELDNN_ASSIGN_OR_RETURN(const Tensor x, call.InputAs(0, kFloat32, 4, 4));
  WELDNN_ASSIGN_OR_RETURN(const Tensor rois, call.InputAs(1, kFloat32, 2, 2));
  if (rois.type.shape[1] != 5)
    return Invalid("rois are ", ToString(rois.type), ", but need 5 columns");
  WELDNN_ASSIGN_OR_RETURN(const Shape bins,
                          call.Required<Shape>("pooled_shape"));
  WELDNN_ASSIGN_OR_RETURN(Tensor y, NewPools(x, rois.type.shape[0], bins));
  const auto scale = static_cast<float>(call.Float("spatial_scale", 1));
  const Shape& image = x.type.shape;
  auto* to = MutableElements<float>(y);
  for (int64_t i = 0; i < rois.type.shape[0] * image[1]; ++i) {
    const float* roi = Elements<float>(rois) + i / image[1] * 5;
    WELDNN_RETURN_IF_ERROR(CheckBatch(roi[0], x));
    const int64_t plane =
        static_cast<int64_t>(roi[0]) * image[1] + i % image[1];
    for (int64_t bin = 0; bin < bins[0] * bins[1]; ++bin, ++to) {
      const auto [top, bottom] = PixelsOfBin(roi[2] * scale, roi[4] * scale,
                                             bin / bins[1], bins[0], image[2]);
      const auto [left, right] = PixelsOfBin(roi[1] * scale, roi[3] * scale,
                                             bin % bins[1], bins[1], image[3]);
      *to = top < bottom && left < right ? -INFINITY : 0;
      for (int64_t row = top; row < bottom; ++row) {
        const float* line =
            Elements<float>(x) + (plane * image[2] + row) * image[3];
        for (int64_t at = left; at < right; ++at) *to = std::max(*to, line[at]);
      }
    }
  }
  return AsPools(call, y);
}

constexpr Routine kRoutines[] = {
    {"MaxRoiPool", 2, 2, MaxRoiPool},
    {"NonMaxSuppression", 2, 5, NonMaxSuppression},
    {"RoiAlign", 3, 3, RoiAlign},
};

}  // namespace

absl::Span<const Routine> BoxRoutines() { return kRoutines; }

}  // namespace weldnn::onnx
