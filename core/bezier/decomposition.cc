// Builds the decomposition.

#include "core/bezier/decomposition.h"

#include <cmath>
#include <deque>
#include <utility>

#include "core/base/status.h"

namespace hullcast::bezier {
namespace {

// In unit coordinates, a point this near a cut counts as on it.
constexpr double kOnCut = 0x1p-42;
// Regions this deep are left undivided. Real maps stay far shallower.
constexpr int kMaxDepth = 96;
// Each level moves a fragment's ends off its segment by a few times 2^-53, and
// a fragment strays kOnCut from its region. This is well above the sum.
constexpr double kMargin = 0x1p-38;
// Bounds smaller than this are not scaled up further, lest the scale overflow.
constexpr double kMinExtent = 1e-280;

// Tile sizes, as multiples of the mean spacing between segments. Measured.
constexpr double kBandHeight = 1;
constexpr double kColumnWidth = 0.5;
constexpr double kGrain = 1;
// Bands are made higher until a segment crosses this many, on average.
constexpr double kMaxBandsPerSegment = 3;

// Budget steps: for a fragment at each level, and for an entry of any table.
constexpr int kStepsPerFragment = 20;
constexpr int kStepsPerEntry = 10;

// With fewer segments or curves than these, dividing costs more than it saves.
constexpr size_t kSegmentsWorthDividing = 64;
constexpr size_t kCurvesWorthDividing = 1000;
// How much cutting to risk, for each segment, on a transient decomposition.
constexpr int64_t kTransientStepsPerSegment = 2000;
constexpr int64_t kNoLimit = std::numeric_limits<int64_t>::max();

// The part of a segment that lies in the region being divided.
struct Fragment {
  struct End {
    Point2 point;
    // An end on the region's outline needs no vertical extension.
    bool on_outline;
  };
  End a;
  End b;
  uint32_t segment;

  bool RunsAcross() const { return a.on_outline && b.on_outline; }
  Point2 Middle() const { return (a.point + b.point) * 0.5; }
};

struct Line {
  Point2 normal;  // Points right, or straight up. Of Manhattan length 1, or 0.
  double offset;

  static Line Vertical(double x) { return {{1, 0}, x}; }
  static Line Horizontal(double y) { return {{0, 1}, y}; }
  static Line Along(const Fragment& fragment) {
    const Point2 step = fragment.b.point - fragment.a.point;
    const double length = ManhattanLength(step);
    if (length <= kOnCut) return Vertical(fragment.a.point.x);
    if (step.y == 0) return Horizontal(fragment.a.point.y);
    const Point2 normal =
        Point2{step.y, -step.x} / std::copysign(length, step.y);
    return {normal, Dot(normal, fragment.a.point)};
  }

  double At(Point2 point) const { return Dot(normal, point) - offset; }
};

using Fragments = std::vector<Fragment>;

// Adds `fragment` to the list for where it lies, or a part to each side's.
void Divide(Fragment fragment, const Line& line, Fragments& before,
            Fragments& on, Fragments& after) {
  const double at_a = line.At(fragment.a.point);
  const double at_b = line.At(fragment.b.point);
  const bool is_before = std::min(at_a, at_b) < -kOnCut;
  const bool is_after = std::max(at_a, at_b) > kOnCut;
  fragment.a.on_outline |= std::abs(at_a) <= kOnCut;
  fragment.b.on_outline |= std::abs(at_b) <= kOnCut;
  if (is_before && is_after) {
    const Fragment::End crossing = {
        Lerp(fragment.a.point, fragment.b.point, at_a / (at_a - at_b)), true};
    (at_a < 0 ? before : after)
        .push_back({fragment.a, crossing, fragment.segment});
    (at_a < 0 ? after : before)
        .push_back({crossing, fragment.b, fragment.segment});
  } else {
    (is_before ? before : is_after ? after : on).push_back(fragment);
  }
}

class DecompositionBuilder {
 public:
  // Gives up once the cuts alone have taken `max_cut_steps`.
  DecompositionBuilder(absl::Span<const Segment2> segments, int max_depth,
                       int64_t max_cut_steps, Budget& budget)
      : segments_(segments),
        max_depth_(max_depth),
        max_borders_(std::min<size_t>(
            kMaxBorders + kMaxBordersPerSegment * segments.size(),
            std::numeric_limits<int32_t>::max() / 2)),
        cut_steps_left_(max_cut_steps),
        budget_(budget),
        levels_(max_depth_ + 1) {}

  absl::StatusOr<CellTables> Build() && {
    ChooseTiles();
    DivideBands();
    if (!status_.ok()) {
      Discard(cuts_);
      Discard(borders_);
      return status_;
    }
    StoreCuts();
    StoreBorders();
    HULLCAST_RETURN_IF_ERROR(budget_.status());
    IndexTiles();
    HULLCAST_RETURN_IF_ERROR(budget_.status());
    return std::move(out_);
  }

 private:
  struct Border {
    float low_x, low_y, high_x, high_y;
    uint32_t segment;
  };

  // The lists of one depth of the recursion, kept for their memory.
  struct Level {
    Fragments before, on, after;
  };

  // Calls `visit` with each number below `count`, unless the budget stops it.
  template <typename Visit>
  void Repeat(size_t count, int steps_each, Visit visit) {
    constexpr size_t kRun = 1024;
    for (size_t i = 0; i < count;) {
      const size_t end = std::min(i + kRun, count);
      if (!budget_.Spend(steps_each * static_cast<int64_t>(end - i))) {
        status_ = budget_.status();
        return;
      }
      for (; i < end; ++i) visit(i);
    }
  }

  // Freeing a list this long takes time too, so the budget counts it.
  template <typename T>
  void Discard(std::deque<T>& list) {
    Repeat(list.size(), kStepsPerEntry, [&](size_t) { list.pop_back(); });
  }

  void ChooseTiles() {
    Rect bounds = segments_.empty() ? Rect{{0, 0}, {1, 1}} : Rect{};
    for (const auto& [a, b] : segments_) {
      bounds = bounds.Including(a).Including(b);
    }
    // Scaling up past the bounds' last bit could make the margin overflow.
    const double last_bit = ManhattanLength(bounds.low) * 0x1p-52;
    const double extent = std::max({bounds.LongerSide(), kMinExtent, last_bit});
    out_.origin = bounds.low;
    out_.scale = 1 / extent;
    // A caller's box has been rounded to doubles of the map's magnitude.
    const double magnitude = ManhattanLength(bounds.low) + extent;
    out_.margin = kMargin + magnitude * 0x1p-51 * out_.scale;

    const double count = std::max<double>(segments_.size(), 1);
    const Point2 unit = out_.ToUnit(bounds.high);
    const Point2 size = {std::max(unit.x, 1 / count),
                         std::max(unit.y, 1 / count)};
    out_.size = size;
    const double spacing = std::sqrt(size.x * size.y / count);
    out_.grain = max_depth_ > 0 ? kGrain * spacing * extent : Rect::kInfinity;
    if (max_depth_ > 0) {
      double rise = 0;
      for (const auto& [a, b] : segments_) {
        rise += std::abs(b.y - a.y) * out_.scale;
      }
      const double band_height =
          std::max(kBandHeight * spacing, rise / count / kMaxBandsPerSegment);
      out_.bands = static_cast<int>(std::ceil(size.y / band_height));
      out_.columns =
          static_cast<int>(std::ceil(size.x / (kColumnWidth * spacing)));
    }
    out_.tiles_per_unit = {out_.columns / size.x, out_.bands / size.y};
    out_.last_tile = {out_.columns - 1.0, out_.bands - 1.0};
    out_.tile_size =
        Point2{size.x / out_.columns, size.y / out_.bands} * extent;
  }

  void DivideBands() {
    std::vector<std::vector<uint32_t>> members(out_.bands);
    Repeat(segments_.size(), kStepsPerEntry, [&](size_t i) {
      const auto [first, last] = BandsOf(Whole(i));
      for (int band = first; band <= last; ++band) members[band].push_back(i);
    });
    Fragments fragments;
    for (int band = 0; band < out_.bands && status_.ok(); ++band) {
      fragments.clear();
      fragments.reserve(members[band].size());
      Repeat(members[band].size(), kStepsPerFragment, [&](size_t i) {
        fragments.push_back(PartIn(band, Whole(members[band][i])));
      });
      const auto first = static_cast<uint32_t>(borders_.size());
      const uint32_t root = DivideRegion(fragments, 0);
      out_.band_regions.push_back(
          {root, first, static_cast<uint32_t>(borders_.size())});
    }
  }

  Fragment Whole(uint32_t segment) const {
    return {{out_.ToUnit(segments_[segment].a), false},
            {out_.ToUnit(segments_[segment].b), false},
            segment};
  }

  std::pair<int, int> BandsOf(const Fragment& fragment) const {
    return std::minmax({out_.TileAtUnit(fragment.a.point).band,
                        out_.TileAtUnit(fragment.b.point).band});
  }

  // Cutting the whole segment each time keeps errors from adding up.
  Fragment PartIn(int band, const Fragment& whole) const {
    const auto [first, last] = BandsOf(whole);
    const Point2 a = whole.a.point;
    const Point2 b = whole.b.point;
    const auto trimmed = [&](const Fragment::End& end) -> Fragment::End {
      double y = end.point.y;
      if (band > first) y = std::max(y, BandEdge(band));
      if (band < last) y = std::min(y, BandEdge(band + 1));
      if (y == end.point.y) return end;
      return {Lerp(a, b, std::clamp((y - a.y) / (b.y - a.y), 0.0, 1.0)), true};
    };
    return {trimmed(whole.a), trimmed(whole.b), whole.segment};
  }

  double BandEdge(int band) const { return band / out_.tiles_per_unit.y; }

  Line ChooseCut(const Fragments& fragments) {
    across_.clear();
    ends_.clear();
    for (const Fragment& fragment : fragments) {
      if (fragment.RunsAcross()) across_.push_back(&fragment);
      if (!fragment.a.on_outline) ends_.push_back(fragment.a.point.x);
      if (!fragment.b.on_outline) ends_.push_back(fragment.b.point.x);
    }
    // Vertical cuts keep the borders in order from left to right, so they come
    // first for as long as they multiply few of the fragments that run across.
    if (4 * across_.size() < fragments.size()) {
      const auto median = ends_.begin() + std::ssize(ends_) / 2;
      std::ranges::nth_element(ends_, median);
      return Line::Vertical(*median);
    }
    const auto median = across_.begin() + std::ssize(across_) / 2;
    const Line typical = Line::Along(**median);
    std::ranges::nth_element(across_, median, {},
                             [&](const Fragment* fragment) {
                               return typical.At(fragment->Middle());
                             });
    return Line::Along(**median);
  }

  // Returns the index of the region's first cut.
  uint32_t DivideRegion(const Fragments& fragments, int depth) {
    if (fragments.empty() || !status_.ok()) return CellTables::kCell;
    cut_steps_left_ -= kStepsPerFragment * std::ssize(fragments);
    if (cut_steps_left_ < 0 ||
        borders_.size() + fragments.size() > max_borders_) {
      status_ = OverLimit(
          "the segments cross too often: they cut each other "
          "into more than the limit of ",
          max_borders_, " parts");
      return CellTables::kCell;
    }
    Level& level = levels_[depth];
    level.before.clear();
    level.on.clear();
    level.after.clear();
    const bool divides = depth < max_depth_;
    const Line line = divides ? ChooseCut(fragments) : Line{};
    if (divides) {
      level.before.reserve(fragments.size());
      level.after.reserve(fragments.size());
      Repeat(fragments.size(), kStepsPerFragment, [&](size_t i) {
        Divide(fragments[i], line, level.before, level.on, level.after);
      });
    }
    const Fragments& on = divides ? level.on : fragments;

    const auto index = static_cast<uint32_t>(cuts_.size());
    CellTables::Cut& cut = cuts_.emplace_back(
        CellTables::Cut{line.normal, line.offset, 0, 0, 0, 0});
    cut.before = DivideRegion(level.before, depth + 1);
    cut.first_border = borders_.size();
    Repeat(on.size(), kStepsPerEntry, [&](size_t i) { AddBorder(on[i]); });
    cut.end_border = borders_.size();
    cut.after = DivideRegion(level.after, depth + 1);
    return index;
  }

  void AddBorder(const Fragment& fragment) {
    // Rounding keeps order, so boxes that touch still touch as floats.
    const auto [low, high] = Rect::Around(fragment.a.point, fragment.b.point);
    borders_.push_back({static_cast<float>(low.x), static_cast<float>(low.y),
                        static_cast<float>(high.x), static_cast<float>(high.y),
                        fragment.segment});
  }

  void StoreCuts() {
    out_.cuts.reserve(cuts_.size());
    Repeat(cuts_.size(), kStepsPerEntry, [&](size_t) {
      out_.cuts.push_back(cuts_.front());
      cuts_.pop_front();
    });
  }

  void StoreBorders() {
    out_.border_count = borders_.size();
    const size_t padded = out_.border_count + CellTables::kPadding;
    const auto fields = {&out_.low_x, &out_.low_y, &out_.high_x, &out_.high_y,
                         &out_.a_x,   &out_.a_y,   &out_.b_x,    &out_.b_y};
    for (auto* field : fields) field->reserve(padded);
    out_.segment.reserve(padded);
    Repeat(borders_.size(), 2 * kStepsPerEntry, [&](size_t) {
      const Border& border = borders_.front();
      out_.low_x.push_back(border.low_x);
      out_.low_y.push_back(border.low_y);
      out_.high_x.push_back(border.high_x);
      out_.high_y.push_back(border.high_y);
      out_.segment.push_back(border.segment);
      const Fragment whole = Whole(border.segment);
      out_.a_x.push_back(static_cast<float>(whole.a.point.x));
      out_.a_y.push_back(static_cast<float>(whole.a.point.y));
      out_.b_x.push_back(static_cast<float>(whole.b.point.x));
      out_.b_y.push_back(static_cast<float>(whole.b.point.y));
      borders_.pop_front();
    });
    if (!status_.ok()) return;
    constexpr float kFarAway = 100;
    for (auto* field : fields) field->resize(padded, kFarAway);
    out_.segment.resize(padded);
  }

  // Goes column by column, as the sums lie in memory, and keeps in `rest` each
  // band's borders that it has yet to pass.
  void IndexTiles() {
    const size_t bands = out_.bands;
    out_.first_sums.resize(out_.columns * (bands + 1) + CellTables::kPadding);
    out_.end_sums.resize(out_.first_sums.size());
    const auto add = [&](std::vector<int32_t>& sums, int column, size_t band,
                         uint32_t border) {
      const size_t tile = column * (bands + 1) + band;
      sums[tile + 1] = static_cast<int32_t>(sums[tile] + border);
    };
    // The boxes were rounded to floats, either way.
    constexpr double kRounding = std::numeric_limits<float>::epsilon();
    const auto column_at = [&](double x) {
      return out_.TileAtUnit({x, 0}).column;
    };
    std::vector<CellTables::Region> rest = out_.band_regions;
    for (int column = 0; column < out_.columns; ++column) {
      Repeat(bands, kStepsPerEntry, [&](size_t band) {
        auto& [cut, first, end] = rest[band];
        while (first < end &&
               column_at(out_.high_x[first] + kRounding) < column) {
          ++first;
        }
        add(out_.first_sums, column, band, first);
      });
    }
    rest = out_.band_regions;
    for (int column = out_.columns - 1; column >= 0; --column) {
      Repeat(bands, kStepsPerEntry, [&](size_t band) {
        auto& [cut, first, end] = rest[band];
        while (end > first &&
               column_at(out_.low_x[end - 1] - kRounding) > column) {
          --end;
        }
        add(out_.end_sums, column, band, end);
      });
    }
  }

  const absl::Span<const Segment2> segments_;
  const int max_depth_;
  const size_t max_borders_;
  int64_t cut_steps_left_;
  Budget& budget_;
  absl::Status status_;
  std::vector<Level> levels_;
  std::vector<const Fragment*> across_;
  std::vector<double> ends_;
  // Unlike vectors, these grow without stopping to copy all that they hold.
  std::deque<CellTables::Cut> cuts_;
  std::deque<Border> borders_;
  CellTables out_;
};

}  // namespace

absl::StatusOr<Decomposition> Decomposition::Build(
    absl::Span<const Segment2> segments, Budget& budget) {
  HULLCAST_ASSIGN_OR_RETURN(
      CellTables tables,
      DecompositionBuilder(segments, kMaxDepth, kNoLimit, budget).Build());
  return Decomposition(std::move(tables));
}

absl::StatusOr<Decomposition> Decomposition::BuildTransient(
    absl::Span<const Segment2> segments, size_t curve_count, Budget& budget) {
  if (segments.size() >= kSegmentsWorthDividing &&
      curve_count >= kCurvesWorthDividing) {
    auto tables = DecompositionBuilder(
                      segments, kMaxDepth,
                      kTransientStepsPerSegment * std::ssize(segments), budget)
                      .Build();
    if (tables.ok()) return Decomposition(*std::move(tables));
    HULLCAST_RETURN_IF_ERROR(budget.status());
  }
  HULLCAST_ASSIGN_OR_RETURN(
      CellTables tables,
      DecompositionBuilder(segments, /*max_depth=*/0, kNoLimit, budget)
          .Build());
  return Decomposition(std::move(tables));
}

}  // namespace hullcast::bezier
