// Chooses the programs of a WebAssembly folder, stage by stage.

#ifndef WELDNN_API_DRIVER_WASM_PROGRAMS_H_
#define WELDNN_API_DRIVER_WASM_PROGRAMS_H_

#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "api/driver/model.h"
#include "codegen/codegen.h"
#include "runtime/wasm/plan.h"

namespace weldnn {

// Those so far. They have no code yet, so dropping some costs little.
struct WasmPrograms {
  // Adds to `stage` those of the model's Coverage, and what a cache needs.
  // Gives the graphs of that coverage, of which the first is `first`.
  absl::StatusOr<std::vector<ModelGraph>> Add(const OpenModel& model,
                                              ModelGraph first,
                                              wasm::Stage& stage);

  struct Mark {
    size_t programs;
    size_t unserved;
  };
  Mark mark() const { return {outlines.size(), unserved.size()}; }
  void DropSince(const Mark& mark);

  CompilerOptions options;
  // Side by side. A variant gets its program with the code.
  std::vector<codegen::Outline> outlines;
  std::vector<wasm::Variant> variants;
  std::vector<std::string> unserved;
};

}  // namespace weldnn

#endif  // WELDNN_API_DRIVER_WASM_PROGRAMS_H_
