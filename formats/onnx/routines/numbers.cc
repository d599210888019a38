// Counting, determinants, and the bits of numbers.

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "formats/onnx/number_range.h"
#include "formats/onnx/routines/elements.h"
#include "formats/onnx/routines/routines.h"

namespace weldnn::onnx {
namespace {

using Ints = std::vector<int64_t>;

Results Range(Call& call) {
  call.Ignore("stash_type");
  WELDNN_ASSIGN_OR_RETURN(const Number start, call.Scalar(0));
  WELDNN_ASSIGN_OR_RETURN(const Number limit, call.Scalar(1));
  WELDNN_ASSIGN_OR_RETURN(const Number delta, call.Scalar(2));
  WELDNN_ASSIGN_OR_RETURN(
      const NumberRange range,
      NumberRange::Of(call[0].tensor.type.data_type, start, limit, delta));
  WELDNN_ASSIGN_OR_RETURN(Tensor y, NewTensor(range.type));
  for (int64_t i = 0; i < range.type.shape[0]; ++i) y.Set(i, range[i]);
  return Data{Datum::Of(y, /*fixed_axes=*/0)};
}

Results BitCast(Call& call) {
  WELDNN_ASSIGN_OR_RETURN(const int64_t to, call.Required<int64_t>("to"));
  WELDNN_ASSIGN_OR_RETURN(const DataType type, ToDataType(to));
  WELDNN_RETURN_IF_ERROR(call.Input(0).status());
  Datum y = call[0];
  const DataType from = std::exchange(y.tensor.type.data_type, type);
  if (BitWidth(from) != BitWidth(type))
    return Invalid(from, " and ", type, " differ in width");
  y.is_bool = IsBool(to);
  return Data{y};
}

// By elimination, with the largest pivot of each column.
double Determinant(std::vector<double> a, int64_t n) {
  double product = 1;
  for (int64_t k = 0; k < n && product != 0; ++k) {
    int64_t pivot = k;
    for (int64_t row = k + 1; row < n; ++row) {
      if (!(std::abs(a[row * n + k]) <= std::abs(a[pivot * n + k])))
        pivot = row;
    }
    if (pivot != k) {
      std::swap_ranges(&a[k * n], &a[k * n] + n, &a[pivot * n]);
      product = -product;
    }
    product *= a[k * n + k];
    for (int64_t row = k + 1; row < n; ++row) {
      const double factor = a[row * n + k] / a[k * n + k];
      for (int64_t i = k; i < n; ++i) a[row * n + i] -= factor * a[k * n + i];
    }
  }
  return product;
}

Results Det(Call& call) {
  WELDNN_ASSIGN_OR_RETURN(const Tensor x,
                          call.InputAs(0, DataType::kFloat64, 2));
  TensorType type = call[0].tensor.type;
  const int64_t n = type.shape.back();
  if (type.shape.end()[-2] != n)
    return Invalid("the matrices of ", ToString(type), " must be square");
  type.shape.resize(type.rank() - 2);
  WELDNN_ASSIGN_OR_RETURN(Tensor y, NewTensor(type));
  for (int64_t i = 0; i < type.element_count(); ++i) {
    const double* matrix = Elements<double>(x) + i * n * n;
    y.Set(i, Determinant({matrix, matrix + n * n}, n));
  }
  return Data{Datum::Of(y, call[0].fixed_axes)};
}

// The place in the result of each n-gram that is counted.
absl::StatusOr<std::map<Ints, int64_t>> ReadPool(Call& call) {
  WELDNN_ASSIGN_OR_RETURN(const Ints pool, call.Required<Ints>("pool_int64s"));
  WELDNN_ASSIGN_OR_RETURN(Ints starts, call.Required<Ints>("ngram_counts"));
  WELDNN_ASSIGN_OR_RETURN(const Ints places,
                          call.Required<Ints>("ngram_indexes"));
  absl::Status misfit =
      Invalid("ngram_counts and ngram_indexes do not fit the pool");
  starts.push_back(std::ssize(pool));
  if (starts[0] < 0 || !std::ranges::is_sorted(starts)) return misfit;
  std::map<Ints, int64_t> grams;
  auto place = places.begin();
  for (int64_t n = 1; n < std::ssize(starts); ++n) {
    for (int64_t at = starts[n - 1]; at < starts[n]; at += n) {
      if (at + n > starts[n] || place == places.end() || *place < 0 ||
          *place >= kMaxDimension)
        return misfit;
      grams[{pool.begin() + at, pool.begin() + at + n}] = *place++;
    }
  }
  if (grams.empty() || place != places.end()) return misfit;
  return grams;
}

Results TfIdfVectorizer(Call& call) {
  WELDNN_ASSIGN_OR_RETURN(const Tensor x,
                          call.InputAs(0, DataType::kInt64, 1, 2));
  WELDNN_ASSIGN_OR_RETURN(const auto grams, ReadPool(call));
  WELDNN_ASSIGN_OR_RETURN(const auto mode, call.Required<std::string>("mode"));
  if (mode != "TF" && mode != "IDF" && mode != "TFIDF")
    return Unsupported("mode=", mode);
  const int64_t length = x.type.shape.back();
  const int64_t shortest = std::max<int64_t>(call.Int("min_gram_length", 1), 1);
  const int64_t longest =
      std::min({call.Int("max_gram_length", 1), length,
                std::ssize(*call.Find<Ints>("ngram_counts"))});
  const int64_t skips = std::min(call.Int("max_skip_count", 0), length);
  const int64_t width = std::ranges::max(*call.Find<Ints>("ngram_indexes")) + 1;
  const auto weights = call.Find<std::vector<double>>("weights");
  if (weights && std::ssize(*weights) < width)
    return Invalid("there are ", weights->size(), " weights for ", width);

  TensorType type = {DataType::kFloat32, x.type.shape};
  type.shape.back() = width;
  WELDNN_ASSIGN_OR_RETURN(Tensor y, NewTensor(type));
  for (int64_t row = 0; row < type.element_count() / width; ++row) {
    const int64_t* tokens = Elements<int64_t>(x) + row * length;
    float* counts = MutableElements<float>(y) + row * width;
    std::fill_n(counts, width, 0);
    for (int64_t n = shortest; n <= longest; ++n) {
      Ints gram(n);
      for (int64_t step = 1; step <= (n == 1 ? 1 : skips + 1); ++step) {
        for (int64_t at = 0; at + (n - 1) * step < length; ++at) {
          for (int64_t i = 0; i < n; ++i) gram[i] = tokens[at + i * step];
          if (const auto found = grams.find(gram); found != grams.end())
            ++counts[found->second];
        }
      }
    }
    for (int64_t i = 0; i < width && mode != "TF"; ++i) {
      if (mode == "IDF") counts[i] = std::min(counts[i], 1.0f);
      if (weights) counts[i] *= static_cast<float>((*weights)[i]);
    }
  }
  return Data{Datum::Of(y, call[0].fixed_axes | 1 << (type.rank() - 1))};
}

constexpr Routine kRoutines[] = {
    {"BitCast", 1, 1, BitCast},
    {"Det", 1, 1, Det},
    {"Range", 3, 3, Range},
    {"TfIdfVectorizer", 1, 1, TfIdfVectorizer},
};

}  // namespace

absl::Span<const Routine> NumberRoutines() { return kRoutines; }

}  // namespace weldnn::onnx
