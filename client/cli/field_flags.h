// Makes a flag of each field of a message, so that the command line can say
// all that the proto can, and never falls behind it.

#ifndef HULLCAST_CLIENT_CLI_FIELD_FLAGS_H_
#define HULLCAST_CLIENT_CLI_FIELD_FLAGS_H_

#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/message.h"

namespace hullcast::cli {

// Sets `field` of `message`, or adds to it if it is repeated. `text` is:
//
//   - for a scalar or an enum, as SetScalar() takes it;
//   - for a message, its numbers in field order with commas or spaces between
//     ("1,2,3" is a Vec3, "0,0 4,2 8,0" a Curve), or else JSON.
absl::Status SetField(const google::protobuf::FieldDescriptor& field,
                      absl::string_view text,
                      google::protobuf::Message& message);

// The same, by name. Requires that the field exists.
absl::Status SetField(absl::string_view name, absl::string_view text,
                      google::protobuf::Message& message);

// The same, as the action of a flag that is another name for the field.
inline auto Setting(absl::string_view name) {
  return [name](absl::string_view text, google::protobuf::Message& message) {
    return SetField(name, text, message);
  };
}

// The comment above `field` in its .proto file, which generated code drops.
std::string CommentOn(const google::protobuf::FieldDescriptor& field);

// The field's entry in a help text, with its comment from the proto.
std::string DescribeField(const google::protobuf::FieldDescriptor& field);

// "start solid" for OUTCOME_START_SOLID.
std::string Words(const google::protobuf::EnumValueDescriptor& value);

template <typename Enum>
std::string Words(Enum value) {
  const auto* known =
      google::protobuf::GetEnumDescriptor<Enum>()->FindValueByNumber(value);
  return known != nullptr ? Words(*known) : std::to_string(value);
}

}  // namespace hullcast::cli

#endif  // HULLCAST_CLIENT_CLI_FIELD_FLAGS_H_
