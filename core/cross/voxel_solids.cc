#include "core/cross/voxel_solids.h"

#include <utility>

namespace hullcast::cross {

std::optional<trace::World> SolidsOf(const scan::Battle& battle) {
  const scan::Grid& grid = battle.grid();
  size_t count = 0;
  for (int index = 0; index < grid.tile_count(); ++index) {
    count += battle.ShapeAt(index).boxes.size();
  }
  if (count > kMaxVoxelSolids) return std::nullopt;
  trace::World::Parts parts;
  for (int index = 0; index < grid.tile_count(); ++index) {
    const scan::TileShape& shape = battle.ShapeAt(index);
    const Vec3i tile = grid.TileAt(index);
    for (int i = 0; i < shape.boxes.size(); ++i) {
      const Box3i voxels = scan::Moved(shape.boxes[i], scan::CornerOf(tile));
      const Box3f box = SpaceOf(voxels);
      const TilePart part = {tile, shape.SlotOfBox(i)};
      parts.solids.Add(trace::MakeBox(box), {.kind = trace::SolidKind::kTile,
                                             .id = part.id(),
                                             .contents = 1U << part.slot});
    }
  }
  return trace::World(std::move(parts));
}

}  // namespace hullcast::cross
