#include "core/trace/least_gap.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/geometry/tolerances.h"
#include "core/solids/traversal.h"
#include "core/trace/contact.h"

namespace hullcast::trace {
namespace {

// A curve is searched in so many pieces, whose AABBs are tighter than its own.
constexpr int kPieces = 8;
// Keys are floats, and must stay lower bounds.
constexpr double kKeyError = kFloatRounding;

// Visits the solids in order of their distance from a piece's AABB.
class NearestFirst final : public solids::Visitor {
 public:
  NearestFirst(const Mover& mover, const solids::Subset& subset,
               const Curve& curve, double tolerance, Finding& nearest,
               Budget& budget)
      : mover_(mover),
        body_(mover.body()),
        subset_(subset),
        curve_(curve),
        tolerance_(tolerance),
        nearest_(nearest),
        budget_(budget) {}

  bool Search(uint32_t number, double from, double to) {
    number_ = number;
    from_ = from;
    to_ = to;
    const Box3d stray = curve_.StrayFromChord(to - from);
    const Vec3d start = curve_.At(from) + body_.centre;
    const Vec3d end = curve_.At(to) + body_.centre;
    cores_ = {Min(start, end) + stray.mins - body_.core_reach(),
              Max(start, end) + stray.maxs + body_.core_reach()};
    LowerCutoff();
    return Traverse(subset_, *this, budget_);
  }

  void Rank(const solids::ChildBounds& children,
            solids::ChildKeys& keys) override {
    for (int i = 0; i < solids::kNodeWidth; ++i) {
      const auto [mins, maxs] = children[i];
      const Vec3d apart =
          Max(mins.As<double>() - cores_.maxs, cores_.mins - maxs.As<double>());
      keys[i] = static_cast<float>(Length(Max(apart, {})) * (1 - kKeyError));
    }
  }

  bool Visit(uint32_t index) override {
    if (IsLeftOut(subset_.set.label(index), mover_, subset_, {})) return true;
    Pair pair(body_, subset_.set, index);
    Encounter encounter(pair, curve_, budget_);
    if (encounter.Minimise(from_, to_, tolerance_, nearest_.contact)) {
      // Halving comes near the ends, but never to them.
      for (const double t : {to_, from_}) {
        const Contact end = encounter.At(t, nearest_.contact.gap);
        if (end.gap <= nearest_.contact.gap) nearest_.contact = end;
      }
      nearest_.solid = subset_.first_number + index;
      nearest_.curve = number_;
      LowerCutoff();
    }
    return nearest_.contact.gap > 0 && budget_.status().ok();
  }

 private:
  void LowerCutoff() {
    cutoff =
        static_cast<float>(std::min<double>(nearest_.contact.gap + body_.radius,
                                            std::numeric_limits<float>::max()));
  }

  const Mover& mover_;
  const Body body_;
  const solids::Subset& subset_;
  const Curve& curve_;
  const double tolerance_;
  Finding& nearest_;
  Budget& budget_;
  uint32_t number_ = 0;
  double from_ = 0;
  double to_ = 0;
  // Holds the body's core all along the piece.
  Box3d cores_;
};

}  // namespace

bool FindLeastGap(const Mover& mover, const solids::Subset& subset,
                  const Curve& curve, uint32_t number, double tolerance,
                  Finding& nearest, Budget& budget) {
  NearestFirst search(mover, subset, curve, tolerance, nearest, budget);
  const int pieces = curve.size() == 0 ? 1 : kPieces;
  for (int i = 0; i < pieces && nearest.contact.gap > 0; ++i) {
    if (!search.Search(number, curve.end() * i / pieces,
                       curve.end() * (i + 1) / pieces)) {
      return false;
    }
  }
  return true;
}

}  // namespace hullcast::trace
