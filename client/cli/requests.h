// Where a command's requests come from: its flags, or standard input.

#ifndef HULLCAST_CLIENT_CLI_REQUESTS_H_
#define HULLCAST_CLIENT_CLI_REQUESTS_H_

#include <memory>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/arguments.h"
#include "client/cli/json_lines.h"

namespace hullcast::cli {

// A reader, if the requests are to come from standard input: when the command
// is a streamed one and has no flags but --map.
std::optional<RequestReader> ReaderFor(const Arguments& arguments);

// The one request of the flags, or all of standard input's.
absl::StatusOr<std::vector<std::unique_ptr<Message>>> AllRequests(
    const Arguments& arguments);

}  // namespace hullcast::cli

#endif  // HULLCAST_CLIENT_CLI_REQUESTS_H_
