// The C ABI's ways to get a graph.

#include "weldnn/builder.h"

#include <atomic>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "api/c/handles.h"
#include "formats/graph_json_parts.h"
#include "formats/graph_json_sizes.h"
#include "ops/op_table.h"
#include "ops/validate.h"
#include "weldnn/graph_json.h"
#include "weldnn/onnx.h"

using weldnn::Graph;
using weldnn::Invalid;
using weldnn::Operand;
namespace c = weldnn::c;

// A weldnn_operand is the builder's tag, and in its low half an index.
// NOLINTNEXTLINE(readability-identifier-naming)
struct weldnn_builder {
  uint64_t tag;
  weldnn::GraphBuilder value;
  std::vector<Operand> operands;
  weldnn::Symbols symbols;         // Those of its inputs.
  std::set<std::string> formulas;  // Those that it has handed out.

  absl::StatusOr<Operand> Find(weldnn_operand operand) const {
    if (operand - tag < operands.size()) return operands[operand - tag];
    return Invalid("operand ", operand, " does not come from this builder");
  }

  // Hands out what the builder's last call gave, unless that failed.
  absl::Status Keep(absl::Span<const Operand> made, weldnn_operand* results) {
    WELDNN_RETURN_IF_ERROR(value.TakeError());
    for (const Operand operand : made) {
      *results++ = tag + operands.size();
      operands.push_back(operand);
    }
    return absl::OkStatus();
  }
};

namespace {

using SharedGraph = absl::StatusOr<std::shared_ptr<const Graph>>;

SharedGraph Share(absl::StatusOr<Graph> graph) {
  WELDNN_RETURN_IF_ERROR(graph.status());
  return std::make_shared<const Graph>(*std::move(graph));
}

absl::Status Open(const weldnn_open_axis& open, weldnn::Dims& shape) {
  WELDNN_RETURN_IF_ERROR(weldnn::CheckDimName(open.name));
  if (open.axis >= shape.size())
    return Invalid("axes names axis ", open.axis, ", but the rank is ",
                   shape.size());
  if (!shape[open.axis].is_number())
    return Invalid("axes names axis ", open.axis, " twice");
  weldnn::DimOptions options = {.hint = open.hint};
  if (open.min != 0) options.min = open.min;
  if (open.max != 0) options.max = open.max;
  shape[open.axis] = weldnn::Dim::Named(open.name, options);
  return absl::OkStatus();
}

}  // namespace

weldnn_status weldnn_builder_create(weldnn_builder** builder) {
  static std::atomic<uint32_t> count = 0;
  return c::Create(builder, []() -> absl::StatusOr<uint64_t> {
    return uint64_t{count++ % UINT32_MAX + 1} << 32;
  });
}

void weldnn_builder_destroy(weldnn_builder* builder) { delete builder; }

weldnn_status weldnn_builder_input(weldnn_builder* builder, const char* name,
                                   weldnn_tensor_type type,
                                   weldnn_operand* operand) {
  return weldnn_builder_open_input(builder, name, type, nullptr, 0, operand);
}

weldnn_status weldnn_builder_open_input(
    weldnn_builder* builder, const char* name, weldnn_tensor_type type,
    const weldnn_open_axis* axes, size_t axis_count, weldnn_operand* operand) {
  return c::Call([&] {
    WELDNN_REQUIRE(builder, name, operand);
    WELDNN_ASSIGN_OR_RETURN(const auto converted, c::FromC(type));
    WELDNN_ASSIGN_OR_RETURN(const auto given,
                            c::ToNamed("axes", axes, axis_count));
    weldnn::Dims shape = converted.shape;
    for (const weldnn_open_axis& open : given)
      WELDNN_RETURN_IF_ERROR(Open(open, shape));
    WELDNN_RETURN_IF_ERROR(builder->Keep(
        {builder->value.Input(name, converted.data_type, shape)}, operand));
    CollectSymbols(shape, builder->symbols);
    return absl::OkStatus();
  });
}

weldnn_status weldnn_builder_constant(weldnn_builder* builder,
                                      weldnn_tensor_type type, const void* data,
                                      size_t bytes, weldnn_operand* operand) {
  return c::Call([&] {
    WELDNN_REQUIRE(builder, data, operand);
    WELDNN_ASSIGN_OR_RETURN(const auto converted, c::FromC(type));
    // A wrong size is the builder's to report, and nothing is read for it.
    weldnn::Buffer copy({}, data, static_cast<int64_t>(bytes));
    if (CheckLimits(converted).ok() && copy.size() == converted.byte_size()) {
      WELDNN_ASSIGN_OR_RETURN(copy, weldnn::Buffer::CopyOf(data, copy.size()));
    }
    return builder->Keep({builder->value.Constant(converted, copy)}, operand);
  });
}

weldnn_status weldnn_builder_constant_tensor(weldnn_builder* builder,
                                             weldnn_context* context,
                                             const weldnn_tensor* tensor,
                                             weldnn_operand* operand) {
  return c::Call([&] {
    WELDNN_REQUIRE(builder, context, tensor, operand);
    WELDNN_ASSIGN_OR_RETURN(const weldnn::Tensor value,
                            context->value.ValueOf(tensor->value));
    return builder->Keep({builder->value.Constant(value)}, operand);
  });
}

weldnn_status weldnn_builder_apply(weldnn_builder* builder, const char* op,
                                   const weldnn_operand* operands,
                                   size_t operand_count, const char* attributes,
                                   weldnn_operand* results,
                                   size_t result_count) {
  return c::Call([&] {
    WELDNN_REQUIRE(builder, op, results);
    WELDNN_ASSIGN_OR_RETURN(const weldnn::Op known, weldnn::ParseOp(op));
    WELDNN_ASSIGN_OR_RETURN(const auto given,
                            c::ToSpan("operands", operands, operand_count));
    std::vector<std::optional<Operand>> found(given.size());
    for (size_t i = 0; i < given.size(); ++i) {
      if (given[i] == 0) continue;
      WELDNN_ASSIGN_OR_RETURN(found[i], builder->Find(given[i]));
    }
    WELDNN_ASSIGN_OR_RETURN(
        weldnn::LabelledAttributes parsed,
        ParseAttributes(known, attributes != nullptr ? attributes : "{}",
                        builder->symbols));
    if (const size_t count = ResultCount(known, parsed.attributes);
        count != result_count) {
      return Invalid(Describe(known, parsed.label), ": result_count is ",
                     result_count, ", but must be ", count);
    }
    return builder->Keep(
        builder->value.Apply(known, found, std::move(parsed.attributes),
                             std::move(parsed.label)),
        results);
  });
}

weldnn_status weldnn_builder_type_of(const weldnn_builder* builder,
                                     weldnn_operand operand,
                                     weldnn_tensor_type* type) {
  return c::Call([&] {
    WELDNN_REQUIRE(builder, type);
    WELDNN_ASSIGN_OR_RETURN(const Operand found, builder->Find(operand));
    *type = c::ToC(builder->value.TypeOf(found));
    return absl::OkStatus();
  });
}

weldnn_status weldnn_builder_formula_of(weldnn_builder* builder,
                                        weldnn_operand operand, size_t axis,
                                        const char** formula) {
  return c::Call([&] {
    // NOLINTNEXTLINE(bugprone-multi-level-implicit-pointer-conversion)
    WELDNN_REQUIRE(builder, formula);
    WELDNN_ASSIGN_OR_RETURN(const Operand found, builder->Find(operand));
    const weldnn::Dims shape = builder->value.ShapeOf(found);
    if (axis >= shape.size())
      return Invalid("axis is ", axis, ", but the shape is ", shape);
    *formula = builder->formulas.insert(shape[axis].ToString()).first->c_str();
    return absl::OkStatus();
  });
}

weldnn_status weldnn_builder_build(const weldnn_builder* builder,
                                   const weldnn_named_operand* outputs,
                                   size_t output_count, weldnn_graph** graph) {
  return c::Create(graph, [&]() -> SharedGraph {
    WELDNN_REQUIRE(builder);
    WELDNN_ASSIGN_OR_RETURN(const auto given,
                            c::ToNamed("outputs", outputs, output_count));
    weldnn::NamedOperands named;
    for (const auto& [name, operand] : given) {
      WELDNN_ASSIGN_OR_RETURN(const Operand found, builder->Find(operand));
      named.emplace_back(name, found);
    }
    return Share(builder->value.Build(named));
  });
}

weldnn_status weldnn_graph_read_onnx(const char* path, const weldnn_dim* dims,
                                     size_t dim_count, weldnn_graph** graph) {
  return c::Create(graph, [&]() -> SharedGraph {
    WELDNN_REQUIRE(path);
    WELDNN_ASSIGN_OR_RETURN(const auto given,
                            c::ToNamed("dims", dims, dim_count));
    weldnn::OnnxOptions options;
    for (const auto& [name, size] : given) {
      if (!options.dims.emplace(name, size).second)
        return Invalid("\"", name, "\" is given twice in dims");
    }
    return Share(LoadOnnx(path, options));
  });
}

weldnn_status weldnn_graph_read_json(const char* path, weldnn_graph** graph) {
  return c::Create(graph, [&]() -> SharedGraph {
    WELDNN_REQUIRE(path);
    return Share(weldnn::ReadGraphJson(path));
  });
}

void weldnn_graph_destroy(weldnn_graph* graph) { delete graph; }
