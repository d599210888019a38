#include "api/sandbox/helper.h"

#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <vector>

#include "absl/strings/escaping.h"
#include "base/status.h"
#include "weldnn/weldnn_c.h"

namespace weldnn::sandbox {
namespace {

constexpr int kPollMilliseconds = 5;

// The library, addon or program that holds this code. Unlike dladdr's, the path
// is absolute. If the file has been replaced, it names none.
absl::StatusOr<std::filesystem::path> OwnFile() {
  const auto here = reinterpret_cast<uintptr_t>(&OwnFile);
  std::ifstream maps("/proc/self/maps");
  if (!maps) return Cannot("read /proc/self/maps");
  // Each line is "BEGIN-END ... PATH".
  for (std::string line; std::getline(maps, line);) {
    char* rest = nullptr;
    const uintptr_t begin = std::strtoull(line.c_str(), &rest, 16);
    const uintptr_t end = std::strtoull(rest + 1, nullptr, 16);
    const size_t path = line.find('/');
    if (begin <= here && here < end && path != std::string::npos)
      return line.substr(path);
  }
  return absl::UnimplementedError("cannot find the file that holds WeldNN");
}

// All that it gets of the embedder's.
std::vector<std::string> Environment() {
  std::vector<std::string> kept;
  for (const char* name : {"LD_LIBRARY_PATH", "WELDNN_VERIFY_PASSES"}) {
    if (const char* value = secure_getenv(name))
      kept.push_back(absl::StrCat(name, "=", value));
  }
#if __has_feature(address_sanitizer)
  // The search for leaks needs what the filter forbids. Freed memory that is
  // held back counts against the helper's limit.
  const char* options = std::getenv("ASAN_OPTIONS");
  kept.push_back(
      absl::StrCat("ASAN_OPTIONS=", absl::NullSafeStringView(options),
                   ":detect_leaks=0:quarantine_size_mb=4"));
#endif
  return kept;
}

// A helper has no say in whether the context is lost, or the build cancelled.
absl::Status ToStatus(std::string_view packet) {
  using enum absl::StatusCode;
  const auto code = static_cast<absl::StatusCode>(packet[0]);
  const bool is_its_own = code == kOk || code == kInvalidArgument ||
                          code == kUnimplemented ||
                          code == kResourceExhausted || code == kAborted;
  return {is_its_own ? code : kInternal, packet.substr(1)};
}

}  // namespace

absl::StatusOr<std::shared_ptr<Helper>> Helper::Start(
    const IsolationOptions& options, int threads) {
  WELDNN_ASSIGN_OR_RETURN(const std::filesystem::path own, OwnFile());
  const std::filesystem::path program =
      options.helper.empty() ? own.parent_path() / "weldnn-helper"
                             : options.helper;

  std::array<int, 2> ends;
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return Cannot("create a socket");
  Descriptor ours(ends[0]);
  const Descriptor its(ends[1]);
  const Limits limits = {options.max_bytes, threads};
  Send(ours.number(), {reinterpret_cast<const char*>(&limits), sizeof(limits)});
  WELDNN_ASSIGN_OR_RETURN(
      std::unique_ptr<Process> process,
      Process::Start({{program, own}, Environment(), its.number()}));
  return std::make_shared<Helper>(std::move(ours), std::move(process));
}

bool Helper::IsIdle() const {
  std::array<pollfd, 2> news = {
      {{socket_.number(), POLLIN}, {process_->handle(), POLLIN}}};
  return state_ == State::kIdle && process_->is_ours() &&
         poll(news.data(), news.size(), 0) == 0;
}

absl::Status Helper::AwaitReady(GoOn go_on) {
  if (state_ != State::kStarting) return absl::OkStatus();
  WELDNN_ASSIGN_OR_RETURN(const std::string greeting, AwaitPacket(go_on));
  if (greeting != WELDNN_VERSION) {
    return absl::UnimplementedError(absl::StrCat(
        "it should be ready as version " WELDNN_VERSION ", but says: ",
        absl::Utf8SafeCEscape(greeting)));
  }
  state_ = State::kIdle;
  return absl::OkStatus();
}

absl::Status Helper::Run(Job& job, GoOn go_on) {
  WELDNN_RETURN_IF_ERROR(AwaitReady(go_on));
  state_ = State::kSpent;
  if (!SendJob(socket_.number(), job) && errno != EPIPE && errno != ECONNRESET)
    return Cannot("send it the graph");
  job.request = Descriptor();
  WELDNN_ASSIGN_OR_RETURN(const std::string packet, AwaitPacket(go_on));
  absl::Status status = ToStatus(packet);
  if (status.ok() || absl::IsInvalidArgument(status)) state_ = State::kIdle;
  return status;
}

absl::StatusOr<std::string> Helper::AwaitPacket(GoOn go_on) {
  // The socket may stay open after its end, in a child that the embedder
  // forked.
  std::array<pollfd, 2> news = {
      {{socket_.number(), POLLIN}, {process_->handle(), POLLIN}}};
  while (poll(news.data(), news.size(), kPollMilliseconds) <= 0)
    WELDNN_RETURN_IF_ERROR(go_on());
  if (poll(news.data(), 1, 0) > 0) {
    if (std::optional<std::string> packet = Receive(socket_.number()))
      return *std::move(packet);
  }
  process_->Stop();
  return absl::AbortedError("it " + process_->HowItEnded());
}

}  // namespace weldnn::sandbox
