#include "core/trace/sweep.h"

#include "core/trace/capsule_sweep.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/trace/sweep.cc"
#include "hwy/foreach_target.h"
// These must follow foreach_target.h.
#include "core/trace/box_phase-inl.h"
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
  BoxPhase box_phase(mover, subset, packet);
  ConvexPhase convex_phase(mover, subset, packet);
  TrianglePhase triangle_phase(mover, subset, packet);
  const bool is_straight = mover.acceleration == Vec3f{};
  while (traversal.StartRound()) {
    // The size of the set bounds the work of each arc, so the budget only
    // serves to interrupt.
    budget.StartQuery();
    if (!budget.Spend(kStepsPerVisit * traversal.new_visits())) {
      return false;
    }

    // The leaves and the boxes arrive in the cache while nodes are opened.
    traversal.PrefetchLeaves(subset.set);
    if (traversal.SolidsAreDue()) box_phase.Begin(traversal.solids());
    is_straight ? traversal.OpenNodes<true>() : traversal.OpenNodes<false>();
    if (traversal.SolidsAreDue()) convex_phase.Run(box_phase.Finish());
    if (traversal.LeavesAreDue()) triangle_phase.Test(traversal.leaves());
    traversal.FinishRound();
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
