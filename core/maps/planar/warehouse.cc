// The built-in planar map. Its units are metres.
//
//   40 +------------------------------------+
//      |  ========   ========  o    office  |
//      |  ========   ========       +-- ----+
//      |  ========   ========  o            |
//      |  ========   ========     conveyor  |
//      |  ========   ========  o   \        |
//      |                            \__  <> |
//    0 +------   ---------------------------+
//      0    loading door                   60

#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/base/status.h"
#include "core/maps/planar/formats.h"
#include "core/maps/planar/shapes.h"

namespace hullcast::maps {

absl::StatusOr<Map> MakeWarehouse() {
  Shapes shapes;
  absl::Status status;
  const auto wall = [&](std::string name, absl::Span<const Point2> points) {
    shapes.StartFeature(std::move(name));
    status.Update(shapes.AddLine(points));
  };
  const auto solid = [&](std::string name, absl::Span<const Point2> points) {
    shapes.StartFeature(std::move(name));
    shapes.StartPolygon();
    status.Update(shapes.AddRing(points));
  };

  wall("outer wall", {{14, 0}, {60, 0}, {60, 40}, {0, 40}, {0, 0}, {10, 0}});
  wall("office wall", {{46, 40}, {46, 30}, {50, 30}});
  wall("office wall", {{52, 30}, {60, 30}});
  for (int row = 0; row < 5; ++row) {
    for (int bay = 0; bay < 2; ++bay) {
      const double x = 4 + 18 * bay;
      const double y = 10 + 6 * row;
      solid(absl::StrCat("rack ", bay == 0 ? "A" : "B", row + 1),
            {{x, y}, {x + 14, y}, {x + 14, y + 2}, {x, y + 2}});
    }
  }
  for (int i = 0; i < 3; ++i) {
    const double y = 11 + 12 * i;
    solid(absl::StrCat("pillar ", i + 1), {{40, y - 0.5},
                                           {40.5, y - 1},
                                           {41.5, y - 1},
                                           {42, y - 0.5},
                                           {42, y + 0.5},
                                           {41.5, y + 1},
                                           {40.5, y + 1},
                                           {40, y + 0.5}});
  }
  solid("conveyor",
        {{45, 20}, {49, 8}, {54, 8}, {54, 10}, {50.5, 10}, {47, 20.5}});
  solid("pallet", {{55, 4}, {56.5, 2.5}, {58, 4}, {56.5, 5.5}});
  HULLCAST_RETURN_IF_ERROR(status);
  return MakePlanarMap(std::move(shapes).Finish());
}

}  // namespace hullcast::maps
