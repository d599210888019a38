#include "passes/operators/keep_bytes.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "ops/pooling.h"
#include "passes/operators/replacement.h"

namespace weldnn::passes {
namespace {

using enum Op;

// Bounds the walk from each quantization.
constexpr size_t kMaxMoves = 8;
// Bounds the list of scales.
constexpr int64_t kMaxScales = 1 << 16;

// How one tensor of float32 is held in bytes.
struct Encoding {
  DataType type;
  double scale;
  double zero;
  bool operator==(const Encoding&) const = default;
};

// Of a quantizeLinear or a dequantizeLinear. The scale is one by which every
// byte goes there and back, and keeps its place in their order.
std::optional<Encoding> EncodingOf(Match x) {
  const std::optional<double> scale = x[1].Scalar();
  const std::optional<double> zero = x[2].Scalar();
  if (!scale || !zero || x[1].type().data_type != DataType::kFloat32 ||
      BitWidth(x[2].type().data_type) != 8 ||
      !(*scale > 0x1p-100 && *scale < 0x1p100))
    return std::nullopt;
  return Encoding{x[2].type().data_type, *scale, *zero};
}

// A concat of dequantized parts is their concat, dequantized part by part.
ValueId JoinBytes(Match y, Replacement& r) {
  if (!y.Of(kConcat)) return kNoValue;
  const int64_t axis = y.options().Int("axis");
  std::vector<ValueId> parts;
  std::vector<Encoding> encodings;
  for (size_t i = 0; y[i]; ++i) {
    const std::optional<Encoding> own = EncodingOf(y[i].Of(kDequantizeLinear));
    if (!own || (i > 0 && own->type != encodings[0].type)) return kNoValue;
    parts.push_back(y[i][0].id());
    encodings.push_back(*own);
  }
  Shape shape(y.type().rank(), 1);
  const bool are_alike =
      std::ranges::count(encodings, encodings[0]) == std::ssize(encodings);
  if (!are_alike) {
    if (!y.shape()[axis].is_number() || y.shape()[axis].number() > kMaxScales)
      return kNoValue;
    shape[axis] = y.shape()[axis].number();
  }
  absl::StatusOr<Tensor> scales = Tensor::Zeros({DataType::kFloat32, shape});
  absl::StatusOr<Tensor> zeros = Tensor::Zeros({encodings[0].type, shape});
  if (!scales.ok() || !zeros.ok()) return kNoValue;
  for (int64_t i = 0, part = 0; i < shape[axis]; ++part) {
    const int64_t end = are_alike ? 1 : i + y[part].shape()[axis].number();
    for (; i < end; ++i) {
      scales->Set(i, encodings[part].scale);
      zeros->Set(i, encodings[part].zero);
    }
  }
  return r.Repeat(kDequantizeLinear, {r.Repeat(kConcat, parts, y.options()),
                                      r.Constant(*scales), r.Constant(*zeros)});
}

// What is dequantized, moved and quantized alike needs only to be moved.
ValueId MoveBytes(Match y, Replacement& r) {
  const std::optional<Encoding> encoding = EncodingOf(y.Of(kQuantizeLinear));
  if (!encoding) return kNoValue;
  std::vector<Match> moves;
  Match x = y[0];
  for (; x.Of(kMaxPool2d) || x.Of(kReshape) || x.Of(kSlice) || x.Of(kTranspose);
       x = x[0]) {
    if (moves.size() == kMaxMoves) return kNoValue;
    // The byte 0 need not stand for the number 0.
    if (x.Of(kMaxPool2d) && MayGiveZeroForPadding(x.options(), x[0].shape()))
      return kNoValue;
    moves.insert(moves.begin(), x);
  }
  if (EncodingOf(x.Of(kDequantizeLinear)) != encoding) return kNoValue;
  ValueId bytes = r.Add(kIdentity, {x[0].id()});
  for (const Match& move : moves)
    bytes = r.Repeat(move.op(), {bytes}, move.options());
  return bytes;
}

}  // namespace

Graph KeepBytes(Graph graph) {
  return ReplacePatterns(ReplacePatterns(std::move(graph), {JoinBytes}),
                         {MoveBytes});
}

}  // namespace weldnn::passes
