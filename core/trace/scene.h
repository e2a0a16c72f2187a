// A World as one request sees it: with its mover, its doors and its bodies.

#ifndef HULLCAST_CORE_TRACE_SCENE_H_
#define HULLCAST_CORE_TRACE_SCENE_H_

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "core/base/budget.h"
#include "core/geometry/vec3.h"
#include "core/trace/arc.h"
#include "core/trace/convex.h"
#include "core/trace/solid_set.h"
#include "core/trace/sweep.h"
#include "core/trace/world.h"

namespace hullcast::trace {

// The contents that an obstacle reports: Quake's bit for a body.
inline constexpr uint32_t kBodyContents = 0x2000000;

// A player or a building. It blocks under every mask.
struct Obstacle {
  uint32_t id = 0;
  Box3f box;
};

// Takes a submodel away, or moves it from rest and turns it about its origin.
struct Placement {
  uint32_t submodel = 0;
  Pose pose{};
  bool removed = false;
};

// What is left empty comes from the world's Rules.
struct Settings {
  std::optional<Vec3f> acceleration{};
  // Relative to the moving point.
  Box3f box{};
  // By default, what stops a player.
  std::optional<uint32_t> mask{};
  // Leaves out glass, whatever the mask.
  bool passes_glass = false;
  std::optional<float> skin{};
  // Leaves out every submodel that has no placement.
  bool world_only = false;
  std::vector<Placement> placements{};
  std::vector<Obstacle> obstacles{};
  OptionalId ignore_id = kNoObstacle;
};

// Immutable, so the threads that share a batch may share its scene.
class Scene {
 public:
  // Checks `settings`; an error names the field. `world` must outlive the
  // scene. Allocates only for submodels that are left out or placed, and for
  // obstacles.
  static absl::StatusOr<Scene> Make(const World& world,
                                    const Settings& settings, Budget& budget);

  const World& world() const { return *world_; }
  const Mover& mover() const { return mover_; }
  Vec3f acceleration() const { return mover_.acceleration; }
  // The unit vector against the acceleration, or +z if there is none.
  Vec3f up() const { return up_; }

  // The world's solids, and those that came with the request.
  Targets fixed() const { return {world_->solids(), mask_, 0, absent_}; }
  Targets added() const { return {added_, ~uint32_t{0}, first_added()}; }

  // The set that holds the solid with a flight's `number`, and its place there.
  std::pair<const SolidSet&, uint32_t> Locate(uint32_t number) const {
    if (number < first_added()) return {world_->solids(), number};
    return {added_, number - first_added()};
  }

  // The place in added() of the one obstacle with this id.
  absl::StatusOr<uint32_t> FindObstacle(uint32_t id) const;

 private:
  explicit Scene(const World& world) : world_(&world) {}

  uint32_t first_added() const {
    return static_cast<uint32_t>(world_->solids().size());
  }
  absl::Status PlaceSubmodels(const Settings& settings, Budget& budget);
  absl::Status Place(const Placement& placement, Budget& budget);
  absl::Status AddObstacles(absl::Span<const Obstacle> obstacles,
                            Budget& budget);

  const World* world_;
  Mover mover_;
  Vec3f up_;
  uint32_t mask_ = 0;
  std::vector<uint8_t> absent_;
  SolidSet added_;
  // Each obstacle's id and place in `added_`, sorted.
  std::vector<std::pair<uint32_t, uint32_t>> obstacle_places_;
};

}  // namespace hullcast::trace

#endif  // HULLCAST_CORE_TRACE_SCENE_H_
