#include "core/solids/triangle_store.h"

#include <utility>

#include "core/solids/huge_pages.h"

namespace hullcast::solids {

bool TriangleStore::Add(const Triangle& triangle, uint32_t face,
                        const MeshPart& part) {
  const Vec3d first = triangle[0].As<double>();
  const Vec3d front =
      Cross(triangle[1].As<double>() - first, triangle[2].As<double>() - first);
  if (part.contents == 0 || Dot(front, front) == 0) return false;
  if (parts_.empty() || parts_.back() != part) parts_.push_back(part);
  common_contents_ &= part.contents;
  records_.push_back({Leaf{static_cast<uint32_t>(size())}.ref(), face, 0,
                      static_cast<uint32_t>(parts_.size() - 1)});
  for (const auto& [x, y, z] : triangle) {
    coordinates_.insert(coordinates_.end(), {x, y, z});
  }
  return true;
}

void TriangleStore::Reserve(size_t more) {
  // Reserving for each of many meshes would copy the triangles each time.
  if (more < size()) return;
  coordinates_.reserve(kFloatsPerTriangle * (size() + more));
  records_.reserve(size() + more);
}

void TriangleStore::Arrange(const Bvh& bvh, size_t first_item) {
  if (records_.empty()) return;
  std::vector<float> arranged;
  ReserveOnHugePages(arranged, coordinates_.size() + kNodeWidth);
  arranged.resize(coordinates_.size() + kNodeWidth);
  for (const Node& node : bvh.nodes) {
    for (const BvhRef ref : node.children) {
      if (!Leaf::Is(ref)) continue;
      const auto [first, count] = Leaf::Of(ref);
      for (uint32_t place = 0; place < count; ++place) {
        const size_t i = bvh.leaf_items[first + place] - first_item;
        for (size_t row = 0; row < kFloatsPerTriangle; ++row) {
          arranged[kFloatsPerTriangle * first + row * count + place] =
              coordinates_[kFloatsPerTriangle * i + row];
        }
        records_[i].leaf = ref;
        records_[i].place_in_leaf = place;
      }
    }
  }
  coordinates_ = std::move(arranged);
  MoveToHugePages(records_);
}

}  // namespace hullcast::solids
