// The solids that one query meets: those of a World that its filter selects,
// with submodels placed and obstacles added.

#ifndef HULLCAST_CORE_SOLIDS_SCENE_H_
#define HULLCAST_CORE_SOLIDS_SCENE_H_

#include <cstdint>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "core/base/budget.h"
#include "core/geometry/vec3.h"
#include "core/solids/convex.h"
#include "core/solids/solid_set.h"
#include "core/solids/world.h"

namespace hullcast::solids {

inline constexpr uint32_t kNoSolid = std::numeric_limits<uint32_t>::max();

// The contents that an obstacle reports: Quake's bit for a body.
inline constexpr uint32_t kBodyContents = 0x2000000;

// A player or a building. It blocks under every mask.
struct Obstacle {
  uint32_t id = 0;
  Box3f box;
};

// Removes a submodel, or rotates it about its origin and translates it.
struct Placement {
  uint32_t submodel = 0;
  Pose pose{};
  bool removed = false;
};

// Selects one of the masks in the world's Rules. Sight also passes glass.
enum class BlockedBy { kPlayer = 1, kShot = 2, kSight = 3 };

struct Settings {
  bool IsDefault() const {
    return !blocked_by && !mask && !world_only && placements.empty() &&
           obstacles.empty();
  }

  // By default, what stops a player.
  std::optional<BlockedBy> blocked_by{};
  // In place of `blocked_by`: the contents that block.
  std::optional<uint32_t> mask{};
  // Leaves out every submodel that has no placement.
  bool world_only = false;
  std::vector<Placement> placements{};
  std::vector<Obstacle> obstacles{};
};

// A SolidSet, with the filter that says which of its solids count.
struct Subset {
  // Whether a solid is left out even though its contents match `mask`.
  bool Excludes(const Label& label) const {
    return (passes != 0 && (label.contents & passes) == passes) ||
           (!absent_submodels.empty() && absent_submodels[label.submodel] != 0);
  }

  // Whether a solid may be left out although its node's contents match `mask`.
  bool NeedsLabels() const {
    return passes != 0 || !absent_submodels.empty() ||
           (set.triangles().common_contents() & mask) == 0;
  }
  bool Includes(const Label& label) const {
    return (label.contents & mask) != 0 && !Excludes(label);
  }

  const SolidSet& set;
  // A solid counts only if its contents share a bit with this.
  uint32_t mask = ~uint32_t{0};
  // Unless 0, solids that have all of these contents are left out.
  uint32_t passes = 0;
  // Added to the solids' numbers, so that numbers are unique in a Scene.
  uint32_t first_number = 0;
  // Nonzero at the number of each submodel to leave out. May be empty.
  absl::Span<const uint8_t> absent_submodels{};
  // Where traversal starts: the root of the BVH, or ~index for one convex
  // solid.
  BvhRef root = 0;
};

// Immutable, so threads may share it.
class Scene {
 public:
  // Checks `settings`; an error names the field. `world` must outlive the
  // scene. Allocates only for submodels that are left out or placed, and for
  // obstacles.
  static absl::StatusOr<Scene> Make(const World& world,
                                    const Settings& settings, Budget& budget);

  const World& world() const { return *world_; }

  // The world's own solids.
  Subset fixed() const {
    return {world_->solids(), mask_, passes_, 0, absent_};
  }
  // The placed submodels and the obstacles.
  Subset added() const {
    return {added_, ~uint32_t{0}, passes_, first_added()};
  }

  // The set that holds the solid with this `number`, and its index there.
  std::pair<const SolidSet&, uint32_t> Locate(uint32_t number) const {
    if (number < first_added()) return {world_->solids(), number};
    return {added_, number - first_added()};
  }

  // The index in added() of the one obstacle with this id.
  absl::StatusOr<uint32_t> FindObstacle(uint32_t id) const;

 private:
  explicit Scene(const World& world) : world_(&world) {}

  uint32_t first_added() const {
    return static_cast<uint32_t>(world_->solids().size());
  }
  absl::Status SetFilter(const Settings& settings);
  absl::Status PlaceSubmodels(const Settings& settings, Budget& budget);
  absl::Status Place(const Placement& placement, Budget& budget);
  absl::Status AddObstacles(absl::Span<const Obstacle> obstacles,
                            Budget& budget);

  const World* world_;
  uint32_t mask_ = 0;
  uint32_t passes_ = 0;
  std::vector<uint8_t> absent_;
  SolidSet added_;
  // Each obstacle's id and index in `added_`, sorted.
  std::vector<std::pair<uint32_t, uint32_t>> obstacle_indices_;
};

}  // namespace hullcast::solids

#endif  // HULLCAST_CORE_SOLIDS_SCENE_H_
