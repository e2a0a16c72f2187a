// Points, segments and rectangles in the plane.

#ifndef HULLCAST_CORE_GEOMETRY_POINT2_H_
#define HULLCAST_CORE_GEOMETRY_POINT2_H_

#include <algorithm>
#include <cmath>
#include <limits>

namespace hullcast {

// Left uninitialised by default, so that arrays of them cost nothing to make.
struct Point2 {
  double x;
  double y;

  friend bool operator==(const Point2&, const Point2&) = default;
};

inline Point2 operator+(Point2 a, Point2 b) { return {a.x + b.x, a.y + b.y}; }
inline Point2 operator-(Point2 a, Point2 b) { return {a.x - b.x, a.y - b.y}; }
inline Point2 operator*(Point2 a, double k) { return {a.x * k, a.y * k}; }
inline Point2 operator/(Point2 a, double k) { return {a.x / k, a.y / k}; }

inline double Dot(Point2 a, Point2 b) { return a.x * b.x + a.y * b.y; }
inline double Cross(Point2 a, Point2 b) { return a.x * b.y - a.y * b.x; }
inline double ManhattanLength(Point2 a) {
  return std::abs(a.x) + std::abs(a.y);
}
inline Point2 Lerp(Point2 a, Point2 b, double t) { return a + (b - a) * t; }

inline double Length(Point2 a) {
  // std::hypot is slow, and needed only where the square leaves the range.
  const double square = Dot(a, a);
  return std::isnormal(square) ? std::sqrt(square) : std::hypot(a.x, a.y);
}

// A closed segment. Its ends may be equal.
struct Segment2 {
  Point2 a;
  Point2 b;

  friend bool operator==(const Segment2&, const Segment2&) = default;
};

// A closed, axis-aligned rectangle, empty by default.
struct Rect {
  static constexpr double kInfinity = std::numeric_limits<double>::infinity();

  Point2 low = {kInfinity, kInfinity};
  Point2 high = {-kInfinity, -kInfinity};

  static Rect Around(Point2 a, Point2 b) { return Rect{a, a}.Including(b); }

  bool empty() const { return low.x > high.x; }
  double LongerSide() const { return std::max(high.x - low.x, high.y - low.y); }

  bool Contains(const Rect& other) const {
    return low.x <= other.low.x && low.y <= other.low.y &&
           high.x >= other.high.x && high.y >= other.high.y;
  }

  Rect Including(Point2 p) const {
    return {{std::min(low.x, p.x), std::min(low.y, p.y)},
            {std::max(high.x, p.x), std::max(high.y, p.y)}};
  }
  Rect Grown(double margin) const {
    return {low - Point2{margin, margin}, high + Point2{margin, margin}};
  }
  Rect Shifted(Point2 offset) const { return {low + offset, high + offset}; }
};

}  // namespace hullcast

#endif  // HULLCAST_CORE_GEOMETRY_POINT2_H_
