#include "client/python/binding/schema.h"

#include <structmember.h>

#include <algorithm>
#include <utility>

namespace hullcast::python {
namespace {

WireType WireTypeOf(FieldType type) {
  switch (type) {
    case FieldType::kDouble:
    case FieldType::kFixed64:
      return WireType::kFixed64;
    case FieldType::kFloat:
      return WireType::kFixed32;
    case FieldType::kString:
    case FieldType::kMessage:
    case FieldType::kBytes:
      return WireType::kLengthDelimited;
    case FieldType::kUint64:
    case FieldType::kInt32:
    case FieldType::kBool:
    case FieldType::kUint32:
    case FieldType::kEnum:
      return WireType::kVarint;
  }
  Raise(PyExc_TypeError, "a field has a type that the binding does not know");
}

Field MakeField(PyObject* row,
                std::unordered_map<PyObject*, Message>& messages) {
  PyObject* name = nullptr;
  PyObject* absent = nullptr;
  PyObject* inner = nullptr;
  int type = 0;
  int repeated = 0;
  Field field;
  if (!PyArg_ParseTuple(row, "UIipOO", &name, &field.number, &type, &repeated,
                        &absent, &inner)) {
    throw PythonError();
  }
  field.name = Share(name);
  field.type = static_cast<FieldType>(type);
  field.wire_type = WireTypeOf(field.type);
  field.repeated = repeated != 0;
  field.absent = Share(absent);
  if (field.type == FieldType::kMessage) field.message = &messages[inner];
  if (field.type == FieldType::kEnum) {
    field.enum_class = Own(PySequence_GetItem(inner, 0));
    field.enum_numbers = Own(PySequence_GetItem(inner, 1));
    field.enum_members = Own(PySequence_GetItem(inner, 2));
  }
  return field;
}

Py_ssize_t SlotOffset(PyObject* plain_class, absl::string_view name) {
  const auto* member = static_cast<const PyMemberDef*>(PyType_GetSlot(
      reinterpret_cast<PyTypeObject*>(plain_class), Py_tp_members));
  for (; member != nullptr && member->name != nullptr; ++member) {
    if (member->name == name && member->type == T_OBJECT_EX) {
      return member->offset;
    }
  }
  Raise(PyExc_TypeError, "a dataclass has no slot for a field");
}

void AddField(Message& message, Field field) {
  if (!message.is_tuple) {
    field.slot_offset =
        SlotOffset(message.plain_class.get(), ViewOfText(field.name.get()));
  }
  const int index = static_cast<int>(message.fields.size());
  if (PyDict_SetItem(message.index_by_name.get(), field.name.get(),
                     Own(PyLong_FromLong(index)).get()) != 0) {
    throw PythonError();
  }
  std::vector<int>& indices = message.index_by_number;
  indices.resize(std::max<size_t>(indices.size(), field.number + 1), -1);
  indices[field.number] = index;
  message.fields.push_back(std::move(field));
}

}  // namespace

Schema::Schema(PyObject* table) {
  const Ref numpy = Own(PyImport_ImportModule("numpy"));
  numpy_array_ = Own(PyObject_GetAttrString(numpy.get(), "ndarray"));
  numpy_floating_ = Own(PyObject_GetAttrString(numpy.get(), "floating"));
  numpy_integer_ = Own(PyObject_GetAttrString(numpy.get(), "integer"));
  ForEach(table, [this](PyObject* row) {
    PyObject* plain_class = nullptr;
    PyObject* fields = nullptr;
    int is_whole = 0;
    int is_list = 0;
    if (!PyArg_ParseTuple(row, "O!ppO", &PyType_Type, &plain_class, &is_whole,
                          &is_list, &fields)) {
      throw PythonError();
    }
    Message& message = messages_[plain_class];
    message.plain_class = Share(plain_class);
    message.is_tuple =
        PyType_IsSubtype(reinterpret_cast<PyTypeObject*>(plain_class),
                         &PyTuple_Type) != 0;
    message.is_whole = is_whole != 0;
    message.is_list = is_list != 0;
    message.index_by_name = Own(PyDict_New());
    ForEach(fields, [&](PyObject* field) {
      AddField(message, MakeField(field, messages_));
    });
  });
}

const Message& Schema::Find(PyObject* plain_class) const {
  const auto found = messages_.find(plain_class);
  if (found == messages_.end()) Raise(PyExc_TypeError, "no such message");
  return found->second;
}

}  // namespace hullcast::python
