#include "tests/load/generation.h"

#include <numeric>
#include <utility>

#include "base/file.h"
#include "base/room.h"
#include "gtest/gtest.h"
#include "tests/differential/is_close.h"

namespace weldnn::test {
namespace {

using enum DataType;
using Tokens = std::vector<int64_t>;

constexpr int64_t kHeadSize = 4;
constexpr int64_t kWidth = 2 * kHeadSize;

// A token's key and its value are both its number plus that of the column.
void ExpectCache(const Tensor& cache, const Tokens& tokens) {
  const int64_t count = std::ssize(tokens);
  const Tensor expected =
      Filled({kFloat32, {1, 2, count, kHeadSize}}, [&](int64_t i) {
        const int64_t row = i / kHeadSize;
        return tokens[row % count] + row / count * kHeadSize + i % kHeadSize;
      });
  ASSERT_EQ(ToString(cache.type), ToString(expected.type));
  const Buffer dense = DenseCopy(Contents::Of(cache)).value();
  EXPECT_TRUE(AsText(dense) == AsText(expected.data)) << count << " tokens";
}

// The queries are 0, so each of the `fresh` last tokens gets the mean of the
// values up to its own.
Tensor Attention(const Tokens& tokens, int64_t fresh) {
  return Filled({kFloat32, {1, fresh, kWidth}}, [&](int64_t i) {
    const int64_t count = std::ssize(tokens) - fresh + i / kWidth + 1;
    const int64_t sum = std::reduce(tokens.begin(), tokens.begin() + count);
    return static_cast<double>(sum + count * (i % kWidth)) /
           static_cast<double>(count);
  });
}

Session OpenDecoder(const Context& context) {
  return OpenModel(context, "decoder", {.grows_caches = true});
}

}  // namespace

Generation::Generation(const Context& context)
    : context_(context), session_(OpenDecoder(context)) {}

void Generation::Step(Dice& dice) {
  const int64_t last_beam = std::ssize(beams_) - 1;
  const int64_t place = dice.Between(0, last_beam);
  std::unique_lock lock(mutex_);
  const Session session = session_;
  const Beam past = dice.OneIn(200) ? Beam() : beams_[place];
  lock.unlock();

  // Leaving the cache's last token out proves the session's guess wrong.
  const bool skips = !past.tokens.empty() && dice.OneIn(200);
  const int64_t fresh = dice.OneIn(8) ? dice.Between(2, 60) : 1;
  const int64_t total = std::ssize(past.tokens) + fresh;
  Tokens tokens = past.tokens;
  if (skips) tokens.pop_back();
  for (int64_t i = 0; i < fresh; ++i) tokens.push_back(dice.Between(0, 99));
  const TensorType rows = {kFloat32, {1, fresh, kWidth}};
  const auto entry = [&](int64_t i) {
    return tokens.end()[i / kWidth - fresh] + i % kWidth;
  };
  const absl::StatusOr<NamedTensors> outputs =
      session.Run({{"query", Full(rows, 0)},
                   {"entries", Filled(rows, entry)},
                   {"past_key", past.keys},
                   {"past_value", past.values},
                   {"last", Full({kInt32, {1}}, tokens.size() - 1)},
                   {"total", Full({kInt32, {}}, total)}});
  ASSERT_EQ(outputs.status(), absl::OkStatus());
  EXPECT_TRUE(IsClose(outputs->at("y"), Attention(tokens, fresh)));
  ExpectCache(past.keys, past.tokens);
  ++steps_;
  if (skips) {
    // It would never grow a cache in place again.
    const Session another = OpenDecoder(context_);
    lock.lock();
    session_ = another;
    return;
  }
  Beam present = {tokens, outputs->at("key"), outputs->at("value")};
  ExpectCache(present.keys, tokens);
  ExpectCache(present.values, tokens);
  if (present.keys.data.data() == past.keys.data.data()) ++steps_in_place_;
  lock.lock();
  std::swap(beams_[dice.OneIn(8) ? dice.Between(0, last_beam) : place],
            present);
  lock.unlock();  // The beam that it replaces is dropped after this.
}

}  // namespace weldnn::test
