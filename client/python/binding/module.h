// What the compiled modules share: entry points, classes and waiting.

#ifndef HULLCAST_CLIENT_PYTHON_BINDING_MODULE_H_
#define HULLCAST_CLIENT_PYTHON_BINDING_MODULE_H_

#include <array>
#include <chrono>
#include <exception>
#include <memory>
#include <new>
#include <utility>

#include "absl/types/span.h"
#include "client/python/binding/python.h"

namespace hullcast::python {

using Arguments = absl::Span<PyObject* const>;
using Clock = std::chrono::steady_clock;

// Waits without the GIL until `wait_until(deadline)` is true. Returns false,
// with the exception set, as soon as a signal's handler raises one.
template <typename WaitUntil>
bool WaitOrInterrupt(WaitUntil wait_until) {
  constexpr std::chrono::milliseconds kSignalCheckPeriod{20};
  while (!WithoutGil([&]() noexcept {
    return wait_until(Clock::now() + kSignalCheckPeriod);
  })) {
    if (PyErr_CheckSignals() != 0) return false;
  }
  return true;
}

// Turns C++'s exceptions into Python's.
template <typename Work>
PyObject* Guarded(Work work) {
  try {
    return work().release();
  } catch (const PythonError&) {
    return nullptr;
  } catch (const std::bad_alloc&) {
    return PyErr_NoMemory();
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
    return nullptr;
  }
}

// The Python class whose objects each hold a T.
template <typename T>
class Class {
 public:
  template <typename... Parameters>
  static Ref New(Parameters&&... parameters) {
    auto value = std::make_unique<T>(std::forward<Parameters>(parameters)...);
    Ref object = Own(PyType_GenericAlloc(type_, 0));
    reinterpret_cast<Object*>(object.get())->value = value.release();
    return object;
  }

  static T& ValueOf(PyObject* object) {
    return *reinterpret_cast<Object*>(object)->value;
  }

  template <Ref (T::*kMethod)(Arguments), Py_ssize_t kArguments>
  static PyMethodDef Method(const char* name) {
    const auto call =
        +[](PyObject* self, PyObject* const* arguments, Py_ssize_t count) {
          return Guarded([&] {
            if (count != kArguments) Raise(PyExc_TypeError, "wrong arguments");
            return (ValueOf(self).*kMethod)(Arguments(arguments, kArguments));
          });
        };
    return {name,
            reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(call)),
            METH_FASTCALL, nullptr};
  }

  // `methods` ends with an empty one, and lasts for good.
  static void Define(const char* name, PyMethodDef* methods,
                     PyType_Slot other = {}) {
    std::array<PyType_Slot, 4> slots = {
        {{Py_tp_dealloc, reinterpret_cast<void*>(&Delete)},
         {Py_tp_methods, methods},
         other}};
    PyType_Spec spec = {name, sizeof(Object), 0,
                        Py_TPFLAGS_DISALLOW_INSTANTIATION, slots.data()};
    type_ =
        reinterpret_cast<PyTypeObject*>(Own(PyType_FromSpec(&spec)).release());
  }

 private:
  struct Object {
    PyObject base;
    T* value;
  };

  static void Delete(PyObject* object) {
    delete &ValueOf(object);
    PyObject_Free(object);
    Py_DECREF(reinterpret_cast<PyObject*>(type_));
  }

  static inline PyTypeObject* type_ = nullptr;
};

// The entry for a module's function, which takes a tuple of its arguments.
template <Ref (*kFunction)(PyObject*)>
PyMethodDef Function(const char* name) {
  return {name,
          [](PyObject*, PyObject* arguments) {
            return Guarded([&] { return kFunction(arguments); });
          },
          METH_VARARGS, nullptr};
}

// `functions` ends with an empty one, and lasts for good.
inline Ref DefineModule(const char* name, PyMethodDef* functions) {
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT,  name,
                                   /*m_doc=*/nullptr,
                                   /*m_size=*/-1,          functions,
                                   /*m_slots=*/nullptr,
                                   /*m_traverse=*/nullptr,
                                   /*m_clear=*/nullptr,
                                   /*m_free=*/nullptr};
  return Own(PyModule_Create(&definition));
}

}  // namespace hullcast::python

#endif  // HULLCAST_CLIENT_PYTHON_BINDING_MODULE_H_
