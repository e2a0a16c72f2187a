#ifndef HULLCAST_SERVER_UP_OPTION_H_
#define HULLCAST_SERVER_UP_OPTION_H_

#include <optional>

#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/string_view.h"
#include "core/base/status.h"
#include "core/geometry/up_axis.h"

namespace hullcast::server {

// Reads "y" or "z", or nothing from an empty `text`. An error names `option`.
inline absl::StatusOr<std::optional<UpAxis>> ParseUpOption(
    absl::string_view option, absl::string_view text) {
  if (text.empty()) return std::optional<UpAxis>();
  for (const UpAxis up : {UpAxis::kY, UpAxis::kZ}) {
    if (absl::EqualsIgnoreCase(text, NameOf(up))) return std::optional(up);
  }
  return Invalid(option, " must be y or z");
}

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_UP_OPTION_H_
