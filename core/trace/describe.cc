#include "core/trace/describe.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "core/trace/normal.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/trace/describe.cc"
#include "hwy/foreach_target.h"
// These must follow foreach_target.h.
#include "core/trace/reduce-inl.h"
#include "hwy/cache_control.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace hullcast::trace::HWY_NAMESPACE {
namespace {

// Each SIMD lane is an arc.
using Doubles = hn::CappedTag<double, 8>;
using Floats = hn::Rebind<float, Doubles>;
using Numbers = hn::Rebind<int32_t, Doubles>;
constexpr size_t kLanes = hn::MaxLanes(Doubles());

// One bit of a word for each arc.
constexpr size_t kGroupSize = 64;

// Where and how the arcs of a group end.
struct alignas(64) Ends {
  // For each arc: the time, the fraction, and two coordinates of the position.
  float front[kGroupSize][4];
  // The third coordinate, and the velocity.
  float back[kGroupSize][4];
  uint64_t strikes = 0;
  uint64_t starts_inside = 0;
};

// Fills `ends` from `place` on, for one vector of arcs from `slot` on.
HWY_INLINE void FindEnds(Vec3d acceleration, const ArcPacket& packet,
                         size_t slot, size_t place, Ends& ends) {
  const Doubles d;
  const Floats df;
  const auto is_set = [&](const uint32_t* solids) HWY_ATTR {
    const auto numbers =
        hn::Load(Numbers(), reinterpret_cast<const int32_t*>(solids + slot));
    return hn::PromoteTo(d, numbers) !=
           hn::Set(d, static_cast<int32_t>(solids::kNoSolid));
  };
  const auto stays = is_set(packet.stays_in);
  const auto strikes = hn::AndNot(stays, is_set(packet.struck));
  const auto starts_inside = is_set(packet.starts_in);
  ends.strikes |= BitsOfMask(d, strikes) << place;
  ends.starts_inside |= BitsOfMask(d, starts_inside) << place;

  const auto duration = hn::Load(df, packet.duration + slot);
  const auto time =
      hn::IfThenElse(strikes, hn::Load(d, packet.time + slot),
                     hn::IfThenZeroElse(stays, hn::PromoteTo(d, duration)));
  const auto seconds = hn::DemoteTo(df, time);
  const auto one_if_clear = hn::DemoteTo(
      df, hn::IfThenZeroElse(hn::Or(strikes, starts_inside), hn::Set(d, 1)));
  const auto fraction =
      hn::IfThenElse(duration > hn::Zero(df), seconds / duration, one_if_clear);
  // These round as PositionAt() and VelocityAt() do.
  hn::Vec<Floats> position[3];
  hn::Vec<Floats> velocity[3];
#pragma GCC unroll 3
  for (int axis = 0; axis < 3; ++axis) {
    const auto a = hn::Set(d, acceleration[axis]);
    const auto v = hn::Load(d, packet.velocity[axis] + slot);
    const auto start =
        hn::PromoteTo(d, hn::Load(df, packet.start[axis] + slot));
    position[axis] =
        hn::DemoteTo(df, start + (v + a * (time * hn::Set(d, 0.5))) * time);
    velocity[axis] = hn::DemoteTo(df, v + a * time);
  }
  hn::StoreInterleaved4(seconds, fraction, position[0], position[1], df,
                        ends.front[place]);
  hn::StoreInterleaved4(position[2], velocity[0], velocity[1], velocity[2], df,
                        ends.back[place]);
}

// The arcs of one group and their results. Each kind of outcome has a short
// loop of its own, since a branch could not predict them.
class Group {
 public:
  // Of the arcs from slot `first` on, which starts a SIMD vector.
  Group(const Scene& scene, const Mover& mover, const ArcPacket& packet,
        size_t first)
      : scene_(scene), mover_(mover), packet_(packet), first_(first) {}

  // Gives the results from place `from` on in the group.
  HWY_INLINE void Describe(size_t from, absl::Span<Result> results) {
    from_ = from;
    results_ = results.data();
    const size_t to = from + results.size();
    const Vec3d acceleration = mover_.acceleration.As<double>();
    for (size_t place = 0; place < to; place += kLanes) {
      FindEnds(acceleration, packet_, first_ + place, place, ends_);
    }
    SetEnds(to);
    const uint64_t all = ~uint64_t{0} >> (kGroupSize - results.size()) << from;
    uint64_t strikes = ends_.strikes & all;
    if (!mover_.capsule) {
      const solids::SolidSet& set = scene_.fixed().set;
      if (!set.solids().empty()) strikes = SetStrikesOnSides(strikes, set);
      if (set.triangles().size() > 0) strikes = SetStrikesOnFaces(strikes, set);
    }
    SetOtherStrikes(strikes);
    SetStartsInside(ends_.starts_inside & all);
  }

 private:
  static HWY_INLINE void SetStrike(uint32_t number, const solids::Plane& plane,
                                   Vec3f up, Result& result) {
    result.impact_speed = std::max(0.0F, -Dot(result.velocity, plane.normal));
    result.walkable = Dot(plane.normal, up) >= kMinWalkableNormal;
    result.outcome = Outcome::kHit;
    result.normal = plane.normal;
    result.surface_flags = plane.surface_flags;
    result.solid_number = number;
  }

  // Calls `visit(slot, result)` for each of `places`. Returns those for which
  // it was false.
  template <typename Visit>
  HWY_INLINE uint64_t ForEach(uint64_t places, const Visit& visit) const {
    Result* results = results_;
    const size_t first = first_ + from_;
    uint64_t left = 0;
    for (places >>= from_; places != 0; places &= places - 1) {
      const size_t i = std::countr_zero(places);
      if (HWY_UNLIKELY(!visit(first + i, results[i]))) left |= uint64_t{1} << i;
    }
    return left << from_;
  }

  HWY_INLINE void SetEnds(size_t to) const {
    Result* result = results_;
    for (size_t place = from_; place < to; ++place, ++result) {
      *result = {.outcome = Outcome::kClear};
      // Two copies are faster than eight.
      constexpr size_t kHalf = sizeof(ends_.front[0]);
      static_assert(offsetof(Result, normal) - offsetof(Result, time) ==
                    2 * kHalf);
      char* motion = reinterpret_cast<char*>(result) + offsetof(Result, time);
      std::memcpy(motion, ends_.front[place], kHalf);
      std::memcpy(motion + kHalf, ends_.back[place], kHalf);
    }
  }

  // These two take the common cases of PlaneStruck() among the world's own
  // solids, with their storage at hand. They return the other places.
  HWY_NOINLINE uint64_t SetStrikesOnSides(uint64_t places,
                                          const solids::SolidSet& set) const {
    const ArcPacket& packet = packet_;
    const Vec3f up = scene_.up();
    const absl::Span<const solids::Solid> convex = set.solids();
    const solids::PlaneBlock* blocks = set.blocks().data();
    const uint32_t* surface_flags = set.surface_flags().data();
    return ForEach(places, [&](size_t slot, Result& result) HWY_ATTR {
      const uint32_t number = packet.struck[slot];
      const uint32_t side = packet.plane[slot];
      if (HWY_UNLIKELY(number >= convex.size())) return false;
      const solids::Solid& solid = convex[number];
      if (HWY_UNLIKELY(IsEdgeOfFacet(solid.label.kind, side))) return false;
      result.solid = solid.label;
      SetStrike(number, PlaneOf(solid, side, blocks, surface_flags), up,
                result);
      return true;
    });
  }
  HWY_NOINLINE uint64_t SetStrikesOnFaces(uint64_t places,
                                          const solids::SolidSet& set) const {
    const ArcPacket& packet = packet_;
    const Vec3f up = scene_.up();
    const size_t first_triangle = set.solids().size();
    const auto records = set.triangles().records();
    const solids::MeshPart* parts = set.triangles().parts().data();
    return ForEach(places, [&](size_t slot, Result& result) HWY_ATTR {
      const uint32_t number = packet.struck[slot];
      const size_t i = number - first_triangle;
      if (i >= records.size()) return false;
      if (!packet.StrikesFirstFace(slot)) {
        // PlaneStruck() will need its corners.
        const solids::LeafCorners leaf =
            set.triangles().corners(solids::Leaf::Of(records[i].leaf));
        for (size_t row = 0; row < 9; ++row) {
          hwy::Prefetch(leaf.row(0, row) + records[i].place_in_leaf);
        }
        return false;
      }
      result.solid = LabelOfTriangle(records[i].face, parts[records[i].part]);
      SetStrike(number, {packet.first_face[slot].normal()}, up, result);
      return true;
    });
  }

  HWY_INLINE void SetOtherStrikes(uint64_t places) const {
    ForEach(places, [&](size_t slot, Result& result) HWY_ATTR {
      result.solid = scene_.LabelOf(packet_.struck[slot]);
      SetStrike(packet_.struck[slot],
                PlaneStruck(scene_, mover_, packet_, slot), scene_.up(),
                result);
      return true;
    });
  }

  HWY_INLINE void SetStartsInside(uint64_t places) const {
    ForEach(places, [&](size_t slot, Result& result) HWY_ATTR {
      const bool stays = packet_.stays_in[slot] != solids::kNoSolid;
      result.started_in = scene_.LabelOf(packet_.starts_in[slot]);
      if (result.outcome != Outcome::kHit) {
        result.solid =
            stays ? scene_.LabelOf(packet_.stays_in[slot]) : result.started_in;
      }
      result.outcome = stays ? Outcome::kAllSolid : Outcome::kStartSolid;
      return true;
    });
  }

  Ends ends_;
  const Scene& scene_;
  const Mover& mover_;
  const ArcPacket& packet_;
  size_t first_;
  size_t from_ = 0;
  Result* results_ = nullptr;
};

}  // namespace

void DescribeAll(const Scene& scene, const Mover& mover,
                 const ArcPacket& packet, size_t first,
                 absl::Span<Result> results) {
  while (!results.empty()) {
    const size_t from = first % kLanes;
    const size_t count = std::min(results.size(), kGroupSize - from);
    Group(scene, mover, packet, first - from)
        .Describe(from, results.first(count));
    first += count;
    results.remove_prefix(count);
  }
}

}  // namespace hullcast::trace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hullcast::trace {

HWY_EXPORT(DescribeAll);

void Describe(const Scene& scene, const Mover& mover, const ArcPacket& packet,
              size_t first, absl::Span<Result> results) {
  HWY_DYNAMIC_DISPATCH(DescribeAll)(scene, mover, packet, first, results);
}

}  // namespace hullcast::trace
#endif  // HWY_ONCE
