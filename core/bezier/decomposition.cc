// Builds the decomposition.

#include "core/bezier/decomposition.h"

#include <cmath>
#include <utility>

#include "core/base/status.h"

namespace hullcast::bezier {
namespace {

// In unit coordinates, a point this near a cut counts as on it.
constexpr double kOnCut = 0x1p-42;
// Regions this deep are left undivided. Real maps stay far shallower.
constexpr int kMaxDepth = 96;
// Each level moves a stretch's ends off its segment by a few times 2^-53, and a
// stretch strays kOnCut from its region. This is well above the sum.
constexpr double kMargin = 0x1p-38;
// Bounds smaller than this are not scaled up further, lest the scale overflow.
constexpr double kMinExtent = 1e-280;

// Tile sizes, as multiples of the mean spacing between segments. Measured.
constexpr double kBandHeight = 1;
constexpr double kColumnWidth = 0.5;
constexpr double kGrain = 1;
// Bands are made higher until a segment crosses this many, on average.
constexpr double kMaxBandsPerSegment = 3;

constexpr int kStepsPerStretch = 20;

// The part of a segment that lies in the region being divided.
struct Stretch {
  struct End {
    Point2 point;
    // An end on the region's outline needs no wall.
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
  static Line Along(const Stretch& stretch) {
    const Point2 step = stretch.b.point - stretch.a.point;
    const double length = ManhattanLength(step);
    if (length <= kOnCut) return Vertical(stretch.a.point.x);
    if (step.y == 0) return Horizontal(stretch.a.point.y);
    const Point2 normal =
        Point2{step.y, -step.x} / std::copysign(length, step.y);
    return {normal, Dot(normal, stretch.a.point)};
  }

  double At(Point2 point) const { return Dot(normal, point) - offset; }
};

using Stretches = std::vector<Stretch>;

// Adds `stretch` to the list for where it lies, or a part to each side's.
void Divide(Stretch stretch, const Line& line, Stretches& before, Stretches& on,
            Stretches& after) {
  const double at_a = line.At(stretch.a.point);
  const double at_b = line.At(stretch.b.point);
  const bool is_before = std::min(at_a, at_b) < -kOnCut;
  const bool is_after = std::max(at_a, at_b) > kOnCut;
  stretch.a.on_outline |= std::abs(at_a) <= kOnCut;
  stretch.b.on_outline |= std::abs(at_b) <= kOnCut;
  if (is_before && is_after) {
    const Stretch::End crossing = {
        Lerp(stretch.a.point, stretch.b.point, at_a / (at_a - at_b)), true};
    (at_a < 0 ? before : after)
        .push_back({stretch.a, crossing, stretch.segment});
    (at_a < 0 ? after : before)
        .push_back({crossing, stretch.b, stretch.segment});
  } else {
    (is_before ? before : is_after ? after : on).push_back(stretch);
  }
}

class DecompositionBuilder {
 public:
  DecompositionBuilder(absl::Span<const Segment2> segments, bool divide,
                       Budget& budget)
      : segments_(segments),
        max_depth_(divide ? kMaxDepth : 0),
        max_borders_(std::min<size_t>(
            kMaxBorders + kMaxBordersPerSegment * segments.size(),
            std::numeric_limits<int32_t>::max() / 2)),
        budget_(budget),
        levels_(max_depth_ + 1) {}

  absl::StatusOr<CellTables> Build() && {
    ChooseTiles();
    for (const Stretches& band : CutIntoBands()) {
      const auto first = static_cast<uint32_t>(out_.segment.size());
      const uint32_t root = DivideRegion(band, 0);
      HULLCAST_RETURN_IF_ERROR(status_);
      out_.band_regions.push_back(
          {root, first, static_cast<uint32_t>(out_.segment.size())});
    }
    out_.border_count = out_.segment.size();
    IndexTiles();
    const size_t padded = out_.border_count + CellTables::kPadding;
    constexpr float kFarAway = 100;
    for (auto* field : {&out_.low_x, &out_.low_y, &out_.high_x, &out_.high_y,
                        &out_.a_x, &out_.a_y, &out_.b_x, &out_.b_y}) {
      field->resize(padded, kFarAway);
    }
    out_.segment.resize(padded);
    return std::move(out_);
  }

 private:
  // The lists of one depth of the recursion, kept for their memory.
  struct Level {
    Stretches before, on, after;
  };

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

  std::vector<Stretches> CutIntoBands() const {
    std::vector<Stretches> bands(out_.bands);
    for (uint32_t i = 0; i < segments_.size(); ++i) {
      const Point2 a = out_.ToUnit(segments_[i].a);
      const Point2 b = out_.ToUnit(segments_[i].b);
      const auto [first, last] =
          std::minmax({out_.TileAtUnit(a).band, out_.TileAtUnit(b).band});
      const Stretch whole = {{a, false}, {b, false}, i};
      for (int band = first; band <= last; ++band) {
        // Cutting the whole segment each time keeps errors from adding up.
        Stretch part = whole;
        const auto trim = [&](Stretch::End& end) {
          double y = end.point.y;
          if (band > first) y = std::max(y, BandEdge(band));
          if (band < last) y = std::min(y, BandEdge(band + 1));
          if (y == end.point.y) return;
          end = {Lerp(a, b, std::clamp((y - a.y) / (b.y - a.y), 0.0, 1.0)),
                 true};
        };
        trim(part.a);
        trim(part.b);
        bands[band].push_back(part);
      }
    }
    return bands;
  }

  double BandEdge(int band) const { return band / out_.tiles_per_unit.y; }

  Line ChooseCut(const Stretches& stretches) {
    across_.clear();
    ends_.clear();
    for (const Stretch& stretch : stretches) {
      if (stretch.RunsAcross()) across_.push_back(&stretch);
      if (!stretch.a.on_outline) ends_.push_back(stretch.a.point.x);
      if (!stretch.b.on_outline) ends_.push_back(stretch.b.point.x);
    }
    // Walls keep the borders in order from left to right, so they come first
    // for as long as they multiply few of the stretches that run across.
    if (4 * across_.size() < stretches.size()) {
      const auto median = ends_.begin() + std::ssize(ends_) / 2;
      std::ranges::nth_element(ends_, median);
      return Line::Vertical(*median);
    }
    const auto median = across_.begin() + std::ssize(across_) / 2;
    const Line typical = Line::Along(**median);
    std::ranges::nth_element(across_, median, {}, [&](const Stretch* stretch) {
      return typical.At(stretch->Middle());
    });
    return Line::Along(**median);
  }

  // Returns the index of the region's first cut.
  uint32_t DivideRegion(const Stretches& stretches, int depth) {
    if (stretches.empty() || !status_.ok()) return CellTables::kCell;
    if (!budget_.Spend(kStepsPerStretch * std::ssize(stretches))) {
      status_ = budget_.status();
    } else if (out_.segment.size() + stretches.size() > max_borders_) {
      status_ = OverLimit(
          "the segments cross too often: they cut each other "
          "into more than the limit of ",
          max_borders_, " parts");
    }
    const Line line = depth < max_depth_ ? ChooseCut(stretches) : Line{};
    auto& [before, on, after] = levels_[depth];
    before.clear();
    on.clear();
    after.clear();
    for (const Stretch& stretch : stretches) {
      Divide(stretch, line, before, on, after);
    }

    const auto index = static_cast<uint32_t>(out_.cuts.size());
    out_.cuts.emplace_back();
    const uint32_t before_cut = DivideRegion(before, depth + 1);
    const auto first = static_cast<uint32_t>(out_.segment.size());
    for (const Stretch& stretch : on) AddBorder(stretch);
    const auto end = static_cast<uint32_t>(out_.segment.size());
    const uint32_t after_cut = DivideRegion(after, depth + 1);
    out_.cuts[index] = {line.normal, line.offset, before_cut,
                        after_cut,   first,       end};
    return index;
  }

  void AddBorder(const Stretch& stretch) {
    // Rounding keeps order, so boxes that touch still touch as floats.
    const Rect box = Rect::Around(stretch.a.point, stretch.b.point);
    out_.low_x.push_back(static_cast<float>(box.low.x));
    out_.low_y.push_back(static_cast<float>(box.low.y));
    out_.high_x.push_back(static_cast<float>(box.high.x));
    out_.high_y.push_back(static_cast<float>(box.high.y));
    out_.segment.push_back(stretch.segment);
    const Point2 a = out_.ToUnit(segments_[stretch.segment].a);
    const Point2 b = out_.ToUnit(segments_[stretch.segment].b);
    out_.a_x.push_back(static_cast<float>(a.x));
    out_.a_y.push_back(static_cast<float>(a.y));
    out_.b_x.push_back(static_cast<float>(b.x));
    out_.b_y.push_back(static_cast<float>(b.y));
  }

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
    for (size_t band = 0; band < bands; ++band) {
      const CellTables::Region& region = out_.band_regions[band];
      uint32_t first = region.first_border;
      for (int column = 0; column < out_.columns; ++column) {
        while (first < region.end_border &&
               column_at(out_.high_x[first] + kRounding) < column) {
          ++first;
        }
        add(out_.first_sums, column, band, first);
      }
      uint32_t end = region.end_border;
      for (int column = out_.columns - 1; column >= 0; --column) {
        while (end > region.first_border &&
               column_at(out_.low_x[end - 1] - kRounding) > column) {
          --end;
        }
        add(out_.end_sums, column, band, end);
      }
    }
  }

  const absl::Span<const Segment2> segments_;
  const int max_depth_;
  const size_t max_borders_;
  Budget& budget_;
  absl::Status status_;
  std::vector<Level> levels_;
  std::vector<const Stretch*> across_;
  std::vector<double> ends_;
  CellTables out_;
};

}  // namespace

absl::StatusOr<Decomposition> Decomposition::Build(
    absl::Span<const Segment2> segments, Budget& budget) {
  HULLCAST_ASSIGN_OR_RETURN(
      CellTables tables,
      DecompositionBuilder(segments, /*divide=*/true, budget).Build());
  return Decomposition(std::move(tables));
}

Decomposition Decomposition::Undivided(absl::Span<const Segment2> segments) {
  // The work is linear and passes no limit, so it cannot fail.
  Budget ample(nullptr, kStepsPerStretch * std::ssize(segments));
  return Decomposition(
      *DecompositionBuilder(segments, /*divide=*/false, ample).Build());
}

}  // namespace hullcast::bezier
