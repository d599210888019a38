#include "api/sandbox/confine.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <csignal>
#include <functional>
#include <map>
#include <thread>

#include "tests/api/fixtures.h"

namespace weldnn::test {
namespace {

// The errno of `call` in a confined child of this process, or 0.
void ExpectWhenConfined(const std::function<bool()>& call, int error) {
  const auto child = [&] {
    if (!sandbox::Confine({.max_bytes = 64 << 20, .threads = 2}).ok())
      _exit(255);
    _exit(call() ? 0 : errno);
  };
  EXPECT_EXIT(child(), testing::ExitedWithCode(error), "");
}

bool CanMap(size_t bytes, int access) {
  return mmap(nullptr, bytes, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) !=
         MAP_FAILED;
}

TEST(Confine, RefusesFilesSocketsProcessesAndNewCode) {
  const std::string file = Folder() / "file";
  ASSERT_EQ(WriteFile(file, {"text"}), absl::OkStatus());
  const pid_t test = getpid();
  const std::map<std::string, std::function<bool()>> calls = {
      {"open", [&] { return open(file.c_str(), O_RDONLY) >= 0; }},
      {"access", [&] { return access(file.c_str(), F_OK) == 0; }},
      {"unlink", [&] { return unlink(file.c_str()) == 0; }},
      {"exec", [&] { return execl(file.c_str(), "file", nullptr) == 0; }},
      {"socket", [] { return socket(AF_INET, SOCK_STREAM, 0) >= 0; }},
      {"fork", [] { return fork() >= 0; }},
      {"kill", [&] { return kill(test, 0) == 0; }},
      {"code", [] { return CanMap(1, PROT_READ | PROT_EXEC); }},
      {"limits", [] {
         const rlimit none = {};
         return setrlimit(RLIMIT_CORE, &none) == 0;
       }}};
  for (const auto& [name, call] : calls) {
    SCOPED_TRACE(name);
    ExpectWhenConfined(call, ENOSYS);
  }
}

TEST(Confine, AllowsThreadsAndMemoryUpToTheLimit) {
  ExpectWhenConfined(
      [] {
        bool has_mapped = false;
        std::thread([&] { has_mapped = CanMap(48 << 20, PROT_WRITE); }).join();
        return has_mapped;
      },
      0);
  ExpectWhenConfined([] { return CanMap(80 << 20, PROT_WRITE); }, ENOMEM);
}

}  // namespace
}  // namespace weldnn::test
