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

// Which points of the target are tried.
enum class Method {
  // The corrected scan: the centre and both sides at every second height, from
  // the middle outwards and always reaching the top; near and far at both ends.
  kFixed = 1,
  // OpenXcom's scan today, which misses up to three voxels at the top.
  kOpenXcom,
  // The 1994 game's: north, south, east and west at four heights.
  kCross,
  // All of the target. On a voxel map, the fixed probes and then every voxel of
  // the body. Among solids, see solids/exact_scan.h.
  kExact,
};

// Where an observer's rays start.
enum class Origin { kEye, kWeapon };

struct Settings {
  Method method = Method::kExact;
  Origin origin = Origin::kEye;
  // Measure how much shows, instead of stopping at the first clear line.
  bool exposure = false;
};

struct Scan {
  // Unit ids. The observer may be left out of a scan that has `look_from`.
  std::optional<uint32_t> observer{};
  uint32_t target = 0;
  // In place of the observer's eye or weapon. A voxel map rounds it down.
  std::optional<Vec3f> look_from{};
};

// A scan that needs no units. Only for a map of solids.
struct BoxView {
  Vec3f eye{};
  Box3f target{};
};

// Of smoke.
struct Sphere {
  Vec3f centre{};
  float radius = 0;
};

enum class BlockerKind : uint32_t {
  kNone = 0,
  kTerrain = 1,
  kUnit = 2,
  kMapEdge = 3,
  kSolid = 4,
  kSmoke = 5,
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
  // With Settings::exposure, the share of the target that shows: of its probes,
  // or for kExact among solids of its box's picture. It is 1 in the open, and 0
  // exactly when hidden.
  float exposure = 0;
  // If visible, a point whose line is clear: the first that was tried, or with
  // Settings::exposure one amid the most that shows.
  Vec3f aim{};
  // Where the rays start.
  Vec3f origin{};
  // If hidden, what stopped the first line that anything stopped.
  Blocker blocker{};

  friend bool operator==(const Result&, const Result&) = default;
};

// For pictures.
struct Explanation {
  enum class Outcome : uint32_t { kClear = 1, kBlocked = 2, kMissed = 3 };
  struct Ray {
    Vec3f end;
    Outcome outcome;
  };

  Vec3f origin{};
  // In order: every probe that the scan may cast, or for kExact among solids
  // the lines that it does cast.
  std::vector<Ray> rays{};
  // For kExact among solids: the target's box, and the disjoint convex polygons
  // of it that show. There are none if the origin is in that box.
  std::optional<Box3f> target{};
  std::vector<std::vector<Vec3f>> visible_parts{};
};

}  // namespace hullcast::scan

#endif  // HULLCAST_CORE_SCAN_SCAN_H_
