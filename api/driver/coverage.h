// A .weld file or a WebAssembly module has no compiler behind it. So likely
// calls are tried ahead of time, and each kind gets a program.

#ifndef WELDNN_API_DRIVER_COVERAGE_H_
#define WELDNN_API_DRIVER_COVERAGE_H_

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "api/driver/model.h"
#include "runtime/program.h"

namespace weldnn {

// A model's programs for one target, and the graphs that they came from.
struct Coverage {
  std::vector<ModelGraph> graphs;
  std::vector<Program> programs;
  std::vector<std::string> unserved;  // Valid calls that got no program.
};

// Gives a program with the graph's ports. It need have no code.
using CompileGraph =
    absl::FunctionRef<absl::StatusOr<Program>(const ModelGraph&)>;

// A program for the model's `first` graph, and more for the valid sizes that
// this one is found not to serve. It is an error if a size cannot be left open.
absl::StatusOr<Coverage> Cover(const OpenModel& model, ModelGraph first,
                               CompileGraph compile);

}  // namespace weldnn

#endif  // WELDNN_API_DRIVER_COVERAGE_H_
