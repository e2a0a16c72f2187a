// The text of --help and --version.

#ifndef HULLCAST_CORE_BASE_USAGE_H_
#define HULLCAST_CORE_BASE_USAGE_H_

#include <string>

#include "absl/strings/string_view.h"

namespace hullcast {

absl::string_view Version();

// One entry of a help text: `spelling`, and under it `help`, wrapped.
std::string DescribeFlag(absl::string_view spelling, absl::string_view help);

// The entries of the Abseil flags that `source_file` defines, in name order.
std::string DescribeFlagsOf(absl::string_view source_file);

}  // namespace hullcast

#endif  // HULLCAST_CORE_BASE_USAGE_H_
