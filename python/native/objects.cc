#include "python/native/objects.h"

#include <cxxabi.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace weldnn::python {
namespace {

const char* ClassOf(absl::StatusCode code) {
  switch (code) {
    case absl::StatusCode::kInvalidArgument:
      return "InvalidArgument";
    case absl::StatusCode::kNotFound:
      return "NoSuchFile";
    case absl::StatusCode::kUnimplemented:
      return "NotImplemented";
    case absl::StatusCode::kResourceExhausted:
      return "RuntimeException";
    default:
      return "Fail";
  }
}

}  // namespace

void Raise(const absl::Status& status, const char* class_name) {
  if (PyErr_Occurred() != nullptr) throw Raised();
  const Ref errors = Own(PyImport_ImportModule("weldnn.errors"));
  const Ref type = Own(PyObject_GetAttrString(
      errors.get(),
      class_name != nullptr ? class_name : ClassOf(status.code())));
  // Only for want of memory has an error no message.
  PyErr_SetObject(
      type.get(),
      FromText(status.message().empty() ? "out of memory" : status.message())
          .get());
  throw Raised();
}

std::string_view ToText(PyObject* text) {
  Py_ssize_t size = 0;
  const char* data = PyUnicode_AsUTF8AndSize(text, &size);
  if (data == nullptr) throw Raised();
  return {data, static_cast<size_t>(size)};
}

std::string ToPath(PyObject* path) {
  PyObject* bytes = nullptr;
  if (PyUnicode_FSConverter(path, static_cast<void*>(&bytes)) == 0)
    throw Raised();
  return PyBytes_AsString(Own(bytes).get());
}

int64_t ToInteger(PyObject* number) {
  const int64_t value = PyLong_AsLongLong(number);
  if (PyErr_Occurred() != nullptr) throw Raised();
  return value;
}

bool ToBool(PyObject* value) {
  const int truth = PyObject_IsTrue(value);
  if (truth < 0) throw Raised();
  return truth != 0;
}

std::vector<Ref> ToItems(PyObject* items) {
  const Ref tuple = Own(PySequence_Tuple(items));
  std::vector<Ref> result;
  for (Py_ssize_t i = 0; i < PyTuple_Size(tuple.get()); ++i)
    result.push_back(Share(PyTuple_GetItem(tuple.get(), i)));
  return result;
}

Ref FromText(std::string_view text) {
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): it has the size.
  return Own(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

Ref FromInteger(int64_t number) { return Own(PyLong_FromLongLong(number)); }

Ref FromBool(bool value) { return Share(value ? Py_True : Py_False); }

Ref None() { return Share(Py_None); }

bool AskWithGil(absl::FunctionRef<bool()> question) {
  if (Py_IsInitialized() == 0) return false;
  try {
    const PyGILState_STATE state = PyGILState_Ensure();
    const bool answer = question();
    PyGILState_Release(state);
    return answer;
  } catch (const abi::__forced_unwind&) {
    while (true) pause();
  }
}

bool IsInterrupted() {
  // Only the main thread handles signals.
  return syscall(SYS_gettid) == getpid() && AskWithGil([] {
           return PyErr_Occurred() != nullptr || PyErr_CheckSignals() != 0;
         });
}

}  // namespace weldnn::python
