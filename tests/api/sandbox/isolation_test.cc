// Contexts that compile in a helper. The tests signal only helpers that they
// have started themselves.

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>
#include <fstream>
#include <sstream>
#include <thread>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "gmock/gmock.h"
#include "tests/api/fixtures.h"
#include "tests/api/promise.h"
#include "weldnn/weldnn_c.h"

namespace weldnn::test {
namespace {

namespace fs = std::filesystem;
using std::chrono::milliseconds;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using enum absl::StatusCode;
using enum DataType;

Context Isolated(IsolationOptions isolation = {}, int64_t max_bytes = 0) {
  if (isolation.helper.empty()) isolation.helper = std::getenv("HELPER");
  return Context::Create({2, max_bytes, isolation}).value();
}

std::string Proc(pid_t process, std::string_view file) {
  std::ostringstream text;
  text << std::ifstream(absl::StrCat("/proc/", process, "/", file)).rdbuf();
  return text.str();
}

size_t CountDescriptors(pid_t process) {
  return std::distance(
      fs::directory_iterator(absl::StrCat("/proc/", process, "/fd")), {});
}

// Zombies too.
std::vector<pid_t> Children() {
  std::vector<pid_t> children;
  for (const auto& entry : fs::directory_iterator("/proc")) {
    pid_t id = 0;
    if (absl::SimpleAtoi(entry.path().filename().string(), &id) &&
        absl::StrContains(Proc(id, "status"),
                          absl::StrCat("PPid:\t", getpid(), "\n")))
      children.push_back(id);
  }
  return children;
}

void Await(const std::function<bool()>& condition) {
  for (int i = 0; i < 30'000 && !condition(); ++i)
    std::this_thread::sleep_for(milliseconds(2));
  ASSERT_TRUE(condition());
}

// It gives the bits that this process's compiler does.
void ExpectToWork(const Context& context) {
  static const Floats expected =
      Infer(Context::Create({2})->Compile(SmallNetwork()).value());
  const absl::StatusOr<CompiledGraph> model = context.Compile(SmallNetwork());
  ASSERT_EQ(model.status(), absl::OkStatus());
  EXPECT_EQ(Infer(*model), expected);
}

// The idle one, once the context has built something.
pid_t HelperOf(const Context& context) {
  ExpectToWork(context);
  const std::vector<pid_t> children = Children();
  EXPECT_EQ(children.size(), 1U);
  return children.at(0);
}

void Stop(pid_t helper) {
  kill(helper, SIGSTOP);
  Await([&] { return absl::StrContains(Proc(helper, "status"), "(stopped)"); });
}

// Stops the helper, and returns once it has a build waiting for it.
Promise<CompiledGraph> Hang(const Context& context, pid_t helper,
                            const CompileOptions& options = {}) {
  Stop(helper);
  const size_t before = CountDescriptors(getpid());
  Promise<CompiledGraph> built;
  EXPECT_EQ(context.Build(SmallNetwork(), options, built), absl::OkStatus());
  Await([&] { return CountDescriptors(getpid()) > before; });
  return built;
}

void ExpectError(const absl::Status& status, absl::StatusCode code,
                 const std::string& words) {
  EXPECT_EQ(status.code(), code) << status;
  EXPECT_THAT(status.message(), HasSubstr(words));
}

// y = x w, with `rows` rows.
Graph Product(const Dim& rows, int64_t width) {
  GraphBuilder b;
  const Operand w =
      b.Constant({kFloat32, {width, width}}, Ramp(width * width, 0.5F));
  return b.Build({{"y", b.Matmul(b.Input("x", kFloat32, {rows, width}), w)}})
      .value();
}

class Isolation : public testing::Test {
 protected:
  void TearDown() override {
    EXPECT_THAT(Children(), IsEmpty());
    EXPECT_EQ(CountDescriptors(getpid()), descriptors_);
  }

 private:
  size_t descriptors_ = CountDescriptors(getpid());
};

TEST_F(Isolation, KeepsOneConfinedHelperThatHasNothingOfTheEmbedders) {
  setenv("SECRET", "open sesame", 1);
  const int inheritable = open(Folder().c_str(), O_RDONLY);
  const Context context = Isolated();
  EXPECT_THAT(Children(), IsEmpty());
  pid_t helper = 0;
  // It outlives the thread that it was started for.
  std::thread([&] { helper = HelperOf(context); }).join();
  close(inheritable);
  EXPECT_EQ(HelperOf(context), helper);
  EXPECT_THAT(Proc(helper, "status"),
              AllOf(HasSubstr("Seccomp:\t2"), HasSubstr("NoNewPrivs:\t1")));
  EXPECT_THAT(Proc(helper, "environ"), Not(HasSubstr("sesame")));
  EXPECT_EQ(CountDescriptors(helper), 3U);
}

TEST_F(Isolation, KillingItFailsOneBuild) {
  const Context context = Isolated();
  const CompiledGraph earlier = context.Compile(SmallNetwork()).value();
  const Floats expected = Infer(earlier);
  const pid_t helper = HelperOf(context);
  const auto built = Hang(context, helper);
  const Promise<CompiledGraph> next;
  ASSERT_EQ(context.Build(SmallNetwork(), {}, next), absl::OkStatus());
  kill(helper, SIGKILL);
  ExpectError(built.Wait().status(), kAborted,
              "helper process: it was killed by signal 9");
  EXPECT_EQ(Infer(next.Wait().value()), expected);
  EXPECT_EQ(Infer(earlier), expected);
}

TEST_F(Isolation, KillingItBetweenBuildsFailsNone) {
  const Context context = Isolated();
  kill(HelperOf(context), SIGKILL);
  Await([] { return Children().empty(); });
  ExpectToWork(context);
}

TEST_F(Isolation, WorksWhereChildrenAreIgnoredOrReaped) {
  const auto reap = [](int) {
    const int error = errno;
    while (waitpid(-1, nullptr, WNOHANG) > 0) continue;
    errno = error;
  };
  for (const sighandler_t handler : {SIG_IGN, +reap}) {
    std::signal(SIGCHLD, handler);
    const absl::Cleanup restore = [] { std::signal(SIGCHLD, SIG_DFL); };
    const Context context = Isolated();
    for (const auto& [signal, words] :
         {std::pair(SIGKILL, "was killed"),
          std::pair(SIGSEGV, "crashed on a bad address"),
          std::pair(SIGABRT, "aborted")}) {
      const pid_t helper = HelperOf(context);
      const auto built = Hang(context, helper);
      kill(helper, signal);
      if (signal != SIGKILL) kill(helper, SIGCONT);
      ExpectError(built.Wait().status(), kAborted, words);
    }
    ExpectToWork(context);
  }
}

TEST_F(Isolation, AHangFailsOneBuildAtItsDeadline) {
  const Context context = Isolated({.timeout = milliseconds(4000)});
  ExpectError(Hang(context, HelperOf(context)).Wait().status(),
              kDeadlineExceeded, "did not finish within 4000 ms");
  EXPECT_THAT(Children(), IsEmpty());
  ExpectToWork(context);
}

TEST_F(Isolation, AHangHoldsUpNoOtherThreadsBuildAndNoCancelling) {
  const Context context = Isolated();
  const CompileOptions options;
  const auto cancelled = Hang(context, HelperOf(context), options);
  ExpectToWork(context);
  options.cancellation.Cancel();
  ExpectError(cancelled.Wait().status(), kCancelled, "cancelled");

  const auto lost = Hang(context, HelperOf(context));
  context.Lose();
  ExpectError(lost.Wait().status(), kFailedPrecondition, "the context is lost");
}

TEST_F(Isolation, ItsMemoryLimitFailsOneBuild) {
  const Context context = Isolated({.max_bytes = 64 << 20});
  ExpectError(context.Compile(Product(8, 4608)).status(), kResourceExhausted,
              "may use 64 MiB: out of memory");
  EXPECT_EQ(context.used_bytes(), 0);
  ExpectToWork(context);
}

// The allocation that fails is then any one, LLVM's too.
TEST_F(Isolation, StarvingItFailsOneBuild) {
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
  GTEST_SKIP() << "The sanitizers have an allocator of their own.";
#endif
  GraphBuilder b;
  Operand y = b.Input("x", {kFloat32, {64, 64}});
  for (int i = 0; i < 3000; ++i) y = b.Elu(b.Matmul(y, y), {.alpha = i + 1.0});
  const Graph large = b.Build({{"y", y}}).value();
  const Context context = Isolated();
  const rlimit little = {1, 1};
  ASSERT_EQ(prlimit(HelperOf(context), RLIMIT_DATA, &little, nullptr), 0);
  ExpectError(context.Compile(large).status(), kResourceExhausted,
              "out of memory");
  ExpectToWork(context);
}

TEST_F(Isolation, TheContextsCapCountsWhatItMakes) {
  const Context context = Isolated({}, 10 << 20);
  {
    const CompiledGraph first = context.Compile(Product(8, 1024)).value();
    EXPECT_GE(context.used_bytes(), 4 << 20);
    // For some CPUs this fails already, as packing takes twice what it gives.
    const auto second = context.Compile(Product(8, 1024));
    ExpectError(context.Compile(Product(8, 1024)).status(), kResourceExhausted,
                "of the context's 10485760");
  }
  EXPECT_EQ(context.used_bytes(), 0);
  EXPECT_EQ(context.Compile(Product(8, 1024)).status(), absl::OkStatus());
}

TEST_F(Isolation, ARefusedGraphHasItsUsualErrorAndCostsNoHelper) {
  GraphBuilder b;
  const Operand x = b.Input("x", {kFloat32, {1, 1, 2, 2}});
  const Operand filter = b.Input("filter", {kFloat32, {1, 1, 1, 1}});
  const Graph graph =
      b.Build(
           {{"y", b.ConvTranspose2d(
                      x, filter, {.strides = {1, 1 << 20}, .label = "wide"})}})
          .value();
  const Context context = Isolated();
  const pid_t helper = HelperOf(context);
  const absl::Status refusal = context.Compile(graph).status();
  EXPECT_THAT(refusal.message(), HasSubstr("[wide]"));
  EXPECT_EQ(refusal, Context::Create()->Compile(graph).status());
  EXPECT_EQ(HelperOf(context), helper);
}

TEST_F(Isolation, ItDiesWithItsParentEvenWhenStopped) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const absl::Cleanup restore = [] { prctl(PR_SET_CHILD_SUBREAPER, 0); };
  const pid_t parent = fork();
  if (parent == 0) {
    const Context context = Isolated();
    Hang(context, HelperOf(context));
    _exit(0);
  }
  ASSERT_EQ(waitpid(parent, nullptr, 0), parent);
  int status = 0;
  Await([&] { return status != 0 || waitpid(-1, &status, WNOHANG) > 0; });
  EXPECT_TRUE(WIFSIGNALED(status));
}

TEST_F(Isolation, AForkedChildGetsAHelperOfItsOwn) {
  const Context context = Isolated();
  const pid_t helper = HelperOf(context);
  EXPECT_EXIT(_exit(HelperOf(context) != helper && !HasFailure() ? 0 : 1),
              testing::ExitedWithCode(0), "");
  // That child's helper was not this one.
  EXPECT_EQ(HelperOf(context), helper);
}

TEST_F(Isolation, ASessionCompilesThereAndHoldsItsWeightsOnce) {
  // A pool's channels must be a number, so each count has a program.
  GraphBuilder b;
  const Operand w = b.Constant({kFloat32, {1024, 1024}}, Ramp(1 << 20, 0.5F));
  const Operand x =
      b.Input("x", kFloat32, {1, Dim::Named("channels"), 2, 1024});
  const Graph graph =
      b.Build({{"y", b.MaxPool2d(b.Matmul(x, w),
                                 {.window_dimensions = Shape{1, 2}})}})
          .value();
  const Context context = Isolated();
  const Session session = Session::FromGraph(context, graph).value();
  const Session plain =
      Session::FromGraph(Context::Create({2}).value(), graph).value();
  const auto y = [](const Session& runner,
                    int64_t channels) -> absl::StatusOr<std::string> {
    Tensor input = Tensor::Zeros({kFloat32, {1, channels, 2, 1024}}).value();
    for (int64_t i = 0; i < input.type.element_count(); ++i)
      input.Set(i, i % 11);
    WELDNN_ASSIGN_OR_RETURN(const NamedTensors outputs,
                            runner.Run({{"x", input}}));
    return std::string(AsText(outputs.at("y").data));
  };
  for (const int64_t channels : {8, 16, 24})
    EXPECT_EQ(y(session, channels).value(), y(plain, channels).value());
  EXPECT_GE(context.used_bytes(), 4 << 20);
  EXPECT_LT(context.used_bytes(), 6 << 20);

  const pid_t helper = Children().at(0);
  Stop(helper);
  const size_t before = CountDescriptors(getpid());
  std::thread killer([&] {
    Await([&] { return CountDescriptors(getpid()) > before; });
    kill(helper, SIGKILL);
  });
  ExpectError(y(session, 32).status(), kAborted, "was killed");
  killer.join();
  EXPECT_EQ(y(session, 32).value(), y(plain, 32).value());
}

TEST_F(Isolation, ASessionStillGrowsCachesInPlace) {
  GraphBuilder b;
  const Operand past = b.Input("past", kFloat32, {1, Dim::Named("n"), 1});
  const Operand row = b.Constant({kFloat32, {1, 1, 1}}, Floats{7});
  const Graph graph = b.Build({{"y", b.Concat({past, row}, 1)}}).value();
  const Session session =
      Session::FromGraph(Isolated(), graph, {.grows_caches = true}).value();
  const auto step = [&](const Tensor& x) {
    return session.Run({{"past", x}}).value().at("y");
  };
  const Tensor first = step(Tensor::Zeros({kFloat32, {1, 2, 1}}).value());
  const Tensor second = step(first);
  EXPECT_EQ(second.data.data(), first.data.data());
  for (int i = 0; i < 4; ++i) EXPECT_EQ(second.Get(i).As<int>(), i < 2 ? 0 : 7);
}

TEST_F(Isolation, TheCacheSparesIt) {
  const CompileOptions options = {.cache = {Folder()}};
  const Floats expected =
      Infer(Isolated().Compile(SmallNetwork(), options).value());
  EXPECT_EQ(Infer(Isolated({.helper = "/none"})
                      .Compile(SmallNetwork(), options)
                      .value()),
            expected);
}

TEST_F(Isolation, NothingIsCompiledWithoutAHelper) {
  const Context context = Isolated({.helper = Folder() / "none"});
  ExpectError(context.Compile(SmallNetwork()).status(), kUnimplemented,
              "none: No such file");
  ExpectError(Session::FromGraph(context, SmallNetwork()).status(),
              kUnimplemented, "none: No such file");
  const BatchNormalizationDescriptor norm = {.src = Image()};
  ExpectError(Normalization::Create(context, norm).status(), kUnimplemented,
              "none: No such file");
  // It can load a library, but not this program.
  ExpectError(Isolated({.helper = std::getenv("LAUNCHER")})
                  .Compile(SmallNetwork())
                  .status(),
              kUnimplemented, "sandbox_test");
}

TEST_F(Isolation, AReplyIsOnlyData) {
  const fs::path folder = Folder();
  const auto build = [&](const std::string& name, std::string_view reply) {
    fs::create_symlink(fs::absolute(std::getenv("MOCK_HELPER")), folder / name);
    if (!reply.empty())
      EXPECT_EQ(WriteFile(folder / (name + ".weld"), {reply}),
                absl::OkStatus());
    return Isolated({.helper = folder / name}).Compile(SmallNetwork()).status();
  };
  const std::string good(AsText(CompileToMemory(SmallNetwork()).value()));
  std::string damaged = good;
  damaged[damaged.size() - 100] ^= 1;
  EXPECT_EQ(build("good", good), absl::OkStatus());
  ExpectError(build("text", "text"), kDataLoss,
              "its reply: is not a .weld file");
  ExpectError(build("short", good.substr(0, 1000)), kDataLoss, "truncated");
  ExpectError(build("damaged", damaged), kDataLoss, "checksum");
  ExpectError(build("other", AsText(CompileToMemory(Product(2, 2)).value())),
              kDataLoss, "not the program of this graph");
  ExpectError(build("writer", good), kDataLoss, "cannot seal");
  ExpectError(build("annex-writer", good), kDataLoss, "cannot seal");
  ExpectError(build("liar", ""), kInternal, "helper");
}

TEST_F(Isolation, ItsLimitsHaveLimits) {
  const auto create = [](const IsolationOptions& options) {
    return Context::Create({.isolation = options}).status();
  };
  for (const int64_t bytes :
       {int64_t{-1}, (int64_t{64} << 20) - 1, (int64_t{1} << 40) + 1})
    ExpectError(create({.max_bytes = bytes}), kInvalidArgument,
                "must be from 64 MiB to 1 TiB");
  for (const milliseconds timeout :
       {milliseconds(0), milliseconds(86'400'001), milliseconds::max()})
    ExpectError(create({.timeout = timeout}), kInvalidArgument,
                "must be from 1 ms to 24 hours");
  ExpectToWork(Isolated(
      {.max_bytes = int64_t{1} << 40, .timeout = std::chrono::hours(24)}));
}

TEST_F(Isolation, TheCAbiHasItToo) {
  const std::string path = Folder() / "graph.json";
  ASSERT_EQ(
      WriteFile(
          path,
          {R"({"version": 1, "inputs": {"x": {"dataType": "float32", "shape": [2]}},
    "nodes": [{"op": "relu", "args": {"input": "x"}, "outputs": ["y"]}], "outputs": ["y"]})"}),
      absl::OkStatus());
  const auto build = [&](weldnn_isolation_options isolation) {
    isolation.size = sizeof(isolation);
    const weldnn_context_options options = {.size = sizeof(options),
                                            .isolation = &isolation};
    weldnn_context* context = nullptr;
    weldnn_graph* graph = nullptr;
    weldnn_model* model = nullptr;
    EXPECT_EQ(weldnn_graph_read_json(path.c_str(), &graph), WELDNN_OK);
    weldnn_status status = weldnn_context_create(&options, &context);
    if (status == WELDNN_OK)
      status = weldnn_compile(context, graph, nullptr, &model);
    weldnn_model_destroy(model);
    weldnn_graph_destroy(graph);
    weldnn_context_destroy(context);
    return status;
  };
  const char* helper = std::getenv("HELPER");
  EXPECT_EQ(build({.helper = helper}), WELDNN_OK);
  EXPECT_EQ(build({.timeout_ms = 1, .helper = helper}), WELDNN_TIMED_OUT);
  EXPECT_EQ(build({.helper = "/bin/false"}), WELDNN_HELPER_DIED);
  EXPECT_EQ(build({.max_bytes = 1}), WELDNN_INVALID_ARGUMENT);
  EXPECT_EQ(build({}), WELDNN_UNSUPPORTED);
  EXPECT_THAT(weldnn_last_error(), HasSubstr("/weldnn-helper"));
}

}  // namespace
}  // namespace weldnn::test
