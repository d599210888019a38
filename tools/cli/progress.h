// Shows how far a long compile has come.

#ifndef WELDNN_TOOLS_CLI_PROGRESS_H_
#define WELDNN_TOOLS_CLI_PROGRESS_H_

#include "api/driver/driver.h"
#include "tools/cli/measuring/timing.h"

namespace weldnn::cli {

// While it lives, compiling with `options` rewrites one line of stderr, if that
// is a terminal. Its end clears the line.
class ProgressLine {
 public:
  explicit ProgressLine(CompilerOptions& options);
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

 private:
  void Show(const Progress& progress);

  Stopwatch stopwatch_;
  double shown_ms_ = 0;
};

}  // namespace weldnn::cli

#endif  // WELDNN_TOOLS_CLI_PROGRESS_H_
