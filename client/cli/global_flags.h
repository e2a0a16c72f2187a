// The flags that every command takes.

#ifndef HULLCAST_CLIENT_CLI_GLOBAL_FLAGS_H_
#define HULLCAST_CLIENT_CLI_GLOBAL_FLAGS_H_

#include <string>

#include "absl/flags/declare.h"
#include "client/options.h"

ABSL_DECLARE_FLAG(bool, json);

namespace hullcast::cli {

client::Options OptionsFromFlags();

std::string DescribeGlobalFlags();

}  // namespace hullcast::cli

#endif  // HULLCAST_CLIENT_CLI_GLOBAL_FLAGS_H_
