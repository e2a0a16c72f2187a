#include "tests/scan/sight_twin.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <utility>

namespace hullcast::sight_twin {
namespace {

// Points are relative to the eye. On a face they have its own two axes first.
using Polygon = std::vector<Point>;

constexpr double kMaxClearance = 1;
constexpr size_t kGapsTried = 24;
// A gap that is this share of its face across comes from rounding.
constexpr double kRounding = 1e-10;

Point Minus(Point a, Point b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}
Point Times(Point a, double k) { return {a[0] * k, a[1] * k, a[2] * k}; }
Point Mix(Point a, Point b, double t) {
  return Minus(a, Times(Minus(a, b), t));
}
double Dot(Point a, Point b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
double Norm(Point a) { return std::sqrt(Dot(a, a)); }
Point Cross(Point a, Point b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2],
          a[0] * b[1] - a[1] * b[0]};
}
Point NormalOf(const Polygon& p) {
  return Cross(Minus(p[1], p[0]), Minus(p[2], p[0]));
}

// Turns the axes so that `axis` is the last.
Point Turned(Point p, int axis) {
  return {p[(axis + 1) % 3], p[(axis + 2) % 3], p[axis]};
}

// The part where Dot(normal, point) <= limit.
Polygon Keep(const Polygon& polygon, Point normal, double limit) {
  Polygon kept;
  for (size_t i = 0; i < polygon.size(); ++i) {
    const Point a = polygon[i];
    const Point b = polygon[(i + 1) % polygon.size()];
    const double at_a = Dot(normal, a) - limit;
    const double at_b = Dot(normal, b) - limit;
    if (at_a <= 0) kept.push_back(a);
    if (at_a * at_b < 0) kept.push_back(Mix(a, b, at_a / (at_a - at_b)));
  }
  return kept;
}

// What `triangle` hides of the face from `low` to `high`.
Polygon Project(const Polygon& triangle, Point low, Point high) {
  const double depth = low[2];
  Polygon p = Keep(triangle, {0, 0, 1 / depth}, 1);
  p = Keep(p, {1, 0, -high[0] / depth}, 0);
  p = Keep(p, {-1, 0, low[0] / depth}, 0);
  p = Keep(p, {0, 1, -high[1] / depth}, 0);
  p = Keep(p, {0, -1, low[1] / depth}, 0);
  for (Point& corner : p) corner = Times(corner, depth / corner[2]);
  return p;
}

struct Edge {
  double At(double x) const {
    return Mix(from, to, (x - from[0]) / (to[0] - from[0]))[1];
  }
  // From left to right.
  Point from;
  Point to;
  size_t owner;
};

// Every x at which an edge ends or two cross, in order.
std::vector<double> SlabSides(const std::vector<Edge>& edges) {
  std::vector<double> sides;
  for (size_t i = 0; i < edges.size(); ++i) {
    sides.insert(sides.end(), {edges[i].from[0], edges[i].to[0]});
    for (size_t j = 0; j < i; ++j) {
      const double left = std::max(edges[i].from[0], edges[j].from[0]);
      const double right = std::min(edges[i].to[0], edges[j].to[0]);
      if (left >= right) continue;
      const double before = edges[i].At(left) - edges[j].At(left);
      const double after = edges[i].At(right) - edges[j].At(right);
      if (before * after < 0) {
        sides.push_back(std::lerp(left, right, before / (before - after)));
      }
    }
  }
  std::ranges::sort(sides);
  return sides;
}

// The trapezoids of the face that no shadow covers.
std::vector<Polygon> Gaps(const std::vector<Polygon>& shadows, Point low,
                          Point high) {
  const double z = low[2];
  // The face's own two edges come first, and have no owner.
  std::vector<Edge> edges = {{low, {high[0], low[1], z}, shadows.size()},
                             {{low[0], high[1], z}, high, shadows.size()}};
  for (size_t owner = 0; owner < shadows.size(); ++owner) {
    const Polygon& shadow = shadows[owner];
    for (size_t i = 0; i < shadow.size(); ++i) {
      const auto [a, b] =
          std::minmax(shadow[i], shadow[(i + 1) % shadow.size()]);
      if (a[0] < b[0]) edges.push_back({a, b, owner});
    }
  }
  const std::vector<double> sides = SlabSides(edges);
  std::vector<Polygon> gaps;
  std::vector<std::pair<double, const Edge*>> met;
  for (size_t slab = 1; slab < sides.size(); ++slab) {
    const double left = sides[slab - 1];
    const double right = sides[slab];
    if (right - left < kRounding * (high[0] - low[0])) continue;
    const double x = (left + right) / 2;
    met.clear();
    for (const Edge& edge : edges) {
      if (edge.from[0] < x && x < edge.to[0]) {
        met.emplace_back(edge.At(x), &edge);
      }
    }
    std::ranges::sort(met);
    // Going up, each edge enters its shadow or leaves it.
    std::vector<bool> is_in(shadows.size() + 1);
    is_in.back() = true;
    int covers = 1;
    for (size_t i = 1; i < met.size(); ++i) {
      const Edge& below = *met[i - 1].second;
      const Edge& above = *met[i].second;
      is_in[below.owner].flip();
      covers += is_in[below.owner] ? 1 : -1;
      const double height = met[i].first - met[i - 1].first;
      if (covers > 0 || height < kRounding * (high[1] - low[1])) continue;
      gaps.push_back({{left, below.At(left), z},
                      {right, below.At(right), z},
                      {right, above.At(right), z},
                      {left, above.At(left), z}});
    }
  }
  return gaps;
}

double AreaInPicture(Polygon quad, Point ahead) {
  for (Point& corner : quad) corner = Times(corner, 1 / Dot(corner, ahead));
  return Norm(Cross(Minus(quad[2], quad[0]), Minus(quad[3], quad[1]))) / 2;
}

double ToSegment(Point p, Point a, Point b) {
  const Point along = Minus(b, a);
  const double t = Dot(Minus(p, a), along) / Dot(along, along);
  return Norm(Minus(p, Mix(a, b, std::clamp(t, 0.0, 1.0))));
}

// From a triangle to the line from the eye to `end`, which does not pierce it.
double Distance(const Polygon& triangle, Point end) {
  double least = kMaxClearance;
  const Point normal = NormalOf(triangle);
  for (const Point p : {Point{}, end}) {
    bool is_over = true;
    for (size_t i = 0; i < 3; ++i) {
      const Point a = triangle[i];
      const Point b = triangle[(i + 1) % 3];
      least = std::min(least, ToSegment(p, a, b));
      is_over = is_over && Dot(Cross(Minus(b, a), Minus(p, a)), normal) > 0;
    }
    if (is_over) {
      least = std::min(
          least, std::abs(Dot(Minus(p, triangle[0]), normal)) / Norm(normal));
    }
  }
  for (size_t i = 0; i < 3; ++i) {
    // The point of each edge that is nearest to the endless line.
    const Point a = triangle[i];
    const Point b = triangle[(i + 1) % 3];
    const Point across = Cross(Minus(b, a), end);
    const double size = Dot(across, across);
    const double t = size == 0 ? 0 : -Dot(Cross(a, end), across) / size;
    least = std::min({least, ToSegment(a, {}, end),
                      ToSegment(Mix(a, b, std::clamp(t, 0.0, 1.0)), {}, end)});
  }
  return least;
}

// The triangles that face the eye, less those far to one side of every line.
std::vector<Polygon> Near(const std::vector<Triangle>& triangles, Point eye,
                          Point mins, Point maxs) {
  std::vector<Polygon> near;
  for (const auto& [corners, is_one_sided] : triangles) {
    bool is_near = true;
    for (int axis = 0; axis < 3 && is_near; ++axis) {
      const auto [low, high] =
          std::minmax({corners[0][axis], corners[1][axis], corners[2][axis]});
      is_near = low <= std::max(eye[axis], maxs[axis]) + kMaxClearance &&
                high >= std::min(eye[axis], mins[axis]) - kMaxClearance;
    }
    if (!is_near) continue;
    Polygon p = {Minus(corners[0], eye), Minus(corners[1], eye),
                 Minus(corners[2], eye)};
    if (Norm(NormalOf(p)) == 0) continue;
    if (!is_one_sided || Dot(NormalOf(p), p[0]) < 0) {
      near.push_back(std::move(p));
    }
  }
  return near;
}

}  // namespace

Answer Look(const std::vector<Triangle>& triangles, Point eye, Point mins,
            Point maxs) {
  const std::vector<Polygon> near = Near(triangles, eye, mins, maxs);
  Answer answer;
  double whole = 0;
  for (int axis = 0; axis < 3; ++axis) {
    Point low = Turned(Minus(mins, eye), axis);
    Point high = Turned(Minus(maxs, eye), axis);
    if (low[2] <= 0 && high[2] >= 0) continue;
    const Point ahead = Mix(low, high, 0.5);
    low[2] = high[2] = low[2] > 0 ? low[2] : high[2];
    whole += AreaInPicture(Gaps({}, low, high)[0], ahead);

    std::vector<Polygon> turned = near;
    std::vector<Polygon> shadows;
    for (Polygon& triangle : turned) {
      for (Point& corner : triangle) corner = Turned(corner, axis);
      Polygon shadow = Project(triangle, low, high);
      if (shadow.size() >= 3) shadows.push_back(std::move(shadow));
    }
    std::vector<std::pair<double, Point>> middles;
    for (const Polygon& gap : Gaps(shadows, low, high)) {
      middles.emplace_back(
          AreaInPicture(gap, ahead),
          Mix(Mix(gap[0], gap[1], 0.5), Mix(gap[2], gap[3], 0.5), 0.5));
      answer.exposure += middles.back().first;
    }
    std::ranges::sort(middles, std::greater());
    middles.resize(std::min(middles.size(), kGapsTried));
    for (const auto& [area, middle] : middles) {
      double clearance = kMaxClearance;
      for (const Polygon& triangle : turned) {
        if (clearance <= answer.clearance) break;
        clearance = std::min(clearance, Distance(triangle, middle));
      }
      answer.clearance = std::max(answer.clearance, clearance);
    }
  }
  answer.exposure /= whole;
  return answer;
}

}  // namespace hullcast::sight_twin
