#include "core/trace/trace.h"

#include <algorithm>
#include <cmath>

#include "core/base/status.h"
#include "core/geometry/tolerances.h"
#include "core/solids/limits.h"
#include "core/trace/describe.h"
#include "core/trace/sweep.h"

namespace hullcast::trace {
namespace {

constexpr int64_t kStepsPerPlane = 5;

// A plane of a solid, numbered as in ArcPacket.
struct Side {
  uint32_t solid = solids::kNoSolid;
  uint32_t plane = 0;
};

// The lowest solid that the box may touch between the free point `from` and
// `to`, about a `step` away: no one plane of it has the box outside at both.
Side SideInTheWay(const Scene& scene, const Arc& arc, Vec3d from, Vec3f to,
                  float step, int64_t& planes_seen) {
  const Box3f& box = scene.mover().box;
  // Covers the step, and the rounding of these bounds.
  const float slack = 2 * step + MaxNorm(box) * kFloatRounding;
  const Box3f swept = {to + box.mins - Vec3f{slack, slack, slack},
                       to + box.maxs + Vec3f{slack, slack, slack}};
  Side lowest;
  for (const solids::Subset& subset : {scene.fixed(), scene.added()}) {
    subset.set.ForEachNear(swept, subset.mask, [&](uint32_t index) {
      const size_t plane_count = subset.set.plane_count(index);
      planes_seen += static_cast<int64_t>(plane_count);
      if (IsLeftOut(subset.set.label(index), scene.mover(), subset, arc)) {
        return;
      }
      Side crossed;
      for (uint32_t i = 0; i < plane_count; ++i) {
        const solids::Plane plane = subset.set.plane(index, i);
        if (solids::GapTo(plane, box, from) <= 0) continue;
        if (solids::GapTo(plane, box, to.As<double>()) > 0) return;
        crossed = {subset.first_number + index, i};
      }
      if (crossed.solid < lowest.solid) lowest = crossed;
    });
  }
  return lowest;
}

// An arc that runs along a slanted surface, closer to it than floats can tell,
// may end at a point that rounds into the surface or through it. This moves
// that end to a free point beside it or, failing that, stops the arc where it
// started. False if `budget` stopped it.
bool KeepEndFree(const Scene& scene, const Mover& mover, ArcPacket& packet,
                 size_t i, Result& result, Budget& budget) {
  const Arc& arc = packet.arcs[i];
  const Vec3d exact =
      PositionAt(arc, mover.acceleration,
                 result.has_strike() ? packet.time[i] : arc.duration);
  const auto step = static_cast<float>(packet.margin[i]);
  budget.StartQuery();
  Side first;
  for (const float x : {0.0F, step, -step}) {
    for (const float y : {0.0F, step, -step}) {
      for (const float z : {0.0F, step, -step}) {
        const Vec3f beside = result.position + Vec3f{x, y, z};
        int64_t planes_seen = 0;
        const Side side =
            SideInTheWay(scene, arc, exact, beside, step, planes_seen);
        if (!budget.Spend(kStepsPerPlane * planes_seen)) return false;
        if (side.solid == solids::kNoSolid) {
          result.position = beside;
          return true;
        }
        if (first.solid == solids::kNoSolid) first = side;
      }
    }
  }
  packet.struck[i] = first.solid;
  packet.plane[i] = first.plane;
  packet.time[i] = 0;
  Describe(scene, mover, packet, i, {&result, 1});
  return true;
}

}  // namespace

absl::Status Validate(const Arc& arc) {
  HULLCAST_RETURN_IF_ERROR(solids::CheckVector(arc.start, "start"));
  HULLCAST_RETURN_IF_ERROR(solids::CheckVector(arc.velocity, "velocity"));
  return solids::CheckNonNegative(arc.duration, "duration");
}

absl::Status Trace(const Scene& scene, const Mover& mover,
                   absl::Span<const Arc> arcs, absl::Span<Result> results,
                   Budget& budget) {
  ArcPacket packet;
  const size_t step = mover.capsule ? kPacketSize : kPacketCapacity;
  for (size_t first = 0; first < arcs.size(); first += step) {
    const absl::Span<const Arc> group = arcs.subspan(first, step);
    InitPacket(mover, group, packet);
    if (!Sweep(mover, scene, packet, budget)) return budget.status();
    Describe(scene, mover, packet, 0, results.subspan(first, group.size()));
    for (size_t i = 0; i < group.size(); ++i) {
      Result& result = results[first + i];
      if (mover.capsule) result.position = packet.capsule_ends[i].position;
      if (packet.is_tight[i] != 0 && packet.starts_in[i] == solids::kNoSolid &&
          !KeepEndFree(scene, mover, packet, i, result, budget)) {
        return budget.status();
      }
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Result> Trace(const Scene& scene, const Arc& arc) {
  HULLCAST_RETURN_IF_ERROR(Validate(arc));
  Budget budget;
  Result result;
  HULLCAST_RETURN_IF_ERROR(Trace(scene, {&arc, 1}, {&result, 1}, budget));
  return result;
}

}  // namespace hullcast::trace
