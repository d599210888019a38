// Python's objects and errors, from C++. It uses the stable ABI of 3.11, so
// that one build serves every later CPython.

#ifndef WELDNN_PYTHON_NATIVE_OBJECTS_H_
#define WELDNN_PYTHON_NATIVE_OBJECTS_H_

// NOLINTNEXTLINE(readability-identifier-naming)
#define Py_LIMITED_API 0x030B0000
#include <Python.h>

#include <memory>
#include <string>
#include <string_view>
#include <tuple>
#include <typeinfo>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "base/out_of_memory.h"

namespace weldnn::python {

// Unwinds to the function that Python called, with Python's error set.
struct Raised {};

// At its exit, CPython before 3.14 ends a daemon thread by unwinding it,
// without the lock.
struct Unref {
  void operator()(PyObject* object) const {
    if (Py_IsInitialized() != 0) Py_DECREF(object);
  }
};
using Ref = std::unique_ptr<PyObject, Unref>;

// Of what a call into Python returned. Null is raised.
inline Ref Own(PyObject* made) {
  if (made == nullptr) throw Raised();
  return Ref(made);
}
inline Ref Share(PyObject* object) { return Ref(Py_NewRef(object)); }

// As a class of weldnn.errors, unless Python has an error already.
[[noreturn]] void Raise(const absl::Status& status,
                        const char* class_name = nullptr);

template <typename T>
T OrRaise(absl::StatusOr<T> result) {
  if (!result.ok()) Raise(result.status());
  return *std::move(result);
}

// It lasts as long as `text`.
std::string_view ToText(PyObject* text);
std::string ToPath(PyObject* path);
int64_t ToInteger(PyObject* number);
bool ToBool(PyObject* value);
// Of any iterable.
std::vector<Ref> ToItems(PyObject* items);

Ref FromText(std::string_view text);
Ref FromInteger(int64_t number);
Ref FromBool(bool value);
Ref None();

template <typename... Refs>
Ref Tuple(const Refs&... items) {
  return Own(PyTuple_Pack(sizeof...(items), items.get()...));
}

// A list of what `convert` makes of each item.
template <typename Items, typename Convert>
Ref List(const Items& items, Convert convert) {
  Ref list = Own(PyList_New(std::ssize(items)));
  Py_ssize_t i = 0;
  for (const auto& item : items)
    PyList_SetItem(list.get(), i++, convert(item).release());
  return list;
}

// A C++ object that Python owns, in a capsule.
template <typename T>
Ref Wrap(T value) {
  auto owned = std::make_unique<T>(std::move(value));
  const auto destroy = [](PyObject* capsule) {
    delete static_cast<T*>(PyCapsule_GetPointer(capsule, typeid(T).name()));
  };
  Ref capsule = Own(PyCapsule_New(owned.get(), typeid(T).name(), destroy));
  std::ignore = owned.release();
  return capsule;
}

template <typename T>
bool Wraps(PyObject* object) {
  return PyCapsule_IsValid(object, typeid(T).name()) != 0;
}

template <typename T>
T& Unwrap(PyObject* capsule) {
  void* pointer = PyCapsule_GetPointer(capsule, typeid(T).name());
  if (pointer == nullptr) throw Raised();
  return *static_cast<T*>(pointer);
}

// Lets other threads run Python meanwhile. `work` returns a status, or a
// StatusOr, and touches no object. The lock is not taken back in a destructor,
// since at the interpreter's exit that ends a daemon thread by unwinding it.
template <typename Work>
auto WithoutGil(Work work) {
  PyThreadState* state = PyEval_SaveThread();
  auto result = CatchOutOfMemory(work);
  PyEval_RestoreThread(state);
  return result;
}

// Without the lock: asks `question` with it. A daemon thread stays here once
// the interpreter exits, since other threads may be working on what it holds.
bool AskWithGil(absl::FunctionRef<bool()> question);

// Without the lock: runs the handlers of signals, and tells whether one raised.
bool IsInterrupted();

using Arguments = absl::Span<PyObject* const>;

}  // namespace weldnn::python

#endif  // WELDNN_PYTHON_NATIVE_OBJECTS_H_
