#include "core/solids/solid_set.h"

#include <tuple>
#include <utility>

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

std::optional<Convex> FacetOf(const Triangle& t) {
  return MakeFacet({t[0].As<double>(), t[1].As<double>(), t[2].As<double>()});
}

}  // namespace

void SolidSet::Add(const Convex& convex, const Label& label) {
  bounds_ = solids_.empty() ? convex.bounds : Union(bounds_, convex.bounds);
  contents_ |= label.contents;
  solids_.push_back({label, static_cast<uint32_t>(blocks_.size()),
                     static_cast<uint32_t>(convex.planes.size())});
  items_.push_back({convex.bounds, label.contents});
  constexpr Plane kUnused = {.normal = {}, .distance = 1};
  for (size_t first = 0; first < convex.planes.size(); first += kBlockWidth) {
    PlaneBlock& block = blocks_.emplace_back();
    for (size_t lane = 0; lane < kBlockWidth; ++lane) {
      const size_t index = first + lane;
      const Plane& plane =
          index < convex.planes.size() ? convex.planes[index] : kUnused;
      for (int axis = 0; axis < 3; ++axis) {
        block.normal[axis][lane] = plane.normal[axis];
      }
      block.distance[lane] = plane.distance;
      surface_flags_.push_back(plane.surface_flags);
    }
  }
}

void SolidSet::Add(Mesh mesh) {
  for (const IndexedTriangle& triangle : mesh.triangles) {
    const auto [contents, submodel, name] = mesh.parts[triangle.part];
    Add(mesh.CornersOf(triangle),
        {SolidKind::kTriangle, triangle.face, submodel, contents}, name);
  }
}

void SolidSet::Add(const Triangle& triangle, const Label& label,
                   uint32_t name) {
  if (label.contents == 0 || !FacetOf(triangle)) return;
  pending_.push_back(
      {triangle, label.id, {label.contents, label.submodel, name}});
}

void SolidSet::Reserve(size_t more) {
  solids_.reserve(solids_.size() + more);
  items_.reserve(items_.size() + more);
  blocks_.reserve(blocks_.size() + more);
  surface_flags_.reserve(surface_flags_.size() + more * kBlockWidth);
}

void SolidSet::Index(Budget* budget) {
  for (const MeshTriangle& triangle : std::exchange(pending_, {})) {
    Add(*FacetOf(triangle.corners),
        {SolidKind::kTriangle, triangle.face, triangle.part.submodel,
         triangle.part.contents});
    triangles_.push_back(triangle);
  }
  blocks_.shrink_to_fit();
  surface_flags_.shrink_to_fit();
  bvh_ = BuildBvh(items_, budget);
}

Convex SolidSet::convex(size_t solid) const {
  Convex convex = {.planes = {}, .bounds = bounds(solid)};
  for (size_t i = 0; i < solids_[solid].plane_count; ++i) {
    convex.planes.push_back(plane(solid, i));
  }
  return convex;
}

void SolidSet::ForEachNear(const Box3f& box, uint32_t mask,
                           absl::FunctionRef<void(uint32_t)> visit) const {
  OverlapVisitor visitor(box, visit);
  Budget unlimited(nullptr, INT64_MAX);
  std::ignore = Traverse({*this, mask}, visitor, unlimited);
}

}  // namespace hullcast::solids
