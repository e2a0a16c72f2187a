#include "core/trace/trace.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/base/status.h"
#include "core/trace/limits.h"
#include "core/trace/sweep.h"

namespace hullcast::trace {
namespace {

bool Fly(const Scene& scene, absl::Span<const Arc> arcs, Flights& flights,
         Budget& budget) {
  Launch(scene.mover(), arcs, flights);
  return Sweep(scene.mover(), scene.fixed(), flights, budget) &&
         Sweep(scene.mover(), scene.added(), flights, budget);
}

void SetTime(const Scene& scene, const Arc& arc, double time, Result& result) {
  result.time = static_cast<float>(time);
  result.fraction = arc.duration > 0 ? result.time / arc.duration
                    : result.outcome == Outcome::kClear ? 1.0F
                                                        : 0.0F;
  result.position = PositionAt(arc, scene.acceleration(), time).As<float>();
  result.velocity = VelocityAt(arc, scene.acceleration(), time).As<float>();
}

void Describe(const Scene& scene, const Flights& flights, size_t i,
              Result& result) {
  const Arc& arc = flights.arcs[i];
  const bool starts_free = flights.starts_in[i] == kNoSolid;
  if (flights.struck[i] != kNoSolid && flights.stays_in[i] == kNoSolid) {
    const auto [set, index] = scene.Locate(flights.struck[i]);
    const Plane plane = set.plane(index, flights.plane[i]);
    result.outcome = starts_free ? Outcome::kHit : Outcome::kStartSolid;
    SetTime(scene, arc, flights.time[i], result);
    result.normal = plane.normal;
    result.impact_speed = std::max(0.0F, -Dot(result.velocity, plane.normal));
    result.surface_flags = plane.surface_flags;
    result.solid = set.label(index);
    result.walkable = Dot(plane.normal, scene.up()) >= kMinWalkableNormal;
    return;
  }
  const bool stays = flights.stays_in[i] != kNoSolid;
  result = {.outcome = starts_free ? Outcome::kClear
                       : stays     ? Outcome::kAllSolid
                                   : Outcome::kStartSolid};
  SetTime(scene, arc, stays ? 0 : arc.duration, result);
  if (!starts_free) {
    const auto [set, index] =
        scene.Locate(stays ? flights.stays_in[i] : flights.starts_in[i]);
    result.solid = set.label(index);
  }
}

// An arc that runs along a slanted surface, closer to it than floats can tell,
// may end at a point that rounds into the solid. This moves that end to a free
// point beside it or, failing that, stops the arc where it started.
bool KeepEndFree(const Scene& scene, Flights& flights, size_t i, Result& result,
                 Budget& budget) {
  const Arc& arc = flights.arcs[i];
  const auto margin = static_cast<float>(flights.margin[i]);
  uint32_t blocker = kNoSolid;
  for (const float x : {0.0F, margin, -margin}) {
    for (const float y : {0.0F, margin, -margin}) {
      for (const float z : {0.0F, margin, -margin}) {
        Arc still = arc;
        still.start = result.position + Vec3f{x, y, z};
        still.duration = 0;
        Flights probe;
        if (!Fly(scene, {&still, 1}, probe, budget)) return false;
        if (probe.starts_in[0] == kNoSolid) {
          result.position = still.start;
          return true;
        }
        if (blocker == kNoSolid) blocker = probe.starts_in[0];
      }
    }
  }
  flights.struck[i] = blocker;
  flights.time[i] = 0;
  const auto [set, index] = scene.Locate(blocker);
  flights.plane[i] =
      FurthestPlane(set.convex(index), scene.mover().box, arc.start);
  Describe(scene, flights, i, result);
  return true;
}

}  // namespace

absl::Status Validate(const Arc& arc) {
  HULLCAST_RETURN_IF_ERROR(CheckVector(arc.start, "start"));
  HULLCAST_RETURN_IF_ERROR(CheckVector(arc.velocity, "velocity"));
  return CheckNonNegative(arc.duration, "duration");
}

absl::Status Trace(const Scene& scene, absl::Span<const Arc> arcs,
                   absl::Span<Result> results, Budget& budget) {
  Flights flights;
  for (size_t first = 0; first < arcs.size(); first += kMaxFlights) {
    const absl::Span<const Arc> group = arcs.subspan(first, kMaxFlights);
    if (!Fly(scene, group, flights, budget)) return budget.status();
    for (size_t i = 0; i < group.size(); ++i) {
      Result& result = results[first + i];
      Describe(scene, flights, i, result);
      if (flights.is_tight[i] != 0 && flights.starts_in[i] == kNoSolid &&
          !KeepEndFree(scene, flights, i, result, budget)) {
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
