// Narrow-phase tests of a moving footprint against one segment.
//
// A polygon and a segment that start apart first come within a distance of each
// other either at a vertex of the polygon or at an end of the segment. So it is
// enough to follow the vertices in the segment's frame, and the segment's ends
// in the mover's. Over a short piece of a move, each of those points stays near
// the chord between its first and last positions.

#ifndef HULLCAST_CORE_BEZIER_FOOTPRINT_PAIR_H_
#define HULLCAST_CORE_BEZIER_FOOTPRINT_PAIR_H_

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "absl/container/inlined_vector.h"
#include "core/bezier/footprint.h"
#include "core/bezier/moves.h"
#include "core/bezier/segment_frame.h"
#include "core/geometry/point2.h"

namespace hullcast::bezier {

// A chord from `a` to `b`, and a segment from (0, 0) to (length, 0).
struct ChordAndSegment {
  // A lower bound on their distance, from their AABBs.
  double BoxGap() const {
    return std::max({std::min(a.y, b.y), -std::max(a.y, b.y),
                     std::min(a.x, b.x) - length, -std::max(a.x, b.x)});
  }

  // Whether their distance is below `limit`. If they cross, the distance counts
  // as negative: it is how far one must move to separate them.
  bool AreWithin(double limit) const {
    if (BoxGap() >= limit) return false;
    const SegmentFrame chord = SegmentFrame::Of({a, b});
    const Point2 c = chord.ToFrame({0, 0});
    const Point2 d = chord.ToFrame({length, 0});
    const double depth = std::min({std::max(a.y, b.y), -std::min(a.y, b.y),
                                   std::max(c.y, d.y), -std::min(c.y, d.y)});
    if (depth > 0) return -depth < limit;
    return limit > 0 &&
           std::min({Length(OffsetFromSegment(length, a)),
                     Length(OffsetFromSegment(length, b)),
                     Length(OffsetFromSegment(chord.length, c)),
                     Length(OffsetFromSegment(chord.length, d))}) < limit;
  }

  // The fraction of the chord that lies before its first point within `limit`
  // of the segment, or 1. Those points make up a rectangle and two discs.
  double Entry(double limit) const {
    if (Length(OffsetFromSegment(length, a)) <= limit) return 0;
    double entry = 1;
    const double height = std::abs(a.y) - limit;
    const double descent = a.y > 0 ? a.y - b.y : b.y - a.y;
    if (height > 0 && height <= descent) {
      const double x = Lerp(a, b, height / descent).x;
      if (x >= 0 && x <= length) entry = height / descent;
    }
    const SegmentFrame chord = SegmentFrame::Of({a, b});
    for (const double end : {0.0, length}) {
      const Point2 centre = chord.ToFrame({end, 0});
      if (std::abs(centre.y) > limit || centre.x < 0) continue;
      const double x =
          centre.x - std::sqrt(limit - centre.y) * std::sqrt(limit + centre.y);
      if (x < entry * chord.length) entry = std::max(x, 0.0) / chord.length;
    }
    return entry;
  }

  Point2 a;
  Point2 b;
  double length;
};

// `segment` in the frame of a mover at `pose`.
inline SegmentFrame ToMover(const Pose& pose, const SegmentFrame& segment) {
  return {pose.ToMover(segment.origin),
          RotateInto(pose.forward, segment.direction), segment.length};
}

// Whether `segment`, in the mover's frame, is within `limit` of the footprint
// or its interior. A negative limit asks for an overlap of that depth.
inline bool IsWithin(const Footprint& footprint, const SegmentFrame& segment,
                     double limit) {
  Point2 previous = segment.ToFrame(footprint.edges().back().origin);
  for (const SegmentFrame& edge : footprint.edges()) {
    const Point2 vertex = segment.ToFrame(edge.origin);
    if (ChordAndSegment{previous, vertex, segment.length}.AreWithin(limit)) {
      return true;
    }
    previous = vertex;
  }
  const auto is_inside = [&](Point2 end) {
    return footprint.bounds().Contains({end, end}) &&
           footprint.SignedDistance(end) < limit;
  };
  return is_inside(segment.origin) || is_inside(segment.end());
}

// The midpoint of each part into which the outline cuts `segment`, in the
// mover's frame. A vertex within `margin` of the segment cuts it too.
inline absl::InlinedVector<Point2, 8> MidpointsOfParts(
    const Footprint& footprint, const SegmentFrame& segment, double margin) {
  absl::InlinedVector<double, 8> cuts = {0, segment.length};
  const auto cut = [&](double x) {
    if (x > 0 && x < segment.length) cuts.push_back(x);
  };
  for (const SegmentFrame& edge : footprint.edges()) {
    const Point2 a = segment.ToFrame(edge.origin);
    const Point2 b = segment.ToFrame(edge.end());
    if (std::abs(a.y) <= margin) cut(a.x);
    if ((a.y < 0) != (b.y < 0)) cut(Lerp(a, b, a.y / (a.y - b.y)).x);
  }
  std::ranges::sort(cuts);
  absl::InlinedVector<Point2, 8> midpoints;
  for (size_t i = 1; i < cuts.size(); ++i) {
    midpoints.push_back(segment.At((cuts[i - 1] + cuts[i]) / 2));
  }
  return midpoints;
}

// The point of `segment`, in the mover's frame, that is nearest to the
// footprint, or one that is in it.
inline Point2 NearestToFootprint(const Footprint& footprint,
                                 const SegmentFrame& segment) {
  Point2 best = segment.origin;
  double least = footprint.SignedDistance(best);
  const auto offer = [&](double x) {
    const Point2 point = segment.At(std::clamp(x, 0.0, segment.length));
    const double distance = footprint.SignedDistance(point);
    if (distance >= least) return;
    least = distance;
    best = point;
  };
  if (segment.length == 0) return best;
  offer(segment.length);
  for (const SegmentFrame& edge : footprint.edges()) {
    const Point2 a = segment.ToFrame(edge.origin);
    const Point2 b = segment.ToFrame(edge.end());
    offer(a.x);
    if ((a.y < 0) != (b.y < 0)) offer(Lerp(a, b, a.y / (a.y - b.y)).x);
  }
  return best;
}

// A footprint and a segment over one piece of a move, with every point taken to
// follow its chord. The caller adds the deviation from that to each limit.
class FootprintPair {
 public:
  FootprintPair(const Footprint& footprint, const SegmentFrame& segment,
                const Pose& first, const Pose& last)
      : footprint_(footprint),
        first_(ToMover(first, segment)),
        last_(ToMover(last, segment)) {}

  // The segment in the mover's frame, at each end of the piece.
  const SegmentFrame& first() const { return first_; }
  const SegmentFrame& last() const { return last_; }

  // A quick separating axis test, along the mover's axes and the segment's
  // normal. True proves that the interior, too, stays beyond `limit`.
  bool IsSeparated(double limit) const {
    const Rect path = Rect::Around(first_.origin, last_.origin)
                          .Including(first_.end())
                          .Including(last_.end());
    const Rect& body = footprint_.bounds();
    if (std::max({path.low.x - body.high.x, body.low.x - path.high.x,
                  path.low.y - body.high.y, body.low.y - path.high.y}) >
        limit) {
      return true;
    }
    double low = Rect::kInfinity;
    double high = -Rect::kInfinity;
    for (const SegmentFrame& edge : footprint_.edges()) {
      const double a = first_.ToFrame(edge.origin).y;
      const double b = last_.ToFrame(edge.origin).y;
      low = std::min({low, a, b});
      high = std::max({high, a, b});
    }
    return std::max(low, -high) > limit;
  }

  // Whether a vertex comes within `limit` of the segment, or an end of the
  // segment within `limit` of an edge.
  bool ComesWithin(double limit) const {
    return AnyChord(
        [&](const ChordAndSegment& pair) { return pair.AreWithin(limit); });
  }

  // The fraction of the piece before that first happens.
  double Entry(double limit) const {
    double entry = 1;
    AnyChord([&](const ChordAndSegment& pair) {
      if (pair.BoxGap() <= limit) entry = std::min(entry, pair.Entry(limit));
      return entry == 0;
    });
    return entry;
  }

 private:
  template <typename Test>
  bool AnyChord(Test test) const {
    return std::ranges::any_of(
        footprint_.edges(), [&](const SegmentFrame& edge) {
          return test({first_.ToFrame(edge.origin), last_.ToFrame(edge.origin),
                       first_.length}) ||
                 test({edge.ToFrame(first_.origin), edge.ToFrame(last_.origin),
                       edge.length}) ||
                 test({edge.ToFrame(first_.end()), edge.ToFrame(last_.end()),
                       edge.length});
        });
  }

  const Footprint& footprint_;
  const SegmentFrame first_;
  const SegmentFrame last_;
};

}  // namespace hullcast::bezier

#endif  // HULLCAST_CORE_BEZIER_FOOTPRINT_PAIR_H_
