#include <cmath>
#include <numeric>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "api/session/core.h"
#include "api/session/start.h"
#include "base/status.h"
#include "formats/onnx/last_position.h"
#include "python/native/arrays.h"
#include "python/native/calls.h"
#include "python/native/options.h"
#include "tools/cli/measuring/profile.h"
#include "tools/cli/page/page.h"

namespace weldnn::python {
namespace {

struct OpenedSession {
  std::unique_ptr<SessionCore> core;
  Ref convert;  // Makes an array that can be held of any other input.
};

// The RunOptions of the call that this thread is in, if it has any.
thread_local PyObject* run_options = nullptr;

bool ShouldStop() {
  if (IsInterrupted()) return true;
  return run_options != nullptr && AskWithGil([] {
           const Ref flag(PyObject_GetAttrString(run_options, "terminate"));
           return flag == nullptr || PyObject_IsTrue(flag.get()) != 0;
         });
}

Source ToSource(PyObject* model) {
  if (PyCapsule_CheckExact(model)) return SourceOf(Unwrap<Graph>(model));
  absl::StatusOr<Source> source;
  if (PyBytes_Check(model)) {
    const Buffer bytes =
        OrRaise(Buffer::CopyOf(PyBytes_AsString(model), PyBytes_Size(model)));
    source = WithoutGil([&] { return SourceOfOnnx(bytes); });
  } else {
    const std::string path = ToPath(model);
    source = WithoutGil([&] { return ReadSource(path); });
  }
  if (absl::IsInvalidArgument(source.status()))
    Raise(source.status(), "InvalidProtobuf");
  return OrRaise(std::move(source));
}

Ref FromPort(const DeclaredPort& port) {
  const auto size = [](const DeclaredSize& declared) {
    if (declared.size) return FromInteger(*declared.size);
    return declared.name.empty() ? None() : FromText(declared.name);
  };
  const Ref type = port.is_bool     ? FromText("bool")
                   : port.data_type ? FromText(Name(*port.data_type))
                                    : None();
  return Tuple(FromText(port.name), type,
               port.shape ? List(*port.shape, size) : None());
}

HeldArray HoldInput(const OpenedSession& session, const DeclaredPort& port,
                    PyObject* value) {
  if (!port.data_type)
    Raise(Invalid("input \"", port.name,
                  "\" is of a type that is not supported"));
  if (auto held = Hold(value, *port.data_type, port.is_bool,
                       /*may_have_room=*/true))
    return *std::move(held);
  const Ref given =
      Tuple(Share(value), FromText(port.name),
            FromText(port.is_bool ? "bool" : Name(*port.data_type)));
  const Ref converted =
      Own(PyObject_CallObject(session.convert.get(), given.get()));
  if (auto held = Hold(converted.get(), *port.data_type, port.is_bool))
    return *std::move(held);
  Raise(
      Invalid("input \"", port.name, "\" cannot be made ", DescribeType(port)));
}

// With a `profile`, it gives no outputs.
std::vector<Tensor> Run(const OpenedSession& session, PyObject* feed,
                        cli::Profile* profile = nullptr) {
  const Ref dict = PyDict_Check(feed) ? Share(feed) : Own(PyDict_New());
  if (dict.get() != feed && PyDict_Update(dict.get(), feed) < 0) throw Raised();
  const Ports& ports = session.core->ports();
  absl::InlinedVector<HeldArray, 16> arrays;
  absl::InlinedVector<InputView, 16> views;
  PyObject* name = nullptr;
  PyObject* value = nullptr;
  for (Py_ssize_t at = 0; PyDict_Next(dict.get(), &at, &name, &value) != 0;) {
    const DeclaredPort& port =
        ports.input(OrRaise(ports.FindInput(ToText(name))));
    const HeldArray& held =
        arrays.emplace_back(HoldInput(session, port, value));
    views.push_back({port.name, *port.data_type, {}, held.data, held.bytes});
  }
  // Only now, since `arrays` moves its shapes whenever it grows.
  for (size_t i = 0; i < views.size(); ++i) views[i].shape = arrays[i].shape;
  if (profile == nullptr)
    return OrRaise(WithoutGil([&] { return session.core->Run(views); }));
  const auto run = [&](CallObserver* observer) {
    return session.core->Run(views, observer).status();
  };
  const absl::Status status = WithoutGil([&] { return profile->Record(run); });
  if (!status.ok()) Raise(status);
  return {};
}

}  // namespace

Ref OpenSession(Arguments arguments) {
  PyObject* options = arguments[1];
  const int threads = ToThreads(options);
  SessionOptions converted = {.compile = ToCompileOptions(options),
                              .max_programs = ToMaxPrograms(options),
                              .should_stop = ShouldStop,
                              .grows_caches = true};
  if (arguments[3] != Py_None) converted.seed = ToInteger(arguments[3]);
  Source source = ToSource(arguments[0]);
  auto* model = std::get_if<onnx::ModelDef>(&source.content);
  if (model != nullptr && WantsLastLogits(options))
    onnx::KeepLastPosition(*model, "logits");
  auto core = WithoutGil([&]() -> absl::StatusOr<std::unique_ptr<SessionCore>> {
    WELDNN_ASSIGN_OR_RETURN(const Context context, Context::Create({threads}));
    return StartSession(context, std::move(source), {{converted}});
  });
  return Wrap(OpenedSession{OrRaise(std::move(core)), Share(arguments[2])});
}

Ref DescribeSession(Arguments arguments) {
  const auto& [inputs, optional_inputs, outputs, metadata] =
      Unwrap<OpenedSession>(arguments[0]).core->signature();
  const auto property = [](const auto& entry) {
    return Tuple(FromText(entry.first), FromText(entry.second));
  };
  return Tuple(
      List(inputs, FromPort), List(optional_inputs, FromPort),
      List(outputs, FromPort),
      Tuple(FromText(metadata.producer_name), FromText(metadata.domain),
            FromText(metadata.description), FromText(metadata.graph_name),
            FromText(metadata.graph_description),
            FromInteger(metadata.version)),
      List(metadata.custom, property));
}

Ref RunSession(Arguments arguments) {
  const OpenedSession& session = Unwrap<OpenedSession>(arguments[0]);
  const std::vector<DeclaredPort>& ports = session.core->signature().outputs;
  absl::InlinedVector<size_t, 16> numbers;
  if (arguments[1] != Py_None) {
    if (PyUnicode_Check(arguments[1])) {
      PyErr_SetString(PyExc_TypeError,
                      "output_names is one name, but must be a list of them");
      throw Raised();
    }
    for (const Ref& name : ToItems(arguments[1]))
      numbers.push_back(
          OrRaise(session.core->ports().FindOutput(ToText(name.get()))));
  }
  const bool gives_all = numbers.empty();
  if (gives_all) {
    numbers.resize(ports.size());
    std::iota(numbers.begin(), numbers.end(), 0);
  }
  PyObject* const outer = std::exchange(
      run_options, arguments[3] == Py_None ? nullptr : arguments[3]);
  const absl::Cleanup restore = [&] { run_options = outer; };
  std::vector<Tensor> outputs = Run(session, arguments[2]);
  return List(numbers, [&](size_t i) {
    // A name may be asked for twice.
    return ToArray(gives_all ? std::move(outputs[i]) : Tensor(outputs[i]),
                   ports[i].is_bool);
  });
}

Ref ProfileSession(Arguments arguments) {
  const OpenedSession& session = Unwrap<OpenedSession>(arguments[0]);
  cli::Profile profile(
      {session.core->context().threads(), session.core->has_stages()});
  Run(session, arguments[1], &profile);
  return List(profile.Report().kernels, [&](const cli::KernelReport& kernel) {
    const StepSummary& summary = kernel.summary;
    return Tuple(FromText(summary.kind), List(summary.operators, FromText),
                 FromInteger(summary.flops), FromInteger(summary.bytes),
                 FromInteger(std::llround(*kernel.ms * 1e6)));
  });
}

Ref CountCompiles(Arguments arguments) {
  return FromInteger(Unwrap<OpenedSession>(arguments[0]).core->compiles());
}

Ref DrawSession(Arguments arguments) {
  const SessionCore& core = *Unwrap<OpenedSession>(arguments[0]).core;
  const auto plans = core.plans();
  if (plans.empty()) return None();
  return FromText(
      cli::ToPage(ToText(arguments[1]),
                  cli::Describe(*plans.front(), core.context().threads())));
}

}  // namespace weldnn::python
