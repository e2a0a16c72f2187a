// Reads one value of a field from text, for flags and for JSON alike.

#ifndef HULLCAST_CLIENT_CLI_SCALARS_H_
#define HULLCAST_CLIENT_CLI_SCALARS_H_

#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/message.h"

namespace hullcast::cli {

// Sets a field that is not a message, or adds to it if it is repeated. `text`
// is:
//
//   - for a number, the whole of one that fits the field's type;
//   - for an enum, its name in any case, with or without the common prefix;
//   - for bytes, base64.
//
// It is an error if the field has a value already.
absl::Status SetScalar(const google::protobuf::FieldDescriptor& field,
                       absl::string_view text,
                       google::protobuf::Message& message);

// The message in `field`, or a new one at its end if it is repeated.
google::protobuf::Message& AddOrMutable(
    const google::protobuf::FieldDescriptor& field,
    google::protobuf::Message& message);

// "start_solid" for OUTCOME_START_SOLID.
std::string ShortName(const google::protobuf::EnumValueDescriptor& value);

// "player|shot|sight".
std::string Choices(const google::protobuf::EnumDescriptor& type);

}  // namespace hullcast::cli

#endif  // HULLCAST_CLIENT_CLI_SCALARS_H_
