#include "core/trace/path_packet.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include "core/geometry/tolerances.h"
#include "core/trace/sweep.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/trace/path_packet.cc"
#include "hwy/foreach_target.h"
// These must follow foreach_target.h.
#include "core/trace/packet_traversal-inl.h"
#include "core/trace/round_cull-inl.h"
#include "hwy/cache_control.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace hullcast::trace::HWY_NAMESPACE {
namespace {

// An axis along which a parabola sags by less than this share of its size is
// tested as a straight line. Its apex would be far away, and round badly.
constexpr double kLeastSag = 1.0 / 512;

constexpr int64_t kStepsPerStretch = 50;
constexpr int64_t kStepsPerVisit = 30;

// One stretch of each path, in a time from 0 to 1.
class Stretches {
 public:
  explicit Stretches(const SweepContext& context)
      : context_(context),
        reach_(context.body.reach()),
        body_size_(MaxNorm(context.body.centre) + MaxNorm(reach_)),
        cull_(context.body) {}

  size_t size() const { return size_; }

  HWY_INLINE void Add(PathSweep& sweep) {
    const size_t slot = size_++;
    sweeps_[slot] = &sweep;
    packet_.cutoff[slot] = sweep.cutoff();
    const auto [powers, cubic_error] = sweep.Stretch();
    const Vec3d start = powers[0] + context_.body.centre;
    const double size =
        MaxNorm(powers[1]) + MaxNorm(powers[2]) + MaxNorm(powers[3]);
    const double margin = sweep.margin() + cubic_error;
    const double error =
        kFloatTestError * (MaxNorm(start) + size + body_size_ + margin);
    // A triangle's far corners add to the error of a gap.
    cubics_[slot] = {
        {start.As<float>(), powers[1].As<float>(), powers[2].As<float>(),
         powers[3].As<float>()},
        static_cast<float>(context_.body.radius + margin + error +
                           kFloatTestError * context_.mover.scene_reach)};
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; ++axis) {
      // By Chebyshev, t³ is within 1/32 of 1/32 - 9t/16 + 3t²/2.
      const double cube = powers[3][axis] / 32;
      PlanAxis(start[axis] + cube, powers[1][axis] - 18 * cube,
               powers[2][axis] + 48 * cube,
               reach_[axis] + margin + error + std::abs(cube), size, error,
               packet_.axes[axis], slot);
    }
  }

  // Shows each path the solids of `subset` that it may meet.
  bool Traverse(const solids::Subset& subset) {
    PacketTraversal traversal(subset, packet_, size_);
    while (traversal.StartRound()) {
      if (!Spend(kStepsPerVisit * traversal.new_visits())) {
        return false;
      }
      traversal.PrefetchLeaves(subset.set);
      const Visits& solids = traversal.solids();
      for (size_t i = 0; traversal.SolidsAreDue() && i < solids.size; ++i) {
        Pair pair(context_.body, subset.set, ~solids.refs[i]);
        Visit(subset, solids.slots[i], ~solids.refs[i], pair, 0);
      }
      traversal.OpenNodes();
      if (traversal.LeavesAreDue()) OpenLeaves(subset, traversal.leaves());
      traversal.FinishRound();
    }
    return context_.budget.status().ok();
  }

  void Finish() {
    for (size_t slot = 0; slot < size_; ++slot) sweeps_[slot]->FinishStretch();
    size_ = 0;
  }

  // The size of the map bounds the work of the broad phase, so the budget only
  // serves to interrupt it.
  bool Spend(int64_t steps) const {
    context_.budget.StartQuery();
    return context_.budget.Spend(steps);
  }

 private:
  // For a coordinate that is c + b·t + a·t², give or take `padding`.
  static HWY_INLINE void PlanAxis(double c, double b, double a, double padding,
                                  double size, double error, AxisPaths& paths,
                                  size_t slot) {
    const bool is_curved = std::abs(a) > 4 * kLeastSag * size;
    double origin = c - a / 8;
    double scale = 0;
    double apex_time = 0;
    if (is_curved) {
      scale = 1 / a;
      apex_time = -0.5 * b * scale;
      origin = c + 0.5 * b * apex_time;
      padding += kFloatTestError * std::abs(b * apex_time);
    } else {
      // A step too short to matter is lengthened, to have a reciprocal.
      scale = 1 / std::copysign(std::max(std::abs(a + b), error / 4), a + b);
      padding += std::abs(a) / 8;
    }
    paths.is_curved[slot] = is_curved;
    paths.min_origin[slot] = static_cast<float>(origin + padding);
    paths.max_origin[slot] = static_cast<float>(origin - padding);
    paths.scale[slot] = static_cast<float>(scale);
    paths.apex_time[slot] = static_cast<float>(apex_time);
  }

  HWY_NOINLINE void OpenLeaves(const solids::Subset& subset,
                               const Visits& visits) {
    for (size_t i = 0; i < visits.size; ++i) {
      const int32_t slot = visits.slots[i];
      leaves_[slot] = solids::Leaf::Of(visits.refs[i]);
      cull_.Add(packet_, slot, cubics_[slot],
                subset.set.triangles().corners(leaves_[slot]));
      if (cull_.size() >= RoundCull::kFull || i + 1 == visits.size) {
        VisitSurvivors(subset);
      }
    }
  }

  // Each path takes its earliest triangle first, which mostly rules out the
  // rest.
  HWY_INLINE void VisitSurvivors(const solids::Subset& subset) {
    RoundCull::Survivors survivors;
    const size_t count = cull_.Run(survivors);
    auto& [slots, places, not_before] = survivors;
    // The bits of a time above a place in the list, which sort as the time
    // does.
    uint64_t earliest[kPacketSize];
    const auto key = [&](size_t i) {
      return uint64_t{
                 std::bit_cast<uint32_t>(std::abs(survivors.not_before[i]))}
                 << 32 |
             i;
    };
    for (size_t i = 0; i < count; ++i) earliest[slots[i]] = key(i);
    for (size_t i = 0; i < count; ++i) {
      earliest[slots[i]] = std::min(earliest[slots[i]], key(i));
    }
    // The lists are filled with no branch, which would go either way.
    uint32_t order[RoundCull::kRoom];
    for (const bool is_first_pass : {true, false}) {
      size_t wanted = 0;
      for (size_t i = 0; i < count; ++i) {
        order[wanted] = i;
        wanted += size_t{(earliest[slots[i]] == key(i)) == is_first_pass} &
                  size_t{not_before[i] <= packet_.cutoff[slots[i]]};
      }
      for (const uint32_t i : absl::MakeSpan(order, wanted)) {
        if (not_before[i] > packet_.cutoff[slots[i]]) continue;
        const solids::Leaf leaf = leaves_[slots[i]];
        Pair pair(context_.body,
                  subset.set.triangles().corners(leaf)[places[i]]);
        const uint32_t solid =
            subset.set.bvh().leaf_items[leaf.first + places[i]];
        // A strike will want its label.
        hwy::Prefetch(&subset.set.triangles()
                           .records()[solid - subset.set.solids().size()]);
        Visit(subset, slots[i], solid, pair, not_before[i]);
      }
    }
  }

  HWY_INLINE void Visit(const solids::Subset& subset, size_t slot,
                        uint32_t solid, Pair& pair, float not_before) {
    sweeps_[slot]->Visit(subset, solid, pair, not_before);
    packet_.cutoff[slot] = sweeps_[slot]->cutoff();
  }

  const SweepContext& context_;
  const Vec3d reach_;
  const double body_size_;
  size_t size_ = 0;
  PathSweep* sweeps_[kPacketSize];
  // Only its `axes` and `cutoff` are used.
  ArcPacket packet_;
  FloatCubic cubics_[kPacketSize];
  // The leaf at which each path waits.
  solids::Leaf leaves_[kPacketSize];
  RoundCull cull_;
};

}  // namespace

bool TraverseStretches(const SweepContext& context,
                       absl::Span<PathSweep> sweeps) {
  Stretches stretches(context);
  while (true) {
    for (PathSweep& sweep : sweeps) {
      if (sweep.has_stretch()) stretches.Add(sweep);
    }
    if (stretches.size() == 0) return context.budget.status().ok();
    if (!stretches.Spend(kStepsPerStretch *
                         static_cast<int64_t>(stretches.size()))) {
      return false;
    }
    for (const solids::Subset& subset : context.subsets) {
      if (!subset.set.empty() && !stretches.Traverse(subset)) return false;
    }
    stretches.Finish();
  }
}

}  // namespace hullcast::trace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hullcast::trace {

HWY_EXPORT(TraverseStretches);

absl::Span<PathSweep> SweepsOfThisThread() {
  thread_local std::vector<PathSweep> sweeps(kPacketSize);
  return absl::MakeSpan(sweeps);
}

bool FinishCurves(const SweepContext& context, absl::Span<PathSweep> sweeps) {
  return HWY_DYNAMIC_DISPATCH(TraverseStretches)(context, sweeps);
}

}  // namespace hullcast::trace
#endif  // HWY_ONCE
