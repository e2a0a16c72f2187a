// Converts between Python's plain values and the wire's bytes, several times as
// fast as the functions of hullcast/messages.py do. Those remain the reference:
// they take every form of a value, and word every error.

#ifndef HULLCAST_CLIENT_PYTHON_BINDING_SCHEMA_H_
#define HULLCAST_CLIENT_PYTHON_BINDING_SCHEMA_H_

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "absl/container/fixed_array.h"
#include "absl/strings/string_view.h"
#include "client/python/binding/python.h"
#include "server/request/tags.h"

namespace hullcast::python {

// The types that the protos use, numbered as in descriptor.proto.
enum class FieldType {
  kDouble = 1,
  kFloat = 2,
  kUint64 = 4,
  kInt32 = 5,
  kFixed64 = 6,
  kBool = 8,
  kString = 9,
  kMessage = 11,
  kBytes = 12,
  kUint32 = 13,
  kEnum = 14,
};

using server::WireType;

struct Message;

struct Field {
  Ref name;
  uint32_t number = 0;
  FieldType type = FieldType::kMessage;
  // Of one value. Repeated numbers are packed into one delimited run.
  WireType wire_type = WireType::kLengthDelimited;
  bool repeated = false;
  // Where an object of a dataclass holds it, in bytes.
  Py_ssize_t slot_offset = 0;
  // What it reads as when it is not on the wire.
  Ref absent;
  const Message* message = nullptr;
  // An enum's class, and dicts of its numbers by name and members by number.
  Ref enum_class;
  Ref enum_numbers;
  Ref enum_members;
};

struct Message {
  Ref plain_class;
  bool is_tuple = false;  // A named tuple, rather than a dataclass.
  bool is_whole = false;  // Every field must be given.
  bool is_list = false;   // A sequence stands for its first field.
  std::vector<Field> fields;
  Ref index_by_name;                 // A dict.
  std::vector<int> index_by_number;  // -1 where there is no field.
};

// A value for each field of a message, in order. Null where there is none.
using Values = absl::FixedArray<Ref, 32>;

// Requires the GIL throughout.
class Schema {
 public:
  // `table` is hullcast.messages.SCHEMA.
  explicit Schema(PyObject* table);

  const Message& Find(PyObject* plain_class) const;

  // The bytes that the generated writer gives, or None if `value`
  // is wrong or holds a rare form, such as a generator. It consumes nothing, so
  // the generated writer can then start afresh.
  Ref Write(const Message& message, PyObject* value) const;

  // What the generated reader gives, or None if the bytes are malformed or not
  // as protobuf serialises them, such as with a field split in two. Text that
  // is not UTF-8 is no error: see MakeText().
  static Ref Read(const Message& message, absl::string_view bytes);

 private:
  std::unordered_map<PyObject*, Message> messages_;
  Ref numpy_array_;
  Ref numpy_floating_;
  Ref numpy_integer_;

  friend class Writer;
};

}  // namespace hullcast::python

#endif  // HULLCAST_CLIENT_PYTHON_BINDING_SCHEMA_H_
