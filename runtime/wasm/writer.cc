#include "runtime/wasm/writer.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "base/file.h"
#include "base/folder.h"
#include "base/status.h"
#include "runtime/wasm/layout.h"
#include "runtime/wasm/plan_json.h"
#include "runtime/wasm/scripts_generated.h"
#include "runtime/wasm/weights_file.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace weldnn::wasm {
namespace {

using Json = nlohmann::json;

constexpr std::string_view kNotice =
    "// Written by `weldnn compile --target wasm`.\n\n";

// A file of the folder.
struct Asset {
  std::string_view name;
  std::vector<std::string_view> parts;
};

FolderEntry EntryOf(const Asset& asset) {
  return {std::string(asset.name), [asset](const std::filesystem::path& path) {
            return WriteFile(path, asset.parts);
          }};
}

// A literal of JavaScript and TypeScript, for a name that may hold any text.
absl::StatusOr<std::string> Literal(const std::string& name) {
  try {
    return Json(name).dump(-1, ' ', /*ensure_ascii=*/true);
  } catch (const Json::type_error&) {
    return Invalid("the name \"", absl::CHexEscape(name),
                   "\" is not UTF-8, which JavaScript needs");
  }
}

// Bundlers find a file by exactly this spelling of its address.
std::string Spell(const Asset& asset, std::string_view key, const Json& value) {
  XXH32_state_t state;
  XXH32_reset(&state, /*seed=*/0);
  size_t bytes = 0;
  for (const std::string_view part : asset.parts) {
    XXH32_update(&state, part.data(), part.size());
    bytes += part.size();
  }
  return absl::StrCat("{name: '", asset.name, "', url: new URL('./", asset.name,
                      "', import.meta.url), bytes: ", bytes,
                      ", checksum: ", XXH32_digest(&state), ", ", key, ": ",
                      value.dump(), "}");
}

// As runtime/wasm/elements.mjs has them.
std::string ArrayOf(DataType type, bool is_input) {
  const int bits = BitWidth(type);
  if (type == DataType::kFloat32) return "Float32Array";
  if (type == DataType::kFloat64) return "Float64Array";
  if (type == DataType::kBFloat16) return "Uint16Array";
  // Not every TypeScript knows a Float16Array by its name.
  if (type == DataType::kFloat16) {
    return is_input ? "Uint16Array | {[Symbol.toStringTag]: 'Float16Array'}"
                    : "Uint16Array";
  }
  if (type == DataType::kUint8 && is_input)
    return "Uint8Array | Uint8ClampedArray";
  if (bits == 4) return "Uint8Array";
  return absl::StrCat(bits == 64 ? "Big" : "", IsSigned(type) ? "Int" : "Uint",
                      bits, "Array");
}

absl::StatusOr<std::string> Interface(const std::vector<Plan::Port>& ports,
                                      bool is_input) {
  std::string text = absl::StrCat("\nexport interface ",
                                  is_input ? "Inputs" : "Outputs", " {\n");
  for (const auto& [name, data_type, shape, is_bool] : ports) {
    WELDNN_ASSIGN_OR_RETURN(const std::string literal, Literal(name));
    // The name of a size could end the comment.
    const std::string type =
        absl::StrReplaceAll(shape ? ValueType(data_type, *shape).ToString()
                                  : absl::StrCat(data_type),
                            {{"*/", "* /"}});
    absl::StrAppend(&text, "  /** ", type, " */\n  ", literal, ": ",
                    ArrayOf(data_type, is_input), ";\n");
  }
  return text + "}\n";
}

std::string ShapeType(const Plan& plan) {
  const bool has_ranks = std::ranges::all_of(
      plan.outputs,
      [](const Plan::Port& port) { return port.shape.has_value(); });
  return absl::StrCat("\nexport type DeclaredShape = readonly ",
                      plan.is_fixed() ? "number[]" : "(number | string)[]",
                      has_ranks ? ";\n" : " | null;\n");
}

}  // namespace

absl::Status WriteFolder(const std::filesystem::path& folder, const Plan& plan,
                         const Module& baseline, const Module& relaxed) {
  WELDNN_ASSIGN_OR_RETURN(const std::string input_types,
                          Interface(plan.inputs, /*is_input=*/true));
  WELDNN_ASSIGN_OR_RETURN(const std::string output_types,
                          Interface(plan.outputs, /*is_input=*/false));
  WELDNN_ASSIGN_OR_RETURN(
      const Layout layout,
      LayOut(plan, std::max(baseline.memory_bytes, relaxed.memory_bytes)));
  const WeightsFile contents(layout);
  const Asset weights = {"weights.bin", contents.parts};
  const Asset baseline_file = {"model.wasm", {baseline.bytes}};
  const Asset relaxed_file = {"model.relaxed.wasm", {relaxed.bytes}};
  Json narrowed = Json::array();
  for (const auto& [offset, count, bias] : contents.narrowed)
    narrowed.push_back({offset, count, bias});

  const std::string script = absl::StrCat(
      "const PLAN = {\n  baseline: ",
      Spell(baseline_file, "limits", baseline.limits_offset),
      ",\n  relaxed: ", Spell(relaxed_file, "limits", relaxed.limits_offset),
      ",\n  weights: ", Spell(weights, "narrowed", narrowed), ",\n  ...",
      ToJson(plan, layout)
          .dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace),
      ",\n};\n\nexport const load = (options) => loadPlan(PLAN, options);\n");
  return WriteTogether(
      folder, {EntryOf(weights), EntryOf(baseline_file), EntryOf(relaxed_file),
               EntryOf({"worker.mjs", {kNotice, kWorkerScript}}),
               EntryOf({"model.d.mts",
                        {kNotice, kCommonTypes, ShapeType(plan), input_types,
                         output_types}}),
               EntryOf({"model.mjs", {kNotice, kLoaderScript, script}})});
}

}  // namespace weldnn::wasm
