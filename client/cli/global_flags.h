// The flags that every command takes.

#ifndef HULLCAST_CLIENT_CLI_GLOBAL_FLAGS_H_
#define HULLCAST_CLIENT_CLI_GLOBAL_FLAGS_H_

#include <string>

#include "absl/flags/declare.h"
#include "absl/status/statusor.h"
#include "client/cli/arguments.h"
#include "client/client.h"

ABSL_DECLARE_FLAG(bool, json);

namespace hullcast::cli {

// A client of the server that the flags name, or of the maps that they open.
absl::StatusOr<client::Client> ClientFromFlags(const Arguments& arguments);

// For a command that only a server can answer.
absl::StatusOr<client::Options> ServerFromFlags(const Arguments& arguments);

std::string DescribeGlobalFlags();

}  // namespace hullcast::cli

#endif  // HULLCAST_CLIENT_CLI_GLOBAL_FLAGS_H_
