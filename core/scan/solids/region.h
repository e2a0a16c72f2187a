// The part of a target's box that no shadow has covered yet, as convex polygons
// on the faces that the eye is in front of. Points are relative to the eye.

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
  void Reset(absl::Span<const Face> faces);

  size_t size() const { return pieces_.size(); }
  bool empty() const { return pieces_.empty(); }
  // Valid until the region changes.
  absl::Span<const Vec3d> piece(size_t i) const {
    return {&corners_[pieces_[i].first], pieces_[i].size};
  }

  // Takes `shadow` away from every piece. Returns the steps of work done.
  int64_t Subtract(Shadow& shadow);

  // These two make a depth-first search, each step of which takes bounded time
  // however many pieces there are. The first picks a large piece among the
  // newest, of which there must be one. The second takes `shadow` away from the
  // newest pieces. It may leave some of a round shadow, but it always takes
  // some away from the piece that was picked, if it holds that piece's middle.
  absl::Span<const Vec3d> Pick();
  int64_t SubtractFromNewest(Shadow& shadow);

 private:
  struct Piece {
    uint32_t first = 0;
    uint32_t size = 0;
    // Pick() takes the greatest. It is negative until that needs it.
    double priority = -1;
  };

  size_t FirstOfNewest() const;
  int64_t SubtractFromLast(size_t first, size_t max_sides, Shadow& shadow);
  bool Split(Piece piece, size_t max_sides, Shadow& shadow);
  bool Cut(const HalfSpace& side, Piece& inside);
  void MakeRoom(size_t more);
  void CollectGarbage();

  std::vector<Piece> pieces_;
  // Each piece is a run of the first `used_`. Splitting one appends new runs.
  std::vector<Vec3d> corners_;
  uint32_t used_ = 0;
  // The value of `used_` at which to drop the runs that no piece has.
  uint32_t collect_at_ = 0;
  int64_t steps_ = 0;
};

}  // namespace hullcast::scan

#endif  // HULLCAST_CORE_SCAN_SOLIDS_REGION_H_
