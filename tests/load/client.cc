#include "tests/load/client.h"

#include <chrono>
#include <thread>
#include <utility>
#include <vector>

#include "base/status.h"
#include "gtest/gtest.h"
#include "tests/api/promise.h"
#include "tests/differential/is_close.h"
#include "weldnn/offline.h"

namespace weldnn::test {
namespace {

enum class Way : uint8_t { kCompile, kBuild, kCancel, kCache, kFile, kCount };

// So few that clients meet on one cache entry or file.
constexpr uint32_t kStoredProblems = 6;
// Too little for all of them, so that entries are removed while in use.
constexpr int64_t kCacheBytes = 100'000;
constexpr int kRunsPerRound = 4;

void Compare(const Tensor& actual, const Sample& sample, uint32_t seed,
             Tally& tally) {
  EXPECT_TRUE(IsClose(actual, sample.y)) << "in problem " << seed;
  ++tally.results;
}

// Calls `done` with the graph's result for `sample`, if it gets that far.
absl::Status Queue(const Model& model, const Sample& sample,
                   const DeviceTensor& x, const DeviceTensor& y,
                   std::function<void(absl::StatusOr<Buffer>)> done) {
  const Context& context = model.site->context;
  WELDNN_RETURN_IF_ERROR(context.Write(
      x, absl::MakeSpan(sample.x.data.data(), sample.x.data.size())));
  WELDNN_RETURN_IF_ERROR(
      context.Dispatch(model.compiled, {{"x", x}}, {{"y", y}}));
  return context.Read(y, std::move(done));
}

}  // namespace

void Client::PlayRound() {
  const std::shared_ptr<Site> site = PickSite();
  absl::StatusOr<Model> made = MakeModel(site);
  if (!made.ok()) return Excuse(made.status(), *site);
  ++commons_.tally.graphs;
  const auto own = std::make_shared<const Model>(*std::move(made));

  std::shared_ptr<const Model> replaced;  // Destroyed outside the lock.
  std::shared_ptr<const Model> other;
  {
    const std::lock_guard lock(commons_.mutex);
    auto& models = commons_.models;
    if (OneIn(2))
      replaced = std::exchange(models[random_() % models.size()], own);
    other = models[random_() % models.size()];
  }
  for (int i = 0; i < kRunsPerRound; ++i) {
    for (const Model* model : {own.get(), other.get()}) {
      if (model == nullptr) continue;
      Run(*model);
      Excuse(Dispatch(*model), *model->site);
    }
  }
  if (OneIn(8)) {
    site->lost = true;
    site->context.Lose();
    Run(*own);
  }
}

std::shared_ptr<Site> Client::PickSite() {
  const auto threads = static_cast<int>(1 + random_() % 4);
  auto site = std::make_shared<Site>(
      Context::Create({.threads = threads, .max_bytes = 1 << 28}).value());
  if (OneIn(2)) return site;
  const std::lock_guard lock(commons_.mutex);
  auto& shared = commons_.sites[random_() % commons_.sites.size()];
  if (shared == nullptr || shared->lost) std::swap(shared, site);
  return shared;
}

absl::StatusOr<Model> Client::MakeModel(const std::shared_ptr<Site>& site) {
  const auto way = static_cast<Way>(round_++ % static_cast<int>(Way::kCount));
  const bool is_stored = way == Way::kCache || way == Way::kFile;
  const Problem problem =
      MakeProblem(is_stored ? random_() % kStoredProblems : random_());
  const Context& context = site->context;
  const CacheOptions cache = {commons_.folder / "cache", kCacheBytes};

  absl::StatusOr<CompiledGraph> compiled;
  if (way == Way::kCompile) {
    compiled = context.Compile(problem.graph, {.fuse = !OneIn(4)});
  } else if (way == Way::kBuild) {
    const Promise<CompiledGraph> built;
    WELDNN_RETURN_IF_ERROR(context.Build(problem.graph, {}, built));
    compiled = built.Wait();
  } else if (way == Way::kCancel) {
    compiled = BuildAndCancel(context, problem.graph);
  } else if (way == Way::kCache) {
    compiled = context.Compile(problem.graph, {.cache = cache});
  } else {
    const auto path = commons_.folder / absl::StrCat(problem.seed, ".weld");
    WELDNN_RETURN_IF_ERROR(
        CompileToFile(problem.graph, path, {"host"}, {.cache = cache}));
    compiled = context.Load(path);
  }
  WELDNN_RETURN_IF_ERROR(compiled.status());
  return Model{site, problem, *std::move(compiled)};
}

// Builds it again if the cancellation came in time.
absl::StatusOr<CompiledGraph> Client::BuildAndCancel(const Context& context,
                                                     const Graph& graph) {
  const Cancellation stop;
  const Promise<CompiledGraph> built;
  WELDNN_RETURN_IF_ERROR(context.Build(graph, {.cancellation = stop}, built));
  std::this_thread::sleep_for(std::chrono::milliseconds(random_() % 200));
  stop.Cancel();
  absl::StatusOr<CompiledGraph> compiled = built.Wait();
  if (!absl::IsCancelled(compiled.status())) return compiled;
  ++commons_.tally.cancelled;
  return context.Compile(graph);
}

// This works on a lost context too.
void Client::Run(const Model& model) {
  const auto& [seed, graph, samples] = model.problem;
  const Sample& sample = samples[random_() % samples.size()];
  if (OneIn(2)) {
    const auto outputs = model.compiled.Run({{"x", sample.x}});
    ASSERT_EQ(outputs.status(), absl::OkStatus());
    return Compare(outputs->at("y"), sample, seed, commons_.tally);
  }
  Tensor y = Tensor::Zeros(sample.y.type).value();
  std::vector<std::byte> workspace(model.compiled.workspace_bytes(),
                                   std::byte{0xff});
  ASSERT_EQ(
      model.compiled.Run({{"x", sample.x.data.data(), sample.x.data.size()}},
                         {{"y", y.data.mutable_data(), y.data.size()}},
                         {.workspace = workspace}),
      absl::OkStatus());
  Compare(y, sample, seed, commons_.tally);
}

// Queues every sample on one pair of tensors, and then once more with nobody
// waiting, so that work is in flight when things are lost or destroyed.
absl::Status Client::Dispatch(const Model& model) {
  const Context& context = model.site->context;
  const auto& [seed, graph, samples] = model.problem;
  const Sample& first = samples.front();
  WELDNN_ASSIGN_OR_RETURN(
      const auto x, context.CreateTensor(first.x.type, {.writable = true}));
  WELDNN_ASSIGN_OR_RETURN(
      const auto y, context.CreateTensor(first.y.type, {.readable = true}));
  const std::vector<Promise<Buffer>> reads(samples.size());
  for (size_t i = 0; i < samples.size(); ++i)
    WELDNN_RETURN_IF_ERROR(Queue(model, samples[i], x, y, reads[i]));
  for (size_t i = 0; i < samples.size(); ++i) {
    WELDNN_ASSIGN_OR_RETURN(const Buffer bytes, reads[i].Wait());
    Compare({first.y.type, bytes}, samples[i], seed, commons_.tally);
  }
  return Queue(model, first, x, y,
               [first, seed, &tally = commons_.tally](const auto& bytes) {
                 if (absl::IsFailedPrecondition(bytes.status())) {
                   ++tally.lost;
                   return;
                 }
                 ASSERT_EQ(bytes.status(), absl::OkStatus());
                 Compare({first.y.type, *bytes}, first, seed, tally);
               });
}

// The one error that a client may meet is the loss that a client has caused.
void Client::Excuse(const absl::Status& status, const Site& site) {
  if (status.ok()) return;
  EXPECT_TRUE(absl::IsFailedPrecondition(status) && site.lost) << status;
  ++commons_.tally.lost;
}

}  // namespace weldnn::test
