// A scene of solids, and the body that moves through it.

#ifndef HULLCAST_CORE_TRACE_SCENE_H_
#define HULLCAST_CORE_TRACE_SCENE_H_

#include <cstdint>
#include <optional>

#include "absl/status/statusor.h"
#include "core/base/budget.h"
#include "core/geometry/capsule.h"
#include "core/geometry/tolerances.h"
#include "core/geometry/vec3.h"
#include "core/solids/scene.h"
#include "core/trace/arc.h"
#include "core/trace/body.h"

namespace hullcast::trace {

// Where a map has no rest speed, it is what the acceleration adds in this many
// seconds. Under Quake's gravity that gives the game's own.
inline constexpr float kRestTime = 0.05F;

// The defaults are those of the Quake 3 grenade.
struct FlightOptions {
  uint32_t max_bounces = 0;
  // A bounce mirrors the velocity in the surface, and scales all of it by this.
  float restitution = 0.65F;
  // A bounce that leaves less speed than this, on ground, is the last.
  // By default the map's, or else as kRestTime says.
  std::optional<float> rest_speed{};
  bool report_volumes = false;
  // Above 0, a bounce resumes a little off the surface at the end of its frame.
  float frame_time = 0;
  // Slide along whatever is too steep to stand on, and go on until it lands.
  bool slide = false;
  // With `slide`: climb a ledge this high. By default the map's.
  std::optional<float> step_height{};
  bool report_legs = false;
};

// What is left empty comes from the world's Rules.
struct Settings {
  std::optional<Vec3f> acceleration{};
  // The body, relative to the moving point: one of these two, or else a point.
  Box3f box{};
  std::optional<Capsule> capsule{};
  std::optional<float> skin{};
  // Which solids block, and where the submodels and obstacles are.
  solids::Settings solids{};
  // An obstacle that the body passes through, such as the mover itself.
  OptionalId ignore_id = kNoObstacle;
  // Follow() reads these, and Solve() those of sliding.
  FlightOptions flight{};
};

// Settings with their defaults filled in, as the kernel reads them.
struct Mover {
  // Whether it is a point that flies straight.
  bool is_ray() const {
    return acceleration == Vec3f{} && box.mins == box.maxs;
  }
  Body body() const { return capsule ? Body(*capsule) : Body(box); }

  Vec3f acceleration{};
  // With a capsule, its AABB.
  Box3f box{};
  std::optional<Capsule> capsule{};
  float skin = 0;
  // The mover touches no solid while any coordinate is larger than this.
  float scene_reach = 0;
  OptionalId ignore_id = kNoObstacle;
};

// Whether `arc` passes through a solid of `subset`, whatever the mask.
inline bool IsLeftOut(const solids::Label& label, const Mover& mover,
                      const solids::Subset& subset, const Arc& arc) {
  if (label.kind != solids::SolidKind::kObstacle) return subset.Excludes(label);
  const OptionalId own =
      arc.ignore_id == kNoObstacle ? mover.ignore_id : arc.ignore_id;
  return label.id == own || label.id == arc.also_ignore_id;
}

// Immutable, so threads may share it.
class Scene : public solids::Scene {
 public:
  // Checks `settings`; an error names the field. `world` must outlive the
  // scene.
  static absl::StatusOr<Scene> Make(const solids::World& world,
                                    const Settings& settings, Budget& budget);

  // By default the mover is a point that flies straight: a ray.
  explicit Scene(solids::Scene solids, const Mover& mover = {});

  const Mover& mover() const { return mover_; }
  Vec3f acceleration() const { return mover_.acceleration; }
  // The unit vector against the acceleration, or the map's up axis if there is
  // none. TraceQuery refuses a scene that has neither.
  Vec3f up() const { return up_; }

  // Of the solid with this `number`. Empty for kNoSolid.
  solids::Label LabelOf(uint32_t number) const {
    if (number == solids::kNoSolid) return {};
    const auto [set, index] = Locate(number);
    return set.label(index);
  }

 private:
  Mover mover_;
  Vec3f up_;
};

}  // namespace hullcast::trace

#endif  // HULLCAST_CORE_TRACE_SCENE_H_
