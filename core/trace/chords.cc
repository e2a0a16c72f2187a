#include "core/trace/chords.h"

#include <algorithm>
#include <cmath>

#include "core/trace/scene.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/trace/chords.cc"
#include "hwy/foreach_target.h"
// This must follow foreach_target.h.
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace hullcast::trace::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

void RankChildren(const Chords& chords, const solids::ChildBounds& children,
                  solids::ChildKeys& keys) {
  const hn::CappedTag<float, solids::kNodeWidth> d;
  for (size_t lane = 0; lane < solids::kNodeWidth; lane += hn::Lanes(d)) {
    auto key = hn::Set(d, solids::kCulled);
#pragma GCC unroll 4
    for (int i = Chords::kCount - 1; i >= 0; --i) {
      auto enter = hn::Zero(d);
      auto leave = hn::Set(d, 1);
#pragma GCC unroll 3
      for (int axis = 0; axis < 3; ++axis) {
        const auto& [min_origin, max_origin, scale] = chords.axes[i][axis];
        const auto at_min =
            (hn::Load(d, children.mins[axis] + lane) - hn::Set(d, min_origin)) *
            hn::Set(d, scale);
        const auto at_max =
            (hn::Load(d, children.maxs[axis] + lane) - hn::Set(d, max_origin)) *
            hn::Set(d, scale);
        enter = hn::Max(enter, hn::Min(at_min, at_max));
        leave = hn::Min(leave, hn::Max(at_min, at_max));
      }
      key = hn::IfThenElse(enter <= leave,
                           enter + hn::Set(d, static_cast<float>(i)), key);
    }
    hn::Store(key, d, keys.data() + lane);
  }
}

}  // namespace hullcast::trace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hullcast::trace {
namespace {

// A chord may stray from its curve by these shares of the curve and the body.
constexpr double kStrayPerCurve = 1.0 / 256;
constexpr double kStrayPerBody = 1.0 / 4;
// The error of a node's test, which takes a few roundings to float.
constexpr double kErrorPerUnit = 0x1p-19;

}  // namespace

HWY_EXPORT(RankChildren);

int Chords::Needed(const Curve& curve, const Body& body) {
  const double stray = MaxNorm(curve.StrayFromChord(curve.end() / kCount));
  const double allowed =
      kStrayPerCurve * curve.size() + kStrayPerBody * MaxNorm(body.reach());
  return stray <= allowed
             ? 1
             : static_cast<int>(std::ceil(std::sqrt(stray / allowed)));
}

Chords::Chords(const Curve& curve, const Body& body, double margin, double from,
               double to) {
  const double width = (to - from) / kCount;
  const Box3d stray = curve.StrayFromChord(width);
  const double error = kErrorPerUnit * (MaxNorm(curve.At(0)) + curve.size() +
                                        margin + MaxNorm(body.centre) +
                                        MaxNorm(body.reach()) + kLeastReach);
  const Vec3d reach = body.reach() + Vec3d{1, 1, 1} * (margin + error);
  const Box3d box = {body.centre + stray.mins - reach,
                     body.centre + stray.maxs + reach};
  Vec3d start = curve.At(from);
  for (int i = 0; i < kCount; ++i) {
    const Vec3d end = curve.At(from + width * (i + 1));
    for (int axis = 0; axis < 3; ++axis) {
      const double step = end[axis] - start[axis];
      // A step too short to matter is lengthened, to have a reciprocal.
      const double length = std::max(std::abs(step), error / 4);
      axes[i][axis] = {static_cast<float>(start[axis] + box.maxs[axis]),
                       static_cast<float>(start[axis] + box.mins[axis]),
                       1 / static_cast<float>(std::copysign(length, step))};
    }
    start = end;
  }
}

void Chords::Rank(const solids::ChildBounds& children,
                  solids::ChildKeys& keys) const {
  HWY_DYNAMIC_DISPATCH(RankChildren)(*this, children, keys);
}

}  // namespace hullcast::trace
#endif  // HWY_ONCE
