// Prepares a packet of arcs for the traversal and the narrow phase.

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/geometry/tolerances.h"
#include "core/trace/sweep.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/trace/packet.cc"
#include "hwy/foreach_target.h"
// This must follow foreach_target.h.
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace hullcast::trace::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Each SIMD lane is an arc.
using D = hn::CappedTag<float, kPacketCapacity>;
using V = hn::Vec<D>;

// Stands in for a speed of zero, so that its reciprocal is finite.
constexpr float kLeastSpeed = 1e-20F;
// More than that speed covers in the longest time. Padding only culls less, so
// this length changes no answer.
constexpr float kLeastPadding = 0x1p-29F;
// Arcs that may go this many times as far as the scene are cut short.
constexpr float kFarBeyondScene = 8;

// The arcs, one array for each number.
struct alignas(64) Columns {
  float start[3][kPacketCapacity];
  float velocity[3][kPacketCapacity];
  float horizon[kPacketCapacity];
  float reach[kPacketCapacity];
  float margin[kPacketCapacity];
  float skin[kPacketCapacity];
};

HWY_INLINE V All(float value) { return hn::Set(D(), value); }
HWY_INLINE V Load(const float* values) { return hn::Load(D(), values); }
HWY_INLINE void Store(V values, float* to) { hn::Store(values, D(), to); }

HWY_INLINE V MaxNorms(const float (&vectors)[3][kPacketCapacity], size_t i) {
  return hn::Max(
      hn::Max(hn::Abs(Load(vectors[0] + i)), hn::Abs(Load(vectors[1] + i))),
      hn::Abs(Load(vectors[2] + i)));
}

// Shears the two other axes along the one on which the ray is fastest.
HWY_INLINE void PrepareShear(const Mover& mover, const Columns& columns,
                             size_t i, ArcPacket& packet) {
  const V speed = MaxNorms(columns.velocity, i);
  V v[3];
  V scale[3];
  for (int axis = 0; axis < 3; ++axis) {
    v[axis] = Load(columns.velocity[axis] + i);
    scale[axis] = Load(packet.axes[axis].scale + i);
  }
  const auto is_x = hn::Abs(v[0]) == speed;
  const auto is_y = hn::AndNot(is_x, hn::Abs(v[1]) == speed);
  const decltype(is_x) is_main[3] = {is_x, is_y, hn::Not(hn::Or(is_x, is_y))};
  const V per_speed =
      hn::IfThenElse(is_x, scale[0], hn::IfThenElse(is_y, scale[1], scale[2]));
#pragma GCC unroll 2
  for (int n = 0; n < 2; ++n) {
    V constant = All(0);
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; ++axis) {
      const V factor = hn::IfThenElse(
          is_main[axis], hn::Neg(v[(axis + n + 1) % 3]) * per_speed,
          hn::IfThenElseZero(is_main[(axis + 2 - n) % 3], All(1)));
      Store(factor, packet.shear[n][axis] + i);
      constant -=
          factor * (Load(columns.start[axis] + i) + All(mover.box.mins[axis]));
    }
    Store(constant, packet.shear[n][3] + i);
  }
}

// Bounds every coordinate of each path until its horizon.
HWY_INLINE V Reach(const Mover& mover, const Columns& columns, size_t i) {
  const V time = Load(columns.horizon + i);
  const V speed = MaxNorms(columns.velocity, i) +
                  All(MaxNorm(mover.acceleration) / 2) * time;
  return hn::Max(All(kLeastReach), MaxNorms(columns.start, i) + speed * time);
}

// A time after which the arc stays out of the scene.
float TimeToLeave(const Mover& mover, const Arc& arc) {
  const double distance = 2.0 * (mover.scene_reach + MaxNorm(arc.start));
  double time = std::abs(arc.duration);
  for (int axis = 0; axis < 3; ++axis) {
    const double v = std::abs(arc.velocity[axis]);
    const double a = std::abs(mover.acceleration[axis]);
    const double speeds = v + std::sqrt(v * v + 2 * a * distance);
    if (speeds == 0) continue;
    const bool turns_back =
        double{arc.velocity[axis]} * mover.acceleration[axis] < 0;
    time = std::min(time, turns_back ? speeds / a : 2 * distance / speeds);
  }
  // Rounding down could end an arc that comes back from afar before it is back.
  return std::min(std::abs(arc.duration),
                  std::nextafter(static_cast<float>(time), HUGE_VALF));
}

// The reach of the arcs from `first` on, once those that go far beyond the
// scene have been cut short.
HWY_INLINE V ClampHorizons(const Mover& mover, absl::Span<const Arc> arcs,
                           size_t first, Columns& columns) {
  const float far = kFarBeyondScene * mover.scene_reach;
  const V reach = Reach(mover, columns, first);
  if (hn::AllFalse(D(), reach > All(far))) return reach;
  Store(reach, columns.reach + first);
  for (size_t i = first; i < std::min(arcs.size(), first + hn::Lanes(D()));
       ++i) {
    if (columns.reach[i] > far) {
      columns.horizon[i] = TimeToLeave(mover, arcs[i]);
    }
  }
  return Reach(mover, columns, first);
}

HWY_INLINE void PrepareSlabTest(const Mover& mover, const Columns& columns,
                                int axis, size_t i, V padding,
                                AxisPaths& paths) {
  const float a = mover.acceleration[axis];
  const V v = Load(columns.velocity[axis] + i);
  const V horizon = Load(columns.horizon + i);
  const V change = All(std::abs(a)) * horizon;
  // A slight curve has a distant apex, whose rounding would need more padding
  // than calling the path straight does.
  const auto is_curved = v * v * All(kFloatTestError) < change * change;
  const V curved_scale = hn::IfThenElseZero(is_curved, All(a == 0 ? 0 : 2 / a));
  const V apex_time = v * curved_scale * All(-0.5F);
  const V rise = v * apex_time * All(0.5F);
  const V origin = Load(columns.start[axis] + i) + rise;
  padding += hn::IfThenElse(is_curved, hn::Abs(rise) * All(kFloatTestError),
                            change * horizon * All(0.5F));
  const V straight_scale =
      All(1) / hn::CopySignToAbs(hn::Max(hn::Abs(v), All(kLeastSpeed)), v);

  const hn::RebindToSigned<D> di;
  hn::Store(hn::BitCast(di, hn::VecFromMask(D(), is_curved)), di,
            paths.is_curved + i);
  Store(origin + All(mover.box.maxs[axis]) + padding, paths.min_origin + i);
  Store(origin + All(mover.box.mins[axis]) - padding, paths.max_origin + i);
  Store(hn::IfThenElse(is_curved, curved_scale, straight_scale),
        paths.scale + i);
  Store(apex_time, paths.apex_time + i);
}

// Copies `count` values to double precision, and adds `offset`. Adding -0
// changes nothing, not even the sign of a zero.
HWY_INLINE void Widen(const float* from, size_t count, double* to,
                      double offset = -0.0) {
  const hn::CappedTag<double, kPacketCapacity> d;
  const hn::Rebind<float, decltype(d)> narrow;
  for (size_t i = 0; i < count; i += hn::Lanes(d)) {
    hn::Store(hn::PromoteTo(d, hn::Load(narrow, from + i)) + hn::Set(d, offset),
              d, to + i);
  }
}

}  // namespace

void FillPacket(const Mover& mover, absl::Span<const Arc> arcs,
                ArcPacket& packet) {
  packet.arcs = arcs;
  const size_t count = arcs.size();
  if (count == 0) return;
  Columns columns;
  // The lanes beyond the last arc get zeros.
  const size_t last = (count - 1) / hn::Lanes(D()) * hn::Lanes(D());
  Store(All(0), packet.duration + last);
  for (int axis = 0; axis < 3; ++axis) {
    Store(All(0), columns.start[axis] + last);
    Store(All(0), columns.velocity[axis] + last);
  }
  for (size_t i = 0; i < count; ++i) {
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; ++axis) {
      columns.start[axis][i] = arcs[i].start[axis];
      columns.velocity[axis][i] = arcs[i].velocity[axis];
    }
    packet.duration[i] = arcs[i].duration;
    packet.first_face[i].time = std::numeric_limits<double>::max();
    packet.first_face[i].solid = solids::kNoSolid;
  }

  const hn::RebindToUnsigned<D> du;
  for (size_t i = 0; i < count; i += hn::Lanes(D())) {
    Store(hn::Abs(Load(packet.duration + i)), columns.horizon + i);  // Not -0.
    const V reach = ClampHorizons(mover, arcs, i, columns);
    const V extent = reach + All(MaxNorm(mover.box));
    const V margin =
        All(kFloatRounding) * hn::Min(reach, All(mover.scene_reach)) +
        All(kNarrowPhaseError) * extent;
    const V skin = hn::Max(All(mover.skin), margin);
    const V padding =
        skin + All(kFloatTestError) * (extent + skin) + All(kLeastPadding);
    for (int axis = 0; axis < 3; ++axis) {
      PrepareSlabTest(mover, columns, axis, i, padding, packet.axes[axis]);
      Store(Load(columns.start[axis] + i), packet.start[axis] + i);
    }
    Store(padding, packet.padding + i);
    if (mover.is_ray()) PrepareShear(mover, columns, i, packet);
    Store(margin, columns.margin + i);
    Store(skin, columns.skin + i);
    Store(Load(columns.horizon + i), packet.cutoff + i);
    for (uint32_t* solids :
         {packet.struck, packet.starts_in, packet.stays_in}) {
      hn::Store(hn::Set(du, solids::kNoSolid), du, solids + i);
    }
    hn::Store(hn::Zero(du), du, packet.plane + i);
    hn::Store(hn::Zero(du), du, packet.is_tight + i);
  }

  for (int axis = 0; axis < 3; ++axis) {
    Widen(columns.start[axis], count, packet.centre[axis],
          Centre(mover.box)[axis]);
    Widen(columns.velocity[axis], count, packet.velocity[axis]);
  }
  Widen(columns.horizon, count, packet.horizon);
  Widen(columns.horizon, count, packet.time);
  Widen(columns.margin, count, packet.margin);
  Widen(columns.skin, count, packet.skin);
}

}  // namespace hullcast::trace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hullcast::trace {

HWY_EXPORT(FillPacket);

void InitPacket(const Mover& mover, absl::Span<const Arc> arcs,
                ArcPacket& packet) {
  HWY_DYNAMIC_DISPATCH(FillPacket)(mover, arcs, packet);
}

}  // namespace hullcast::trace
#endif  // HWY_ONCE
