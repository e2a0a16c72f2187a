// From a command's flags to its request.

#ifndef HULLCAST_CLIENT_CLI_REQUEST_FLAGS_H_
#define HULLCAST_CLIENT_CLI_REQUEST_FLAGS_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "client/cli/command.h"

namespace hullcast::cli {

struct Flag {
  std::string name;
  std::string value;
};

// Applies `flags` in order. An error names the flag.
absl::StatusOr<std::unique_ptr<Message>> RequestFromFlags(
    const Command& command, absl::Span<const Flag> flags);

// Whether `--name` is complete without a value.
bool IsSwitch(const Command& command, const std::string& name);

// Whether `--name` may be given more than once.
bool IsList(const Command& command, const std::string& name);

// The help for the flags that RequestFromFlags() takes.
std::string DescribeRequestFlags(const Command& command);

}  // namespace hullcast::cli

#endif  // HULLCAST_CLIENT_CLI_REQUEST_FLAGS_H_
