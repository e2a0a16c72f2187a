// The fields that all streamed messages share, reached by name.

#ifndef HULLCAST_CLIENT_CLI_ENVELOPE_H_
#define HULLCAST_CLIENT_CLI_ENVELOPE_H_

#include <cstdint>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "google/protobuf/message.h"

namespace hullcast::cli {

bool IsStreamed(const google::protobuf::Message& request);

// A response's `error`; OK if it has none.
absl::Status ErrorOf(const google::protobuf::Message& response);

// Gives `response` the id of `request`, and `error`, as the server would.
void SetError(const google::protobuf::Message& request,
              const absl::Status& error, google::protobuf::Message& response);

// How many results a response holds, listed or packed.
int64_t CountResults(const google::protobuf::Message& response);

// Whether a streamed response has neither results nor a survey.
bool AnswersNothing(const google::protobuf::Message& response);

// Sets the request's `map`, if it has none. It is an error if the two differ.
absl::Status SetDefaultMap(absl::string_view map,
                           google::protobuf::Message& request);

}  // namespace hullcast::cli

#endif  // HULLCAST_CLIENT_CLI_ENVELOPE_H_
