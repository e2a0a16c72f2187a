// The part of a target's box that no shadow has covered yet, as convex polygons
// in planes that are perpendicular to an axis. Points are relative to the eye.

#ifndef HULLCAST_CORE_SCAN_SOLIDS_REGION_H_
#define HULLCAST_CORE_SCAN_SOLIDS_REGION_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"
#include "core/geometry/vec3.h"
#include "core/scan/solids/piece.h"
#include "core/scan/solids/shadow.h"
#include "core/scan/solids/subtraction.h"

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
  using Polygon = absl::InlinedVector<Vec3d, Piece::kMaxCorners>;

  void Reset(absl::Span<const Face> faces);
  // Becomes one piece: the silhouette of `box`, in the plane of a front face.
  // Every line to the box crosses that piece first, so what hides the piece
  // hides the box. The origin must be outside the box.
  void ResetToSilhouette(const Box3d& box);

  size_t size() const { return pieces_.size(); }
  bool empty() const { return size() == 0; }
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
  // In place of the second, for SubtractQuads() to do. The region must have
  // begun as a silhouette.
  QuadSubtraction PlanSubtraction(size_t shadow) {
    return {&pieces_, FirstOfNewest(), shadow};
  }

 private:
  // A search works on this many of the newest pieces.
  static constexpr size_t kNewestPieces = 24;

  size_t FirstOfNewest() const {
    return size() - std::min(size(), kNewestPieces);
  }

  PieceList pieces_;
  size_t picked_ = 0;
};

}  // namespace hullcast::scan

#endif  // HULLCAST_CORE_SCAN_SOLIDS_REGION_H_
