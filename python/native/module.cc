// The extension module weldnn._native.

#include <array>
#include <exception>
#include <new>

#include "python/native/arrays.h"
#include "python/native/calls.h"
#include "tools/cli/command_line.h"
#include "weldnn/weldnn_c.h"

namespace weldnn::python {
namespace {

Ref RunCommand(Arguments arguments) {
  std::vector<std::string> words;
  for (const Ref& word : ToItems(arguments[0]))
    words.push_back(ToPath(word.get()));
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  return FromInteger(
      cli::Main(static_cast<int>(pointers.size()), pointers.data()));
}

Ref Version(Arguments /*arguments*/) { return FromText(WELDNN_VERSION); }

template <Ref (*function)(Arguments), Py_ssize_t arity>
PyObject* Call(PyObject* /*module*/, PyObject* const* arguments,
               Py_ssize_t count) {
  if (count != arity)
    return PyErr_Format(PyExc_TypeError, "it takes %zd arguments", arity);
  try {
    return function({arguments, arity}).release();
  } catch (const Raised&) {
    return nullptr;
  } catch (const std::bad_alloc&) {
    return PyErr_NoMemory();
  } catch (const std::exception& error) {
    return PyErr_Format(PyExc_RuntimeError, "%s", error.what());
  }
}

template <Ref (*function)(Arguments), Py_ssize_t arity>
PyMethodDef Exported(const char* name) {
  void* address = reinterpret_cast<void*>(Call<function, arity>);
  return {name, reinterpret_cast<PyCFunction>(address), METH_FASTCALL};
}

PyObject* CreateModule() {
  static std::array functions = {
      Exported<OpenSession, 4>("open_session"),
      Exported<DescribeSession, 1>("describe"),
      Exported<RunSession, 4>("run"),
      Exported<ProfileSession, 2>("profile"),
      Exported<CountCompiles, 1>("count_compiles"),
      Exported<DrawSession, 2>("draw"),
      Exported<CreateBuilder, 0>("create_builder"),
      Exported<DeclareDim, 5>("declare_dim"),
      Exported<AddInput, 4>("add_input"),
      Exported<AddConstant, 4>("add_constant"),
      Exported<AddOperator, 4>("add_operator"),
      Exported<BuildGraph, 2>("build"),
      Exported<ReadGraph, 2>("read_graph"),
      Exported<SaveGraph, 5>("save"),
      Exported<RunCommand, 1>("run_command"),
      Exported<Version, 0>("version"),
      PyMethodDef{},
  };
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "weldnn._native",
                                   nullptr, -1, functions.data()};
  try {
    ImportNumPy();
  } catch (const Raised&) {
    return nullptr;
  }
  return PyModule_Create(&definition);
}

}  // namespace
}  // namespace weldnn::python

// NOLINTBEGIN(readability-identifier-naming)

PyMODINIT_FUNC PyInit__native() { return weldnn::python::CreateModule(); }

// With --wrap, this takes the place of the function that registers static
// destructors. The interpreter's exit does not wait for a daemon thread, and
// LLVM's would pull its tables away from under one that is compiling.
extern "C" int __wrap___cxa_atexit(void (*)(void*), void*, void*) { return 0; }

// NOLINTEND(readability-identifier-naming)
