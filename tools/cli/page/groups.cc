#include "tools/cli/page/groups.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "absl/strings/str_cat.h"

namespace weldnn::cli {

Group::Group(const ProgramReport& report, std::vector<size_t> numbers)
    : kernels(std::move(numbers)) {
  std::map<std::string, double> by_limit;
  for (const size_t number : kernels) {
    const KernelReport& kernel = report.kernels[number];
    flops += kernel.summary.flops;
    bytes += kernel.summary.bytes;
    ms += kernel.ms.value_or(0);
    if (!kernel.floor) continue;
    floor_ms += kernel.floor->ms;
    by_limit[kernel.floor->limit] += kernel.floor->ms;
  }
  const auto most = std::ranges::max_element(
      by_limit, {}, [](const auto& entry) { return entry.second; });
  if (most != by_limit.end()) limit = most->first;
}

Group Group::OfRange(const ProgramReport& report, size_t begin, size_t end) {
  std::vector<size_t> numbers(end - begin);
  std::iota(numbers.begin(), numbers.end(), begin);
  return {report, std::move(numbers)};
}

std::vector<Fold> FoldsOf(const ProgramReport& report) {
  std::vector<std::string> likenesses;
  for (const KernelReport& kernel : report.kernels) {
    const StepSummary& summary = kernel.summary;
    likenesses.push_back(absl::StrCat(summary.kind, " ", kernel.result, " ",
                                      summary.flops, " ", kernel.calls, " ",
                                      TitleOf(summary).operators));
  }
  return FindFolds(likenesses);
}

std::vector<Group> GroupsOf(const ProgramReport& report, const Fold& fold) {
  std::vector<Group> groups;
  for (size_t first = fold.first; first < fold.first + fold.length; ++first) {
    std::vector<size_t> numbers;
    for (size_t i = first; i < fold.end(); i += fold.length)
      numbers.push_back(i);
    groups.emplace_back(report, std::move(numbers));
  }
  return groups;
}

Title TitleOf(const ProgramReport& report, const Group& group) {
  std::vector<std::string> labels;
  for (const size_t number : group.kernels)
    labels.push_back(TitleOf(report.kernels[number].summary).label);
  return {TitleOf(report.kernels[group.kernels[0]].summary).operators,
          CommonName(labels)};
}

}  // namespace weldnn::cli
