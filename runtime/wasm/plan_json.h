// Spells a plan in the types of plan.mjs.

#ifndef WELDNN_RUNTIME_WASM_PLAN_JSON_H_
#define WELDNN_RUNTIME_WASM_PLAN_JSON_H_

#include <nlohmann/json.hpp>

#include "runtime/wasm/layout.h"
#include "runtime/wasm/plan.h"

namespace weldnn::wasm {

// All but its files.
nlohmann::json ToJson(const Plan& plan, const Layout& layout);

}  // namespace weldnn::wasm

#endif  // WELDNN_RUNTIME_WASM_PLAN_JSON_H_
