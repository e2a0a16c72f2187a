#include "core/solids/solid_set.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "core/solids/huge_pages.h"
#include "core/solids/traversal.h"

namespace hullcast::solids {
namespace {

class OverlapVisitor final : public Visitor {
 public:
  OverlapVisitor(const Box3f& box, absl::FunctionRef<void(uint32_t)> visit)
      : box_(box), visit_(visit) {}

  void Rank(const ChildBounds& children, ChildKeys& keys) override {
    const auto [mins, maxs] = box_;
    for (int i = 0; i < kNodeWidth; ++i) {
      // Without branches, so that the compiler vectorises the loop.
      const int overlaps = int{children.mins[0][i] <= maxs.x} &
                           int{children.mins[1][i] <= maxs.y} &
                           int{children.mins[2][i] <= maxs.z} &
                           int{children.maxs[0][i] >= mins.x} &
                           int{children.maxs[1][i] >= mins.y} &
                           int{children.maxs[2][i] >= mins.z};
      keys[i] = overlaps != 0 ? 0 : kCulled;
    }
  }

  bool Visit(uint32_t solid) override {
    visit_(solid);
    return true;
  }

 private:
  Box3f box_;
  absl::FunctionRef<void(uint32_t)> visit_;
};

bool IsWorldBox(const Convex& convex, const Label& label) {
  if (label.submodel != 0 || label.kind == SolidKind::kObstacle ||
      IsFacet(label.kind)) {
    return false;
  }
  return std::ranges::equal(convex.planes, MakeBox(convex.bounds).planes,
                            [](const Plane& a, const Plane& b) {
                              return a.normal == b.normal &&
                                     a.distance == b.distance;
                            });
}

}  // namespace

void SolidSet::Add(const Convex& convex, const Label& label) {
  solids_.push_back({label, static_cast<uint32_t>(blocks_.size()),
                     static_cast<uint32_t>(convex.planes.size())});
  items_.push_back({convex.bounds, label.contents});
  is_world_box_.push_back(IsWorldBox(convex, label) ? 1 : 0);
  Cover(items_.back());
  for (size_t first = 0; first < convex.planes.size(); first += kBlockWidth) {
    PlaneBlock& block = blocks_.emplace_back();
    for (size_t lane = 0; lane < kBlockWidth; ++lane) {
      const size_t index = first + lane;
      const Plane& plane =
          index < convex.planes.size() ? convex.planes[index] : kUnusedPlane;
      for (int axis = 0; axis < 3; ++axis) {
        block.normal[axis][lane] = plane.normal[axis];
      }
      block.distance[lane] = plane.distance;
      surface_flags_.push_back(plane.surface_flags);
    }
  }
}

void SolidSet::Add(Mesh mesh) {
  // Moving it here frees it on return, and not when the caller's statement
  // ends.
  const Mesh taken = std::move(mesh);
  triangles_.Reserve(taken.triangles.size());
  for (const IndexedTriangle& triangle : taken.triangles) {
    AddTriangle(taken.CornersOf(triangle), triangle.face,
                taken.parts[triangle.part]);
  }
}

void SolidSet::Add(const Triangle& triangle, const Label& label) {
  AddTriangle(triangle, label.id, {label.contents, label.submodel});
}

void SolidSet::AddTriangle(const Triangle& triangle, uint32_t face,
                           const MeshPart& part) {
  if (triangles_.Add(triangle, face, part)) {
    Cover({BoundsOf(triangle), part.contents});
  }
}

void SolidSet::Cover(const BvhItem& solid) {
  bounds_ = size() == 1 ? solid.bounds : Union(bounds_, solid.bounds);
  contents_ |= solid.contents;
}

void SolidSet::Reserve(size_t more) {
  solids_.reserve(solids_.size() + more);
  items_.reserve(items_.size() + more);
  is_world_box_.reserve(is_world_box_.size() + more);
  blocks_.reserve(blocks_.size() + more);
  surface_flags_.reserve(surface_flags_.size() + more * kBlockWidth);
}

void SolidSet::Index(Budget* budget, ProgressCallback progress) {
  if (empty() || !bvh_.nodes.empty()) return;
  blocks_.shrink_to_fit();
  surface_flags_.shrink_to_fit();
  // Only the build needs the triangles' AABBs.
  if (triangles_.size() > 0) MoveToHugePages(items_, triangles_.size());
  for (size_t i = 0; i < triangles_.size(); ++i) {
    items_.push_back({BoundsOf(triangles_[i]), triangles_.part(i).contents});
  }
  bvh_ = BuildBvh(items_, solids_.size(), budget, progress);
  items_.resize(solids_.size());
  items_.shrink_to_fit();
  if (!bvh_.nodes.empty()) triangles_.Arrange(bvh_, solids_.size());
}

Convex SolidSet::convex(size_t solid) const {
  Convex convex = {.planes = {}, .bounds = bounds(solid)};
  for (size_t i = 0; i < plane_count(solid); ++i) {
    const Plane side = plane(solid, i);
    if (side.normal != kUnusedPlane.normal) convex.planes.push_back(side);
  }
  return convex;
}

Polygon SolidSet::FacetCorners(size_t solid) const {
  if (!is_triangle(solid)) return solids::FacetCorners(convex(solid));
  const auto [a, b, c] = triangle(solid);
  return {a.As<double>(), b.As<double>(), c.As<double>()};
}

void SolidSet::ForEachNear(const Box3f& box, uint32_t mask,
                           absl::FunctionRef<void(uint32_t)> visit) const {
  OverlapVisitor visitor(box, visit);
  Budget unlimited(nullptr, INT64_MAX);
  std::ignore = Traverse({*this, mask}, visitor, unlimited);
}

}  // namespace hullcast::solids
