// The shadows of triangles and quads, as shadow.h defines them, with one in
// each SIMD lane. They may belong to different views.

#ifndef HULLCAST_CORE_SCAN_SOLIDS_QUAD_SHADOWS_H_
#define HULLCAST_CORE_SCAN_SOLIDS_QUAD_SHADOWS_H_

#include <cstddef>
#include <cstdint>

#include "core/geometry/vec3.h"
#include "core/scan/solids/frame.h"
#include "core/solids/mesh.h"

namespace hullcast::scan {

// A triangle, and the far corner of another that shares its edge from corner 0
// to corner 1. If there is no other, that is any of its own corners.
struct Quad {
  solids::Triangle triangle;
  Vec3f far_corner;
};

// Add() some quads, Cast(), and then read the shadows by their places. Each is
// that of both triangles if together they look convex, and otherwise that of
// the first.
class QuadShadows {
 public:
  // With a power of two, all columns would compete for the same cache sets.
  static constexpr size_t kCapacity = 72;
  // One for each edge, one for the triangle's plane, and one for each corner.
  static constexpr size_t kSides = 9;

  // One array for each number.
  struct alignas(64) Columns {
    float corners[4][3][kCapacity];
    double eye[3][kCapacity];
    double mins[3][kCapacity];
    double maxs[3][kCapacity];
    double growth[kCapacity];
    double point[3][kCapacity];

    // The spare side stays zero.
    double normals[kSides + 1][3][kCapacity];
    double offsets[kSides + 1][kCapacity];
    // A bit for each side that cuts the box, and the three below.
    uint64_t flags[kCapacity];
  };
  static constexpr uint64_t kIsEdgeOn = 1U << kSides;
  static constexpr uint64_t kMissesPoint = 2U << kSides;
  static constexpr uint64_t kMissesBox = 4U << kSides;

  size_t size() const { return size_; }
  void Clear() { size_ = 0; }

  // `point` is for HoldsPoint(), and is relative to the eye.
  void Add(const Frame& frame, const Quad& quad, Vec3d point) {
    const size_t i = size_++;
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; ++axis) {
      columns_.corners[0][axis][i] = quad.triangle[0][axis];
      columns_.corners[1][axis][i] = quad.far_corner[axis];
      columns_.corners[2][axis][i] = quad.triangle[1][axis];
      columns_.corners[3][axis][i] = quad.triangle[2][axis];
      columns_.eye[axis][i] = frame.eye()[axis];
      columns_.mins[axis][i] = frame.box().mins[axis];
      columns_.maxs[axis][i] = frame.box().maxs[axis];
      columns_.point[axis][i] = point[axis];
    }
    columns_.growth[i] = frame.growth();
  }

  void Cast();

  // The eye is so near the triangle's plane that there is no shadow here.
  // Shadow::CastBy() has one.
  bool IsEdgeOn(size_t i) const { return (columns_.flags[i] & kIsEdgeOn) != 0; }
  // Whether there is a shadow, and it holds the point that came with the quad.
  bool HoldsPoint(size_t i) const {
    return (columns_.flags[i] & (kIsEdgeOn | kMissesPoint)) == 0;
  }
  // Whether there is a shadow, and it holds all of the box.
  bool CoversBox(size_t i) const { return columns_.flags[i] == 0; }
  // Whether there is a shadow, and all of the box is outside one of its sides.
  bool MissesBox(size_t i) const {
    return (columns_.flags[i] & (kIsEdgeOn | kMissesBox)) == kMissesBox;
  }

  // A bit for each side that cuts the box. The others mean nothing.
  uint32_t cutting_sides(size_t i) const {
    return columns_.flags[i] & (kIsEdgeOn - 1);
  }
  // Of a side, as in HalfSpace. Side number kSides holds all of space.
  double normal(size_t i, int side, int axis) const {
    return columns_.normals[side][axis][i];
  }
  double offset(size_t i, int side) const { return columns_.offsets[side][i]; }

 private:
  Columns columns_{};
  size_t size_ = 0;
};

}  // namespace hullcast::scan

#endif  // HULLCAST_CORE_SCAN_SOLIDS_QUAD_SHADOWS_H_
