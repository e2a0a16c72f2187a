// De Casteljau subdivision in floating point, and its error bound.

#ifndef HULLCAST_CORE_BEZIER_PIECE_H_
#define HULLCAST_CORE_BEZIER_PIECE_H_

#include <algorithm>
#include <array>
#include <cmath>

#include "absl/types/span.h"
#include "core/bezier/segment_frame.h"
#include "core/geometry/point2.h"

namespace hullcast::bezier {

inline constexpr int kMaxDegree = 20;
// No piece is halved more often than this, which the error bound relies on.
inline constexpr int kMaxHalvings = 48;

// For Piece: the number of control points is known only at run time.
inline constexpr int kAnySize = 0;

// The part of a curve from `start` to `start + span`, as a curve of its own.
// Common sizes are template arguments, so that their loops unroll.
template <int kSize>
struct Piece {
  static constexpr int kCapacity = kSize == kAnySize ? kMaxDegree + 1 : kSize;

  std::array<Point2, kCapacity> points;
  int any_size;
  double start;
  double span;

  // The whole of `curve`, moved so that it starts at (0, 0). Errors are then
  // small beside the curve, however far out on the map it is.
  static Piece Whole(absl::Span<const Point2> curve) {
    Piece piece = Blank(static_cast<int>(curve.size()), 0, 1);
    piece.points[0] = {0, 0};
    for (int i = 1; i < piece.size(); ++i) {
      piece.points[i] = curve[i] - curve[0];
    }
    return piece;
  }

  static Piece Blank(int size, double start, double span) {
    Piece piece;
    piece.any_size = size;
    piece.start = start;
    piece.span = span;
    return piece;
  }

  int size() const { return kSize == kAnySize ? any_size : kSize; }
  Point2 front() const { return points[0]; }
  Point2 back() const { return points[size() - 1]; }
  absl::Span<const Point2> all() const {
    return absl::MakeConstSpan(points.data(), size());
  }

  // Budget steps for subdividing or testing it.
  int cost() const { return 8 + size() * size(); }

  bool CanHalve() const { return span > std::ldexp(1.0, -kMaxHalvings); }

  Rect Bounds() const {
    Rect box = {front(), front()};
    for (int i = 1; i < size(); ++i) box = box.Including(points[i]);
    return box;
  }

  // Bounds the distance, at any time, from a point that moves steadily along
  // the chord.
  double ChordDeviation() const {
    const int degree = size() - 1;
    double deviation = 0;
    for (int i = 1; i < degree; ++i) {
      const Point2 steady = Lerp(front(), back(), 1.0 * i / degree);
      deviation = std::max(deviation, Length(points[i] - steady));
    }
    // The two ends always have at least this much of the weight.
    return deviation * (1 - 2.0 / (1 << std::max(degree, 1)));
  }

  // De Casteljau subdivision at the middle.
  std::array<Piece, 2> Halves() const {
    std::array<Piece, 2> halves = {Blank(size(), start, span / 2),
                                   Blank(size(), start + span / 2, span / 2)};
    auto& row = halves[1].points;
    for (int i = 0; i < size(); ++i) row[i] = points[i];
    for (int level = 0; level < size(); ++level) {
      halves[0].points[level] = row[0];
      for (int i = 0; i + 1 < size() - level; ++i) {
        row[i] = (row[i] + row[i + 1]) * 0.5;
      }
    }
    return halves;
  }
};

// Bounds the error of any distance computed from the pieces of a curve of
// `size` points, where `magnitude` bounds every coordinate and length involved.
//
// In units of 2^-53 * magnitude: a halving rounds each coordinate `size` - 1
// times, which over kMaxHalvings and two axes comes to under 70 * `size`.
// Changing frame and measuring take under 40 more. This allows 128 * `size`.
inline double ErrorBound(int size, double magnitude) {
  return 0x1p-46 * size * magnitude + kLeastError;
}

// The point of `curve` at `t`, to within rounding.
inline Point2 PointAt(absl::Span<const Point2> curve, double t) {
  if (t == 1) return curve.back();
  std::array<Point2, kMaxDegree + 1> row;
  std::ranges::copy(curve, row.begin());
  for (size_t count = curve.size() - 1; count > 0; --count) {
    for (size_t i = 0; i < count; ++i) row[i] = Lerp(row[i], row[i + 1], t);
  }
  return row[0];
}

}  // namespace hullcast::bezier

#endif  // HULLCAST_CORE_BEZIER_PIECE_H_
