#include "core/maps/planar/formats.h"

namespace hullcast::maps {

std::vector<Format> PlanarFormats() { return {}; }

absl::StatusOr<Map> MakeWarehouse() {
  return absl::UnimplementedError("warehouse");
}

}  // namespace hullcast::maps
