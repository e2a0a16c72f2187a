// Schema::Read().

#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "client/python/binding/schema.h"
#include "google/protobuf/io/coded_stream.h"

namespace hullcast::python {
namespace {

using google::protobuf::io::CodedInputStream;

// Thrown to leave the whole message to the generated reader.
struct Unusual {};

void Require(bool usual) {
  if (!usual) throw Unusual();
}

Ref ReadMessage(const Message& message, absl::string_view bytes);

// A varint, or the bits of a number of fixed size.
uint64_t ReadBits(WireType type, CodedInputStream& input) {
  uint64_t wide = 0;
  uint32_t narrow = 0;
  Require(type == WireType::kFixed32   ? input.ReadLittleEndian32(&narrow)
          : type == WireType::kFixed64 ? input.ReadLittleEndian64(&wide)
                                       : input.ReadVarint64(&wide));
  return wide | narrow;
}

// The view lasts as long as the input's own bytes.
absl::string_view ReadDelimited(CodedInputStream& input) {
  int length = 0;
  const void* data = "";
  int available = 0;
  Require(input.ReadVarintSizeAsInt(&length));
  input.GetDirectBufferPointerInline(&data, &available);
  Require(input.Skip(length));
  return {static_cast<const char*>(data), static_cast<size_t>(length)};
}

CodedInputStream StreamOf(absl::string_view bytes) {
  return CodedInputStream(reinterpret_cast<const uint8_t*>(bytes.data()),
                          static_cast<int>(bytes.size()));
}

Ref ReadValue(const Field& field, CodedInputStream& input) {
  if (field.wire_type == WireType::kLengthDelimited) {
    const absl::string_view bytes = ReadDelimited(input);
    if (field.message != nullptr) return ReadMessage(*field.message, bytes);
    return field.type == FieldType::kString ? MakeText(bytes)
                                            : MakeBytes(bytes);
  }
  const uint64_t bits = ReadBits(field.wire_type, input);
  switch (field.type) {
    case FieldType::kFloat:
      return Own(PyFloat_FromDouble(
          std::bit_cast<float>(static_cast<uint32_t>(bits))));
    case FieldType::kDouble:
      return Own(PyFloat_FromDouble(std::bit_cast<double>(bits)));
    case FieldType::kBool:
      return Share(bits != 0 ? Py_True : Py_False);
    case FieldType::kInt32:
      return Own(PyLong_FromLong(static_cast<int32_t>(bits)));
    case FieldType::kUint32:
      return Own(PyLong_FromUnsignedLong(static_cast<uint32_t>(bits)));
    case FieldType::kEnum: {
      Ref number = Own(PyLong_FromLong(static_cast<int32_t>(bits)));
      PyObject* member = PyDict_GetItem(field.enum_members.get(), number.get());
      return member != nullptr ? Share(member) : std::move(number);
    }
    default:
      return Own(PyLong_FromUnsignedLongLong(bits));
  }
}

void ReadRepeated(const Field& field, CodedInputStream& input, Ref& list) {
  if (list == nullptr) list = Own(PyList_New(0));
  const auto append_from = [&](CodedInputStream& source) {
    if (PyList_Append(list.get(), ReadValue(field, source).get()) != 0) {
      throw PythonError();
    }
  };
  if (field.wire_type == WireType::kLengthDelimited) return append_from(input);
  const absl::string_view run = ReadDelimited(input);
  CodedInputStream packed = StreamOf(run);
  while (packed.CurrentPosition() < std::ssize(run)) append_from(packed);
}

// What is read is immutable, and so in no cycle. Otherwise the garbage
// collector would walk a long list of results many times while it grows.
Ref Untracked(Ref container) {
  PyObject_GC_UnTrack(container.get());
  return container;
}

Ref TakeValue(const Field& field, Ref& value) {
  if (value == nullptr) return Share(field.absent.get());
  return field.repeated ? Untracked(Own(PyList_AsTuple(value.get())))
                        : std::move(value);
}

// As tuple.__new__(cls, values), which skips the class's own slow __new__.
Ref MakeNamedTuple(const Message& message, Values& values) {
  static const auto new_tuple =
      reinterpret_cast<newfunc>(PyType_GetSlot(&PyTuple_Type, Py_tp_new));
  const Ref items = Own(PyTuple_New(std::ssize(message.fields)));
  for (Py_ssize_t i = 0; i < std::ssize(message.fields); ++i) {
    PyTuple_SetItem(items.get(), i,
                    TakeValue(message.fields[i], values[i]).release());
  }
  return Own(
      new_tuple(reinterpret_cast<PyTypeObject*>(message.plain_class.get()),
                Own(PyTuple_Pack(1, items.get())).get(), nullptr));
}

// As object.__new__ and object.__setattr__, with no lookup of each name.
Ref MakeDataclass(const Message& message, Values& values) {
  Ref object = Own(PyType_GenericAlloc(
      reinterpret_cast<PyTypeObject*>(message.plain_class.get()), 0));
  char* const base = reinterpret_cast<char*>(object.get());
  for (size_t i = 0; i < message.fields.size(); ++i) {
    const Field& field = message.fields[i];
    *reinterpret_cast<PyObject**>(base + field.slot_offset) =
        TakeValue(field, values[i]).release();
  }
  return object;
}

Ref ReadMessage(const Message& message, absl::string_view bytes) {
  Values values(message.fields.size());
  CodedInputStream input = StreamOf(bytes);
  while (input.CurrentPosition() < std::ssize(bytes)) {
    // ReadTag() would drop the high bits of a tag that is too large.
    const uint64_t wide_tag = ReadBits(WireType::kVarint, input);
    Require(std::in_range<uint32_t>(wide_tag));
    const auto tag = static_cast<uint32_t>(wide_tag);
    const size_t number = server::FieldNumberOf(tag);
    const int index = number < message.index_by_number.size()
                          ? message.index_by_number[number]
                          : -1;
    if (index < 0) {  // A later server may know more fields.
      Require(server::SkipValue(input, tag));
      continue;
    }
    const Field& field = message.fields[index];
    if (field.repeated) {
      Require(server::WireTypeOf(tag) == WireType::kLengthDelimited);
      ReadRepeated(field, input, values[index]);
    } else {
      Require(server::WireTypeOf(tag) == field.wire_type &&
              values[index] == nullptr);
      values[index] = ReadValue(field, input);
    }
  }
  return Untracked(message.is_tuple ? MakeNamedTuple(message, values)
                                    : MakeDataclass(message, values));
}

}  // namespace

Ref Schema::Read(const Message& message, absl::string_view bytes) {
  try {
    return ReadMessage(message, bytes);
  } catch (const Unusual&) {
    return Share(Py_None);
  }
}

}  // namespace hullcast::python
