// Kernels that the page shows as one, and what they cost together.

#ifndef WELDNN_TOOLS_CLI_PAGE_GROUPS_H_
#define WELDNN_TOOLS_CLI_PAGE_GROUPS_H_

#include <cstddef>
#include <string>
#include <vector>

#include "tools/cli/page/folding.h"
#include "tools/cli/report/report.h"

namespace weldnn::cli {

struct Group {
  // `numbers` are those of its kernels in the report.
  Group(const ProgramReport& report, std::vector<size_t> numbers);
  static Group OfRange(const ProgramReport& report, size_t begin, size_t end);

  // Of the machine's limit.
  double share() const { return ms > 0 ? floor_ms / ms : 0; }

  std::vector<size_t> kernels;
  double flops = 0;
  double bytes = 0;
  double ms = 0;
  double floor_ms = 0;
  std::string
      limit;  // The one behind the most of that. Empty if there is none.
};

// Of the kernels that do the same, whatever their labels.
std::vector<Fold> FoldsOf(const ProgramReport& report);

// One for each kernel of the fold's block, with all its repeats.
std::vector<Group> GroupsOf(const ProgramReport& report, const Fold& fold);

// For such a group.
Title TitleOf(const ProgramReport& report, const Group& group);

}  // namespace weldnn::cli

#endif  // WELDNN_TOOLS_CLI_PAGE_GROUPS_H_
