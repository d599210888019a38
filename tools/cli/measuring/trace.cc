#include "tools/cli/measuring/trace.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/file.h"
#include "tools/cli/report/json.h"

namespace weldnn::cli {
namespace {

using Microseconds = std::chrono::duration<double, std::micro>;

constexpr int kProcess = 1;
constexpr int kCallerTrack = 1;

int TrackOf(int thread) { return kCallerTrack + 1 + thread; }

std::string Naming(std::string_view what, int track, std::string_view name) {
  return ToText({{"ph", "M"},
                 {"pid", kProcess},
                 {"tid", track},
                 {"name", what},
                 {"args", {{"name", name}}}});
}

std::string NameOf(const KernelReport& kernel) {
  const auto [operators, label] = TitleOf(kernel.summary);
  return label.empty() ? operators : absl::StrCat(operators, " [", label, "]");
}

// Those of an average call.
Json FiguresOf(const KernelReport& kernel) {
  const int64_t calls = std::max<int64_t>(kernel.calls, 1);
  return {{"result", kernel.result.ToString()},
          {"flops", kernel.summary.flops / calls},
          {"bytes", kernel.summary.bytes / calls}};
}

}  // namespace

void Trace::Add(std::string_view category, std::string name,
                Clock::time_point start) {
  spans_.push_back({start, Clock::now(), category, std::move(name)});
}

void Trace::AddKernel(size_t kernel, Clock::time_point start) {
  spans_.push_back({.start = start, .end = Clock::now(), .kernel = kernel});
}

void Trace::RunKernel(size_t kernel, ThreadPool::Work work,
                      StepObserver::Share share) {
  const Clock::time_point start = Clock::now();
  share([&](int thread, int64_t begin, int64_t end) {
    Share& own = shares_[thread];
    if (own.tasks == 0) own.start = Clock::now();
    work(thread, begin, end);
    own.end = Clock::now();
    own.tasks += end - begin;
  });
  AddKernel(kernel, start);
  for (int thread = 0; thread < std::ssize(shares_); ++thread) {
    const Share own = std::exchange(shares_[thread], {});
    if (own.tasks == 0) continue;
    spans_.push_back({.start = own.start,
                      .end = own.end,
                      .kernel = kernel,
                      .thread = thread,
                      .tasks = own.tasks});
  }
}

// A compile tells of its start with no phase, and then of each phase's jobs.
// Between the phases come the passes.
void Trace::NoteProgress(const Progress& progress) {
  const bool goes_on = progress.phase == phase_ && progress.done >= jobs_done_;
  phase_ = progress.phase;
  jobs_done_ = progress.done;
  if (!phase_.empty()) {
    if (!goes_on) {
      Add("compile", "passes", heard_);
      Add("compile", phase_, Clock::now());
    }
    spans_.back().end = Clock::now();
  }
  heard_ = Clock::now();
}

absl::Status Trace::Write(const std::filesystem::path& path,
                          std::string_view title,
                          const ProgramReport& report) const {
  std::string text = R"({"displayTimeUnit":"ns","traceEvents":[)";
  absl::StrAppend(&text, "\n", Naming("process_name", kCallerTrack, title));
  absl::StrAppend(&text, ",\n", Naming("thread_name", kCallerTrack, "steps"));
  for (int thread = 0; thread < std::ssize(shares_); ++thread) {
    absl::StrAppend(&text, ",\n",
                    Naming("thread_name", TrackOf(thread),
                           absl::StrCat("thread ", thread, "'s tasks")));
  }
  // Of two that start together, a viewer takes the first for the outer one.
  std::deque<Span> spans = spans_;
  std::ranges::sort(spans, [](const Span& a, const Span& b) {
    return a.start != b.start ? a.start < b.start : a.end > b.end;
  });
  for (const Span& span : spans) {
    Json event = {{"ph", "X"},
                  {"pid", kProcess},
                  {"tid", TrackOf(span.thread)},
                  {"ts", Microseconds(span.start - origin_).count()},
                  {"dur", Microseconds(span.end - span.start).count()},
                  {"cat", span.category},
                  {"name", span.name}};
    if (span.category.empty()) {
      const KernelReport& kernel = report.kernels[span.kernel];
      event["cat"] = kernel.summary.kind;
      event["name"] = NameOf(kernel);
      event["args"] = {{"kernel", span.kernel}};
      event["args"].update(span.thread < 0 ? FiguresOf(kernel)
                                           : Json{{"tasks", span.tasks}});
    }
    absl::StrAppend(&text, ",\n", ToText(event));
  }
  return WriteFile(path, {text, "\n]}\n"});
}

}  // namespace weldnn::cli
