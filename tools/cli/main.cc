// The `weldnn` program: its command line, and its exit status. Only this file
// sees CLI11 and its exceptions.

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <map>
#include <new>
#include <string>
#include <vector>

#include "CLI/CLI.hpp"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "runtime/cpu_count.h"
#include "runtime/thread_pool.h"
#include "tools/cli/commands.h"
#include "tools/cli/print.h"

namespace weldnn::cli {
namespace {

constexpr int kBadInput = 1;
constexpr int kBadUsage = 2;

struct Flags {
  ModelFlags model;
  CompilerOptions compiler = {
      .threads = std::min(UsableCpuCount(), ThreadPool::kMaxThreads)};
  RunFlags run;
  BenchFlags bench;
  InspectFlags inspect;
  CompileFlags compile;
};

// A flag that may be repeated, whose values have the `form` NAME=VALUE.
template <typename Value, typename Parse>
void AddNamedValues(CLI::App& command, const std::string& flag,
                    const std::string& form, const std::string& help,
                    std::map<std::string, Value>& values, Parse parse) {
  const auto add_all = [=, &values](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) {
      const size_t equals = text.find('=');
      const std::string name = text.substr(0, equals);
      Value value;
      if (name.empty() || equals == std::string::npos ||
          !parse(text.substr(equals + 1), value)) {
        throw CLI::ValidationError(
            flag, absl::StrCat("\"", text, "\" is not of the form ", form));
      }
      if (!values.emplace(name, value).second) {
        throw CLI::ValidationError(
            flag, absl::StrCat("\"", name, "\" is given twice"));
      }
    }
  };
  command.add_option_function<std::vector<std::string>>(flag, add_all, help)
      ->type_name(form)
      ->allow_extra_args(false);
}

void AddCompilerFlags(CLI::App& command, CompilerOptions& options) {
  command
      .add_option("--threads", options.threads,
                  "Threads to use (default: all the usable CPUs)")
      ->option_text("N")
      ->check(CLI::Range(1, ThreadPool::kMaxThreads));
  command.add_flag_callback(
      "--no-fuse", [&options] { options.fuse = false; },
      "Give each operator kernels of its own");
  command.add_flag("--strict", options.strict, "Use no Winograd convolution");
  command.add_flag("--no-cache", "Compile afresh");
}

CLI::App& AddModelCommand(CLI::App& app, const std::string& name,
                          const std::string& help, Flags& flags) {
  CLI::App& command = *app.add_subcommand(name, help);
  command.add_option("MODEL", flags.model.path, "An .onnx or graph .json file")
      ->type_name("")
      ->required();
  AddNamedValues(command, "--input", "NAME=FILE.npy",
                 "An input; its shape settles symbolic dimensions",
                 flags.model.inputs,
                 [](const std::string& text, std::filesystem::path& path) {
                   path = text;
                   return !text.empty();
                 });
  AddNamedValues(command, "--dim", "NAME=SIZE",
                 "The size, from 1 up, of a symbolic ONNX dimension",
                 flags.model.dims, [](const std::string& text, int64_t& size) {
                   return absl::SimpleAtoi(text, &size) && size > 0;
                 });
  AddCompilerFlags(command, flags.compiler);
  return command;
}

void AddRunFlags(CLI::App& command, RunFlags& flags) {
  command
      .add_option("--output-dir", flags.output_dir,
                  "Write each output to DIR/NAME.npy")
      ->option_text("DIR");
  command.add_flag("--verify", flags.verify,
                   "Check the outputs against the slow reference evaluator");
}

void AddBenchFlags(CLI::App& command, BenchFlags& flags) {
  command.add_flag("--profile", flags.profile, "Time each kernel too");
  command.add_flag("--json", flags.json, "Print one JSON object");
  command
      .add_option("--warmup", flags.plan.warmup,
                  absl::StrCat("Untimed runs at the start (default: ",
                               flags.plan.warmup, ")"))
      ->option_text("N")
      ->check(CLI::Range(0, TimingPlan::kMaxRuns));
  CLI::Option* seconds =
      command
          .add_option("--seconds", flags.plan.seconds,
                      absl::StrCat("How long to go on (default: ",
                                   flags.plan.seconds, ")"))
          ->option_text("S")
          ->check(CLI::Range(0.0, 86400.0));
  command.add_option("--runs", flags.plan.runs, "Time exactly this many runs")
      ->option_text("N")
      ->check(CLI::Range(1, TimingPlan::kMaxRuns))
      ->excludes(seconds);
}

void AddCompileFlags(CLI::App& command, CompileFlags& flags) {
  const std::map<std::string, Stage> stages = {{"graph", Stage::kGraph},
                                               {"mlir", Stage::kMlir},
                                               {"llvm", Stage::kLlvm},
                                               {"asm", Stage::kAssembly}};
  command
      .add_option_function<std::string>(
          "--emit",
          [stages, &flags](const std::string& name) {
            flags.stage = stages.at(name);
          },
          "The stage to write as text")
      ->option_text("graph|mlir|llvm|asm")
      ->check(CLI::IsMember(stages))
      ->required();
  command
      .add_option("-o,--output", flags.output,
                  "The file to write (default: stdout)")
      ->option_text("FILE");
}

// Parsing runs the chosen command, which leaves its outcome in `status`.
void AddCommands(CLI::App& app, Flags& flags, absl::Status& status) {
  CLI::App& demo = *app.add_subcommand(
      "demo", "Build a small network, show what fused, check it and time it");
  AddCompilerFlags(demo, flags.compiler);
  demo.callback([&] { status = Demo(flags.compiler); });

  CLI::App& run = AddModelCommand(
      app, "run", "Run a model once and summarize its outputs", flags);
  AddRunFlags(run, flags.run);
  run.callback([&] { status = Run(flags.model, flags.compiler, flags.run); });

  CLI::App& bench = AddModelCommand(
      app, "bench", "Time a model, on seeded inputs where none are given",
      flags);
  AddBenchFlags(bench, flags.bench);
  bench.callback(
      [&] { status = Bench(flags.model, flags.compiler, flags.bench); });

  CLI::App& inspect = AddModelCommand(
      app, "inspect", "List a model's kernels and its use of memory", flags);
  inspect.add_flag("--json", flags.inspect.json, "Print one JSON object");
  inspect.callback(
      [&] { status = Inspect(flags.model, flags.compiler, flags.inspect); });

  CLI::App& compile = AddModelCommand(
      app, "compile", "Show a stage of a model's compilation as text", flags);
  AddCompileFlags(compile, flags.compile);
  compile.callback(
      [&] { status = Compile(flags.model, flags.compiler, flags.compile); });
}

int UsageError(const CLI::App& app, const CLI::ParseError& error) {
  if (!app.get_subcommands().empty()) {
    PrintError(absl::StrCat(error.what(), "\nSee `weldnn ",
                            app.get_subcommands()[0]->get_name(), " --help`."));
  } else if (!app.remaining().empty()) {
    PrintError(absl::StrCat("\"", app.remaining()[0],
                            "\" is not a command\nSee `weldnn --help`."));
  } else {
    std::fputs(app.help().c_str(), stderr);
  }
  return kBadUsage;
}

int Main(int argc, char** argv) {
  // `bazel run` starts a program in its runfiles, not where the user is.
  if (const char* folder = std::getenv("BUILD_WORKING_DIRECTORY");
      folder != nullptr && chdir(folder) != 0) {
    Notice(absl::StrCat("cannot return to ", folder));
  }

  CLI::App app("Compiles and runs WebNN graphs and ONNX models on the CPU.",
               "weldnn");
  app.require_subcommand(1);
  Flags flags;
  absl::Status status;
  AddCommands(app, flags, status);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    return UsageError(app, error);
  }

  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    status.Update(absl::ErrnoToStatus(errno, "cannot write to stdout"));
  }
  if (status.ok()) return EXIT_SUCCESS;
  PrintError(status.message());
  return kBadInput;
}

}  // namespace
}  // namespace weldnn::cli

int main(int argc, char** argv) {
  try {
    return weldnn::cli::Main(argc, argv);
  } catch (const std::bad_alloc&) {
    std::fputs("weldnn: error: out of memory\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "weldnn: error: %s\n", error.what());
  }
  return weldnn::cli::kBadInput;
}
