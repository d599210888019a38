#include "tools/cli/progress.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

#include "absl/strings/str_format.h"

namespace weldnn::cli {
namespace {

// Anything quicker would only flicker.
constexpr double kQuietMs = 250;
constexpr double kFrameMs = 50;
constexpr size_t kBarWidth = 24;
constexpr const char* kClearLine = "\r\033[K";

}  // namespace

ProgressLine::ProgressLine(CompilerOptions& options) {
  const char* terminal = std::getenv("TERM");
  if (isatty(STDERR_FILENO) == 0 ||
      (terminal != nullptr && std::string_view(terminal) == "dumb"))
    return;
  options.on_progress = [this,
                         tell = options.on_progress](const Progress& progress) {
    Show(progress);
    return tell ? tell(progress) : absl::OkStatus();
  };
}

ProgressLine::~ProgressLine() {
  if (shown_ms_ > 0) std::fputs(kClearLine, stderr);
}

void ProgressLine::Show(const Progress& progress) {
  const double ms = stopwatch_.ms();
  if (ms < kQuietMs || ms < shown_ms_ + kFrameMs || progress.total == 0) return;
  shown_ms_ = ms;
  std::string bar(kBarWidth * progress.done / progress.total, '#');
  bar.resize(kBarWidth, '.');
  absl::FPrintF(stderr, "%s[%s] %s, %d of %d", kClearLine, bar, progress.phase,
                progress.done, progress.total);
}

}  // namespace weldnn::cli
