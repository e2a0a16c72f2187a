// The narrow phase for capsules on parabolas and for every body on Bézier
// curves: one body, along one curve, against one solid.
//
// The method is conservative advancement. At some time, find the axis that best
// separates the body from the solid. Along that axis the gap is a polynomial in
// time, and the true gap is never smaller, so nothing can happen before its
// first root. Go there, and repeat. A face takes one step, an edge or a corner
// converges quadratically, and a slide along a face has no root at all.

#ifndef HULLCAST_CORE_TRACE_CONTACT_H_
#define HULLCAST_CORE_TRACE_CONTACT_H_

#include <optional>

#include "core/base/budget.h"
#include "core/trace/curve.h"
#include "core/trace/separation.h"

namespace hullcast::trace {

struct Contact : Separation {
  double t = 0;
};

// A gap to look for: any from `gap` to `gap + tolerance` will do.
struct Level {
  double gap = 0;
  double tolerance = 0;
};

// If `budget` stops one of these, its result means nothing: check the budget.
class Encounter {
 public:
  // All three must outlive it.
  Encounter(Pair& pair, const Curve& curve, Budget& budget)
      : pair_(pair), curve_(curve), budget_(budget) {}

  // See Pair::At().
  Contact At(double t, double enough) {
    return {pair_.At(curve_.At(t), enough), t};
  }

  // The first contact at `level` or nearer, from `start` until `to`. Before it
  // the gap is above `level.gap`. `start` is what At() gave with an `enough` of
  // at least the top of `level`.
  std::optional<Contact> FirstWithin(Level level, Contact start, double to);
  std::optional<Contact> FirstWithin(Level level, double from, double to) {
    return FirstWithin(level, At(from, level.gap + level.tolerance), to);
  }

  // The first time after `from` that the gap opens past `level`. Until then it
  // is at most twice the tolerance above `level.gap`.
  std::optional<double> FirstBeyond(Level level, double from);

  // A time from `earliest` to `contact.t` when the approach that ends in
  // `contact` began, or came within `gap`, whichever was later.
  double StartOfApproach(const Contact& contact, double gap,
                         double earliest) const;

  // Lowers `nearest` to the least gap from `from` to `to`, to within
  // `tolerance`. True if it did lower it.
  bool Minimise(double from, double to, double tolerance, Contact& nearest);

 private:
  bool Pay() { return budget_.Spend(pair_.TakeSteps()); }

  Pair& pair_;
  const Curve& curve_;
  Budget& budget_;
};

inline std::optional<Contact> Encounter::FirstWithin(Level level, Contact start,
                                                     double to) {
  const double enough = level.gap + level.tolerance;
  Contact now = start;
  while (Pay()) {
    if (now.gap <= enough) return now;
    const double next = curve_.TimeToDrop(now.normal, now.gap - level.gap,
                                          level.tolerance / 2, now.t, to);
    if (!(next <= to)) break;
    // A gap that closes sooner than doubles can tell is a contact.
    if (next == now.t) return now;
    now = At(next, enough);
  }
  return std::nullopt;
}

}  // namespace hullcast::trace

#endif  // HULLCAST_CORE_TRACE_CONTACT_H_
