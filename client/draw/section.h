// A 3D map from the side, cut open along a path.

#ifndef HULLCAST_CLIENT_DRAW_SECTION_H_
#define HULLCAST_CLIENT_DRAW_SECTION_H_

#include <cstddef>
#include <vector>

#include "absl/types/span.h"
#include "client/draw/model.h"
#include "client/draw/panel.h"
#include "client/draw/raster.h"

namespace hullcast::draw {

// An upright sheet that passes through some points in order, unfolded. Across
// it runs the distance from the first, as seen from above; up it runs the
// height.
class Section {
 public:
  // Requires two points or more. `y_down` is as in the map's plan.
  Section(absl::Span<const Vec3d> points, bool y_down);

  // Looks at the flat part between point `leg` and the next.
  const Camera& camera(size_t leg) const { return legs_[leg].camera; }

  // Draws what the sheet cuts, with the `struck` solids picked out; what `box`
  // would meet beside it; and faintly what is behind.
  void Draw(const Model& model, const Box3d& box,
            absl::Span<const SolidId> struck, Panel& panel) const;

  // Marks where the sheet bends.
  void DrawBends(Panel& panel) const;

 private:
  struct Leg {
    Camera camera;
    double left;
    double right;
  };

  std::vector<Leg> legs_;
};

}  // namespace hullcast::draw

#endif  // HULLCAST_CLIENT_DRAW_SECTION_H_
