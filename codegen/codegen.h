// From kernels to a program.

#ifndef WELDNN_CODEGEN_CODEGEN_H_
#define WELDNN_CODEGEN_CODEGEN_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/parallel.h"
#include "codegen/backend/backend.h"
#include "graph/prim/kernel.h"
#include "runtime/program.h"

namespace weldnn::codegen {

// What is compiled for a step. Weights are arguments, so layers of one shape
// have equal functions.
struct Function {
  prim::Kernel kernel;
  std::vector<std::vector<int64_t>> strides;  // Of each argument, in elements.

  bool operator<(const Function& other) const;
};

// All of a program but its code and scratch. A step's `entry` is the number of
// its function, and no two functions are equal.
struct Outline {
  Program program;
  std::vector<Function> functions;
};

// `ports` has those, and the pair of them that may be in place.
Outline OutlineProgram(const prim::FusedGraph& fused, Program ports,
                       const Target& target);

// A program with no ports, which has just its code, its scratch and one entry.
absl::StatusOr<Program> CompileFunction(const Function& function,
                                        const Target& target);

absl::StatusOr<Program> GenerateProgram(Outline outline, const Target& target,
                                        JobRunner run_jobs);

// A program for WebAssembly, whose code is yet to be linked. A step's `entry`
// is the number of its kernel's object file.
struct UnlinkedProgram {
  Program program;
  std::vector<std::string> objects;
};

absl::StatusOr<UnlinkedProgram> GenerateForWasm(Outline outline,
                                                const Target& target,
                                                JobRunner run_jobs);

// `operators` has a name for each origin.
absl::StatusOr<std::string> PrintFunctions(
    const Outline& outline, const std::vector<std::string>& operators,
    const Target& target, Language language);

}  // namespace weldnn::codegen

#endif  // WELDNN_CODEGEN_CODEGEN_H_
