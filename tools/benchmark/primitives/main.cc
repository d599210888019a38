// Times one library on one case, or compares the results of both, and prints
// the answer as JSON.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>
#include <iostream>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "base/status.h"
#include "tools/benchmark/primitives/problem.h"

namespace weldnn::benchmark {
namespace {

constexpr double kWarmUpShare = 0.3;

// In seconds, and of one run at least.
absl::StatusOr<double> MedianTime(const Prepared& prepared, double seconds) {
  using Clock = std::chrono::steady_clock;
  std::vector<double> times;
  for (double total = 0; times.empty() || total < seconds;) {
    const Clock::time_point start = Clock::now();
    WELDNN_RETURN_IF_ERROR(prepared.run());
    times.push_back(
        std::chrono::duration<double>(Clock::now() - start).count());
    total += times.back();
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

// Over the largest expected value, and 1 for anything that is not finite.
double Difference(const Tensor& actual, const Tensor& expected) {
  const auto* a = reinterpret_cast<const float*>(actual.data.data());
  const auto* e = reinterpret_cast<const float*>(expected.data.data());
  const int64_t count = expected.type.element_count();
  float difference = 0;
  float largest = 0;
  for (int64_t i = 0; i < count; ++i) {
    if (!std::isfinite(a[i] - e[i])) return 1;
    difference = std::max(difference, std::abs(a[i] - e[i]));
    largest = std::max(largest, std::abs(e[i]));
  }
  return difference == 0 ? 0 : difference / std::max(largest, difference);
}

absl::StatusOr<std::string> Check(const Problem& problem, int threads,
                                  const std::string& library) {
  WELDNN_ASSIGN_OR_RETURN(NamedTensors ours, MakeArguments(problem));
  WELDNN_ASSIGN_OR_RETURN(const Prepared weldnn,
                          PrepareWeldnn(problem, threads, ours));
  WELDNN_RETURN_IF_ERROR(weldnn.run());
  WELDNN_ASSIGN_OR_RETURN(NamedTensors theirs, MakeArguments(problem));
  WELDNN_ASSIGN_OR_RETURN(const Prepared onednn,
                          PrepareOnednn(problem, threads, theirs, library));
  // The scale's gradient magnifies an error in the mean by the size of its set,
  // so both backward passes start from the same statistics.
  if (problem.pass == Problem::Pass::kBackward) {
    for (const char* name : {"mean", "variance"}) {
      const Buffer& data = ours.at(name).data;
      std::memcpy(theirs.at(name).data.mutable_data(), data.data(),
                  data.size());
    }
  }
  WELDNN_RETURN_IF_ERROR(onednn.run());
  double error = 0;
  for (const auto& [name, tensor] : ours) {
    error = std::max(error, Difference(tensor, theirs.at(name)));
  }
  return absl::StrCat(R"({"error": )", error, R"(, "implementation": ")",
                      onednn.implementation, "\"}");
}

absl::StatusOr<std::string> Answer(const std::vector<std::string>& words) {
  int threads = 0;
  double seconds = 0;
  if (words.size() != 5 ||
      (words[0] != "check" && words[0] != "weldnn" && words[0] != "onednn") ||
      !absl::SimpleAtoi(words[2], &threads) ||
      !absl::SimpleAtod(words[3], &seconds)) {
    return Invalid(
        "Usage: primitives check|weldnn|onednn CASE THREADS SECONDS LIBDNNL");
  }
  WELDNN_ASSIGN_OR_RETURN(const Problem problem, ParseProblem(words[1]));
  if (words[0] == "check") return Check(problem, threads, words[4]);

  WELDNN_ASSIGN_OR_RETURN(NamedTensors arguments, MakeArguments(problem));
  WELDNN_ASSIGN_OR_RETURN(
      const Prepared prepared,
      words[0] == "weldnn"
          ? PrepareWeldnn(problem, threads, arguments)
          : PrepareOnednn(problem, threads, arguments, words[4]));
  WELDNN_RETURN_IF_ERROR(MedianTime(prepared, kWarmUpShare * seconds).status());
  WELDNN_ASSIGN_OR_RETURN(const double median, MedianTime(prepared, seconds));
  return absl::StrCat(R"({"median_ms": )", 1000 * median, "}");
}

}  // namespace
}  // namespace weldnn::benchmark

int main(int argc, char** argv) {
  const absl::StatusOr<std::string> answer =
      weldnn::benchmark::Answer({argv + 1, argv + argc});
  if (!answer.ok()) {
    std::cerr << answer.status().message() << "\n";
    return 1;
  }
  std::cout << *answer << "\n";
  return 0;
}
