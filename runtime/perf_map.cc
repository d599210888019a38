#include "runtime/perf_map.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <map>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace weldnn {
namespace {

// A line is "START SIZE name", in hexadecimal. A function that several steps
// share is named after the first, and reaches up to the next function.
std::string Lines(const Program& program, const Buffer& code) {
  std::map<int64_t, size_t> first_steps;
  for (size_t i = 0; i < program.steps.size(); ++i)
    first_steps.try_emplace(program.steps[i].entry, i);
  std::string text;
  for (auto at = first_steps.begin(); at != first_steps.end(); ++at) {
    const auto [entry, step] = *at;
    const int64_t end =
        std::next(at) == first_steps.end() ? code.size() : std::next(at)->first;
    const StepSummary& summary = program.steps[step].summary;
    std::string name = absl::StrCat("weldnn #", step, " ", summary.kind, ": ",
                                    absl::StrJoin(summary.operators, " + "));
    std::ranges::replace_if(name, absl::ascii_iscntrl, ' ');
    absl::StrAppend(&text, absl::Hex(code.data() + entry), " ",
                    absl::Hex(end - entry), " ", name, "\n");
  }
  return text;
}

}  // namespace

void AnnounceToPerf(const Program& program, const Buffer& code) {
  const char* wanted = secure_getenv("WELDNN_PERF_MAP");
  if (wanted == nullptr || std::string_view(wanted) != "1") return;
  const std::string text = Lines(program, code);
  // Anyone can put a link, a pipe or a file of theirs at this path.
  const int file =
      open(absl::StrCat("/tmp/perf-", getpid(), ".map").c_str(),
           O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC,
           0600);
  if (file < 0) return;
  if (struct stat info; fstat(file, &info) == 0 && info.st_uid == geteuid())
    static_cast<void>(write(file, text.data(), text.size()));
  close(file);
}

}  // namespace weldnn
