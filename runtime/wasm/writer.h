// Writes the folder that a web page loads a model from. docs/webassembly.md
// lists its files.

#ifndef WELDNN_RUNTIME_WASM_WRITER_H_
#define WELDNN_RUNTIME_WASM_WRITER_H_

#include <filesystem>

#include "absl/status/status.h"
#include "runtime/wasm/module.h"
#include "runtime/wasm/plan.h"

namespace weldnn::wasm {

// Either module runs `plan`. The files are written as WriteTogether does,
// and model.mjs refuses those that were not written with it.
absl::Status WriteFolder(const std::filesystem::path& folder, const Plan& plan,
                         const Module& baseline, const Module& relaxed);

}  // namespace weldnn::wasm

#endif  // WELDNN_RUNTIME_WASM_WRITER_H_
