#include "api/sandbox/confine.h"

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include <algorithm>
#include <csignal>
#include <cstddef>
#include <fstream>
#include <vector>

#include "base/status.h"

namespace weldnn::sandbox {
namespace {

constexpr int kCloseRange = 436;  // Of Linux 5.9.

// A system call that is allowed if `argument & mask` is `value`.
struct Rule {
  uint32_t call;
  uint32_t argument = 0;
  uint32_t mask = 0;
  uint32_t value = 0;
};

std::vector<Rule> Rules() {
  constexpr uint32_t kAll = ~0U;
  constexpr uint32_t kFirstAdviceForRoot = 32;
  return {
      // Memory, of which none becomes code.
      {SYS_brk},
      {SYS_madvise, 2, ~(kFirstAdviceForRoot - 1), 0},
      {SYS_mmap, 2, PROT_EXEC, 0},
      {SYS_mprotect, 2, PROT_EXEC, 0},
      {SYS_mremap},
      {SYS_munmap},
      // Threads, but no processes.
      {SYS_clock_gettime},
      {SYS_clone, 0, CLONE_THREAD, CLONE_THREAD},
      {SYS_exit},
      {SYS_futex},
      {SYS_rseq},
#if __has_feature(address_sanitizer)
      {SYS_sched_getaffinity},  // For the bounds of a new thread's stack.
      {SYS_sigaltstack},
#else
      {SYS_sched_getaffinity, 0, kAll, 0},
#endif
      {SYS_sched_yield},
      {SYS_set_robust_list},
      // The embedder's socket, and the shared memory that comes over it.
      {SYS_close},
      {SYS_ftruncate},
      {SYS_lseek},
      {SYS_poll},
      {SYS_getrlimit},
      {SYS_pwrite64},
      {SYS_recvmsg, 0, kAll, STDIN_FILENO},
      {SYS_sendto, 0, kAll, STDIN_FILENO},
      // Its own signals, and its end.
      {SYS_exit_group},
      {SYS_getpid},
      {SYS_gettid},
      {SYS_restart_syscall},
      {SYS_rt_sigaction},
      {SYS_rt_sigprocmask},
      {SYS_rt_sigreturn},
      {SYS_tgkill, 0, kAll, static_cast<uint32_t>(getpid())},
  };
}

// The C library tries calls that it can do without, and which those are differs
// by version. So a call that is not allowed fails as if there were none.
std::vector<sock_filter> Filter() {
  const auto load = [](size_t offset) -> sock_filter {
    return {BPF_LD | BPF_W | BPF_ABS, 0, 0, static_cast<uint32_t>(offset)};
  };
  const auto skip_unless = [](uint32_t value, uint8_t count) -> sock_filter {
    return {BPF_JMP | BPF_JEQ | BPF_K, 0, count, value};
  };
  const auto answer = [](uint32_t action) -> sock_filter {
    return {BPF_RET | BPF_K, 0, 0, action};
  };
  const sock_filter refuse = answer(SECCOMP_RET_ERRNO | ENOSYS);
  std::vector<sock_filter> filter = {
      load(offsetof(seccomp_data, arch)),
      {BPF_JMP | BPF_JEQ | BPF_K, 1, 0, AUDIT_ARCH_X86_64},
      refuse,
      load(offsetof(seccomp_data, nr))};
  for (const auto& [call, argument, mask, value] : Rules()) {
    // Of each argument that is tested, all that matters is in the low half.
    filter.insert(filter.end(), {skip_unless(call, 5),
                                 load(offsetof(seccomp_data, args) +
                                      argument * sizeof(uint64_t)),
                                 {BPF_ALU | BPF_AND | BPF_K, 0, 0, mask},
                                 skip_unless(value, 1),
                                 answer(SECCOMP_RET_ALLOW),
                                 refuse});
  }
  filter.push_back(refuse);
  return filter;
}

absl::Status Lower(int resource, rlim_t most) {
  rlimit limit;
  getrlimit(resource, &limit);
  limit.rlim_cur = limit.rlim_max = std::min(limit.rlim_cur, most);
  return setrlimit(resource, &limit) == 0 ? absl::OkStatus()
                                          : Cannot("limit its memory");
}

// What counts as data to Linux, but is not a build's: all that the process
// has now, and the stacks of its threads.
int64_t Overhead(int64_t threads) {
  int64_t pages = 0;
  std::ifstream figures("/proc/self/statm");
  for (int i = 0; i < 6; ++i) figures >> pages;
  pthread_attr_t attributes;
  size_t stack_bytes = 0;
  pthread_attr_init(&attributes);
  pthread_attr_getstacksize(&attributes, &stack_bytes);
  return pages * sysconf(_SC_PAGESIZE) + (threads - 1) * stack_bytes;
}

}  // namespace

absl::Status Confine(const Limits& limits) {
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0)
    return Cannot("tie itself to its parent");
  if (syscall(kCloseRange, STDERR_FILENO + 1, ~0U, 0) != 0)
    return Cannot("close the descriptors that it inherits");
  if (chdir("/") != 0) return Cannot("leave the embedder's folder");
  WELDNN_RETURN_IF_ERROR(Lower(RLIMIT_CORE, 0));
  WELDNN_RETURN_IF_ERROR(Lower(RLIMIT_FSIZE, limits.max_bytes));
  WELDNN_RETURN_IF_ERROR(
      Lower(RLIMIT_DATA, limits.max_bytes + Overhead(limits.threads)));

  std::vector<sock_filter> filter = Filter();
  const sock_fprog program = {static_cast<uint16_t>(filter.size()),
                              filter.data()};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
      syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC,
              &program) != 0)
    return Cannot("install a seccomp filter");
  return absl::OkStatus();
}

}  // namespace weldnn::sandbox
