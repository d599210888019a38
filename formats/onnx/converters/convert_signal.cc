// Fourier transforms, as small matrix products, and the filters of a mel scale.
//
// Signals are planar here: [batch, parts, length], with a real part and maybe
// an imaginary one.

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <numbers>
#include <vector>

#include "formats/onnx/converters/converters.h"

namespace weldnn::onnx {
namespace {

constexpr DataType kFloat32 = DataType::kFloat32;
// Up to this length, one product takes less time than two and the steps
// between.
constexpr int64_t kMaxDirect = 128;
constexpr int64_t kMaxRadix = 32;
constexpr int64_t kMaxLength = 1 << 22;

using Complex = std::complex<double>;

// e^(2πi · k/n), exactly so at the quarters.
Complex Turn(int64_t k, int64_t n) {
  k = (k % n + n) % n;
  constexpr Complex kQuarters[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
  if (4 * k % n == 0) return kQuarters[4 * k / n];
  return std::polar(1.0, 2 * std::numbers::pi * static_cast<double>(k) /
                             static_cast<double>(n));
}

// The largest that is small enough, or else the least that a product can do.
int64_t RadixOf(int64_t n) {
  for (int64_t radix = kMaxRadix; radix > 1; --radix) {
    if (n % radix == 0) return radix;
  }
  for (int64_t radix = kMaxRadix + 1; radix <= kMaxDirect; ++radix) {
    if (n % radix == 0) return radix;
  }
  return 1;
}

class Fourier {
 public:
  // `sign` is that of the exponent: -1 for the forward transform.
  Fourier(Emitter& e, int sign) : e_(e), sign_(sign) {}

  // The first `bins` frequencies of `x`, which is [batch, parts, n].
  Operand operator()(Operand x, const Dim& batch, int64_t parts, int64_t n,
                     int64_t bins) {
    if (n <= kMaxDirect) return Direct(x, batch, parts, n, bins);
    const int64_t radix = RadixOf(n);
    x = radix > 1 ? Split(x, batch, parts, radix, n / radix)
                  : Convolve(x, batch, parts, n);
    return e_.Slice(x, 2, 0, bins);
  }

 private:
  // [rows, 2, columns].
  template <typename Entry>
  Operand Table(int64_t rows, int64_t columns, Entry entry) {
    std::vector<float> numbers(rows * 2 * columns);
    for (int64_t row = 0; row < rows; ++row) {
      for (int64_t i = 0; i < columns; ++i) {
        const Complex z = entry(row, i);
        numbers[2 * row * columns + i] = static_cast<float>(z.real());
        numbers[(2 * row + 1) * columns + i] = static_cast<float>(z.imag());
      }
    }
    return e_.builder().Constant({kFloat32, {rows, 2, columns}}, numbers);
  }

  // Of complex numbers, whose parts lie along the last axis but one.
  Operand Multiply(Operand x, Operand table) {
    const int64_t axis = e_.TypeOf(x).rank() - 2;
    const Operand turned = e_.Mul(
        e_.Apply(Op::kReverse, {x}, {{"axes", Ints{axis}}}),
        e_.builder().Constant({kFloat32, {2, 1}}, std::vector<float>{-1, 1}));
    return e_.Add(e_.Mul(x, e_.Slice(table, 1, 0, 1)),
                  e_.Mul(turned, e_.Slice(table, 1, 1, 1)));
  }

  Operand Direct(Operand x, const Dim& batch, int64_t parts, int64_t n,
                 int64_t bins) {
    const Operand matrix = Table(parts * n, bins, [&](int64_t row, int64_t k) {
      return Turn(sign_ * (row % n) * k, n) * (row < n ? 1.0 : Complex(0, 1));
    });
    const Operand y =
        e_.Apply(Op::kMatmul, {e_.Reshape(x, {batch, parts * n}),
                               e_.Reshape(matrix, {parts * n, 2 * bins})});
    return e_.Reshape(y, {batch, 2, bins});
  }

  // Cooley and Tukey's: b transforms of length a, and then a of length b.
  Operand Split(Operand x, const Dim& batch, int64_t parts, int64_t a,
                int64_t b) {
    x = e_.Transpose(e_.Reshape(x, {batch, parts, a, b}), {0, 3, 1, 2});
    x = e_.Reshape(Direct(x, batch * b, parts, a, a), {batch, b, 2, a});
    x = Multiply(x, Table(b, a, [&](int64_t j, int64_t k) {
                   return Turn(sign_ * j * k, a * b);
                 }));
    x = e_.Reshape(e_.Transpose(x, {0, 3, 2, 1}), {batch * a, 2, b});
    x = e_.Reshape((*this)(x, batch * a, 2, b, b), {batch, a, 2, b});
    return e_.Reshape(e_.Transpose(x, {0, 2, 3, 1}), {batch, 2, a * b});
  }

  // Bluestein's, for a length with no small factor: as 2jk = j² + k² - (k -
  // j)², the transform is a convolution, which can have any greater length.
  Operand Convolve(Operand x, const Dim& batch, int64_t parts, int64_t n) {
    const auto m =
        static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(2 * n - 1)));
    const auto chirp = [&](int64_t j) { return Turn(sign_ * j * j, 2 * n); };
    const Operand chirps =
        Table(1, n, [&](int64_t, int64_t j) { return chirp(j); });
    const Operand filter = Table(1, m, [&](int64_t, int64_t j) {
      const int64_t distance = std::min(j, m - j);
      return distance < n ? std::conj(chirp(distance)) / static_cast<double>(m)
                          : 0;
    });
    x = e_.Pad(Multiply(e_.Pad(x, 1, 0, 2 - parts), chirps), 2, 0, m - n);
    x = Multiply((*this)(x, batch, 2, m, m), (*this)(filter, 1, 2, m, m));
    return Multiply(Fourier(e_, -sign_)(x, batch, 2, m, n), chirps);
  }

  Emitter& e_;
  const int64_t sign_;
};

// How many parts its numbers have.
absl::StatusOr<int64_t> PartsOf(NodeView& node, const Dims& shape) {
  const int64_t parts =
      node.sizes().Settle(shape.back(), "tells real from complex numbers");
  if (IsFloat(node.Type(0).data_type) && (parts == 1 || parts == 2))
    return parts;
  return Invalid("the input is ", node.Type(0),
                 ", but must be floating-point and end in an axis of 1 or 2");
}

absl::StatusOr<int64_t> ReadLength(NodeView& node, int input,
                                   const Dim& fallback) {
  int64_t length = 0;
  if (node.Has(input)) {
    WELDNN_ASSIGN_OR_RETURN(const Number given, node.KnownScalar(input));
    length = given.CastTo(DataType::kInt64).As<int64_t>();
  } else {
    length = node.sizes().Settle(fallback, "transforms a fixed length");
  }
  if (length < 1 || length > kMaxLength)
    return Invalid("a length is ", length, ", but must be from 1 to ",
                   kMaxLength);
  WELDNN_RETURN_IF_ERROR(node.Spend(128 * length));
  return length;
}

// Cuts or pads the signals to `length`.
Operand WithLength(NodeView& node, Operand x, const Dim& old, int64_t length) {
  const Dim kept = Min(old, length);
  return node.Pad(node.Slice(x, 2, 0, kept), 2, 0, length - kept);
}

Outputs Dft(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(Dims shape, node.ShapeOf(0, 2));
  WELDNN_ASSIGN_OR_RETURN(const int64_t parts, PartsOf(node, shape));
  WELDNN_ASSIGN_OR_RETURN(
      const Number given,
      node.Has(2) ? node.KnownScalar(2)
                  : Number(node.opset() < 20 ? node.Int("axis", 1) : -2));
  WELDNN_ASSIGN_OR_RETURN(
      const int64_t axis,
      ResolveAxis(given.CastTo(DataType::kInt64).As<int64_t>(),
                  std::ssize(shape)));
  if (axis + 1 == std::ssize(shape))
    return Invalid("the last axis holds a number's parts, and is no signal");
  const bool inverse = node.Flag("inverse");
  const bool one_sided = node.Flag("onesided");
  const bool to_real = inverse && one_sided;
  if (one_sided && parts != (inverse ? 2 : 1))
    return Invalid("onesided goes from real to complex numbers, and back");
  const Dim old = shape[axis];
  WELDNN_ASSIGN_OR_RETURN(const int64_t n,
                          ReadLength(node, 1, to_real ? 2 * (old - 1) : old));
  const Dim outer = Product(Dims(shape.begin(), shape.begin() + axis));
  const Dim inner = Product(Dims(shape.begin() + axis + 1, shape.end() - 1));
  Operand x =
      node.Transpose(node.InputAs(0, {outer, old, inner, parts}), {0, 2, 3, 1});
  x = WithLength(node, node.Reshape(x, {outer * inner, parts, old}), old, n);
  if (to_real) {
    // Each frequency stands for its mirror image too.
    const Operand twice = node.Mul(node.Iota(n), 2);
    const Operand count =
        node.Add(node.Cast(node.Binary(Op::kLesserOrEqual, twice, n), kFloat32),
                 node.Cast(node.Binary(Op::kLogicalAnd, node.Less(0, twice),
                                       node.Less(twice, n)),
                           kFloat32));
    x = node.Where(node.Equal(count, 0), 0, node.Mul(x, count));
  }
  shape[axis] = one_sided && !inverse ? n / 2 + 1 : n;
  shape.back() = to_real ? 1 : 2;
  x = Fourier(node, inverse ? 1 : -1)(x, outer * inner, parts, n,
                                      shape[axis].number());
  if (inverse) x = node.Div(x, n);
  x = node.Reshape(node.Slice(x, 1, 0, shape.back()),
                   {outer, inner, shape.back(), shape[axis]});
  return Output(node, node.Reshape(node.Transpose(x, {0, 3, 1, 2}), shape));
}

Outputs Stft(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(Dims shape, node.ShapeOf(0, 2, 3));
  if (shape.size() == 2) shape.push_back(1);  // As PyTorch exports it.
  WELDNN_ASSIGN_OR_RETURN(const int64_t parts, PartsOf(node, shape));
  WELDNN_ASSIGN_OR_RETURN(const int64_t step, ReadLength(node, 1, 0));
  WELDNN_ASSIGN_OR_RETURN(
      const int64_t n,
      ReadLength(node, 3,
                 node.Has(2) ? node.Type(2).element_count() : shape[1]));
  WELDNN_RETURN_IF_ERROR(node.ExpectShape(2, {n}));
  if (!node.sizes().DemandAtLeast(shape[1], n, "needs a whole frame"))
    return Invalid("a frame has ", n, " samples, but the signal ", shape[1]);
  const Dim frames = FloorDiv(shape[1] - n, step) + 1;
  const Operand places =
      node.Add(node.Mul(node.Iota(frames, 1), step), node.Iota(n));
  Operand x = node.Transpose(
      node.Gather(node.InputAs(0, {shape[0], shape[1], parts}), places, 1),
      {0, 1, 3, 2});
  if (node.Has(2)) x = node.Mul(x, node.Input(2));
  const Dim batch = shape[0] * frames;
  const int64_t bins = node.Flag("onesided", true) ? n / 2 + 1 : n;
  x = Fourier(node, -1)(node.Reshape(x, {batch, parts, n}), batch, parts, n,
                        bins);
  return Output(node,
                node.Transpose(node.Reshape(x, {shape[0], frames, 2, bins}),
                               {0, 1, 3, 2}));
}

Outputs MelWeightMatrix(NodeView& node) {
  WELDNN_ASSIGN_OR_RETURN(const int64_t bands, ReadLength(node, 0, 0));
  WELDNN_ASSIGN_OR_RETURN(const int64_t n, ReadLength(node, 1, 0));
  WELDNN_ASSIGN_OR_RETURN(const Number rate, node.KnownScalar(2));
  WELDNN_ASSIGN_OR_RETURN(const Number lowest, node.KnownScalar(3));
  WELDNN_ASSIGN_OR_RETURN(const Number highest, node.KnownScalar(4));
  WELDNN_ASSIGN_OR_RETURN(const DataType type,
                          ToDataType(node.Int("output_datatype", 1)));
  const int64_t bins = n / 2 + 1;
  // The mel scale, but for a factor that cancels.
  const double low = std::log1p(lowest.As<double>() / 700);
  const double step = (std::log1p(highest.As<double>() / 700) - low) /
                      static_cast<double>(bands + 2);
  Ints edges;
  for (int64_t i = 0; i < bands + 2; ++i) {
    const double hertz = 700 * std::expm1(low + step * static_cast<double>(i));
    const double bin =
        std::floor(static_cast<double>(n + 1) * hertz / rate.As<double>());
    if (!(step >= 0 && bin >= 0 && bin < static_cast<double>(bins)))
      return Invalid("the edges must rise from 0 to half the sample rate");
    edges.push_back(static_cast<int64_t>(bin));
  }
  WELDNN_RETURN_IF_ERROR(node.Spend(8 * bins * bands));
  WELDNN_ASSIGN_OR_RETURN(Tensor weights, Tensor::Zeros({type, {bins, bands}}));
  for (int64_t band = 0; band < bands; ++band) {
    const int64_t peak = edges[band + 1];
    weights.Set(peak * bands + band, 1);
    for (int64_t bin = edges[band] + 1; bin < edges[band + 2]; ++bin) {
      if (bin == peak) continue;
      const int64_t foot = edges[bin < peak ? band : band + 2];
      weights.Set(bin * bands + band, static_cast<double>(bin - foot) /
                                          static_cast<double>(peak - foot));
    }
  }
  return Output(Binding::Of(weights));
}

constexpr Converter kConverters[] = {
    {"DFT", 1, 3, Dft},
    {"MelWeightMatrix", 5, 5, MelWeightMatrix},
    {"STFT", 2, 4, Stft},
};

}  // namespace

absl::Span<const Converter> SignalConverters() { return kConverters; }

}  // namespace weldnn::onnx
