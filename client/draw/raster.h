// Decides what shows at each sample of a view. Working by samples makes hidden
// surfaces exact, and bounds a picture's size by its pixels, not by its map.

#ifndef HULLCAST_CLIENT_DRAW_RASTER_H_
#define HULLCAST_CLIENT_DRAW_RASTER_H_

#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "client/draw/model.h"
#include "client/draw/panel.h"

namespace hullcast::draw {

// Along each side of a pixel.
inline constexpr int kSamplesPerPixel = 2;

// Takes points of the map to a frame's world.
struct Camera {
  // Across, up, and away from the viewer.
  Vec3d Locate(Vec3d point) const {
    const Vec3d offset = point - origin;
    return {Dot(offset, across), Dot(offset, up), Dot(offset, away)};
  }
  Point2 Project(Vec3d point) const {
    const Vec3d place = Locate(point);
    return FromAbove(place) * (focus == 0 ? 1 : focus / place.z);
  }

  Vec3d origin;
  Vec3d across;
  Vec3d up;
  Vec3d away;
  // The distance at which things have their true size. 0 for no perspective.
  double focus = 0;
};

// Where a sample's line of sight is within one shape. Without perspective these
// are distances, and with it they are -focus / distance.
struct Crossing {
  float enter;
  float leave;
  // The face that it enters by.
  const Face* face;
};

// What shows at one sample. Neighbours that differ in `detail` get a line
// between.
struct Sample {
  const Pen* pen = nullptr;
  int32_t detail = 0;

  friend bool operator==(const Sample&, const Sample&) = default;
};

struct Raster {
  explicit Raster(const Frame& frame)
      : width(static_cast<int>(frame.size.x) * kSamplesPerPixel),
        height(static_cast<int>(frame.size.y) * kSamplesPerPixel),
        samples(static_cast<size_t>(width) * height) {}

  int width;
  int height;
  // Row by row from the top.
  std::vector<Sample> samples;
};

// Calls `visit` with the index in a Raster of each sample whose line of sight
// meets something, and all that it meets, nearest first. Only the samples from
// `left` to `right` in the frame's world are visited.
void Rasterize(
    const Model& model, const Camera& camera, const Frame& frame,
    absl::FunctionRef<void(size_t, absl::Span<const Crossing>)> visit,
    double left = -Rect::kInfinity, double right = Rect::kInfinity);

// Draws each region of equal samples as a polygon, true to within a pixel.
void DrawOutlines(const Raster& raster, Panel& panel);

}  // namespace hullcast::draw

#endif  // HULLCAST_CLIENT_DRAW_RASTER_H_
