#include "api/driver/weld_file.h"
#include "api/session/source.h"
#include "base/status.h"
#include "formats/graph_json_parts.h"
#include "formats/graph_json_sizes.h"
#include "graph/sizes.h"
#include "ops/op_table.h"
#include "ops/spelling.h"
#include "python/native/calls.h"
#include "python/native/options.h"
#include "weldnn/builder.h"

namespace weldnn::python {
namespace {

struct Builder {
  GraphBuilder graph;
  // Those that were declared, and those of the inputs.
  Symbols symbols;
};

DataType ToDataType(PyObject* data_type) {
  const std::optional<DataType> known = ParseDataType(ToText(data_type));
  if (!known)
    Raise(Invalid("there is no data type ", Quoted(ToText(data_type))));
  return *known;
}

TensorType ToType(PyObject* data_type, PyObject* shape) {
  TensorType type = {ToDataType(data_type)};
  for (const Ref& size : ToItems(shape))
    type.shape.push_back(ToInteger(size.get()));
  return type;
}

Ref FromDim(const Dim& dim) {
  return dim.is_number() ? FromInteger(dim.number()) : FromText(dim.ToString());
}

// What the builder's last call gave, unless that failed.
Ref FromOperands(GraphBuilder& builder, const std::vector<Operand>& operands) {
  if (const absl::Status error = builder.TakeError(); !error.ok()) Raise(error);
  return List(operands, [&](Operand operand) {
    return Tuple(Wrap(operand),
                 FromText(Name(builder.TypeOf(operand).data_type)),
                 List(builder.ShapeOf(operand), FromDim));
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
  auto* given = std::get_if<ModelGraph>(&source.content);
  if (given == nullptr)
    return Invalid(path, ": is compiled already, and holds no graph");
  absl::StatusOr<Graph> graph =
      WithSomeSizes(given->graph, {options.dims.begin(), options.dims.end()});
  WELDNN_RETURN_IF_ERROR(At(path, graph.status()));
  return graph;
}

}  // namespace

Ref CreateBuilder(Arguments /*arguments*/) { return Wrap(Builder()); }

Ref DeclareDim(Arguments arguments) {
  Symbols& symbols = Unwrap<Builder>(arguments[0]).symbols;
  Symbol symbol = {std::string(ToText(arguments[1]))};
  symbol.options.min = ToInteger(arguments[2]);
  if (arguments[3] != Py_None) symbol.options.max = ToInteger(arguments[3]);
  if (arguments[4] != Py_None) symbol.options.hint = ToInteger(arguments[4]);
  for (const absl::Status& status :
       {CheckDimName(symbol.name), CheckSymbol(symbol)}) {
    if (!status.ok()) Raise(status);
  }
  if (symbols.try_emplace(symbol.name, symbol.options).first->second !=
      symbol.options) {
    Raise(Invalid("dimension ", Quoted(symbol.name),
                  " is in use already, with another min, max or hint"));
  }
  return None();
}

Ref AddInput(Arguments arguments) {
  auto& [builder, symbols] = Unwrap<Builder>(arguments[0]);
  const DataType data_type = ToDataType(arguments[2]);
  Dims shape;
  for (const Ref& size : ToItems(arguments[3])) {
    shape.push_back(PyUnicode_Check(size.get())
                        ? OrRaise(NamedDim(ToText(size.get()), symbols))
                        : ToInteger(size.get()));
  }
  Ref made = FromOperands(
      builder,
      {builder.Input(std::string(ToText(arguments[1])), data_type, shape)});
  CollectSymbols(shape, symbols);
  return made;
}

Ref AddConstant(Arguments arguments) {
  GraphBuilder& builder = Unwrap<Builder>(arguments[0]).graph;
  const TensorType type = ToType(arguments[1], arguments[2]);
  Py_buffer view;
  if (PyObject_GetBuffer(arguments[3], &view, PyBUF_SIMPLE) < 0) throw Raised();
  absl::StatusOr<Buffer> copy = Buffer::CopyOf(view.buf, view.len);
  PyBuffer_Release(&view);
  return FromOperands(builder,
                      {builder.Constant(type, OrRaise(std::move(copy)))});
}

Ref AddOperator(Arguments arguments) {
  auto& [builder, symbols] = Unwrap<Builder>(arguments[0]);
  const Op op = OrRaise(ParseOp(ToText(arguments[1])));
  std::vector<std::optional<Operand>> operands;
  for (const Ref& operand : ToItems(arguments[2])) {
    operands.push_back(operand.get() == Py_None
                           ? std::nullopt
                           : std::optional(Unwrap<Operand>(operand.get())));
  }
  auto [attributes, label] =
      OrRaise(ParseAttributes(op, ToText(arguments[3]), symbols));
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
  return Wrap(OrRaise(Unwrap<Builder>(arguments[0]).graph.Build(outputs)));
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
  CompilerOptions compiler = ForCompiler(options);
  compiler.compile_threads = ToThreads(arguments[3]);
  compiler.on_progress = [](const Progress& /*progress*/) {
    return IsInterrupted() ? absl::CancelledError() : absl::OkStatus();
  };
  const FileOptions file = {.compact = ToInteger(arguments[4]) != 0};
  const absl::Status status = WithoutGil([&] {
    return CompileWeld(graph, path, targets, compiler, options.cache, file);
  });
  if (!status.ok()) Raise(status);
  return None();
}

}  // namespace weldnn::python
