#include "tools/cli/command_line.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <map>
#include <new>
#include <sstream>
#include <string>
#include <vector>

#include "CLI/CLI.hpp"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "api/driver/wasm/folder.h"
#include "api/driver/weld_file.h"
#include "runtime/cpu_count.h"
#include "runtime/thread_pool.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/print.h"
#include "weldnn/weldnn_c.h"

namespace weldnn::cli {
namespace {

constexpr int kBadInput = 1;
constexpr int kBadUsage = 2;

struct Flags {
  ModelFlags model;
  CompilerFlags compiler = {
      .options = {.threads =
                      std::min(UsableCpuCount(), ThreadPool::kMaxThreads)}};
  RunFlags run;
  BenchFlags bench;
  InspectFlags inspect;
  LimitsFlags limits;
  CompileFlags compile;
};

// A flag that may be repeated, whose values have the `form` NAME=VALUE.
template <typename Map, typename Parse>
void AddNamedValues(CLI::App& command, const std::string& flag,
                    const std::string& form, const std::string& help,
                    Map& values, Parse parse) {
  const auto add_all = [=, &values](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) {
      const size_t equals = text.find('=');
      const std::string name = text.substr(0, equals);
      typename Map::mapped_type value;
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

void AddThreadsFlag(CLI::App& command, int& threads) {
  command
      .add_option("--threads", threads,
                  "Threads to use (default: all the usable CPUs)")
      ->option_text("N")
      ->check(CLI::Range(1, ThreadPool::kMaxThreads));
}

void AddJsonFlag(CLI::App& command, bool& json) {
  command.add_flag("--json", json, "Print one JSON object");
}

CLI::Option* AddSecondsFlag(CLI::App& command, const std::string& help,
                            double& seconds) {
  return command
      .add_option("--seconds", seconds,
                  absl::StrCat(help, " (default: ", seconds, ")"))
      ->option_text("S")
      ->check(CLI::Range(0.0, 86400.0));
}

void AddCompilerFlags(CLI::App& command, CompilerFlags& flags) {
  CompilerOptions& options = flags.options;
  AddThreadsFlag(command, options.threads);
  command.add_flag_callback(
      "--no-fuse", [&options] { options.fuse = false; },
      "Give each operator kernels of its own");
  command.add_flag("--strict", options.strict, "Use no Winograd convolution");
  const auto set_precision = [&options](const std::string& name) {
    const absl::StatusOr<Precision> found = FindPrecision(name);
    if (!found.ok())
      throw CLI::ValidationError(std::string(found.status().message()));
    options.precision = *found;
  };
  command
      .add_option_function<std::string>(
          "--precision", set_precision,
          "f32 (the default), or bf16 to multiply bfloat16 where the CPU can")
      ->option_text("P");
  command.add_flag_callback(
      "--no-cache", [&flags] { flags.use_cache = false; },
      "Compile afresh, and store nothing in the cache");
}

void AddTargetFlag(CLI::App& command, const std::string& help,
                   std::vector<std::string>& targets, bool takes_wasm = false) {
  const auto check = [takes_wasm](const std::string& name) {
    const absl::Status status = FindTargets({name}).status();
    if (status.ok() || (takes_wasm && name == kWasmTargetName))
      return std::string();
    return absl::StrCat(status.message(), takes_wasm ? "; or else wasm" : "");
  };
  command
      .add_option(
          "--target", targets,
          "host (the default), x86-64-v2, x86-64-v3, x86-64-v4, "
          "aarch64, or one with more: x86-64-v3+vnni, x86-64-v4+vnni, "
          "x86-64-v4+bf16, aarch64+dotprod, aarch64+i8mm, aarch64+bf16" +
              help)
      ->option_text("T")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(check);
}

void CheckOneTarget(const CompilerFlags& flags, const std::string& user) {
  if (flags.targets.size() > 1)
    throw CLI::ValidationError("--target", user + " takes only one");
}

CLI::App& AddModelCommand(CLI::App& app, const std::string& name,
                          const std::string& help, Flags& flags) {
  CLI::App& command = *app.add_subcommand(name, help);
  command
      .add_option("MODEL", flags.model.path,
                  "An .onnx, graph .json or .weld file")
      ->type_name("")
      ->required();
  AddNamedValues(command, "--input", "NAME=FILE.npy",
                 "An input; its shape settles symbolic dimensions",
                 flags.model.inputs,
                 [](const std::string& text, std::filesystem::path& path) {
                   path = text;
                   return !text.empty();
                 });
  AddNamedValues(command, "--dim", "NAME=N", "Settle a symbolic dimension",
                 flags.model.sizes.dims,
                 [](const std::string& text, int64_t& size) {
                   return absl::SimpleAtoi(text, &size) && size >= 0;
                 });
  AddNamedValues(command, "--hint", "NAME=N",
                 "Leave a symbolic dimension open, and tune for this size",
                 flags.model.sizes.hints,
                 [](const std::string& text, int64_t& size) {
                   return absl::SimpleAtoi(text, &size) && size >= 1;
                 });
  AddCompilerFlags(command, flags.compiler);
  return command;
}

void AddRunFlags(CLI::App& command, RunFlags& flags) {
  command
      .add_option("--output", flags.outputs,
                  "Show and write only this output; may be repeated")
      ->option_text("NAME")
      ->allow_extra_args(false);
  command
      .add_option("--output-dir", flags.output_dir,
                  "Write each output to DIR/NAME.npy")
      ->option_text("DIR");
  command.add_flag("--verify", flags.verify,
                   "Check the outputs against the slow reference evaluator");
}

void AddBenchFlags(CLI::App& command, BenchFlags& flags) {
  command.add_flag("--profile", flags.profile, "Time each kernel too");
  command
      .add_option("--trace", flags.trace,
                  "Write a trace of loading and the first runs, for Perfetto")
      ->option_text("FILE");
  AddJsonFlag(command, flags.json);
  command
      .add_option("--warmup", flags.plan.warmup,
                  absl::StrCat("Untimed runs at the start (default: ",
                               flags.plan.warmup, ")"))
      ->option_text("N")
      ->check(CLI::Range(0, TimingPlan::kMaxRuns));
  CLI::Option* seconds =
      AddSecondsFlag(command, "How long to go on", flags.plan.seconds);
  command.add_option("--runs", flags.plan.runs, "Time exactly this many runs")
      ->option_text("N")
      ->check(CLI::Range(1, TimingPlan::kMaxRuns))
      ->excludes(seconds);
}

void AddInspectFlags(CLI::App& command, InspectFlags& flags) {
  AddJsonFlag(command, flags.json);
  CLI::Option* html =
      command
          .add_option("--html", flags.html,
                      "Time the model, and write a page that draws it all")
          ->option_text("FILE");
  AddSecondsFlag(command, "How long to time it for the page; 0 for no times",
                 flags.seconds)
      ->needs(html);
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
          "Write this stage as text instead")
      ->option_text("graph|mlir|llvm|asm")
      ->check(CLI::IsMember(stages));
  command
      .add_option("-o,--output", flags.output,
                  "The file to write, or for wasm the folder (with --emit, by "
                  "default stdout)")
      ->option_text("FILE");
  command
      .add_flag("--compact", flags.file.compact,
                "Store each weight once for all targets, and pack it at load")
      ->excludes("--emit");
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
  AddInspectFlags(inspect, flags.inspect);
  AddTargetFlag(inspect, "", flags.compiler.targets);
  inspect.callback([&] {
    CheckOneTarget(flags.compiler, "inspect");
    status = Inspect(flags.model, flags.compiler, flags.inspect);
  });

  CLI::App& limits = *app.add_subcommand(
      "limits", "Measure how fast this machine can multiply and read");
  AddThreadsFlag(limits, flags.compiler.options.threads);
  AddJsonFlag(limits, flags.limits.json);
  limits.callback(
      [&] { status = Limits(flags.compiler.options.threads, flags.limits); });

  CLI::App& compile = AddModelCommand(
      app, "compile", "Compile a model into a .weld file, or for the web",
      flags);
  AddCompileFlags(compile, flags.compile);
  AddTargetFlag(
      compile,
      "; several may be given, with commas between them. Or wasm, by itself",
      flags.compiler.targets, /*takes_wasm=*/true);
  compile.callback([&] {
    const std::vector<std::string>& targets = flags.compiler.targets;
    if (targets.size() > 1 && std::ranges::count(targets, kWasmTargetName) > 0)
      throw CLI::ValidationError("--target", "wasm goes with no other target");
    if (flags.compile.file.compact &&
        std::ranges::count(targets, kWasmTargetName) > 0)
      throw CLI::ValidationError("--compact",
                                 "it is for .weld files, not for wasm");
    if (flags.compile.stage) {
      CheckOneTarget(flags.compiler, "--emit");
    } else if (flags.compile.output.empty() || flags.compile.output == "-") {
      throw CLI::ValidationError("-o", "give a file to write, or else --emit");
    }
    // The file must not depend on how many CPUs this machine has.
    if (!flags.compile.stage && compile.count("--threads") == 0)
      flags.compiler.options.threads = 1;
    status = Compile(flags.model, flags.compiler, flags.compile);
  });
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

int RunCommand(int argc, char** argv) {
  // `bazel run` starts a program in its runfiles, not where the user is.
  if (const char* folder = std::getenv("BUILD_WORKING_DIRECTORY");
      folder != nullptr && chdir(folder) != 0) {
    Notice(absl::StrCat("cannot return to ", folder));
  }

  CLI::App app("Compiles and runs WebNN graphs and ONNX models on the CPU.",
               "weldnn");
  app.set_version_flag("--version", "weldnn " WELDNN_VERSION,
                       "Print the version and exit");
  app.require_subcommand(1);
  Flags flags;
  absl::Status status;
  AddCommands(app, flags, status);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    // Not to std::cout, which our headers leave to libstdc++ to construct, and
    // that of GCC 12 does not.
    std::ostringstream text;
    app.exit(help, text, text);
    std::fputs(text.str().c_str(), stdout);
  } catch (const CLI::ParseError& error) {
    return UsageError(app, error);
  }

  if (std::fflush(stdout) != 0) {
    status.Update(absl::ErrnoToStatus(errno, "cannot write to stdout"));
  } else if (std::ferror(stdout) != 0) {  // errno has since been overwritten.
    status.Update(absl::DataLossError("cannot write to stdout"));
  }
  if (status.ok()) return EXIT_SUCCESS;
  PrintError(status.message());
  return kBadInput;
}

// Unlike a catch in main, it also serves other threads and destructors.
[[noreturn]] void ExitOnException() {
  try {
    if (const std::exception_ptr thrown = std::current_exception())
      std::rethrow_exception(thrown);
  } catch (const std::bad_alloc&) {
    std::fputs("weldnn: error: out of memory\n", stderr);
    std::_Exit(kBadInput);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "weldnn: error: %s\n", error.what());
    std::_Exit(kBadInput);
  }
  std::abort();
}

}  // namespace

int Main(int argc, char** argv) {
  std::set_terminate(ExitOnException);
  return RunCommand(argc, argv);
}

}  // namespace weldnn::cli
