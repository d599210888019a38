#include "runtime/cpu_count.h"

#include <sched.h>

#include <filesystem>
#include <fstream>
#include <string>
#include <thread>

#include "gtest/gtest.h"

namespace weldnn {
namespace {

class Cgroup : public testing::Test {
 protected:
  void Write(const std::string& name, const std::string& text) {
    const std::filesystem::path path = root_ + name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << text << "\n";
  }
  // 0 for no limit.
  int Limit() { return CgroupCpuLimit(root_).value_or(0); }

 private:
  std::string root_ =
      testing::TempDir() +
      testing::UnitTest::GetInstance()->current_test_info()->name();
};

TEST_F(Cgroup, NoFilesMeanNoLimit) { EXPECT_EQ(Limit(), 0); }

TEST_F(Cgroup, Version2TakesTheTightestAncestorRoundedUp) {
  Write("/proc/self/mountinfo",
        "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
        "30 22 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw");
  Write("/proc/self/cgroup", "0::/a/b/c");
  Write("/sys/fs/cgroup/a/b/c/cpu.max", "max 100000");
  Write("/sys/fs/cgroup/other/cpu.max", "100000 100000");
  EXPECT_EQ(Limit(), 0);
  Write("/sys/fs/cgroup/a/b/cpu.max", "800000 100000");
  EXPECT_EQ(Limit(), 8);
  Write("/sys/fs/cgroup/a/cpu.max", "125000 50000");
  EXPECT_EQ(Limit(), 3);
  Write("/sys/fs/cgroup/cpu.max", "1000 100000");
  EXPECT_EQ(Limit(), 1);
}

TEST_F(Cgroup, Version1InAContainerThatSeesOnlyItsOwnGroup) {
  Write("/proc/self/mountinfo",
        "31 22 0:27 /docker/x /set rw - cgroup cgroup rw,cpuset\n"
        "32 22 0:28 /docker/x /c\\040pu rw - cgroup cgroup rw,cpu,cpuacct");
  Write("/proc/self/cgroup",
        "5:cpuset:/docker/x/wrong\n4:cpu,cpuacct:/docker/x/job\n0::/");
  for (const std::string group : {"/c pu", "/c pu/job", "/c pu/wrong"}) {
    Write(group + "/cpu.cfs_period_us", "100000");
    Write(group + "/cpu.cfs_quota_us", "-1");
  }
  Write("/c pu/wrong/cpu.cfs_quota_us", "100000");
  EXPECT_EQ(Limit(), 0);
  Write("/c pu/cpu.cfs_quota_us", "400000");
  EXPECT_EQ(Limit(), 4);
  Write("/c pu/job/cpu.cfs_quota_us", "200000");
  EXPECT_EQ(Limit(), 2);
}

TEST(UsableCpuCount, FollowsAffinity) {
  std::thread([] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof(one), &one), 0);
    EXPECT_EQ(UsableCpuCount(), 1);
  }).join();
}

}  // namespace
}  // namespace weldnn
