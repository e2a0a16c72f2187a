#include "core/solids/solid_set.h"

namespace hullcast::solids {

void SolidSet::Add(const Convex& convex, const Label& label) {
  bounds_ = empty() ? convex.bounds : Union(bounds_, convex.bounds);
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

void SolidSet::Reserve(size_t more) {
  solids_.reserve(solids_.size() + more);
  items_.reserve(items_.size() + more);
  blocks_.reserve(blocks_.size() + more);
  surface_flags_.reserve(surface_flags_.size() + more * kBlockWidth);
}

void SolidSet::Index(Budget* budget) {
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

void SolidSet::ForEachUnder(BvhRef link, const Box3f& box, uint32_t mask,
                            absl::FunctionRef<void(uint32_t)> visit) const {
  if (link < 0) return visit(~link);
  const Node& node = bvh_.nodes[link];
  for (int lane = 0; lane < kNodeWidth; ++lane) {
    const Box3f child = {
        {node.mins[0][lane], node.mins[1][lane], node.mins[2][lane]},
        {node.maxs[0][lane], node.maxs[1][lane], node.maxs[2][lane]}};
    if ((node.contents[lane] & mask) != 0 && Overlap(child, box)) {
      ForEachUnder(node.children[lane], box, mask, visit);
    }
  }
}

}  // namespace hullcast::solids
