// Drives the compiler: the passes, then code generation. Every way in, and
// every kind of result, goes through a Compilation.

#ifndef WELDNN_API_DRIVER_DRIVER_H_
#define WELDNN_API_DRIVER_DRIVER_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "base/allocator.h"
#include "base/value_type.h"
#include "graph/graph.h"
#include "graph/prim/kernel.h"
#include "graph/prim/target.h"
#include "runtime/program.h"
#include "weldnn/context.h"

namespace weldnn {

namespace codegen {
struct Outline;
}  // namespace codegen
namespace passes {
class WeightStore;
}

struct Progress {
  std::string_view phase;  // Such as "generating kernels".
  size_t done;
  size_t total;
};

using PortTypes = std::vector<std::pair<std::string, ValueType>>;

// A program's inputs and outputs, as its callers see them. They hold the
// graph's own, by name, and may have more: those that are empty or unused.
struct Interface {
  PortTypes inputs;  // Each extent is a number or a symbol.
  PortTypes outputs;
  // With any, the last input is [0, the rows that their matrices have room
  // for].
  std::vector<Growth> growths;
};

Interface InterfaceOf(const Graph& graph);

struct CompilerOptions {
  // Off, each operator gets kernels of its own.
  bool fuse = true;
  // On, every convolution is a plain sum of products, never Winograd's.
  bool strict = false;
  Precision precision = Precision::kFloat32;
  // How many threads the tasks are cut for. Any number gives the same bits.
  int threads = 1;
  std::optional<Target> target;    // By default, the host.
  std::optional<Interface> ports;  // By default, the graph's own.
  // Lets a run write the first output over the first input, which has its type.
  bool in_place = false;
  // Shared with the programs for other sizes; see shared_parts.h.
  passes::WeightStore* weights = nullptr;

  // These do not change the program.
  int compile_threads = 0;                        // 0 is all the usable CPUs.
  Allocator allocate_weights = Buffer::Allocate;  // For the packed ones.
  // Called by one thread at a time. An error ends compiling.
  std::function<absl::Status(const Progress&)> on_progress;
};

// Those that shape the program.
CompilerOptions ForCompiler(const CompileOptions& options);

// By a name that the CLI and Python take: "f32" or "bf16".
absl::StatusOr<Precision> FindPrecision(std::string_view name);

enum class Stage : uint8_t { kGraph, kMlir, kLlvm, kAssembly };

// A graph that has been through the passes, and no longer needs its Graph.
class Compilation {
 public:
  // WELDNN_VERIFY_PASSES=1 in the environment has each pass's result checked.
  static absl::StatusOr<Compilation> Start(const Graph& graph,
                                           CompilerOptions options);

  // Of a graph that is past the rewrites already; see packer.h. The `options`
  // need a target.
  static absl::StatusOr<Compilation> Start(const prim::Graph& graph,
                                           Interface ports,
                                           CompilerOptions options);

  prim::FusedGraph& kernels() { return kernels_; }

  codegen::Outline Outline() const;
  // With other ports than those of the options.
  codegen::Outline Outline(const Interface& callers) const;
  absl::StatusOr<Program> Generate() const;
  absl::StatusOr<std::string> Print(Stage stage) const;

 private:
  Compilation(CompilerOptions options, Interface own, prim::FusedGraph kernels)
      : options_(std::move(options)),
        own_(std::move(own)),
        kernels_(std::move(kernels)) {}

  CompilerOptions options_;  // With a target.
  Interface own_;            // The graph's.
  prim::FusedGraph kernels_;
};

// Start, and then Generate or Print.
absl::StatusOr<Program> CompileProgram(const Graph& graph,
                                       const CompilerOptions& options);
absl::StatusOr<std::string> CompileToText(const Graph& graph,
                                          const CompilerOptions& options,
                                          Stage stage);

}  // namespace weldnn

#endif  // WELDNN_API_DRIVER_DRIVER_H_
