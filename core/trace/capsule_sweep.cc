#include "core/trace/capsule_sweep.h"

#include "core/trace/curve.h"
#include "core/trace/path_packet.h"
#include "core/trace/path_sweep.h"

namespace hullcast::trace {

bool SweepCapsule(const Mover& mover, absl::Span<const solids::Subset> subsets,
                  ArcPacket& packet, Budget& budget) {
  const SweepContext context = {mover, subsets, budget};
  const absl::Span<PathSweep> sweeps =
      SweepsOfThisThread().first(packet.size());
  for (size_t i = 0; i < packet.size(); ++i) {
    const Arc& arc = packet.arcs[i];
    Curve& curve = sweeps[i].curve();
    curve.SetParabola(arc, mover.acceleration, packet.horizon[i]);
    sweeps[i].Begin(context, {.reach = MaxNorm(arc.start) + curve.size(),
                              .stands_still = curve.size() == 0,
                              .ignoring = arc});
    sweeps[i].StartCurve();
  }
  if (!FinishCurves(context, sweeps)) return false;

  packet.capsule_ends.resize(packet.size());
  for (size_t i = 0; i < packet.size(); ++i) {
    const Arc& arc = packet.arcs[i];
    PathSweep& sweep = sweeps[i];
    const Finding& strike = sweep.strike();
    packet.starts_in[i] = sweep.starts_in();
    packet.stays_in[i] = sweep.stays_in();
    const double end = packet.stays_in[i] != solids::kNoSolid ? 0
                       : strike.solid != solids::kNoSolid     ? strike.contact.t
                                                              : arc.duration;
    packet.capsule_ends[i].position =
        sweep.Settle(PositionAt(arc, mover.acceleration, end), arc.start);
    packet.struck[i] = strike.solid;
    if (strike.solid == solids::kNoSolid) continue;
    packet.time[i] = strike.contact.t;
    packet.capsule_ends[i].surface = {
        .normal = strike.contact.normal.As<float>(),
        .surface_flags = sweep.SurfaceFlagsStruck()};
  }
  return budget.status().ok();
}

}  // namespace hullcast::trace
