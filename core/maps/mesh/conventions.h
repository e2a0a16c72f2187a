#ifndef HULLCAST_CORE_MAPS_MESH_CONVENTIONS_H_
#define HULLCAST_CORE_MAPS_MESH_CONVENTIONS_H_

#include <optional>

#include "absl/status/statusor.h"
#include "core/geometry/vec3.h"
#include "core/maps/settings.h"
#include "core/solids/world.h"

namespace hullcast::maps::mesh {

// In metres a second, squared.
inline constexpr double kEarthGravity = 9.81;

// What a format or a file states, in the file's own axes and units.
struct Conventions {
  std::optional<Vec3d> up{};
  std::optional<double> gravity{};
};

// The rules of the map as served. The map file's `up` and `gravity` come first,
// then the file's own, and then the default up axis.
absl::StatusOr<solids::Rules> RulesOf(const Conventions& own,
                                      const ReadOptions& options);

}  // namespace hullcast::maps::mesh

#endif  // HULLCAST_CORE_MAPS_MESH_CONVENTIONS_H_
