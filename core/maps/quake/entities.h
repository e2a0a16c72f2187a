// The text that places a Quake map's doors, triggers and spawn points.

#ifndef HULLCAST_CORE_MAPS_QUAKE_ENTITIES_H_
#define HULLCAST_CORE_MAPS_QUAKE_ENTITIES_H_

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "core/geometry/vec3.h"

namespace hullcast::maps {

// Keys compare without case. Of a repeated key the games take the last for the
// fields that all entities have, and the first for those of one class.
struct Entity {
  std::vector<std::pair<std::string, std::string>> fields;

  // The last value, or empty.
  absl::string_view Text(absl::string_view key) const;
  // Of the last value. Missing coordinates are 0.
  Vec3f Vector(absl::string_view key) const;
  // Of the first value. As in the games, trailing text is ignored, and text
  // that is no number is 0.
  std::optional<float> Number(absl::string_view key) const;

  // Whether `spawnflags` has this bit.
  bool HasFlag(uint32_t bit) const;
  // Pitch, yaw and roll in degrees, from the last of `angles` and `angle`, or
  // else from `yaw`.
  Vec3f Angles() const;

  // In lower case.
  std::string ClassName() const;
};

// Reads `{ "key" "value" ... }` blocks, up to the first NUL. Errors give a
// line.
absl::StatusOr<std::vector<Entity>> ParseEntities(absl::string_view text);

}  // namespace hullcast::maps

#endif  // HULLCAST_CORE_MAPS_QUAKE_ENTITIES_H_
