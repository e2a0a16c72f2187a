// TargetScan's questions and answers, which are the same on every kind of map.

#ifndef HULLCAST_CORE_SCAN_SCAN_H_
#define HULLCAST_CORE_SCAN_SCAN_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "core/geometry/vec3.h"
#include "core/scan/voxels/terrain.h"
#include "core/solids/solid_set.h"

namespace hullcast::scan {

// Which points of the target are probed.
enum class Method {
  // The corrected scan: the centre and both sides at every second height, from
  // the middle outwards and always reaching the top; near and far at both ends.
  kFixed = 1,
  // OpenXcom's scan today, which misses up to three voxels at the top.
  kOpenXcom,
  // The 1994 game's: north, south, east and west at four heights.
  kCross,
  // The fixed probes, then every voxel of the body.
  kExact,
};

// Where an observer's rays start.
enum class Origin { kEye, kWeapon };

struct Settings {
  Method method = Method::kExact;
  Origin origin = Origin::kEye;
  // Cast every probe, instead of stopping at the first that is clear.
  bool exposure = false;
};

struct Scan {
  // Unit ids. The observer may be left out of a scan that has `look_from`.
  std::optional<uint32_t> observer{};
  uint32_t target = 0;
  // In place of the observer's eye or weapon. A voxel map rounds it down.
  std::optional<Vec3f> look_from{};
};

enum class BlockerKind : uint32_t {
  kNone = 0,
  kTerrain = 1,
  kUnit = 2,
  kMapEdge = 3,
  kSolid = 4,
};

struct Blocker {
  BlockerKind kind{};
  // For terrain, and for a unit on a voxel map: where the ray was stopped.
  std::optional<Vec3i> tile{};
  Slot slot = kFloor;     // For terrain.
  uint32_t unit = 0;      // For a unit, its id.
  solids::Label solid{};  // For a solid.

  friend bool operator==(const Blocker&, const Blocker&) = default;
};

struct Result {
  bool visible = false;
  // With Settings::exposure, the share of the probes on the target that are
  // clear. It is 1 in the open, and 0 exactly when hidden.
  float exposure = 0;
  // If visible, a clear probe: the first, or with Settings::exposure the one
  // with the most clear ones around it.
  Vec3f aim{};
  // Where the rays start.
  Vec3f origin{};
  // If hidden, what stopped the first probe that anything stopped.
  Blocker blocker{};

  friend bool operator==(const Result&, const Result&) = default;
};

// Every probe that a scan may cast, in order. For pictures.
struct Explanation {
  enum class Outcome : uint32_t { kClear = 1, kBlocked = 2, kMissed = 3 };
  struct Ray {
    Vec3f end;
    Outcome outcome;
  };

  Vec3f origin{};
  std::vector<Ray> rays{};
};

}  // namespace hullcast::scan

#endif  // HULLCAST_CORE_SCAN_SCAN_H_
