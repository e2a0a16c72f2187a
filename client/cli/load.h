// `hullcast load`: the latency of single requests at a fixed arrival rate.

#ifndef HULLCAST_CLIENT_CLI_LOAD_H_
#define HULLCAST_CLIENT_CLI_LOAD_H_

#include <string>

#include "absl/status/status.h"
#include "client/cli/arguments.h"

namespace hullcast::cli {

std::string DescribeLoad();

// Sends the command's requests in rotation, and prints a report. Any failed
// request makes it an error.
absl::Status RunLoad(const Arguments& arguments);

}  // namespace hullcast::cli

#endif  // HULLCAST_CLIENT_CLI_LOAD_H_
