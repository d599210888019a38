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

// Makes all of a program that the primitives tell. `program` comes with its
// ports, and with the pair of them that may be in place.
absl::StatusOr<Program> GenerateProgram(const prim::FusedGraph& fused,
                                        Program program, const Target& target,
                                        JobRunner run_jobs);

// A program for WebAssembly, whose code is yet to be linked. A step's `entry`
// is the number of its kernel's object file.
struct UnlinkedProgram {
  Program program;
  std::vector<std::string> objects;
};

absl::StatusOr<UnlinkedProgram> GenerateForWasm(const prim::FusedGraph& fused,
                                                Program program,
                                                const Target& target,
                                                JobRunner run_jobs);

// Each distinct kernel of that program, in `language`.
absl::StatusOr<std::string> PrintKernels(const prim::FusedGraph& fused,
                                         Program program, const Target& target,
                                         Language language);

}  // namespace weldnn::codegen

#endif  // WELDNN_CODEGEN_CODEGEN_H_
