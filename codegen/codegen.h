// From kernels to a program.

#ifndef WELDNN_CODEGEN_CODEGEN_H_
#define WELDNN_CODEGEN_CODEGEN_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "base/parallel.h"
#include "base/value_type.h"
#include "codegen/backend/backend.h"
#include "graph/prim/kernel.h"
#include "runtime/program.h"

namespace weldnn::codegen {

// What is compiled for a step. Weights are arguments, so layers of one shape
// have equal functions.
struct Function {
  prim::Kernel kernel;
  std::vector<Dims> strides;  // Of each argument, in elements.
  // The program's, in order, if the above have any. Their values are then one
  // more argument.
  std::vector<std::string> symbols;

  bool operator<(const Function& other) const;
};

// All of a program but its code and scratch. A step's `entry` is the number of
// its function, and no two functions are equal.
struct Outline {
  Program program;
  std::vector<Function> functions;
};

// A program's ports, as its callers see them. It is open if an input has a
// symbol, and those give the bounds and hints.
struct Ports {
  struct Port {
    std::string name;
    ValueType type;  // In an input, each extent is a number or a symbol.
    // Which of the graph's inputs or outputs it is. An empty one is none.
    std::optional<int> index;
  };
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::optional<InPlace> in_place;  // By positions in the above.
  std::vector<Growth> growths;
  Dim room = 1;
};

Outline OutlineProgram(const prim::FusedGraph& fused, const Ports& ports,
                       const Target& target);

// A program with no ports, which has just its code, its scratch and one entry.
absl::StatusOr<Program> CompileFunction(const Function& function,
                                        const Target& target);

// Gives an outline's program the scratch that its compiled `functions` need.
void SetScratch(absl::Span<const Program* const> functions, Program& program);

absl::StatusOr<Program> GenerateProgram(Outline outline, const Target& target,
                                        JobRunner run_jobs);

// Programs for WebAssembly, whose code is yet to be linked. A step's `entry` is
// the number of its kernel's object file, which equal kernels share.
struct UnlinkedPrograms {
  std::vector<Program> programs;
  std::vector<std::string> objects;
};

absl::StatusOr<UnlinkedPrograms> GenerateForWasm(
    absl::Span<const Outline> outlines, const Target& target,
    JobRunner run_jobs);

// `operators` has a name for each origin.
absl::StatusOr<std::string> PrintFunctions(
    const Outline& outline, const std::vector<std::string>& operators,
    const Target& target, Language language);

}  // namespace weldnn::codegen

#endif  // WELDNN_CODEGEN_CODEGEN_H_
