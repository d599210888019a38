#include "runtime/wasm/writer.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_join.h"
#include "base/arithmetic.h"
#include "base/file.h"
#include "base/folder.h"
#include "base/status.h"
#include "runtime/wasm/layout.h"
#include "runtime/wasm/scripts_generated.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace weldnn::wasm {
namespace {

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

Asset WeightsOf(const Program& program) {
  static constexpr std::array<char, Buffer::kAlignment> kZeros = {};
  Asset weights = {"weights.bin"};
  for (const Buffer& constant : program.constants) {
    weights.parts.push_back(AsText(constant));
    weights.parts.emplace_back(
        kZeros.data(),
        RoundUp(constant.size(), Buffer::kAlignment) - constant.size());
  }
  return weights;
}

// A literal of JavaScript and TypeScript. A name may hold any text, so it goes
// into the scripts in no other way.
absl::StatusOr<std::string> Literal(const std::string& name) {
  using Json = nlohmann::json;
  const auto spell = [&](Json::error_handler_t on_bad_bytes) {
    return Json(name).dump(-1, ' ', /*ensure_ascii=*/true, on_bad_bytes);
  };
  std::string literal = spell(Json::error_handler_t::replace);
  if (literal == spell(Json::error_handler_t::ignore)) return literal;
  return Invalid("the name \"", absl::CHexEscape(name),
                 "\" is not UTF-8, which JavaScript needs");
}

template <typename Range>
std::string List(const Range& items, std::string_view separator = ", ") {
  return absl::StrCat("[", absl::StrJoin(items, separator), "]");
}

// The functions below spell the types of plan.mjs.

// Bundlers find a file by exactly this spelling of its address.
std::string Spell(const Asset& asset, std::string_view key, int64_t value) {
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
                      value, "}");
}

absl::StatusOr<std::string> Spell(const std::vector<Port>& ports,
                                  const std::vector<int64_t>& addresses) {
  std::vector<std::string> items;
  for (size_t i = 0; i < ports.size(); ++i) {
    const TensorType& type = ports[i].type;
    WELDNN_ASSIGN_OR_RETURN(const std::string name, Literal(ports[i].name));
    items.push_back(absl::StrCat("{name: ", name, ", dataType: '",
                                 type.data_type, "', shape: ", List(type.shape),
                                 ", address: ", addresses[i],
                                 ", bytes: ", type.byte_size(), "}"));
  }
  return List(items, ",\n    ");
}

std::string Spell(const Step& step, const Layout& layout, bool is_repeated) {
  std::vector<int64_t> addresses;
  std::vector<int64_t> strides;
  for (const Argument& argument : step.arguments) {
    addresses.push_back(layout.AddressOf(argument));
    strides.push_back(argument.stride);
  }
  return absl::StrCat("{kernel: ", step.entry, ", tasks: ", step.tasks,
                      ", parallel: ", step.parallel ? "true" : "false",
                      ", addresses: ", List(addresses),
                      is_repeated ? ", strides: " + List(strides) : "", "}");
}

// The steps between a program's repeats are repeats of one turn.
std::string SpellRepeats(const Program& program, const Layout& layout) {
  std::vector<std::string> repeats;
  int next = 0;
  const auto add = [&](int end, int64_t count) {
    std::vector<std::string> steps;
    for (; next < end; ++next) {
      if (program.steps[next].tasks > 0)
        steps.push_back(Spell(program.steps[next], layout, count > 1));
    }
    repeats.push_back(absl::StrCat("{count: ", count,
                                   ", steps: ", List(steps, ",\n    "), "}"));
  };
  for (const Repeat& repeat : program.repeats) {
    add(repeat.begin, 1);
    add(repeat.end, repeat.count);
  }
  add(static_cast<int>(program.steps.size()), 1);
  return List(repeats);
}

// As runtime/wasm/ports.mjs has them.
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

absl::StatusOr<std::string> Interface(const std::vector<Port>& ports,
                                      bool is_input) {
  std::string text = absl::StrCat("\nexport interface ",
                                  is_input ? "Inputs" : "Outputs", " {\n");
  for (const Port& port : ports) {
    WELDNN_ASSIGN_OR_RETURN(const std::string name, Literal(port.name));
    absl::StrAppend(&text, "  /** ", ToString(port.type), " */\n  ", name, ": ",
                    ArrayOf(port.type.data_type, is_input), ";\n");
  }
  return text + "}\n";
}

}  // namespace

absl::Status WriteFolder(const std::filesystem::path& folder,
                         const Program& program, const Module& baseline,
                         const Module& relaxed) {
  WELDNN_ASSIGN_OR_RETURN(
      const Layout layout,
      LayOut(program, std::max(baseline.memory_bytes, relaxed.memory_bytes)));
  const Asset weights = WeightsOf(program);
  const Asset baseline_file = {"model.wasm", {baseline.bytes}};
  const Asset relaxed_file = {"model.relaxed.wasm", {relaxed.bytes}};

  WELDNN_ASSIGN_OR_RETURN(const std::string inputs,
                          Spell(program.inputs, layout.inputs));
  WELDNN_ASSIGN_OR_RETURN(const std::string outputs,
                          Spell(program.outputs, layout.outputs));
  const std::string plan = absl::StrCat(
      "const PLAN = {\n  baseline: ",
      Spell(baseline_file, "limits", baseline.limits_offset),
      ",\n  relaxed: ", Spell(relaxed_file, "limits", relaxed.limits_offset),
      ",\n  weights: ", Spell(weights, "address", layout.weights),
      ",\n  inputs: ", inputs, ",\n  outputs: ", outputs,
      ",\n  repeats: ", SpellRepeats(program, layout),
      ",\n  table: ", layout.table, ",\n  threadsAddress: ", layout.threads,
      ",\n  threadBytes: ", Layout::kStackBytes + program.scratch_bytes,
      ",\n  stackBytes: ", Layout::kStackBytes,
      ",\n};\n\nexport const load = (options) => loadPlan(PLAN, options);\n");
  WELDNN_ASSIGN_OR_RETURN(const std::string input_types,
                          Interface(program.inputs, /*is_input=*/true));
  WELDNN_ASSIGN_OR_RETURN(const std::string output_types,
                          Interface(program.outputs, /*is_input=*/false));

  return WriteTogether(
      folder, {EntryOf(weights), EntryOf(baseline_file), EntryOf(relaxed_file),
               EntryOf({"worker.mjs", {kNotice, kWorkerScript}}),
               EntryOf({"model.d.mts",
                        {kNotice, kCommonTypes, input_types, output_types}}),
               EntryOf({"model.mjs", {kNotice, kLoaderScript, plan}})});
}

}  // namespace weldnn::wasm
