// The broad phase for contact.h. A piece of a curve stays within a known
// distance of its chord, so a body along it stays within a padded box that
// moves in a straight line. This is in single precision, and only culls.

#ifndef HULLCAST_CORE_TRACE_CHORDS_H_
#define HULLCAST_CORE_TRACE_CHORDS_H_

#include "core/solids/bvh.h"
#include "core/solids/traversal.h"
#include "core/trace/body.h"
#include "core/trace/curve.h"

namespace hullcast::trace {

// Consecutive chords of equal duration, which share one traversal of the BVH.
// A key is a time in units of that duration, counted from the first's start.
struct Chords {
  static constexpr int kCount = 4;

  // How many Chords follow `curve` closely enough for a `body` to cull well.
  static int Needed(const Curve& curve, const Body& body);

  // Covers all within `margin` of the body for t from `from` to `to`.
  Chords(const Curve& curve, const Body& body, double margin, double from,
         double to);

  // Gives each child the earliest key at which the body may reach it.
  void Rank(const solids::ChildBounds& children, solids::ChildKeys& keys) const;

  // The box meets a bound at the share (bound - origin) * scale of a chord.
  struct Axis {
    float min_origin;
    float max_origin;
    float scale;
  };
  Axis axes[kCount][3];
};

}  // namespace hullcast::trace

#endif  // HULLCAST_CORE_TRACE_CHORDS_H_
