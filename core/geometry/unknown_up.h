#ifndef HULLCAST_CORE_GEOMETRY_UNKNOWN_UP_H_
#define HULLCAST_CORE_GEOMETRY_UNKNOWN_UP_H_

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"

namespace hullcast {

// The error for something, such as "heights", that needs a map's up axis where
// that is unknown. It says how to state the axis.
inline absl::Status UnknownUpError(absl::string_view needed_by) {
  return absl::FailedPreconditionError(absl::StrCat(
      "the map does not say which way is up, and that is needed for ",
      needed_by,
      ". Load it with --up=z or --up=y (for an embedded engine, with its "
      "option `up`), or set `up` in a .hullcast map file"));
}

}  // namespace hullcast

#endif  // HULLCAST_CORE_GEOMETRY_UNKNOWN_UP_H_
