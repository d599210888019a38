#include "runtime/cpu_count.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdint>
#include <fstream>
#include <string_view>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/arithmetic.h"

namespace weldnn {
namespace {

constexpr int64_t kNoLimit = INT_MAX;

enum class Version : uint8_t { kOne, kTwo };

// Where a part of the hierarchy with the CPU controller can be seen.
struct Mount {
  Version version;
  std::string group;  // The cgroup that appears as `folder`.
  std::string folder;
};

std::vector<std::string> ReadLines(const std::string& path) {
  std::vector<std::string> lines;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  return lines;
}

bool ListsCpu(std::string_view controllers) {
  return absl::StrContains(absl::StrCat(",", controllers, ","), ",cpu,");
}

// "ID PARENT DEVICE GROUP FOLDER OPTIONS [TAG...] - TYPE SOURCE CONTROLLERS",
// with octal escapes in the paths.
std::optional<Mount> ParseMount(std::string_view line) {
  const std::vector<std::string_view> fields = absl::StrSplit(line, ' ');
  if (fields.size() < 10) return std::nullopt;
  const std::string_view type = fields[fields.size() - 3];
  if (type != "cgroup2" && !(type == "cgroup" && ListsCpu(fields.back()))) {
    return std::nullopt;
  }
  Mount mount = {type == "cgroup" ? Version::kOne : Version::kTwo};
  if (!absl::CUnescape(fields[3], &mount.group) ||
      !absl::CUnescape(fields[4], &mount.folder)) {
    return std::nullopt;
  }
  return mount;
}

// The path from the mount's folder down to this process's cgroup. It is empty
// where a container hides the way. Each line is "ID:CONTROLLERS:GROUP".
std::string PathWithin(const Mount& mount,
                       const std::vector<std::string>& memberships) {
  for (const std::string& line : memberships) {
    const std::vector<std::string_view> fields =
        absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() != 3) continue;
    if (mount.version == Version::kOne ? !ListsCpu(fields[1])
                                       : !fields[1].empty()) {
      continue;
    }
    std::string_view path = fields[2];
    if (absl::ConsumePrefix(&path, absl::StripSuffix(mount.group, "/")) &&
        path.starts_with('/') && !path.starts_with("/..")) {
      return std::string(path);
    }
  }
  return "";
}

// Without a limit, the quota is "max" in version 2 and -1 in version 1.
int64_t LimitOf(const std::string& folder, Version version) {
  int64_t quota = 0;
  int64_t period = 0;
  if (version == Version::kTwo) {
    std::ifstream(folder + "/cpu.max") >> quota >> period;
  } else {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? CeilDiv(quota, period) : kNoLimit;
}

int AffinityCount() {
  // One set holds 1,024 CPUs, and the call fails on a machine that has more.
  std::array<cpu_set_t, 16> sets;
  if (sched_getaffinity(0, sizeof(sets), sets.data()) == 0) {
    return CPU_COUNT_S(sizeof(sets), sets.data());
  }
  return static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
}

}  // namespace

std::optional<int> CgroupCpuLimit(const std::string& root) {
  const std::vector<std::string> memberships =
      ReadLines(root + "/proc/self/cgroup");
  int64_t limit = kNoLimit;
  for (const std::string& line : ReadLines(root + "/proc/self/mountinfo")) {
    const std::optional<Mount> mount = ParseMount(line);
    if (!mount) continue;
    for (std::string path = PathWithin(*mount, memberships);;
         path.resize(path.rfind('/'))) {
      limit = std::min(limit, LimitOf(absl::StrCat(root, mount->folder, path),
                                      mount->version));
      if (path.empty()) break;
    }
  }
  if (limit == kNoLimit) return std::nullopt;
  return static_cast<int>(limit);
}

int UsableCpuCount() {
  return std::max(
      1, std::min(AffinityCount(), CgroupCpuLimit().value_or(INT_MAX)));
}

}  // namespace weldnn
