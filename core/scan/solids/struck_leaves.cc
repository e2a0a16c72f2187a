#include "core/scan/solids/struck_leaves.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/scan/solids/struck_leaves.cc"
#include "hwy/foreach_target.h"
// These must follow foreach_target.h.
#include "core/base/mask_bits-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace hullcast::scan::HWY_NAMESPACE {
namespace {

// Each lane is a triangle of a leaf.
namespace hn = hwy::HWY_NAMESPACE;
using hullcast::HWY_NAMESPACE::BitsOfMask;

using D = hn::CappedTag<float, solids::kNodeWidth>;
using V = hn::Vec<D>;

HWY_INLINE V All(float value) { return hn::Set(D(), value); }

// The remainders on division by 3.
constexpr uint8_t kModulo3[] = {0, 1, 2, 0, 1, 2};

// A bit for each triangle whose corner of this number is `point`.
HWY_INLINE uint32_t WithCorner(solids::LeafCorners leaf, int corner,
                               Vec3f point) {
  uint32_t bits = 0;
  for (size_t i = 0; i < solids::kNodeWidth; i += hn::Lanes(D())) {
    const auto is_same = [&](int axis) HWY_ATTR {
      return hn::LoadU(D(), leaf.row(corner, axis) + i) == All(point[axis]);
    };
    bits |=
        BitsOfMask(D(), hn::And(hn::And(is_same(0), is_same(1)), is_same(2)))
        << i;
  }
  return bits;
}

// Which of three numbers is the greatest, found without a branch.
HWY_INLINE int Greatest(float first, float second, float third) {
  const int is_third{third > std::max(first, second)};
  return 2 * is_third + (int{second > first} & ~is_third);
}

// Space, sheared and scaled so that a line runs from the origin to (0, 0, 1).
class LineSpace {
 public:
  HWY_INLINE void Set(Vec3f eye, Vec3f offset) {
    const float from[] = {eye.x, eye.y, eye.z};
    const float along[] = {offset.x, offset.y, offset.z};
    const int main =
        Greatest(std::abs(offset.x), std::abs(offset.y), std::abs(offset.z));
    scale_ = 1 / along[main];
#pragma GCC unroll 3
    for (int i = 0; i < 3; ++i) {
      axes_[i] = kModulo3[main + 1 + i];
      eye_[i] = from[axes_[i]];
      offset_[i] = along[axes_[i]];
    }
  }

  // A bit for each triangle that the line passes through.
  HWY_INLINE uint32_t Crossed(solids::LeafCorners leaf) const {
    uint32_t bits = 0;
    for (size_t i = 0; i < solids::kNodeWidth; i += hn::Lanes(D())) {
      if (i > 0 && i >= leaf.count) break;
      V x[3];
      V y[3];
      V z[3];
#pragma GCC unroll 3
      for (int corner = 0; corner < 3; ++corner) {
        const auto relative = [&](int n) HWY_ATTR {
          return hn::LoadU(D(), leaf.row(corner, axes_[n]) + i) - All(eye_[n]);
        };
        z[corner] = relative(2) * All(scale_);
        x[corner] = relative(0) - z[corner] * All(offset_[0]);
        y[corner] = relative(1) - z[corner] * All(offset_[1]);
      }
      // The barycentric coordinates of the crossing, times their sum.
      const V a = x[1] * y[2] - y[1] * x[2];
      const V b = x[2] * y[0] - y[2] * x[0];
      const V c = x[0] * y[1] - y[0] * x[1];
      const V sum = a + b + c;
      const V reached = a * z[0] + b * z[1] + c * z[2];
      const V sign = hn::And(sum, All(-0.0F));
      const auto is_positive = [&](V value) HWY_ATTR {
        return hn::Xor(value, sign) > All(0);
      };
      const auto is_inside =
          hn::And(hn::And(is_positive(a), is_positive(b)), is_positive(c));
      const auto is_between =
          hn::And(is_positive(reached), is_positive(sum - reached));
      bits |= BitsOfMask(D(), hn::And(is_inside, is_between)) << i;
    }
    return bits;
  }

 private:
  // The line's main axis is last.
  int axes_[3];
  float eye_[3];
  float offset_[3];
  float scale_;
};

// The triangle's corners, starting with those of its longest edge.
HWY_INLINE solids::Triangle LongestEdgeFirst(solids::LeafCorners leaf,
                                             size_t place) {
  const solids::Triangle triangle = leaf[place];
  const auto length = [&](int from, int to) {
    const Vec3f edge = triangle[to] - triangle[from];
    return std::abs(edge.x) + std::abs(edge.y) + std::abs(edge.z);
  };
  const int start = Greatest(length(0, 1), length(1, 2), length(2, 0));
  return {triangle[start], triangle[kModulo3[start + 1]],
          triangle[kModulo3[start + 2]]};
}

// The far corner of a triangle that shares the first edge of the one at
// `place`. If there is none, it is that triangle's own third corner.
HWY_INLINE Vec3f FarCorner(const StruckLeaf& leaf, size_t place,
                           const solids::Triangle& triangle) {
  uint32_t shared[3];
#pragma GCC unroll 3
  for (int i = 0; i < 3; ++i) {
    shared[i] = WithCorner(leaf.corners, i, triangle[0]) |
                WithCorner(leaf.corners, i, triangle[1]);
  }
  const uint32_t own = 1U << place;
  const uint32_t others =
      leaf.included & ~own &
      ((shared[0] & shared[1]) | ((shared[0] | shared[1]) & shared[2]));
  // Its own bit counts only if there is no other.
  const int other =
      std::countr_zero(others | own << solids::kNodeWidth) % solids::kNodeWidth;
  return leaf.corners.corner(
      (~shared[1] >> other & 1) + 2 * (~shared[2] >> other & 1), other);
}

}  // namespace

// These two work in several short loops with no branches, so that the processor
// overlaps the work of many views.

void ChooseAll(absl::Span<const LeafProbe> probes) {
  struct Test {
    uint16_t probe;
    uint16_t leaf;
  };
  LineSpace spaces[QuadShadows::kCapacity];
  Test tests[QuadShadows::kCapacity * StruckLeaves::kCapacity];
  size_t count = 0;
  for (size_t i = 0; i < probes.size(); ++i) {
    spaces[i].Set(probes[i].eye, probes[i].offset);
    for (size_t leaf = 0; leaf < StruckLeaves::kCapacity; ++leaf) {
      tests[count + leaf] = {static_cast<uint16_t>(i),
                             static_cast<uint16_t>(leaf)};
    }
    count += probes[i].leaves->size();
    probes[i].leaves->choice = StruckLeaves::kNoChoice;
  }
  for (const Test test : absl::MakeSpan(tests, count)) {
    StruckLeaves& leaves = *probes[test.probe].leaves;
    const StruckLeaf& leaf = leaves.ring[test.leaf];
    const uint32_t crossed =
        spaces[test.probe].Crossed(leaf.corners) & leaf.untried;
    // With none, this is at least kNoChoice.
    static_assert(StruckLeaves::kNoChoice <= 64);
    const uint32_t choice =
        test.leaf * solids::kNodeWidth + std::countr_zero(uint64_t{crossed});
    leaves.choice = std::min(leaves.choice, choice);
  }
}

void TakeAll(absl::Span<StruckLeaves* const> choosers, Quad* quads) {
  const auto chosen = [&](size_t i) {
    const uint32_t choice = choosers[i]->choice;
    return std::pair<StruckLeaf&, size_t>(
        choosers[i]->ring[choice / solids::kNodeWidth],
        choice % solids::kNodeWidth);
  };
  for (size_t i = 0; i < choosers.size(); ++i) {
    const auto [leaf, place] = chosen(i);
    leaf.untried &= ~(1U << place);
    quads[i].triangle = LongestEdgeFirst(leaf.corners, place);
  }
  for (size_t i = 0; i < choosers.size(); ++i) {
    const auto [leaf, place] = chosen(i);
    quads[i].far_corner = FarCorner(leaf, place, quads[i].triangle);
  }
}

}  // namespace hullcast::scan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hullcast::scan {

HWY_EXPORT(ChooseAll);
HWY_EXPORT(TakeAll);

void StruckLeaves::Add(const solids::Subset& subset, uint32_t index) {
  const solids::SolidSet& set = subset.set;
  const auto& record = set.triangles().records()[index - set.solids().size()];
  const solids::Leaf leaf = solids::Leaf::Of(record.leaf);
  uint32_t included = (1U << leaf.count) - 1;
  if (subset.NeedsLabels()) {
    for (uint32_t i = 0; i < leaf.count; ++i) {
      const solids::Label label =
          set.label(set.bvh().leaf_items[leaf.first + i]);
      included ^= uint32_t{!subset.Includes(label)} << i;
    }
  }
  const size_t slot = added++ % kCapacity;
  ring[slot] = {set.triangles().corners(leaf), included, included};
  choice = slot * solids::kNodeWidth + record.place_in_leaf;
}

void ChooseTriangles(absl::Span<const LeafProbe> probes) {
  HWY_DYNAMIC_DISPATCH(ChooseAll)(probes);
}

void TakeQuads(absl::Span<StruckLeaves* const> choosers, Quad* quads) {
  HWY_DYNAMIC_DISPATCH(TakeAll)(choosers, quads);
}

}  // namespace hullcast::scan
#endif  // HWY_ONCE
