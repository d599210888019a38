#include "codegen/peak_loops.h"

#include <functional>
#include <optional>
#include <utility>

#include "base/status.h"

namespace weldnn::codegen {
namespace {

struct Product {
  std::string factors;
  int depth;  // The products that one step adds to a lane.
  std::function<Value(Value first, Value second, Value sum)> step;
};

// Of words, whatever the instruction sums in.
Product ProductOf(std::string factors, int depth, const DotInstruction* dot) {
  const Scalar scalar = IsFloat(dot->first) ? Scalar::kF32 : Scalar::kI32;
  return {std::move(factors), depth, [=](Value a, Value b, Value sum) {
            return BitCast(Dot(*dot, a, b, BitCast(sum, scalar)), Scalar::kI32);
          }};
}

std::vector<Product> ProductsOf(const Target& target) {
  using enum DataType;
  const auto fma = [](Value a, Value b, Value sum) {
    const auto real = [](Value x) { return BitCast(x, Scalar::kF32); };
    return BitCast(Fma(real(a), real(b), real(sum)), Scalar::kI32);
  };
  const DotInstruction* shorts = target.FindDot(kInt16, kInt16);
  std::vector<Product> products = {{"float32", 1, fma},
                                   ProductOf("int16", 2, shorts)};
  if (const DotInstruction* dot = target.FindDot(kBFloat16, kBFloat16))
    products.push_back(ProductOf("bfloat16", 2, dot));
  const std::optional<DataType> bytes = target.ByteFactors();
  if (!bytes) return products;

  const DotInstruction* square = target.FindDot(*bytes, kInt8, /*square=*/true);
  const DotInstruction* dot =
      square != nullptr ? square : target.FindDot(*bytes, kInt8);
  const DotInstruction* narrow = target.FindDot(kUint4, kInt8);
  const int depth = square != nullptr ? 8 : 4;
  products.push_back(ProductOf("int8", depth, dot));
  products.push_back(
      ProductOf("int4", depth, narrow != nullptr ? narrow : dot));
  return products;
}

// Keeps them from being dropped.
void StoreAll(Value place, const Values& values) {
  Value all = values[0];
  for (size_t i = 1; i < values.size(); ++i) all = all ^ values[i];
  Store(place, all);
}

// Each sum is also a factor, so that no product can leave the loop.
void EmitProducts(Emitter& emitter, const Product& product, int count) {
  const int lanes = emitter.target().lanes;
  const auto vector = [&](int i) {
    return Load(Advance(emitter.scratch(), Scalar::kI32, i * lanes),
                Scalar::kI32, lanes);
  };
  Values sums;
  for (int i = 0; i < count; ++i) sums.push_back(vector(i));
  const Value factor = vector(count);
  StoreAll(emitter.scratch(), emitter.For(emitter.begin(), emitter.end(), sums,
                                          [&](Value /*turn*/, Values running) {
                                            for (Value& sum : running)
                                              sum = product.step(sum, factor,
                                                                 sum);
                                            return running;
                                          }));
}

struct Reading {
  int64_t streams;
  int64_t prefetch;  // How many bytes ahead, if at all.
};

void EmitReads(Emitter& emitter, Reading reading) {
  constexpr int64_t kLine = 64;
  constexpr size_t kSums = 4;
  const int lanes = emitter.target().lanes;
  const int64_t piece = kReadBytes / reading.streams;
  const Value length = emitter.end() / reading.streams;
  const auto read = [&](Value turn, Values sums) {
    size_t next = 0;
    for (int64_t stream = 0; stream < reading.streams; ++stream) {
      const Value start = Advance(emitter.scratch(), Scalar::kU8,
                                  length * stream + turn * piece);
      for (int64_t at = 0; at < piece; at += 4 * lanes) {
        if (reading.prefetch > 0 && at % kLine == 0)
          Prefetch(Advance(start, Scalar::kU8, at + reading.prefetch));
        Value& sum = sums[next++ % kSums];
        sum = sum ^ Load(Advance(start, Scalar::kU8, at), Scalar::kI32, lanes);
      }
    }
    return sums;
  };
  const Value zero = emitter.Int(0);
  StoreAll(Advance(emitter.scratch(), Scalar::kU8, emitter.end()),
           emitter.For(zero, emitter.begin(),
                       Values(kSums, emitter.Constant(Scalar::kI32, 0, lanes)),
                       [&](Value /*pass*/, const Values& sums) {
                         return emitter.For(zero, length / piece, sums, read);
                       }));
}

}  // namespace

absl::StatusOr<std::vector<ProductLoop>> CompileProductLoops(
    const Target& target) {
  // Enough to hide a step's latency. The rest are for its other values.
  const int sums = target.vector_registers - 4;
  std::vector<ProductLoop> loops;
  for (const Product& product : ProductsOf(target)) {
    const auto body = [&](Emitter& x) { EmitProducts(x, product, sums); };
    WELDNN_ASSIGN_OR_RETURN(Code code, Compile(body, target));
    loops.push_back({product.factors, 2 * product.depth * target.lanes * sums,
                     std::move(code)});
  }
  return loops;
}

absl::StatusOr<std::vector<Code>> CompileReadLoops(const Target& target) {
  std::vector<Code> loops;
  for (const Reading reading : {Reading{2, 0}, {4, 0}, {8, 512}}) {
    const auto body = [&](Emitter& x) { EmitReads(x, reading); };
    WELDNN_ASSIGN_OR_RETURN(loops.emplace_back(), Compile(body, target));
  }
  return loops;
}

}  // namespace weldnn::codegen
