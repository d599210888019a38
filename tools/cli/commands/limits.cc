// weldnn limits

#include <cstdint>
#include <set>

#include "api/driver/machine_limits.h"
#include "base/status.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/report/report_json.h"
#include "tools/cli/report/report_text.h"

namespace weldnn::cli {

absl::Status Limits(int threads, const LimitsFlags& flags) {
  std::set<int64_t> sizes;
  for (int64_t size = MachineLimits::kMostBytes; size > 0; size /= 4)
    sizes.insert(size);
  WELDNN_ASSIGN_OR_RETURN(const MachineLimits limits,
                          MeasureLimits(threads, sizes));
  flags.json ? PrintJson(limits) : PrintTable("<<", LimitRows(limits));
  return absl::OkStatus();
}

}  // namespace weldnn::cli
