#include "core/scan/voxels/shape.h"

#include <algorithm>
#include <bit>

namespace hullcast::scan {
namespace {

uint16_t RowBits(const Box3i& box) {
  return (0xFFFF >> box.mins.x) & ~(0x7FFF >> box.maxs.x);
}

// Whether `box`, whose z counts layers, is within `layers` and wholly solid.
bool IsSolid(absl::Span<const Template> layers, const Box3i& box) {
  const Grid extent{{kTileWidth, kTileWidth, static_cast<int>(layers.size())}};
  if (!extent.Contains(box.mins) || !extent.Contains(box.maxs)) return false;
  const uint16_t bits = RowBits(box);
  for (int z = box.mins.z; z <= box.maxs.z; ++z) {
    for (int y = box.mins.y; y <= box.maxs.y; ++y) {
      if ((layers[z][y] & bits) != bits) return false;
    }
  }
  return true;
}

// Grows the six sides round-robin, since a compact box hides more than a thin
// one.
Box3i GrowFrom(absl::Span<const Template> layers, Vec3i seed) {
  Box3i box{seed, seed};
  for (bool grew = true; grew;) {
    grew = false;
    for (int side = 0; side < 6; ++side) {
      Box3i larger = box;
      if (side < 3) {
        ++larger.maxs[side];
      } else {
        --larger.mins[side - 3];
      }
      if (IsSolid(layers, larger)) {
        box = larger;
        grew = true;
      }
    }
  }
  return box;
}

}  // namespace

std::vector<Box3i> CoverWithBoxes(absl::Span<const Template> layers,
                                  int thickness) {
  std::vector<Box3i> boxes;
  std::vector<Template> uncovered(layers.begin(), layers.end());
  const auto cover = [&](Box3i box) {
    for (int z = box.mins.z; z <= box.maxs.z; ++z) {
      for (int y = box.mins.y; y <= box.maxs.y; ++y) {
        uncovered[z][y] &= ~RowBits(box);
      }
    }
    box.mins.z *= thickness;
    box.maxs.z = (box.maxs.z + 1) * thickness - 1;
    boxes.push_back(box);
  };
  for (int z = 0; z < std::ssize(layers); ++z) {
    for (int y = 0; y < kTileWidth; ++y) {
      while (uncovered[z][y] != 0) {
        cover(GrowFrom(layers, {std::countl_zero(uncovered[z][y]), y, z}));
      }
    }
  }
  return boxes;
}

void BoxList::Append(absl::Span<const Box3i> boxes) {
  for (const Box3i& box : boxes) {
    const int place = size_++ % kGroupSize;
    Group& group = place == 0 ? groups_.emplace_back() : groups_.back();
    for (int axis = 0; axis < 3; ++axis) {
      std::fill(group.mins[axis].begin() + place, group.mins[axis].end(),
                box.mins[axis]);
      std::fill(group.maxs[axis].begin() + place, group.maxs[axis].end(),
                box.maxs[axis]);
    }
  }
}

Footprint MakeFootprint(const Template& rows) {
  Footprint footprint;
  footprint.boxes.Append(CoverWithBoxes({rows}, 1));
  for (int y = 0; y < kTileWidth; ++y) {
    for (int x = 0; x < kTileWidth; ++x) {
      if ((rows[y] & BitAt(x)) == 0) continue;
      const Box3i cell{{x, y, 0}, {x, y, 0}};
      footprint.bounds =
          footprint.cells.empty() ? cell : Union(footprint.bounds, cell);
      footprint.cells.push_back(cell.mins);
    }
  }
  return footprint;
}

}  // namespace hullcast::scan
