// Whether one unit can see, or shoot, another.
//
//   HULLCAST_ASSIGN_OR_RETURN(const Scene scene, Scene::Create(battle, units));
//   Budget budget;
//   HULLCAST_ASSIGN_OR_RETURN(
//       const ScanResult result,
//       TargetScan(scene, {.observer = 1, .target = 2}, {}, budget));

#ifndef HULLCAST_CORE_SCAN_TARGET_SCAN_H_
#define HULLCAST_CORE_SCAN_TARGET_SCAN_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "core/base/budget.h"
#include "core/geometry/vec3.h"
#include "core/scan/line_walk.h"
#include "core/scan/probes.h"
#include "core/scan/scene.h"

namespace hullcast::scan {

enum class Origin { kEye, kWeapon };

struct Settings {
  Method method = Method::kExact;
  Origin origin = Origin::kEye;
  // Cast every probe, instead of stopping at the first that is clear.
  bool exposure = false;
};

struct Scan {
  // Unit ids. The observer may be left out of a scan that has `from`.
  std::optional<uint32_t> observer{};
  uint32_t target = 0;
  // A voxel to look from, instead of the observer's eye or weapon.
  std::optional<Vec3i> from{};
};

struct ScanResult {
  bool visible = false;
  // Where the lines start.
  Vec3i origin{};
  // If visible, a clear probe: the first, or with Settings::exposure the one
  // with the most clear ones around it.
  Vec3i aim{};
  // With Settings::exposure, clear probes over those that are clear or aim at
  // the body. It is 1 in the open, and 0 exactly when hidden.
  float exposure = 0;
  // If hidden, what stopped the first probe that anything stopped.
  Impact blocker{};
};

// Casts the method's probes at the target. One is clear if the first thing on
// its line is the target itself, and the target is visible if any is clear.
//
//  (1) Each line has exactly the voxels that the game steps through.
//  (2) Under kExact, hidden means that no line to any voxel of the body is
//      clear, and whatever kFixed sees is seen, with the same first probe.
//  (3) Nobody sees itself, and a ghost does not see the unit it stands for.
//  (4) The answer is the same on every instruction set.
//
// An error starts with the name of the field at fault, or is the budget's.
// Any number of threads may scan one scene at once, each with its own budget.
// Allocates only until the thread has met its largest target.
absl::StatusOr<ScanResult> TargetScan(const Scene& scene, const Scan& scan,
                                      const Settings& settings, Budget& budget);

// The same, for a view that is known to be sound.
absl::StatusOr<ScanResult> TargetScan(const View& view,
                                      const Settings& settings, Budget& budget);

// The view from the observer's eye or weapon.
View ViewOf(const Scene& scene, const Pairing& pairing, Origin origin);

// Sets `probes` to all that a scan may cast, in order. With WalkLine, this
// shows how an answer came about.
void ListProbes(const View& view, Method method, std::vector<Probe>& probes);

}  // namespace hullcast::scan

#endif  // HULLCAST_CORE_SCAN_TARGET_SCAN_H_
