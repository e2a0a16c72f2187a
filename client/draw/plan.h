// A 3D map from above, with its roofs taken off.

#ifndef HULLCAST_CLIENT_DRAW_PLAN_H_
#define HULLCAST_CLIENT_DRAW_PLAN_H_

#include <string>

#include "client/draw/model.h"
#include "client/draw/panel.h"
#include "client/draw/pictures.h"

namespace hullcast::draw {

// The heights that matter. Each spot shows the highest floor below `high` whose
// open space reaches above `low`, and is solid if there is none.
struct HeightRange {
  double low = -Rect::kInfinity;
  double high = Rect::kInfinity;
  // Anything at all between the two makes a spot solid, and the floors beneath
  // are left plain.
  bool must_be_clear = false;
};

inline absl::string_view UnitOf(const v1::MapInfo& map) {
  return map.kind() == v1::MAP_KIND_VOXELS ? "voxel" : "unit";
}

// A panel with the map's own axes, and nothing in it yet.
Panel PanelFromAbove(std::string title, const Job& job, const Rect& content,
                     Point2 size);

void DrawPlan(const Model& model, const v1::MapInfo& map,
              const HeightRange& range, Panel& panel);

// Roughly where a plan has floors, which leaves out a box of sky around them.
Rect FloorBounds(const Model& model, const v1::MapInfo& map,
                 const HeightRange& range);

}  // namespace hullcast::draw

#endif  // HULLCAST_CLIENT_DRAW_PLAN_H_
