// A planar map's segments and blocked areas, and how to draw them.

#ifndef HULLCAST_CLIENT_DRAW_PLANAR_MAP_H_
#define HULLCAST_CLIENT_DRAW_PLANAR_MAP_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "client/draw/panel.h"
#include "client/draw/pictures.h"

namespace hullcast::draw {

struct PlanarMap {
  // Every page of GetSegments, as one.
  static absl::StatusOr<PlanarMap> Fetch(const Job& job);

  // Draws the blocked areas and the lone segments that are in view.
  void Draw(Panel& panel) const;
  // Names the features that are large enough, where there is room.
  void DrawNames(Panel& panel) const;

  std::vector<Segment2> segments;
  std::vector<uint32_t> areas;
  std::vector<v1::Feature> features;
  uint32_t unbounded_area = 0;
};

}  // namespace hullcast::draw

#endif  // HULLCAST_CLIENT_DRAW_PLANAR_MAP_H_
