// Gives the decomposition's cells as polygons. Searches never need them so.

#include <cstdint>
#include <vector>

#include "core/bezier/decomposition.h"
#include "core/geometry/clip.h"

namespace hullcast::bezier {
namespace {

using Polygon = std::vector<Point2>;

// The part of a convex polygon before `cut` (side -1) or after it (side 1).
Polygon Clip(const Polygon& polygon, const CellTables::Cut& cut, double side) {
  return Clipped(polygon, [&](Point2 point) {
    return side * (cut.offset - Dot(cut.normal, point));
  });
}

void CollectCells(const CellTables& tables, uint32_t index,
                  const Polygon& outline, const Rect& box,
                  std::vector<Polygon>& cells) {
  if (outline.size() < 3) return;
  if (index == CellTables::kCell || tables.cuts[index].normal == Point2{0, 0}) {
    for (Point2& corner : cells.emplace_back(outline)) {
      corner = tables.origin + corner / tables.scale;
    }
    return;
  }
  const CellTables::Cut& cut = tables.cuts[index];
  const auto [least, greatest] = CellTables::SidesOf(cut, box);
  if (least <= 0) {
    CollectCells(tables, cut.before, Clip(outline, cut, -1), box, cells);
  }
  if (greatest >= 0) {
    CollectCells(tables, cut.after, Clip(outline, cut, 1), box, cells);
  }
}

}  // namespace

std::vector<Polygon> Decomposition::Cells(const Rect& box) const {
  const Rect unit = tables_.SearchBox(box);
  const double right = tables_.size.x;
  std::vector<Polygon> cells;
  for (int band = tables_.TileAtUnit(unit.low).band;
       band <= tables_.TileAtUnit(unit.high).band; ++band) {
    const double low = band / tables_.tiles_per_unit.y;
    const double high = (band + 1) / tables_.tiles_per_unit.y;
    CollectCells(tables_, tables_.band_regions[band].cut,
                 {{0, low}, {right, low}, {right, high}, {0, high}}, unit,
                 cells);
  }
  return cells;
}

}  // namespace hullcast::bezier
