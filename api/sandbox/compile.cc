#include "api/sandbox/compile.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "api/cache/cache.h"
#include "api/driver/phase.h"
#include "api/driver/shared_parts.h"
#include "api/sandbox/helper.h"
#include "api/sandbox/request.h"
#include "api/sandbox/shared_memory.h"
#include "base/file.h"
#include "base/fork.h"
#include "base/memory_budget.h"
#include "base/status.h"
#include "runtime/weld/reader.h"

namespace weldnn::sandbox {
namespace {

using Clock = std::chrono::steady_clock;

// Has a helper for as long as it lives, and then hands it back.
class Turn {
 public:
  Turn(const Internals::Site& site, std::chrono::milliseconds timeout)
      : site_(site), isolation_(*site.isolation), timeout_(timeout) {}
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() {
    if (helper_ && helper_->IsIdle()) Swap();
  }

  absl::Status Begin() {
    Swap();
    if (helper_ && helper_->IsIdle()) return absl::OkStatus();
    WELDNN_ASSIGN_OR_RETURN(
        helper_, Helper::Start(isolation_.options, site_.pool->threads()));
    return absl::OkStatus();
  }
  Helper& helper() { return *helper_; }
  void Dismiss() { helper_.reset(); }

  absl::Status CheckTime() const {
    if (Clock::now() - start_ < timeout_) return absl::OkStatus();
    return absl::DeadlineExceededError(
        absl::StrCat("it did not finish within ", timeout_.count(), " ms"));
  }

 private:
  void Swap() {
    const ForkSafeLock lock(isolation_.mutex);
    helper_.swap(isolation_.idle);
  }

  const Internals::Site& site_;
  Isolation& isolation_;
  const std::chrono::milliseconds timeout_;
  const Clock::time_point start_ = Clock::now();
  std::shared_ptr<Helper> helper_;
};

// What is said of the graph, or by the embedder, stays as it is.
absl::Status Blame(const Internals::Site& site, const absl::Status& status) {
  if (absl::IsInvalidArgument(status) || absl::IsCancelled(status) ||
      absl::IsFailedPrecondition(status))
    return status;
  if (!absl::IsResourceExhausted(status))
    return At("the compiler's helper process", status);
  return At(absl::StrCat("the compiler's helper process, which may use ",
                         site.isolation->options.max_bytes >> 20, " MiB"),
            status);
}

absl::StatusOr<Job> JobFor(const std::vector<Buffer>& parts,
                           JobRunner run_jobs) {
  Job job;
  WELDNN_ASSIGN_OR_RETURN(job.request, CreateSharedMemory());
  WELDNN_ASSIGN_OR_RETURN(job.reply, CreateSharedMemory());
  WELDNN_ASSIGN_OR_RETURN(job.annex, CreateSharedMemory());
  std::vector<std::string_view> bytes(parts.size());
  std::ranges::transform(parts, bytes.begin(), AsText);
  WELDNN_RETURN_IF_ERROR(Fill(job.request, bytes, run_jobs));
  WELDNN_RETURN_IF_ERROR(Seal(job.request));
  return job;
}

// The embedder goes by position and type, and must find what it asked for.
bool HasPorts(const std::vector<Port>& ports, const PortTypes& asked) {
  return std::ranges::equal(
      ports, asked, [](const Port& port, const auto& wanted) {
        const auto& [name, type] = wanted;
        return port.name == name && port.type.data_type == type.data_type &&
               std::ranges::equal(port.type.shape, type.shape,
                                  [](int64_t extent, const Dim& size) {
                                    return !size.is_number() || size == extent;
                                  });
      });
}

// It gets the checks of a .weld file, after which it cannot change.
absl::StatusOr<Program> ReadReply(const Job& job,
                                  const CompilerOptions& options) {
  WELDNN_RETURN_IF_ERROR(Seal(job.reply));
  WELDNN_RETURN_IF_ERROR(Seal(job.annex));
  WELDNN_ASSIGN_OR_RETURN(const Buffer bytes, Map(job.reply));
  WELDNN_ASSIGN_OR_RETURN(const Buffer annex, Map(job.annex));
  WELDNN_ASSIGN_OR_RETURN(const auto file,
                          weld::Reader::Open("its reply", bytes, annex));
  WELDNN_ASSIGN_OR_RETURN(const size_t index,
                          file.Choose(HostInstructionSet()));
  WELDNN_ASSIGN_OR_RETURN(const auto pool, ThreadPool::Create(1));
  WELDNN_ASSIGN_OR_RETURN(Program program, file.Read(index, *pool));
  const auto lacks_bytes = [](const Buffer& x) { return x.data() == nullptr; };
  if (!HasPorts(program.inputs, options.ports->inputs) ||
      !HasPorts(program.outputs, options.ports->outputs) ||
      std::ranges::any_of(program.constants, lacks_bytes))
    return absl::DataLossError("its reply is not the program of this graph");
  return program;
}

// `known_bytes` are charged already, for weights that it may well pack again.
absl::StatusOr<Program> Ask(const Internals::Site& site, Request request,
                            int64_t known_bytes) {
  Turn turn(site, site.isolation->options.timeout);
  CompilerOptions options = request.options;
  options.on_progress =
      [&, tell = std::move(options.on_progress)](const Progress& progress) {
        WELDNN_RETURN_IF_ERROR(tell(progress));
        return turn.CheckTime();
      };
  const int64_t left = site.budget->left();
  const int64_t used = std::min(site.budget->used(), INT64_MAX - left);
  request.used_bytes = std::max<int64_t>(used - known_bytes, 0);
  request.free_bytes = left + (used - request.used_bytes);

  // A new helper starts while the weights are copied.
  WELDNN_RETURN_IF_ERROR(turn.Begin());
  WELDNN_ASSIGN_OR_RETURN(std::vector<Buffer> parts,
                          Encode(std::move(request)));
  WELDNN_ASSIGN_OR_RETURN(Job job,
                          JobFor(parts, Phase{"sending weights", options}));
  const auto meanwhile = [&] {
    for (const Buffer& sent : std::exchange(parts, {})) sent.Evict();
    return options.on_progress({});
  };
  WELDNN_RETURN_IF_ERROR(turn.helper().Run(job, meanwhile));
  absl::StatusOr<Program> program = ReadReply(job, options);
  if (program.ok()) return program;
  turn.Dismiss();
  if (absl::IsResourceExhausted(program.status())) return program;
  return absl::DataLossError(program.status().message());
}

}  // namespace

absl::StatusOr<Internals::Compiled> Compile(const Internals::Site& site,
                                            const Graph& graph,
                                            const CompilerOptions& options,
                                            const CacheOptions& cache,
                                            SharedParts* shared) {
  const bool shares = shared != nullptr;
  AdoptedWeights alone;
  AdoptedWeights& weights = shares ? shared->adopted() : alone;
  WELDNN_ASSIGN_OR_RETURN(
      CacheEntry entry,
      CacheEntry::Open(graph, options, Stored::kProgram, cache));
  std::vector<Program>& programs = entry.programs();
  const bool was_cached = !programs.empty();
  if (!was_cached) {
    Request request = {graph, options, shares};
    if (!options.ports) request.options.ports = InterfaceOf(graph);
    absl::StatusOr<Program> made =
        Ask(site, std::move(request), weights.bytes());
    WELDNN_RETURN_IF_ERROR(Blame(site, made.status()));
    programs.push_back(*std::move(made));
    entry.Store(programs);
  }
  WELDNN_RETURN_IF_ERROR(weights.Adopt(programs[0].constants));
  WELDNN_ASSIGN_OR_RETURN(
      CompiledGraph loaded,
      Internals::Load(site, std::move(programs[0]), shares));
  return Internals::Compiled{std::move(loaded), was_cached, shares};
}

absl::Status Prepare(const Internals::Site& site) {
  Turn turn(site, std::chrono::seconds(10));
  absl::Status status = turn.Begin();
  if (status.ok())
    status = turn.helper().AwaitReady([&] { return turn.CheckTime(); });
  return Blame(site, status);
}

}  // namespace weldnn::sandbox
