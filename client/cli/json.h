// Messages in protobuf's JSON form.

#ifndef HULLCAST_CLIENT_CLI_JSON_H_
#define HULLCAST_CLIENT_CLI_JSON_H_

#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "google/protobuf/message.h"

namespace hullcast::cli {

// Adds to `message`. These are errors: an unknown field, a null, a field that
// is given twice or has a value already, and a value that does not fit its
// field.
absl::Status FromJson(absl::string_view text,
                      google::protobuf::Message& message);

// One line, with the proto's field names. Zeros are written out, so that a hit
// at time 0 has a time.
std::string ToJson(const google::protobuf::Message& message);

}  // namespace hullcast::cli

#endif  // HULLCAST_CLIENT_CLI_JSON_H_
