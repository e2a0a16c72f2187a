// Python's C API, with ownership and errors in C++'s terms.

#ifndef HULLCAST_CLIENT_PYTHON_BINDING_PYTHON_H_
#define HULLCAST_CLIENT_PYTHON_BINDING_PYTHON_H_

#include <Python.h>

#include <cstddef>
#include <memory>

#include "absl/strings/string_view.h"

namespace hullcast::python {

// Thrown once a Python exception is set. Each entry point catches it.
struct PythonError {};

[[noreturn]] inline void Raise(PyObject* type, const char* message) {
  PyErr_SetString(type, message);
  throw PythonError();
}

struct Release {
  void operator()(PyObject* object) const { Py_DECREF(object); }
};
using Ref = std::unique_ptr<PyObject, Release>;

// Takes a new reference that the API returned, where null is an error.
inline Ref Own(PyObject* object) {
  if (object == nullptr) throw PythonError();
  return Ref(object);
}

inline Ref Share(PyObject* object) { return Ref(Py_NewRef(object)); }

inline Ref MakeBytes(absl::string_view bytes) {
  return Own(PyBytes_FromStringAndSize(bytes.data(), std::ssize(bytes)));
}

// Bytes that are not UTF-8, as in a file's name, become U+FFFD.
inline Ref MakeText(absl::string_view text) {
  return Own(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

// The view lasts as long as the object.
inline absl::string_view ViewOfBytes(PyObject* bytes) {
  char* data = nullptr;
  Py_ssize_t size = 0;
  if (PyBytes_AsStringAndSize(bytes, &data, &size) != 0) throw PythonError();
  return {data, static_cast<size_t>(size)};
}

inline absl::string_view ViewOfText(PyObject* text) {
  Py_ssize_t size = 0;
  const char* data = PyUnicode_AsUTF8AndSize(text, &size);
  if (data == nullptr) throw PythonError();
  return {data, static_cast<size_t>(size)};
}

// Calls `visit(PyObject*)` for each element.
template <typename Visit>
void ForEach(PyObject* iterable, Visit visit) {
  const Ref all = Own(PySequence_Tuple(iterable));
  for (Py_ssize_t i = 0; i < PyTuple_Size(all.get()); ++i) {
    visit(PyTuple_GetItem(all.get(), i));
  }
}

// Runs `work` while other Python threads run. It must touch no Python object.
//
// The GIL is not taken back in a destructor: at exit, Python ends a daemon
// thread that asks for it by unwinding its stack, which a destructor forbids.
template <typename Work>
auto WithoutGil(Work work) {
  static_assert(noexcept(work()));
  PyThreadState* const thread = PyEval_SaveThread();
  auto result = work();
  PyEval_RestoreThread(thread);
  return result;
}

}  // namespace hullcast::python

#endif  // HULLCAST_CLIENT_PYTHON_BINDING_PYTHON_H_
