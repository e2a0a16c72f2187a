// Convex solids and triangles, stored for SIMD and indexed by one BVH.

#ifndef HULLCAST_CORE_SOLIDS_SOLID_SET_H_
#define HULLCAST_CORE_SOLIDS_SOLID_SET_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "core/base/budget.h"
#include "core/geometry/vec3.h"
#include "core/solids/bvh.h"
#include "core/solids/convex.h"
#include "core/solids/mesh.h"
#include "core/solids/triangle_store.h"

namespace hullcast::solids {

enum class SolidKind : uint32_t {
  kNone = 0,
  kBrush = 1,
  // A facet that blocks from its front only, and holds nothing that moves.
  kPatch = 2,
  // A facet that blocks from both sides.
  kTriangle = 3,
  kObstacle = 4,
  // A box of a voxel map's voxels.
  kTile = 5,
};

// Whether solids of this kind are made by MakeFacet.
constexpr bool IsFacet(SolidKind kind) {
  return kind == SolidKind::kPatch || kind == SolidKind::kTriangle;
}

// What a solid is, in its map's or its request's own terms.
struct Label {
  SolidKind kind = SolidKind::kNone;
  // The number of the brush, surface or face, or the id of the obstacle.
  uint32_t id = 0;
  // The number of the submodel that it is part of, or 0.
  uint32_t submodel = 0;
  uint32_t contents = 0;

  friend bool operator==(const Label&, const Label&) = default;
};

inline constexpr int kBlockWidth = 8;

// Eight planes of one solid, filled up with kUnusedPlane.
struct alignas(64) PlaneBlock {
  float normal[3][kBlockWidth];
  float distance[kBlockWidth];
};

struct Solid {
  Label label;
  uint32_t first_block = 0;
  uint32_t plane_count = 0;
};

// Plane `index` of `solid`, from the storage of its SolidSet.
inline Plane PlaneOf(const Solid& solid, size_t index, const PlaneBlock* blocks,
                     const uint32_t* surface_flags) {
  const size_t block = solid.first_block + index / kBlockWidth;
  const size_t lane = index % kBlockWidth;
  const auto& [normal, distance] = blocks[block];
  return {{normal[0][lane], normal[1][lane], normal[2][lane]},
          distance[lane],
          surface_flags[block * kBlockWidth + lane]};
}

inline Label LabelOfTriangle(uint32_t face, MeshPart part) {
  return {SolidKind::kTriangle, face, part.submodel, part.contents};
}

// Add the solids, call Index() once, and from then on only read.
class SolidSet {
 public:
  // Convex solids are numbered from 0 in the order added, and triangles after
  // them. Triangles without area or contents stop nothing, and are left out.
  void Add(const Convex& convex, const Label& label);
  void Add(Mesh mesh);
  void Add(const Triangle& triangle, const Label& label);
  // Makes room for so many more solids of one block each, such as boxes.
  void Reserve(size_t more);
  // Builds the BVH, unless that is done. If a `budget` is given and stops it,
  // the set may not be used. A million triangles take about 10⁹ steps.
  void Index(
      Budget* budget = nullptr, ProgressCallback progress = [](double) {});

  size_t size() const { return solids_.size() + triangles_.size(); }
  bool empty() const { return size() == 0; }
  // All zero if the set is empty.
  const Box3f& bounds() const { return bounds_; }
  // Every bit that any solid has.
  uint32_t contents() const { return contents_; }

  Label label(size_t solid) const {
    if (!is_triangle(solid)) return solids_[solid].label;
    const size_t i = solid - solids_.size();
    return LabelOfTriangle(triangles_.face(i), triangles_.part(i));
  }
  Box3f bounds(size_t solid) const {
    return is_triangle(solid) ? BoundsOf(triangle(solid))
                              : items_[solid].bounds;
  }

  // Whether it was added as a triangle, which triangle() requires.
  bool is_triangle(size_t solid) const { return solid >= solids_.size(); }
  Triangle triangle(size_t solid) const {
    return triangles_[solid - solids_.size()];
  }

  // A triangle's planes are derived on each call. Some may be kUnusedPlane,
  // which convex() leaves out.
  Convex convex(size_t solid) const;
  size_t plane_count(size_t solid) const {
    return is_triangle(solid) ? kTrianglePlanes : solids_[solid].plane_count;
  }
  Plane plane(size_t solid, size_t index) const {
    if (is_triangle(solid)) return PlaneOf(triangle(solid), index);
    return PlaneOf(solids_[solid], index, blocks_.data(),
                   surface_flags_.data());
  }

  // For a triangle or another facet.
  Polygon FacetCorners(size_t solid) const;

  // Calls `visit`, in no order, with the number of each solid that shares a bit
  // with `mask` and whose AABB touches `box`.
  void ForEachNear(const Box3f& box, uint32_t mask,
                   absl::FunctionRef<void(uint32_t)> visit) const;

  // The storage of the solids that are not triangles.
  absl::Span<const Solid> solids() const { return solids_; }
  absl::Span<const PlaneBlock> blocks() const { return blocks_; }
  absl::Span<const uint32_t> surface_flags() const { return surface_flags_; }
  absl::Span<const BvhItem> items() const { return items_; }
  // For each, 1 if it has just the planes that MakeBox() gives its AABB, and is
  // neither an obstacle nor part of a submodel. Otherwise 0.
  absl::Span<const uint8_t> is_world_box() const { return is_world_box_; }

  const TriangleStore& triangles() const { return triangles_; }
  const Bvh& bvh() const { return bvh_; }

 private:
  void AddTriangle(const Triangle& triangle, uint32_t face,
                   const MeshPart& part);
  // Widens bounds() and contents() for the solid that was just added.
  void Cover(const BvhItem& solid);

  std::vector<Solid> solids_;
  std::vector<BvhItem> items_;
  std::vector<uint8_t> is_world_box_;
  std::vector<PlaneBlock> blocks_;
  std::vector<uint32_t> surface_flags_;  // One for each plane of `blocks_`.
  TriangleStore triangles_;
  Box3f bounds_;
  uint32_t contents_ = 0;
  Bvh bvh_;
};

}  // namespace hullcast::solids

#endif  // HULLCAST_CORE_SOLIDS_SOLID_SET_H_
