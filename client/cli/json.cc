#include "client/cli/json.h"

#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <string_view>
#include <tuple>
#include <utility>

#include "absl/strings/escaping.h"
#include "google/protobuf/util/json_util.h"
#include "google/protobuf/wrappers.pb.h"

namespace hullcast::cli {

namespace {

namespace util = google::protobuf::util;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

// Protobuf's own printer takes ten times as long over numbers and nesting, so
// it gets only the text, which is rare and needs escaping.
class Printer {
 public:
  std::string Print(const Message& message) && {
    Object(message);
    return std::move(out_);
  }

 private:
  void Object(const Message& message) {
    const auto& type = *message.GetDescriptor();
    const auto& reflection = *message.GetReflection();
    out_ += '{';
    for (int i = 0; i < type.field_count(); ++i) {
      const FieldDescriptor* field = type.field(i);
      if (field->has_presence() && !reflection.HasField(message, field)) {
        continue;
      }
      if (out_.back() != '{') out_ += ',';
      Quoted(field->name());
      out_ += ':';
      if (field->is_repeated()) {
        List(message, field);
      } else {
        Value(message, field, std::nullopt);
      }
    }
    out_ += '}';
  }

  void List(const Message& message, const FieldDescriptor* field) {
    const int size = message.GetReflection()->FieldSize(message, field);
    out_ += '[';
    for (int i = 0; i < size; ++i) {
      if (i > 0) out_ += ',';
      Value(message, field, i);
    }
    out_ += ']';
  }

  // The field's value, or that of its element at `index`.
  void Value(const Message& message, const FieldDescriptor* field,
             std::optional<int> index) {
    const auto& reflection = *message.GetReflection();
#define HULLCAST_GET(Type)                                      \
  (index ? reflection.GetRepeated##Type(message, field, *index) \
         : reflection.Get##Type(message, field))
    switch (field->cpp_type()) {
      case FieldDescriptor::CPPTYPE_MESSAGE:
        return Object(HULLCAST_GET(Message));
      case FieldDescriptor::CPPTYPE_FLOAT:
        return Number(HULLCAST_GET(Float));
      case FieldDescriptor::CPPTYPE_DOUBLE:
        return Number(HULLCAST_GET(Double));
      case FieldDescriptor::CPPTYPE_INT32:
        return Number(HULLCAST_GET(Int32));
      case FieldDescriptor::CPPTYPE_UINT32:
        return Number(HULLCAST_GET(UInt32));
      case FieldDescriptor::CPPTYPE_INT64:
        return Quoted(std::to_string(HULLCAST_GET(Int64)));
      case FieldDescriptor::CPPTYPE_UINT64:
        return Quoted(std::to_string(HULLCAST_GET(UInt64)));
      case FieldDescriptor::CPPTYPE_BOOL:
        return Bool(HULLCAST_GET(Bool));
      case FieldDescriptor::CPPTYPE_ENUM:
        return Enum(*field->enum_type(), HULLCAST_GET(EnumValue));
      case FieldDescriptor::CPPTYPE_STRING:
        return field->type() == FieldDescriptor::TYPE_BYTES
                   ? Quoted(absl::Base64Escape(HULLCAST_GET(String)))
                   : Text(HULLCAST_GET(String));
    }
#undef HULLCAST_GET
  }

  template <typename T>
  void Number(T value) {
    if (std::isnan(value)) return Quoted("NaN");
    if (std::isinf(value)) return Quoted(value > 0 ? "Infinity" : "-Infinity");
    // Many readers would take "-0" for an integer, and lose its sign.
    if (value == 0 && std::signbit(value)) {
      out_ += "-0.0";
      return;
    }
    std::array<char, 32> text;
    out_.append(text.data(),
                std::to_chars(text.begin(), text.end(), value).ptr);
  }

  void Bool(bool value) { out_ += value ? "true" : "false"; }

  // A value from a later release has no name here.
  void Enum(const google::protobuf::EnumDescriptor& type, int number) {
    const auto* value = type.FindValueByNumber(number);
    return value != nullptr ? Quoted(value->name()) : Number(number);
  }

  void Text(std::string text) {
    if (text.empty()) return Quoted(text);
    google::protobuf::StringValue wrapper;
    wrapper.set_value(std::move(text));
    std::string escaped;
    std::ignore = util::MessageToJsonString(wrapper, &escaped);
    out_ += escaped;
  }

  // For text that needs no escaping.
  void Quoted(std::string_view text) {
    out_ += '"';
    out_ += text;
    out_ += '"';
  }

  std::string out_;
};

}  // namespace

std::string ToJson(const Message& message) { return Printer().Print(message); }

}  // namespace hullcast::cli
