#include "core/bezier/blocked_region.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <utility>

#include "core/bezier/pair.h"

namespace hullcast::bezier {
namespace {

constexpr double kPi = std::numbers::pi;
constexpr int kStepsPerElement = 100;

// Half the chord of a circle, along a line `offset` from its centre.
double HalfChord(double radius, double offset) {
  return std::sqrt(radius - offset) * std::sqrt(radius + offset);
}

double AngleOf(Point2 vector) { return std::atan2(vector.y, vector.x); }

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
  // The law of cosines, with no length squared.
  const double cosine = (distance + (radius - other.radius) / distance *
                                        (radius + other.radius)) /
                        (2 * radius);
  const double half = std::acos(std::clamp(cosine, -1.0, 1.0));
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

std::vector<BlockedRegion::Element> BlockedRegion::ElementsNear(
    const Rect& box) {
  std::vector<Element> elements;
  ForEachObstacleSet(scene_, [&](const ObstacleSet& set) {
    const Obstacles& obstacles = set.obstacles;
    obstacles.cells().Find(box.Grown(obstacles.greatest_radius()), candidates_);
    if (!budget_.Spend(candidates_.steps() +
                       kStepsPerElement * (1 + std::ssize(candidates_)))) {
      return false;
    }
    candidates_.MakeDistinct();
    for (const uint32_t segment : candidates_) {
      const double radius = obstacles.radius(segment);
      if (radius > 0 || obstacles.owner(segment).area != Owner::kNoArea) {
        elements.push_back(
            {obstacles.frame(segment), radius, set.first_segment + segment});
      }
    }
    return true;
  });
  return elements;
}

bool BlockedRegion::IsInArea(Point2 point) {
  return !ForEachObstacleSet(scene_, [&](const ObstacleSet& set) {
    return !set.obstacles.Blocks(point, candidates_, budget_);
  });
}

bool BlockedRegion::Contains(Point2 point) {
  return IsInArea(point) ||
         std::ranges::any_of(
             ElementsNear({point, point}), [&](const Element& element) {
               return Length(point - element.frame.origin) < element.radius;
             });
}

bool BlockedRegion::MayTouch(Curve curve) {
  const LocalCurve<kAnySize> local(curve);
  return std::ranges::any_of(
      ElementsNear(BoundsOf({curve})), [&](const Element& element) {
        const Pair<kAnySize> pair(local, element.frame, element.radius);
        const Piece<kAnySize> piece = pair.InFrame(local.whole);
        return std::max(pair.Gap(piece.Bounds()), pair.TightGap(piece)) <=
               pair.reach();
      });
}

const std::vector<BlockedRegion::Interval>& BlockedRegion::ExposedParts(
    const Element& element) {
  const auto [entry, is_new] = exposed_parts_.try_emplace(element.segment);
  std::vector<Interval>& exposed = entry->second;
  if (!is_new) return exposed;

  const auto& [frame, radius, segment] = element;
  const bool is_disc = radius > 0;
  const double margin = Resolution(frame.origin, frame.length + radius);
  Crossings crossings;
  for (const Element& other : ElementsNear(
           Rect::Around(frame.origin, frame.end()).Grown(radius + margin))) {
    if (other.segment == segment) continue;
    is_disc ? crossings.AddToCircle(element, other, margin)
            : crossings.AddToSide(element, other, margin);
  }
  auto& [cuts, covered] = crossings;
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
      best = {nearest, distance, element.segment,
              is_disc ? SegmentFrame{nearest, {1, 0}, 0}
                      : SegmentFrame{element.frame.At(low),
                                     element.frame.direction, high - low}};
    }
  }
}

std::optional<BlockedRegion::BorderPoint> BlockedRegion::NearestBorder(
    Point2 point) {
  double reach = Rect::kInfinity;
  Rect everything;
  ForEachObstacleSet(scene_, [&](const ObstacleSet& set) {
    const Rect bounds =
        set.obstacles.bounds().Grown(set.obstacles.greatest_radius());
    everything = everything.Including(bounds.low).Including(bounds.high);
    reach = std::min(reach, set.obstacles.cells().grain());
    return true;
  });
  std::optional<BorderPoint> best;
  std::vector<std::pair<double, const Element*>> by_distance;
  while (budget_.status().ok()) {
    const Rect box = Rect{point, point}.Grown(reach);
    const std::vector<Element> elements = ElementsNear(box);
    by_distance.clear();
    for (const Element& element : elements) {
      by_distance.emplace_back(
          std::abs(element.frame.DistanceTo(point) - element.radius), &element);
    }
    std::ranges::sort(by_distance);
    for (const auto& [distance, element] : by_distance) {
      if (best && distance >= best->distance) break;
      OfferNearest(*element, point, best);
    }
    if ((best && best->distance <= reach) || box.Contains(everything)) break;
    reach = best ? best->distance : 2 * reach + kLeastError;
  }
  return best;
}

}  // namespace hullcast::bezier
