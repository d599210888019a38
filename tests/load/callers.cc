#include "tests/load/callers.h"

#include <optional>
#include <utility>
#include <vector>

#include "base/file.h"
#include "gtest/gtest.h"

namespace weldnn::test {
namespace {

using enum DataType;

struct Question {
  NamedTensors inputs;
  std::optional<Tensor> y;  // Nothing if the call is in error.
};

// Whether this thread's call is to give up, if it is asked.
thread_local bool is_impatient = false;

// Fewer programs than the open model needs, so that they come and go.
SessionOptions Options() {
  return {.max_programs = 4, .should_stop = [] { return is_impatient; }};
}

Tensor Noise(const TensorType& type, int64_t most, Dice& dice) {
  return Filled(type, [&](int64_t /*index*/) { return dice.Between(0, most); });
}

int64_t IntegerAt(const Tensor& x, int64_t index) {
  return x.Get(index).As<int64_t>();
}

Question OfOpenModel(Dice& dice) {
  const int64_t rows = dice.OneIn(16) ? 0 : dice.Between(1, 300);
  const int64_t columns = dice.OneIn(16) ? 0 : dice.Between(1, 100);
  const int64_t a = dice.OneIn(4) ? 1 : rows;
  const int64_t b = dice.OneIn(4) ? 1 : rows + (dice.OneIn(16) ? 2 : 0);
  const Tensor x = Noise({kFloat32, {a, columns}}, 9, dice);
  const Tensor z = Noise({kFloat32, {b, columns}}, 9, dice);
  Question question = {{{"x", x}, {"z", z}}};
  if (a != b && a != 1 && b != 1) return question;
  int64_t sum = 0;
  question.y = Filled({kFloat32, {a == 1 ? b : a, columns}}, [&](int64_t i) {
    if (i % columns == 0) sum = 0;
    return sum +=
           IntegerAt(x, i % (a * columns)) + IntegerAt(z, i % (b * columns));
  });
  return question;
}

Question OfFlow(Dice& dice) {
  const int64_t trips = dice.Between(0, 12);
  const int64_t columns = dice.Between(1, 40);
  const Tensor x = Noise({kFloat32, {1, columns}}, 3, dice);
  std::vector<int64_t> rows;
  for (int64_t i = 0; i < (1 + trips) * columns; ++i) {
    const int64_t row = i / columns;
    rows.push_back(row == 0       ? IntegerAt(x, i)
                   : row % 2 == 0 ? -rows[i - columns]
                                  : rows[i - columns] + 1);
  }
  std::erase_if(rows, [](int64_t element) { return element <= 1; });
  return {{{"trips", Full({kInt64, {}}, trips)}, {"x", x}},
          Filled({kFloat32, {std::ssize(rows)}},
                 [&](int64_t i) { return rows[i]; })};
}

// Each row of x has one number that is not the zero point, which keeps this
// quick. The larger results are of the size that a session recycles.
Question OfIntegers(Dice& dice) {
  constexpr int64_t kDepth = 32;
  constexpr int64_t kColumns = 96;
  const int64_t rows = dice.Between(1, 400);
  const int64_t zero = dice.Between(0, 255);
  const Tensor numbers = Noise({kUint8, {rows}}, 255, dice);
  const Tensor x = Filled({kUint8, {rows, kDepth}}, [&](int64_t i) {
    const int64_t row = i / kDepth;
    return i % kDepth == row % kDepth ? IntegerAt(numbers, row) : zero;
  });
  return {{{"x", x}, {"zero", Full({kUint8, {}}, zero)}},
          Filled({kInt32, {rows, kColumns}}, [&](int64_t i) {
            const int64_t weight = i % (kDepth * kColumns) % 251 - 125;
            return (IntegerAt(numbers, i / kColumns) - zero) * weight;
          })};
}

}  // namespace

Callers::Callers(const Context& context)
    : open_(OpenModel(context, "open", Options())),
      flow_(OpenModel(context, "flow", Options())),
      int8_(OpenModel(context, "int8", Options())) {}

void Callers::Call(Dice& dice) {
  const std::pair<const Session&, Question (*)(Dice&)> models[] = {
      {open_, OfOpenModel}, {flow_, OfFlow}, {int8_, OfIntegers}};
  const auto& [session, ask] = models[dice.Between(0, 2)];
  const auto [inputs, y] = ask(dice);
  is_impatient = dice.OneIn(8);
  const absl::StatusOr<NamedTensors> outputs = session.Run(inputs);
  if (is_impatient && absl::IsCancelled(outputs.status())) {
    ++stopped_;
  } else if (!y) {
    EXPECT_TRUE(absl::IsInvalidArgument(outputs.status())) << outputs.status();
  } else {
    ASSERT_EQ(outputs.status(), absl::OkStatus());
    const Tensor& actual = outputs->at("y");
    ASSERT_EQ(ToString(actual.type), ToString(y->type));
    EXPECT_TRUE(AsText(actual.data) == AsText(y->data)) << ToString(y->type);
    ++results_;
  }
}

}  // namespace weldnn::test
