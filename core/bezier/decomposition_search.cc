// Searches the decomposition, testing several AABBs per SIMD instruction.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "core/bezier/decomposition.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/bezier/decomposition_search.cc"
#include "hwy/foreach_target.h"  // Must come before highway.h.
#include "hwy/highway.h"

// For each instruction set, so after foreach_target.h.
#include "core/base/keep_lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hullcast::bezier::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using hullcast::HWY_NAMESPACE::KeepLanes;
using Floats = hn::CappedTag<float, CellTables::kPadding>;

using Numbers = hn::RebindToUnsigned<Floats>;

// Comparing a box with this many borders beats descending further among them.
constexpr int kBordersPerLeaf = 64;
// What FindIfFew() calls few.
constexpr int kFewBorders = 24;

// Adds the segments of those borders in [first, end) whose AABBs touch `box`.
HWY_INLINE void TestBorders(const CellTables& tables, const Rect& box,
                            size_t first, size_t end, Candidates& found) {
  const Floats d;
  const auto low_x = hn::Set(d, static_cast<float>(box.low.x));
  const auto low_y = hn::Set(d, static_cast<float>(box.low.y));
  const auto high_x = hn::Set(d, static_cast<float>(box.high.x));
  const auto high_y = hn::Set(d, static_cast<float>(box.high.y));
  uint32_t* const out = found.Room(end - first + CellTables::kPadding);
  size_t count = 0;
  for (size_t i = first; i < end; i += hn::Lanes(d)) {
    const auto in_x = hn::And(hn::Le(hn::LoadU(d, &tables.low_x[i]), high_x),
                              hn::Ge(hn::LoadU(d, &tables.high_x[i]), low_x));
    const auto in_y = hn::And(hn::Le(hn::LoadU(d, &tables.low_y[i]), high_y),
                              hn::Ge(hn::LoadU(d, &tables.high_y[i]), low_y));
    const auto touched = hn::RebindMask(
        Numbers(), hn::And(hn::And(in_x, in_y), hn::FirstN(d, end - i)));
    hn::StoreU(KeepLanes(hn::LoadU(Numbers(), &tables.segment[i]), touched),
               Numbers(), out + count);
    count += hn::CountTrue(Numbers(), touched);
  }
  found.Keep(count);
  found.AddSteps(end - first);
}

// TestBorders(), for a region with any number of borders: it goes down the
// tree, only to the sides of each cut that `box` touches.
void Descend(const CellTables& tables, const Rect& box,
             const CellTables::Region& region, Wanted wanted,
             Candidates& found) {
  if (wanted == Wanted::kAny && found.size() > 0) return;
  if (region.end_border - region.first_border <= kBordersPerLeaf) {
    TestBorders(tables, box, region.first_border, region.end_border, found);
    return;
  }
  const CellTables::Cut& cut = tables.cuts[region.cut];
  const auto [least, greatest] = CellTables::SidesOf(cut, box);
  if (least <= 0) {
    Descend(tables, box, {cut.before, region.first_border, cut.first_border},
            wanted, found);
  }
  if (least <= 0 && greatest >= 0) {
    size_t first = cut.first_border;
    // Repeated segments can put any number of borders on one line.
    for (; wanted == Wanted::kAny && cut.end_border - first > kBordersPerLeaf;
         first += kBordersPerLeaf) {
      TestBorders(tables, box, first, first + kBordersPerLeaf, found);
      if (found.size() > 0) return;
    }
    TestBorders(tables, box, first, cut.end_border, found);
  }
  if (greatest >= 0) {
    Descend(tables, box, {cut.after, cut.end_border, region.end_border}, wanted,
            found);
  }
}

// For Wanted::kAllIfFew, returns whether they are few.
bool Search(const CellTables& tables, const Rect& map_box, Wanted wanted,
            Candidates& found) {
  found.Clear();
  const Rect box = tables.SearchBox(map_box);
  if (box.high.x < 0 || box.low.x > tables.size.x || box.high.y < 0 ||
      box.low.y > tables.size.y) {
    return true;
  }
  const Tile low = tables.TileAtUnit(box.low);
  const Tile high = tables.TileAtUnit(box.high);
  const size_t stride = tables.bands + 1;
  const int32_t* const firsts = &tables.first_sums[low.column * stride];
  const int32_t* const ends = &tables.end_sums[high.column * stride];
  const auto sum = [](const int32_t* sums, int from, int to) {
    return static_cast<uint32_t>(sums[to + 1]) - sums[from];
  };

  // With no border in its columns, the box is within one cell of each band.
  const uint32_t borders =
      sum(ends, low.band, high.band) - sum(firsts, low.band, high.band);
  if (borders == 0) return true;
  // With no cuts, only the search itself can tell how many are near.
  const bool has_cuts = tables.grain < Rect::kInfinity;
  if (wanted == Wanted::kAllIfFew && has_cuts && borders > kFewBorders) {
    return false;
  }

  found.AddSteps(high.band - low.band);
  for (int band = low.band; band <= high.band; ++band) {
    const uint32_t first = sum(firsts, band, band);
    const uint32_t end = sum(ends, band, band);
    if (end - first > kBordersPerLeaf) {
      Descend(tables, box, tables.band_regions[band], wanted, found);
    } else if (first < end) {
      TestBorders(tables, box, first, end, found);
    }
  }
  return found.size() <= kFewBorders;
}

}  // namespace
}  // namespace hullcast::bezier::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hullcast::bezier {

HWY_EXPORT(Search);

void Decomposition::Find(const Rect& box, Candidates& found) const {
  HWY_DYNAMIC_DISPATCH(Search)(tables_, box, Wanted::kAll, found);
}

bool Decomposition::FindIfFew(const Rect& box, Candidates& found) const {
  return HWY_DYNAMIC_DISPATCH(Search)(tables_, box, Wanted::kAllIfFew, found);
}

bool Decomposition::FindsAny(const Rect& box, Candidates& scratch) const {
  HWY_DYNAMIC_DISPATCH(Search)(tables_, box, Wanted::kAny, scratch);
  return scratch.size() > 0;
}

}  // namespace hullcast::bezier
#endif  // HWY_ONCE
