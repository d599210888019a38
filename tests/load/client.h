// One of the threads that build, run and destroy graphs side by side.

#ifndef WELDNN_TESTS_LOAD_CLIENT_H_
#define WELDNN_TESTS_LOAD_CLIENT_H_

#include <array>
#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <random>

#include "tests/load/problem.h"
#include "weldnn/context.h"

namespace weldnn::test {

// A context, and whether a client has lost it on purpose.
struct Site {
  Context context;
  std::atomic<bool> lost = false;
};

struct Model {
  std::shared_ptr<Site> site;
  Problem problem;
  CompiledGraph compiled;
};

struct Tally {
  std::atomic<int64_t> graphs = 0;
  std::atomic<int64_t> results = 0;  // That were compared with the reference.
  std::atomic<int64_t> cancelled = 0;
  std::atomic<int64_t> lost = 0;  // Calls that a lost context failed.
};

// What the clients share. Any of them may replace a site or a model, and
// whoever lets go of one last destroys it.
struct Commons {
  std::filesystem::path folder;
  Tally& tally;
  std::mutex mutex;
  std::array<std::shared_ptr<Site>, 2> sites;
  std::array<std::shared_ptr<const Model>, 3> models;
};

class Client {
 public:
  Client(Commons& commons, uint32_t seed)
      : commons_(commons), random_(seed), round_(seed) {}

  // Gets a graph in the next of the ways that there are, and runs it and
  // others' in each way. Anything wrong fails the current test.
  void PlayRound();

 private:
  bool OneIn(int count) { return random_() % count == 0; }
  std::shared_ptr<Site> PickSite();
  absl::StatusOr<Model> MakeModel(const std::shared_ptr<Site>& site);
  absl::StatusOr<CompiledGraph> BuildAndCancel(const Context& context,
                                               const Graph& graph);
  void Run(const Model& model);
  absl::Status Dispatch(const Model& model);
  void Excuse(const absl::Status& status, const Site& site);

  Commons& commons_;
  std::mt19937 random_;
  uint32_t round_;
};

}  // namespace weldnn::test

#endif  // WELDNN_TESTS_LOAD_CLIENT_H_
