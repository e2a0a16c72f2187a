// The game's 3D Bresenham line, in closed form.
//
// Bresenham's algorithm moves the longest axis once a step, and each other axis
// whenever its error term overflows. So the step in which a line crosses any
// plane between voxels is one division, and whether it meets an AABB is a slab
// test on those steps. This finds exactly the voxels that the game steps
// through, without visiting them, and it tests many boxes or lines per SIMD
// instruction.

#ifndef HULLCAST_CORE_SCAN_VOXELS_BRESENHAM_H_
#define HULLCAST_CORE_SCAN_VOXELS_BRESENHAM_H_

#include <cstddef>
#include <vector>

#include "core/geometry/vec3.h"
#include "core/scan/probes.h"
#include "core/scan/voxels/scene.h"

namespace hullcast::scan {

// What all the lines of one scan share.
struct VoxelView {
  const VoxelScene* scene = nullptr;
  Pairing pairing;
  Vec3i origin;

  // The voxel that probes are offsets from.
  Vec3i anchor() const { return CornerOf(pairing.target->unit.tile); }
  Vec3i VoxelOf(Probe probe) const { return anchor() + probe.offset(); }
};

struct Impact {
  BlockerKind what = BlockerKind::kNone;
  // For terrain and units: where, and a box around the voxel that is all solid.
  Vec3i tile{};
  Box3i solid{};
  // For terrain.
  Slot slot = kFloor;
  // For a unit.
  const Body* body = nullptr;
};

// The first thing on the line from the view's origin to `probe`, both included.
// Where terrain and a unit share a voxel, the terrain is hit.
Impact WalkLine(const VoxelView& view, Probe probe);

// How many probes past the last the functions below may read and overwrite.
inline constexpr size_t kProbePadding = 16;

// Removes probes whose line meets `solid` before it can have met the target.
// The rest keep their order. Returns how many those are.
size_t DropBlocked(const VoxelView& view, const Box3i& solid, Probe* probes,
                   size_t count);

// Boxes of voxels that hold all that some lines can meet.
struct Solids {
  std::vector<Box3i> target;
  std::vector<Box3i> others;
};

struct Tally {
  size_t clear = 0;
  // Not clear, though they aim at a voxel that is the target's alone.
  size_t covered = 0;
};

// Keeps the probes whose line meets the target before all else, in order.
Tally KeepClear(const VoxelView& view, const Solids& solids, Probe* probes,
                size_t count);

}  // namespace hullcast::scan

#endif  // HULLCAST_CORE_SCAN_VOXELS_BRESENHAM_H_
