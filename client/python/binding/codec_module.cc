// hullcast._codec: Schema for Python. hullcast/_codec.pyi documents it, and
// hullcast/_wire.py is its only user.

#include <array>

#include "client/python/binding/module.h"
#include "client/python/binding/schema.h"

namespace hullcast::python {
namespace {

class Codec {
 public:
  explicit Codec(PyObject* table) : schema_(table) {}

  Ref Write(Arguments arguments) {
    return schema_.Write(schema_.Find(arguments[0]), arguments[1]);
  }

  Ref Read(Arguments arguments) {
    return Schema::Read(schema_.Find(arguments[0]), ViewOfBytes(arguments[1]));
  }

 private:
  const Schema schema_;
};

Ref MakeCodec(PyObject* arguments) {
  PyObject* table = nullptr;
  if (!PyArg_ParseTuple(arguments, "O", &table)) throw PythonError();
  return Class<Codec>::New(table);
}

Ref MakeModule() {
  static std::array<PyMethodDef, 3> codec = {
      Class<Codec>::Method<&Codec::Write, 2>("write"),
      Class<Codec>::Method<&Codec::Read, 2>("read")};
  Class<Codec>::Define("hullcast._codec.Codec", codec.data());

  static std::array<PyMethodDef, 2> functions = {
      Function<MakeCodec>("make_codec")};
  return DefineModule("hullcast._codec", functions.data());
}

}  // namespace
}  // namespace hullcast::python

// NOLINTNEXTLINE(bugprone-reserved-identifier): Python decides this name.
PyMODINIT_FUNC PyInit__codec() {
  return hullcast::python::Guarded(hullcast::python::MakeModule);
}
