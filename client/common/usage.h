// The text of --help and --version, and checks of a command line.

#ifndef HULLCAST_CLIENT_COMMON_USAGE_H_
#define HULLCAST_CLIENT_COMMON_USAGE_H_

#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"

namespace hullcast {

absl::string_view Version();

// One entry of a help text: `spelling`, and under it `help`, wrapped.
std::string DescribeFlag(absl::string_view spelling, absl::string_view help);

// The entries of the Abseil flags that `source_file` defines, in name order.
std::string DescribeFlagsOf(absl::string_view source_file);

// Refuses what absl::ParseCommandLine() lets pass among `words`: a flag that is
// given twice, and an empty value for a flag in `never_empty`.
absl::Status CheckFlags(absl::Span<char* const> words,
                        absl::Span<const absl::string_view> never_empty);

}  // namespace hullcast

#endif  // HULLCAST_CLIENT_COMMON_USAGE_H_
