#ifndef HULLCAST_CORE_SCAN_SCENE_H_
#define HULLCAST_CORE_SCAN_SCENE_H_

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "core/base/budget.h"
#include "core/geometry/vec3.h"
#include "core/scan/battle.h"
#include "core/scan/body.h"
#include "core/scan/sparse_tiles.h"
#include "core/scan/terrain_change.h"
#include "core/scan/unit.h"

namespace hullcast::scan {

inline constexpr int kMaxUnits = 200'000;
inline constexpr int kMaxChanges = 50'000;

// Who takes part in one scan, which decides who is present for it.
struct Pairing {
  // Never blocks its own view. May be null.
  const Body* observer = nullptr;
  const Body* target = nullptr;

  // Whether the observer is the target, or a ghost that stands for it.
  bool IsSelf() const {
    return observer != nullptr &&
           (observer == target || observer->stands_for == target);
  }
};

// A battle at one moment: its terrain as changed, and everyone on it. Making
// one costs in proportion to the units and changes, whatever the map's size.
// Immutable, so any number of threads may scan it. The battle must outlive it.
class Scene {
 public:
  // Changes apply in order. An error names the unit or change, and its field.
  static absl::StatusOr<Scene> Create(
      const Battle& battle, absl::Span<const Unit> units,
      absl::Span<const TerrainChange> changes = {});
  // The same, within a budget.
  static absl::StatusOr<Scene> Create(const Battle& battle,
                                      absl::Span<const Unit> units,
                                      absl::Span<const TerrainChange> changes,
                                      Budget& budget);

  // Bodies point at one another, so a scene is moved and never copied.
  Scene(Scene&&) = default;
  Scene& operator=(Scene&&) = default;

  const Battle& battle() const { return *battle_; }
  const Grid& grid() const { return battle_->grid(); }

  // Null if there is no such unit.
  const Body* Find(uint32_t id) const {
    const auto found = bodies_by_id_.find(id);
    return found == bodies_by_id_.end() ? nullptr : found->second;
  }

  // These require a tile on the map.
  const TileShape& ShapeAt(int index) const {
    const TileShape* changed = changed_.Find(index);
    return changed != nullptr ? *changed : battle_->ShapeAt(index);
  }
  const TileShape& ShapeAt(Vec3i tile) const {
    return ShapeAt(grid().IndexOf(tile));
  }

  // False only where no real unit reaches into the tile.
  bool MayHoldBody(int index) const { return occupants_.MayHave(index); }

  // The one body that a line can strike in `tile`, or null. As in the game,
  // that is whoever stands on it, or else a head from the tile below.
  const Body* BodyIn(Vec3i tile, const Pairing& pairing) const;

 private:
  explicit Scene(const Battle& battle) : battle_(&battle) {}

  absl::Status ChangeTerrain(absl::Span<const TerrainChange> changes,
                             Budget& budget);
  absl::Status AddUnit(const Unit& unit);
  const Body* Occupant(Vec3i tile, const Pairing& pairing) const;

  const Battle* battle_;
  SparseTiles<TileShape> changed_;
  std::vector<Body> bodies_;
  absl::flat_hash_map<uint32_t, const Body*> bodies_by_id_;
  // Real units only. A tile that just a head reaches into holds null.
  SparseTiles<const Body*> occupants_;
};

}  // namespace hullcast::scan

#endif  // HULLCAST_CORE_SCAN_SCENE_H_
