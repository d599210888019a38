// What WebNN does not have: normalizations with their gradients, and recurrent
// layers.

#include <optional>
#include <string>
#include <vector>

#include "tests/differential/seeds.h"

namespace weldnn::test {
namespace {

struct Problem {
  Shape shape;
  int64_t axis;
  int64_t groups = 0;  // 0 for batch norm.
  DataType type = DataType::kFloat32;
};

Problem AnyProblem(Network& net) {
  const int64_t rank = net.Draw(2, 5);
  Problem problem = {AnyShape(net, rank), net.Draw(1, rank - 1)};
  if (net.OneIn(2)) problem.axis = net.OneIn(2) ? 1 : rank - 1;
  problem.type = AnyFloat(net);
  if (net.OneIn(2)) {
    const int64_t channels = problem.shape[problem.axis];
    problem.groups = net.Draw(1, channels);
    while (channels % problem.groups != 0) --problem.groups;
  }
  return problem;
}

// Sets that are summed in chunks: of even heights, with rows left over (one,
// in the third), and long ones with channels first.
std::vector<Problem> LongProblems() {
  return {{{4, 14, 14, 72}, 3},   {{1, 1009, 40}, 2},        {{257, 256}, 1},
          {{2, 331, 300}, 2, 10}, {{2, 16, 16, 320}, 3, 32}, {{1201, 5, 3}, 1},
          {{3, 2, 90001}, 1},     {{1, 4, 70001}, 1, 1}};
}

std::optional<Operand> MaybeChannels(Network& net, const Problem& problem) {
  if (net.OneIn(4)) return std::nullopt;
  return net.In({problem.shape[problem.axis]}, problem.type);
}

Operand Statistic(Network& net, const Problem& problem, Range range) {
  return net.In(problem.groups == 0 ? Shape{problem.shape[problem.axis]}
                                    : Shape{problem.shape[0], problem.groups},
                problem.type, range);
}

std::vector<Operand> Forward(Network& net, const Problem& problem) {
  // A mean far from 0 would show a variance taken as E[x²] - E[x]².
  const Range range = net.OneIn(2) ? Range{-1, 3} : Range{20, 24};
  const Operand x = net.In(problem.shape, problem.type, range);
  const BatchNormalizationOptions options = {MaybeChannels(net, problem),
                                             MaybeChannels(net, problem),
                                             problem.axis, 0.1};
  std::vector<Operand> results =
      problem.groups == 0
          ? net.BatchNormalizationTraining(x, options)
          : net.GroupNormalizationTraining(x, problem.groups, options);
  if (net.OneIn(2)) results[0] = net.Relu(results[0]);
  if (problem.groups > 0) {
    GroupNormalizationOptions given = {options.scale, options.bias};
    given.axis = problem.axis;
    if (net.OneIn(2)) {
      given.mean = Statistic(net, problem, range);
      given.variance = Statistic(net, problem, {0.5, 2});
    } else {
      given.epsilon = 0.5;
    }
    results.push_back(net.GroupNormalization(x, problem.groups, given));
  }
  return results;
}

// The statistics are not the input's, so that no gradient cancels to nothing.
std::vector<Operand> Backward(Network& net, const Problem& problem,
                              Gradients wanted, bool use_global_stats) {
  Operand dy = net.In(problem.shape, problem.type, {-1, 2});
  if (net.OneIn(2)) {
    dy = net.ReluBackward(dy, net.In(problem.shape, problem.type));
  }
  const Operand x = net.In(problem.shape, problem.type, {20, 24});
  const Operand mean = Statistic(net, problem, {21, 21.5});
  const Operand variance = Statistic(net, problem, {0.5, 2});
  const std::optional<Operand> scale = MaybeChannels(net, problem);
  if (problem.groups > 0) {
    return net.GroupNormalizationBackward(
        dy, x, mean, variance, problem.groups,
        {scale, problem.axis, 0.1, use_global_stats,
         wanted == Gradients::kData ? wanted : Gradients::kAll});
  }
  const auto sum = [&] {
    return wanted == Gradients::kData && net.OneIn(2)
               ? MaybeChannels(net, problem)
               : std::nullopt;
  };
  return net.BatchNormalizationBackward(
      dy, x, mean, variance,
      {scale, sum(), sum(), problem.axis, 0.1, use_global_stats, wanted});
}

TEST(Differential, BatchAndGroupNormalization) {
  CheckSeeds(24, [](Network& net) { return Forward(net, AnyProblem(net)); });
}

TEST(Differential, BatchAndGroupNormalizationBackward) {
  CheckSeeds(30, [](Network& net) {
    const Problem problem = AnyProblem(net);
    const auto wanted = static_cast<Gradients>(net.Draw(0, 2));
    return Backward(net, problem, wanted, net.OneIn(4));
  });
}

TEST(Differential, LongSets) {
  uint32_t seed = 0;
  for (const Problem& problem : LongProblems()) {
    Network forward(seed++);
    forward.Check(Forward(forward, problem));
    Network backward(seed++);
    backward.Check(Backward(backward, problem, Gradients::kAll, false));
  }
}

TEST(Differential, NormalizationsBetweenConvolutions) {
  CheckSeeds(6, [](Network& net) {
    const auto conv = [&](Operand x) {
      return net.Conv2d(x, net.Weights({24, 24, 1, 1}));
    };
    const Operand x = conv(net.In({2, 24, 9, 11}));
    return std::vector{
        conv(net.Relu(net.BatchNormalizationTraining(x)[0])),
        conv(net.GroupNormalization(x, net.Pick<int64_t>({1, 3, 24}))),
        conv(net.LocalResponseNormalization(x, net.Pick<int64_t>({5, 12})))};
  });
}

TEST(Differential, LocalResponseNormalization) {
  CheckSeeds(30, [](Network& net) {
    const int64_t rank = net.Draw(2, 5);
    const bool within = net.OneIn(3);
    const Shape shape = AnyShape(net, rank, within ? 2000 : 20000);
    const DataType type = AnyFloat(net);
    const auto size = net.Pick<int64_t>({1, 2, 3, 4, 5, 5, 12});
    const LocalResponseNormalizationOptions options = {
        .alpha = 0.5,
        .beta = net.Pick<double>({0.75, 0.75, 0.5, 1, 0.3}),
        .k = 1.5,
        .region = within ? ResponseRegion::kWithin : ResponseRegion::kAcross,
        .axis = net.Draw(1, rank - 1)};
    const Operand x = net.In(shape, type);
    return net.OneIn(2) ? net.LocalResponseNormalization(x, size, options)
                        : net.LocalResponseNormalizationBackward(
                              net.In(shape, type), x, size, options);
  });
}

TEST(Differential, RecurrentLayersOfOnnx) {
  CheckSeeds(16, [](Network& net) {
    const auto layout = net.Pick<std::string>({"n", "zrn", "iofg", "iofg"});
    const bool is_lstm = layout == "iofg";
    std::vector<std::string> names(is_lstm ? 3 : 2);
    for (std::string& name : names) {
      name = net.Pick<std::string>({"elu", "hardSigmoid", "leakyRelu", "linear",
                                    "scaledTanh", "softplus", "softsign"});
    }
    std::vector<double> parameters(2 * names.size(), 0.5);
    parameters[net.Draw(0, 3)] = 0.25;
    Attributes attributes = {{"steps", int64_t{3}},
                             {"hiddenSize", int64_t{9}},
                             {"direction", std::string("both")},
                             {"returnSequence", true},
                             {"layout", layout},
                             {"activations", names},
                             {"activationParameters", parameters},
                             {"clip", Number(0.9)}};
    const int64_t rows = 9 * std::ssize(layout);
    std::vector<std::optional<Operand>> operands = {
        net.In({3, 2, 5}), net.Weights({2, rows, 5}), net.Weights({2, rows, 9}),
        net.Weights({2, rows}), std::nullopt};
    if (is_lstm) {
      operands.emplace_back(net.Weights({2, 27}));
      for (const char* flag :
           {"coupledGates", "peepAtNewCell", "returnCellSequence"})
        attributes.Set(flag, net.OneIn(2));
    }
    return net.Apply(is_lstm ? Op::kLstm : Op::kGru, operands, attributes)
        .back();
  });
}

}  // namespace
}  // namespace weldnn::test
