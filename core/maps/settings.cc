#include "core/maps/settings.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_join.h"
#include "core/base/status.h"

namespace hullcast::maps {

absl::Status Settings::AllowOnly(std::initializer_list<absl::string_view> keys,
                                 absl::string_view kind) const {
  const std::pair<absl::string_view, bool> given[] = {
      {"origin", origin != Vec3d{}},
      {"axes", axes != kOwnAxes},
      {"scale", scale != 1},
      {"up", up == UpAxis::kY},
      {"gravity", gravity.has_value()},
      {"layers", !layers.empty()},
      {"unknown", unknown_is_free.has_value()}};
  for (const auto& [key, is_given] : given) {
    if (is_given && std::ranges::count(keys, key) == 0) {
      return Invalid("`", key, "` does not apply to ", kind, ", which takes ",
                     absl::StrJoin(keys, ", "));
    }
  }
  return absl::OkStatus();
}

}  // namespace hullcast::maps
