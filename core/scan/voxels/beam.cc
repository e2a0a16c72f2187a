#include "core/scan/voxels/beam.h"

#include <algorithm>
#include <cstddef>

#include "absl/types/span.h"

namespace hullcast::scan {
namespace {

// The frustum from a view's origin to the AABB of its probes.
class Beam {
 public:
  Beam(const VoxelView& view, absl::Span<const Probe> probes)
      : origin_(view.origin) {
    Box3i ends{probes.front().offset(), probes.front().offset()};
    for (const Probe probe : probes) {
      ends = Union(ends, {probe.offset(), probe.offset()});
    }
    ends_ = Moved(ends, view.anchor() - origin_);
  }

  // The AABB of all the lines.
  Box3i bounds() const { return Moved(Union(ends_, Box3i()), origin_); }

  // False only if no line meets `box`. A stepped line's voxels come within half
  // a voxel of the straight line; the other half of the margin is for rounding.
  bool MayMeet(const Box3i& box) const {
    constexpr float kMargin = 1.5;
    // The fractions of the way to the probes at which frustum and box overlap.
    float first = 0;
    float last = 1;
    const auto require = [&](float rate, float at_most) {
      if (rate > 0) last = std::min(last, at_most / rate);
      if (rate < 0) first = std::max(first, at_most / rate);
      if (rate == 0 && at_most < 0) last = -1;
    };
    for (int axis = 0; axis < 3; ++axis) {
      require(ends_.mins[axis], box.maxs[axis] - origin_[axis] + kMargin);
      require(-ends_.maxs[axis], origin_[axis] - box.mins[axis] + kMargin);
    }
    return first <= last;
  }

 private:
  Vec3i origin_;
  // Relative to the origin.
  Box3i ends_;
};

// Bisects the range of tiles, and culls the halves outside the frustum.
void Collect(const VoxelView& view, const Beam& beam, const Box3i& tiles,
             Solids& solids) {
  constexpr Vec3i kOne{1, 1, 1};
  if (!beam.MayMeet(
          {CornerOf(tiles.mins), CornerOf(tiles.maxs + kOne) - kOne})) {
    return;
  }
  const Vec3i span = tiles.maxs - tiles.mins;
  int axis = span.y > span.x ? 1 : 0;
  if (span.z > span[axis]) axis = 2;
  if (span[axis] == 0) {
    const auto collect = [&](const Box3i& box, const Body* body) {
      if (!beam.MayMeet(box)) return;
      (body == view.pairing.target ? solids.target : solids.others)
          .push_back(box);
    };
    view.scene->ForEachBoxIn(tiles.mins, view.pairing, collect);
    return;
  }
  Box3i lower = tiles;
  Box3i upper = tiles;
  lower.maxs[axis] = tiles.mins[axis] + span[axis] / 2;
  upper.mins[axis] = lower.maxs[axis] + 1;
  Collect(view, beam, lower, solids);
  Collect(view, beam, upper, solids);
}

Box3i TilesAround(const Box3i& voxels, const Grid& grid) {
  return {TileOf(Max(voxels.mins, {})),
          TileOf(Min(voxels.maxs, CornerOf(grid.size) - Vec3i{1, 1, 1}))};
}

}  // namespace

absl::StatusOr<Tally> CastAll(const VoxelView& view, std::vector<Probe>& probes,
                              Budget& budget) {
  thread_local Solids solids;
  solids.target.clear();
  solids.others.clear();
  const Beam beam(view, probes);
  Collect(view, beam, TilesAround(beam.bounds(), view.scene->grid()), solids);

  constexpr size_t kStepsPerProbe = 10;
  const size_t count = probes.size();
  if (!budget.Spend(count * (kStepsPerProbe + solids.target.size() +
                             solids.others.size()))) {
    return budget.status();
  }
  probes.resize(count + kProbePadding);
  const Tally tally = KeepClear(view, solids, probes.data(), count);
  probes.resize(tally.clear);
  return tally;
}

}  // namespace hullcast::scan
