// Solid voxels as boxes, which a line can be tested against in closed form.

#ifndef HULLCAST_CORE_SCAN_VOXELS_SHAPE_H_
#define HULLCAST_CORE_SCAN_VOXELS_SHAPE_H_

#include <array>
#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "core/geometry/vec3.h"
#include "core/scan/voxels/terrain.h"

namespace hullcast::scan {

// Boxes whose union is exactly the solid voxels of `layers`, which are stacked
// from z = 0, each `thickness` high. Each box is maximal, so they may overlap.
std::vector<Box3i> CoverWithBoxes(absl::Span<const Template> layers,
                                  int thickness);

// Boxes within one tile, as a structure of arrays for SIMD loads.
class BoxList {
 public:
  static constexpr int kGroupSize = 16;

  // Unused SIMD lanes repeat the last box, so that a whole vector can be
  // loaded.
  struct Group {
    std::array<std::array<uint8_t, kGroupSize>, 3> mins;
    std::array<std::array<uint8_t, kGroupSize>, 3> maxs;
  };

  void Append(absl::Span<const Box3i> boxes);

  int size() const { return size_; }
  const Group& GroupOf(int index) const { return groups_[index / kGroupSize]; }

  Box3i operator[](int index) const {
    const Group& group = GroupOf(index);
    const int i = index % kGroupSize;
    return {{group.mins[0][i], group.mins[1][i], group.mins[2][i]},
            {group.maxs[0][i], group.maxs[1][i], group.maxs[2][i]}};
  }

 private:
  std::vector<Group> groups_;
  int size_ = 0;
};

// The combined geometry of a tile's parts. Equal tiles share one.
struct TileShape {
  // Its solid voxels, from the tile's corner, slot by slot.
  BoxList boxes;
  // For each slot, where its boxes end.
  std::array<int, 4> slot_ends{};
  TileParts contents;
  // How many voxels it lifts a unit.
  int rise = 0;
  bool floorless = true;

  Slot SlotOfBox(int index) const {
    int slot = kFloor;
    while (index >= slot_ends[slot]) ++slot;
    return static_cast<Slot>(slot);
  }
};

// A template as the cross-section of a body. All of it lies at z = 0.
struct Footprint {
  BoxList boxes;
  Box3i bounds;
  // Row by row from the north, each from the west.
  std::vector<Vec3i> cells;
};

Footprint MakeFootprint(const Template& rows);

// Each corner of `box` moves by the same corner of `shift`.
inline Box3i Moved(const Box3i& box, const Box3i& shift) {
  return {box.mins + shift.mins, box.maxs + shift.maxs};
}
inline Box3i Moved(const Box3i& box, Vec3i shift) {
  return Moved(box, Box3i{shift, shift});
}

}  // namespace hullcast::scan

#endif  // HULLCAST_CORE_SCAN_VOXELS_SHAPE_H_
