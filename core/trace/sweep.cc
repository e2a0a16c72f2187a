#include "core/trace/sweep.h"

#include <algorithm>
#include <numeric>

#include "core/trace/capsule_sweep.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/trace/sweep.cc"
#include "hwy/foreach_target.h"
// These must follow foreach_target.h.
#include "core/trace/narrow_phase-inl.h"
#include "core/trace/packet_traversal-inl.h"
#include "core/trace/triangle_phase-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace hullcast::trace::HWY_NAMESPACE {
namespace {

constexpr int64_t kStepsPerVisit = 15;

}  // namespace

bool SweepPacket(const Mover& mover, const solids::Subset& subset,
                 ArcPacket& packet, Budget& budget) {
  PacketTraversal traversal(subset, packet, packet.size());
  ConvexPhase convex_phase(mover, subset, packet);
  TrianglePhase triangle_phase(mover, subset, packet);
  Visits all;
  all.size = packet.size();
  std::iota(all.slots, std::end(all.slots), 0);
  std::ranges::fill(all.refs, subset.root);
  Visits nodes;
  Visits solids;
  while (SplitVisits(all, nodes, solids) || triangle_phase.queued() > 0) {
    // The size of the set bounds the work of each arc, so the budget only
    // serves to interrupt.
    budget.StartQuery();
    if (!budget.Spend(kStepsPerVisit * static_cast<int64_t>(all.size))) {
      return false;
    }

    // The solids' data arrives in the cache while the nodes are opened.
    size_t count = nodes.size;
    for (size_t i = 0; i < solids.size; ++i) {
      if (solids::Leaf::Is(solids.refs[i])) {
        triangle_phase.Begin(solids.slots[i], solids.refs[i]);
      } else {
        all.slots[count++] = solids.slots[i];
        convex_phase.Begin(solids.slots[i], ~solids.refs[i]);
      }
    }
    for (size_t i = 0; i < nodes.size; ++i) {
      all.slots[i] = nodes.slots[i];
      traversal.Open(nodes.slots[i], nodes.refs[i]);
    }
    convex_phase.FinishAll();
    // Arcs wait at their leaves until most have one, to fill the SIMD lanes.
    if (triangle_phase.queued() > 2 * count) {
      count += triangle_phase.FinishAll(all.slots + count);
    }
    all.size = count;
    traversal.Pop(all);
  }
  triangle_phase.Flush();
  return true;
}

}  // namespace hullcast::trace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hullcast::trace {

HWY_EXPORT(SweepPacket);

bool Sweep(const Mover& mover, const solids::Subset& subset, ArcPacket& packet,
           Budget& budget) {
  if (mover.capsule) return SweepCapsule(mover, {&subset, 1}, packet, budget);
  return subset.set.empty() ||
         HWY_DYNAMIC_DISPATCH(SweepPacket)(mover, subset, packet, budget);
}

bool Sweep(const Mover& mover, const solids::Scene& scene, ArcPacket& packet,
           Budget& budget) {
  if (mover.capsule) {
    return SweepCapsule(mover, {scene.fixed(), scene.added()}, packet, budget);
  }
  return Sweep(mover, scene.fixed(), packet, budget) &&
         Sweep(mover, scene.added(), packet, budget);
}

}  // namespace hullcast::trace
#endif  // HWY_ONCE
