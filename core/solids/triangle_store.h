// The triangles of a SolidSet, laid out so that a BVH leaf loads as SIMD
// vectors. Each takes 48 bytes. Their planes are not stored: see
// triangle_planes-inl.h.

#ifndef HULLCAST_CORE_SOLIDS_TRIANGLE_STORE_H_
#define HULLCAST_CORE_SOLIDS_TRIANGLE_STORE_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "core/solids/bvh.h"
#include "core/solids/mesh.h"

namespace hullcast::solids {

// The corners of a leaf's triangles: nine rows, each with one coordinate of one
// corner for every triangle. kNodeWidth floats may be read from any row, and
// those past `count` are finite.
struct LeafCorners {
  const float* row(size_t corner, size_t axis) const {
    return rows + (3 * corner + axis) * count;
  }
  Vec3f corner(size_t corner, size_t i) const {
    return {row(corner, 0)[i], row(corner, 1)[i], row(corner, 2)[i]};
  }
  Triangle operator[](size_t i) const {
    return {corner(0, i), corner(1, i), corner(2, i)};
  }

  const float* rows;
  size_t count;
};

class TriangleStore {
 public:
  static constexpr size_t kFloatsPerTriangle = 9;

  struct Record {
    BvhRef leaf;
    uint32_t face;
    uint32_t place_in_leaf : 4;
    uint32_t part : 28;
  };

  // Triangles are numbered from 0 in the order added. False if it is left
  // out, for having no area or no contents.
  bool Add(const Triangle& triangle, uint32_t face, const MeshPart& part);
  void Reserve(size_t more);
  // Moves the corners into the leaves of `bvh`, in which the triangles are the
  // items from `first_item` on. Nothing may be added afterwards.
  void Arrange(const Bvh& bvh, size_t first_item);

  size_t size() const { return records_.size(); }
  Triangle operator[](size_t i) const {
    return corners(Leaf::Of(records_[i].leaf))[records_[i].place_in_leaf];
  }
  uint32_t face(size_t i) const { return records_[i].face; }
  const MeshPart& part(size_t i) const { return parts_[records_[i].part]; }
  LeafCorners corners(Leaf leaf) const {
    return {coordinates_.data() + kFloatsPerTriangle * leaf.first, leaf.count};
  }
  // The bits that the contents of every triangle have.
  uint32_t common_contents() const { return common_contents_; }

  // All that is stored.
  absl::Span<const float> coordinates() const { return coordinates_; }
  absl::Span<const Record> records() const { return records_; }
  absl::Span<const MeshPart> parts() const { return parts_; }

 private:
  // Until Arrange(), each triangle is a leaf of its own.
  std::vector<float> coordinates_;
  std::vector<Record> records_;
  // One for each run of triangles that share a part.
  std::vector<MeshPart> parts_;
  uint32_t common_contents_ = ~uint32_t{0};
};

}  // namespace hullcast::solids

#endif  // HULLCAST_CORE_SOLIDS_TRIANGLE_STORE_H_
