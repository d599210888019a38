// How many CPUs this process may really use.

#ifndef WELDNN_RUNTIME_CPU_COUNT_H_
#define WELDNN_RUNTIME_CPU_COUNT_H_

#include <optional>
#include <string>

namespace weldnn {

// The CPUs in the calling thread's affinity mask, or the cgroup's quota if that
// is less. At least 1.
int UsableCpuCount();

// The tightest CPU quota, rounded up, of this process's cgroups and their
// ancestors, in versions 1 and 2. `root` is the folder that holds proc/ and
// sys/, with no slash at its end.
std::optional<int> CgroupCpuLimit(const std::string& root = "");

}  // namespace weldnn

#endif  // WELDNN_RUNTIME_CPU_COUNT_H_
