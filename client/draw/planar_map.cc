#include "client/draw/planar_map.h"

#include <algorithm>
#include <map>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "client/draw/model.h"
#include "core/base/status.h"

namespace hullcast::draw {
namespace {

using Line = std::vector<Point2>;

// Joins segments end to end. Those of an area give closed rings, and however
// they are joined, the same points are surrounded an odd number of times.
std::vector<Line> Join(absl::Span<const Segment2> segments) {
  absl::flat_hash_map<std::pair<double, double>,
                      absl::InlinedVector<uint32_t, 4>>
      at_end;
  at_end.reserve(segments.size());
  for (uint32_t i = 0; i < segments.size(); ++i) {
    for (const Point2 end : {segments[i].a, segments[i].b}) {
      at_end[{end.x, end.y}].push_back(i);
    }
  }
  std::vector<Line> lines;
  std::vector<bool> used(segments.size());
  for (size_t first = 0; first < segments.size(); ++first) {
    if (used[first]) continue;
    Line& line = lines.emplace_back(1, segments[first].a);
    for (size_t i = first;;) {
      used[i] = true;
      line.push_back(segments[i].a == line.back() ? segments[i].b
                                                  : segments[i].a);
      auto& others = at_end[{line.back().x, line.back().y}];
      while (!others.empty() && used[others.back()]) others.pop_back();
      if (others.empty()) break;
      i = others.back();
    }
  }
  return lines;
}

// Which sides of `view` a point is beyond, a bit for each.
int SidesBeyond(Point2 point, const Rect& view) {
  return (point.x < view.low.x ? 1 : 0) | (point.x > view.high.x ? 2 : 0) |
         (point.y < view.low.y ? 4 : 0) | (point.y > view.high.y ? 8 : 0);
}

// `line` in pixels, without the corners that make no difference: those that cut
// a corner out of view, and those too near the last to tell apart. Empty if
// none of it shows.
Line Thinned(const Line& line, const Frame& frame, double least_step) {
  const Rect view = Rect{{0, 0}, frame.size}.Grown(4);
  Line kept;
  Rect bounds;
  for (const Point2 point : line) {
    const Point2 pixel = frame.ToPixels(point);
    bounds = bounds.Including(pixel);
    const size_t size = kept.size();
    if (size >= 2 &&
        ((SidesBeyond(kept[size - 2], view) & SidesBeyond(kept.back(), view) &
          SidesBeyond(pixel, view)) != 0 ||
         Length(kept.back() - kept[size - 2]) < least_step)) {
      kept.pop_back();
    }
    kept.push_back(pixel);
  }
  if (!Overlap(bounds, view)) kept.clear();
  return kept;
}

}  // namespace

absl::StatusOr<PlanarMap> PlanarMap::Fetch(const Job& job) {
  v1::GetSegmentsRequest request;
  request.set_map(job.map.name());
  request.set_count(1 << 16);
  PlanarMap planar;
  while (planar.segments.size() < job.map.segment_count()) {
    request.set_first(planar.segments.size());
    HULLCAST_ASSIGN_OR_RETURN(const auto page, job.Ask(request));
    for (const v1::Segment& segment : page.segments()) {
      planar.segments.push_back(
          {FromProto(segment.a()), FromProto(segment.b())});
    }
    planar.areas.insert(planar.areas.end(), page.areas().begin(),
                        page.areas().end());
    planar.features.insert(planar.features.end(), page.features().begin(),
                           page.features().end());
    planar.unbounded_area = page.unbounded_area();
  }
  return planar;
}

void PlanarMap::Draw(Panel& panel) const {
  const Frame& frame = panel.frame();
  std::map<uint32_t, std::vector<Segment2>> by_area;
  size_t in_view = 0;
  for (size_t i = 0; i < segments.size(); ++i) {
    const bool shows =
        Overlap(Rect::Around(segments[i].a, segments[i].b), frame.world);
    in_view += shows ? 1 : 0;
    if (shows || areas[i] != 0) by_area[areas[i]].push_back(segments[i]);
  }
  // With fewer pixels than this for each segment, outlines would hide the map.
  constexpr double kCrowded = 30;
  const bool is_crowded = in_view * kCrowded > frame.size.x * frame.size.y;
  const Pen& pen = is_crowded ? pens::kBlocked : pens::kOutlined;
  const double least_step = is_crowded ? 0.9 : 0.3;

  Path thin;
  for (const auto& [area, borders] : by_area) {
    const std::vector<Line> lines = Join(borders);
    Path rings;  // Areas may overlap, so each needs a path of its own.
    if (area != 0 && area == unbounded_area) {
      rings.AddRect(Rect{{0, 0}, frame.size}.Grown(4));
    }
    for (const Line& line : lines) {
      Line pixels = Thinned(line, frame, least_step);
      if (area == 0) {
        thin.AddLine(pixels);
      } else if (!pixels.empty()) {
        pixels.pop_back();
        rings.AddPolygon(pixels);
      }
    }
    panel.Draw(pen, rings);
  }
  panel.Draw(pens::kThinWall, thin);
}

void PlanarMap::DrawNames(Panel& panel) const {
  constexpr size_t kMostNames = 200;
  const Frame& frame = panel.frame();
  struct Name {
    double size;
    Point2 place;
    const v1::Feature* feature;
  };
  std::vector<Name> names;
  for (const v1::Feature& feature : features) {
    if (feature.name().empty()) continue;
    const auto own = absl::MakeSpan(segments).subspan(feature.first_segment(),
                                                      feature.segment_count());
    Rect bounds;
    for (const auto& [a, b] : own) bounds = bounds.Including(a).Including(b);
    const double size = bounds.LongerSide() * frame.scale;
    if (!Overlap(bounds, frame.world) ||
        size < std::min(WidthOf(feature.name()) * 1.2, frame.size.x / 4)) {
      continue;
    }
    // The middle of a polyline's bounds may be nowhere near it.
    const auto [a, b] =
        areas[feature.first_segment()] != 0
            ? Segment2{bounds.low, bounds.high}
            : std::ranges::max(own, {}, [](const Segment2& each) {
                return Length(each.b - each.a);
              });
    names.push_back({size, Lerp(a, b, 0.5), &feature});
  }
  // Largest first, and then in the map's order.
  std::ranges::sort(names, {}, [](const Name& name) {
    return std::pair(-name.size, name.feature);
  });
  names.resize(std::min(names.size(), kMostNames));
  for (const Name& name : names) {
    panel.Name(name.place, name.feature->name());
  }
}

}  // namespace hullcast::draw
