#include "core/scan/voxels/as_solids.h"

#include <utility>

namespace hullcast::scan {

std::optional<solids::World> SolidsOf(const Battle& battle,
                                      std::optional<Vec3f> gravity) {
  const Grid& grid = battle.grid();
  size_t count = 0;
  for (int index = 0; index < grid.tile_count(); ++index) {
    count += battle.ShapeAt(index).boxes.size();
  }
  if (count > kMaxVoxelSolids) return std::nullopt;
  solids::World::Parts parts = {
      .rules = {.up = UpAxis::kZ, .gravity = gravity}};
  for (int index = 0; index < grid.tile_count(); ++index) {
    const TileShape& shape = battle.ShapeAt(index);
    const Vec3i tile = grid.TileAt(index);
    for (int i = 0; i < shape.boxes.size(); ++i) {
      const Box3i voxels = Moved(shape.boxes[i], CornerOf(tile));
      const Box3f box = SpaceOf(voxels);
      const TilePart part = {tile, shape.SlotOfBox(i)};
      parts.solids.Add(solids::MakeBox(box), {.kind = solids::SolidKind::kTile,
                                              .id = part.id(),
                                              .contents = 1U << part.slot});
    }
  }
  return solids::World(std::move(parts));
}

}  // namespace hullcast::scan
