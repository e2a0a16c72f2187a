#include "core/maps/xcom/formats.h"

namespace hullcast::maps {

std::vector<Format> XcomFormats() { return {}; }

absl::StatusOr<Map> MakeVillage() {
  return absl::UnimplementedError("village");
}

}  // namespace hullcast::maps
