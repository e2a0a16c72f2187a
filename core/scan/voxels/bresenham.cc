#include "core/scan/voxels/bresenham.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <optional>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/scan/voxels/bresenham.cc"
#include "hwy/foreach_target.h"
// Must follow foreach_target.h.
#include "core/base/keep_lanes-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace hullcast::scan::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using hullcast::HWY_NAMESPACE::KeepLanes;

constexpr hn::CappedTag<float, BoxList::kGroupSize> kFloats;
constexpr hn::RebindToSigned<decltype(kFloats)> kInts;
constexpr hn::Rebind<uint8_t, decltype(kFloats)> kBytes;
constexpr int kLanes = hn::MaxLanes(kFloats);
using Floats = hn::Vec<decltype(kFloats)>;
using Ints = hn::Vec<decltype(kInts)>;
using Mask = hn::Mask<decltype(kFloats)>;
using Floats3 = std::array<Floats, 3>;

static_assert(kLanes <= kProbePadding && sizeof(Probe) == sizeof(int32_t));

// The floor of a float quotient of integers is exact while dividend and divisor
// add up to less than 2^24. Our dividends are half-integers, which doubles the
// range needed. A probe can be off the map by its unit's radius, which is at
// most the number of templates.
constexpr int kLongestLine = kMaxTilesAcross * kTileWidth + kMaxTemplates;
static_assert(2 * kLongestLine * (kLongestLine + 2) < 1 << 24);

// Time along a line is counted in ticks, from 0 at its origin. Within step s,
// the axes that move do so at ticks kTicksPerStep * s + 1, 2 and 3, the longest
// axis last.
constexpr float kTicksPerStep = 4;

HWY_INLINE Floats All(float value) { return hn::Set(kFloats, value); }

HWY_INLINE Floats3 All(Vec3i v) { return {All(v.x), All(v.y), All(v.z)}; }

// One AABB per SIMD lane, relative to the centre of the origin's voxel.
struct Boxes {
  Floats3 low;
  Floats3 high;
};

HWY_INLINE Boxes BoxesAt(const Box3i& box, Vec3i origin) {
  Boxes boxes;
  HWY_UNROLL(3)
  for (int axis = 0; axis < 3; ++axis) {
    boxes.low[axis] = All(box.mins[axis] - origin[axis] - 0.5F);
    boxes.high[axis] = All(box.maxs[axis] - origin[axis] + 0.5F);
  }
  return boxes;
}

// A line is in a box from `enter` until just before `leave`, if at all.
struct Interval {
  Floats enter;
  Floats leave;
};

// One line per SIMD lane, all from the same origin.
class Lines {
 public:
  explicit HWY_INLINE Lines(const Floats3& deltas) : deltas_(deltas) {
    const Floats x = hn::Abs(deltas[0]);
    const Floats y = hn::Abs(deltas[1]);
    const Floats z = hn::Abs(deltas[2]);
    const auto steep = hn::Gt(z, hn::Max(x, y));
    const auto y_leads = hn::Gt(y, x);
    const Floats leader_tick = hn::IfThenElse(steep, All(2), All(3));
    ticks_ = {hn::IfThenElse(y_leads, All(1), leader_tick),
              hn::IfThenElse(y_leads, leader_tick, All(1)),
              hn::IfThenElse(steep, All(3), All(2))};
    steps_ = hn::Max(hn::Max(x, y), hn::Max(z, All(1)));
  }

  // The tick just after the line's last move.
  HWY_INLINE Floats end() const { return hn::Mul(steps_, All(kTicksPerStep)); }

  // The tick at which the line crosses a face: negative if the face is behind
  // the origin, and end() or more if the line stops short of it. Faces are half
  // a voxel off the grid, so this never divides 0 by 0.
  HWY_INLINE Floats TimeAt(int axis, Floats face) const {
    const Floats step =
        hn::Floor(hn::Div(hn::Mul(face, steps_), deltas_[axis]));
    return hn::MulAdd(step, All(kTicksPerStep), ticks_[axis]);
  }

  HWY_INLINE Interval Through(const Boxes& boxes) const {
    Interval interval{All(0), end()};
    HWY_UNROLL(3)
    for (int axis = 0; axis < 3; ++axis) {
      const Floats low = TimeAt(axis, boxes.low[axis]);
      const Floats high = TimeAt(axis, boxes.high[axis]);
      interval.enter = hn::Max(interval.enter, hn::Min(low, high));
      interval.leave = hn::Min(interval.leave, hn::Max(low, high));
    }
    return interval;
  }

 private:
  Floats3 deltas_;
  Floats3 ticks_;
  Floats steps_;
};

// A hit packs its tick above its box's index, so that the smallest hit is the
// earliest, with ties going to the lowest index.
constexpr int kIndexBits = 16;
constexpr int32_t kMiss = std::numeric_limits<int32_t>::max();
static_assert(kTicksPerStep * kLongestLine < kMiss >> kIndexBits);

int TimeOf(int32_t hit) { return hit >> kIndexBits; }
int IndexOf(int32_t hit) { return hit & ((1 << kIndexBits) - 1); }

HWY_INLINE Floats LoadBytes(const uint8_t* bytes) {
  return hn::ConvertTo(kFloats, hn::PromoteTo(kInts, hn::LoadU(kBytes, bytes)));
}

// The first of `list` that one line meets, or kMiss. Each box's corners are
// moved by those of `shift`.
HWY_INLINE int32_t FirstHit(const Lines& line, Vec3i origin,
                            const BoxList& list, const Box3i& shift) {
  int32_t first = kMiss;
  for (int i = 0; i < list.size(); i += kLanes) {
    const BoxList::Group& group = list.GroupOf(i);
    const int place = i % BoxList::kGroupSize;
    Boxes boxes = BoxesAt(shift, origin);
    HWY_UNROLL(3)
    for (int axis = 0; axis < 3; ++axis) {
      boxes.low[axis] += LoadBytes(&group.mins[axis][place]);
      boxes.high[axis] += LoadBytes(&group.maxs[axis][place]);
    }
    const Interval interval = line.Through(boxes);
    const auto meets = hn::Lt(interval.enter, interval.leave);
    if (hn::AllFalse(kFloats, meets)) continue;
    const auto times =
        hn::ConvertTo(kInts, hn::IfThenElseZero(meets, interval.enter));
    const auto hits = hn::IfThenElse(
        hn::RebindMask(kInts, meets),
        hn::Or(hn::ShiftLeft<kIndexBits>(times), hn::Iota(kInts, i)),
        hn::Set(kInts, kMiss));
    first = std::min(first, hn::GetLane(hn::MinOfLanes(kInts, hits)));
  }
  return first;
}

// Grid traversal: visits the tiles that one line passes through, in order.
class TileWalk {
 public:
  HWY_INLINE TileWalk(const Lines& line, Vec3i origin, Vec3i delta)
      : tile_(TileOf(origin)), end_(static_cast<int>(hn::GetLane(line.end()))) {
    HWY_UNROLL(3)
    for (int axis = 0; axis < 3; ++axis) {
      const int size = kTileSize[axis];
      sign_[axis] = delta[axis] < 0 ? -1 : 1;
      const int border = (tile_[axis] + (delta[axis] < 0 ? 0 : 1)) * size;
      // Enough borders that the last is beyond the line's end.
      const int count = std::abs(delta[axis]) / size + 2;
      for (int i = 0; i < count; i += kLanes) {
        const Floats faces =
            hn::MulAdd(hn::Iota(kFloats, i), All(sign_[axis] * size),
                       All(border - origin[axis] - 0.5F));
        const Floats times = hn::Min(line.TimeAt(axis, faces), line.end());
        hn::StoreU(hn::ConvertTo(kInts, times), kInts, &times_[axis][i]);
      }
    }
  }

  Vec3i tile() const { return tile_; }

  // False if the line ends in this tile.
  HWY_INLINE bool Next() {
    const Vec3i next{times_[0][passed_.x], times_[1][passed_.y],
                     times_[2][passed_.z]};
    const int soonest = std::min({next.x, next.y, next.z});
    HWY_UNROLL(3)
    for (int axis = 0; axis < 3; ++axis) {
      const int moves = next[axis] == soonest;
      passed_[axis] += moves;
      tile_[axis] += moves * sign_[axis];
    }
    return soonest < end_;
  }

 private:
  Vec3i tile_;
  int end_;
  Vec3i sign_;
  Vec3i passed_;
  // For each axis, the ticks at which the line crosses the tile borders.
  std::array<std::array<int32_t, kLongestLine / kTileWidth + 2 + kLanes>, 3>
      times_;
};

// The unit that the line strikes in `tile` before the time of `terrain_hit`.
HWY_INLINE Impact StrikeUnit(const VoxelView& view, const Lines& line,
                             Vec3i tile, int32_t terrain_hit) {
  const Body* body = view.scene->BodyIn(tile, view.pairing);
  if (body == nullptr) return {};
  const std::optional<Box3i> extrusion = body->ExtrusionIn(tile);
  if (!extrusion) return {};
  const BoxList& boxes = body->FootprintAt(tile).boxes;
  const int32_t hit = FirstHit(line, view.origin, boxes, *extrusion);
  if (TimeOf(hit) >= TimeOf(terrain_hit)) return {};
  return {.what = BlockerKind::kUnit,
          .tile = tile,
          .solid = Moved(boxes[IndexOf(hit)], *extrusion),
          .body = body};
}

// Filters the probes in place, one SIMD vector at a time. `keep` takes their
// lines and the mask of active lanes, and returns the mask of those to keep.
template <typename Keep>
HWY_INLINE size_t Filter(const VoxelView& view, Probe* probes, size_t count,
                         const Keep& keep) {
  const Vec3i bias{Probe::kBias, Probe::kBias, Probe::kBias};
  const Floats3 shift = All(view.anchor() - bias - view.origin);
  const Ints axis_mask = hn::Set(kInts, Probe::kAxisMask);
  auto* const lanes = reinterpret_cast<int32_t*>(probes);
  size_t kept = 0;
  for (size_t i = 0; i < count; i += kLanes) {
    const Ints bits = hn::LoadU(kInts, lanes + i);
    Floats3 deltas;
    HWY_UNROLL(3)
    for (int axis = 0; axis < 3; ++axis) {
      const Ints field = hn::ShiftRightSame(bits, axis * Probe::kBitsPerAxis);
      deltas[axis] = hn::ConvertTo(kFloats, field & axis_mask) + shift[axis];
    }
    const Mask mask = keep(Lines(deltas), hn::FirstN(kFloats, count - i));
    hn::StoreU(KeepLanes(bits, hn::RebindMask(kInts, mask)), kInts,
               lanes + kept);
    kept += hn::CountTrue(kFloats, mask);
  }
  return kept;
}

struct Hits {
  // When each line first meets any box, or its end().
  Floats first;
  // Whether each line ends inside a box.
  Mask ends_inside;
};

HWY_INLINE Hits Intersect(const Lines& lines, const std::vector<Box3i>& boxes,
                          Vec3i origin) {
  Hits hits{lines.end(), hn::FirstN(kFloats, 0)};
  for (const Box3i& box : boxes) {
    const auto [enter, leave] = lines.Through(BoxesAt(box, origin));
    const Mask meets = hn::Lt(enter, leave);
    hits.first = hn::Min(hits.first, hn::IfThenElse(meets, enter, lines.end()));
    hits.ends_inside =
        hn::Or(hits.ends_inside, hn::And(meets, hn::Eq(leave, lines.end())));
  }
  return hits;
}

}  // namespace

Impact WalkLine(const VoxelView& view, Probe probe) {
  const VoxelScene& scene = *view.scene;
  const Grid grid = scene.grid();
  const Vec3i origin = view.origin;
  if (!grid.ContainsVoxel(origin)) return {.what = BlockerKind::kMapEdge};
  const Vec3i delta = view.VoxelOf(probe) - origin;
  const Lines line(All(delta));
  TileWalk walk(line, origin, delta);
  do {
    const Vec3i tile = walk.tile();
    if (!grid.Contains(tile)) return {.what = BlockerKind::kMapEdge};
    const int index = grid.IndexOf(tile);
    const TileShape& shape = scene.ShapeAt(index);
    const Box3i shift{CornerOf(tile), CornerOf(tile)};
    const int32_t hit = FirstHit(line, origin, shape.boxes, shift);
    if (scene.MayHoldBody(index) || view.pairing.target->InColumnOf(tile)) {
      const Impact impact = StrikeUnit(view, line, tile, hit);
      if (impact.what == BlockerKind::kUnit) return impact;
    }
    if (hit != kMiss) {
      return {.what = BlockerKind::kTerrain,
              .tile = tile,
              .solid = Moved(shape.boxes[IndexOf(hit)], shift),
              .slot = shape.SlotOfBox(IndexOf(hit))};
    }
  } while (walk.Next());
  return {};
}

size_t DropBlocked(const VoxelView& view, const Box3i& solid, Probe* probes,
                   size_t count) {
  const Boxes blocker = BoxesAt(solid, view.origin);
  const Boxes target = BoxesAt(view.pairing.target->bounds, view.origin);
  return Filter(
      view, probes, count, [&](const Lines& lines, Mask in_use) HWY_ATTR {
        const auto [enter, leave] = lines.Through(blocker);
        // No voxel of `solid` counts as the target's, so a tie is blocked too.
        const Mask blocked = hn::And(
            hn::Lt(enter, leave), hn::Le(enter, lines.Through(target).enter));
        return hn::AndNot(blocked, in_use);
      });
}

Tally KeepClear(const VoxelView& view, const Solids& solids, Probe* probes,
                size_t count) {
  Tally tally;
  tally.clear = Filter(
      view, probes, count, [&](const Lines& lines, Mask in_use) HWY_ATTR {
        const Hits target = Intersect(lines, solids.target, view.origin);
        const Hits others = Intersect(lines, solids.others, view.origin);
        const Mask clear = hn::And(in_use, hn::Lt(target.first, others.first));
        const Mask on_body =
            hn::And(in_use, hn::AndNot(others.ends_inside, target.ends_inside));
        tally.covered += hn::CountTrue(kFloats, hn::AndNot(clear, on_body));
        return clear;
      });
  return tally;
}

}  // namespace hullcast::scan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hullcast::scan {

HWY_EXPORT(WalkLine);
HWY_EXPORT(DropBlocked);
HWY_EXPORT(KeepClear);

Impact WalkLine(const VoxelView& view, Probe probe) {
  return HWY_DYNAMIC_DISPATCH(WalkLine)(view, probe);
}

size_t DropBlocked(const VoxelView& view, const Box3i& solid, Probe* probes,
                   size_t count) {
  return HWY_DYNAMIC_DISPATCH(DropBlocked)(view, solid, probes, count);
}

Tally KeepClear(const VoxelView& view, const Solids& solids, Probe* probes,
                size_t count) {
  return HWY_DYNAMIC_DISPATCH(KeepClear)(view, solids, probes, count);
}

}  // namespace hullcast::scan
#endif  // HWY_ONCE
