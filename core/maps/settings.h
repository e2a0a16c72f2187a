// What a reader is told about a map, beyond what its file says.

#ifndef HULLCAST_CORE_MAPS_SETTINGS_H_
#define HULLCAST_CORE_MAPS_SETTINGS_H_

#include <array>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "core/geometry/up_axis.h"
#include "core/geometry/vec3.h"

namespace hullcast::maps {

// The contents of the solids of meshes and occupancy trees. One that blocks
// only some kinds of mover has the bit of each.
inline constexpr uint32_t kBlocksAll = 1;
inline constexpr uint32_t kBlocksPlayer = 2;
inline constexpr uint32_t kBlocksShot = 4;
inline constexpr uint32_t kBlocksSight = 8;
inline constexpr uint32_t kUnknownSpace = 16;

struct Layer {
  // A shell pattern, matched without regard to case.
  std::string match;
  uint32_t contents = kBlocksAll;
  bool movable = false;
};

// The keys of a map file, as docs/meshes.md describes them.
struct Settings {
  static constexpr std::array<Vec3d, 3> kOwnAxes = {
      {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

  // A direction in the file, in the axes of the map as served.
  Vec3d InServedAxes(Vec3d v) const {
    return {Dot(axes[0], v), Dot(axes[1], v), Dot(axes[2], v)};
  }
  // A point in the file, in the coordinates of the map as served.
  Vec3d Served(Vec3d point) const {
    return InServedAxes(point - origin) * scale;
  }

  bool MovesPoints() const {
    return origin != Vec3d{} || axes != kOwnAxes || scale != 1;
  }

  // Refuses any key outside `keys` that would have an effect. `kind` names the
  // source, as in "a Quake map". `up: z` is always allowed.
  absl::Status AllowOnly(std::initializer_list<absl::string_view> keys,
                         absl::string_view kind) const;

  Vec3d origin{};
  // The unit vectors in the file that become x, y and z.
  std::array<Vec3d, 3> axes = kOwnAxes;
  double scale = 1;
  std::optional<UpAxis> up{};
  std::optional<float> gravity{};
  std::vector<Layer> layers{};
  std::optional<bool> unknown_is_free{};
};

struct ReadOptions {
  // The up axis of mesh files whose format does not state one.
  std::optional<UpAxis> default_up{};
  // Told what a long load is doing, such as "indexing 5000000 triangles".
  std::function<void(std::string)> on_stage = [](const std::string&) {};
  Settings settings{};
};

}  // namespace hullcast::maps

#endif  // HULLCAST_CORE_MAPS_SETTINGS_H_
