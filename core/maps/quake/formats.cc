#include "core/maps/quake/formats.h"

namespace hullcast::maps {

std::vector<Format> QuakeFormats() { return {}; }

absl::StatusOr<Map> MakeArena() { return absl::UnimplementedError("arena"); }

}  // namespace hullcast::maps
