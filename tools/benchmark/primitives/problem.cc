#include "tools/benchmark/primitives/problem.h"

#include <algorithm>
#include <random>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "base/status.h"

namespace weldnn::benchmark {
namespace {

template <typename T>
bool Choose(std::string_view word, const std::vector<std::string_view>& choices,
            T& choice) {
  const auto found = std::ranges::find(choices, word);
  choice = static_cast<T>(found - choices.begin());
  return found != choices.end();
}

void FillUniformly(Tensor& tensor, float low, float high) {
  std::minstd_rand random(static_cast<uint32_t>(1000 + 100 * high));
  auto* elements = reinterpret_cast<float*>(tensor.data.mutable_data());
  std::generate_n(elements, tensor.type.element_count(), [&] {
    return low + (high - low) * static_cast<float>(random()) * 0x1p-31F;
  });
}

}  // namespace

TensorType Problem::src() const {
  return {DataType::kFloat32,
          channels_last ? Shape{nchw[0], nchw[2], nchw[3], nchw[1]} : nchw};
}

absl::StatusOr<Problem> ParseProblem(std::string_view text) {
  const std::vector<std::string_view> words = absl::StrSplit(text, '/');
  Problem problem = {};
  if (words.size() == 4 &&
      Choose(words[0], {"batch", "group", "lrn"}, problem.norm) &&
      Choose(words[1], {"inference", "training", "backward"}, problem.pass) &&
      Choose(words[2], {"nchw", "nhwc"}, problem.channels_last)) {
    for (const std::string_view extent : absl::StrSplit(words[3], 'x')) {
      // CheckLimits refuses the 0.
      if (!absl::SimpleAtoi(extent, &problem.nchw.emplace_back())) {
        problem.nchw.back() = 0;
      }
    }
  }
  if (problem.nchw.size() != 4) {
    return Invalid("the case is ", text,
                   ", but must be like batch/backward/nhwc/32x64x56x56");
  }
  WELDNN_RETURN_IF_ERROR(At(text, CheckLimits(problem.src())));
  return problem;
}

absl::StatusOr<NamedTensors> MakeArguments(const Problem& problem) {
  const Shape image = problem.src().shape;
  const Shape channels = {problem.nchw[1]};
  const Shape sets = problem.norm == Problem::Norm::kGroup
                         ? Shape{problem.nchw[0], Problem::kGroups}
                         : channels;
  struct Argument {
    std::string name;
    Shape shape;
    float low = 0;
    float high = 0;  // Also the seed, so no two are alike.
  };
  std::vector<Argument> list = {
      {"src", image, -1, 3},         {"dst", image},
      {"scale", channels, 0.5, 1.5}, {"shift", channels, -1, 1},
      {"mean", sets, 0.75, 1.25},    {"variance", sets, 1, 1.75}};
  if (problem.pass == Problem::Pass::kBackward) {
    list.insert(list.end(), {{"diff_dst", image, -1, 2},
                             {"diff_src", image},
                             {"diff_scale", channels},
                             {"diff_shift", channels}});
  }
  NamedTensors arguments;
  for (const auto& [name, shape, low, high] : list) {
    WELDNN_ASSIGN_OR_RETURN(arguments[name],
                            Tensor::Zeros({DataType::kFloat32, shape}));
    if (low < high) FillUniformly(arguments[name], low, high);
  }
  return arguments;
}

}  // namespace weldnn::benchmark
