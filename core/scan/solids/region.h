// The part of a target's box that no shadow has covered yet, as convex polygons
// in planes that are perpendicular to an axis. Points are relative to the eye.

#ifndef HULLCAST_CORE_SCAN_SOLIDS_REGION_H_
#define HULLCAST_CORE_SCAN_SOLIDS_REGION_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"
#include "core/geometry/vec3.h"
#include "core/scan/solids/shadow.h"

namespace hullcast::scan {

// A rectangle that is perpendicular to an axis.
struct Face {
  std::array<Vec3d, 4> Corners() const {
    const auto& [low, high] = bounds;
    if (axis == 0) {
      return {low, {low.x, high.y, low.z}, high, {low.x, low.y, high.z}};
    }
    return {low, {high.x, low.y, low.z}, high, {low.x, high.y, high.z}};
  }

  Box3d bounds;
  int axis = 0;
};

// The faces of `box` that the origin is strictly in front of.
absl::InlinedVector<Face, 3> FrontFaces(const Box3d& box);

// The mean of a polygon's corners.
Vec3d Middle(absl::Span<const Vec3d> polygon);

// Reusing one saves allocations.
class Region {
 public:
  static constexpr uint32_t kMaxCorners = Shadow::kPoints;
  using Polygon = absl::InlinedVector<Vec3d, kMaxCorners>;

  void Reset(absl::Span<const Face> faces);
  // Becomes one piece: the silhouette of `box`, in the plane of a front face.
  // Every line to the box crosses that piece first, so what hides the piece
  // hides the box. The origin must be outside the box.
  void ResetToSilhouette(const Box3d& box);

  size_t size() const { return pieces_.size(); }
  bool empty() const { return pieces_.empty(); }
  Polygon piece(size_t i) const;

  // Takes `shadow` away from every piece. Returns the steps of work done.
  int64_t Subtract(Shadow& shadow);

  // These two make a depth-first search, each step of which takes bounded time
  // however many pieces there are. The first picks a large piece among the
  // newest, of which there must be one, and returns its middle. The second
  // takes `shadow` away from the newest pieces. It may leave some of a round
  // shadow, but it always takes some away from the piece that was picked, if it
  // holds that piece's middle.
  Vec3d Pick();
  int64_t SubtractFromNewest(Shadow& shadow);

 private:
  // The coordinates along the two axes that follow a piece's own.
  struct alignas(16) Point {
    double u;
    double v;
  };

  // Loops run over all of `corners` and ignore the spare ones, since a branch
  // on the size would be mispredicted.
  struct Piece {
    Vec3d InSpace(Point point) const;
    Shadow::Points InSpace() const;
    double ApparentSize() const;
    // Two pieces with fewer corners, if it has more than three.
    std::array<Piece, 2> Halves() const;

    std::array<Point, kMaxCorners> corners;
    uint32_t size;
    int axis;
    // The coordinate along `axis`.
    double depth;
    // Pick() takes the greatest. It is negative until that needs it.
    double priority;
  };

  void Clear();
  size_t FirstOfNewest() const;
  int64_t SubtractFromLast(size_t first, size_t max_sides, Shadow& shadow);
  bool Split(Piece piece, size_t side, size_t max_sides, Shadow& shadow);
  void Cut(const double* gaps, uint32_t first_out, uint32_t first_in,
           Piece& piece);

  std::vector<Piece> pieces_;
  int64_t steps_ = 0;
};

}  // namespace hullcast::scan

#endif  // HULLCAST_CORE_SCAN_SOLIDS_REGION_H_
