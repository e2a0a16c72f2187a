#include "core/bezier/blocked_region.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <numbers>
#include <utility>

namespace hullcast::bezier {
namespace {

constexpr double kPi = std::numbers::pi;
constexpr int kStepsPerElement = 100;

// Half the chord of a circle, along a line `offset` from its centre.
double HalfChord(double radius, double offset) {
  return std::sqrt(radius - offset) * std::sqrt(radius + offset);
}

}  // namespace

void BlockedRegion::Crossings::AddToSide(const Element& side,
                                         const Element& other, double margin) {
  const Point2 a = side.frame.ToFrame(other.frame.origin);
  if (other.radius > 0) {
    if (std::abs(a.y) >= other.radius) return;
    const double half = HalfChord(other.radius, a.y);
    covered.push_back({a.x - half, a.x + half});
    return;
  }
  const Point2 b = side.frame.ToFrame(other.frame.end());
  if (std::abs(a.y) <= margin) cuts.push_back(a.x);
  if (std::abs(b.y) <= margin) cuts.push_back(b.x);
  if ((a.y < 0) != (b.y < 0)) cuts.push_back(Lerp(a, b, a.y / (a.y - b.y)).x);
}

void BlockedRegion::Crossings::AddToCircle(const Element& disc,
                                           const Element& other,
                                           double margin) {
  const Point2 centre = disc.frame.origin;
  const double radius = disc.radius;
  if (other.radius == 0) {
    const Point2 framed = other.frame.ToFrame(centre);
    if (std::abs(framed.y) > radius + margin) return;
    const double half = HalfChord(radius, std::min(std::abs(framed.y), radius));
    for (const double x : {framed.x - half, framed.x + half}) {
      if (x < -margin || x > other.frame.length + margin) continue;
      cuts.push_back(AngleOf(other.frame.At(x) - centre));
    }
    return;
  }
  const Point2 to_other = other.frame.origin - centre;
  const double distance = Length(to_other);
  if (distance <= radius - other.radius || distance >= radius + other.radius) {
    return;
  }
  if (distance <= other.radius - radius) {
    covered.push_back({-kPi, kPi});
    return;
  }
  // The half-angle form of the law of cosines. An arc cosine would round away
  // the arc that a small disc covers on a huge one.
  const double nearest =
      std::clamp(radius - distance, -other.radius, other.radius);
  const double farthest = std::max(radius + distance, other.radius);
  const double half = 2 * std::atan2(HalfChord(other.radius, nearest),
                                     HalfChord(farthest, other.radius));
  const double middle = AngleOf(to_other);
  for (const double angle : {middle, middle - std::copysign(2 * kPi, middle)}) {
    covered.push_back({angle - half, angle + half});
  }
}

Point2 BlockedRegion::PointOn(const Element& element, double position) {
  if (element.radius == 0) return element.frame.At(position);
  return element.frame.origin +
         Point2{std::cos(position), std::sin(position)} * element.radius;
}

BlockedRegion::Element BlockedRegion::ElementOf(const ObstacleSet& set,
                                                uint32_t segment) {
  return {set.obstacles.frame(segment), set.obstacles.radius(segment),
          set.first_segment + segment};
}

template <typename Visit>
void BlockedRegion::ForEachElementNear(const Rect& box, Visit visit) {
  ForEachObstacleSet(scene_, [&](const ObstacleSet& set) {
    const Obstacles& obstacles = set.obstacles;
    obstacles.cells().Find(box.Grown(obstacles.greatest_radius()), candidates_);
    if (!budget_.Spend(candidates_.steps() +
                       kStepsPerElement * (1 + std::ssize(candidates_)))) {
      return false;
    }
    for (const uint32_t segment : candidates_) {
      if (IsElement(obstacles, segment)) visit(ElementOf(set, segment));
    }
    return true;
  });
}

bool BlockedRegion::IsInArea(Point2 point) {
  AreaCursor* cursor = cursors_.data();
  return !ForEachObstacleSet(scene_, [&](const ObstacleSet& set) {
    return !set.obstacles.Blocks(point, candidates_, budget_, cursor++);
  });
}

bool BlockedRegion::Contains(Point2 point) {
  if (IsInArea(point)) return true;
  bool is_in_disc = false;
  ForEachElementNear({point, point}, [&](const Element& element) {
    is_in_disc |= Length(point - element.frame.origin) < element.radius;
  });
  return is_in_disc;
}

const std::vector<BlockedRegion::Interval>& BlockedRegion::ExposedParts(
    const Element& element) {
  const auto [entry, is_new] = exposed_parts_.try_emplace(element.segment);
  std::vector<Interval>& exposed = entry->second;
  if (!is_new) return exposed;

  const auto& [frame, radius, segment] = element;
  const bool is_disc = radius > 0;
  const double margin = Resolution(frame.origin, frame.length + radius);
  auto& [cuts, covered] = crossings_;
  cuts.clear();
  covered.clear();
  ForEachElementNear(
      Rect::Around(frame.origin, frame.end()).Grown(radius + margin),
      [&](const Element& other) {
        if (other.segment == element.segment) return;
        is_disc ? crossings_.AddToCircle(element, other, margin)
                : crossings_.AddToSide(element, other, margin);
      });
  const Interval whole =
      is_disc ? Interval{-kPi, kPi} : Interval{0, frame.length};
  covered.push_back({whole.high, Rect::kInfinity});
  cuts.push_back(Rect::kInfinity);
  std::ranges::sort(covered, {}, &Interval::low);
  std::ranges::sort(cuts);

  const auto has_free_side = [&](double position) {
    const Point2 point = PointOn(element, position);
    if (is_disc) {
      return !IsInArea(PointOn({frame, radius + margin, segment}, position));
    }
    return !IsInArea(point + frame.normal() * margin) ||
           !IsInArea(point - frame.normal() * margin);
  };
  const double shortest = is_disc ? std::min(margin / radius, 1.0) : margin;
  // Between cuts, what no disc covers is either all exposed or all hidden.
  double low = whole.low;
  for (const Interval& cover : covered) {
    while (low < cover.low && budget_.Spend(kStepsPerElement)) {
      const double high =
          std::min(*std::ranges::upper_bound(cuts, low), cover.low);
      if (high - low > shortest && has_free_side((low + high) / 2)) {
        exposed.push_back({low, high});
      }
      low = high;
    }
    low = std::max(low, cover.high);
  }
  return exposed;
}

void BlockedRegion::OfferNearest(const Element& element, Point2 point,
                                 std::optional<BorderPoint>& best) {
  const bool is_disc = element.radius > 0;
  const double position = is_disc ? AngleOf(point - element.frame.origin)
                                  : element.frame.ToFrame(point).x;
  for (const auto [low, high] : ExposedParts(element)) {
    if (!budget_.Spend(kStepsPerElement)) return;
    // Angles wrap round, so either end of an arc may be the nearer.
    for (const double tried : {std::clamp(position, low, high), low, high}) {
      const Point2 nearest = PointOn(element, tried);
      const double distance = Length(nearest - point);
      if (best && distance >= best->distance) continue;
      const auto& [frame, radius, segment] = element;
      const Part part =
          is_disc
              ? Part{{nearest, {1, 0}, 0}, {frame.origin, radius}, {low, high}}
              : Part{{frame.At(low), frame.direction, high - low}};
      best = {nearest, distance, segment, part, frame.length + radius};
    }
  }
}

std::optional<BlockedRegion::BorderPoint> BlockedRegion::NearestBorder(
    Point2 point, double expected) {
  double reach = expected;
  Rect everything;
  ForEachObstacleSet(scene_, [&](const ObstacleSet& set) {
    const Rect bounds =
        set.obstacles.bounds().Grown(set.obstacles.greatest_radius());
    everything = everything.Including(bounds.low).Including(bounds.high);
    reach = std::min(reach, set.obstacles.cells().grain());
    return true;
  });
  // Elements are offered in order of distance and number, whatever the reach of
  // each round, so that the same one wins a tie.
  std::optional<BorderPoint> best;
  double searched = -1;
  while (budget_.status().ok()) {
    const Rect box = Rect{point, point}.Grown(reach);
    if (box.Contains(everything)) reach = Rect::kInfinity;
    by_distance_.clear();
    ForEachElementNear(box, [&](const Element& element) {
      const double distance =
          std::abs(element.frame.DistanceTo(point) - element.radius);
      if (distance > searched && distance <= reach) {
        by_distance_.emplace_back(distance, element.segment);
      }
    });
    std::ranges::make_heap(by_distance_, std::greater());
    for (; !by_distance_.empty(); by_distance_.pop_back()) {
      std::ranges::pop_heap(by_distance_, std::greater());
      const auto [distance, segment] = by_distance_.back();
      if (best && distance >= best->distance) break;
      const ObstacleSet set = SetOf(scene_, segment);
      OfferNearest(ElementOf(set, segment - set.first_segment), point, best);
    }
    if ((best && best->distance <= reach) || reach == Rect::kInfinity) break;
    searched = reach;
    if (best) expected = best->distance;
    reach = 2 * reach + kLeastError;
    if (expected > searched) reach = std::min(reach, expected);
  }
  return best;
}

}  // namespace hullcast::bezier
