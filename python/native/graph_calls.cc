#include "api/driver/weld_file.h"
#include "api/session/source.h"
#include "base/status.h"
#include "formats/graph_json_parts.h"
#include "ops/op_table.h"
#include "ops/spelling.h"
#include "python/native/calls.h"
#include "weldnn/builder.h"

namespace weldnn::python {
namespace {

TensorType ToType(PyObject* data_type, PyObject* shape) {
  const std::optional<DataType> known = ParseDataType(ToText(data_type));
  if (!known)
    Raise(Invalid("WebNN has no data type ", Quoted(ToText(data_type))));
  TensorType type = {*known};
  for (const Ref& size : ToItems(shape))
    type.shape.push_back(ToInteger(size.get()));
  return type;
}

// What the builder's last call gave, unless that failed.
Ref FromOperands(GraphBuilder& builder, const std::vector<Operand>& operands) {
  if (const absl::Status error = builder.TakeError(); !error.ok()) Raise(error);
  return List(operands, [&](Operand operand) {
    const auto& [data_type, shape] = builder.TypeOf(operand);
    return Tuple(Wrap(operand), FromText(Name(data_type)),
                 List(shape, FromInteger));
  });
}

absl::StatusOr<Graph> Read(const std::string& path,
                           const OnnxOptions& options) {
  WELDNN_ASSIGN_OR_RETURN(Source source, ReadSource(path));
  if (const auto* model = std::get_if<onnx::ModelDef>(&source.content)) {
    absl::StatusOr<onnx::Specialization> made = Specialize(*model, options);
    WELDNN_RETURN_IF_ERROR(source.Locate(made.status()));
    return std::move(made->graph);
  }
  auto* given = std::get_if<onnx::Specialization>(&source.content);
  if (given == nullptr)
    return Invalid(path, ": is compiled already, and holds no graph");
  if (!options.dims.empty())
    return Invalid(path, ": graph JSON has no symbolic dimensions");
  return std::move(given->graph);
}

}  // namespace

Ref CreateBuilder(Arguments /*arguments*/) { return Wrap(GraphBuilder()); }

Ref AddInput(Arguments arguments) {
  auto& builder = Unwrap<GraphBuilder>(arguments[0]);
  return FromOperands(builder,
                      {builder.Input(std::string(ToText(arguments[1])),
                                     ToType(arguments[2], arguments[3]))});
}

Ref AddConstant(Arguments arguments) {
  auto& builder = Unwrap<GraphBuilder>(arguments[0]);
  const TensorType type = ToType(arguments[1], arguments[2]);
  Py_buffer view;
  if (PyObject_GetBuffer(arguments[3], &view, PyBUF_SIMPLE) < 0) throw Raised();
  absl::StatusOr<Buffer> copy = Buffer::CopyOf(view.buf, view.len);
  PyBuffer_Release(&view);
  return FromOperands(builder,
                      {builder.Constant(type, OrRaise(std::move(copy)))});
}

Ref AddOperator(Arguments arguments) {
  auto& builder = Unwrap<GraphBuilder>(arguments[0]);
  const Op op = OrRaise(ParseOp(ToText(arguments[1])));
  std::vector<std::optional<Operand>> operands;
  for (const Ref& operand : ToItems(arguments[2])) {
    operands.push_back(operand.get() == Py_None
                           ? std::nullopt
                           : std::optional(Unwrap<Operand>(operand.get())));
  }
  auto [attributes, label] = OrRaise(ParseAttributes(op, ToText(arguments[3])));
  return FromOperands(
      builder,
      builder.Apply(op, operands, std::move(attributes), std::move(label)));
}

Ref BuildGraph(Arguments arguments) {
  NamedOperands outputs;
  for (const Ref& output : ToItems(arguments[1])) {
    const std::vector<Ref> pair = ToItems(output.get());
    outputs.emplace_back(ToText(pair.at(0).get()),
                         Unwrap<Operand>(pair.at(1).get()));
  }
  return Wrap(OrRaise(Unwrap<GraphBuilder>(arguments[0]).Build(outputs)));
}

Ref ReadGraph(Arguments arguments) {
  const std::string path = ToPath(arguments[0]);
  OnnxOptions options;
  for (const Ref& dim : ToItems(arguments[1])) {
    const std::vector<Ref> pair = ToItems(dim.get());
    options.dims.emplace(ToText(pair.at(0).get()), ToInteger(pair.at(1).get()));
  }
  return Wrap(OrRaise(WithoutGil([&] { return Read(path, options); })));
}

Ref SaveGraph(Arguments arguments) {
  const Graph& graph = Unwrap<Graph>(arguments[0]);
  const std::string path = ToPath(arguments[1]);
  std::vector<std::string> names;
  for (const Ref& name : ToItems(arguments[2]))
    names.emplace_back(ToText(name.get()));
  const std::vector<Target> targets = OrRaise(FindTargets(names));
  const CompileOptions options = ToCompileOptions(arguments[3]);
  const auto on_progress = [](const Progress& /*progress*/) {
    return IsInterrupted() ? absl::CancelledError() : absl::OkStatus();
  };
  const absl::Status status = WithoutGil([&] {
    return CompileWeld(graph, path, targets,
                       {.fuse = options.fuse,
                        .strict = options.strict,
                        .on_progress = on_progress},
                       options.cache);
  });
  if (!status.ok()) Raise(status);
  return None();
}

}  // namespace weldnn::python
