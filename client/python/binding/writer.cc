// Schema::Write(). Every function returns false to leave the whole value to the
// generated writer.

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string>
#include <utility>

#include "client/python/binding/schema.h"
#include "google/protobuf/io/coded_stream.h"

namespace hullcast::python {
namespace {

using google::protobuf::io::CodedOutputStream;

bool IsExactly(PyObject* value, const Ref& type) {
  return reinterpret_cast<PyObject*>(Py_TYPE(value)) == type.get();
}

bool IsKindOf(PyObject* value, const Ref& type) {
  return PyObject_TypeCheck(value, reinterpret_cast<PyTypeObject*>(type.get()));
}

bool IsSequence(PyObject* value) {
  return PyTuple_CheckExact(value) || PyList_CheckExact(value);
}

// Records are read by their fields' names, which tolist() would drop.
bool HoldsRecords(PyObject* array) {
  static PyObject* const dtype = PyUnicode_InternFromString("dtype");
  static PyObject* const names = PyUnicode_InternFromString("names");
  const Ref type = Own(PyObject_GetAttr(array, dtype));
  return Own(PyObject_GetAttr(type.get(), names)).get() != Py_None;
}

// Calls `write(index, element)` for the first `count` of a tuple or a list.
template <typename Write>
bool WriteEach(PyObject* sequence, Py_ssize_t count, Write write) {
  const bool is_list = PyList_CheckExact(sequence);
  for (Py_ssize_t i = 0; i < count; ++i) {
    // Any allocation can run Python code, which may change a list.
    PyObject* element =
        is_list ? PyList_GetItem(sequence, i) : PyTuple_GetItem(sequence, i);
    if (element == nullptr) throw PythonError();
    if (!write(i, Share(element).get())) return false;
  }
  return true;
}

}  // namespace

class Writer {
 public:
  explicit Writer(const Schema& schema) : schema_(schema) {}

  absl::string_view bytes() const { return {out_.data(), size_}; }

  bool WriteMessage(const Message& message, PyObject* value) {
    if (PyDict_CheckExact(value)) return WriteDict(message, value);
    if (IsExactly(value, message.plain_class)) {
      return message.is_tuple ? WriteSequence(message, value)
                              : WriteDataclass(message, value);
    }
    if (IsExactly(value, schema_.numpy_array_)) {
      if (HoldsRecords(value)) return false;
      static PyObject* const to_list = PyUnicode_InternFromString("tolist");
      const Ref list = Own(PyObject_CallMethodObjArgs(value, to_list, nullptr));
      return PyList_CheckExact(list.get()) && WriteMessage(message, list.get());
    }
    if (!IsSequence(value)) return false;
    return message.is_list ? WriteField(message, 0, value)
                           : WriteSequence(message, value);
  }

 private:
  bool WriteSequence(const Message& message, PyObject* sequence) {
    const Py_ssize_t size = Py_SIZE(sequence);
    const Py_ssize_t most = std::ssize(message.fields);
    if (size > most || (size < most && message.is_whole)) return false;
    return WriteEach(sequence, size, [&](size_t index, PyObject* value) {
      return WriteField(message, index, value);
    });
  }

  bool WriteDataclass(const Message& message, PyObject* object) {
    for (size_t i = 0; i < message.fields.size(); ++i) {
      const Ref value =
          Own(PyObject_GetAttr(object, message.fields[i].name.get()));
      if (!WriteField(message, i, value.get())) return false;
    }
    return true;
  }

  // Writes in the message's order, so that the bytes are the generated ones.
  bool WriteDict(const Message& message, PyObject* dict) {
    Values values(message.fields.size());
    PyObject* name = nullptr;
    PyObject* value = nullptr;
    for (Py_ssize_t at = 0; PyDict_Next(dict, &at, &name, &value) != 0;) {
      if (!PyUnicode_CheckExact(name)) return false;
      PyObject* index = PyDict_GetItem(message.index_by_name.get(), name);
      if (index == nullptr) return false;
      values[PyLong_AsSize_t(index)] = Share(value);
    }
    for (size_t i = 0; i < message.fields.size(); ++i) {
      if (!WriteField(message, i, values[i] ? values[i].get() : Py_None)) {
        return false;
      }
    }
    return true;
  }

  bool WriteField(const Message& message, size_t index, PyObject* value) {
    if (value == Py_None) return !message.is_whole;
    const Field& field = message.fields[index];
    return field.repeated ? WriteRepeated(field, value)
                          : WriteTagged(field, value);
  }

  bool WriteRepeated(const Field& field, PyObject* value) {
    if (!IsSequence(value)) return false;
    const bool packed = field.wire_type != WireType::kLengthDelimited;
    const auto write_all = [&] {
      return WriteEach(value, Py_SIZE(value), [&](size_t, PyObject* element) {
        return packed ? WriteValue(field, element)
                      : WriteTagged(field, element);
      });
    };
    return packed ? WriteDelimited(field, write_all) : write_all();
  }

  bool WriteTagged(const Field& field, PyObject* value) {
    if (field.wire_type == WireType::kLengthDelimited) {
      return WriteDelimited(field, [&] { return WriteValue(field, value); });
    }
    WriteTag(field, field.wire_type);
    return WriteValue(field, value);
  }

  // Leaves one byte for the length, which is nearly always enough.
  template <typename WriteContent>
  bool WriteDelimited(const Field& field, WriteContent write_content) {
    WriteTag(field, WireType::kLengthDelimited);
    Extend(1);
    const size_t start = size_;
    if (!write_content()) return false;
    const size_t length = size_ - start;
    if (length >= 128) {
      const size_t shift = CodedOutputStream::VarintSize64(length) - 1;
      Extend(shift);
      std::memmove(&out_[start + shift], &out_[start], length);
    }
    CodedOutputStream::WriteVarint64ToArray(
        length, reinterpret_cast<uint8_t*>(&out_[start - 1]));
    return true;
  }

  bool WriteValue(const Field& field, PyObject* value) {
    switch (field.type) {
      case FieldType::kMessage:
        return WriteMessage(*field.message, value);
      case FieldType::kFloat:
        return WriteReal<float>(value);
      case FieldType::kDouble:
        return WriteReal<double>(value);
      case FieldType::kInt32:
        return WriteWhole<int32_t>(value);
      case FieldType::kUint32:
        return WriteWhole<uint32_t>(value);
      case FieldType::kUint64:
        return WriteWhole<uint64_t>(value);
      case FieldType::kEnum:
        return WriteEnum(field, value);
      case FieldType::kBool:
        WriteVarint(value == Py_True ? 1 : 0);
        return PyBool_Check(value);
      case FieldType::kString:
        return PyUnicode_CheckExact(value) && Append(ViewOfText(value));
      case FieldType::kBytes:
        return PyBytes_CheckExact(value) && Append(ViewOfBytes(value));
      case FieldType::kFixed64:  // No request has one.
        break;
    }
    return false;
  }

  bool IsWhole(PyObject* value) const {
    return PyLong_CheckExact(value) ||
           (IsKindOf(value, schema_.numpy_integer_) && PyIndex_Check(value));
  }

  template <typename Real>
  bool WriteReal(PyObject* value) {
    if (!PyFloat_CheckExact(value) && !IsWhole(value) &&
        !IsKindOf(value, schema_.numpy_floating_)) {
      return false;
    }
    const double wide = PyFloat_AsDouble(value);
    if (wide == -1 && PyErr_Occurred() != nullptr) throw PythonError();
    if (!(std::abs(wide) <= std::numeric_limits<Real>::max())) return false;
    const auto real = static_cast<Real>(wide);
    return Append({reinterpret_cast<const char*>(&real), sizeof(real)});
  }

  template <typename Whole>
  bool WriteWhole(PyObject* value) {
    return IsWhole(value) && WriteInRange<Whole>(value);
  }

  template <typename Whole>
  bool WriteInRange(PyObject* value) {
    int overflow = 0;
    const int64_t whole = PyLong_AsLongLongAndOverflow(value, &overflow);
    if (whole == -1 && PyErr_Occurred() != nullptr) throw PythonError();
    WriteVarint(static_cast<uint64_t>(whole));
    return overflow == 0 && std::in_range<Whole>(whole);
  }

  bool WriteEnum(const Field& field, PyObject* value) {
    if (PyUnicode_CheckExact(value)) {
      value = PyDict_GetItem(field.enum_numbers.get(), value);
    }
    return value != nullptr &&
           (IsExactly(value, field.enum_class) || IsWhole(value)) &&
           WriteInRange<int32_t>(value);
  }

  void WriteTag(const Field& field, WireType type) {
    WriteVarint(server::MakeTag(static_cast<int>(field.number), type));
  }

  void WriteVarint(uint64_t value) {
    CodedOutputStream::WriteVarint64ToArray(
        value, reinterpret_cast<uint8_t*>(Extend(
                   value < 128 ? 1 : CodedOutputStream::VarintSize64(value))));
  }

  bool Append(absl::string_view bytes) {
    std::memcpy(Extend(bytes.size()), bytes.data(), bytes.size());
    return true;
  }

  // Makes room for `count` more bytes. Unlike std::string's append(), it is
  // inlined.
  char* Extend(size_t count) {
    const size_t start = std::exchange(size_, size_ + count);
    if (size_ > out_.size()) out_.resize(size_ + start);
    return &out_[start];
  }

  const Schema& schema_;
  std::string out_ = std::string(512, '\0');
  size_t size_ = 0;
};

Ref Schema::Write(const Message& message, PyObject* value) const {
  Writer writer(*this);
  try {
    if (writer.WriteMessage(message, value)) return MakeBytes(writer.bytes());
  } catch (const PythonError&) {
    // Such as text that is not Unicode, or a number too large for a double.
    if (PyErr_ExceptionMatches(PyExc_Exception) == 0) throw;
    PyErr_Clear();
  }
  return Share(Py_None);
}

}  // namespace hullcast::python
