// Units that are boxes, among solids.

#ifndef HULLCAST_CORE_CROSS_BOX_SCENE_H_
#define HULLCAST_CORE_CROSS_BOX_SCENE_H_

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "core/base/budget.h"
#include "core/geometry/vec3.h"
#include "core/scan/target_scan.h"
#include "core/trace/scene.h"

namespace hullcast::cross {

struct BoxUnit {
  Box3f bounds() const { return {origin + box.mins, origin + box.maxs}; }
  // In the world.
  Vec3f EyePoint() const;

  uint32_t id = 0;
  Vec3f origin{};
  // Both are relative to `origin`. By default the eye is in the middle of the
  // box, nine tenths of the way up.
  Box3f box{};
  std::optional<Vec3f> eye{};
  // Degrees anticlockwise from +x. Only a view cone needs it.
  std::optional<float> yaw{};
  // A ghost exists only in scans where it observes or is the target. The unit
  // that it stands for is then absent.
  bool ghost = false;
  std::optional<uint32_t> stands_for{};
};

// A world at one moment: its submodels as placed, and everyone in it.
// Immutable, so any number of threads may scan it. The world must outlive it.
class BoxScene {
 public:
  struct Settings {
    // Lines from the eye pass through glass. Those from the weapon start at the
    // eye too, and are stopped by what stops a shot.
    scan::Origin origin = scan::Origin::kEye;
    // As for a trace.
    bool world_only = false;
    std::vector<trace::Placement> placements{};
  };

  // An error names the unit or placement, and its field.
  static absl::StatusOr<BoxScene> Make(const trace::World& world,
                                       std::vector<BoxUnit> units,
                                       const Settings& settings,
                                       Budget& budget);

  // Where a point flies straight, and each real unit is an obstacle.
  const trace::Scene& lines() const { return lines_; }

  // An error starts with `field`.
  absl::StatusOr<const BoxUnit*> Find(uint32_t id,
                                      absl::string_view field) const;

 private:
  using Places = absl::flat_hash_map<uint32_t, uint32_t>;

  BoxScene(trace::Scene lines, std::vector<BoxUnit> units, Places places)
      : lines_(std::move(lines)),
        units_(std::move(units)),
        places_(std::move(places)) {}

  trace::Scene lines_;
  std::vector<BoxUnit> units_;
  Places places_;  // In `units_`, by id.
};

}  // namespace hullcast::cross

#endif  // HULLCAST_CORE_CROSS_BOX_SCENE_H_
