// What the searches for contacts and for distance have in common.

#ifndef HULLCAST_CORE_BEZIER_WORKSPACE_H_
#define HULLCAST_CORE_BEZIER_WORKSPACE_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <vector>

#include "core/bezier/broad_phase.h"
#include "core/bezier/check.h"
#include "core/bezier/decomposition.h"
#include "core/bezier/obstacles.h"

namespace hullcast::bezier {

// A set of segment numbers that empties in constant time.
class SegmentSet {
 public:
  void Clear() {
    if (++stamp_ != 0) return;
    std::ranges::fill(stamps_, 0);
    stamp_ = 1;
  }
  bool Contains(uint32_t segment) const {
    return segment < stamps_.size() && stamps_[segment] == stamp_;
  }
  void Insert(uint32_t segment) {
    if (segment >= stamps_.size()) stamps_.resize(segment + 1);
    stamps_[segment] = stamp_;
  }

 private:
  std::vector<uint32_t> stamps_;
  uint32_t stamp_ = 1;
};

// A curve of a trajectory, or the line across the gap after one.
struct Leg {
  Curve points;
  uint32_t curve;
  bool in_gap;

  Contact At(double t, uint32_t segment, bool proven) const {
    return {curve, in_gap, t, segment, PointAt(points, t), proven};
  }
};

// A segment that the broad phase found near a footprint.
struct NearbySegment {
  // Relative to the start of the leg.
  SegmentFrame frame;
  // The mover's clearance plus the segment's radius.
  double clearance;
  // Bounds the rounding error of distances from it.
  double error;
  uint32_t number;
};

// A footprint's contact, and its place in the motion: `t` alone does not order
// the contacts of a turn on the spot.
struct SweptContact {
  std::tuple<uint64_t, double, uint32_t> Order() const {
    return {move, progress, contact.segment};
  }

  Contact contact;
  uint64_t move;
  double progress;
};

struct Workspace {
  Candidates candidates;
  // The segments that the current curve need not be tested against again.
  SegmentSet decided;
  std::vector<Contact> contacts;
  // For a footprint. `timed` has the segments whose first contact is known.
  SegmentSet timed;
  std::vector<NearbySegment> nearby;
  std::vector<SweptContact> swept_contacts;
  uint64_t segments_tested = 0;
  WorkLog* log = nullptr;
};

// The map's or the request's obstacles, and where their segment numbers start.
struct ObstacleSet {
  const Obstacles& obstacles;
  uint32_t first_segment;
};

// Each of these calls `visit` until it returns false, and says if it never did.

template <typename Visit>
bool ForEachObstacleSet(const Scene& scene, Visit visit) {
  uint32_t first_segment = 0;
  for (const Obstacles* obstacles :
       {scene.map, scene.extra, scene.polygons, scene.discs}) {
    if (obstacles == nullptr) continue;
    if (!visit(ObstacleSet{*obstacles, first_segment})) return false;
    first_segment += obstacles->segments().size();
  }
  return true;
}

// Requires the number of a segment of `scene`.
inline ObstacleSet SetOf(const Scene& scene, uint32_t segment) {
  const Obstacles* holder = nullptr;
  uint32_t first_segment = 0;
  ForEachObstacleSet(scene, [&](const ObstacleSet& set) {
    holder = &set.obstacles;
    first_segment = set.first_segment;
    return segment - first_segment >= holder->segments().size();
  });
  return {*holder, first_segment};
}

// `visit` takes the Leg, and its LocalCurve of whichever size suits.
template <typename Visit>
bool ForEachLeg(Trajectory trajectory, Visit visit) {
  const auto visit_leg = [&](const Leg& leg) {
    switch (leg.points.size()) {
      case 2:
        return visit(leg, LocalCurve<2>(leg.points));
      case 4:
        return visit(leg, LocalCurve<4>(leg.points));
      default:
        return visit(leg, LocalCurve<kAnySize>(leg.points));
    }
  };
  for (uint32_t i = 0; i < trajectory.size(); ++i) {
    if (!visit_leg({trajectory[i], i, false})) return false;
    if (i + 1 == trajectory.size()) break;
    const std::array gap = {trajectory[i].back(), trajectory[i + 1].front()};
    if (gap[0] != gap[1] && !visit_leg({gap, i, true})) return false;
  }
  return true;
}

}  // namespace hullcast::bezier

#endif  // HULLCAST_CORE_BEZIER_WORKSPACE_H_
