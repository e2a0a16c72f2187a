// The BVH leaves in which one view's lines have struck triangles. The next
// occluder is most often in one of them, and testing a leaf takes a small part
// of the time that casting a line does.
//
// This only proposes occluders, so its tests need not be watertight. But they
// round alike on every instruction set.

#ifndef HULLCAST_CORE_SCAN_SOLIDS_STRUCK_LEAVES_H_
#define HULLCAST_CORE_SCAN_SOLIDS_STRUCK_LEAVES_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "absl/types/span.h"
#include "core/geometry/vec3.h"
#include "core/scan/solids/quad_shadows.h"
#include "core/solids/scene.h"
#include "core/solids/triangle_store.h"

namespace hullcast::scan {

struct StruckLeaf {
  solids::LeafCorners corners;
  // A bit for each triangle that the scene includes, and for each of those that
  // has not been chosen yet.
  uint32_t included;
  uint32_t untried;
};

struct StruckLeaves {
  // It keeps this many of the newest.
  static constexpr size_t kCapacity = 4;
  static constexpr uint32_t kNoChoice = kCapacity * solids::kNodeWidth;

  size_t size() const { return std::min(added, kCapacity); }

  // Adds the leaf of the triangle at `index` in the set, and chooses that
  // triangle.
  void Add(const solids::Subset& subset, uint32_t index);

  std::array<StruckLeaf, kCapacity> ring{};
  size_t added = 0;
  // A triangle, as its leaf's index times kNodeWidth plus its place there.
  uint32_t choice = kNoChoice;
};

// The line from `eye` to `eye` + `offset`.
struct LeafProbe {
  StruckLeaves* leaves;
  Vec3f eye;
  Vec3f offset;
};

// Makes each one's choice an untried triangle on its line, or kNoChoice. It
// takes up to QuadShadows::kCapacity of them.
void ChooseTriangles(absl::Span<const LeafProbe> probes);

// Marks each one's choice as tried, and puts it in the same place of `quads`
// with the triangle in its leaf that shares its longest edge.
void TakeQuads(absl::Span<StruckLeaves* const> choosers, Quad* quads);

}  // namespace hullcast::scan

#endif  // HULLCAST_CORE_SCAN_SOLIDS_STRUCK_LEAVES_H_
