// TargetScan among solids: the voxel scan's probes, cast with point traces.
//
//   HULLCAST_ASSIGN_OR_RETURN(const BoxScene scene,
//                             BoxScene::Make(world, units, {}, budget));
//   HULLCAST_ASSIGN_OR_RETURN(const BoxView view, ViewOf(scene, 1, 2));
//   BoxScanResult result;
//   HULLCAST_RETURN_IF_ERROR(Scan(scene, {}, {view}, {&result, 1}, budget));

#ifndef HULLCAST_CORE_CROSS_BOX_SCAN_H_
#define HULLCAST_CORE_CROSS_BOX_SCAN_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "core/base/budget.h"
#include "core/cross/box_scene.h"
#include "core/scan/probes.h"
#include "core/trace/trace.h"

namespace hullcast::cross {

// A batch of this many scans runs at full speed.
inline constexpr size_t kViewsPerGroup = trace::kMaxFlights;

struct BoxScanSettings {
  // kExact needs voxels, and here stands for kFixed.
  scan::Method method = scan::Method::kFixed;
  // Cast every probe, instead of stopping at the first that is clear.
  bool exposure = false;
};

// One scan, known to be sound.
struct BoxView {
  // Never blocks its own view. May be null.
  const BoxUnit* observer = nullptr;
  const BoxUnit* target = nullptr;
  // Where the lines start.
  Vec3f origin{};
};

// Takes unit ids. With a point to look `from`, the observer may be left out.
// An error starts with the name of the field at fault.
absl::StatusOr<BoxView> ViewOf(const BoxScene& scene,
                               std::optional<uint32_t> observer,
                               uint32_t target, std::optional<Vec3f> from = {});

struct BoxScanResult {
  bool visible = false;
  // If visible, a clear probe: the first, or with `exposure` the one with the
  // most clear ones around it.
  Vec3f aim{};
  // With `exposure`, clear probes over those whose lines meet the target. It is
  // 1 in the open, and 0 exactly when hidden.
  float exposure = 0;
  // If hidden, what stopped the first probe. A unit is an obstacle with its id.
  trace::Label blocker{};

  friend bool operator==(const BoxScanResult&, const BoxScanResult&) = default;
};

// Scans each of `views` into the same place in `results`. A probe is clear if
// its line reaches the target's box without touching anything, and the target
// is visible if any is clear.
//
//  (1) The pattern is a soldier's, stretched to fill the box: from its top to
//      its bottom, and out to its sides.
//  (2) Nobody sees itself, and a ghost does not see the unit it stands for.
//  (3) Nothing is seen from within a solid or another unit.
//  (4) No result depends on the other views or on the instruction set.
//
// Fails only if `budget` stops it. Thread-safe; allocates nothing in the
// steady state. Batches are several times as fast as single scans.
absl::Status Scan(const BoxScene& scene, const BoxScanSettings& settings,
                  absl::Span<const BoxView> views,
                  absl::Span<BoxScanResult> results, Budget& budget);

struct BoxProbe {
  // Its place in the soldier's pattern, and on the target.
  scan::Probe place;
  Vec3f point;
  // From the view's origin to where it meets the target. The probe is clear if
  // this traces as kClear in the scene's lines().
  trace::Arc line;
};

// Sets `probes` to all that a scan may cast, in order. With Trace, this shows
// how an answer came about.
void ListProbes(const BoxView& view, scan::Method method,
                std::vector<BoxProbe>& probes);

}  // namespace hullcast::cross

#endif  // HULLCAST_CORE_CROSS_BOX_SCAN_H_
