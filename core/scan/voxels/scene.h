// TargetScan's back end for voxels: units stand on tiles, and each probe is a
// Bresenham line.

#ifndef HULLCAST_CORE_SCAN_VOXELS_SCENE_H_
#define HULLCAST_CORE_SCAN_VOXELS_SCENE_H_

#include <cmath>
#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "core/base/budget.h"
#include "core/geometry/vec3.h"
#include "core/scan/scene.h"
#include "core/scan/voxels/battle.h"
#include "core/scan/voxels/body.h"
#include "core/scan/voxels/sparse_tiles.h"
#include "core/scan/voxels/terrain_change.h"
#include "core/scan/voxels/unit.h"

namespace hullcast::scan {

// Requires coordinates that fit an int.
inline Vec3i VoxelAt(Vec3f point) {
  return Vec3f{std::floor(point.x), std::floor(point.y), std::floor(point.z)}
      .As<int>();
}

// Who takes part in one scan, which decides who is present for it.
struct Pairing {
  // Never blocks its own view. May be null.
  const Body* observer = nullptr;
  const Body* target = nullptr;
};

// A battle at one moment: its terrain as changed, and everyone on it. Making
// one costs in proportion to the units and changes, whatever the map's size.
class VoxelScene final : public Scene {
 public:
  // Changes apply in order. An error names the unit or change, and its field.
  static absl::StatusOr<VoxelScene> Make(
      const Battle& battle, absl::Span<const TileUnit> units,
      absl::Span<const TerrainChange> changes, Budget& budget);

  // Bodies point at one another, so a scene is moved and never copied.
  VoxelScene(VoxelScene&&) = default;
  VoxelScene& operator=(VoxelScene&&) = default;

  const Battle& battle() const { return *battle_; }
  const Grid& grid() const { return battle_->grid(); }

  const Body& body(uint32_t index) const { return bodies_[index]; }
  Pairing PairingOf(const View& view) const {
    return {view.observer == kNoUnit ? nullptr : &bodies_[view.observer],
            &bodies_[view.target]};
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

  // Calls `visit(box, body)` for each box of voxels in `tile`: the terrain's,
  // with a null body, and then those of BodyIn() if the pairing has a target.
  void ForEachBoxIn(Vec3i tile, const Pairing& pairing,
                    const auto& visit) const {
    const BoxList& terrain = ShapeAt(tile).boxes;
    for (int i = 0; i < terrain.size(); ++i) {
      visit(Moved(terrain[i], CornerOf(tile)), nullptr);
    }
    const Body* body =
        pairing.target != nullptr ? BodyIn(tile, pairing) : nullptr;
    const auto extrusion =
        body != nullptr ? body->ExtrusionIn(tile) : std::nullopt;
    if (!extrusion) return;
    const BoxList& footprint = body->FootprintAt(tile).boxes;
    for (int i = 0; i < footprint.size(); ++i) {
      visit(Moved(footprint[i], *extrusion), body);
    }
  }

  absl::Status Cast(const Settings& settings, absl::Span<const View> views,
                    absl::Span<Result> results, Budget& budget) const override;
  absl::StatusOr<Explanation> Explain(const Settings& settings,
                                      const View& view,
                                      Budget& budget) const override;
  absl::Status CastViews(const Settings&, absl::Span<const BoxView>,
                         absl::Span<Result>, Budget&,
                         ListName list) const override {
    return Invalid(list.name,
                   " are for a map of solids; here, give units and scans");
  }
  BackEnd back_end() const override { return this; }
  Stance StanceOf(uint32_t index) const override;
  absl::string_view facing_field() const override { return "direction"; }

 private:
  explicit VoxelScene(const Battle& battle) : battle_(&battle) {}

  absl::Status CheckLookFrom(Vec3f point) const override;
  absl::Status ChangeTerrain(absl::Span<const TerrainChange> changes,
                             Budget& budget);
  absl::Status AddUnit(const TileUnit& unit);
  const Body* Occupant(Vec3i tile, const Pairing& pairing) const;

  const Battle* battle_;
  SparseTiles<TileShape> changed_;
  std::vector<Body> bodies_;
  // Real units only. A tile that just a head reaches into holds null.
  SparseTiles<const Body*> occupants_;
};

}  // namespace hullcast::scan

#endif  // HULLCAST_CORE_SCAN_VOXELS_SCENE_H_
