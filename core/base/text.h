#ifndef HULLCAST_CORE_BASE_TEXT_H_
#define HULLCAST_CORE_BASE_TEXT_H_

#include <string>

#include "absl/strings/string_view.h"

namespace hullcast {

// `text` as one line of valid UTF-8, safe for a log, a terminal or a protobuf
// string: control characters and stray bytes become \xNN.
std::string Printable(absl::string_view text);

}  // namespace hullcast

#endif  // HULLCAST_CORE_BASE_TEXT_H_
